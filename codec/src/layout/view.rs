//! Reads borrowed bytes through a table.

use super::wire::{Place, Wire};
use super::{Accessor, Count, Field, Format, Given, Kind, Layout, List, Number, Table, until_nul};
use crate::{DecodeError, Definition, Protocol, Registry};
use core::ops::Range;

/// What the MAD around a layout says about it.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Scope {
    /// The attributes that IDs stand for.
    pub registry: &'static Registry,
    /// The MAD's protocol.
    pub protocol: Option<Protocol>,
    /// The MAD's attribute.
    pub attribute: Option<&'static Definition>,
    /// The attribute modifier.
    pub modifier: u32,
    /// The hop count, which says how much of a route is in use.
    pub hop_count: u8,
    /// Which block of a longer table, such as a forwarding table, the layout is.
    pub(crate) block: u32,
    /// The `ctx` value that the enclosing layout hands to this one.
    pub(crate) context: u32,
}

/// A layout at a position in some bytes. A view of bytes that end too soon gives the fields that
/// are whole.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) table: &'static Table,
    /// The whole buffer, cut off where the layout's [room](Self::room) ends.
    pub(super) bytes: &'a [u8],
    pub(super) start: usize,
    pub(super) scope: Scope,
    /// Whether the rest of the room is this layout's padding.
    pub(super) padded: bool,
    pub(super) given: Given<'a>,
}

/// A field with its value.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Item<'a> {
    /// The field's name, or that of a layout that it holds.
    pub name: &'static str,
    /// The field that the bits belong to.
    pub field: &'static Field,
    /// Bits from the start of the bytes that the outermost view was given.
    pub offset: usize,
    /// Width in bits.
    pub bits: usize,
    /// The value.
    pub value: Value<'a>,
}

/// The value of a field.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// An integer.
    Number(&'static Number, u64),
    /// A string of bytes. A route has only the entries in use.
    Bytes(Format, &'a [u8]),
    /// An embedded layout.
    Struct(View<'a>),
    /// A table.
    List(List<'a>),
}

impl Value<'_> {
    /// Whether every bit of the value is clear.
    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Number(_, value) => *value == 0,
            _ => self.has_only_zeros(),
        }
    }

    fn has_only_zeros(&self) -> bool {
        match self {
            Self::Number(..) => self.is_zero(),
            Self::Bytes(_, bytes) => is_zero(bytes),
            Self::Struct(view) => is_zero(view.bytes()),
            Self::List(list) => list.is_zero(),
        }
    }
}

/// Whether all bytes are zero. It tests 16 at a time.
#[inline]
pub fn is_zero(bytes: &[u8]) -> bool {
    match bytes.last_chunk() {
        Some(last) => *last == [0; 16] && bytes.as_chunks().0.iter().all(|it| *it == [0; 16]),
        None => bytes.iter().all(|&byte| byte == 0),
    }
}

impl<'a> Item<'a> {
    #[inline(always)]
    fn is_shown(&self) -> bool {
        !(self.field.reserved && self.value.is_zero())
    }

    /// The bytes that the value lies in.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.offset / 8..(self.offset + self.bits).div_ceil(8)
    }

    /// Whether this is an entry of a table that is not in use. A layout is unused if it is all zeros.
    #[inline]
    pub fn is_unused(&self) -> bool {
        self.field.unused.is_some_and(|unused| match self.value {
            Value::Number(_, value) => value == unused,
            value => value.is_zero(),
        })
    }

    pub(super) fn bytes(
        name: &'static str,
        field: &'static Field,
        start: usize,
        format: Format,
        bytes: &'a [u8],
    ) -> Self {
        Self {
            name,
            field,
            offset: 8 * start,
            bits: 8 * bytes.len(),
            value: Value::Bytes(format, bytes),
        }
    }

    /// One value of `field`, `bits` wide, if it is there.
    #[inline(always)]
    pub(super) fn read(
        field: &'static Field,
        bytes: &'a [u8],
        offset: usize,
        bits: usize,
        scope: Scope,
    ) -> Option<Self> {
        let whole = bits <= (8 * bytes.len()).saturating_sub(offset);
        let (value, bits) = match &field.kind {
            Kind::Number(number) if whole => {
                (Value::Number(number, number.read(bytes, offset)), bits)
            }
            Kind::Bytes(format) if whole => {
                let all = bytes.get(offset / 8..(offset + bits) / 8)?;
                let hops = all.get(..=scope.hop_count.into()).filter(|_| *format == Format::Route);
                (Value::Bytes(*format, hops.unwrap_or(all)), bits)
            }
            Kind::Struct(table) if offset < 8 * bytes.len() => {
                let view = View::at(table, bytes, offset / 8).within(scope);
                (Value::Struct(view), 8 * view.bytes().len())
            }
            _ => return None,
        };
        Some(Self { name: field.name, field, offset, bits, value })
    }
}

impl<'a> View<'a> {
    /// A view of the layout that starts at byte `start`.
    #[inline]
    pub fn at(table: &'static Table, bytes: &'a [u8], start: usize) -> Self {
        let (start, scope) = (start.min(bytes.len()), Scope::default());
        Self { table, bytes, start, scope, padded: false, given: Given::ALL }
    }

    /// The same view, of bytes that start with a MAD of which only some bits are known.
    #[inline]
    #[must_use]
    pub fn with_given(self, given: Given<'a>) -> Self {
        Self { given, ..self }
    }

    /// The same view, as part of a MAD.
    #[inline]
    #[must_use]
    pub fn within(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Which bits of the MAD around it are known.
    #[inline]
    pub fn given(&self) -> Given<'a> {
        self.given
    }

    /// The layout's table.
    #[inline]
    pub fn table(&self) -> &'static Table {
        self.table
    }

    /// What the MAD around the layout says about it.
    #[inline]
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The protocol of the MAD around the layout.
    pub fn protocol(&self) -> Option<Protocol> {
        self.scope.protocol
    }

    /// The attribute modifier of the MAD around the layout.
    pub fn modifier(&self) -> u32 {
        self.scope.modifier
    }

    /// The layout's first byte.
    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }

    /// The bytes that the layout has, which are fewer than it needs if it is cut short.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.needed().min(self.room().len())
    }

    /// The bytes in [`range`](Self::range).
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        &self.bytes[self.range()]
    }

    /// The layout's room: the bytes from its start that nothing else has, padding included.
    #[inline]
    pub fn room(&self) -> &'a [u8] {
        &self.bytes[self.start..]
    }

    /// Bytes that the whole layout takes, going by the counts in it.
    #[inline]
    pub fn needed(&self) -> usize {
        let tail = self.table.tail.map_or(0, |tail| self.tail_len(tail));
        self.table.len.saturating_add(tail)
    }

    fn tail_len(&self, tail: &'static Field) -> usize {
        self.list(tail).needed_bits().div_ceil(8)
    }

    /// Checks that the bytes hold the layout, or at least its shortest form.
    ///
    /// # Errors
    /// If they do not.
    #[inline]
    pub fn check_len(&self) -> Result<(), DecodeError> {
        let needed = if self.table.tail.is_some() { self.needed() } else { self.table.min_len };
        let (layer, offset, available) = (self.table.name, self.start, self.room().len());
        if available < needed {
            return Err(DecodeError::Short { layer, offset, needed, available });
        }
        Ok(())
    }

    /// The typed value.
    ///
    /// # Errors
    /// If the layout is not an `L`, or is cut short.
    #[inline]
    pub fn decode<L: Layout>(&self) -> Result<L, DecodeError> {
        if self.table != L::TABLE && !self.table.is_laid_out_as(L::TABLE) {
            return Err(DecodeError::OtherLayout {
                wanted: L::TABLE.title,
                found: self.table.title,
            });
        }
        self.check_len()?;
        Ok(L::read(self.room(), Place::START))
    }

    /// The `L` that this layout embeds or holds at any depth, such as the details of a notice or the
    /// IP header in a CM request.
    pub fn held<L: Layout>(&self) -> Option<L> {
        self.find(L::TABLE)?.decode().ok()
    }

    fn find(&self, table: &'static Table) -> Option<Self> {
        let mut inner = self.items().flat_map(|item| item.views());
        inner.find_map(|view| if view.table == table { Some(view) } else { view.find(table) })
    }

    /// One field, or `None` if the layout is not an `L` or ends before the field does.
    #[inline]
    pub fn get<L: Wire, T: Wire>(&self, field: Accessor<L, T>) -> Option<T> {
        match L::KIND {
            _ if !self.given.has_all(8 * self.start + field.offset(), field.bits()) => None,
            Kind::Struct(table) if table == self.table => field.read(self.room()),
            _ => None,
        }
    }

    /// Everything that is needed to rebuild the bytes: the fields, the layouts that they hold, the
    /// bytes of a text or route that its readable form leaves out, and padding. Reserved bits and
    /// padding are left out when they are zero.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Item<'a>> {
        let fields = self.table.fields.iter().flat_map(move |field| self.items_of(field));
        fields.filter(Item::is_shown).chain(core::iter::once_with(move || self.padding()).flatten())
    }

    /// Visits the [`items`](Self::items), several times as fast as iterating over them.
    #[inline]
    pub fn for_each_item(&self, mut visit: impl FnMut(&Item<'a>)) {
        for field in self.table.fields {
            self.for_each_item_of(
                field,
                #[inline(always)]
                |item| visit(item),
            );
        }
        self.padding().iter().for_each(visit);
    }

    /// Visits those of the [`items`](Self::items) that one field of this table gives.
    #[inline(always)]
    pub fn for_each_item_of(&self, field: &'static Field, mut visit: impl FnMut(&Item<'a>)) {
        if !matches!((&field.kind, &field.count), (Kind::Number(_), Count::One)) {
            self.for_each_compound_item(field, &mut visit);
        } else if let Some(item) = &self.item(field)
            && item.is_shown()
        {
            visit(item);
        }
    }

    #[inline(never)]
    fn for_each_compound_item(&self, field: &'static Field, visit: &mut dyn FnMut(&Item<'a>)) {
        let Some(item) = &self.compound_item(field) else { return };
        let (expanded, all_bytes);
        let (first, second) = match item.value {
            Value::Bytes(..) if field.choice.is_some() => {
                expanded = self.expand(*item);
                (&expanded.0, expanded.1.as_ref())
            }
            Value::Bytes(..) => {
                all_bytes = self.all_bytes(item);
                (item, all_bytes.as_ref())
            }
            _ => (item, None),
        };
        if first.is_shown() {
            visit(first);
        }
        second.filter(|item| item.is_shown()).inspect(|item| visit(item));
    }

    /// The items that one field of this table gives in [`items`](Self::items), zero or not.
    #[inline]
    pub fn items_of(&self, field: &'static Field) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let items = self.item(field).map(|item| self.expand(item));
        items.into_iter().flat_map(|(first, second)| [Some(first), second]).flatten()
    }

    /// All the bits of one field of this table, if they are there.
    #[inline(always)]
    pub fn item(&self, field: &'static Field) -> Option<Item<'a>> {
        let (Kind::Number(number), Count::One) = (&field.kind, &field.count) else {
            return self.compound_item(field);
        };
        let (name, offset, bits) = (field.name, 8 * self.start + field.offset, field.bits);
        if offset + bits > 8 * self.bytes.len() || !self.given.has_all(offset, bits) {
            return None;
        }
        Some(Item {
            name,
            field,
            offset,
            bits,
            value: Value::Number(number, number.read(self.bytes, offset)),
        })
    }

    fn compound_item(&self, field: &'static Field) -> Option<Item<'a>> {
        match self.given.mask() {
            None => self.whole_item(field),
            Some(_) => self.given_part(self.whole_item(field)?),
        }
    }

    /// A layout may be given in part, and any other value only whole.
    #[cold]
    fn given_part(&self, item: Item<'a>) -> Option<Item<'a>> {
        let holds_layout = || item.field.choice.and_then(|it| it.resolve(*self, item)).is_some();
        match item.value {
            _ if !self.given.has_any_of(item.range()) => None,
            Value::Struct(view) => {
                Some(Item { value: Value::Struct(view.with_given(self.given)), ..item })
            }
            _ => (self.given.has_all(item.offset, item.bits) || holds_layout()).then_some(item),
        }
    }

    #[inline(always)]
    fn whole_item(&self, field: &'static Field) -> Option<Item<'a>> {
        let offset = 8 * self.start + field.offset;
        match (field.count, &field.kind) {
            (Count::One, Kind::Struct(_)) => {
                Item::read(field, self.bytes, offset, field.bits, self.inner_scope())
            }
            (Count::One, _) => Item::read(field, self.bytes, offset, field.bits, self.scope),
            (Count::Bytes(_), _) => {
                Item::read(field, self.bytes, offset, self.list(field).needed_bits(), self.scope)
            }
            _ => {
                let (list, left) = (self.list(field), (8 * self.bytes.len()).checked_sub(offset)?);
                let bits = list.needed_bits().min(left);
                Some(Item { name: field.name, field, offset, bits, value: Value::List(list) })
            }
        }
    }

    /// What follows the last whole field of an attribute in its room, unless it is all zeros.
    #[inline(always)]
    pub fn padding(&self) -> Option<Item<'a>> {
        if self.padded { self.rest_of_room() } else { None }
    }

    fn rest_of_room(&self) -> Option<Item<'a>> {
        let start = self.readable_end();
        let bytes = self.bytes.get(start..).filter(|bytes| !is_zero(bytes))?;
        Some(Item::bytes(Field::PADDING.name, Field::PADDING, start, Format::Hex, bytes))
    }

    /// The first byte that no whole field covers.
    #[inline]
    pub fn readable_end(&self) -> usize {
        if self.needed() <= self.room().len() {
            self.range().end
        } else {
            self.end_of_whole_fields()
        }
    }

    #[cold]
    fn end_of_whole_fields(&self) -> usize {
        let items = self.table.fields.iter().map_while(|field| self.item(field));
        items.map(readable_end).max().unwrap_or(self.start)
    }

    /// Makes two items of a string of bytes where one is not enough: the layout that it holds and
    /// the bytes after that, or a text or route and then all its bytes if that leaves some out.
    fn expand(&self, item: Item<'a>) -> (Item<'a>, Option<Item<'a>>) {
        let is_bytes = matches!(item.value, Value::Bytes(..));
        let held = item.field.choice.filter(|_| is_bytes).and_then(|it| it.resolve(*self, item));
        held.unwrap_or_else(|| (item, self.all_bytes(&item)))
    }

    /// All the bytes of a text or route, if its readable form leaves some out.
    #[inline]
    fn all_bytes(&self, item: &Item<'a>) -> Option<Item<'a>> {
        let &Item { field, value: Value::Bytes(format, shown), .. } = item else { return None };
        field.bytes_name().and_then(|name| {
            let all = &self.bytes[item.range()];
            let shown = if format == Format::Text { until_nul(all) } else { shown };
            let clean = is_zero(&all[shown.len()..])
                && (format != Format::Text || str::from_utf8(shown).is_ok());
            (!clean).then(|| Item::bytes(name, field, item.range().start, Format::Hex, all))
        })
    }

    #[inline]
    fn list(&self, field: &'static Field) -> List<'a> {
        let (count, context) = field.count.evaluate(self.room(), self.scope.context as usize);
        let scope = Scope { context: context.try_into().unwrap_or(u32::MAX), ..self.inner_scope() };
        List::of_field(field, self.bytes, 8 * self.start + field.offset, count, scope)
    }

    #[inline]
    pub(super) fn inner_scope(&self) -> Scope {
        Scope { block: self.table.block_in(self.room()).unwrap_or(self.scope.block), ..self.scope }
    }
}

fn readable_end(item: Item<'_>) -> usize {
    match item.value {
        Value::Struct(view) => view.readable_end(),
        Value::List(list) => list.iter().last().map_or(item.offset / 8, readable_end),
        _ => (item.offset + item.bits) / 8,
    }
}
