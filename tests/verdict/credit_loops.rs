//! Cycles of links that wait for each other.

use std::io::Write;

use mad_codec::ib::sa::PathRecord;
use mad_codec::ib::smp::{
    LinearForwardingTable, NodeInfo, PortInfo, PortState, SlToVlMappingTable,
};
use mad_codec::{Lid, Mad, Method, Protocol};

use super::Report;
use crate::fabric::script::{SECOND, Script, host, port, switch};
use crate::support::{MADDUMP, ibsim};

const SIZE: u8 = 4;
const ONWARD: u8 = 2;
const BACK: u8 = 3;

/// The route to a switch of the ring.
fn place(index: u8) -> String {
    format!("0,1{}", ",2".repeat(index.into()))
}

/// Host `index` has this LID and the next.
fn lid(index: u8) -> u16 {
    2 + 2 * u16::from(index)
}

/// Four switches with a host on port 1 of each. `way` gives the exit from a switch to another's LID.
pub fn ring(way: impl Fn(u8, u8, u16) -> u8) -> Script {
    let mut script = Script::default();
    let add_host = |script: &mut Script, place: &str, index: u8| {
        script.node(place, &host(0x100 + 2 * u64::from(index)), &format!("h{index}"), lid(index));
        script.port(place, 0, &PortInfo { lmc: 1, ..port(lid(index), PortState::Active) });
    };
    let info =
        |index: u8, entry| NodeInfo { num_ports: 3, ..switch(0x50 + u64::from(index), entry) };
    add_host(&mut script, "0", 0);
    for index in 0..SIZE {
        let entry = if index == 0 { 1 } else { BACK };
        script.node(
            &place(index),
            &info(index, entry),
            &format!("s{index}"),
            20 + u16::from(index),
        );
        if index > 0 {
            add_host(&mut script, &format!("{},1", place(index)), index);
        }
    }
    script.get(&place(SIZE), 0, &info(0, BACK));
    // The tables are read as a tool would, so that no sweep is left unfinished.
    (0..SIZE).for_each(|from| read_table(&mut script, from, &way));
    script.time += 3 * SECOND;
    script
}

fn read_table(script: &mut Script, from: u8, way: &dyn Fn(u8, u8, u16) -> u8) {
    let mut ports = [255; 64];
    for to in 0..SIZE {
        for lid in [lid(to), lid(to) + 1] {
            ports[usize::from(lid)] = if to == from { 1 } else { way(from, to, lid) };
        }
        // No host uses the ways to switches, which always form a cycle.
        ports[20 + usize::from(to)] = if to == from { 0 } else { ONWARD };
    }
    script.get(&place(from), 0, &LinearForwardingTable { ports });
}

/// Never crosses the link from the last switch to the first.
pub fn along_a_line(from: u8, to: u8, _: u16) -> u8 {
    if to > from { ONWARD } else { BACK }
}

fn one_way_ring() -> Script {
    ring(|_, _, _| ONWARD)
}

fn set_maps(script: &mut Script, vls: [u8; 16]) {
    const ALL_PORTS: u32 = 0x3_0000;
    let map = SlToVlMappingTable { vls };
    (0..SIZE).for_each(|index| script.set(&place(index), ALL_PORTS, &map, &map));
}

fn lane_per_level() -> [u8; 16] {
    std::array::from_fn(|level| level as u8 % 8)
}

fn give_paths(script: &mut Script, level: impl Fn(u8, u8) -> u8) {
    for (from, to) in (0..SIZE).flat_map(|from| (0..SIZE).map(move |to| (from, to))) {
        let (slid, sl) = (Lid(lid(from)), level(from, to));
        let path = |dlid| PathRecord { slid, dlid: Lid(dlid), sl, ..PathRecord::default() };
        script.table(&[path(lid(to)), path(lid(to) + 1)]);
    }
}

fn outcome(script: &Script) -> String {
    Report::of(script.capture()).outcome("credit_loop").into()
}

#[test]
fn the_loop_that_ibdmchk_finds_is_found() {
    let report = Report::of_case("ring-credit-loop");
    assert_eq!(report.causes(), ["credit_loop"]);
    let ports = report.targets("credit_loop");
    assert!(ports.len() == 6 && ports.iter().all(|port| port.ends_with("[3]")), "{ports:?}");
}

#[test]
fn only_paths_between_hosts_count_but_to_all_their_lids() {
    assert_eq!(outcome(&ring(along_a_line)), "passed");
    let second_lids =
        ring(|from, to, lid| if lid % 2 == 1 { ONWARD } else { along_a_line(from, to, lid) });
    let report = Report::of(second_lids.capture());
    assert_eq!(report.targets("credit_loop"), ["s0[2]", "s1[2]", "s2[2]", "s3[2]"]);
}

#[test]
fn a_ring_that_is_open_has_no_loop() {
    let mut script = one_way_ring();
    script.port(&place(SIZE - 1), ONWARD.into(), &port(0, PortState::Down));
    assert_eq!(outcome(&script), "no_data", "the tables are from before the fall");
    (0..SIZE).for_each(|from| read_table(&mut script, from, &|_, _, _| ONWARD));
    assert_eq!(outcome(&script), "passed");
}

#[test]
fn tables_that_are_partly_known_or_being_rewritten_give_no_data() {
    let mut unread_block = one_way_ring();
    unread_block.port("0", 0, &port(64, PortState::Active));
    assert_eq!(outcome(&unread_block), "no_data");

    let mut rewritten = one_way_ring();
    rewritten.get("0", 0, &host(0x100));
    let as_it_is = port(20, PortState::Active);
    rewritten.set(&place(0), 0, &port(20, PortState::NoChange), &as_it_is);
    assert_eq!(outcome(&rewritten), "failed");
    rewritten.routes(&place(0), &[255, 255, 1, 1, 2, 2, 2, 2, 2, 2]);
    assert_eq!(outcome(&rewritten), "no_data");
}

#[test]
fn adaptive_routing_gives_no_data_but_a_probe_for_it_does_not() {
    for (method, id, expected) in
        [(Method::Set, 0xff23, "no_data"), (Method::Get, 0xff20, "failed")]
    {
        let mut script = one_way_ring();
        let request = script.ask(&place(0), Mad::new(Protocol::Subn, method, id));
        script.send(&place(0), &request.response());
        assert_eq!(outcome(&script), expected);
    }
}

#[test]
fn a_sign_of_several_levels_gives_no_data_and_says_why() {
    let mut to_manager = one_way_ring();
    to_manager.port(&place(1), 0, &PortInfo { master_sm_sl: 1, ..port(21, PortState::Active) });
    let mut with_qos = one_way_ring();
    set_maps(&mut with_qos, lane_per_level());
    let mut ignored = one_way_ring();
    let kept = port(21, PortState::Active);
    ignored.set(&place(1), 0, &PortInfo { master_sm_sl: 1, ..kept }, &kept);
    for script in [to_manager, with_qos, ignored] {
        let report = Report::of(script.capture());
        report.assert_healthy();
        assert_eq!(report.outcome("credit_loop"), "no_data");
        assert_eq!(report.finding("credit_loop")["severity"], "note");
    }
}

#[test]
fn known_levels_and_maps_decide() {
    let with = |maps: Option<[u8; 16]>, level: fn(u8, u8) -> u8| {
        let mut script = one_way_ring();
        maps.into_iter().for_each(|vls| set_maps(&mut script, vls));
        give_paths(&mut script, level);
        outcome(&script)
    };
    assert_eq!(with(Some(lane_per_level()), |_, to| to), "passed");
    assert_eq!(with(Some(lane_per_level()), |_, _| 3), "failed");
    // Levels 0 and 8 share a lane.
    assert_eq!(with(Some(lane_per_level()), |_, to| [0, 1, 8, 2][usize::from(to)]), "failed");
    assert_eq!(with(Some([0; 16]), |_, to| to), "failed");
    assert_eq!(with(None, |_, to| to), "no_data");
}

/// On a ring of six, ibdmchk finds a loop in the routes of minhop, and none in those of updn.
#[test]
#[ignore = "needs ibsim and opensm"]
fn the_engines_of_opensm_on_a_ring() {
    let mut topology = tempfile::NamedTempFile::new().unwrap();
    for (index, next, last) in (0..6).map(|index| (index, (index + 1) % 6, (index + 5) % 6)) {
        let text = format!(
            "Hca 1 \"h{index}\"\n[1] \"s{index}\"[1]\n\nSwitch 3 \"s{index}\"\n[1] \"h{index}\"[1]\n[2] \"s{next}\"[3]\n[3] \"s{last}\"[2]\n\n"
        );
        topology.write_all(text.as_bytes()).unwrap();
    }
    for (engine, expected) in [("minhop", "failed"), ("updn", "passed"), ("dfsssp", "no_data")] {
        let fabric = ibsim::Fabric::start(topology.path());
        std::fs::write(fabric.path("roots"), "0x200000\n").unwrap();
        let mut command = fabric.command("h0", "timeout");
        command.args(["60", MADDUMP, "record", "-w", "ring.pcap", "--"]).args(ibsim::OPENSM);
        command.args(["--sweep", "3600", "--once", "-R", engine, "-a", "roots"]);
        assert!(command.output().unwrap().status.success());
        let report = Report::of(std::fs::read(fabric.path("ring.pcap")).unwrap());
        assert_eq!(report.outcome("credit_loop"), expected, "{engine}");
    }
}
