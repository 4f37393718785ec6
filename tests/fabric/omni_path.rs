//! Omni-Path's own forms: Aggregates, several ports or blocks in a MAD, and neighbours in PortInfo.

use mad_codec::ib::smp::{NodeType, PortState};
use mad_codec::opa::common::{OpaLinkSpeeds, OpaLinkWidths};
use mad_codec::opa::sa::{OpaNodeRecord, OpaPortInfoRecord};
use mad_codec::opa::smp::{
    OpaAggregate, OpaLinearForwardingTable, OpaNodeDescription, OpaNodeInfo, OpaPortInfo,
    OpaPortStateInfo,
};
use mad_codec::{Attribute, ClassHeader, Guid, Layout, Mad, Method, OpaLid, Protocol};
use serde_json::json;

use super::script::{Script, block, text};
use super::{events, named};

fn node(guid: u64, node_type: NodeType, local_port_num: u8) -> OpaNodeInfo {
    let num_ports = if node_type == NodeType::Switch { 48 } else { 1 };
    let (node_guid, port_guid) = (Guid(guid), Guid(guid));
    OpaNodeInfo { node_type, num_ports, node_guid, port_guid, local_port_num, ..Default::default() }
}

fn port(lid: u32) -> OpaPortInfo {
    OpaPortInfo {
        lid: OpaLid(lid),
        port_state: PortState::Active,
        link_width_active: OpaLinkWidths::X4,
        link_speed_active: OpaLinkSpeeds::G25,
        ..Default::default()
    }
}

fn member<A: Attribute>(attr_mod: u32, attribute: &A) -> OpaAggregate {
    let mut data = attribute.encode().unwrap();
    data.resize(data.len().next_multiple_of(8), 0);
    OpaAggregate {
        attr_id: A::ID,
        length: (data.len() / 8) as u8,
        attr_mod,
        data,
        ..Default::default()
    }
}

/// A request with several blocks, and a response with the same.
fn exchange<A: Attribute + Layout>(
    script: &mut Script,
    place: &str,
    method: Method,
    modifier: u32,
    blocks: &[A],
) {
    let request = Mad::new(Protocol::OpaSubn, method, A::ID).with_modifier(modifier);
    let request = script.ask(place, request.with_records(blocks).unwrap());
    script.send(place, &request.response());
}

fn discover(script: &mut Script, place: &str, info: &OpaNodeInfo, name: &str, lid: u32) {
    let description = OpaNodeDescription { description: text(name) };
    let members = [member(0, info), member(0, &description), member(1 << 24, &port(lid))];
    exchange(script, place, Method::Get, 3, &members);
}

/// alpha (LID 1) and beta (70) on ports 1 and 2 of a switch (2).
fn fabric() -> Script {
    let mut script = Script::default();
    discover(&mut script, "0", &node(0xa0, NodeType::Ca, 1), "alpha", 1);
    discover(&mut script, "0,1", &node(0x50, NodeType::Switch, 1), "switch", 2);
    exchange(&mut script, "0,1", Method::Get, 2 << 24 | 1, &[port(0), port(0)]);
    discover(&mut script, "0,1,2", &node(0xb0, NodeType::Ca, 1), "beta", 70);
    let blocks = [block(&[255, 1, 0]), block(&[255, 255, 255, 255, 255, 255, 2])];
    exchange(
        &mut script,
        "lid 2",
        Method::Set,
        2 << 24,
        &blocks.map(|ports| OpaLinearForwardingTable { ports }),
    );
    script
}

#[test]
fn aggregates_and_blocks_give_a_fabric() {
    let script = fabric();
    assert_eq!(script.end("alpha beta"), "arrived");
    assert!(script.run("topology -").ok().contains("# \"beta\" lid 70 4x25G"));
    assert_eq!(events(&script.changes(), "sweep")[0]["kind"], "full");
}

#[test]
fn a_set_of_several_ports_alters_each() {
    let mut script = fabric();
    let ports = [port(0), OpaPortInfo { vl_high_limit: 7, ..port(0) }];
    exchange(&mut script, "lid 2", Method::Set, 2 << 24 | 1 << 9 | 1, &ports);
    let lines = script.changes();
    let set = *events(&lines, "set").last().unwrap();
    assert_eq!(set["selector"], "port 2");
    assert_eq!(set["changes"], json!([{ "field": "vl_high_limit", "old": "0", "new": "7" }]));
}

#[test]
fn port_state_info_shows_lost_lanes_and_lost_links() {
    let mut script = fabric();
    let state = |port_state, link_width_downgrade_tx_active| OpaPortStateInfo {
        port_state,
        link_width_downgrade_tx_active,
        ..Default::default()
    };
    let states =
        [state(PortState::Active, OpaLinkWidths::X3), state(PortState::Down, OpaLinkWidths(0))];
    exchange(&mut script, "lid 2", Method::Get, 2 << 24 | 1, &states);
    let lines = script.changes();
    assert_eq!(events(&lines, "rate")[0]["new"], "3x25G");
    assert_eq!(named(&lines, "unreachable"), ["beta"]);
}

#[test]
fn a_route_can_start_at_a_lid() {
    let mut script = fabric();
    let mut request = Mad::get::<OpaNodeInfo>().along("0,7".parse().unwrap());
    let ClassHeader::OpaDirectedSmp(header) = &mut request.class_header else { unreachable!() };
    header.dr_slid = OpaLid(1);
    script.send("lid 2", &request);
    script.send("lid 2", &request.response().with_body(&node(0xc0, NodeType::Ca, 1)).unwrap());
    assert!(script.run("topology - --node switch").ok().contains("[7]\t\"H-00000000000000c0\"[1]"));
}

#[test]
fn port_info_records_name_the_neighbour() {
    let mut script = Script::default();
    let nodes = [(0x1_0001, node(0xa0, NodeType::Ca, 1)), (2, node(0x50, NodeType::Switch, 0))];
    script.table(&nodes.map(|(lid, node_info)| OpaNodeRecord {
        lid: OpaLid(lid),
        node_info,
        ..Default::default()
    }));
    let port_info =
        OpaPortInfo { neighbor_node_guid: Guid(0x50), neighbor_port_num: 30, ..port(0x1_0001) };
    script.table(&[OpaPortInfoRecord {
        endport_lid: OpaLid(0x1_0001),
        port_num: 1,
        port_info,
        ..Default::default()
    }]);
    let text = script.run("topology -").ok();
    assert!(text.contains("\"S-0000000000000050\"[30]\t\t# lid 65537 lmc 0"), "{text}");
}
