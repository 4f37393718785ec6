//! A table that spans RMPP segments is in the JSON twice, and an edit of one copy is never lost in silence.

use super::{mads, read_back};
use crate::support::maddump_with_input;
use serde_json::{Value, json};

/// The three frames of a table with seven records, of which the last is all zeros.
fn transfer() -> Vec<Value> {
    let records: Vec<_> = (0..7).rev().map(|dlid| json!({"dlid": dlid})).collect();
    read_back(&json!({"path_record": records}).to_string())
}

fn text(frames: &[Value]) -> String {
    frames.iter().map(|frame| format!("{frame}\n")).collect()
}

/// What is said of frames that are accepted.
#[track_caller]
fn warnings(frames: &[Value]) -> String {
    let run = maddump_with_input(["encode"], text(frames));
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    run.stderr
}

fn delete(object: &mut Value, key: &str) {
    object.as_object_mut().unwrap().remove(key);
}

fn records(frames: &mut [Value]) -> &mut Vec<Value> {
    frames[2]["path_record"].as_array_mut().unwrap()
}

fn edit_first_segment(frames: &mut [Value]) {
    let data = frames[0]["rmpp"]["data"].as_str().unwrap();
    frames[0]["rmpp"]["data"] = format!("ff{}", &data[2..]).into();
}

#[test]
fn a_table_that_differs_from_its_segments_is_refused() {
    let edits: [fn(&mut [Value]); 7] = [
        |frames| records(frames)[0]["sl"] = 3.into(),
        |frames| records(frames)[6]["dlid"] = 9.into(),
        |frames| delete(&mut records(frames)[1], "dlid"),
        |frames| records(frames).swap(0, 1),
        |frames| records(frames).truncate(6),
        |frames| records(frames).push(json!({})),
        edit_first_segment,
    ];
    for edit in edits {
        let mut frames = transfer();
        edit(&mut frames);
        let message = maddump_with_input(["encode"], text(&frames)).fails_with(3);
        assert!(message.contains("line 3: path_record: differs from the rmpp.data"), "{message}");
    }
}

#[test]
fn a_table_that_agrees_is_accepted_however_it_is_spelled() {
    let mut frames = transfer();
    let expected = mads(text(&frames));
    records(&mut frames)[0] = json!({"dlid": "0x6"});
    assert_eq!(warnings(&frames), "");
    assert_eq!(mads(text(&frames)), expected);
}

#[test]
fn the_advice_writes_the_table() {
    let mut frames = transfer();
    records(&mut frames)[0]["sl"] = 3.into();
    let mut last = frames.remove(2);
    delete(&mut last, "rmpp");
    delete(&mut last["mad"], "length");
    assert_eq!(read_back(&last.to_string())[2]["path_record"], last["path_record"]);
}

#[test]
fn the_advice_writes_the_segments() {
    let mut frames = transfer();
    edit_first_segment(&mut frames);
    delete(&mut frames[2], "path_record");
    assert_eq!(read_back(&text(&frames))[2]["path_record"][0]["service_id"], "0xff00000000000000");
}

#[test]
fn a_table_without_all_its_segments_is_ignored_with_a_warning() {
    let frames = transfer();
    assert!(warnings(&frames[1..]).contains("line 2: path_record: ignored"));
    assert_eq!(mads(text(&frames[1..])), mads(text(&frames))[1..]);
}

#[test]
fn segments_of_an_earlier_transfer_are_not_held_against_a_table() {
    let mut frames = transfer();
    edit_first_segment(&mut frames);
    frames[2]["reassembly"]["first_frame"] = 20.into();
    assert!(warnings(&frames).contains("path_record: ignored"));
}

#[test]
fn a_message_with_no_layout_that_differs_from_its_segments_gets_a_warning() {
    let mad = json!({"mgmt_class": "SubnAdm", "attr_id": 0x7777, "data": "01".repeat(500)});
    let mut frames = read_back(&json!({"mad": mad}).to_string());
    assert_eq!(warnings(&frames), "");
    frames[2]["reassembly"]["data"] = "02".repeat(500).into();
    assert!(warnings(&frames).contains("line 3: reassembly.data: ignored"));
}
