//! Virtual ports in the fabric model. Each finding has a case where it must fire, and a near miss.

mod addresses;
mod delivery;
mod groups;

use mad_codec::ib::nvidia::{MlnxVPortInfo, MlnxVPortState, MlnxVirtualizationInfo};
use mad_codec::ib::pm::PortCounters;
use mad_codec::ib::smp::{LinearForwardingTable, PortState};
use mad_codec::{Guid, Lid, Mad};
use serde_json::{Value, json};

use crate::fabric::fat_tree::*;
use crate::fabric::script::{SECOND, Script};
use crate::verdict::Report;

/// The first virtual port of `h5`, which most tests are about.
const GUID: u64 = 0x9501;
const GUID_TEXT: &str = "0x0000000000009501";
const LID: u16 = 30;

fn guest(guid: u64, lid: u16) -> MlnxVPortInfo {
    MlnxVPortInfo {
        vport_state: PortState::Active,
        lid_required: true,
        vport_lid: Lid(lid),
        port_guid: Guid(guid),
        ..MlnxVPortInfo::default()
    }
}

fn in_state(vport_state: PortState) -> MlnxVPortInfo {
    MlnxVPortInfo { vport_state, ..guest(GUID, LID) }
}

/// The model must not care where in the modifier the index is.
fn modifier(index: u32) -> u32 {
    index << 11
}

fn read(script: &mut Script, host: u8, index: u32, info: &MlnxVPortInfo) {
    script.get(&host_place(host), modifier(index), info);
}

fn write(script: &mut Script, host: u8, index: u32, info: &MlnxVPortInfo) {
    script.set(&host_place(host), modifier(index), info, info);
}

/// Shows that these of a host's first eight virtual ports are up, and the others down.
fn read_states(script: &mut Script, host: u8, up: &[usize]) {
    let info = MlnxVirtualizationInfo { enabled: true, vport_index_top: 7, ..Default::default() };
    let state = |index| if up.contains(&index) { PortState::Active } else { PortState::Down };
    script.get(&host_place(host), 0, &info);
    script.get(&host_place(host), 0, &MlnxVPortState { states: std::array::from_fn(state) });
}

/// Reads the tables, in which LIDs 30 to 45 go the way of `h5`, as `edit` leaves them.
fn route(script: &mut Script, edit: impl Fn(u8, &mut [u8; 64])) {
    for switch in 0..LEAVES + 2 {
        let mut ports = sound_table(switch);
        let exit = ports[host_lid(5)];
        ports[30..46].fill(exit);
        edit(switch, &mut ports);
        script.get(&place(switch), 0, &LinearForwardingTable { ports });
    }
}

fn unrouted() -> Script {
    let mut script = discovery();
    read(&mut script, 5, 1, &guest(GUID, LID));
    script
}

fn fabric() -> Script {
    let mut script = unrouted();
    route(&mut script, |_, _| {});
    script
}

fn report(script: &Script) -> Report {
    Report::of(script.capture())
}

fn trace(script: &Script, ends: &str) -> Value {
    script.run(&format!("trace - {ends} -T json")).json_lines().remove(0)
}

fn of_h5(script: &Script) -> Value {
    let topology = script.topology();
    let node = topology["nodes"].as_array().unwrap().iter().find(|it| it["name"] == "h5");
    node.unwrap()["ports"][0]["virtual_ports"].clone()
}

#[test]
fn a_trace_ends_at_the_physical_port_and_names_the_virtual_one() {
    let script = fabric();
    let expected = json!({ "guid": GUID_TEXT, "lid": LID, "state": "Active", "modifier": 0x800 });
    for to in ["30", GUID_TEXT] {
        let path = trace(&script, &format!("h0 {to}"));
        assert_eq!((&path["end"], &path["to_lid"]), (&json!("arrived"), &json!(LID)));
        assert_eq!(path["hops"][3]["to"]["name"], "h5");
        assert_eq!(path["virtual_port"], expected);
    }
    let text = script.run("trace - h0 30").ok();
    let last = format!("LID 30 belongs to virtual port {GUID_TEXT} there, which is Active\n");
    assert!(text.ends_with(&last), "{text}");
    assert_eq!(of_h5(&script), json!([expected]));

    assert_eq!(trace(&script, "30 h0")["from"]["name"], "h5");
    assert_eq!(trace(&script, "h0 h5")["virtual_port"], Value::Null);
    assert_eq!(script.end("h0 31"), "misdelivered");
}

#[test]
fn one_that_shares_a_lid_has_none_of_its_own() {
    let mut script = fabric();
    read(&mut script, 5, 2, &MlnxVPortInfo { lid_required: false, ..guest(0x9502, 31) });
    assert_eq!(script.end("h0 31"), "misdelivered");
    assert_eq!(trace(&script, "h0 0x0000000000009502")["to_lid"], host_lid(5));
}

#[test]
fn listings_and_tables_name_its_host() {
    let mut script = fabric();
    for lid in [30, 31] {
        script.ask(&format!("lid {lid}"), Mad::get::<PortCounters>());
    }
    let listing = script.run("--names -").ok();
    let [other, own] = listing.lines().rev().take(2).collect::<Vec<_>>()[..] else { panic!() };
    assert!(own.contains("h5") && !other.contains("h5"), "{own}\n{other}");

    let table = script.run("show routes - --node s1").ok();
    let line = format!("0x001e 002 : (Virtual port portguid {GUID_TEXT}: 'h5')");
    assert!(table.contains(&line), "{table}");
}

#[test]
fn an_earlier_capture_names_its_host_too() {
    let earlier = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&earlier, fabric().capture()).unwrap();
    let last_line = |mut script: Script| {
        script.ask("lid 30", Mad::get::<PortCounters>());
        let listing = script.run(&format!("--names - --fabric {}", earlier.path().display())).ok();
        listing.lines().last().unwrap().to_owned()
    };
    assert!(last_line(discovery()).contains("h5"));
    let mut since_down = fabric();
    read(&mut since_down, 5, 1, &in_state(PortState::Down));
    assert!(!last_line(since_down).contains("h5"));
}

#[test]
fn a_finding_names_its_host_for_as_long_as_it_has_the_lid() {
    let ignored_at = |state| {
        let mut script = fabric();
        read(&mut script, 5, 1, &in_state(state));
        script.ask("lid 30", Mad::get::<PortCounters>());
        script.time += 60 * SECOND;
        script.describe("lid 20", "s0");
        report(&script).targets("unanswered")
    };
    assert_eq!(ignored_at(PortState::Active), ["h5"]);
    assert_eq!(ignored_at(PortState::Down), ["LID 30"]);
}

#[test]
fn going_down_gives_up_the_lid() {
    let after = |step: fn(&mut Script)| {
        let mut script = fabric();
        step(&mut script);
        (script.end("h0 30"), of_h5(&script)[0]["state"].clone())
    };
    let (gone, there) =
        (("misdelivered".into(), json!("Down")), ("arrived".into(), json!("Active")));
    assert_eq!(after(|it| read(it, 5, 1, &in_state(PortState::Down))), gone);
    assert_eq!(after(|it| read_states(it, 5, &[0])), gone);
    assert_eq!(after(|it| it.get(&host_place(5), 0, &MlnxVirtualizationInfo::default())), gone);

    assert_eq!(after(|it| read_states(it, 5, &[0, 1])), there);
    assert_eq!(after(|it| read_states(it, 6, &[0])), there);
    assert_eq!(after(|it| read(it, 5, 2, &in_state(PortState::Down))), there);
}

#[test]
fn when_one_of_several_goes_down_the_next_answers_tell_which() {
    let mut script = fabric();
    read(&mut script, 5, 2, &guest(0x9502, 31));
    read_states(&mut script, 5, &[0, 1, 2]);
    read_states(&mut script, 5, &[0, 2]);
    let states = |script: &Script| [0, 1].map(|at| of_h5(script)[at]["state"].clone());
    assert_eq!(states(&script), [Value::Null, Value::Null]);
    assert!(script.run("trace - h0 30").ok().ends_with("which may have gone down\n"));

    read(&mut script, 5, 2, &guest(0x9502, 31));
    assert_eq!(states(&script), ["Down", "Active"]);
    assert_eq!([script.end("h0 30"), script.end("h0 31")], ["misdelivered", "arrived"]);
}

#[test]
fn an_answer_at_its_lid_leaves_the_physical_ports_lid_alone() {
    let mut script = fabric();
    script.get("lid 30", 0, &host_info(5));
    assert_eq!(trace(&script, "h0 h5")["to_lid"], host_lid(5));
}

#[test]
fn each_has_its_own_settings() {
    let mut script = fabric();
    read(&mut script, 5, 2, &guest(0x9502, 31));
    write(&mut script, 5, 1, &guest(GUID, LID));
    let altered = |script: &Script| script.run("changes - -V").ok().contains("vport_lid");
    assert!(!altered(&script));
    write(&mut script, 5, 1, &guest(GUID, 32));
    assert!(altered(&script));
}

#[test]
fn there_is_a_limit_to_how_many_are_kept() {
    let mut script = discovery();
    (1..=2050).for_each(|index| read(&mut script, 5, index, &guest(0x9000 + u64::from(index), 0)));
    assert_eq!(of_h5(&script).as_array().unwrap().len(), 2048);
}
