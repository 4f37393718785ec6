//! Without `-K`, no view for people shows a key.
//!
//! Each test makes two captures that differ only in their keys, and requires that every view of them
//! is the same. That finds a key in any notation, and any part of one.

mod planted;

use crate::support::{capture_of, maddump_with_input};
use crate::view::viewer::Viewer;
use mad_codec::ib::smp::NodeInfo;
use mad_codec::link::{Bth, Deth};
use mad_codec::{Key, Layout, Mad};
use std::fs;
use tempfile::NamedTempFile;

/// They differ in every digit.
const KEYS: [&str; 2] = ["1122334455667788", "a9b8c7d6e5f4a3b2"];

const VIEWS: &[&str] = &[
    "--all -",
    "--all -V -",
    "-T fields -e info -",
    "report --limit 1000 -",
    "report -T json -",
    "report -T html --limit 1000 -",
    "report --by info --limit 1000 -",
    "changes -",
    "changes -V -",
    "changes -T json -",
    "check -",
];

fn shown(view: &str, capture: &[u8]) -> String {
    let run = maddump_with_input(view.split(' '), capture);
    // `check` exits with 1 when it finds a fault.
    assert!(matches!(run.status, Some(0 | 1)), "{view}: {}", run.stderr);
    run.text().to_owned() + &run.stderr
}

/// The hex pane of each packet, as the viewer first shows it.
fn hex_panes(capture: &[u8], file: &NamedTempFile) -> String {
    fs::write(file, capture).unwrap();
    let mut viewer = Viewer::open(file, &["--all"]);
    viewer.resize(80, 140).press("\t\tz").shows(" bytes ");
    shown("--all -", capture)
        .lines()
        .map(|_| {
            let pane = viewer.text();
            viewer.press("J");
            pane
        })
        .collect()
}

#[track_caller]
fn assert_same(view: &str, [one, other]: [String; 2]) {
    one.lines().zip(other.lines()).for_each(|(one, other)| assert_eq!(one, other, "{view}"));
    assert_eq!(one.len(), other.len(), "{view}");
}

#[track_caller]
fn assert_hidden(captures: &[Vec<u8>; 2], by: &[&str]) {
    let both = |view: &str| captures.each_ref().map(|capture| shown(view, capture));
    let [one, other] = both("--all -x -");
    assert!(one != other, "the captures have the same bytes");
    VIEWS.iter().for_each(|view| assert_same(view, both(view)));
    for field in by {
        let [one, other] = both(&format!("report -K --by {field} -"));
        assert!(one != other, "{field} has no key");
        assert_same(field, both(&format!("report --by {field} -")));
    }
    let file = NamedTempFile::new().unwrap();
    assert_same("view", captures.each_ref().map(|capture| hex_panes(capture, &file)));
}

/// Encodes JSON once with each key in place of `KEY`.
fn encoded(json: &str) -> [Vec<u8>; 2] {
    KEYS.map(|key| {
        let run = maddump_with_input(["encode"], json.replace("KEY", key));
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        run.stdout
    })
}

fn session() -> [Vec<u8>; 2] {
    encoded(&include_str!("keys/keys.jsonl").replace(KEYS[0], "KEY"))
}

fn planted(make: impl Fn(&[u8]) -> Vec<Vec<u8>>) -> [Vec<u8>; 2] {
    KEYS.map(|key| capture_of(make(&hex::decode(key).unwrap())))
}

#[test]
fn in_a_session() {
    assert_hidden(
        &session(),
        &["smp.m_key", "service_record.service_key", "rmpp.data", "crc.icrc"],
    );
}

#[test]
fn in_every_key_field_of_every_layout() {
    assert_hidden(&planted(planted::whole), &[]);
}

#[test]
fn in_a_field_that_is_cut() {
    assert_hidden(&planted(planted::cut), &[]);
}

#[test]
fn in_the_segments_of_whole_and_partial_transfers() {
    assert_hidden(&planted(planted::segmented), &[]);
}

#[test]
fn in_bytes_that_no_layout_reads() {
    let captures = encoded(include_str!("keys/stale.jsonl"));
    let by = [
        "mad.data",
        "mad.trailing",
        "reassembly.data",
        "smp.reserved_8",
        "smp.return_path_bytes",
        "node_info.padding",
        "node_info.node_guid",
        "node_description.description_bytes",
        "notice.data_details",
        "opa_aggregate.data",
        "opa_aggregate.opa_node_info.node_guid",
    ];
    assert_hidden(&captures, &by);
}

#[test]
fn in_a_frame_that_is_not_taken_for_a_mad() {
    const RC_SEND_ONLY: u8 = 4;
    let captures = KEYS.map(|key| {
        let key = Key(u64::from_str_radix(key, 16).unwrap());
        let mad = Mad::get::<NodeInfo>().with_key(key).encode().unwrap();
        let mut capture = capture_of([&mad]);
        let start = capture.windows(mad.len()).position(|bytes| bytes == mad).unwrap();
        capture[start - Deth::LEN - Bth::LEN] = RC_SEND_ONLY;
        capture
    });
    assert!(!shown("--all -", &captures[0]).contains("NodeInfo"));
    let file = NamedTempFile::new().unwrap();
    assert_same("view", captures.each_ref().map(|capture| hex_panes(capture, &file)));
}

#[test]
fn in_what_a_refused_set_tried_to_change() {
    let captures = encoded(
        r#"{"mad":{"mgmt_class":"Subn","method":"Set"},"notice":{"is_generic":1,"trap_number":256,"bad_m_key":{"lid":9,"m_key":"0xKEY"}}}
           {"mad":{"mgmt_class":"Subn","method":"GetResp","status":28},"notice":{}}"#,
    );
    assert!(shown("changes -VK -", &captures[0]).contains(KEYS[0]));
    assert_hidden(&captures, &[]);
}

#[test]
fn in_a_comparison_of_two_captures() {
    let ([earlier, later], file) = (session(), NamedTempFile::new().unwrap());
    fs::write(&file, later).unwrap();
    let compared =
        |options| shown(&format!("changes {options} - {}", file.path().display()), &earlier);
    for options in ["-V", "-Tjson"] {
        let text = compared(options);
        assert!(text.contains("m_key") && !KEYS.iter().any(|key| text.contains(key)), "{text}");
    }
    assert!(compared("-VK").contains(KEYS[1]));
}

#[test]
fn what_is_asked_for_stays_exact() {
    let [capture, _] = session();
    for view in ["-K -", "-T json -", "-T fields -e rmpp.data -", "report -K -"] {
        assert!(shown(view, &capture).contains(KEYS[0]), "{view}");
    }
    assert!(shown("-x -", &capture).contains("11 22 33 44"));
    assert!(!shown("-VK -", &capture).contains("hidden"));
    let json = maddump_with_input(["-T", "json", "-"], &capture).json_lines();
    assert!(json.iter().all(|packet| !packet["info"].as_str().unwrap().contains(KEYS[0])));
}

#[test]
fn private_data_zeros_and_the_fields_beside_a_key_are_shown() {
    let [capture, _] = encoded(
        r#"{"cm_req":{"private_data":"KEY"}}
           {"cm_rej":{"private_data":"KEY"}}
           {"mad":{"method":"Set"},"port_info":{"lid":7}}"#,
    );
    let tree = shown("-V -", &capture);
    assert_eq!(tree.matches(&format!("private_data: {}", KEYS[0])).count(), 2, "{tree}");
    assert!(!tree.contains("hidden"), "{tree}");
    let panes = hex_panes(&capture, &NamedTempFile::new().unwrap());
    assert!(panes.contains("11 22 33 44") && !panes.contains("**"), "{panes}");

    let [capture, _] = session();
    assert!(shown("-V -", &capture).contains("port_info.lid: 1\n"));
}

#[test]
fn the_viewer_neither_finds_nor_filters_on_what_it_hides() {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, &session()[0]).unwrap();
    let search = format!("/{}\n", KEYS[0]);
    Viewer::open(&file, &[]).press(&search).shows("no listed packet");
    Viewer::open(&file, &["-K"]).press(&search).lacks("no listed packet");
    for (filter, row) in [("rmpp.data", "data: "), ("service_record", "service_key: ")] {
        let keys = format!("\t/{row}\n=");
        Viewer::open(&file, &["-Y", filter]).press(&keys).shows("needs -K").lacks("1122");
        Viewer::open(&file, &["-K", "-Y", filter]).press(&keys).shows(" == ").lacks("needs -K");
    }
}
