//! `maddump scrub`.

mod corpus;
mod frames;
mod segments;

use crate::SCHEMA;
use crate::support::{capture_of, corpus, maddump, maddump_with_input};
use mad_codec::ib::pm::{PortCounters, PortCountersExtended};
use mad_codec::ib::sa::{McMemberRecord, PathRecord};
use mad_codec::ib::smp::{NodeDescription, PortInfo};
use mad_codec::{Gid, Layout, Lid, Mad, MadView, Method, Query, StatusCode};
use mad_dissect::Frame;
use mad_dissect::link;
use mad_dissect::output::Writer;
use mad_dissect::scrub::Scrubber;
use mad_dissect::source::Frames;
use std::io::Cursor;

/// Marks the bytes that must go.
const DYE: u8 = 0xdb;

fn has_dye(bytes: &[u8]) -> bool {
    bytes.windows(3).any(|bytes| bytes == [DYE; 3])
}

fn each_frame(capture: &[u8], mut visit: impl FnMut(Frame)) {
    let mut reader = Frames::new(
        mad_dissect::source::read(&crate::SCHEMA, "capture", Cursor::new(capture.to_vec()))
            .unwrap(),
    );
    while let Some(frame) = reader.next_frame().unwrap() {
        visit(frame);
    }
}

fn scrubber() -> Scrubber {
    Scrubber::with_secret(SCHEMA.registry(), [1; 16])
}

fn scrubbed_by(mut scrubber: Scrubber, capture: &[u8]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new());
    each_frame(capture, |frame| scrubber.push(&frame, |frame| writer.write(frame)).unwrap());
    scrubber.finish(|frame| writer.write(frame)).unwrap();
    writer.finish().unwrap()
}

fn mads_of(capture: &[u8]) -> Vec<Vec<u8>> {
    let mut mads = Vec::new();
    each_frame(capture, |frame| mads.extend(link::parse(&frame).mad(frame.data).map(Vec::from)));
    mads
}

fn scrubbed<const N: usize>(mads: [Mad; N]) -> [Vec<u8>; N] {
    let capture = capture_of(mads.map(|mad| mad.encode().unwrap()));
    mads_of(&scrubbed_by(scrubber(), &capture)).try_into().unwrap()
}

fn attribute<L: Layout>(mad: &[u8]) -> L {
    MadView::new(mad).unwrap().attribute().unwrap()
}

fn dyed(mut mad: Mad) -> Mad {
    mad.data.fill(DYE);
    mad
}

#[test]
fn a_get_and_its_refusal_keep_only_what_was_asked() {
    let get = dyed(Mad::get::<PortInfo>());
    let refusal = dyed(get.response().with_status(StatusCode::UnsupportedAttribute));
    let query = Query::new().with(PathRecord::DLID, Lid(1)).request(Method::Get).unwrap();
    let [get, refusal, query, counters] =
        scrubbed([get, refusal, dyed(query), dyed(Mad::get::<PortCounters>())]);
    assert_eq!([attribute::<PortInfo>(&get), attribute(&refusal)], <[_; 2]>::default());
    assert_eq!(attribute::<PathRecord>(&query), PathRecord { dlid: Lid(0xdbdb), ..<_>::default() });
    let counters: PortCounters = attribute(&counters);
    assert_eq!((counters.port_select, counters.port_xmit_data), (DYE, 0));
}

#[test]
fn a_refused_set_keeps_its_values() {
    let port = PortInfo { lid: Lid(7), ..Default::default() };
    let mut set = Mad::get::<PortInfo>().with_body(&port).unwrap();
    set.header.method = Method::Set;
    let refusal = set.response().with_body(&port).unwrap();
    let mads = scrubbed([set, refusal.with_status(StatusCode::UnsupportedAttribute)]);
    assert_eq!(mads.map(|mad| attribute::<PortInfo>(&mad).lid), [Lid(7); 2]);
}

#[test]
fn a_name_that_is_left_in_an_error_counter_goes() {
    let kept = PortCountersExtended {
        vl15_dropped: 1 << 40,
        symbol_error_counter: u64::MAX,
        ..Default::default()
    };
    let stale = PortCountersExtended { qp1_dropped: u64::from_be_bytes(*b"agg00\0\0\0"), ..kept };
    let [mad] =
        scrubbed([Mad::get::<PortCountersExtended>().response().with_body(&stale).unwrap()]);
    assert_eq!(attribute::<PortCountersExtended>(&mad), kept);
}

#[test]
fn unknown_attributes_and_what_follows_a_text_go() {
    let answer = Mad::get::<NodeDescription>().response();
    let (mut unknown, mut stale) = (dyed(answer.clone()), dyed(answer.clone()));
    unknown.header.attr_id = 0x7777;
    stale.data[..5].copy_from_slice(b"leaf\0");
    let clean = answer.with_body(&NodeDescription { description: "leaf".parse().unwrap() });
    let [unknown, stale, clean] = scrubbed([unknown, stale, clean.unwrap()]);
    assert!(!has_dye(&unknown));
    assert_eq!(stale, clean);
    assert!(attribute::<NodeDescription>(&clean).description.to_string().starts_with("name-"));
}

#[test]
fn a_gid_keeps_its_meaning_and_not_its_address() {
    let stand_in = |gid: &str| {
        let record = McMemberRecord { mgid: gid.parse().unwrap(), ..Default::default() };
        let [mad] = scrubbed([Mad::get::<McMemberRecord>().response().with_body(&record).unwrap()]);
        attribute::<McMemberRecord>(&mad).mgid
    };
    for known in ["::", "::1", "fe80::", "ff12:401b:ffff::ffff:ffff", "ff12:601b:8001::1"] {
        assert_eq!(stand_in(known).to_string(), known);
    }
    for (gid, kept) in [
        ("fe80::2:c903:a1:b2c3", 8),
        ("::ffff:10.1.2.3", 12),
        ("2001:db8:1:2:3:4:5:6", 0),
        ("ff12:401b:8001::f01:203", 6),
        ("ff12:601b:ffff::1:ffa1:b2c3", 6),
        ("ff0e::ffff:239.1.2.3", 2),
    ] {
        let (Gid(old), Gid(new)) = (gid.parse().unwrap(), stand_in(gid));
        assert_eq!(old[..kept], new[..kept], "{gid}");
        assert!(old[kept..][..3] != new[kept..][..3] && old[13..] != new[13..], "{gid}");
    }
}

#[test]
fn the_command_reads_a_pipe_says_what_it_did_and_never_repeats_its_stand_ins() {
    let input = std::fs::read(corpus("kernel/cm-rping-v4.pcap")).unwrap();
    let [one, other] = [(); 2].map(|()| maddump_with_input(["scrub", "-", "-w", "-"], &input));
    assert_eq!(one.status, Some(0), "{}", one.stderr);
    let said = format!("scrubbed {} MADs", mads_of(&input).len());
    assert!(one.stderr.contains(&said) && one.stderr.contains("frame numbers have shifted"));
    assert_eq!(one.stdout.len(), other.stdout.len());
    assert_ne!(one.stdout, other.stdout);
    let only_mads = maddump(["scrub", "corpus/recorded/joins.pcap", "-w", "-"]);
    assert!(only_mads.stderr.contains("scrubbed") && !only_mads.stderr.contains("shifted"));
}

#[test]
fn a_cut_capture_is_scrubbed_up_to_the_cut_and_one_with_no_mads_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.pcapng");
    let scrub =
        |input: &[u8]| maddump_with_input(["scrub", "-", "-w", out.to_str().unwrap()], input);
    let input = std::fs::read(corpus("recorded/joins.pcap")).unwrap();
    assert!(scrub(&input[..input.len() - 1]).fails_with(3).contains("cut short"));
    let netlink = std::fs::read(corpus("kernel/nl-dev.pcap")).unwrap();
    assert!(scrub(&netlink).fails_with(3).contains("no MADs"));
    assert_eq!(mads_of(&std::fs::read(&out).unwrap()).len(), mads_of(&input).len() - 1);
}
