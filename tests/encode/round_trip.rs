//! `maddump -T json | maddump encode` gives back every MAD exactly.

use super::mads;
use crate::support::{captures, for_each_frame, maddump, maddump_with_input};
use mad_codec::{
    Layout, Mad, MadHeader, MadView, Method, MgmtClass, Protocol, Route, SaHeader, rmpp,
};
use mad_dissect::Timestamp;
use mad_dissect::link::{self, build};
use mad_dissect::output::Writer;
use mad_dissect::source::Frames;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;
use std::path::PathBuf;

fn small_captures() -> impl Iterator<Item = PathBuf> {
    captures().into_iter().filter(|path| path.extension().unwrap() == "pcap")
}

/// What is kept of a frame besides its MAD. A Linux cooked header has no destination.
fn link_fields(json: &str) -> Vec<Value> {
    let kept = |line| {
        let mut packet: Value = serde_json::from_str(line).unwrap();
        packet["frame"] = packet["frame"]["time_epoch"].take();
        packet["eth"] = packet["eth"]["src"].take();
        packet["erf"]["timestamp"].take();
        let layers = ["frame", "erf", "eth", "vlan", "ip", "udp"].into_iter();
        layers
            .chain(link::TABLES.iter().map(|table| table.name))
            .map(|name| packet[name].take())
            .collect()
    };
    json.lines().map(kept).collect()
}

#[test]
fn the_corpus_keeps_its_mads_times_and_link_headers() {
    let mut count = 0;
    for path in small_captures() {
        let mut expected = Vec::new();
        for_each_frame(&path, |frame| {
            expected.extend(link::parse(&frame).mad(frame.data).map(Vec::from))
        });
        if expected.is_empty() {
            continue;
        }
        let json = maddump(["-T".as_ref(), "json".as_ref(), path.as_os_str()]).ok();
        let run = maddump_with_input(["encode"], &json);
        assert!(!run.stderr.contains("line"), "{path:?}: {}", run.stderr);

        let mut reader = Frames::new(
            mad_dissect::source::read(
                &crate::SCHEMA,
                "output",
                std::io::Cursor::new(run.stdout.clone()),
            )
            .unwrap(),
        );
        let mut found = Vec::new();
        while let Some(frame) = reader.next_frame().unwrap() {
            let link = link::parse(&frame);
            found.push(link.mad(frame.data).unwrap().to_vec());
            let mut crcs = [link.icrc(frame.data), link.vcrc(frame.data)].into_iter().flatten();
            assert!(crcs.all(|crc| crc.found == crc.computed), "{path:?}");
        }
        assert!(found == expected, "{path:?}");
        let again = maddump_with_input(["-T", "json", "-"], run.stdout).ok();
        let with_mads: String =
            json.split_inclusive('\n').filter(|line| line.contains(r#""mad":{"#)).collect();
        assert!(link_fields(&again) == link_fields(&with_mads), "{path:?}");
        count += found.len();
    }
    assert!(count > 2000);
}

/// Draws from a fixed seed. `PROPTEST_CASES` scales the number of draws.
fn draw<S: Strategy>(runner: &mut TestRunner, strategy: &S, share: u32) -> Vec<S::Value> {
    (0..runner.config().cases / share)
        .map(|_| strategy.new_tree(runner).unwrap().current())
        .collect()
}

fn runner() -> TestRunner {
    TestRunner::new_with_rng(
        ProptestConfig::default(),
        TestRng::deterministic_rng(RngAlgorithm::XorShift),
    )
}

fn assert_round_trip(originals: &[Vec<u8>]) {
    let (mut writer, mut buffer) = (Writer::new(Vec::new()), Vec::new());
    for mad in originals {
        let frame = build::frame(&build::Envelope::for_mad(mad), Timestamp(0), mad, &mut buffer);
        writer.write(&frame.unwrap()).unwrap();
    }
    let json = maddump_with_input(["-T", "json", "-"], writer.finish().unwrap()).ok();
    let run = maddump_with_input(["encode", "-T", "hex"], &json);
    let mut results = run.text().lines();
    for (original, object) in originals.iter().zip(json.lines()) {
        assert_eq!(results.next(), Some(&*hex::encode(original)), "{}{object}", run.stderr);
    }
    assert_eq!((json.lines().count(), &*run.stderr), (originals.len(), ""));
}

/// Dense bytes reach reserved bits and padding. Sparse and small ones keep counts within the MAD.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    let len = prop_oneof![3 => Just(256), 3 => 0..300usize, 1 => 0..=2100usize];
    (len, any::<u64>(), select(&[1, 2, 8, 64][..]), select(&[0xff, 0xff, 0x03][..])).prop_map(
        |(len, mut state, one_in, mask)| {
            let byte = |_| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                if (state >> 40).is_multiple_of(one_in) { (state >> 56) as u8 & mask } else { 0 }
            };
            (0..len).map(byte).collect()
        },
    )
}

/// Noise under the fields that select one attribute's layout, and often under all its headers.
fn mad_of(protocol: Protocol, id: u16) -> impl Strategy<Value = Vec<u8>> {
    use Method::*;
    let method =
        select(&[Get, Set, Send, Trap, GetTable, GetResp, GetResp, GetTableResp, GetTableResp][..]);
    (noise(), method, any::<[bool; 3]>()).prop_map(
        move |(mut bytes, method, [directed, succeeds, plain])| {
            let mut blank = Mad::new(protocol, method, id);
            if directed && protocol.class() == MgmtClass::Subn {
                blank = blank.along(Route::default());
            }
            let blank = blank.encode().unwrap();
            let place = |offset: usize, bits: usize| offset / 8..(offset + bits) / 8;
            let status = place(MadHeader::STATUS.offset(), MadHeader::STATUS.bits());
            let kept = [
                Some(0..status.start),
                Some(place(MadHeader::ATTR_ID.offset(), MadHeader::ATTR_ID.bits())),
                succeeds.then_some(status),
                plain.then_some(MadHeader::LEN..MadView::lenient(&blank).data_offset()),
                protocol
                    .oui()
                    .and(MadView::lenient(&blank).class_header())
                    .map(|vendor| vendor.range()),
            ];
            for at in kept.into_iter().flatten().flatten() {
                bytes.get_mut(at).into_iter().for_each(|byte| *byte = blank[at]);
            }
            bytes
        },
    )
}

#[test]
fn arbitrary_bytes_of_every_attribute_survive() {
    let mut runner = runner();
    let mut originals = draw(&mut runner, &noise(), 1);
    for protocol in Protocol::known() {
        for id in protocol.attributes().map(|attribute| attribute.id).chain([0x7777]) {
            originals.extend(draw(&mut runner, &mad_of(protocol, id), 24));
        }
    }
    assert_round_trip(&originals);
}

/// The frame that completes each has the whole attribute too, which must not be taken for an edit.
#[test]
fn arbitrary_messages_survive_as_segments() {
    let (mut runner, mut originals) = (runner(), Vec::new());
    for protocol in Protocol::known() {
        for id in protocol.attributes().map(|attribute| attribute.id).chain([0x7777]) {
            let messages = (mad_of(protocol, id), noise(), noise(), 0..40u8);
            for (tid, (start, middle, end, words)) in
                draw(&mut runner, &messages, 24).into_iter().enumerate()
            {
                let mut message = [start, middle, end].concat();
                _ = MadHeader::TID.write(&mut message, &(tid as u64));
                if protocol.has_records() && words > 0 {
                    let header = MadView::lenient(&message).class_header().map(|it| it.range());
                    let header = &mut message[header.unwrap_or_default()];
                    _ = SaHeader::ATTR_OFFSET.write(header, &words.into());
                }
                originals.extend(rmpp::segments(&message).into_iter().flatten());
            }
        }
    }
    assert!(originals.iter().filter(|mad| MadView::lenient(mad).is_segment()).count() > 500);
    assert_round_trip(&originals);
}

/// Real MADs reach the layouts that only certain values select, such as a trap's details.
#[test]
fn real_mads_survive_being_changed_and_cut() {
    let mut kinds = std::collections::BTreeMap::new();
    for path in small_captures() {
        for_each_frame(&path, |frame| {
            if let Some(mad) = link::parse(&frame).mad(frame.data).map(MadView::lenient) {
                let kind = (mad.bytes()[..4].to_vec(), mad.attr_id(), mad.is_segment());
                kinds.entry(kind).or_insert_with(|| mad.bytes().to_vec());
            }
        });
    }
    let changes = (vec(any::<(Index, u8)>(), 0..8), proptest::option::of(any::<Index>()));
    let (mut runner, mut originals) = (runner(), Vec::new());
    for mad in kinds.values() {
        for (bytes, cut) in draw(&mut runner, &changes, 64) {
            let mut changed = mad.clone();
            bytes.iter().for_each(|(at, byte)| *at.get_mut(&mut changed) = *byte);
            changed.truncate(cut.map_or(mad.len(), |cut| cut.index(mad.len())));
            originals.push(changed);
        }
    }
    assert!(originals.len() > 400);
    assert_round_trip(&originals);
}

#[test]
fn an_edit_changes_its_own_bits_and_nothing_else() {
    let filter = "mad.method == GetResp && port_info && smp.initial_path";
    let run = maddump(["-T", "json", "-c1", "-Y", filter, "corpus/opensm/sweep.pcap"]);
    let mut packet = run.json_lines().remove(0);
    let mut expected = mads(packet.to_string()).remove(0);
    packet["port_info"]["lid"] = 0x1234.into();
    packet["port_info"]["port_state"] = "Armed".into();
    expected[80..82].copy_from_slice(&[0x12, 0x34]);
    expected[96] = expected[96] & 0xf0 | 3;
    assert_eq!(mads(packet.to_string()), [expected]);
}

#[test]
fn the_bytes_of_a_text_give_way_to_an_edit_of_it() {
    let with = |text| {
        format!(
            r#"{{"node_description":{{"description":"{text}","description_bytes":"6869ff0041"}}}}"#
        )
    };
    assert_eq!(mads(with("hi\u{fffd}"))[0][64..70], *b"hi\xff\0A\0");
    assert_eq!(mads(with("yo"))[0][64..70], *b"yo\0\0\0\0");
}
