//! What each Set altered, or would have if it had not been refused.

use foldhash::HashMap;
use hashlink::LinkedHashMap;
use mad_codec::{MadView, OPA_MAD_LEN, Status};

use super::difference::{Versions, differing};
use super::facts::{self, Attribute};
use super::settings::Key;
use super::{Detail, Fabric, FieldChange, Keys, Moment, NodeId, PortId, Start, Target, TargetRef};
use crate::track::Seen;

const MAX_AWAITED: usize = 1 << 13;
const MAX_GROUPS: usize = 1 << 10;
const MAX_RECORD_BYTES: usize = 64 << 20;

/// Of each attribute and status, so that a flood of one kind does not hide another.
const MAX_REFUSALS_ALIKE: u32 = 1 << 10;

/// A Set that awaits its response.
#[derive(Debug)]
pub(super) struct Request {
    frame: u64,
    sender: Start,
    bytes: Vec<u8>,
}

impl Request {
    fn mad(&self) -> MadView<'_> {
        MadView::lenient(&self.bytes)
    }
}

/// One attribute of one Set.
#[derive(Debug, Clone)]
pub struct SetRecord {
    /// The response.
    pub at: Moment,
    /// The request's frame.
    pub request_frame: u64,
    /// Who sent it.
    pub sender: Start,
    /// Where it went.
    pub target: Target,
    /// The node there, if it was known by then.
    pub node: Option<NodeId>,
    /// The attribute's name.
    pub attribute: &'static str,
    /// The response's status.
    pub status: Status,
    key: Key,
    old: Option<Box<[u8]>>,
    /// What was asked for, if it is not `new`.
    asked: Option<Box<[u8]>>,
    new: Box<[u8]>,
}

impl SetRecord {
    /// Which port or block it is about, such as `input port 35, output port 0`. It may be empty.
    pub fn selector(&self) -> String {
        self.key.selector()
    }

    /// What it altered or, if it was refused, tried to. If the capture does not reveal the earlier
    /// value, these are the fields that are not zero.
    pub fn changes(&self, keys: Keys) -> Vec<FieldChange> {
        self.versions().flat_map(|field| field.in_detail(keys)).collect()
    }

    fn versions(&self) -> impl Iterator<Item = Versions<'_>> {
        let view = |bytes| self.key.view(bytes);
        let (old, new) = (self.old.as_deref().and_then(view), view(&self.new));
        let asked = self.asked.as_deref().map_or(new, view);
        new.into_iter().flat_map(move |new| differing(old, asked, new))
    }

    pub(super) fn size(&self) -> usize {
        size_of::<Self>() + 3 * self.new.len()
    }
}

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
pub(super) struct Sets {
    awaited: LinkedHashMap<u64, Request>,
    spare: Vec<Vec<u8>>,
    groups: Vec<SetGroup>,
    /// The index of each group, and its first old and new value if they are numbers.
    group_index: HashMap<GroupKey, (usize, Option<[u64; 2]>)>,
    refusals: HashMap<(&'static str, Status), u32>,
    /// Of the refused Sets and of the others.
    record_bytes: [usize; 2],
}

impl Sets {
    pub fn await_response(&mut self, seen: &Seen) {
        if self.awaited.len() == MAX_AWAITED {
            let oldest = self.awaited.pop_front().map(|(_, request)| request);
            self.recycle(oldest);
        }
        let sender = Start::requester(seen).unwrap_or(Start::Remote);
        let (frame, mut bytes) = (seen.frame.number, self.spare.pop().unwrap_or_default());
        bytes.clear();
        let mad = seen.mad.bytes();
        bytes.extend_from_slice(mad.get(..OPA_MAD_LEN).unwrap_or(mad));
        self.awaited.insert(frame, Request { frame, sender, bytes });
    }

    pub fn take_request(&mut self, frame: u64) -> Option<Request> {
        self.awaited.remove(&frame)
    }

    pub fn recycle(&mut self, request: Option<Request>) {
        self.spare.extend(request.map(|request| request.bytes));
    }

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

    fn found(&mut self, key: GroupKey, values: Option<[u64; 2]>, first: SetRecord) -> bool {
        let has_room = self.groups.len() < MAX_GROUPS;
        if has_room {
            self.group_index.insert(key, (self.groups.len(), values));
            self.groups.push(SetGroup { first, field: key.2, count: 1, is_uniform: true });
        }
        has_room
    }

    fn make_room(&mut self, record: &SetRecord) -> bool {
        let bytes = &mut self.record_bytes[usize::from(record.status.is_success())];
        *bytes = bytes.saturating_add(record.size());
        *bytes <= MAX_RECORD_BYTES
    }
}

impl Fabric {
    /// Notes what a Set altered. The model must not have taken in `got` yet.
    pub(super) fn confirm_set(
        &mut self,
        request: &Request,
        target: TargetRef,
        place: Option<PortId>,
        got: &Attribute,
    ) {
        // One group is enough to tell that the sweep was eventful.
        if self.detail < Detail::History && !self.sets.groups.is_empty() {
            return;
        }
        let keeps_all = self.detail == Detail::Sets;
        let old = place.and_then(|place| self.recall(place, got));
        if old == Some(got.view.bytes()) {
            return;
        }
        let unknown = (request.sender, got.definition.name, None, None);
        let is_known = old.is_some();
        if !is_known && !keeps_all && self.sets.join(unknown, None) {
            return;
        }
        let mut record = self.record(request, target, place, got, Status::SUCCESS);
        facts::each_attribute(&request.mad(), |asked| {
            let is_same =
                (asked.definition.id, asked.modifier) == (got.definition.id, got.modifier);
            if is_same && asked.view.bytes() != got.view.bytes() {
                record.asked = Some(asked.view.bytes().into());
            }
        });
        let mut altered = false;
        let mut count = |key, values| {
            altered = true;
            let counted =
                self.sets.join(key, values) || self.sets.found(key, values, record.clone());
            self.timeline.left_out += u64::from(!counted);
        };
        if is_known {
            for field in record.versions() {
                let (name, values) = (Some(field.new.name), field.numbers());
                count((unknown.0, unknown.1, name, values.filter(|_| field.is_code())), values);
            }
        } else {
            count(unknown, None);
        }
        if altered && keeps_all {
            if self.sets.make_room(&record) {
                self.timeline.sets.push(record);
            } else {
                self.timeline.left_out += 1;
            }
        }
    }

    pub(super) fn refuse_set(
        &mut self,
        request: &Request,
        response: &MadView,
        target: TargetRef,
        place: Option<PortId>,
    ) {
        facts::each_attribute(&request.mad(), |asked| {
            let record = self.record(request, target, place, &asked, response.status());
            if self.sets.refusals.get(&(record.attribute, record.status))
                < Some(&MAX_REFUSALS_ALIKE)
                && self.sets.make_room(&record)
            {
                *self.sets.refusals.entry((record.attribute, record.status)).or_default() += 1;
                self.timeline.refusals.push(record);
            } else {
                self.timeline.left_out += 1;
            }
        });
    }

    fn record(
        &self,
        request: &Request,
        target: TargetRef,
        place: Option<PortId>,
        new: &Attribute,
        status: Status,
    ) -> SetRecord {
        SetRecord {
            at: self.now,
            request_frame: request.frame,
            sender: request.sender,
            target: target.into(),
            node: place.map(|place| place.node),
            attribute: new.definition.name,
            status,
            key: self.key(place, new),
            old: place.and_then(|place| self.recall(place, new)).map(Box::from),
            asked: None,
            new: new.view.bytes().into(),
        }
    }
}
