//! Any text is a filter that runs, or is refused with a message that is safe for a terminal.

use super::SCHEMA;
use std::io::Cursor;
use std::sync::LazyLock;

use mad_dissect::Frame;
use mad_dissect::fields::Packet;
use mad_dissect::filter::Filter;
use mad_dissect::link::{self, Link};
use mad_dissect::source::Frames;
use mad_dissect::track::{Tracked, Tracker};

use super::stages::assert_is_text;

const CAPTURES: [&[u8]; 4] = [
    include_bytes!("../../corpus/opensm/diags.pcap"),
    include_bytes!("../../corpus/omni-path/tools.pcap"),
    include_bytes!("../../corpus/kernel/cm-private-v4.pcap"),
    include_bytes!("../../corpus/kernel/rmpp-sa-gettable.pcap"),
];

/// Some packets of each capture.
static PACKETS: LazyLock<Vec<(Frame, Link, Tracked)>> = LazyLock::new(|| {
    let mut packets = Vec::new();
    for capture in CAPTURES {
        let mut reader = Frames::new(
            mad_dissect::source::read(&SCHEMA, "corpus", Cursor::new(capture)).unwrap(),
        );
        let mut tracker = Tracker::default();
        while let Some(frame) = reader.next_frame().unwrap() {
            let link = link::parse(&frame);
            let tracked = tracker.observe(&frame, &link);
            if frame.number % 23 == 1 {
                packets.push((Frame { data: frame.data.to_vec().leak(), ..frame }, link, tracked));
            }
        }
    }
    packets
});

/// The input is the filter.
pub fn run(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let filter = match Filter::compile(&SCHEMA, &text) {
        Ok(filter) => filter,
        Err(error) => return assert_is_text(&error.to_string()),
    };
    // An empty filter has no negation, and one more level may be too deep.
    let negation = Filter::compile(&SCHEMA, &format!("not ({text}\n)")).ok();
    for (frame, link, tracked) in PACKETS.iter() {
        let packet = Packet::new(SCHEMA.registry(), *frame, link, tracked);
        let matches = filter.matches(&packet);
        assert!(negation.as_ref().is_none_or(|negation| negation.matches(&packet) != matches));
    }
}
