//! Bytes that hold one of several layouts, such as the details of a Notice.

use super::{Format, Item, Table, Value, View};
use crate::{Definition, Protocol, Registry};
use alloc::vec::Vec;

/// The layouts that a field's bytes can start with, and how to tell which.
#[derive(Debug, Clone, Copy)]
pub struct Choice(Rule);

#[derive(Debug, Clone, Copy)]
enum Rule {
    /// One of these layouts, which the function picks from the enclosing layout.
    Layouts(&'static [&'static Table], fn(View<'_>) -> Option<&'static Table>),
    /// An attribute of this protocol, whose ID and modifier the function reads from the enclosing layout.
    Attribute(Protocol, fn(View<'_>) -> Option<(u16, u32)>),
}

impl Choice {
    /// The one of `tables` that `select` picks, from a view of the enclosing layout.
    pub const fn layouts(
        tables: &'static [&'static Table],
        select: fn(View<'_>) -> Option<&'static Table>,
    ) -> Self {
        Self(Rule::Layouts(tables, select))
    }

    /// An attribute of `protocol`, whose ID and modifier `select` reads from the enclosing layout.
    pub const fn attribute(protocol: Protocol, select: fn(View<'_>) -> Option<(u16, u32)>) -> Self {
        Self(Rule::Attribute(protocol, select))
    }

    /// Whether the layouts are whole attributes, which have padding.
    pub fn holds_attributes(&self) -> bool {
        matches!(self.0, Rule::Attribute(..))
    }

    /// Each layout that the field can hold within `owner`, and whether it comes as a list.
    pub fn candidates(&self, registry: &Registry, owner: &Table) -> Vec<(&'static Table, bool)> {
        match self.0 {
            Rule::Layouts(tables, _) => tables.iter().map(|&table| (table, false)).collect(),
            Rule::Attribute(protocol, _) => registry
                .attributes(protocol)
                .filter_map(|attribute| {
                    Some((member_layout(attribute, owner)?, attribute.repeats()))
                })
                .collect(),
        }
    }

    /// The layout that `item` holds, and the bytes after it if there are any.
    pub(super) fn resolve<'a>(
        &self,
        owner: View<'a>,
        item: Item<'a>,
    ) -> Option<(Item<'a>, Option<Item<'a>>)> {
        let range = item.range();
        let bytes = &owner.bytes[..range.end];
        let held = match self.0 {
            Rule::Layouts(_, select) => {
                let view = View::at(select(owner)?, bytes, range.start).within(owner.inner_scope());
                let view = view.with_given(owner.given);
                view.check_len().ok()?;
                let bits = 8 * (view.readable_end() - range.start);
                Item { name: view.table.name, bits, value: Value::Struct(view), ..item }
            }
            Rule::Attribute(protocol, select) if !range.is_empty() => {
                let (id, modifier) = select(owner)?;
                let registry = owner.scope.registry;
                let attribute = registry.attribute(protocol, id)?;
                let view = View::at(member_layout(attribute, owner.table)?, bytes, range.start);
                attribute.place(view.within(attribute.scope(registry, protocol, modifier)))
            }
            Rule::Attribute(..) => return None,
        };
        let start = held.range().end;
        let rest = Item::bytes(item.name, item.field, start, Format::Hex, &bytes[start..]);
        Some((held, Some(rest).filter(|it| it.bits > 0 && owner.given.has_bytes(it.range()))))
    }
}

/// A container cannot hold its own kind, which bounds the nesting.
fn member_layout(attribute: &Definition, owner: &Table) -> Option<&'static Table> {
    attribute.response_layout().filter(|table| *table != owner)
}
