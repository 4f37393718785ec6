//! The forms of a listing, and its options.

mod tshark;

use crate::support::{MADDUMP, capture_of, command, corpus, maddump, maddump_with_input, run};
use insta::assert_snapshot;
use mad_codec::ib::smp::{NodeDescription, PortInfo};
use mad_codec::{Key, Mad};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

const DIAGS: &str = "corpus/opensm/diags.pcap";
const REJECT: &str = "corpus/kernel/cm-rej-consumer.pcap";
const TABLES: &str = "corpus/kernel/rmpp-sa-gettable.pcap";

fn node_named(name: &[u8]) -> Vec<u8> {
    capture_of([Mad::get::<NodeDescription>()
        .response()
        .with_data(name)
        .unwrap()
        .encode()
        .unwrap()])
}

#[test]
fn summary_lines() {
    assert_snapshot!(
        maddump(["-Y", "frame.number in {1..24, 43..62, 233..245, 272..305}", DIAGS]).ok()
    );
}

#[test]
fn trees() {
    assert_snapshot!(
        "tree_of_a_directed_port_info",
        maddump(["-V", "-Y", "frame.number == 50", DIAGS]).ok()
    );
    assert_snapshot!(
        "tree_of_a_query",
        maddump(["-O", "sa,path_record", "-Y", "frame.number == 278", DIAGS]).ok()
    );
    assert_snapshot!("tree_and_hex_of_a_reject", maddump(["-Vx", "-Y", "cm_rej", REJECT]).ok());
}

#[test]
fn json() {
    assert_snapshot!(maddump(["-T", "json", "-Y", "frame.number in {48, 279}", DIAGS]).ok());
}

#[test]
fn json_keeps_the_contract() {
    let packets = maddump(["-T", "json", DIAGS]).json_lines();
    assert_eq!(packets.len(), 305);
    let mad = &packets[47]["mad"];
    assert_eq!(
        (&mad["method"], &mad["status"], &mad["direction"], &mad["length"]),
        (&json!(129), &json!(0), &json!(1), &json!(256))
    );
    assert_eq!(mad["tid"], "0x000100017f15db52");
    assert_eq!(packets[276]["port_info_record"][0]["port_info"]["port_state"], 4);
    assert_eq!(packets[278]["path_record"][0]["dgid"], "fe80::20:1");
    assert_eq!(packets[239]["port_counters_extended"]["port_xmit_pkts"], "22");
    assert_eq!(packets[296]["node_record"], json!([]));
    assert!(packets[46].get("node_info").is_none(), "an empty Get has no body");
    assert!(packets[294].get("p_key_table_record").is_none(), "a failed query has no records");
}

#[test]
fn columns() {
    let columns = |options: &[&str]| {
        let fields = [
            "-e",
            "path_record.dlid",
            "-e",
            "mad.method",
            "-e",
            "cm_rej.reason",
            "-Y",
            "count(path_record) == 3",
            TABLES,
        ];
        maddump(options.iter().chain(&fields)).ok()
    };
    assert_eq!(columns(&["-T", "fields"]), "1,2,3\t0x92\t\n");
    assert_eq!(columns(&["-Tfields", "-E", "occurrence=l", "-E", "separator=/s"]), "3 0x92 \n");
    assert_eq!(
        columns(&["-Tfields", "-E", "occurrence=f", "-E", "quote=d"]),
        "\"1\"\t\"0x92\"\t\n"
    );
    assert_eq!(
        columns(&["-Tfields", "-E", "aggregator=|", "-E", "header=y"]),
        "path_record.dlid\tmad.method\tcm_rej.reason\n1|2|3\t0x92\t\n"
    );
    assert_eq!(columns(&["-T", "csv"]), "path_record.dlid,mad.method,cm_rej.reason\n1 2 3,0x92,\n");
}

#[test]
fn text_from_the_wire_stays_text() {
    let capture = node_named("=1+1;\"\x1b[2J\u{9b}\u{202e}\t\n".as_bytes());
    let show = |options: &[&str]| maddump_with_input(options.iter().chain(&["-"]), &capture).ok();
    let name = "node_description.description";
    for options in
        [&[][..], &["-V"], &["-x"], &["-T", "json"], &["-T", "csv"], &["-T", "fields", "-e", name]]
    {
        let text = show(options);
        assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}', '\t']), "{options:?}: {text:?}");
    }
    assert_eq!(
        show(&["-T", "csv", "-e", name]).lines().nth(1),
        Some(r#""'=1+1;""\u{1b}[2J\u{9b}\u{202e}\t\n""#)
    );
    let packet: serde_json::Value = serde_json::from_str(&show(&["-T", "json"])).unwrap();
    assert_eq!(
        packet["node_description"],
        json!({"description": "=1+1;\"\x1b[2J\u{9b}\u{202e}\t\n"})
    );
}

#[test]
fn text_that_is_not_clean_has_its_bytes_in_json() {
    let packet = &maddump_with_input(["-T", "json", "-"], node_named(b"a\xff\0b")).json_lines()[0];
    assert_eq!(packet["node_description"]["description"], "a\u{fffd}");
    assert_eq!(packet["node_description"]["description_bytes"], format!("{:0<128}", "61ff0062"));
}

#[test]
fn keys_are_hidden_from_people_only() {
    let port = PortInfo { m_key: Key(0x5ec2e7), ..PortInfo::default() };
    let capture = capture_of([Mad::set(&port).unwrap().with_key(Key(0x5ec2e7)).encode().unwrap()]);
    let shown = |options: &[&str]| {
        maddump_with_input(options.iter().chain(&["-"]), &capture).ok().matches("5ec2e7").count()
    };
    assert_eq!([shown(&[]), shown(&["-V"]), shown(&["-VK"]), shown(&["-T", "json"])], [0, 0, 2, 2]);
    assert_eq!(shown(&["-T", "fields", "-e", "smp.m_key"]), 1);
}

#[test]
fn times() {
    let time = |form| {
        maddump(["-t", form, "-Y", "cm_rej", REJECT]).ok().split("  ").nth(3).unwrap().to_owned()
    };
    assert_eq!([time("r"), time("d"), time("e")], ["0.010147", "0.010147", "1798199777.464666"]);
    assert_eq!([time("a"), time("ud")], ["11:56:17.464666", "2026-12-25 11:56:17.464666"]);
}

#[test]
fn count_and_all() {
    let ping = "corpus/kernel/cm-rping-v4.pcap";
    let lines = |options: &[&str]| maddump(options).ok().lines().count();
    assert!(lines(&["--all", ping]) > lines(&[ping]));
    assert_eq!(
        [lines(&["-c", "4", ping]), lines(&["-c", "0", ping]), lines(&["-c", "3", REJECT, DIAGS])],
        [4, 0, 3]
    );
    assert!(
        maddump(["-c", "1", "-Y", "mad.status != 0", DIAGS]).ok().trim_start().starts_with("46 ")
    );
}

#[test]
fn colour_marks_failures_only_when_asked() {
    let coloured = |options: &[&str]| {
        maddump(options.iter().chain(&[DIAGS]))
            .ok()
            .lines()
            .filter(|line| line.contains('\x1b'))
            .count()
    };
    assert_eq!(
        [coloured(&[]), coloured(&["--color", "never"]), coloured(&["--color", "always"])],
        [0, 0, 2]
    );
    for capture in [REJECT, "corpus/kernel/rmpp-abort-t2l-at-receiver.pcap"] {
        assert_eq!(
            maddump(["--color", "always", capture])
                .ok()
                .lines()
                .filter(|line| line.contains('\x1b'))
                .count(),
            1,
            "{capture}"
        );
    }
}

#[test]
fn several_files_are_told_apart_and_one_that_is_missing_loses_nothing() {
    let run = maddump([REJECT, "missing.pcap", "-r", REJECT]);
    assert_eq!(run.text().lines().filter(|line| line.starts_with(REJECT)).count(), 4);
    assert!(run.fails_with(3).contains("missing.pcap"));
}

#[test]
fn selected_frames_are_written_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("failed.pcap");
    let out = out.to_str().unwrap();
    assert_eq!(maddump(["-Y", "mad.status != 0", "-w", out, DIAGS]).ok(), "");
    let fields = ["-T", "fields", "-e", "frame.time_epoch", "-e", "bth.psn", "-e", "mad.tid"];
    assert_eq!(
        maddump(fields.iter().chain(&[out])).ok(),
        maddump(fields.iter().chain(&["-Y", "mad.status != 0", DIAGS])).ok()
    );

    let before = std::fs::read(out).unwrap();
    maddump(["-w", out, out]).fails_with(3);
    maddump(["-w", out, "missing.pcap"]).fails_with(3);
    assert_eq!(std::fs::read(out).unwrap(), before);
}

#[test]
fn a_pipe_is_listed_as_it_arrives_and_a_closed_one_ends_the_run() {
    let mut child = command(MADDUMP)
        .arg("-")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut stdout) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let capture = std::fs::read(corpus("opensm/diags.pcap")).unwrap();
    let (first_record, rest) = capture.split_at(24 + 322);
    stdin.write_all(first_record).unwrap();
    let mut line = String::new();
    stdout.read_line(&mut line).unwrap();
    assert!(line.contains("SubnGet(NodeInfo)"), "{line}");

    drop(stdout);
    _ = stdin.write_all(rest);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn mistakes_in_options_are_refused_before_reading() {
    let refusal = |options: &[&str]| maddump(options.iter().chain(&["missing.pcap"])).fails_with(2);
    assert!(refusal(&["-T", "fields"]).contains("-e NAME"));
    assert!(refusal(&["-e", "mad.tid"]).contains("-T fields"));
    assert!(refusal(&["-T", "fields", "-e", "mad.tdi"]).contains("`mad.tid`"));
    assert!(refusal(&["-T", "csv", "-E", "quote=x"]).contains("quote=d|s|n"));
    assert!(refusal(&["-O", "portinfo"]).contains("`port_info`"));
    assert!(refusal(&["-w", "-", "-V"]).contains("standard output"));
    assert!(run(command(MADDUMP).arg("-V"), b"").fails_with(2).contains("no capture"));
}

#[test]
fn a_transfer_that_never_ends_is_named_at_the_end() {
    let run = maddump(["corpus/kernel/rmpp-noack.pcap"]);
    assert!(
        run.stderr.contains("from frame 1: never acknowledged; saw 1 of 5 segments, missing 2-5"),
        "{}",
        run.stderr
    );
    assert_eq!(maddump([TABLES]).stderr, "");
}

#[test]
fn a_command_is_found_after_options_and_takes_r_and_color() {
    let expected = maddump(["report", "-T", "json", DIAGS]).ok();
    assert_eq!(maddump(["-T", "json", "--color=never", "report", DIAGS]).ok(), expected);
    assert_eq!(maddump(["-r", DIAGS, "report", "-Tjson"]).ok(), expected);
    assert_eq!(
        maddump(["topology", "--color", "never", DIAGS]).ok(),
        maddump(["topology", DIAGS]).ok()
    );
    for options in [&["-r", "report"][..], &["-Vr", "report"], &["--", "report"]] {
        assert!(maddump(options).fails_with(3).contains("report: No such file"));
    }
}
