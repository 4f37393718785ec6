//! The filters that the keys `=` and `&` write.

use crate::support::{corpus, for_each_frame};
use mad_dissect::output::tree::Tree;
use mad_dissect::track::Tracker;
use mad_dissect::{Filter, Packet, Schema, link};
use maddump::view::clause;
use std::collections::HashSet;

#[test]
fn the_filter_on_each_kind_of_field_selects_its_packet() {
    let (schema, mut tried) = (Schema::default(), HashSet::new());
    for capture in [
        "opensm/diags.pcap",
        "kernel/cm-rping-v6.pcap",
        "kernel/cm-rping-vlan.pcap",
        "kernel/cm-rping-any-sll2.pcap",
        "kernel/nl-dev.pcap",
    ] {
        let mut tracker = Tracker::new(schema.registry());
        for_each_frame(&corpus(capture), |frame| {
            let link = link::parse(&frame);
            let tracked = tracker.observe(&frame, &link);
            let packet = Packet::new(schema.registry(), frame, &link, &tracked);
            Tree::default().for_each_row(&packet, &mut |row| {
                if tried.insert((capture, row.name.to_owned())) {
                    let text = clause::like(&packet, row.name, row.value);
                    let filter = Filter::compile(&schema, &text).expect(&text);
                    assert!(filter.matches(&packet), "{text}");
                }
            });
        });
    }
    assert!(tried.len() > 300, "{}", tried.len());
}
