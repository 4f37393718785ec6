//! `maddump encode`.

mod mistakes;
mod round_trip;
mod segments;
mod typed;

use crate::support::{self, maddump, maddump_with_input};
use serde_json::Value;

/// The capture that `json` gives.
#[track_caller]
fn capture(json: impl AsRef<[u8]>) -> Vec<u8> {
    let run = maddump_with_input(["encode"], json);
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    run.stdout
}

/// The MADs that `json` gives.
#[track_caller]
fn mads(json: impl AsRef<[u8]>) -> Vec<Vec<u8>> {
    let lines = maddump_with_input(["encode", "-T", "hex"], json).ok();
    lines.lines().map(|line| hex::decode(line).unwrap()).collect()
}

/// What the dissector reads in the capture that `json` gives.
#[track_caller]
fn read_back(json: &str) -> Vec<Value> {
    maddump_with_input(["-T", "json", "-"], capture(json)).json_lines()
}

#[test]
fn json_is_read_however_it_is_laid_out_or_saved() {
    let run = maddump(["-T", "json", "-c", "3", "corpus/opensm/sweep.pcap"]);
    let lines = run.text().to_owned();
    let values = run.json_lines();
    let pretty = |value| serde_json::to_string_pretty(value).unwrap();
    let utf16 = format!("\u{feff}{lines}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = capture(&lines);
    for form in [
        values.iter().map(pretty).collect::<String>().into_bytes(),
        serde_json::to_vec_pretty(&values).unwrap(),
        serde_json::to_vec(&values).unwrap(),
        format!("\u{feff}\r\n{}", lines.replace('\n', "\r\n\r\n")).into_bytes(),
        lines.trim_end().into(),
        utf16,
    ] {
        assert_eq!(capture(form), expected);
    }
}

#[test]
fn raw_output_is_the_mads_one_after_another() {
    let json = r#"{"node_info":{}} {"port_info":{}}"#;
    assert_eq!(maddump_with_input(["encode", "-T", "raw"], json).stdout, mads(json).concat());
}

#[test]
fn frames_with_no_mad_are_left_out_and_counted() {
    let all = maddump(["--all", "-T", "json", "corpus/kernel/cm-rping-v4.pcap"]).ok();
    let only_mads = maddump(["-T", "json", "corpus/kernel/cm-rping-v4.pcap"]).ok();
    let others = all.lines().count() - only_mads.lines().count();
    let run = maddump_with_input(["encode"], all);
    assert_eq!(
        run.stderr,
        format!("maddump: standard input: left out {others} frames that have no MAD\n")
    );
    assert_eq!(run.stdout, capture(only_mads));
}

#[test]
fn every_layer_and_frame_field_that_json_can_have_is_known() {
    let names = maddump(["fields", "-T", "json"]).json_lines();
    let names = names.iter().map(|field| field["name"].as_str().unwrap());
    let objects =
        names.filter(|name| !name.starts_with("infiniband")).filter_map(|name| {
            match name.split_once('.') {
                None => Some(format!(r#"{{"node_info":{{}},"{name}":null}}"#)),
                Some(("frame", field)) => {
                    Some(format!(r#"{{"node_info":{{}},"frame":{{"{field}":1}}}}"#))
                }
                Some(_) => None,
            }
        });
    let objects: Vec<_> =
        objects.filter(|object| !object.contains(r#""node_info":null"#)).collect();
    assert!(objects.len() > 100);
    assert_eq!(mads(objects.concat()).len(), objects.len());
}

#[test]
#[ignore = "needs tshark"]
fn tshark_reads_what_is_written() {
    let json = r#"
        {"frame":{"time_epoch":"1700000000.000000123"},"lrh":{"slid":7,"dlid":9},"path_record":[{"dlid":5}]}
        {"ip":{"src":"10.0.0.1","dst":"10.0.0.2"},"vlan":{"id":100},"cm_rej":{"reason":8}}
        {"ip":{"src":"fd00::1"},"cm_rtu":{}}
        {"eth":{},"grh":{"sgid":"fe80::1"},"cm_dreq":{}}
        {"opa_9b":{"dlid":4},"opa_node_info":{}}"#;
    let fields = [
        "frame.time_epoch",
        "infiniband.lrh.dlid",
        "infiniband.pathrecord.dlid",
        "infiniband.sa.componentmask",
        "vlan.id",
        "infiniband.cm.rej.reason",
        "ipv6.src",
        "infiniband.grh.sgid",
        "infiniband.mad.attributeid",
        "opa.mad.attributeid",
        "_ws.malformed",
    ];
    let mut tshark = support::command("tshark");
    tshark.args(["-r", "-", "-T", "fields"]).args(fields.iter().flat_map(|field| ["-e", field]));
    let output = support::run(&mut tshark, &capture(json)).ok();
    let rows: Vec<_> =
        output.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows,
        [
            "1700000000.000000123 9 0x0005 0x0000000000000010 0x0035",
            "1700000000.000001123 100 0x0008 0x0012",
            "1700000000.000002123 fd00::1 0x0014",
            "1700000000.000003123 fe80::1 0x0015",
            "1700000000.000004123 0x0011",
        ]
    );
}

#[test]
fn the_latest_time_that_a_capture_can_have_is_kept() {
    let packet = r#"{"frame":{"time_epoch":"9223372036.854775807"},"ip":{"src":"::1","dst":"::2"},"cm_rej":{}}"#;
    let capture =
        crate::support::maddump_with_input(["encode"], format!("{packet}\n{{\"cm_rej\":{{}}}}"))
            .stdout;
    let times = crate::support::maddump_with_input(
        ["-T", "fields", "-e", "frame.time_epoch", "-"],
        capture,
    )
    .ok();
    assert_eq!(times.lines().next(), Some("9223372036.854775807"));
    assert_eq!(times.lines().count(), 2);
}

#[test]
fn a_time_that_an_erf_header_cannot_hold_gets_a_warning() {
    let at = |time| format!(r#"{{"frame":{{"time_epoch":"{time}"}},"node_info":{{}}}}"#);
    assert_eq!(maddump_with_input(["encode"], at("4294967295.999999999")).stderr, "");
    let late = at("4294967296.000000000");
    assert!(maddump_with_input(["encode"], &late).stderr.contains("erf.timestamp: stops in"));
    assert_eq!(read_back(&late)[0]["frame"]["time_epoch"], "4294967296.000000000");
}
