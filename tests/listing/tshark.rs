//! The options and columns that come from tshark. The values are those that tshark 4.0 printed.

use crate::support::{MADDUMP, command, maddump, run};

const FAULTS: &str = "corpus/opensm/faults.pcap";
const THREE: &str = "-Yframe.number in {3, 10, 200}";

#[test]
fn dd_counts_from_the_line_before_and_d_from_the_frame_before() {
    let times = |form| -> Vec<_> {
        let lines = maddump([THREE, "-t", form, FAULTS]).ok();
        lines.lines().map(|line| line.split_whitespace().nth(1).unwrap().to_owned()).collect()
    };
    assert_eq!(times("d"), ["0.000302", "0.000091", "0.000018"]);
    assert_eq!(times("dd"), ["0.000000", "0.012643", "0.017199"]);
    let columns = ["-Tfields", "-eframe.time_delta_displayed", "-e_ws.col.Time", "-tdd"];
    assert_eq!(
        maddump([&[THREE, FAULTS][..], &columns].concat()).ok(),
        "0.000000000\t0.000000\n0.012643096\t0.012643\n0.017199131\t0.017199\n"
    );
    // This capture takes several batches.
    assert!(std::fs::metadata(crate::support::root().join(FAULTS)).unwrap().len() > 256 << 10);
    assert_eq!(maddump(["-tdd", FAULTS]).ok(), maddump(["-td", FAULTS]).ok());
    assert!(maddump(["view", "-tdd", FAULTS]).fails_with(2).contains("no -t dd"));
}

#[test]
fn frame_time_is_a_local_date() {
    let in_berlin = |args: &[&str]| {
        let mut program = command(MADDUMP);
        program.env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3").args(["-c1", FAULTS]);
        run(program.args(args), b"").ok()
    };
    assert_eq!(
        in_berlin(&[
            "-Tfields",
            "-eframe.time",
            "-eframe.time_utc",
            "-e_ws.col.cls_time",
            "-tudoy"
        ]),
        "Dec 25, 2026 12:41:49.445492392 CET\tDec 25, 2026 11:41:49.445492392 UTC\t\
         2026/359 11:41:49.445492\n"
    );
    assert_eq!(
        in_berlin(&["-Tcsv", "-eframe.time"]),
        "frame.time\n\"Dec 25, 2026 12:41:49.445492392 CET\"\n"
    );
    for (test, frame) in [
        (r#"> "2026-12-25 12:41:50""#, "439\n"),
        (r#"> "2026-12-25T11:41:50Z""#, "439\n"),
        (r#"> "Dec 25, 2026 12:41:50.5""#, "439\n"),
        (r#"> "2026-12-25 11:41:50""#, "1\n"),
        (r#"== "Dec 25, 2026 12:41:49.446212398 CET""#, "3\n"),
    ] {
        let filter = format!("-Yframe.time {test}");
        assert_eq!(in_berlin(&[&filter, "-Tfields", "-eframe.number"]), frame, "{test}");
    }
    let message = maddump(["-Y", "frame.time > yesterday", FAULTS]).fails_with(2);
    assert!(message.contains("a date such as"), "{message}");
}

#[test]
fn columns_have_both_spellings() {
    let titles = ["No.", "Time", "Source", "Destination", "Protocol", "Length", "Info"];
    let names = ["number", "cls_time", "def_src", "def_dst", "protocol", "packet_length", "info"];
    for spelling in [titles, names] {
        let row = |capture: &str, frame: u32| {
            let args = [capture.into(), format!("-Yframe.number == {frame}"), "-Tfields".into()];
            maddump(args.into_iter().chain(spelling.map(|it| format!("-e_ws.col.{it}")))).ok()
        };
        let infiniband = row(FAULTS, 2);
        let start = "2\t0.000418\tLID: 1\tLID: 3\tInfiniBand\t290\tSubnTrapRepress(Notice)";
        assert!(infiniband.starts_with(start), "{infiniband}");
        let roce = row("corpus/kernel/cm-mra.pcap", 3);
        assert!(
            roce.starts_with("3\t6.315191\t192.0.2.2\t192.0.2.1\tRRoCE\t322\tCM MRA"),
            "{roce}"
        );
    }
    let filter = r#"-Y_ws.col.def_src == "LID: 3" && _ws.col.protocol == "InfiniBand""#;
    assert_eq!(maddump([filter, FAULTS]).ok(), maddump(["-Ylrh.slid == 3", FAULTS]).ok());
    for name in ["_ws.col.cls_time", "frame.time_delta_displayed"] {
        let message = maddump(["-Y", &format!("{name} > 1"), FAULTS]).fails_with(2);
        assert!(message.contains("only for -e"), "{message}");
    }
}

#[test]
fn q_leaves_out_only_the_plain_listing() {
    assert_eq!(maddump(["-q", FAULTS]).ok(), "");
    assert_eq!(maddump(["-q", "-Ttext", FAULTS]).ok(), "");
    for form in [&["-P"][..], &["-V"], &["-x"], &["-Tjson"], &["-Tfields", "-einfo"]] {
        let args = [&["-c2", FAULTS], form].concat();
        assert_eq!(maddump([&["-q"], &args[..]].concat()).ok(), maddump(args).ok());
    }
    assert_eq!(maddump(["-q", "-w-", FAULTS]).stdout, maddump(["-w-", FAULTS]).stdout);
    maddump(["-q", "Cargo.lock.gone"]).fails_with(3);
}
