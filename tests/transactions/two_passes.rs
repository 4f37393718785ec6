//! What `-2` says of the frames after a packet.

use super::{Capture, get_counters, in_a_row};
use crate::support::{self, MADDUMP, command, maddump, maddump_with_input, run};
use mad_codec::Mad;
use mad_dissect::Timestamp;
use mad_dissect::mark::{Mark, Timeout};
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

const DEAD_ROUTE: &str = "corpus/recorded/dead-route.pcap";

fn column(capture: &[u8], field: &str) -> String {
    in_a_row(maddump_with_input(["-2", "-Tfields", "-e", field, "-"], capture).ok())
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(support::corpus(&format!("{name}.pcap"))).unwrap()
}

/// One exchange, which shows that the capture has both directions.
fn after_an_exchange() -> Capture {
    let mut capture = Capture::new();
    capture.send(1, 2, &get_counters(1)).send(2, 1, &get_counters(1).response());
    capture
}

#[test]
fn the_corpus_agrees_with_the_responses_and_the_report() {
    let (mut answered, mut unanswered) = (0, 0);
    for path in support::captures() {
        let path = path.to_str().unwrap();
        let fields = "-eframe.number -etxn.request_frame -etxn.response_frame -etxn.unanswered \
            -etxn.role -etxn.retry -etxn.duplicate_of";
        let table = maddump(["-2", "-Tfields", path].into_iter().chain(fields.split(' '))).ok();
        let rows: Vec<Vec<_>> = table.lines().map(|row| row.split('\t').collect()).collect();
        let mut first_responses = BTreeMap::new();
        for row in rows.iter().filter(|row| row[4] == "response" && !row[1].is_empty()) {
            first_responses.entry(row[1]).or_insert(row[0]);
        }
        for row in rows.iter().filter(|row| first_responses.contains_key(row[0])) {
            assert_eq!((row[2], row[3]), (first_responses[row[0]], ""), "{path}: {row:?}");
            answered += 1;
        }

        let report: Value =
            serde_json::from_str(maddump(["report", "-Tjson", path]).text()).unwrap();
        let listed = report["unanswered"].as_array().unwrap().iter();
        let first_sends = rows.iter().filter(|row| row[3] == "1" && row[5..] == ["", ""]);
        let ours: Vec<_> = first_sends.map(|row| row[0].to_owned()).collect();
        let left_out = report["unanswered_left_out"].as_u64().unwrap() as usize;
        assert_eq!(ours.len(), listed.len() + left_out, "{path}");
        for request in listed {
            assert!(ours.contains(&request["frame"].to_string()), "{path}: {request}");
        }
        unanswered += ours.len();
    }
    assert!(answered > 3000 && unanswered > 10, "{answered} and {unanswered}");
}

#[test]
fn every_send_and_segment_of_a_request_has_its_outcome() {
    // A REQ, its resend, an MRA, the REP, the RTU, a DREQ and its DREP.
    assert_eq!(column(&read("kernel/cm-mra"), "txn.response_frame"), "4 4 - 5 - 7 -");
    let twice = column(&read("kernel/cm-rping-any-sll2"), "txn.response_frame");
    assert_eq!(twice, "3 3 5 5 - - 33 33 - -");
    let segments = column(&read("kernel/rmpp-vendor-double-sided"), "txn.response_frame");
    assert!(segments.starts_with("7 - 7 7 - - -"), "{segments}");
    let lost = maddump(["-2", "-Tfields", "-eframe.number", "-Y", "txn.unanswered", DEAD_ROUTE]);
    assert_eq!(in_a_row(lost.ok()), "25 26 27 28 29 30");
}

#[test]
fn a_request_is_unanswered_only_if_the_capture_shows_that() {
    let ending = |end: &dyn Fn(&mut Capture)| {
        let mut capture = after_an_exchange();
        end(capture.send(1, 3, &get_counters(2)));
        column(&capture.bytes(), "txn.unanswered")
    };
    assert_eq!(ending(&|_| ()), "- - -");
    assert_eq!(ending(&|it| _ = it.wait(2).send(1, 2, &get_counters(3))), "- - 1 -");
    assert_eq!(ending(&|it| _ = it.wait(1).send(1, 3, &get_counters(2))), "- - 1 1");
    let timeout_of = |mad: Mad| {
        move |capture: &mut Capture| {
            let mark = Mark::Timeout(Timeout::new(1, &mad.encode().unwrap()).unwrap());
            capture.push(&mark.frame(Timestamp(capture.micros * 1000), &mut Vec::new()));
        }
    };
    assert_eq!(ending(&timeout_of(get_counters(2))), "- - 1");
    assert_eq!(ending(&timeout_of(get_counters(9))), "- - -");

    let mut one_direction = Capture::new();
    one_direction.send(1, 3, &get_counters(2)).wait(2).send(1, 2, &get_counters(3));
    assert_eq!(column(&one_direction.bytes(), "txn.unanswered"), "- -");
}

#[test]
fn a_response_before_its_request_is_linked_to_it() {
    let mut capture = after_an_exchange();
    capture.send(2, 1, &get_counters(2).response()).send(1, 2, &get_counters(2));
    // This one is too early for any clock.
    capture.send(2, 1, &get_counters(3).response()).wait(1).send(1, 2, &get_counters(3));
    let capture = capture.bytes();
    assert_eq!(column(&capture, "txn.request_frame"), "- 1 4 - - -");
    assert_eq!(column(&capture, "txn.response_frame"), "2 - - 3 - -");
    assert_eq!(column(&capture, "txn.latency"), "- 0.000100000 - - - -");
}

#[test]
fn the_outcome_is_in_every_form() {
    let shown = |args: &[&str]| {
        maddump([&["-2", "-Y", "frame.number in {30, 31}", DEAD_ROUTE], args].concat()).ok()
    };
    let lines = shown(&[]);
    assert!(lines.contains("[retry 2, #28]  [unanswered]\n"), "{lines}");
    assert!(lines.ends_with("  [answered in #32]\n"), "{lines}");
    let tree = shown(&["-O", "txn"]);
    assert!(tree.contains("txn.unanswered") && tree.contains("txn.response_frame"), "{tree}");
    let json = maddump(["-2", "-Tjson", DEAD_ROUTE]).json_lines();
    assert_eq!(
        (&json[29]["txn"]["unanswered"], &json[30]["txn"]["response_frame"]),
        (&1.into(), &32.into())
    );
    assert_eq!(json[30]["txn"].get("unanswered"), None);

    let encoded = |args: &[&str]| {
        let run = maddump_with_input(["encode", "-w", "-"], maddump(args).ok());
        assert_eq!((run.status, &*run.stderr), (Some(0), ""));
        run.stdout
    };
    assert_eq!(encoded(&["-2", "-Tjson", DEAD_ROUTE]), encoded(&["-Tjson", DEAD_ROUTE]));
}

#[test]
fn one_pass_refuses_the_names_and_has_no_outcome() {
    for args in [
        &["-Y", "txn.unanswered"][..],
        &["-Y", "frame.number < txn.response_frame"],
        &["-Tfields", "-e", "maddump.txn.response_frame"],
        &["report", "--by", "txn.unanswered"],
    ] {
        let message = maddump([args, &[DEAD_ROUTE]].concat()).fails_with(2);
        assert!(message.contains("add -2"), "{message}");
    }
    let json = maddump(["-Tjson", DEAD_ROUTE]).ok();
    assert!(!json.contains("unanswered") && !json.contains("response_frame"));
}

#[test]
fn a_pipe_gives_what_its_file_does_and_each_file_stands_alone() {
    let (whole, listing) = (read("recorded/dead-route"), maddump(["-2", DEAD_ROUTE]).ok());
    assert_eq!(maddump_with_input(["-2", "-"], &whole).ok(), listing);
    let both = maddump([
        "-2",
        "-Tfields",
        "-etxn.response_frame",
        "corpus/kernel/cm-mra.pcap",
        DEAD_ROUTE,
    ]);
    let second = column(&whole, "txn.response_frame");
    assert_eq!(in_a_row(both.ok()), format!("4 4 - 5 - 7 - {second}"));

    let cut = &whole[..whole.len() - 10];
    let (once, twice) = (maddump_with_input(["-"], cut), maddump_with_input(["-2", "-"], cut));
    assert_eq!(twice.text().lines().count(), once.text().lines().count());
    assert_eq!(twice.fails_with(3), once.fails_with(3));
}

#[cfg(unix)]
#[test]
fn only_a_pipe_needs_a_temporary_file() {
    let without_folder = |input, bytes: &[u8]| {
        run(command(MADDUMP).env("TMPDIR", "/no/such/folder").args(["-2", input]), bytes)
    };
    without_folder(DEAD_ROUTE, b"").ok();
    let message = without_folder("-", &read("recorded/dead-route")).fails_with(3);
    assert!(message.contains("standard input: -2 cannot copy it to a temporary file"), "{message}");
}

/// The capture is long enough that the outcomes go to a file, and that the listing fills its pipe.
#[test]
fn a_late_answer_is_found_and_one_that_came_after_the_first_pass_is_not_listed() {
    const EXCHANGES: u64 = 35_000;
    let mut capture = Capture::new();
    capture.send(1, 3, &get_counters(0));
    for tid in 1..=EXCHANGES {
        capture.send(1, 2, &get_counters(tid)).send(2, 1, &get_counters(tid).response());
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&capture.send(3, 1, &get_counters(0).response()).bytes()).unwrap();

    let mut program = command(MADDUMP);
    program.args(["-2", "-Tfields", "-etxn.response_frame", "-emad.tid"]).arg(file.path());
    let mut child = program.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let last = 2 * EXCHANGES + 2;
    assert!(lines.next().unwrap().starts_with(&format!("{last}\t")));
    file.write_all(&after_an_exchange().bytes()).unwrap();
    let mut frame = 1;
    for line in lines {
        frame += 1;
        let is_request = frame % 2 == 0 && frame < last;
        let expected = if is_request { format!("{}\t", frame + 1) } else { "\t".into() };
        assert!(line.starts_with(&expected), "{frame}: {line}");
    }
    assert_eq!(frame, last);
    assert!(child.wait().unwrap().success());
}
