//! Captures that were made in the kernel, as every command reads them.

use std::net::Ipv4Addr;

use mad_codec::ib::sa::PathRecord;
use mad_codec::ib::smp::NodeInfo;
use mad_codec::{Gid, Mad, rmpp};
use mad_dissect::link::Address;
use mad_dissect::link::build::{self, Envelope, Framing};
use mad_dissect::mark::Mark;
use mad_dissect::output::Recording;
use mad_dissect::probed::Direction::{Received, Sent};
use mad_dissect::probed::{self, Direction, Port};
use mad_dissect::{Aspect, Evidence, LinkType, Timestamp};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::support::{maddump, maddump_with_input};

const MILLISECOND: i64 = 1_000_000;
const DEVICE: &str = "a_device_with_a_long_name";

/// As `-i` writes it.
struct Capture {
    file: NamedTempFile,
    recording: Recording,
    evidence: Evidence,
}

impl Capture {
    fn new() -> Self {
        let file = NamedTempFile::new().unwrap();
        let recording = Recording::new(file.reopen().unwrap(), LinkType::ERF);
        Self { file, recording, evidence: probed::EVIDENCE }
    }

    fn add(&mut self, millis: i64, direction: Direction, mad: &[u8]) -> &mut Self {
        self.add_in(&Envelope::for_mad(mad), millis, direction, mad)
    }

    fn add_in(
        &mut self,
        envelope: &Envelope,
        millis: i64,
        way: Direction,
        mad: &[u8],
    ) -> &mut Self {
        let (mut built, mut record) = (Vec::new(), Vec::new());
        let built =
            build::frame(envelope, Timestamp(millis * MILLISECOND), mad, &mut built).unwrap();
        let port = Port { device: DEVICE.into(), number: 2 };
        let frame = probed::frame(&built, self.evidence, Some((&port, way)), &mut record);
        self.recording.write(&frame.unwrap());
        self
    }

    fn mark(&mut self, millis: i64, mark: Mark) -> &mut Self {
        let (mut built, mut record) = (Vec::new(), Vec::new());
        let built = mark.frame(Timestamp(millis * MILLISECOND), &mut built);
        self.recording.write(&probed::frame(&built, probed::EVIDENCE, None, &mut record).unwrap());
        self
    }

    fn bytes(&mut self) -> Vec<u8> {
        self.recording.flush().unwrap();
        std::fs::read(self.file.path()).unwrap()
    }

    fn packets(&mut self) -> Vec<Value> {
        maddump_with_input(["-T", "json", "-"], self.bytes()).json_lines()
    }
}

/// The severity and the kind of each finding.
fn findings(capture: Vec<u8>) -> Vec<String> {
    let report = maddump_with_input(["report", "-T", "json", "-"], capture).ok();
    let report: Value = serde_json::from_str(&report).unwrap();
    let describe = |it: &Value| format!("{} {}", it["severity"], it["kind"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

fn request() -> Vec<u8> {
    Mad::get::<PathRecord>().with_tid(7).encode().unwrap()
}

#[test]
fn only_what_the_kernel_knew_is_shown() {
    let packets = Capture::new().add(0, Sent, &request()).packets();
    let Value::Object(layers) = &packets[0] else { panic!() };
    assert_eq!(layers["lrh"], json!({"sl": 0, "dlid": 2, "slid": 1}));
    assert_eq!(layers["bth"], json!({"p_key": 0xffff, "dest_qp": 1}));
    assert_eq!(layers["deth"], json!({"src_qp": 1}));
    let frame = &layers["frame"];
    assert_eq!(
        json!([frame["device"], frame["port"], frame["direction"]]),
        json!([DEVICE, 2, "sent"])
    );
    assert!(!layers.contains_key("erf"));
}

#[test]
fn an_unknown_destination_and_made_up_ethernet_headers_are_not_shown() {
    let (ip, gid) = (Address::Ip(Ipv4Addr::new(192, 0, 2, 1).into()), Address::Gid(Gid([1; 16])));
    let mut capture = Capture::new();
    capture.evidence = probed::EVIDENCE.without(Aspect::Destination);
    for (framing, source) in [(Framing::RoceV2, ip), (Framing::RoceV1, gid)] {
        let envelope =
            Envelope { framing, source, destination: source, ..Envelope::for_mad(&request()) };
        capture.add_in(&envelope, 0, Sent, &request());
    }
    let [v2, v1] = &capture.packets()[..] else { panic!() };
    assert_eq!((&v2["ip"], &v2["udp"]), (&json!({"src": "192.0.2.1"}), &json!({"dst_port": 4791})));
    assert_eq!((&v1["grh"], &v1["eth"]), (&json!({"sgid": gid.to_string()}), &Value::Null));
    let listing = maddump_with_input(["-"], capture.bytes()).ok();
    assert_eq!(listing.matches(" → ? ").count(), 2, "{listing}");
}

#[test]
fn the_direction_tells_a_resend_from_a_mad_that_the_host_sent_to_itself() {
    let second = |millis, direction| {
        let mut capture = Capture::new();
        // Time passes with other traffic.
        capture.add(0, Sent, &request());
        for at in [millis / 2, millis] {
            capture.add(at, Sent, &Mad::get::<NodeInfo>().with_tid(at as u64).encode().unwrap());
        }
        let txn = &capture.add(millis, direction, &request()).packets()[3]["txn"];
        (txn["retry"].as_u64().unwrap_or(0), txn["duplicate_of"].as_u64())
    };
    for millis in [0, 2, 200] {
        assert_eq!(second(millis, Sent), (1, None), "{millis}");
        assert_eq!(second(millis, Received), (0, Some(1)), "{millis}");
    }
}

#[test]
fn a_gap_excuses_a_missing_answer_also_in_a_copy() {
    let capture = |has_gap: bool| {
        let mut capture = Capture::new();
        capture.add(0, Sent, &request());
        if has_gap {
            capture.mark(1, Mark::Dropped { count: 3 });
        }
        capture.mark(5000, Mark::Stop).bytes()
    };
    assert_eq!(findings(capture(false)), ["error unanswered"]);
    assert_eq!(findings(capture(true)), ["note damaged_file"]);
    for copier in [&["-w", "-", "-"][..], &["scrub", "-w", "-", "-"]] {
        let copy = maddump_with_input(copier, capture(true)).stdout;
        assert!(maddump_with_input(["-"], &copy).ok().contains("3 events lost in the kernel"));
        assert_eq!(findings(copy), ["note damaged_file"]);
    }
}

#[test]
fn a_gap_excuses_a_transfer_that_is_not_seen_to_end() {
    let table = Mad::get::<PathRecord>().response().with_records(&vec![PathRecord::default(); 9]);
    let table = table.unwrap().encode().unwrap();
    let first = rmpp::segments(&table).unwrap().next().unwrap();
    let after = |mark| findings(Capture::new().add(0, Sent, &first).mark(5000, mark).bytes());
    assert_eq!(after(Mark::Stop), ["error transfer_failed"]);
    assert!(after(Mark::Dropped { count: 1 }).contains(&"note transfer_failed".into()));
}

#[test]
fn scrub_drops_the_devices_name_and_encode_takes_the_json() {
    let mut capture = Capture::new();
    capture.add(0, Sent, &request());
    let scrubbed = maddump_with_input(["scrub", "-w", "-", "-"], capture.bytes()).stdout;
    let frame = &maddump_with_input(["-T", "json", "-"], scrubbed).json_lines()[0]["frame"];
    assert_eq!((&frame["device"], &frame["direction"]), (&Value::Null, &json!("sent")));

    let json = maddump([capture.file.path().to_str().unwrap(), "-T", "json"]).ok();
    let encoded = maddump_with_input(["encode", "-w", "-"], json).stdout;
    let packets = maddump_with_input(["-T", "json", "-"], encoded).json_lines();
    assert_eq!(packets[0]["mad"], capture.packets()[0]["mad"]);
}
