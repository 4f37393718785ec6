//! JSON that release 0.1.0 wrote, before these MADs had their layouts, encodes to the same bytes.
//!
//! Each `stored/NAME.jsonl` is what that release made of the random MADs in `stored/NAME.hex`.

use crate::support::{maddump, maddump_with_input, root};
use std::fs;
use std::path::PathBuf;

fn stored() -> Vec<PathBuf> {
    let folder = fs::read_dir(root().join("tests/nvidia/stored")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let found: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "jsonl")).collect();
    assert!(!found.is_empty());
    found
}

fn assert_same_mads(encoded: &str, json: &std::path::Path) {
    let expected = fs::read_to_string(json.with_extension("hex")).unwrap();
    assert_eq!(encoded.lines().count(), expected.lines().count(), "{json:?}");
    for (index, (got, wanted)) in encoded.lines().zip(expected.lines()).enumerate() {
        assert_eq!(got, wanted, "{json:?}, line {}", index + 1);
    }
}

#[test]
fn stored_json_encodes_to_the_same_bytes() {
    for json in stored() {
        assert_same_mads(&maddump(["encode", "-T", "hex", json.to_str().unwrap()]).ok(), &json);
    }
}

#[test]
fn so_does_todays_json_of_the_same_mads() {
    for json in stored() {
        let capture = maddump(["encode", json.to_str().unwrap()]).stdout;
        let today = maddump_with_input(["-T", "json", "-"], &capture).ok();
        assert_same_mads(&maddump_with_input(["encode", "-T", "hex"], today).ok(), &json);
    }
}

/// As if trap 145 had once been known only as far as its LID.
#[test]
fn the_bytes_after_a_held_layout_that_has_grown_keep_their_place() {
    let encode = |details: &str| {
        let json = format!(
            r#"{{"mad":{{"mgmt_class":1}},"notice":{{"is_generic":1,"trap_number":145,
            "system_image_change":{details},"data_details":"{}"}}}}"#,
            "ab".repeat(50)
        );
        maddump_with_input(["encode", "-T", "hex"], json)
    };
    let mad = encode(r#"{"lid":7}"#).ok();
    assert_eq!(mad[2 * 74..2 * 128], format!("00000007{}", "ab".repeat(50)));
    let clash = encode(r#"{"system_image_guid":"0x1"}"#).fails_with(3);
    assert!(clash.contains("data_details"), "{clash}");
}
