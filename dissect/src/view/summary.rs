//! What the packet list says of one packet.

use crate::SCHEMA;
use foldhash::HashMap;
use mad_dissect::Buffer;
use mad_dissect::fields::{Packet, summary};
use mad_dissect::filter::Filter;
use mad_dissect::output::line::Line;
use std::sync::LazyLock;

/// The rows on the screen, by position. They are kept because a packet that completes a long message
/// is slow to read again.
pub type Summaries = HashMap<usize, Summary>;

pub struct Summary {
    /// The frame number, the time, the ends and the operation.
    pub columns: [String; 4],
    pub details: String,
    pub has_problem: bool,
}

impl Summary {
    pub fn new(line: &Line, packet: &Packet) -> Self {
        let columns = [
            packet.frame.number.to_string(),
            Buffer::string(|out| line.push_time(packet, out)),
            Buffer::string(|out| summary::push_ends(packet, out)),
            Buffer::string(|out| summary::push_operation(packet, out)),
        ];
        let details = Buffer::string(|out| summary::push_details(packet, line.show_keys, out));
        Self { columns, details, has_problem: has_problem(packet) }
    }
}

/// Problems besides a failure. Resends count because a lost MAD leaves no other trace.
const SIGNS: &str = "problems.severity in {fault, warning} || txn.retry \
                     || reassembly.resent || reassembly.missing";

/// Whether the list marks the packet with `!`, and the key `p` stops at it.
pub fn has_problem(packet: &Packet) -> bool {
    static FILTER: LazyLock<Filter> = LazyLock::new(|| {
        Filter::compile(&SCHEMA, SIGNS).expect("the signs name fields that exist")
    });
    summary::is_failure(packet) || FILTER.matches(packet)
}
