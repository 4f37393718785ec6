//! The bits of an SA query's ComponentMask, which follow the order of a record's fields.

use super::{Count, Field, Item, Kind, Table, Value, View};
use core::fmt::{self, Write};
use core::ops::Range;

/// The part of a record that a ComponentMask selects with one bit, or with a few together.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Component {
    /// Its bits in the mask. A field that cannot be selected has none.
    pub mask: u64,
    /// The field.
    pub field: &'static Field,
    /// The embedded layout that the field is in.
    pub parent: Option<&'static Field>,
    /// The entry, in a table that has a bit for each.
    pub entry: Option<usize>,
    /// Bits from the start of the record.
    pub offset: usize,
    /// Width in bits.
    pub bits: usize,
    owner: &'static Table,
}

impl Component {
    /// Its value in `record`, if the record is long enough to have it.
    pub fn read<'a>(&self, record: &View<'a>) -> Option<Item<'a>> {
        let before = self.field.offset + self.entry.unwrap_or(0) * self.bits;
        let owner = View::at(self.owner, record.bytes, record.start + (self.offset - before) / 8);
        match (owner.within(record.scope).with_given(record.given).item(self.field)?, self.entry) {
            (Item { value: Value::List(entries), .. }, Some(entry)) => entries.iter().nth(entry),
            (item, _) => Some(item),
        }
    }

    /// Whether two records have the same bits here.
    pub(crate) fn is_equal_in(&self, one: &[u8], other: &[u8]) -> bool {
        let bit = |record, offset| super::bits::read(record, offset, 1, false);
        (self.offset..self.offset + self.bits).all(|offset| bit(one, offset) == bit(other, offset))
    }

    /// Whether any of its bits is set in `record`.
    pub(crate) fn is_set_in(&self, record: &[u8]) -> bool {
        !self.is_equal_in(record, &[])
    }

    /// Whether any of its bits lie in this range of the record's.
    pub fn overlaps(&self, bits: Range<usize>) -> bool {
        self.offset < bits.end && bits.start < self.offset + self.bits
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = self.parent {
            write!(f, "{}.", parent.name)?;
        }
        f.write_str(self.field.name)?;
        self.entry.map_or(Ok(()), |entry| write!(f, "[{entry}]"))
    }
}

impl Table {
    /// Calls `visit` with each component of this record, in order.
    pub fn for_each_component(&'static self, visit: &mut dyn FnMut(Component)) {
        self.components_from(0, 0, None, visit);
    }

    /// Returns the first mask bit after this layout's.
    fn components_from(
        &'static self,
        first: u32,
        start: usize,
        parent: Option<&'static Field>,
        visit: &mut dyn FnMut(Component),
    ) -> u32 {
        let mut bit = first;
        for field in self.fields {
            bit = field.first_component.map_or(bit, |own| first + own);
            let offset = start + field.offset;
            let whole = Component {
                mask: 0,
                field,
                parent,
                entry: None,
                offset,
                bits: field.bits,
                owner: self,
            };
            match (field.kind, field.count, field.component_count) {
                (Kind::Struct(table), Count::One, None) => {
                    bit = table.components_from(bit, offset, Some(field), visit)
                }
                (_, Count::Fixed(entries), Some(count)) if count as usize == entries => {
                    for entry in 0..entries {
                        let offset = offset + entry * field.bits;
                        visit(Component {
                            mask: mask(bit, 1),
                            entry: Some(entry),
                            offset,
                            ..whole
                        });
                        bit += 1;
                    }
                }
                (_, entries, count) => {
                    let entries = if let Count::Fixed(entries) = entries { entries } else { 1 };
                    let count = count.unwrap_or(1);
                    visit(Component {
                        mask: mask(bit, count),
                        bits: entries * field.bits,
                        ..whole
                    });
                    bit += count;
                }
            }
        }
        bit
    }

    /// Names the components that `mask` selects.
    pub(super) fn write_components(&'static self, mask: u64, out: &mut dyn Write) -> fmt::Result {
        let (mut unnamed, mut separator, mut result) = (mask, "", Ok(()));
        self.for_each_component(&mut |component| {
            if component.mask & mask != 0 {
                result = result.and_then(|()| write!(out, "{separator}{component}"));
                unnamed &= !component.mask;
                separator = "|";
            }
        });
        if unnamed != 0 {
            write!(out, "{separator}{unnamed:#x}")?;
        }
        result
    }
}

fn mask(first: u32, count: u32) -> u64 {
    (first..first + count).filter_map(|bit| 1u64.checked_shl(bit)).sum()
}
