//! Writes a JSON object into bytes through a field table: the inverse of `View::items`.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::{format, vec::Vec};
use core::ops::Range;

use crate::layout::{Count, Field, Format, Item, Kind, Scope, Table, Value, View};
use crate::{MadView, Registry};

use super::node::{Node, Object};
use super::{Problem, retired, value};

/// Blocks, and records with no stated distance, start at multiples of this many bytes.
pub const ALIGNMENT: usize = 8;

/// Where a layout lies: a [`View`] that does not borrow the bytes.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub table: &'static Table,
    pub start: usize,
    /// The end of its room.
    pub end: usize,
    pub scope: Scope,
}

impl Place {
    pub fn of(view: View) -> Self {
        let start = view.range().start;
        Self { table: view.table(), start, end: start + view.room().len(), scope: *view.scope() }
    }

    pub fn view(self, bytes: &[u8]) -> View<'_> {
        View::at(self.table, &bytes[..self.end], self.start).within(self.scope)
    }
}

pub struct Writer<'a> {
    registry: &'static Registry,
    pub bytes: &'a mut [u8],
    /// The bits of each value written.
    pub written: Vec<Range<usize>>,
    /// What was written as given, and will read back as something else.
    pub warnings: Vec<Problem>,
}

impl<'a> Writer<'a> {
    pub fn new(registry: &'static Registry, bytes: &'a mut [u8]) -> Self {
        Self { registry, bytes, written: Vec::new(), warnings: Vec::new() }
    }

    /// The MAD as far as it is written.
    pub fn mad(&self) -> MadView<'_> {
        self.registry.view(self.bytes)
    }

    /// Where the header with this name lies, going by the bytes written so far.
    pub fn header(&self, name: &str) -> Option<Place> {
        self.mad().headers().find(|header| header.table().name == name).map(Place::of)
    }

    /// Writes the fields that `object` gives. The keys in `others` are the caller's.
    pub fn layout(
        &mut self,
        place: Place,
        object: Object,
        others: &[&'static str],
    ) -> Result<(), Problem> {
        let table = place.table;
        let is_known = |key: &str| others.contains(&key) || has_key(self.registry, table, key);
        let known = || table.fields.iter().map(|field| field.name).chain(others.iter().copied());
        object.check_keys(|key| (!is_known(key)).then(|| no_such_field(key, known())))?;
        let mut others = Cow::from(others);
        for old in retired::given(table, object) {
            object.read(old.name, |node| retired::write(self.bytes, place, old, node))?;
            others.to_mut().push(old.name);
        }
        // Which layout a field holds can depend on any of the others.
        let fields = || table.fields.iter().filter(|field| !others.contains(&field.name));
        for field in fields().filter(|field| field.choice.is_none()) {
            self.field(place, field, object)?;
        }
        fields()
            .filter(|field| field.choice.is_some())
            .try_for_each(|field| self.holder(place, field, object))
    }

    /// Sets a number, if the layout has it and it is not cut off.
    pub fn put(&mut self, place: Place, name: &str, value: impl Into<u64>) {
        if let Some(field) = place.table.field(name) {
            self.set(place, field, value.into());
        }
    }

    fn set(&mut self, place: Place, field: &'static Field, value: u64) -> bool {
        let Some(Item { offset, value: Value::Number(number, _), .. }) =
            place.view(self.bytes).item(field)
        else {
            return false;
        };
        value <= number.max() && number.write(self.bytes, offset, value)
    }

    /// Looks for the one number that `object` leaves out whose value makes `holds` true, and sets it.
    pub fn solve(
        &mut self,
        place: Place,
        object: Object,
        values: &[usize],
        holds: impl Fn(&[u8]) -> bool,
    ) -> Option<&'static Field> {
        if holds(self.bytes) {
            return None;
        }
        for field in
            place.table.fields.iter().filter(|field| !field.reserved && !object.has(field.name))
        {
            for &value in values {
                if self.set(place, field, value as u64) && holds(self.bytes) {
                    return Some(field);
                }
            }
            self.set(place, field, 0);
        }
        None
    }

    /// Writes attributes one after another from `first`, each in `stride` bytes or in its own size.
    pub fn attributes(
        &mut self,
        first: Place,
        stride: Option<usize>,
        node: &Node,
    ) -> Result<usize, Problem> {
        let mut start = first.start;
        for (index, entry) in node.one_or_more().iter().enumerate() {
            let end = stride.map_or(first.end, |stride| first.end.min(start + stride));
            let is_listed = matches!(node, Node::List(_));
            start = match entry.object() {
                Ok(_) if index > 0 && start == first.end => Err(no_room()),
                object => object.and_then(|object| {
                    self.attribute(Place { start, end, ..first }, stride.is_none(), object)
                }),
            }
            .map_err(|problem| if is_listed { problem.at(index) } else { problem })?;
        }
        Ok(start)
    }

    /// Returns the end of the attribute's room.
    fn attribute(
        &mut self,
        mut place: Place,
        is_self_sized: bool,
        object: Object,
    ) -> Result<usize, Problem> {
        let padding = Field::PADDING.name;
        self.layout(place, object, &[padding])?;
        if is_self_sized {
            let len = place.view(self.bytes).range().len();
            place.end = place.end.min(place.start + len.next_multiple_of(ALIGNMENT));
        }
        let room = &mut self.bytes[place.start..place.end];
        if object.read(padding, |hex| value::put_at_end(room, hex))?.is_some() {
            // Padding starts in the byte where the last whole field ends.
            self.layout(place, object, &[padding])?;
        }
        Ok(place.end)
    }

    fn field(
        &mut self,
        place: Place,
        field: &'static Field,
        object: Object,
    ) -> Result<(), Problem> {
        if let (Some(name), Kind::Bytes(format)) = (field.bytes_name(), field.kind)
            && let Some(exact) = object.read(name, value::hex)?
            && object.read(field.name, |shown| shows(shown, format, &exact))? != Some(false)
        {
            return self
                .fill(place, field, &exact, Format::Hex)
                .map_err(|problem| problem.under(name));
        }
        let write = |node| match field.kind {
            _ if field.count.is_list() => self.list(place, field, node, object),
            Kind::Bytes(format) => {
                let bytes = value::bytes(node, format)?;
                self.size_bytes(place, field, object, bytes.len());
                self.fill(place, field, &bytes, format)
            }
            _ => {
                let item = place.view(self.bytes).item(field).ok_or_else(no_room)?;
                let scope =
                    if let Value::Struct(view) = item.value { *view.scope() } else { place.scope };
                self.entry(Place { scope, ..place }, field, item.offset, node).map(drop)
            }
        };
        object.read(field.name, write).map(drop)
    }

    fn list(
        &mut self,
        place: Place,
        field: &'static Field,
        node: &Node,
        owner: Object,
    ) -> Result<(), Problem> {
        let entries = node.list()?;
        let items = |bytes: &[u8]| match place.view(bytes).item(field).map(|item| item.value) {
            Some(Value::List(list)) => list.iter().take(entries.len() + 1).count(),
            _ => 0,
        };
        if let (Count::Entries(_), missing @ 1..) =
            (field.count, entries.len().saturating_sub(items(self.bytes)))
        {
            self.solve(place, owner, &[missing], |bytes| items(bytes) == entries.len());
        }
        let first = place.view(self.bytes).item(field).and_then(|item| item.views().next());
        let inner = Place { scope: first.map_or(place.scope, |view| *view.scope()), ..place };
        let mut offset = 8 * place.start + field.offset;
        for (index, entry) in entries.iter().enumerate() {
            offset += match field.count {
                Count::Fixed(count) if index >= count => {
                    Err(Problem::new(format!("the table has {count} entries")))
                }
                _ => self.entry(inner, field, offset, entry),
            }
            .map_err(|problem| problem.at(index))?;
        }
        match items(self.bytes) {
            count if count < entries.len() => Err(Problem::new(format!(
                "has {} entries, and the fields before it count {count}",
                entries.len()
            ))),
            count if count > entries.len() && is_counted(place, field, self.bytes) => {
                let why = "has fewer entries than the fields before it count; the rest will read back as zeros";
                self.warnings.push(Problem::new(why).under(field.name).under(place.table.name));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Writes one value of `field` at a bit offset, and returns its width.
    fn entry(
        &mut self,
        owner: Place,
        field: &'static Field,
        offset: usize,
        node: &Node,
    ) -> Result<usize, Problem> {
        let bits = offset..offset + field.bits;
        match field.kind {
            Kind::Struct(table) if offset < 8 * owner.end => {
                let place = Place { table, start: offset / 8, ..owner };
                self.layout(place, node.object()?, &[])?;
                return Ok(8 * place.view(self.bytes).range().len());
            }
            Kind::Number(number) if bits.end <= 8 * owner.end => {
                let value = value::number(node, &number, &owner.scope)?;
                let doubt = value::doubt(node, &number, value);
                self.warnings.extend(doubt.map(|it| it.under(field.name).under(owner.table.name)));
                _ = number.write(self.bytes, offset, value);
            }
            Kind::Bytes(format) if bits.end <= 8 * owner.end => {
                let room = &mut self.bytes[bits.start / 8..bits.end / 8];
                value::fill(room, &value::bytes(node, format)?, format)?;
            }
            _ => return Err(no_room()),
        }
        self.written.push(bits);
        Ok(field.bits)
    }

    fn fill(
        &mut self,
        place: Place,
        field: &'static Field,
        bytes: &[u8],
        format: Format,
    ) -> Result<(), Problem> {
        let range = place.view(self.bytes).item(field).ok_or_else(no_room)?.range();
        self.written.push(8 * range.start..8 * range.end);
        value::fill(&mut self.bytes[range], bytes, format)
    }

    /// Fills in the length of a string of bytes, which may count bytes or larger units.
    fn size_bytes(&mut self, place: Place, field: &'static Field, owner: Object, len: usize) {
        if let Count::Bytes(_) = field.count {
            let fits = |bytes: &[u8]| {
                place.view(bytes).item(field).is_some_and(|item| item.range().len() >= len)
            };
            self.solve(place, owner, &[len.div_ceil(ALIGNMENT), len], fits);
        }
    }

    /// Writes a field that may start with another layout, and keeps the bytes after it.
    fn holder(
        &mut self,
        place: Place,
        field: &'static Field,
        object: Object,
    ) -> Result<(), Problem> {
        let mut given = held_layouts(self.registry, place.table, field)
            .filter(|(table, _)| object.has(table.name));
        let Some((table, repeats)) = given.next() else { return self.field(place, field, object) };
        if let Some((other, _)) = given.find(|(other, _)| other.name != table.name) {
            return Err(Problem::new(format!("{} cannot also hold {}", field.name, table.name))
                .under(other.name));
        }
        let rest = object.read(field.name, value::hex)?.unwrap_or_default();
        let held = |node: &Node| {
            let len = node.one_or_more().len() * table.len.next_multiple_of(ALIGNMENT);
            self.size_bytes(place, field, object, len + rest.len());
            let room = place.view(self.bytes).item(field).ok_or_else(no_room)?.range();
            let selected =
                place.view(self.bytes).items_of(field).next().and_then(|item| item.views().next());
            let scope = selected.map_or(place.scope, |view| *view.scope());
            let inner = Place { table, start: room.start, end: room.end, scope };
            let end = if field.choice.is_some_and(|choice| choice.holds_attributes()) {
                self.attributes(inner, (!repeats).then_some(room.len()), node)?
            } else {
                self.layout(inner, node.object()?, &[])?;
                inner.view(self.bytes).readable_end()
            };
            // If the layout has grown, stored JSON has its new fields among the bytes after it.
            let start = room.end.saturating_sub(rest.len()).clamp(room.start, end.max(room.start));
            let is_free = |bits: &Range<usize>| bits.end <= 8 * start || bits.start >= 8 * end;
            Ok(if self.written.iter().all(is_free) { start } else { end }..room.end)
        };
        let after = object.read(table.name, held)?.unwrap_or_default();
        value::fill(&mut self.bytes[after], &rest, Format::Hex)
            .map_err(|problem| problem.under(field.name))?;
        // Outside a MAD, the protocol that the choice may depend on is not known.
        let is_in_mad = place.scope.protocol.is_some();
        if is_in_mad && place.view(self.bytes).items_of(field).all(|it| it.name != table.name) {
            let why = format!("the other fields of {} do not select this layout", place.table.name);
            self.warnings.push(Problem::new(why).under(table.name));
        }
        Ok(())
    }
}

/// Whether an object with this layout can have `key`.
pub fn has_key(registry: &Registry, table: &'static Table, key: &str) -> bool {
    let holds_it = |field| held_layouts(registry, table, field).any(|(held, _)| held.name == key);
    table.fields.iter().any(|field| field.name == key || field.bytes_name() == Some(key))
        || table.retired.iter().any(|retired| retired.name == key)
        || table.fields.iter().any(holds_it)
}

fn held_layouts(
    registry: &Registry,
    owner: &'static Table,
    field: &Field,
) -> impl Iterator<Item = (&'static Table, bool)> + use<> {
    field.choice.map(|choice| choice.candidates(registry, owner)).into_iter().flatten()
}

/// Whether `node` is still the readable form of these bytes.
fn shows(node: &Node, format: Format, exact: &[u8]) -> Result<bool, Problem> {
    if format == Format::Route {
        return Ok(exact.starts_with(&value::bytes(node, format)?));
    }
    let mut shown = String::new();
    Ok(format.write(exact, &mut shown).is_ok() && shown == node.text()?)
}

pub fn no_such_field(key: &str, known: impl Iterator<Item = &'static str>) -> Problem {
    Problem::new("no such field").among(key, known)
}

pub fn no_room() -> Problem {
    Problem::new(
        "the MAD has no room for this: see mad.length, and any length or count that is given",
    )
}

/// Whether the fields before a list call for entries. Other lists are fixed, or take the room there is.
fn is_counted(place: Place, field: &Field, bytes: &[u8]) -> bool {
    let before = Place { end: place.end.min(place.start + place.table.len), ..place };
    matches!(field.count, Count::Entries(_)) && before.view(bytes).needed() > place.table.len
}
