//! Tables within a layout, and attributes that repeat within a MAD.

use super::{Field, Given, Index, Item, Kind, Number, Scope, Table, Value, View, bits};

/// A table of values or layouts, read on demand.
#[derive(Clone, Copy)]
pub struct List<'a> {
    entry: Entry,
    bytes: &'a [u8],
    /// Bits before the first entry.
    offset: usize,
    count: usize,
    scope: Scope,
    /// Only attributes can be given in part.
    given: Given<'a>,
}

#[derive(Debug, Clone, Copy)]
enum Entry {
    Of(&'static Field),
    /// Each attribute has this many bytes, or else its own size rounded up to 8.
    Attribute(&'static Table, Option<u32>),
}

impl<'a> List<'a> {
    #[inline]
    pub(super) fn of_field(
        field: &'static Field,
        bytes: &'a [u8],
        offset: usize,
        count: usize,
        scope: Scope,
    ) -> Self {
        Self { entry: Entry::Of(field), bytes, offset, count, scope, given: Given::ALL }
    }

    /// Up to `count` attributes from the start of `first`.
    pub(crate) fn of_attributes(first: View<'a>, count: usize, stride: Option<usize>) -> Self {
        let stride = stride.map(|stride| u32::try_from(stride.max(1)).unwrap_or(u32::MAX));
        let View { table, bytes, start, scope, given, .. } = first;
        Self {
            entry: Entry::Attribute(table, stride),
            bytes,
            offset: 8 * start,
            count,
            scope,
            given,
        }
    }

    /// The entries that the bytes hold, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let mut rest = *self;
        core::iter::from_fn(move || {
            rest.count = rest.count.checked_sub(1)?;
            let item = match rest.entry {
                Entry::Of(field) => {
                    Item::read(field, rest.bytes, rest.offset, field.bits, rest.scope)?
                }
                Entry::Attribute(table, stride) => rest.next_attribute(table, stride)?,
            };
            rest.offset += item.bits;
            Some(item)
        })
    }

    /// For a table of numbers, their format and values. This is much faster than [`iter`](Self::iter).
    #[inline]
    pub fn numbers(
        &self,
    ) -> Option<(&'static Number, impl ExactSizeIterator<Item = u64> + use<'a>)> {
        let Entry::Of(Field { kind: Kind::Number(number), .. }) = self.entry else { return None };
        let Self { bytes, offset, mut count, .. } = *self;
        let room = (8 * bytes.len()).saturating_sub(offset);
        if count.saturating_mul(number.bits) > room {
            count = room / number.bits;
        }
        let mut stream = bits::Stream::new(bytes, offset, number.bits, number.lsb_first);
        Some((number, (0..count).map(move |_| stream.take())))
    }

    /// Visits the entries, which is much faster than [`iter`](Self::iter).
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Item<'a>)) {
        let (Entry::Of(field), Some((number, values))) = (self.entry, self.numbers()) else {
            return self.for_each_compound(&mut visit);
        };
        for (index, value) in values.enumerate() {
            let (offset, value) = (self.offset + index * field.bits, Value::Number(number, value));
            visit(&Item { name: field.name, field, offset, bits: field.bits, value });
        }
    }

    #[inline(never)]
    fn for_each_compound(&self, visit: &mut dyn FnMut(&Item<'a>)) {
        let mut rest = *self;
        // Whole layouts of one size differ only in their place, so one item serves for them all.
        if let Entry::Of(Field {
            kind: Kind::Struct(table @ Table { tail: None, len: 1.., .. }),
            ..
        }) = self.entry
            && let Some(item) = &mut self.iter().next()
        {
            while rest.count > 0 && rest.offset / 8 + table.len <= rest.bytes.len() {
                if let Value::Struct(view) = &mut item.value {
                    (view.start, item.offset) = (rest.offset / 8, rest.offset);
                }
                visit(item);
                (rest.count, rest.offset) = (rest.count - 1, rest.offset + item.bits);
            }
        }
        rest.iter().for_each(|entry| visit(&entry));
    }

    pub(super) fn is_zero(&self) -> bool {
        match self.numbers() {
            Some((_, mut values)) => values.all(|value| value == 0),
            None => self.iter().all(|entry| entry.value.is_zero()),
        }
    }

    /// What the entries are numbered by, and the first one's number.
    #[inline]
    pub fn numbering(&self) -> Option<(&'static str, u64)> {
        let Entry::Of(field) = self.entry else { return None };
        let Index { label, first } = field.index?;
        let before = u64::from(self.scope.block).saturating_mul(self.count as u64);
        Some((label, before.saturating_add(first.into())))
    }

    fn next_attribute(&mut self, table: &'static Table, stride: Option<u32>) -> Option<Item<'a>> {
        let view = View::at(table, self.bytes, self.offset / 8).within(self.scope);
        let view = view.with_given(self.given);
        let left = Some(view.room().len()).filter(|&left| left > 0)?;
        self.given.has_any_of(view.range()).then_some(())?;
        let room = stride
            .map_or_else(|| view.needed().min(left).next_multiple_of(8), |stride| stride as usize);
        self.scope.block = self.scope.block.wrapping_add(1);
        Some(Item::attribute(View { bytes: &self.bytes[..view.start + room.min(left)], ..view }))
    }

    /// Bits that all the entries of a field take, present or not.
    pub(super) fn needed_bits(&self) -> usize {
        let Entry::Of(field) = self.entry else { return 0 };
        let fixed = self.count.saturating_mul(field.bits);
        match field.kind {
            Kind::Struct(table) if table.tail.is_some() => {
                self.iter().fold(fixed, |bits, entry| {
                    let Value::Struct(view) = entry.value else { return bits };
                    bits.saturating_add((view.needed() - table.len).saturating_mul(8))
                })
            }
            _ => fixed,
        }
    }
}

impl<'a> Item<'a> {
    /// An attribute that has all of its view's room.
    #[inline(always)]
    pub(crate) fn attribute(view: View<'a>) -> Self {
        let (offset, bits) = (8 * view.start, 8 * view.room().len());
        let value = Value::Struct(View { padded: true, ..view });
        Self { name: view.table.name, field: Field::ATTRIBUTE, offset, bits, value }
    }

    /// Attributes that follow each other from the start of `first`.
    pub(crate) fn attributes(first: View<'a>, count: usize, stride: Option<usize>) -> Self {
        let list = List::of_attributes(first, count, stride);
        let bits = match stride {
            Some(stride) => 8 * first.room().len().min(count.saturating_mul(stride)),
            None => list.iter().map(|entry| entry.bits).sum(),
        };
        Self { bits, value: Value::List(list), ..Self::attribute(first) }
    }

    /// The layout that this item is, or each of those that it lists.
    #[inline]
    pub fn views(&self) -> impl Iterator<Item = View<'a>> + use<'a> {
        let (one, list) = match self.value {
            Value::List(list) => (None, Some(list.iter())),
            value => (Some(value), None),
        };
        let values = one.into_iter().chain(list.into_iter().flatten().map(|entry| entry.value));
        values.filter_map(|value| match value {
            Value::Struct(view) => Some(view),
            _ => None,
        })
    }
}
