//! A layout as a flat sequence of numbers and bytes, from its typed value or from its table.

use super::{Item, Layout, Value, View};
use crate::EncodeError;
use alloc::vec::Vec;

/// The width and value of each number and byte in `value`.
pub(super) fn typed_leaves<L: Layout>(value: &mut L) -> Vec<(usize, u64)> {
    let mut leaves = Vec::new();
    value.visit(0, &mut |bits, value| {
        leaves.push((bits, value));
        value
    });
    leaves
}

/// Visits the width and value of each number and byte, in the order of [`typed_leaves`].
pub(super) fn for_each_leaf(view: View<'_>, visit: &mut dyn FnMut(&Item<'_>, usize, u64)) {
    fn descend(item: Item<'_>, bytes: &[u8], visit: &mut dyn FnMut(&Item<'_>, usize, u64)) {
        match item.value {
            Value::Number(_, value) => visit(&item, item.bits, value),
            Value::Bytes(..) => item.range().for_each(|at| {
                visit(&Item { offset: 8 * at, bits: 8, ..item }, 8, bytes[at].into());
            }),
            Value::Struct(view) => for_each_leaf(view, visit),
            Value::List(list) => list.iter().for_each(|entry| descend(entry, bytes, visit)),
        }
    }
    let items = view.table.fields.iter().filter_map(|field| view.item(field));
    items.for_each(|item| descend(item, view.bytes, visit));
}

/// Finds the field that kept `value` from being written to `bytes`.
#[cold]
pub(super) fn why_unwritten<L: Layout>(value: &L, bytes: &[u8]) -> EncodeError {
    let leaves = typed_leaves(&mut value.clone());
    let Some(wide) = leaves.iter().position(|&(bits, value)| value > super::bits::max(bits)) else {
        let field = L::TABLE.tail.map_or("", |tail| tail.name);
        return EncodeError::Miscounted { layer: L::TABLE.name, field };
    };
    let (mut field, mut position) = ("", 0);
    for_each_leaf(L::view(bytes), &mut |item, _, _| {
        if position == wide {
            field = item.name;
        }
        position += 1;
    });
    let (bits, value) = leaves[wide];
    EncodeError::TooWide { layer: L::TABLE.name, field, value, bits }
}
