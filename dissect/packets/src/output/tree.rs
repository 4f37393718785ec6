//! A packet as a tree of fields, in the manner of Wireshark.

mod diagram;
mod groups;
mod layers;
mod plan;
mod rows;
mod walk;

use crate::Buffer;
use crate::fields::{Datum, Origin, Packet};
use std::ops::Range;

/// The options of the tree.
#[derive(Clone, Default)]
pub struct Tree {
    /// Shows keys, which are otherwise hidden.
    pub show_keys: bool,
    /// The layers whose fields are shown, or all if this is empty. The others keep their headings.
    pub layers: Vec<String>,
    /// Shows `lid` for `port_info.lid`, where lines must be short.
    pub short_names: bool,
}

/// One line of the tree.
pub struct Row<'a> {
    /// 0 for a layer. A row's children follow it, one deeper.
    pub depth: usize,
    /// It holds no control characters.
    pub text: &'a str,
    /// The name of the field or layer in a filter.
    pub name: &'a str,
    /// The field's value, even if it is hidden.
    pub value: Datum<'a>,
    /// Where the field lies in the frame or the reassembled message.
    pub bytes: Option<(Origin, Range<usize>)>,
    /// Whether the row reports a failure or a problem.
    pub is_failure: bool,
    /// Whether `text` leaves out the value, because it may be a key.
    pub is_hidden: bool,
}

impl Tree {
    /// Visits the rows in order. In a row's `bytes`, `Origin::Frame` is always at 0.
    pub fn for_each_row(&self, packet: &Packet, visit: &mut dyn FnMut(Row<'_>)) {
        layers::packet(self, packet, rows::Visited::new(visit));
    }

    /// Appends the rows, indented.
    pub fn push(&self, packet: &Packet, color: bool, out: &mut Buffer) {
        layers::packet(self, packet, rows::Printed { out, color });
    }
}
