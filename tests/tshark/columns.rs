//! The columns and times of the summary line.

use super::tshark;
use crate::support::{corpus, maddump};

/// The rows of both programs.
fn both(capture: &str, args: &[&str]) -> [Vec<String>; 2] {
    let (path, args) = (corpus(capture), [&["-Tfields"], args].concat());
    let ours = maddump([&["--all", path.to_str().unwrap()], &args[..]].concat()).ok();
    let rows = [tshark(&path, &args), ours].map(|it| Vec::from_iter(it.lines().map(String::from)));
    assert!(rows[0].len() > 1 && rows[0].len() == rows[1].len(), "{capture} {args:?}");
    rows
}

#[test]
#[ignore = "needs tshark"]
fn times_agree_under_a_filter() {
    let filter = "-Yinfiniband.mad.attributeid == 0x15 && frame.time > \"2026-12-25 11:41:50\"";
    for form in ["r", "d", "dd", "e", "a", "ad", "adoy", "u", "ud", "udoy"] {
        let fields = ["-eframe.time", "-eframe.time_delta_displayed", "-e_ws.col.Time"];
        let [theirs, ours] =
            both("opensm/faults.pcap", &[&[filter, "-t", form], &fields[..]].concat());
        for (theirs, ours) in theirs.iter().zip(ours) {
            // The summary line stops at microseconds.
            assert_eq!(theirs[..theirs.len() - 3], ours, "-t {form}");
        }
    }
}

#[test]
#[ignore = "needs tshark"]
fn addresses_and_protocols_agree() {
    let columns =
        ["No.", "Source", "Destination", "Protocol", "Length"].map(|it| format!("-e_ws.col.{it}"));
    // tshark gives a LID from inside a REQ or a REP as its sender, even on RoCE.
    let filter = "-Yinfiniband.mad && !infiniband.cm.req && !infiniband.cm.rep";
    let args: Vec<_> = columns.iter().map(String::as_str).chain([filter]).collect();
    for capture in [
        "opensm/diags.pcap",
        "kernel/cm-rping-v4.pcap",
        "kernel/cm-rping-v6.pcap",
        "synthetic/framings.pcapng",
        "omni-path/tools.pcap",
    ] {
        let [theirs, ours] = both(capture, &args);
        assert_eq!(theirs, ours, "{capture}");
    }
    let [theirs, ours] = both("omni-path/tools.pcap", &["-e_ws.col.Protocol"]);
    assert_eq!(theirs, ours);
}
