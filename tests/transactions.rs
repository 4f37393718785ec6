//! Requests paired with responses, in the listing.

mod two_passes;

use crate::support::{corpus, for_each_frame, maddump, maddump_with_input};
use mad_codec::ib::cm::{CmDreq, CmRej, CmRep, CmReq, CmRtu, RejectReason};
use mad_codec::ib::common::Notice;
use mad_codec::{Attribute, Lid, Mad, MadView, Method, Protocol};
use mad_dissect::link::Address;
use mad_dissect::link::build::{self, Envelope};
use mad_dissect::output::Writer;
use mad_dissect::{Frame, Timestamp};

/// A capture in the making, with a packet every 100 µs.
pub struct Capture {
    writer: Writer<Vec<u8>>,
    pub micros: i64,
    psn: u32,
}

impl Capture {
    pub fn new() -> Self {
        Self { writer: Writer::new(Vec::new()), micros: 1_000_000_000, psn: 0 }
    }

    pub fn send(&mut self, from: u32, to: u32, mad: &Mad) -> &mut Self {
        self.send_bytes(&mad.encode().unwrap(), |envelope| {
            (envelope.source, envelope.destination) = (Address::Lid(from), Address::Lid(to));
        })
    }

    pub fn send_bytes(&mut self, mad: &[u8], change: impl FnOnce(&mut Envelope)) -> &mut Self {
        self.micros += 100;
        self.psn += 1;
        let mut envelope = Envelope { psn: self.psn, ..Envelope::for_mad(mad) };
        change(&mut envelope);
        let mut buffer = Vec::new();
        self.push(
            &build::frame(&envelope, Timestamp(self.micros * 1_000), mad, &mut buffer).unwrap(),
        )
    }

    pub fn push(&mut self, frame: &Frame) -> &mut Self {
        self.writer.write(frame).unwrap();
        self
    }

    pub fn append(&mut self, path: &str) -> &mut Self {
        for_each_frame(&corpus(path), |frame| _ = self.push(&frame));
        self
    }

    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        self.micros += seconds * 1_000_000;
        self
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        std::mem::replace(self, Self::new()).writer.finish().unwrap()
    }

    /// One field of each packet, with `-` where it has none.
    fn column(&mut self, field: &str) -> String {
        in_a_row(maddump_with_input(["-T", "fields", "-e", field, "-"], self.bytes()).ok())
    }
}

fn in_a_row(lines: String) -> String {
    lines.lines().map(|line| if line.is_empty() { "-" } else { line }).collect::<Vec<_>>().join(" ")
}

fn column(capture: &str, field: &str) -> String {
    in_a_row(maddump(["-T", "fields", "-e", field, &format!("corpus/{capture}.pcap")]).ok())
}

fn frames(capture: &str, filter: &str) -> String {
    in_a_row(
        maddump([
            "-T",
            "fields",
            "-e",
            "frame.number",
            "-Y",
            filter,
            &format!("corpus/{capture}.pcap"),
        ])
        .ok(),
    )
}

pub fn get_counters(tid: u64) -> Mad {
    Mad::new(Protocol::Perf, Method::Get, 0x12).with_tid(tid)
}

pub fn cm<A: Attribute>(message: A) -> Mad {
    Mad::request(Method::Send, &message).unwrap()
}

#[test]
fn every_request_of_a_sweep_is_paired_once() {
    let requests = frames("opensm/sweep", "txn.role == \"request\"");
    let mut answered: Vec<u64> =
        column("opensm/sweep", "txn.request_frame").split(' ').flat_map(str::parse).collect();
    answered.sort();
    assert_eq!(answered.len(), 313);
    assert!(requests.split(' ').eq(answered.iter().map(u64::to_string)));
}

#[test]
fn a_response_shows_its_request_and_latency() {
    let line = maddump(["-Y", "frame.number == 2", "corpus/opensm/faults.pcap"]).ok();
    assert!(line.contains("TrapRepress") && line.ends_with("[#1 +418µs]\n"), "{line}");
    assert_eq!(frames("kernel/cm-mra", "txn.latency > 7"), "4");
}

#[test]
fn quick_resends_are_retries_and_copies_are_not() {
    assert_eq!(frames("opensm/diags", "txn.retry"), "244 245 249 250 262 263 299 300 304 305");
    assert_eq!(frames("opensm/diags", "txn.duplicate_of"), "");
    assert_eq!(frames("kernel/cm-rping-any-sll2", "txn.retry"), "");
    assert_eq!(column("kernel/cm-rping-any-sll2", "txn.duplicate_of"), "- 1 - 3 - 5 - 31 - 33");
}

#[test]
fn an_ack_is_no_request_and_belongs_to_its_transaction() {
    assert!(
        column("kernel/rmpp-sa-gettable", "txn.role")
            .starts_with("request response control request")
    );
    assert_eq!(frames("kernel/rmpp-sa-gettable", "txn.first_frame == 10"), "10 11 12 13 14");
    assert_eq!(column("kernel/rmpp-vendor-double-sided", "txn.first_frame"), ["1"; 13].join(" "));
    assert_eq!(frames("kernel/rmpp-vendor-double-sided", "txn.request_frame == 1"), "7 9 10 11 12");
    assert_eq!(frames("kernel/rmpp-vendor-double-sided", "txn.retry"), "");
    assert_eq!(column("kernel/rmpp-noack", "txn.retry"), "- 1 2 3");
    assert_eq!(frames("kernel/rmpp-abort-badack", "txn.first_frame == 4"), "4 5 6");
}

#[test]
fn connections_are_followed_to_their_end() {
    let states = |capture| column(capture, "txn.connection_state");
    assert_eq!(states("kernel/cm-rping-v4"), "requested accepted established closing closed");
    assert_eq!(states("kernel/cm-rej-nolistener-v4"), "requested rejected");
    assert_eq!(column("kernel/cm-mra", "txn.request_frame"), "- - 1 1 4 - 6");
    assert_eq!(column("kernel/cm-mra", "txn.connection"), "1 1 1 1 1 1 1");
    assert_eq!(column("kernel/cm-sidr-v4", "txn.request_frame"), "- 1");
}

#[test]
fn two_ports_may_use_the_same_communication_ids() {
    let capture = || {
        let mut capture = Capture::new();
        let timeout = CmRej { local_comm_id: 7, reason: RejectReason::Timeout, ..CmRej::default() };
        let dreq = |local_comm_id, remote_comm_id| {
            cm(CmDreq { local_comm_id, remote_comm_id, ..CmDreq::default() })
        };
        capture
            .send(1, 3, &cm(CmReq { local_comm_id: 7, ..CmReq::default() }))
            .send(2, 3, &cm(CmReq { local_comm_id: 7, ..CmReq::default() }))
            .send(3, 1, &cm(CmRep { local_comm_id: 9, remote_comm_id: 7, ..CmRep::default() }))
            .send(2, 3, &cm(timeout))
            .send(1, 3, &cm(CmRtu { local_comm_id: 7, remote_comm_id: 9, ..CmRtu::default() }))
            .send(3, 1, &dreq(9, 7))
            .send(1, 3, &dreq(7, 9));
        capture
    };
    assert_eq!(capture().column("txn.connection"), "1 2 1 2 1 1 1");
    assert_eq!(
        capture().column("txn.connection_state"),
        "requested requested accepted timed out established closing closing"
    );
    assert_eq!(capture().column("txn.retry"), "- - - - - - -");
}

#[test]
fn a_tid_is_unique_only_to_its_sender() {
    let (request, response) = (get_counters(1), get_counters(1).response());
    let pairs = Capture::new()
        .send(1, 9, &request)
        .send(2, 9, &request)
        .send(9, 1, &response)
        .send(9, 2, &response)
        .send(9, 3, &response)
        .column("txn.request_frame");
    assert_eq!(pairs, "- - 1 2 -");
}

#[test]
fn a_client_may_reuse_its_tid() {
    let (request, response) = (get_counters(1), get_counters(1).response());
    let capture = || {
        let mut capture = Capture::new();
        capture
            .send(1, 8, &request)
            .send(1, 9, &request)
            .send(8, 1, &response)
            .send(9, 1, &response);
        capture.send(1, 8, &request).send(8, 1, &response).send(8, 1, &response);
        capture
    };
    assert_eq!(capture().column("txn.request_frame"), "- - 1 2 - 5 5");
    assert_eq!(capture().column("txn.retry"), "- - - - - - 1");
}

#[test]
fn the_upper_half_of_a_tid_counts_only_on_the_wire() {
    let answer = |tid| get_counters(tid).response();
    let rewritten = Capture::new()
        .send(1, 2, &get_counters(0xdead_beef_0000_0001))
        .send(2, 1, &answer(0x23_0000_0001))
        .column("txn.request_frame");
    assert_eq!(rewritten, "- 1");
    let two_agents = Capture::new()
        .send(1, 2, &get_counters(0x1_0000_0001))
        .send(1, 2, &get_counters(0x2_0000_0001))
        .send(2, 1, &answer(0x1_0000_0001))
        .send(2, 1, &answer(0x3_0000_0001))
        .send(2, 1, &answer(0x2_0000_0001))
        .column("txn.request_frame");
    assert_eq!(two_agents, "- - 1 - 2");
}

#[test]
fn a_report_is_a_request_of_the_sa() {
    let report = Mad::new(Protocol::SubnAdm, Method::Report, 2).with_tid(5);
    let query = Mad::new(Protocol::SubnAdm, Method::Get, 0x35).with_tid(5);
    let pairs = Capture::new()
        .send(1, 7, &report)
        .send(7, 1, &query)
        .send(7, 1, &report.response())
        .send(1, 7, &query.response())
        .column("txn.request_frame");
    assert_eq!(pairs, "- - 1 2");
}

#[test]
fn a_clock_that_goes_back_makes_no_retry_and_no_negative_latency() {
    let twice = Capture::new().append("opensm/faults.pcap").append("opensm/faults.pcap").bytes();
    assert_eq!(maddump_with_input(["-Y", "txn.retry || txn.duplicate_of", "-"], twice).ok(), "");

    let capture = Capture::new()
        .send(1, 2, &get_counters(1))
        .wait(-5)
        .send(2, 1, &get_counters(1).response())
        .bytes();
    let txn = &maddump_with_input(["-T", "json", "-"], capture).json_lines()[1]["txn"];
    assert_eq!((txn["request_frame"].as_u64(), txn.get("latency")), (Some(1), None));
}

#[test]
fn a_response_before_its_request_is_of_the_same_transaction() {
    let (request, response) = (get_counters(1), get_counters(1).response());
    let capture = |seconds| {
        let mut capture = Capture::new();
        capture.send(2, 1, &response).wait(seconds).send(1, 2, &request);
        capture.wait(1).send(1, 2, &request);
        capture
    };
    assert_eq!(capture(0).column("txn.first_frame"), "1 1 3");
    assert_eq!(capture(0).column("txn.latency"), "- - -");
    assert_eq!(capture(1).column("txn.first_frame"), "1 2 2");

    let connection = || {
        let mut capture = Capture::new();
        capture
            .send(2, 1, &cm(CmRep { local_comm_id: 9, remote_comm_id: 7, ..CmRep::default() }))
            .send(1, 2, &cm(CmReq { local_comm_id: 7, ..CmReq::default() }))
            .send(1, 2, &cm(CmRtu { local_comm_id: 7, remote_comm_id: 9, ..CmRtu::default() }));
        capture
    };
    assert_eq!(connection().column("txn.first_frame"), "1 1 1");
    assert_eq!(connection().column("txn.connection"), "1 1 1");
    assert_eq!(connection().column("txn.connection_state"), "accepted accepted established");
}

#[test]
fn with_no_sequence_numbers_the_responses_show_whether_frames_come_twice() {
    let capture = |mads: &[&Mad]| {
        let mut capture = Capture::new();
        for mad in mads {
            let bytes = mad.encode().unwrap();
            let ends = if MadView::lenient(&bytes).is_response() { (2, 1) } else { (1, 2) };
            capture.send_bytes(&bytes, |it| {
                (it.source, it.destination) = (Address::Lid(ends.0), Address::Lid(ends.1));
                it.psn = 0;
            });
        }
        capture
    };
    let (get, answer, lost) = (&get_counters(1), &get_counters(1).response(), &get_counters(2));
    assert_eq!(capture(&[lost, lost, lost]).column("txn.retry"), "- 1 2");
    assert_eq!(capture(&[get, answer, lost, lost]).column("txn.retry"), "- - - 1");
    let doubled = [get, answer, get, answer, lost, lost, lost, lost];
    assert_eq!(capture(&doubled).column("txn.duplicate_of"), "- - 1 2 - 5 - 7");
    assert_eq!(capture(&doubled).column("txn.retry"), "- - - - - - 1 -");
}

#[test]
fn traps_with_one_tid_are_told_apart_by_their_notices() {
    let trap = |lid| {
        let notice = Notice { issuer_lid: Lid(lid), ..Notice::default() };
        let mad = Mad::new(Protocol::Subn, Method::Trap, Notice::ID);
        [mad.clone(), mad.response()].map(|mad| mad.with_body(&notice).unwrap())
    };
    let ([first, first_repress], [second, second_repress]) = (trap(4), trap(5));
    let capture = || {
        let mut capture = Capture::new();
        capture.send(4, 1, &first).send(4, 1, &second).wait(1).send(4, 1, &second);
        capture.send(1, 4, &first_repress).send(1, 4, &second_repress);
        capture
    };
    assert_eq!(capture().column("txn.retry"), "- - 1 - -");
    assert_eq!(capture().column("txn.request_frame"), "- - - 1 2");
    assert_eq!(Capture::new().send(4, 1, &first).send(4, 1, &first).column("txn.retry"), "- -");
}

#[test]
fn a_request_with_a_wrong_time_has_no_latency_and_starts_no_new_file() {
    let capture = || {
        let mut capture = Capture::new();
        capture.send(1, 8, &get_counters(0)).send(1, 9, &get_counters(1));
        capture.wait(-500).send(1, 2, &get_counters(2)).wait(500);
        capture.send(2, 1, &get_counters(2).response()).send(1, 9, &get_counters(1));
        capture
    };
    assert_eq!(capture().column("txn.latency"), "- - - - -");
    assert_eq!(capture().column("txn.retry"), "- - - - 1");
}
