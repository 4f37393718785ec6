//! The codec's feature `serde` has the shape that `-T json` writes and `encode` reads.

use crate::support::{captures, maddump, maddump_with_input};
use mad_codec::json::layers::Role;
use mad_codec::{Mad, MadView, Registry};
use mad_dissect::link;
use serde_json::Value;

/// What is left of a packet's object without its frame, and without what other packets tell.
fn mad_layers(mut packet: Value) -> Value {
    let is_segment = !packet["rmpp"]["data"].is_null();
    packet.as_object_mut().unwrap().retain(|name, _| match Role::of(Registry::STANDARD, name) {
        Some(Role::Header | Role::Modifier) => true,
        role => role.unwrap() == Role::Attribute && !is_segment,
    });
    packet
}

#[test]
fn each_mad_of_the_corpus_is_what_the_program_prints_and_comes_back_from_that() {
    let mut compared = 0;
    for path in captures() {
        let mut mads = Vec::new();
        crate::support::for_each_frame(&path, |frame| {
            mads.push(link::parse(&frame).mad(frame.data).map(Vec::from));
        });
        let printed = maddump(["-T", "json", "-Y", "mad", path.to_str().unwrap()]);
        for packet in printed.json_lines() {
            let number = packet["frame"]["number"].as_u64().unwrap() as usize;
            let (bytes, place) = (mads[number - 1].as_ref().unwrap(), (&path, number));
            let read = serde_json::from_value::<Mad>(packet.clone()).map_err(|it| it.to_string());
            assert_eq!(read, Mad::decode(bytes).map_err(|it| it.to_string()), "{place:?}");
            // As text, so that the order counts too.
            let written = serde_json::to_string(&MadView::lenient(bytes)).unwrap();
            assert_eq!(written, mad_layers(packet).to_string(), "{place:?}");
            compared += 1;
        }
    }
    assert!(compared > 5000, "{compared}");
}

#[test]
fn the_program_encodes_what_serde_writes() {
    let mads = crate::support::mads_in("synthetic/layouts.pcapng");
    let line = |bytes: &Vec<u8>| serde_json::to_string(&Mad::decode(bytes).unwrap()).unwrap();
    let json: String = mads.iter().map(line).collect();
    let encoded = maddump_with_input(["encode", "-T", "hex"], json).ok();
    assert!(encoded.lines().eq(mads.iter().map(hex::encode)));
}

#[test]
fn every_layer_of_the_program_is_known_to_the_codec() {
    for entry in crate::SCHEMA.entries() {
        let layer = entry.name.split('.').next().unwrap();
        assert!(Role::of(Registry::STANDARD, layer).is_some(), "{layer}");
    }
}
