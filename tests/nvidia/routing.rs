//! The routing attributes of NVIDIA's switches, read from bytes that are laid out by hand.

use mad_codec::ib::smp::SlToVlMappingTable;
use mad_codec::{Mad, MadView, Method, Protocol};
use serde_json::{Value, json};

use crate::support::{capture_of, maddump_with_input};

/// A response with `data` at these offsets.
fn smp(id: u16, modifier: u32, data: &[(usize, &[u8])]) -> Vec<u8> {
    let mut mad = Mad::new(Protocol::Subn, Method::GetResp, id);
    mad.header.attr_mod = modifier;
    let mut bytes = mad.encode().unwrap();
    for (offset, part) in data {
        bytes[64 + offset..][..part.len()].copy_from_slice(part);
    }
    bytes
}

fn json_of(mad: &[u8]) -> Value {
    maddump_with_input(["-T", "json", "-"], capture_of([mad])).json_lines().remove(0)
}

#[track_caller]
fn assert_says(mad: &[u8], parts: &[&str]) {
    let tree = maddump_with_input(["-V", "-"], capture_of([mad])).ok();
    parts.iter().for_each(|part| assert!(tree.contains(part), "no {part} in {tree}"));
}

#[test]
fn an_adaptive_route_has_a_state_a_port_and_a_group() {
    let mad = smp(0xff23, 0x0100_0002, &[(4, &[0x43, 17, 0x01, 0x02])]);
    let packet = json_of(&mad);
    assert_eq!(
        packet["mlnx_ar_linear_forwarding_table_sx"]["entries"][1],
        json!({ "state": 1, "table_number": 3, "static_port": 17, "group": 258 })
    );
    assert_eq!(
        (&packet["mad"]["attr_mod"], &packet["modifier"]),
        (&json!(0x0100_0002), &Value::Null)
    );
    assert_says(&mad, &["free port 17 group 258"]);
}

#[test]
fn named_bits_are_those_of_the_sources_constants() {
    assert_says(&smp(0xff24, 0, &[(17, &[0xd0])]), &["BTH_DEST_QP|DCETH_SRC_QP|DCETH_ISID"]);
    assert_says(&smp(0xffd0, 0, &[(12, &[0x48])]), &["ADJACENT_LID_INFO|NEXT_HOPS"]);
    assert_says(&smp(0xffbc, 0, &[(0, &[0x50])]), &["ARN|PASS_ON"]);
    assert_says(&smp(0xff87, 0, &[(0, &[0x02])]), &["odd ingress link down"]);
    let info = smp(0x0050, 0, &[(2, &[0x10, 0x02]), (6, &[0x04])]);
    assert_says(&info, &["PORT_RATE_LIMIT|INDEPENDENT_GRANULARITY", "1 Gb/s"]);
}

#[test]
fn the_modifier_picks_the_layout_of_a_lane_arbiter() {
    let arbiter = |modifier| {
        json_of(&smp(0x0051, modifier, &[(4, &[0x12, 0x34, 0x50, 0])]))["enh_port_vl_arbiter"]
            .take()
    };
    assert_eq!(arbiter(3)["vl_groups_arbiter"]["port_rate_limit"], 0x12345);
    assert_eq!(
        arbiter(0x4000_0003)["vl_arbiter"]["vls"][0],
        json!({ "share": 0x123, "rate": 0x45000 })
    );
}

#[test]
fn an_sl_to_vl_table_has_masks_and_still_decodes_as_the_plain_one() {
    let mad = smp(0x0017, 0, &[(0, &[0x01, 0x20]), (47, &[0x0a]), (63, &[0x20])]);
    assert_says(&mad, &["input ports 1,3", "output ports 5"]);
    let table: SlToVlMappingTable = MadView::new(&mad).unwrap().attribute().unwrap();
    assert_eq!(table.vls[..4], [0, 1, 2, 0]);
}

#[test]
fn scrub_hides_the_prefixes_in_a_routers_tables() {
    let prefix = [0xfe, 0xc0, 0x12, 0x34, 0x56, 0x78, 0x9a, 0xbc];
    let mads = [smp(0xffd1, 0, &[(0, &prefix), (8, &[9])]), smp(0xffd2, 0, &[(2, &prefix[6..])])];
    let scrubbed = maddump_with_input(["scrub", "-", "-w", "-"], capture_of(mads)).stdout;
    let packets = maddump_with_input(["-T", "json", "-"], scrubbed).json_lines();
    let hop = &packets[0]["mlnx_next_hop_table"]["entries"][0];
    assert_eq!(hop["weight"], 9);
    assert!(!hop["subnet_prefix"].as_str().unwrap().contains("56789abc"), "{hop}");
    assert_eq!(packets[1]["mlnx_adjacent_subnets_table"]["entries"][0]["subnet_id"], 0);
}
