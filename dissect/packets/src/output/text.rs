//! The format for people: a summary line, and perhaps the tree and the bytes.

use super::line::{Clock, Line};
use super::tree::Tree;
use super::{Format, hex};
use crate::Buffer;
use crate::Packet;

/// The default is one line for each packet, without colour.
#[derive(Clone, Default)]
pub struct Text {
    /// The summary line.
    pub line: Line,
    /// The fields below it.
    pub tree: Option<Tree>,
    /// Whether the bytes follow.
    pub hex: bool,
    /// Whether to use a terminal's colours.
    pub color: bool,
}

impl Format for Text {
    fn can_show_timeouts(&self) -> bool {
        true
    }

    fn reads_previous_shown(&self) -> bool {
        matches!(self.line.clock, Clock::SinceShown)
    }

    fn push(&self, packet: &Packet, out: &mut Buffer) {
        let line = |packet: &Packet, out: &mut Buffer| {
            self.line.push(packet, self.color, out);
            out.push('\n');
        };
        match &self.tree {
            None => line(packet, out),
            Some(tree) => packet.with_body(|packet| {
                line(packet, out);
                tree.push(packet, self.color, out);
            }),
        }
        if self.hex {
            hex::push_packet(packet, self.color, out);
        }
        if self.tree.is_some() || self.hex {
            out.push('\n');
        }
    }
}
