//! However a fabric was captured, the findings are those of the clean capture.

use std::collections::BTreeSet;
use std::io::Cursor;

use mad_codec::ib::cm::{CmDrep, CmDreq, CmMessage, CmRej, CmRep, CmReq, CmRtu, RejectReason};
use mad_codec::{Mad, MadView};
use mad_dissect::link::{self, Address};
use mad_dissect::source::{self, Frames};
use mad_dissect::{Frame, Timestamp};

use super::{Report, case};
use crate::support::corpus;
use crate::transactions::{Capture, cm, get_counters};

const MICROSECOND: i64 = 1_000;
const MILLISECOND: i64 = 1_000_000;
const SECOND: i64 = 1_000_000_000;
const YEAR: i64 = 365 * 86_400 * SECOND;

/// Healthy and sick ones. Those in `recorded` have 0 for every packet sequence number.
const CAPTURES: [&str; 16] = [
    "opensm/sweep",
    "opensm/faults",
    "opensm/diags",
    "recorded/traps",
    "recorded/stuck-in-init",
    "recorded/dead-route",
    "recorded/refused-set",
    "recorded/counters",
    "kernel/cm-rping-v4",
    "kernel/cm-mra",
    "kernel/cm-rej-consumer",
    "kernel/cm-req-timeout",
    "kernel/rmpp-sa-gettable",
    "kernel/rmpp-vendor-double-sided",
    "kernel/rmpp-loss-data-at-sender",
    "kernel/rmpp-abort-badack",
];

/// The MADs of a capture, to be changed.
#[derive(Clone)]
struct Packets(Vec<Packet>);

#[derive(Clone)]
struct Packet {
    frame: Frame<'static>,
    data: Vec<u8>,
    /// Whether it is a response or, on RoCE, from the host that did not speak first.
    is_inbound: bool,
}

impl Packets {
    fn of(name: &str) -> Self {
        Self::read(std::fs::read(corpus(&format!("{name}.pcap"))).unwrap())
    }

    fn read(capture: Vec<u8>) -> Self {
        let source = source::read(&crate::SCHEMA, "capture", Cursor::new(capture)).unwrap();
        let (mut frames, mut packets, mut first_sender) = (Frames::new(source), Vec::new(), None);
        while let Some(frame) = frames.next_frame().unwrap() {
            let link = link::parse(&frame);
            let Some(mad) = link.mad(frame.data) else { continue };
            let is_inbound = match link.source {
                Some(Address::Lid(_)) => MadView::lenient(mad).is_response(),
                sender => sender != *first_sender.get_or_insert(sender),
            };
            let data = frame.data.into();
            packets.push(Packet { frame: Frame { data: &[], ..frame }, data, is_inbound });
        }
        Self(packets)
    }

    fn shifted(&self, nanos: impl Fn(usize, &Packet) -> i64) -> Self {
        let mut packets = self.clone();
        for (index, packet) in packets.0.iter_mut().enumerate() {
            packet.frame.time = Timestamp(packet.frame.time.0 + nanos(index, packet));
        }
        packets
    }

    fn skewed(&self, nanos: i64) -> Self {
        self.shifted(|_, packet| if packet.is_inbound { nanos } else { 0 })
    }

    fn joined(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }

    fn sorted(mut self) -> Self {
        self.0.sort_by_key(|packet| packet.frame.time);
        self
    }

    fn direction(&self, is_inbound: bool) -> Self {
        Self(self.0.iter().filter(|packet| packet.is_inbound == is_inbound).cloned().collect())
    }

    fn report(&self) -> Report {
        let mut capture = Capture::new();
        self.0.iter().for_each(|it| _ = capture.push(&Frame { data: &it.data, ..it.frame }));
        Report::of(capture.bytes())
    }

    /// The severity, kind and targets of each finding.
    fn findings(&self) -> BTreeSet<String> {
        let describe = |finding: &serde_json::Value| {
            let targets = finding["targets"].as_array().unwrap().iter();
            let targets =
                targets.map(|it| format!("{} {} {}", it["name"], it["address"], it["port"]));
            format!(
                "{} {} {:?}",
                finding["severity"],
                finding["kind"],
                BTreeSet::from_iter(targets)
            )
        };
        self.report().findings().iter().map(describe).collect()
    }
}

/// Compares the findings of each variant of each capture with those of the capture.
fn assert_same_findings(variants: impl Fn(&Packets) -> Vec<Packets>) {
    let (mut differences, mut sick) = (Vec::new(), 0);
    for name in CAPTURES {
        let clean = Packets::of(name);
        let expected = clean.findings();
        sick += usize::from(!expected.is_empty());
        for (index, variant) in variants(&clean).iter().enumerate() {
            let found = variant.findings();
            let lost = expected.difference(&found).map(|it| format!("{name} {index} lost {it}"));
            let gained =
                found.difference(&expected).map(|it| format!("{name} {index} gained {it}"));
            differences.extend(lost.chain(gained));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    assert!((8..CAPTURES.len()).contains(&sick));
}

#[test]
fn a_response_may_stand_before_its_request() {
    let skews = [-50 * MICROSECOND, -10 * MILLISECOND, 10 * MILLISECOND];
    assert_same_findings(|clean| skews.map(|skew| clean.skewed(skew).sorted()).into());
}

#[test]
fn a_handover_stays_one_under_skew() {
    let clean = Packets::read(case("handover-new-master"));
    for skew in [-50 * MICROSECOND, -2 * MILLISECOND] {
        let report = clean.skewed(skew).sorted().report();
        assert_eq!(report.finding("manager_changed")["severity"], "note", "{skew}");
        assert_eq!(report.causes(), clean.report().causes(), "{skew}");
    }
}

#[test]
fn a_response_may_be_stamped_before_its_request() {
    assert_same_findings(|clean| vec![clean.skewed(-10 * MILLISECOND)]);
}

#[test]
fn each_frame_may_be_seen_twice() {
    assert_same_findings(|clean| {
        let doubled = |delay: &dyn Fn(usize) -> i64| {
            clean.joined(&clean.shifted(|index, _| delay(index))).sorted()
        };
        vec![
            doubled(&|_| 15 * MICROSECOND),
            doubled(&|_| 2 * MILLISECOND),
            doubled(&|index| (index as i64 * 737 % 2000) * MICROSECOND),
        ]
    });
}

#[test]
fn one_frame_may_have_a_wrong_time() {
    assert_same_findings(|clean| {
        let last = clean.0.len() - 1;
        let strays = [(0, YEAR), (last / 2, -YEAR), (last / 2 + 1, YEAR), (last, -5 * SECOND)];
        strays.map(|(at, by)| clean.shifted(|index, _| if index == at { by } else { 0 })).into()
    });
}

#[test]
fn a_wrong_time_hides_no_lost_request_but_the_end_of_a_joined_file_does() {
    let exchanges = |capture: &mut Capture, tids: std::ops::Range<u64>| {
        for request in tids.map(get_counters) {
            capture.send(1, 2, &request).send(2, 1, &request.response());
        }
    };
    let report = |seconds_back_again| {
        let mut capture = Capture::new();
        exchanges(&mut capture, 1..3);
        capture.send(1, 9, &get_counters(3)).wait(-100).send(1, 2, &get_counters(4));
        capture.wait(seconds_back_again).send(2, 1, &get_counters(4).response());
        exchanges(capture.wait(5), 5..7);
        Report::of(capture.bytes())
    };
    assert_eq!(report(100).targets("unanswered"), ["LID 9"]);
    report(0).assert_healthy();
}

#[test]
fn a_file_may_be_joined_to_itself() {
    for name in ["opensm/sweep", "opensm/diags", "kernel/cm-req-timeout", "kernel/cm-rping-v4"] {
        let clean = Packets::of(name);
        // A counter that was read once is then read twice, and is no longer a note.
        let mut expected = clean.findings();
        expected.retain(|finding| !finding.contains("counter_rose"));
        assert_eq!(clean.joined(&clean).findings(), expected, "{name}");
    }
    // This one is shorter than any skew.
    let mut short = Packets::of("opensm/sweep");
    short.0.truncate(4);
    let short = short.shifted(|index, it| index as i64 * MILLISECOND - it.frame.time.0);
    let report = short.joined(&short).report();
    assert!(report.0["notes"].to_string().contains("joined"));
    report.assert_healthy();
}

#[test]
fn two_hosts_may_send_the_same_request_at_once() {
    let request = get_counters(1);
    let report = |answers| {
        let mut capture = Capture::new();
        capture.send(0, 2, &request).send(0, 2, &request);
        (0..answers).for_each(|_| _ = capture.send(2, 0, &request.response()));
        Report::of(capture.bytes())
    };
    report(2).assert_healthy();
    assert_eq!(report(1).causes(), ["retry"]);
}

#[test]
fn one_direction_of_a_connection_shows_that_it_was_made() {
    let later = Packets::of("kernel/cm-rej-consumer").direction(true);
    for name in ["kernel/cm-rping-v4", "kernel/cm-private-v4"] {
        for is_inbound in [false, true] {
            let half = Packets::of(name).direction(is_inbound);
            // An answer is due only if the capture goes on.
            let gap = half.0[0].frame.time.0 + 60 * SECOND - later.0[0].frame.time.0;
            let report = half.joined(&later.shifted(|_, _| gap)).report();
            assert!(!report.causes().contains(&"connection_timed_out"), "{name} {is_inbound}");
        }
    }
    assert_ne!(Report::of_case("cm-one-direction").outcome("connection_timed_out"), "failed");
    let mut unfinished = Packets::read(case("crossed-dreq"));
    unfinished.0.drain(1..6);
    assert_eq!(unfinished.report().causes(), ["connection_timed_out"]);
}

/// The causes found when these messages between LIDs 1 and 2 are followed by a long silence.
fn causes_after(messages: &[(u32, &Mad)]) -> Vec<String> {
    let mut capture = Capture::new();
    messages.iter().for_each(|&(from, mad)| _ = capture.send(from, 3 - from, mad));
    capture.wait(60).send(1, 2, &get_counters(1)).send(2, 1, &get_counters(1).response());
    Report::of(capture.bytes()).causes().into_iter().map(String::from).collect()
}

#[test]
fn a_message_that_linux_cancels_needs_no_answer() {
    let dreq = |local_comm_id, remote_comm_id| {
        cm(CmDreq { local_comm_id, remote_comm_id, ..CmDreq::default() })
    };
    let rej = |local_comm_id, remote_comm_id, reason| {
        let message_rejected = CmMessage::Unspecified;
        cm(CmRej { local_comm_id, remote_comm_id, message_rejected, reason, ..CmRej::default() })
    };
    let req = cm(CmReq { local_comm_id: 7, ..CmReq::default() });
    let rep = cm(CmRep { local_comm_id: 9, remote_comm_id: 7, ..CmRep::default() });
    let rtu = cm(CmRtu { local_comm_id: 7, remote_comm_id: 9, ..CmRtu::default() });
    let drep = cm(CmDrep { local_comm_id: 9, remote_comm_id: 7, ..CmDrep::default() });
    let (ours, theirs, unrelated) = (dreq(7, 9), dreq(9, 7), dreq(10, 8));

    Report::of_case("crossed-dreq").assert_healthy();
    assert_eq!(causes_after(&[(1, &req), (2, &rep), (1, &rtu), (1, &ours), (2, &theirs)]), [""; 0]);
    assert_eq!(causes_after(&[(1, &ours), (2, &unrelated)]), ["unanswered"; 2]);
    assert_eq!(causes_after(&[(2, &rep), (2, &drep)]), [""; 0]);
    let stale = rej(9, 7, RejectReason::StaleConnection);
    assert_eq!(causes_after(&[(1, &ours), (2, &stale)]), ["connection_rejected"]);
    // The REJ crossed the REP, which is therefore no second timeout.
    let given_up = rej(7, 0, RejectReason::Timeout);
    assert_eq!(causes_after(&[(1, &req), (2, &rep), (1, &given_up)]), ["connection_timed_out"]);
}

#[test]
fn too_many_requests_with_one_tid_make_no_target_dead() {
    let report = |answered| {
        let request = |modifier| get_counters(1).with_modifier(modifier);
        let mut capture = Capture::new();
        (0..300).for_each(|modifier| _ = capture.send(1, 2, &request(modifier)));
        (0..answered).for_each(|modifier| _ = capture.send(2, 1, &request(modifier).response()));
        capture.wait(5).send(1, 3, &get_counters(2)).send(3, 1, &get_counters(2).response());
        Report::of(capture.bytes())
    };
    let all_answered = report(300);
    all_answered.assert_healthy();
    assert!(all_answered.0["notes"].to_string().contains("44 requests"));
    assert_eq!(report(299).targets("unanswered"), ["LID 2"]);
}
