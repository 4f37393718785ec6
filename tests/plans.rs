//! What a plan writes is what the walk of the same table writes.

use mad_codec::ib::smp::NodeInfo;
use mad_codec::{Definition, DirectedControl, Mad, MadHeader, Method, Protocol};
use mad_dissect::fields::{Selector, Type};
use mad_dissect::link::{self, build};
use mad_dissect::output::Format;
use mad_dissect::output::json::Json;
use mad_dissect::output::tree::Tree;
use mad_dissect::track::{Tracked, Tracker};
use mad_dissect::{Buffer, Filter, Frame, Packet, Timestamp};
use serde_json::Value;

use crate::SCHEMA;
use crate::corpus::fuzz::stages::walked_rows;
use crate::support::{captures, for_each_frame};

/// Answers with this attribute, whose bytes go from all zeros to nearly all random. Each differs
/// from the one before in only some fields or only in its block, so that the memos have texts to mix up.
fn answers(protocol: Protocol, attribute: &Definition) -> impl Iterator<Item = Vec<u8>> {
    let mut bytes = Mad::new(protocol, Method::GetResp, attribute.id).encode().unwrap();
    let data = SCHEMA.registry().view(&bytes).data_offset();
    bytes.resize(bytes.len().max(256), 0);
    let mut random = fastrand::Rng::with_seed(attribute.id.into());
    let modifier = MadHeader::ATTR_MOD.offset() / 8;
    let steps = [0, 2, 0, 2, 30, 0, 2, 400, 0, 2].into_iter().zip((0..3).cycle());
    steps.map(move |(changes, block)| {
        for _ in 0..changes {
            let at = random.usize(data..bytes.len());
            bytes[at] ^= 1 << random.u8(..8);
        }
        bytes[modifier + 3] = block;
        bytes.clone()
    })
}

/// SMPs whose routes are clean, have stale ports after their last hop, or have too many hops.
fn directed_answers() -> impl Iterator<Item = Vec<u8>> {
    let request = Mad::get::<NodeInfo>().along("0,1,10,200".parse().unwrap());
    let clean = request.response().encode().unwrap();
    [0, 2, 3, 4, 63, 64, 255].into_iter().map(move |hops| {
        let mut bytes = clean.clone();
        assert!(DirectedControl::HOP_COUNT.write(&mut bytes[DirectedControl::START..], &hops));
        bytes
    })
}

/// The frame of each answer, of which the capture has lost so many bytes.
fn for_each_answer(lost: usize, mut visit: impl FnMut(&Packet)) {
    let (registry, mut buffer) = (SCHEMA.registry(), Vec::new());
    let of_protocol =
        |protocol| registry.attributes(protocol).flat_map(move |it| answers(protocol, it));
    for mad in registry.protocols().into_iter().flat_map(of_protocol).chain(directed_answers()) {
        let envelope = build::Envelope::for_mad(&mad);
        let frame = build::frame(&envelope, Timestamp(u32::MAX.into()), &mad, &mut buffer).unwrap();
        let frame = Frame { data: &frame.data[..frame.data.len() - lost], ..frame };
        visit(&Packet::new(registry, frame, &link::parse(&frame), &Tracked::default()));
    }
}

/// The first packets of each capture.
fn for_each_captured(mut visit: impl FnMut(&Packet)) {
    for path in captures() {
        let mut tracker = Tracker::default();
        for_each_frame(&path, |frame: Frame| {
            if frame.number <= 60 {
                let link = link::parse(&frame);
                let tracked = tracker.observe(&frame, &link);
                visit(&Packet::new(SCHEMA.registry(), frame, &link, &tracked));
            }
        });
    }
}

/// The viewer takes a tree row by row, which uses no template.
#[test]
fn a_printed_tree_has_the_rows_that_are_visited() {
    let trees = [false, true].map(|it| Tree { show_keys: it, short_names: it, ..Tree::default() });
    let compare = |packet: &Packet| {
        for tree in &trees {
            assert_eq!(
                Buffer::string(|out| tree.push(packet, false, out)),
                walked_rows(tree, packet)
            );
        }
    };
    // The second length ends within an SMP's data, and so within its tables.
    [0, 193].into_iter().for_each(|lost| for_each_answer(lost, compare));
    for_each_captured(compare);
}

/// The codec's `Serialize` walks the items.
#[test]
fn json_has_what_the_codec_serializes_for_every_attribute() {
    for_each_answer(0, |packet| {
        let json: Value =
            serde_json::from_str(&Buffer::string(|out| Json.push(packet, out))).unwrap();
        let mad = Mad::decode(packet.mad.unwrap().bytes()).unwrap();
        for (layer, value) in serde_json::to_value(&mad).unwrap().as_object().unwrap() {
            assert_eq!(&json[layer], value, "{layer} of {mad}");
        }
    });
}

#[test]
fn a_field_that_asks_for_no_tracking_is_the_same_without_it() {
    let names = SCHEMA.distinct().into_iter().map(|entry| entry.name.as_str());
    let names = names.chain(mad_dissect::fields::tshark_names());
    let selectors = names.filter_map(|name| Some((name, Selector::new(&SCHEMA, name).ok()?)));
    let untracked: Vec<_> = selectors.filter(|(_, it)| !it.reads_tracked()).collect();
    assert!(untracked.iter().any(|&(name, _)| name == "infiniband.mad.method"));
    let values = |selector: &Selector, packet: &Packet| {
        let mut values = Vec::new();
        selector.for_each(packet, |value| values.push(value.to_string()));
        values
    };
    for_each_captured(|packet| {
        let Tracked { first_time, previous_time, .. } = *packet.tracked;
        let times = Tracked { first_time, previous_time, ..Tracked::default() };
        let bare = Packet::new(SCHEMA.registry(), packet.frame, packet.link, &times);
        for (name, selector) in untracked.iter().filter(|_| packet.frame.number % 7 < 2) {
            assert_eq!(values(selector, &bare), values(selector, packet), "{name}");
        }
    });
}

/// A filter compiles its test of a number to ranges, and so would pass over any other value.
#[test]
fn a_number_is_one_in_every_form_of_its_layer() {
    let is_number = |ty| matches!(ty, Type::Number(_));
    let mut kinds = foldhash::HashMap::default();
    for entry in SCHEMA.entries() {
        let first = *kinds.entry(&entry.name).or_insert(is_number(entry.ty));
        assert_eq!(first, is_number(entry.ty), "{}", entry.name);
    }
}

#[test]
fn a_comparison_holds_up_to_its_bound_and_at_the_ends_of_the_range() {
    let mut buffer = Vec::new();
    let values = [0, 1, 6, 7, 8, u64::MAX - 1, u64::MAX];
    for (tid, bound) in values.into_iter().flat_map(|tid| values.map(|bound| (tid, bound))) {
        let mad = Mad::new(Protocol::Perf, Method::Get, 1).with_tid(tid).encode().unwrap();
        let frame =
            build::frame(&build::Envelope::for_mad(&mad), Timestamp(0), &mad, &mut buffer).unwrap();
        let (link, tracked) = (link::parse(&frame), Tracked::default());
        let packet = Packet::new(SCHEMA.registry(), frame, &link, &tracked);
        for (operator, holds) in [
            ("<", tid < bound),
            ("<=", tid <= bound),
            ("==", tid == bound),
            ("!=", tid != bound),
            (">=", tid >= bound),
            (">", tid > bound),
        ] {
            let filter =
                Filter::compile(&SCHEMA, &format!("mad.tid {operator} {bound:#x}")).unwrap();
            assert_eq!(filter.matches(&packet), holds, "{tid} {operator} {bound}");
        }
    }
}
