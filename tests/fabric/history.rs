//! What changes from one sweep to the next.

use mad_codec::ib::sa::{LinearForwardingTableRecord, LinkRecord, NodeRecord};
use mad_codec::ib::smp::{
    CapabilityMask, ExtendedSpeeds, LinearForwardingTable, LinkWidths, MlnxExtendedPortInfo,
    MlnxSpeeds, NodeDescription, NodeInfo, PortInfo, PortState, SlToVlMappingTable, SwitchInfo,
};
use mad_codec::{Guid, Key, Lid, Mad, Status};
use serde_json::json;

use super::script::{SECOND, Script, block, host, port, switch, text};
use super::{events, named};
use crate::support::maddump_with_input;

#[test]
fn a_set_lists_what_it_altered_and_hides_keys() {
    let mut script = Script::small();
    let asked = PortInfo { m_key: Key(0x5ec2e7), ..port(9, PortState::NoChange) };
    let got = PortInfo { port_state: PortState::Active, m_key_violations: 4, ..asked };
    script.set("0,1,2", 1, &asked, &got);
    let lines = script.changes();
    let set = *events(&lines, "set").last().unwrap();
    assert_eq!((&set["sender"]["name"], &set["node"]["name"]), (&json!("alpha"), &json!("beta")));
    let changes = json!([
        { "field": "m_key", "old": "0x0000000000000000", "new": "(hidden)" },
        { "field": "lid", "old": "3", "new": "9" },
    ]);
    assert_eq!(set["changes"], changes);
    for line in ["changes -", "changes - -V"] {
        assert!(!script.run(line).ok().contains("5ec2e7"));
        assert!(script.run(&format!("{line} -K")).ok().contains("5ec2e7"));
    }
}

#[test]
fn a_refused_or_unanswered_set_changes_nothing() {
    let mut script = Script::small();
    let set = Mad::set(&port(9, PortState::NoChange)).unwrap().with_modifier(1);
    script.ask("0,1,2", set.clone());
    let request = script.ask("0,1,2", set);
    script.send("0,1,2", &request.response().with_status(Status(0x1c)));
    let lines = script.changes();
    let refused = events(&lines, "set_refused");
    assert_eq!(refused[0]["changes"], json!([{ "field": "lid", "old": "3", "new": "9" }]));
    assert_eq!(script.end("alpha beta"), "arrived");
}

#[test]
fn a_table_entry_is_named_by_its_index() {
    let mut script = Script::small();
    let table =
        |vl| SlToVlMappingTable { vls: std::array::from_fn(|sl| if sl == 5 { vl } else { 0 }) };
    script.get("0,1", 0x0203, &table(1));
    script.set("0,1", 0x0203, &table(2), &table(2));
    script.routes("0,1", &[255, 1, 0, 4]);
    let detail = script.run("changes - -V").ok();
    assert!(
        detail.contains("at switch input port 2, output port 3 by alpha: vls[SL 5] 1 → 2"),
        "{detail}"
    );
    assert!(detail.contains("ports[LID 3] 2 → 4"), "{detail}");

    // After a Set for all ports, the value of one port is no longer known.
    script.set("0,1", 0x3_0000, &table(3), &table(3));
    script.set("0,1", 0x0203, &table(4), &table(4));
    assert_eq!(events(&script.changes(), "set").last().unwrap()["changes"][0]["old"], json!(null));
}

#[test]
fn a_lost_link_cuts_off_all_that_is_behind_it() {
    let mut script = Script::small();
    script.node("0,1,3", &switch(0x60, 1), "far", 4);
    script.node("0,1,3,2", &host(0xc0), "gamma", 5);
    script.routes("0,1", &[255, 1, 0, 2, 3, 3]);
    script.sweep();
    script.port("0,1", 3, &port(0, PortState::Down));
    let lost_at = script.frame();
    let lines = script.changes();
    assert_eq!(named(&lines, "unreachable"), ["far", "gamma"]);
    assert!(events(&lines, "unreachable").iter().all(|outage| outage["frame"] == lost_at));
    assert_eq!(script.topology()["nodes"].as_array().unwrap().len(), 3);

    script.sweep();
    script.get("0,1,3", 0, &switch(0x60, 1));
    assert_eq!(named(&script.changes(), "reachable"), ["far", "gamma"]);
}

#[test]
fn a_switch_whose_way_to_the_local_port_is_unknown_is_not_cut_off() {
    let mut script = Script::small();
    script.node("0,1,5,5", &switch(0x60, 1), "far", 4);
    script.node("0,1,5,5,2", &host(0xc0), "gamma", 5);
    script.routes("0,1", &[255, 1, 0, 2, 5, 5]);
    script.port("lid 4", 2, &port(0, PortState::Down));
    let lines = script.changes();
    assert_eq!(events(&lines, "link_lost").len(), 1);
    assert!(events(&lines, "unreachable").is_empty());
}

#[test]
fn a_host_with_a_second_link_stays_when_a_switch_is_cut_off() {
    let mut script = Script::small();
    let entered_by = |local_port_num: u8| NodeInfo {
        num_ports: 2,
        local_port_num,
        ..host(0xc0 + u64::from(local_port_num))
    };
    script.get("0,1,3", 0, &switch(0x60, 1));
    for (route, number) in [("0,1,4", 1), ("0,1,3,4", 2)] {
        script.get(route, 0, &NodeInfo { node_guid: Guid(0xc0), ..entered_by(number) });
    }
    script.port("0,1", 3, &port(0, PortState::Down));
    let text = script.run("topology -").ok();
    assert!(text.contains("H-00000000000000c0") && !text.contains("S-0000000000000060"), "{text}");
    assert_eq!(script.topology()["links"].as_array().unwrap().len(), 3);
}

#[test]
fn a_moved_cable_or_a_replaced_host_is_no_duplicate() {
    let mut script = Script::small();
    script.sweep_to_switch();
    script.node("0,1,4", &host(0xb0), "beta", 3);
    script.sweep_to_switch();
    script.node("0,1,4", &host(0xc0), "gamma", 3);
    let lines = script.changes();
    assert!(events(&lines, "contradiction").is_empty());
    assert_eq!(events(&lines, "link_lost").len(), 2);
    assert!(script.run("topology - --node 3").ok().contains("gamma"));
}

#[test]
fn a_route_that_is_dropped_makes_its_node_unreachable() {
    let mut script = Script::small();
    script.sweep();
    script.routes("0,1", &[255, 1, 0, 255]);
    let lines = script.changes();
    assert_eq!(events(&lines, "routes_lost")[0]["lids"], json!([3]));
    assert_eq!(named(&lines, "unreachable"), ["beta"]);

    let mut script = Script::small();
    let info = SwitchInfo { linear_fdb_top: Lid(2), ..SwitchInfo::default() };
    script.set("0,1", 0, &info, &info);
    assert_eq!(script.end("1 3"), "no_route");
}

#[test]
fn a_trace_says_where_it_loops_or_goes_astray() {
    let mut script = Script::small();
    script.node("0,1,3", &switch(0x60, 1), "far", 4);
    script.routes("0,1", &[255, 1, 0, 3, 3, 2, 7]);
    assert_eq!(script.end("1 3"), "unknown_route");
    assert_eq!(script.end("1 5"), "misdelivered");
    assert_eq!(script.end("1 6"), "unknown_link");
    script.routes("0,1,3", &[255, 1, 1, 1, 0]);
    let text = script.run("trace - 1 3").ok();
    assert!(text.ends_with("(beta) ends here: the route loops back to switch switch\n"), "{text}");
    assert_eq!(text.lines().count(), 5);
}

#[test]
fn every_lid_of_an_lmc_range_leads_to_its_port() {
    let mut script = Script::small();
    script.port("0,1,2", 1, &PortInfo { lmc: 1, ..port(4, PortState::Active) });
    script.routes("0,1", &[255, 1, 0, 255, 2, 2]);
    assert!(script.run("trace - 1 5").ok().ends_with("lid 4-5 \"beta\"\n"));
}

#[test]
fn rates_follow_the_capabilities_of_port_0() {
    let rate = |script: &Script| {
        script.run("topology - --node switch").ok().rsplit(' ').next().unwrap().trim().to_owned()
    };
    let mut script = Script::small();
    let edr = PortInfo { link_speed_ext_active: ExtendedSpeeds::EDR, ..port(0, PortState::Active) };
    script.port("0,1", 2, &edr);
    assert_eq!(rate(&script), "4xQDR");
    script.get(
        "0,1",
        2,
        &MlnxExtendedPortInfo { link_speed_active: MlnxSpeeds::FDR10, ..Default::default() },
    );
    assert_eq!(rate(&script), "4xFDR10");
    let capable =
        PortInfo { capability_mask: CapabilityMask::EXTENDED_SPEEDS, ..port(2, PortState::Active) };
    script.port("0,1", 0, &capable);
    script.port("0,1", 2, &edr);
    script.port("0,1", 2, &PortInfo { link_width_active: LinkWidths::X1, ..edr });
    assert_eq!(rate(&script), "1xEDR");
    assert_eq!(events(&script.changes(), "rate").last().unwrap()["old"], "4xEDR");
}

#[test]
fn sweeps_that_change_nothing_share_an_entry_and_routing_may_pause() {
    let mut script = Script::default();
    script.sweep();
    script.time += 20 * SECOND;
    script.routes("0,1", &[255, 1, 0, 2]);
    for _ in 0..50 {
        script.time += 10 * SECOND;
        script.get("0,1", 0, &SwitchInfo { linear_fdb_top: Lid(3), ..SwitchInfo::default() });
    }
    let lines = script.changes();
    let sweeps = events(&lines, "sweep");
    let kinds: Vec<_> = sweeps.iter().map(|sweep| json!([sweep["kind"], sweep["count"]])).collect();
    assert_eq!(kinds, [json!(["full", 1]), json!(["light", 50])]);
    assert_eq!(sweeps[0]["phases"][1]["phase"], "routing");
    assert!(sweeps[0]["phases"][1]["duration"].as_f64() > Some(20.0));
}

#[test]
fn what_a_route_said_before_its_node_was_known_is_kept() {
    let mut script = Script::default();
    script.routes("0,1", &[255, 1, 0, 2]);
    script.sweep();
    assert_eq!(script.end("1 3"), "arrived");
}

#[test]
fn sa_records_give_a_fabric_in_any_order() {
    let mut script = Script::default();
    let link = |from, from_port, to_port, to| LinkRecord {
        from_lid: Lid(from),
        from_port,
        to_port,
        to_lid: Lid(to),
    };
    script.table(&[link(1, 1, 1, 2), link(2, 2, 1, 3)]);
    let linear_forwarding_table = LinearForwardingTable { ports: block(&[255, 1, 0, 2]) };
    script.table(&[LinearForwardingTableRecord {
        lid: Lid(2),
        linear_forwarding_table,
        ..Default::default()
    }]);
    for (lid, node_info, name) in
        [(1, host(0xa0), "alpha"), (2, switch(0x50, 0), "switch"), (3, host(0xb0), "beta")]
    {
        let node_description = NodeDescription { description: text(name) };
        script.table(&[NodeRecord {
            lid: Lid(lid),
            node_info,
            node_description,
            ..Default::default()
        }]);
    }
    assert_eq!(script.run("trace - alpha beta").ok(), Script::small().run("trace - 1 3").ok());
}

#[test]
fn two_captures_show_how_their_fabrics_differ() {
    let earlier = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&earlier, Script::small().capture()).unwrap();
    let compare = |later: &Script, format| {
        let args = ["changes", earlier.path().to_str().unwrap(), "-", "-T", format];
        maddump_with_input(args, later.capture()).ok()
    };
    assert!(compare(&Script::small(), "text").starts_with("The fabrics agree"));

    let mut later = Script::default();
    later.sweep_to_switch();
    later.get("0,1", 0, &NodeInfo { revision: 2, ..switch(0x50, 1) });
    later.port(
        "0,1",
        1,
        &PortInfo {
            vl_high_limit: 4,
            link_width_active: LinkWidths::X1,
            ..port(0, PortState::Active)
        },
    );
    later.node("0,1,3", &host(0xc0), "gamma", 4);
    later.routes("0,1", &[255, 1, 0, 255, 3]);
    insta::assert_snapshot!(compare(&later, "text") + "\n" + &compare(&later, "json"));
}
