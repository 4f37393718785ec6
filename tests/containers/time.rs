//! Which time counts, where both the container and an ERF header give one.

use std::fs;

use super::{frames, sweep};
use crate::support::{command, corpus, maddump_with_input, run};

/// The first two packets of the sweep, after `editcap -t 100.25`.
const SHIFTED: &[u8] = include_bytes!("shifted.pcapng");
const SHIFTED_TIMES: [&str; 2] = ["1798199002.143767806", "1798199002.143942807"];
const SWEEP_TIMES: [&str; 2] = ["1798198901.893767806", "1798198901.893942807"];

pub(super) fn times(file: &[u8]) -> Vec<String> {
    let text = |nanos: i64| format!("{}.{:09}", nanos / 1_000_000_000, nanos % 1_000_000_000);
    frames(file).iter().map(|frame| text(frame.0)).collect()
}

pub(super) fn tshark_times(bytes: &[u8]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let fields = ["-Tfields", "-eframe.time_epoch", "-r"];
    run(command("tshark").args(fields).arg(file.path()), b"").ok().lines().map(Into::into).collect()
}

/// The times in what `-w` writes, and in what `-T json | encode` does.
fn times_of_copies(file: &[u8]) -> [Vec<String>; 2] {
    let json = maddump_with_input(["-T", "json", "-"], file).ok();
    [maddump_with_input(["-w", "-", "-"], file), maddump_with_input(["encode", "-w", "-"], json)]
        .map(|run| times(&run.stdout))
}

#[test]
fn a_pcapng_blocks_time_wins_and_copies_keep_it() {
    assert_eq!(times(SHIFTED), SHIFTED_TIMES);
    assert_eq!(times_of_copies(SHIFTED), [SHIFTED_TIMES; 2]);
}

#[test]
fn a_time_of_zero_is_kept() {
    let mut records = frames(&sweep());
    records.truncate(1);
    records[0].0 = 0;
    let file = super::written(&records);
    assert_eq!(times(&file), ["0.000000000"]);
    assert_eq!(times_of_copies(&file), [["0.000000000"]; 2]);
}

#[test]
fn captures_of_the_first_release_keep_the_times_that_it_showed() {
    assert_eq!(times(include_bytes!("decoded-by-0.1.0.pcapng")), SWEEP_TIMES);
    assert_eq!(times(include_bytes!("encoded-by-0.1.0.pcapng")), SWEEP_TIMES);
    assert_eq!(
        times(include_bytes!("saved-by-0.1.0.pcapng")),
        ["1700020261.990491994", "1700020261.991172408"]
    );
}

#[test]
fn a_pasted_erf_record_has_the_time_of_its_header() {
    let dump = maddump_with_input(["-x", "-c", "2", "-"], sweep()).ok();
    let decoded = maddump_with_input(["decode", "--as", "erf", "-w", "-"], dump);
    assert_eq!(times(&decoded.stdout), SWEEP_TIMES);
}

#[test]
#[ignore = "needs tshark"]
fn times_are_tsharks_in_each_container() {
    for name in ["opensm/sweep.pcap", "omni-path/tools.pcap"] {
        let original = fs::read(corpus(name)).unwrap();
        let erf: Vec<u8> = frames(&original).into_iter().flat_map(|frame| frame.3).collect();
        let expected = tshark_times(&original);
        assert!(times(&original) == expected, "{name}");
        assert!(times(&erf) == tshark_times(&erf), "{name} as ERF");

        let to_zero = format!("-{}", expected[0]);
        for (format, shift) in
            [("pcap", "100.25"), ("modpcap", "0"), ("pcapng", "100.25"), ("pcapng", &to_zero)]
        {
            let mut editcap = command("editcap");
            editcap.args(["-F", format, "-t", shift]).arg(corpus(name)).arg("-");
            let file = run(&mut editcap, b"").stdout;
            let shown = tshark_times(&file);
            assert_eq!(shown.len(), expected.len());
            assert_eq!(shown != expected, format == "pcapng", "{name} as {format}");
            assert!(times(&file) == shown, "{name} as {format}, shifted by {shift}");
        }
    }
}
