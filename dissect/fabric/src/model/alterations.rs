//! What the Sets of each sweep altered.

use foldhash::HashMap;

use super::difference::Versions;
use super::facts::{self, Attribute};
use super::sets::{AnsweredSet, MAX_RECORD_BYTES};
use super::{FieldChange, Keys, SetRecord, Start};

const MAX_GROUPS: usize = 1 << 10;

/// The Sets of one sweep by which one sender altered one field.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SetGroup {
    /// The first of them.
    pub first: SetRecord,
    /// The field, or `None` for Sets of attributes whose earlier value is unknown.
    pub field: Option<&'static str>,
    /// How many there were.
    pub count: u64,
    /// Whether they all had the same old and new value.
    pub is_uniform: bool,
}

impl SetGroup {
    /// The field's values in the first Set.
    pub fn example(&self, keys: Keys) -> Option<FieldChange> {
        Some(self.versions()?.in_words(keys))
    }

    fn versions(&self) -> Option<Versions<'_>> {
        self.first.versions().find(|field| Some(field.new.name) == self.field)
    }
}

/// The sender, the attribute, the field and, if its values have names, those.
type GroupKey = (Start, &'static str, Option<&'static str>, Option<[u64; 2]>);

#[derive(Debug, Default)]
pub(super) struct Alterations {
    /// Each Set that altered something or may have, if these are kept.
    pub records: Option<Vec<SetRecord>>,
    pub left_out: u64,
    record_bytes: usize,
    groups: Vec<SetGroup>,
    /// The index of each group, and its first old and new value if they are numbers.
    group_index: HashMap<GroupKey, (usize, Option<[u64; 2]>)>,
}

impl Alterations {
    pub fn new(keeps_each: bool) -> Self {
        Self { records: keeps_each.then(Vec::new), ..Self::default() }
    }

    /// Takes one attribute of a successful Set, which had the value `old` if that is known.
    pub fn add(&mut self, set: &AnsweredSet, old: Option<&[u8]>, got: &Attribute) {
        let unknown = (set.request.sender, got.definition.name, None, None);
        if old == Some(got.view.bytes())
            || (old.is_none() && self.records.is_none() && self.join(unknown, None))
        {
            return;
        }
        let mut record = set.record(old, got);
        facts::each_attribute(&set.request.mad(), |asked| {
            let is_same =
                (asked.definition.id, asked.modifier) == (got.definition.id, got.modifier);
            if is_same && asked.view.bytes() != got.view.bytes() {
                record.asked = Some(asked.view.bytes().into());
            }
        });
        let mut altered = old.is_none();
        if altered {
            self.count(unknown, None, &record);
        } else {
            for field in record.versions() {
                let values = field.numbers();
                let named_values = values.filter(|_| field.is_code());
                self.count(
                    (unknown.0, unknown.1, Some(field.new.name), named_values),
                    values,
                    &record,
                );
                altered = true;
            }
        }
        if let Some(records) = self.records.as_mut().filter(|_| altered) {
            self.record_bytes = self.record_bytes.saturating_add(record.size());
            if self.record_bytes <= MAX_RECORD_BYTES {
                records.push(record);
            } else {
                self.left_out += 1;
            }
        }
    }

    /// Ends a sweep.
    pub fn take_groups(&mut self) -> Vec<SetGroup> {
        self.group_index.clear();
        std::mem::take(&mut self.groups)
    }

    /// Counts a Set towards its group. Returns `false` if that does not exist.
    fn join(&mut self, key: GroupKey, values: Option<[u64; 2]>) -> bool {
        let Some(&(index, first)) = self.group_index.get(&key) else { return false };
        let group = &mut self.groups[index];
        group.count += 1;
        group.is_uniform &= values.is_some() && values == first;
        true
    }

    fn count(&mut self, key: GroupKey, values: Option<[u64; 2]>, set: &SetRecord) {
        if self.join(key, values) {
            return;
        }
        if self.groups.len() == MAX_GROUPS {
            self.left_out += 1;
            return;
        }
        self.group_index.insert(key, (self.groups.len(), values));
        self.groups.push(SetGroup { first: set.clone(), field: key.2, count: 1, is_uniform: true });
    }
}
