//! The capture of Intel's Omni-Path programs, through the whole program.

mod values;

use crate::support::maddump;
use serde_json::Value;

const CAPTURE: &str = "corpus/omni-path/tools.pcap";

fn frames() -> Vec<Value> {
    let frames = maddump([CAPTURE, "-T", "json"]).json_lines();
    assert_eq!(frames.len(), 200);
    frames
}

#[test]
fn no_frame_has_a_problem_or_an_undecoded_attribute() {
    for frame in frames() {
        let number = &frame["frame"]["number"];
        assert_eq!(frame.get("problems"), None, "frame {number}");
        assert_eq!(frame["mad"].get("data"), None, "frame {number}");
    }
}

#[test]
fn summaries_have_the_telling_fields() {
    let frames = frames();
    for (number, words) in [
        (30, "block 349 3 blocks, first: LID 22336→22,22337→148"),
        (31, "NodeInfo; NodeDescription"),
        (32, "NodeInfo Switch 0x570db37a91ffea43 via port 63; NodeDescription"),
        (87, "port 25 VLs 1,7,15"),
        (94, "ERROR response too large"),
        (151, "LID 15328 port 34"),
        (192, "\"Nope\""),
        (195, "trap 257: bad P_Key from LID 1330242839 to LID 3237011872 key 0x06d47c97"),
    ] {
        let summary = frames[number - 1]["info"].as_str().unwrap();
        assert!(summary.contains(words), "frame {number}: {summary}");
    }
}

#[test]
fn a_filter_reaches_port_blocks_and_the_members_of_an_aggregate() {
    let numbers =
        |filter| maddump([CAPTURE, "-Y", filter, "-T", "fields", "-e", "frame.number"]).ok();
    assert_eq!(numbers("opa_aggregate.opa_switch_info.linear_fdb_top == 35528"), "66\n");
    assert_eq!(numbers("opa_data_port_counters.ports.port_number == 21"), "90\n");
}
