//! RMPP transfers in the dissector.

use crate::SCHEMA;
use std::path::Path;

use mad_codec::rmpp::{self, Receiver};
use mad_codec::{Layout, Mad, MadHeader, MadView, Method, Oui, Protocol, RmppHeader};
use mad_dissect::link::{self, build};
use mad_dissect::output::Writer;
use mad_dissect::track::Seen;
use mad_dissect::track::reassembly::{Ending, Failure, Fault, Limits, Reassembler, Reassembly};
use mad_dissect::{Frame, Timestamp};
use serde_json::{Value, json};

use crate::rmpp::{packets, vendor_payload};
use crate::support::{captures, corpus, for_each_frame, maddump, maddump_with_input};

const VENDOR: Protocol = Protocol::Vendor(0x30, Oui(0x12_3456));

fn kernel(name: &str) -> String {
    format!("corpus/kernel/rmpp-{name}.pcap")
}

fn mads(name: &str) -> Vec<Vec<u8>> {
    packets(name).into_iter().map(|(_, mad)| mad).collect()
}

fn segments(tid: u64, len: usize) -> Vec<Vec<u8>> {
    let mad = Mad::new(VENDOR, Method::Send, 0x10).with_tid(tid).with_data(vendor_payload(len));
    rmpp::segments(&mad.unwrap().encode().unwrap()).unwrap().collect()
}

fn edited(mut packet: Vec<u8>, edit: impl FnOnce(&mut RmppHeader)) -> Vec<u8> {
    let mut header = MadView::lenient(&packet).rmpp().unwrap();
    edit(&mut header);
    header.encode_into(&mut packet[MadHeader::LEN..]).unwrap();
    packet
}

/// Frames each MAD, a tenth of a second after the one before.
fn for_each_built(mads: &[Vec<u8>], mut visit: impl FnMut(Frame)) {
    let mut buffer = Vec::new();
    for (number, mad) in (1..).zip(mads) {
        let time = Timestamp(number as i64 * 100_000_000);
        let frame = build::frame(&build::Envelope::for_mad(mad), time, mad, &mut buffer).unwrap();
        visit(Frame { number, ..frame });
    }
}

fn listed(args: &[&str], mads: &[Vec<u8>]) -> crate::support::Run {
    let mut writer = Writer::new(Vec::new());
    for_each_built(mads, |frame| writer.write(&frame).unwrap());
    maddump_with_input([args, &["-"]].concat(), writer.finish().unwrap())
}

/// The frame number and payload of each message that is completed.
fn payloads(lines: &[Value]) -> Vec<(u64, Vec<u8>)> {
    let payload = |line: &Value| {
        let data = hex::decode(line["reassembly"]["data"].as_str()?).unwrap();
        Some((line["frame"]["number"].as_u64()?, data))
    };
    lines.iter().filter_map(payload).collect()
}

#[derive(Default)]
struct Watch {
    reassembler: Reassembler,
    steps: Vec<Reassembly>,
}

impl Watch {
    fn file(path: &Path) -> Self {
        let mut watch = Self::default();
        for_each_frame(path, |frame| watch.observe(frame));
        watch
    }

    fn built(limits: Limits, mads: &[Vec<u8>]) -> Self {
        let mut watch = Self { reassembler: Reassembler::with_limits(limits), steps: Vec::new() };
        for_each_built(mads, |frame| {
            watch.observe(frame);
            assert!(watch.reassembler.held() <= limits.held);
        });
        watch
    }

    fn observe(&mut self, frame: Frame) {
        let link = link::parse(&frame);
        self.steps.extend(
            Seen::new(SCHEMA.registry(), &frame, &link)
                .and_then(|seen| self.reassembler.observe(&seen)),
        );
    }

    fn faults(&self) -> Vec<Fault> {
        self.steps.iter().filter_map(Reassembly::fault).collect()
    }

    fn failures(mut self) -> Vec<Failure> {
        let early = self.steps.iter().flat_map(Reassembly::failures).cloned();
        early.chain(self.reassembler.finish()).collect()
    }

    fn verdicts(self) -> Vec<String> {
        self.failures().iter().map(Failure::to_string).collect()
    }
}

fn watch(mads: &[Vec<u8>]) -> Watch {
    Watch::built(Limits::default(), mads)
}

#[test]
fn the_frame_that_completes_a_table_has_every_record() {
    let lines = maddump(["-T", "json", &kernel("sa-gettable")]).json_lines();
    let tables = lines.iter().filter(|line| line["reassembly"]["length"].is_number());
    let dlids = |line: &Value| -> Vec<u64> {
        let records = line["path_record"].as_array().unwrap();
        records.iter().map(|record| record["dlid"].as_u64().unwrap()).collect()
    };
    let expected = [0, 1, 3, 4, 25, 300].map(|count| Vec::from_iter(1..=count));
    assert_eq!(tables.map(dlids).collect::<Vec<_>>(), expected);
    assert_eq!(lines.iter().filter(|line| line.get("path_record").is_some()).count(), 6);
}

#[test]
fn the_frame_that_completes_a_vendor_message_has_its_payload() {
    let cases: [(_, &[_]); 6] = [
        (
            "vendor-sizes",
            &[(1, 0), (3, 1), (5, 215), (7, 216), (11, 217), (15, 432), (20, 433), (46, 5000)],
        ),
        ("vendor-100000", &[(471, 100_000)]),
        ("vendor-getresp", &[(26, 5000)]),
        ("vendor-double-sided", &[(4, 500), (12, 1000)]),
        ("loss-data-at-receiver", &[(14, 2000)]),
        ("loss-data-at-sender", &[(11, 2000)]),
    ];
    for (name, messages) in cases {
        let expected: Vec<_> =
            messages.iter().map(|&(frame, len)| (frame, vendor_payload(len))).collect();
        assert_eq!(
            payloads(&maddump(["-T", "json", &kernel(name)]).json_lines()),
            expected,
            "{name}"
        );
    }
}

#[test]
fn summaries_follow_a_transfer() {
    let names =
        ["loss-data-at-receiver", "abort-t2l-at-receiver", "abort-badack", "vendor-double-sided"];
    let summaries = names.map(|name| {
        // What follows in brackets and starts with `#` belongs to the transaction.
        let text =
            maddump(["-T", "fields", "-e", "frame.number", "-e", "info", &kernel(name)]).ok();
        let lines: Vec<_> = text.lines().map(|line| line.split("  [#").next().unwrap()).collect();
        format!("{name}\n{}\n", lines.join("\n"))
    });
    insta::assert_snapshot!(summaries.join("\n"));
}

#[test]
fn transfers_that_are_reordered_and_interleaved_stay_apart() {
    let (one, other) = (segments(1, 600), segments(2, 500));
    let mixed =
        [&one[2], &other[0], &one[0], &other[2], &one[2], &other[1], &one[1]].map(Vec::clone);
    let lines = listed(&["-T", "json"], &mixed).json_lines();
    assert_eq!(payloads(&lines), [(6, vendor_payload(500)), (7, vendor_payload(600))]);
    let resend = json!({"first_frame": 1, "segments": 3, "received": 2, "resent": 1});
    assert_eq!(lines[4]["reassembly"], resend);
}

#[test]
fn a_tid_that_is_used_again_starts_a_new_message() {
    let abandoned = &segments(1, 900)[..2];
    let all = [abandoned, &segments(1, 500), &segments(1, 500), &segments(1, 300)].concat();
    let expected = [(5, 500), (8, 500), (10, 300)].map(|(frame, len)| (frame, vendor_payload(len)));
    assert_eq!(payloads(&listed(&["-T", "json"], &all).json_lines()), expected);
    assert_eq!(
        watch(&all).verdicts(),
        ["unfinished; saw 2 of 5 segments, missing 3-5; 0 acknowledged"]
    );
}

#[test]
fn copies_and_latecomers_are_no_failures() {
    let whole = mads("user-window3");
    let doubled: Vec<_> = whole.iter().flat_map(|mad| [mad.clone(), mad.clone()]).collect();
    let late_first = [&whole[..], &whole[..1]].concat();
    for mads in [doubled, late_first] {
        let watch = watch(&mads);
        assert_eq!(watch.steps.iter().filter_map(Reassembly::message).count(), 1);
        assert_eq!((watch.faults(), watch.failures()), (vec![], vec![]));
    }
}

#[test]
fn each_failure_in_the_kernels_captures_is_explained() {
    let verdicts = |name| Watch::file(&corpus(&format!("kernel/rmpp-{name}.pcap"))).verdicts();
    let took_too_long = "aborted by the receiver: total time too long (118)";
    assert_eq!(
        verdicts("abort-t2l-at-receiver"),
        [format!("{took_too_long}; saw 3 of 5 segments, missing 4-5; 1 acknowledged, 4 resent")]
    );
    assert_eq!(
        verdicts("abort-t2l-at-sender"),
        [format!("{took_too_long}; saw 5 of 5 segments; 1 acknowledged, 8 resent")]
    );
    assert_eq!(
        verdicts("noack"),
        ["never acknowledged; saw 1 of 5 segments, missing 2-5; 0 acknowledged, 3 resent"]
    );
    let endings: Vec<_> = verdicts("abort-badack");
    let endings: Vec<_> =
        endings.iter().map(|verdict| verdict.split(';').next().unwrap()).collect();
    assert_eq!(
        endings,
        [
            "aborted by the sender: window too small (122)",
            "aborted by the sender: segment number too big (123)",
            "aborted by the sender: illegal status (124)",
            "aborted by the sender: unsupported RMPP version (125)",
            "aborted by the sender: bad RMPP type (121)",
            "stopped by the receiver: resources exhausted (1)",
            "aborted by the receiver: unspecified (127)",
        ]
    );
}

#[test]
fn the_other_captures_have_no_failure_or_fault() {
    let is_healthy = |path: &Path| {
        let name = path.to_string_lossy();
        !["rmpp-abort", "rmpp-noack", "synthetic"].iter().any(|part| name.contains(part))
    };
    for path in captures().into_iter().filter(|path| is_healthy(path)) {
        let watch = Watch::file(&path);
        assert_eq!((watch.faults(), watch.failures()), (vec![], vec![]), "{}", path.display());
    }
}

#[test]
fn a_capture_that_starts_or_ends_within_a_transfer_says_what_it_lacks() {
    let whole = mads("user-window3");
    let verdicts = |part| watch(part).verdicts();
    assert_eq!(
        verdicts(&whole[4..]),
        ["not all in the capture; saw 7 of 10 segments, missing 1-3; 10 acknowledged"]
    );
    assert_eq!(
        verdicts(&whole[4..7]),
        ["unfinished; saw 2 segments, missing 1-3, 6 onwards; 4 acknowledged"]
    );
    assert_eq!(
        verdicts(&whole[..13]),
        ["never acknowledged; saw 10 of 10 segments; 7 acknowledged"]
    );
    assert!(
        listed(&[], &whole[4..]).ok().contains("segment 10 of 10, window to 10, not captured: 1-3")
    );
}

#[test]
fn segments_cut_by_the_snap_length_are_the_captures_fault() {
    let mut watch = Watch::default();
    for_each_frame(&corpus("kernel/rmpp-user-window3.pcap"), |frame| {
        watch.observe(Frame { data: &frame.data[..150], ..frame });
    });
    assert_eq!(watch.faults(), []);
    let endings: Vec<_> = watch.failures().iter().map(|failure| failure.ending).collect();
    assert_eq!(endings, [Ending::NotCaptured]);
}

#[test]
fn inconsistent_segments_are_faults() {
    let [first, middle, last] = segments(1, 500).try_into().unwrap();
    let mut other_data = middle.clone();
    other_data[100] ^= 1;
    let faults =
        |mads: &[&Vec<u8>]| watch(&mads.iter().copied().cloned().collect::<Vec<_>>()).faults();
    assert_eq!(faults(&[&first, &middle, &other_data, &last]), [Fault::Conflict]);
    let longer = edited(last.clone(), |header| header.payload_length += 1);
    assert_eq!(faults(&[&first, &middle, &longer]), [Fault::WrongLength]);
    let fourth = edited(middle.clone(), |header| header.segment_number = 4);
    let past_last = [Fault::Segment(rmpp::SegmentError::PastLast)];
    assert_eq!(faults(&[&first, &last, &fourth]), past_last);
    assert_eq!(faults(&[&first, &middle, &last, &fourth]), past_last);

    let mut receiver = Receiver::new();
    receiver.handle(&first);
    let ack = edited(receiver.transmit(Default::default()).unwrap(), |ack| ack.segment_number = 4);
    assert_eq!(faults(&[&first, &ack]), [Fault::AckPastLast { segments: 3 }]);
}

#[test]
fn claims_take_no_memory() {
    let [first, middle, _] = segments(1, 500).try_into().unwrap();
    let claims = [
        edited(first, |header| header.payload_length = u32::MAX),
        edited(middle, |header| header.segment_number = u32::MAX),
    ];
    assert!(watch(&claims).reassembler.held() < 1024);
    assert!(listed(&[], &claims).ok().contains("is over the limit of 64 MiB"));
}

#[test]
fn what_passes_a_limit_is_dropped_and_reported() {
    let endings = |limits, mads: &[Vec<u8>]| {
        let watch = Watch::built(limits, mads);
        let evicted = watch.reassembler.evicted();
        (evicted, watch.failures().iter().map(|failure| (failure.tid, failure.ending)).collect())
    };
    let usual = Limits::default();
    let message_len = |message_len| Limits { message_len, ..usual };
    assert_eq!(endings(message_len(1000), &segments(1, 1000)), (0, vec![]));
    assert_eq!(endings(message_len(999), &segments(1, 1000)), (0, vec![(1, Ending::TooLong)]));

    let starts: Vec<_> = (1..=3).flat_map(|tid| segments(tid, 1000).into_iter().take(2)).collect();
    let oldest_goes =
        (1, vec![(1, Ending::Evicted), (2, Ending::Unfinished), (3, Ending::Unfinished)]);
    assert_eq!(endings(Limits { held: 900, ..usual }, &starts), oldest_goes);
    assert_eq!(endings(Limits { unfinished: 2, ..usual }, &starts), oldest_goes);
}
