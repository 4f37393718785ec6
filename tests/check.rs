//! `maddump check`, and the same problems in the listing.

use crate::support::{Run, captures, corpus, for_each_frame, maddump, maddump_with_input};
use crate::transactions::{Capture, get_counters};
use mad_codec::{Gid, Mad, MadHeader, Method, MgmtClass, Protocol};
use mad_dissect::Frame;
use mad_dissect::link::build::{Envelope, Framing, GlobalRoute};
use mad_dissect::link::{self, Address};
use serde_json::Value;
use std::path::Path;

fn check(capture: Vec<u8>) -> Run {
    maddump_with_input(["check", "-T", "json", "-"], capture)
}

/// As in `2 fault icrc`.
fn problems(run: &Run) -> Vec<String> {
    let brief = |line| {
        let problem: Value = serde_json::from_str(line).unwrap();
        assert_ne!(problem["reason"].as_str().unwrap(), "");
        format!("{} {} {}", problem["frame"], problem["severity"], problem["rule"]).replace('"', "")
    };
    run.text().lines().map(brief).collect()
}

/// The first frame of a capture of the corpus, once for each of `count` changes.
fn variants(path: &str, count: usize, change: impl Fn(usize, &mut Vec<u8>, usize)) -> Vec<u8> {
    let mut capture = Capture::new();
    for_each_frame(&corpus(path), |frame| {
        for index in (0..count).filter(|_| frame.number == 1) {
            let mut data = frame.data.to_vec();
            change(index, &mut data, link::parse(&frame).mad_offset());
            capture.push(&Frame { data: &data, ..frame });
        }
    });
    capture.bytes()
}

fn directed_get() -> Vec<u8> {
    Mad::new(Protocol::Subn, Method::Get, 0x11).along("0,1,5".parse().unwrap()).encode().unwrap()
}

#[test]
fn honest_captures_pass() {
    let faults = |path: &Path| {
        maddump(["--all", "-Y", "problems.severity == \"fault\"", path.to_str().unwrap()]).ok()
    };
    let mut faulty = captures();
    faulty.retain(|path| !faults(path).is_empty());
    assert_eq!(faulty, [corpus("kernel/rmpp-abort-badack.pcap")]);
    // The round trip is slow in a debug build, so `check` itself gets one capture of each family.
    for capture in ["opensm/discover", "kernel/rmpp-vendor-double-sided", "omni-path/tools"] {
        assert!(
            maddump(["check", &format!("corpus/{capture}.pcap")]).ok().starts_with("No faults")
        );
    }
}

#[test]
fn each_ack_that_the_kernel_refused_is_a_fault() {
    let run = maddump(["check", "-T", "json", "corpus/kernel/rmpp-abort-badack.pcap"]);
    assert_eq!(problems(&run), [2, 5, 8, 11, 14].map(|frame| format!("{frame} fault rmpp")));
    run.fails_with(1);
}

#[test]
fn every_flipped_bit_of_a_mad_is_caught() {
    for path in ["opensm/sweep.pcap", "kernel/cm-rping-v6.pcap"] {
        let flipped = variants(path, 2048, |bit, data, mad| data[mad + bit / 8] ^= 1 << (bit % 8));
        let listing =
            ["-T", "fields", "-e", "frame.number", "-Y", "problems.rule == \"icrc\"", "-"];
        assert_eq!(maddump_with_input(listing, flipped).ok().lines().count(), 2048, "{path}");
    }
    let run = check(variants("opensm/sweep.pcap", 1, |_, data, mad| data[mad + 100] ^= 1));
    assert_eq!(problems(&run), ["1 fault icrc", "1 fault vcrc"]);
    run.fails_with(1);
}

#[test]
fn the_icrc_of_roce_v1_and_of_a_global_route_is_verified() {
    let (near, far): (Gid, Gid) = ("fe80::1".parse().unwrap(), "fe80::2".parse().unwrap());
    let mad = get_counters(1).encode().unwrap();
    let mut capture = Capture::new();
    capture.send_bytes(&mad, |it| it.route = Some(GlobalRoute::new(near, far)));
    capture.send_bytes(&mad, |it| {
        (it.framing, it.source, it.destination) =
            (Framing::RoceV1, Address::Gid(near), Address::Gid(far));
    });
    let mut bytes = capture.bytes();
    assert!(maddump_with_input(["check", "-"], &bytes).ok().contains("2 MADs and 3 CRCs"));
    let in_last_mad = bytes.len() - 10;
    bytes[in_last_mad] ^= 1;
    assert_eq!(problems(&check(bytes)), ["2 fault icrc"]);
}

#[test]
fn a_wrong_crc_shows_only_the_bits_that_differ() {
    // Either value would narrow down a hidden key.
    let run =
        check(variants("opensm/sweep.pcap", 1, |_, data, _| *data.last_mut().unwrap() ^= 0x21));
    let problem: Value = serde_json::from_str(run.text().trim()).unwrap();
    assert_eq!(
        problem["reason"],
        "the VCRC differs from that of the packet's bytes in bits 0x0021"
    );
}

#[test]
fn crcs_left_zero_and_a_snap_length_are_no_faults() {
    let zeroed = variants("opensm/sweep.pcap", 1, |_, data, mad| data[mad + 256..].fill(0));
    assert!(maddump_with_input(["check", "-"], &zeroed).ok().contains("left 2 CRCs zero"));
    assert!(maddump_with_input(["-V", "-"], &zeroed).ok().contains("crc.icrc_status: absent"));

    let snapped =
        check(variants("kernel/cm-rping-v4.pcap", 1, |_, data, mad| data.truncate(mad + 40)));
    assert_eq!((problems(&snapped), snapped.status), (vec!["1 note snapped".into()], Some(0)));
}

#[test]
fn each_rule_names_its_breach() {
    let with = |mut mad: Vec<u8>, offset: usize, value: u8| {
        mad[offset] = value;
        mad
    };
    let byte = |field_offset: usize| field_offset / 8;
    let (smp, gmp) = (directed_get, || get_counters(1).encode().unwrap());
    let (status, hops) =
        (byte(MadHeader::STATUS.offset()), byte(MadHeader::CLASS_SPECIFIC.offset()));
    type Change = fn(&mut Envelope);
    let same: Change = |_| {};
    let breaches: [(Vec<u8>, Change, &str); 12] = [
        (smp(), |it| it.dest_qp = 1, "fault qp"),
        (gmp(), |it| it.dest_qp = 0, "fault qp"),
        (gmp(), |it| it.q_key = 5, "fault q_key"),
        (smp(), |it| it.vl = 0, "warning vl"),
        (gmp()[..252].into(), same, "fault length"),
        (with(gmp(), byte(MadHeader::BASE_VERSION.offset()), 2), same, "fault version"),
        (with(gmp(), byte(MadHeader::CLASS_VERSION.offset()), 9), same, "fault version"),
        (with(smp(), hops, 4), same, "fault hops"),
        (with(smp(), hops + 1, 64), same, "fault hops"),
        (with(smp(), status, 0x80), same, "fault direction"),
        (with(gmp(), status, 1), same, "warning status"),
        (
            with(gmp(), byte(MadHeader::MGMT_CLASS.offset()), MgmtClass::SubnAdm.into()),
            same,
            "fault version",
        ),
    ];
    let mut capture = Capture::new();
    breaches.iter().for_each(|(mad, change, _)| _ = capture.send_bytes(mad, change));
    // Reserved bits, and the last hop pointer of a route, are in order.
    capture.send_bytes(&with(gmp(), byte(MadHeader::ATTR_MOD.offset()) - 1, 0xff), same);
    capture.send_bytes(&with(smp(), hops, 3), same);
    let expected: Vec<_> =
        (1..).zip(&breaches).map(|(frame, (.., problem))| format!("{frame} {problem}")).collect();
    assert_eq!(problems(&check(capture.bytes())), expected);
}

#[test]
fn the_tree_shows_what_check_says() {
    let capture = variants("kernel/cm-rping-v4.pcap", 1, |_, data, mad| data[mad + 200] ^= 1);
    let run = maddump_with_input(["check", "-"], &capture);
    let reason = run.text().lines().next().unwrap().strip_prefix("frame 1: fault: ").unwrap();
    let tree = maddump_with_input(["-V", "-"], &capture).ok();
    assert!(tree.contains(reason) && tree.contains("crc.icrc_status: wrong"), "{tree}");
}

#[test]
fn a_damaged_file_is_checked_up_to_the_damage() {
    let whole = std::fs::read(corpus("opensm/sweep.pcap")).unwrap();
    let run = maddump_with_input(["check", "-"], &whole[..1000]);
    assert!(run.text().contains("in 3 frames"), "{}", run.text());
    run.fails_with(3);
}
