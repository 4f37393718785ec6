//! `dissect/examples/private_class.rs`: every command knows a class that a program adds.

use crate::support::{self, Run, capture_of, command, maddump_with_input, run};
use serde_json::json;

const KEY: &str = "5ec2e75ec2e75ec2";

/// A MAD of class 0x30 and attribute 0x10, laid out without the example's struct.
fn mad(method: &str, oui: &str, data: &str) -> String {
    let (tid, rmpp) = ("0000000000000007", "00".repeat(12));
    format!("{:0<512}", format!("013001{method}00000000{tid}0010000000000000{rmpp}00{oui}{data}"))
}

/// A Get, its response, and the same bytes from another vendor.
fn mads() -> [String; 3] {
    let fan = format!("{KEY}{}10022328", hex::encode("rear-2\0\0"));
    [mad("01", "123456", ""), mad("81", "123456", &fan), mad("81", "654321", &fan)]
}

pub fn capture() -> Vec<u8> {
    capture_of(mads().map(|mad| hex::decode(mad).unwrap()))
}

fn example(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    run(command(support::example("private_class")).args(arguments), input.as_ref())
}

#[test]
#[ignore = "builds an example"]
fn it_is_listed_and_filtered() {
    let listing = example(&["-"], capture()).ok();
    let lines: Vec<_> = listing.lines().collect();
    assert!(lines[1].contains("GetResp(FanStatus)"), "{listing}");
    assert!(lines[1].contains(r#""rear-2" Running Worn rpm 9000"#), "{listing}");
    assert!(lines[2].contains("GetResp(0x0010)"), "{listing}");

    let filter = "fan_status.state == Running && fan_status.alarms & Worn";
    let columns = ["-Y", filter, "-T", "fields", "-e", "frame.number", "-e", "fan_status.rpm", "-"];
    assert_eq!(example(&columns, capture()).ok(), "2\t9000\n");
    assert_eq!(example(&[&["-2"], &columns[..]].concat(), capture()).ok(), "2\t9000\n");
    maddump_with_input(columns, capture()).fails_with(2);
}

#[test]
#[ignore = "builds an example"]
fn its_key_is_hidden_and_scrubbed() {
    let tree = |options: &[&str], capture| {
        example(&[options, &["-V", "-Y", "fan_status", "-"]].concat(), capture).ok()
    };
    let hidden = tree(&[], capture());
    assert!(hidden.contains("fan_status.state: 1 (Running)") && !hidden.contains(KEY), "{hidden}");
    assert!(tree(&["-K"], capture()).contains(KEY));
    let scrubbed = tree(&["-K"], example(&["scrub", "-", "-w", "-"], capture()).stdout);
    assert!(scrubbed.contains("fan_status.rpm: 9000"), "{scrubbed}");
    assert!(!scrubbed.contains(KEY) && !scrubbed.contains("rear-2"), "{scrubbed}");
}

#[test]
#[ignore = "builds an example"]
fn it_goes_through_json_and_back() {
    let text = example(&["-T", "json", "-"], capture()).ok();
    let response: serde_json::Value = serde_json::from_str(text.lines().nth(1).unwrap()).unwrap();
    let key = format!("0x{KEY}");
    let fan = json!({"key": key, "slot": "rear-2", "state": 1, "alarms": 2, "rpm": 9000});
    assert_eq!(response["fan_status"], fan);
    assert_eq!(example(&["encode", "-T", "hex"], text).ok(), mads().join("\n") + "\n");

    let fan =
        json!({"key": key, "slot": "rear-2", "state": "Running", "alarms": "Worn", "rpm": 9000});
    let typed = json!({"mad": {"method": "GetResp", "tid": 7}, "fan_status": fan});
    assert_eq!(example(&["encode", "-T", "hex"], typed.to_string()).ok().trim(), mads()[1]);
}

#[test]
#[ignore = "builds an example"]
fn the_other_commands_know_it() {
    let says = |arguments: &[&str], input: &[u8], wanted: &str| {
        let text = example(arguments, input).ok();
        assert!(text.contains(wanted), "{arguments:?}: {text}");
    };
    let response = &mads()[1];
    says(&["decode", "-V"], response.as_bytes(), "fan_status.rpm: 9000");
    says(
        &["decode", "-V", "--as", "fan_status"],
        &response.as_bytes()[80..120],
        "fan_status.rpm: 9000",
    );
    says(&["fields", "fan_status"], b"", "Turns a minute.");
    says(&["explain", "fan_status.alarms", "3"], b"", "Hot");
    says(&["explain", "mad.attr_id", "0x10"], b"", "FanStatus");
    says(&["report", "-"], &capture(), "FanStatus");
    says(&["check", "-"], &capture(), "3 MADs");
}
