//! Compares values of any attribute field by field, through its table.

use std::fmt::Write;

use mad_codec::layout::{Count, Field, Item, Kind, Meaning, Scope, Value, View};

use mad_dissect::fields::keys::Hiding;

const HIDDEN: &str = "(hidden)";

/// Whether to show management keys.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Keys {
    /// Show only whether one is zero.
    #[default]
    Hidden,
    /// Show them.
    Shown,
}

/// A field with two values, in words. Text from the wire is not escaped.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldChange {
    /// The field's name within its attribute, such as `lid` or `ports[LID 14]`.
    pub field: String,
    /// The earlier value, if the capture revealed it.
    pub old: Option<String>,
    /// The later value.
    pub new: String,
}

/// One field of an attribute in two versions.
#[derive(Debug, Clone, Copy)]
pub(super) struct Versions<'a> {
    pub old: Option<Item<'a>>,
    pub new: Item<'a>,
}

/// The fields in which `new` differs from `old`, or without `old` from zero. With `asked`, only
/// those that it asks to change.
pub(super) fn differing<'a>(
    old: Option<View<'a>>,
    asked: Option<View<'a>>,
    new: View<'a>,
) -> impl Iterator<Item = Versions<'a>> {
    let (old_bytes, new_bytes) = (old.map_or(&[][..], |old| old.bytes()), new.bytes());
    let fields = (new.table().fields.iter())
        .filter(move |field| !field.reserved && !is_same_number(field, old_bytes, new_bytes));
    fields.filter_map(move |field| {
        let item = |view: Option<View<'a>>| read(view?, field);
        let new = read(new, field)?;
        let old = item(old);
        let differs =
            |item: Item| old.map_or(!item.value.is_zero(), |old| !same(old.value, item.value));
        if !differs(new) {
            return None;
        }
        let asked = item(asked);
        let is_meant =
            asked.is_none_or(|asked| differs(asked) && !leaves_alone(field, asked.value));
        is_meant.then_some(Versions { old, new })
    })
}

/// A field or, if it holds a layout, that layout under the field's name. Only the layout can tell a
/// key from what may be shown.
#[inline]
fn read<'a>(view: View<'a>, field: &'static Field) -> Option<Item<'a>> {
    if field.choice.is_none() {
        return view.item(field);
    }
    let mut held = view.items_of(field).next()?;
    held.name = field.name;
    Some(held)
}

/// Rules out most fields by their bytes, which is much quicker than reading them.
#[inline]
fn is_same_number(field: &Field, old: &[u8], new: &[u8]) -> bool {
    let mut bytes = field.offset / 8..(field.offset + field.bits).div_ceil(8);
    matches!((&field.kind, &field.count), (Kind::Number(_), Count::One))
        && bytes.all(|index| old.get(index).is_some_and(|byte| Some(byte) == new.get(index)))
}

/// Whether the value is a Set's way to say "no change".
fn leaves_alone(field: &Field, value: Value) -> bool {
    let Value::Number(number, 0) = value else { return false };
    number.name(0) == Some("NoChange")
        || (field.name.starts_with("link_") && field.name.contains("_enabled"))
}

fn same(a: Value, b: Value) -> bool {
    match (a, b) {
        (Value::Number(_, a), Value::Number(_, b)) => a == b,
        (Value::Bytes(_, a), Value::Bytes(_, b)) => a == b,
        (Value::Struct(a), Value::Struct(b)) => differing(Some(a), None, b).next().is_none(),
        (Value::List(a), Value::List(b)) => {
            a.iter().count() == b.iter().count()
                && a.iter().zip(b.iter()).all(|(a, b)| same(a.value, b.value))
        }
        _ => false,
    }
}

impl Versions<'_> {
    /// The old and the new value, if they are numbers.
    pub fn numbers(&self) -> Option<[u64; 2]> {
        match (self.old?.value, self.new.value) {
            (Value::Number(_, old), Value::Number(_, new)) => Some([old, new]),
            _ => None,
        }
    }

    /// Whether the field's values have names.
    pub fn is_code(&self) -> bool {
        matches!(self.new.value, Value::Number(number, _) if matches!(number.meaning, Meaning::Names(_)))
    }

    /// The whole field.
    pub fn in_words(&self, keys: Keys) -> FieldChange {
        change(self.new.name.to_owned(), self.old, self.new, keys)
    }

    /// Each entry that differs if the field is a table whose old value is known, or else the whole.
    pub fn in_detail(&self, keys: Keys) -> Vec<FieldChange> {
        let (Some(Value::List(old)), Value::List(new)) =
            (self.old.map(|old| old.value), self.new.value)
        else {
            return vec![self.in_words(keys)];
        };
        let (label, first) = new.numbering().unwrap_or(("entry", 0));
        let entries = old.iter().zip(new.iter()).zip(first..);
        entries
            .filter(|((old, new), _)| !same(old.value, new.value))
            .map(|((old, new), index)| {
                let field = format!("{}[{label} {index}]", self.new.name);
                change(field, Some(old), new, keys)
            })
            .collect()
    }
}

fn change(field: String, old: Option<Item>, new: Item, keys: Keys) -> FieldChange {
    let words = |item| {
        let mut text = String::new();
        write_value(item, keys, &mut text).map(|()| text).unwrap_or_default()
    };
    FieldChange { field, old: old.map(words), new: words(new) }
}

fn write_value(item: Item, keys: Keys, out: &mut String) -> std::fmt::Result {
    match item.value {
        _ if Hiding::new(keys == Keys::Shown).hides(&item) => out.write_str(HIDDEN),
        Value::Number(number, raw) => {
            if let Some(name) = number.name(raw) {
                return out.write_str(name);
            }
            number.digits(raw, out)?;
            let mut meaning = String::new();
            // The names of a capability mask would fill the line.
            if number.bits <= 16 || !matches!(number.meaning, Meaning::Flags(_)) {
                number.explain(raw, &Scope::default(), &mut meaning)?;
            }
            if meaning.is_empty() { Ok(()) } else { write!(out, " ({meaning})") }
        }
        Value::Bytes(format, bytes) => format.write(bytes, out),
        Value::Struct(view) => {
            write_all(view.items().filter(|item| !item.field.reserved), ':', keys, out)
        }
        Value::List(list) => {
            let used = list.iter().enumerate().filter(|(_, entry)| !entry.is_unused()).last();
            match used {
                Some((last, _)) => write_all(list.iter().take(last + 1), ',', keys, out),
                None => out.write_str("none"),
            }
        }
    }
}

fn write_all<'a>(
    items: impl Iterator<Item = Item<'a>>,
    separator: char,
    keys: Keys,
    out: &mut String,
) -> std::fmt::Result {
    items.enumerate().try_for_each(|(index, item)| {
        out.extend((index > 0).then_some(separator));
        write_value(item, keys, out)
    })
}
