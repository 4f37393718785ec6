//! What the model answers with hindsight, and that no order of answers breaks it.

use crate::SCHEMA;
use std::io::Cursor;

use mad_codec::Mad;
use mad_codec::ib::smp::{NodeInfo, PortInfo, PortState};
use mad_dissect::source::Frames;
use mad_dissect::track::Tracker;
use mad_dissect::{Packet, link};
use mad_fabric::documents::{self as render, Marks, changes};
use mad_fabric::model::{Comparison, Fabric, Keys, Model, Target};
use proptest::prelude::*;

use super::script::{Script, host, port, switch};
use crate::support::corpus;

fn replay(capture: Vec<u8>) -> Fabric {
    replay_in(
        &[Model::Settings, Model::Refusals, Model::Links, Model::Events, Model::Sweeps],
        capture,
    )
}

pub fn replay_in(models: &[Model], capture: Vec<u8>) -> Fabric {
    let mut reader = Frames::new(
        mad_dissect::source::read(&crate::SCHEMA, "capture", Cursor::new(capture)).unwrap(),
    );
    let (mut tracker, mut fabric) = (Tracker::default(), Fabric::new(models));
    while let Some(frame) = reader.next_frame().unwrap() {
        let link = link::parse(&frame);
        fabric.observe(&Packet::new(
            SCHEMA.registry(),
            frame,
            &link,
            &tracker.observe(&frame, &link),
        ));
    }
    fabric.finish();
    fabric
}

/// The target of a request, and the last node before it that answered.
fn whereabouts(fabric: &Fabric, route: &[u8], frame: u64) -> [Option<String>; 2] {
    let target = Target::route(route);
    [fabric.port_behind(&target, frame), fabric.last_answering(&target, frame)]
        .map(|port| Some(fabric.topology().label(port?.node)))
}

#[test]
fn a_lost_request_is_named_from_later_frames() {
    let fabric = replay(std::fs::read(corpus("opensm/faults.pcap")).unwrap());
    for frame in [80, 323] {
        let expected = ["leaf02", "0x0000000000200003"].map(|name| Some(name.to_owned()));
        assert_eq!(whereabouts(&fabric, &[0, 1, 5, 3], frame), expected);
    }
}

#[test]
fn a_node_that_fell_silent_is_not_the_last_that_answered() {
    let mut script = Script::small();
    script.node("0,1,3", &switch(0x60, 1), "far", 4);
    script.ask("0,1,3,2", Mad::get::<NodeInfo>());
    let lost = script.frame();
    assert_eq!(
        whereabouts(&replay(script.capture()), &[0, 1, 3, 2], lost),
        [None, Some("far".into())]
    );
    script.ask("0,1,3", Mad::get::<NodeInfo>());
    assert_eq!(
        whereabouts(&replay(script.capture()), &[0, 1, 3, 2], lost),
        [None, Some("switch".into())]
    );
}

#[test]
fn a_lid_or_route_is_named_for_who_had_it_then() {
    let mut script = Script::small();
    let before = script.frame();
    script.sweep_to_switch();
    script.node("0,1,2", &host(0xc0), "gamma", 3);
    let fabric = replay(script.capture());
    for target in [Target::lid(3), Target::route(&[0, 1, 2])] {
        let name =
            |frame| fabric.topology().label(fabric.port_behind(&target, frame).unwrap().node);
        assert_eq!([1, before, script.frame()].map(name), ["beta", "beta", "gamma"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    /// Few GUIDs, ports and LIDs, so that the answers collide all the time.
    #[test]
    fn links_stay_symmetric_whatever_is_answered(steps in prop::collection::vec(any::<[u8; 4]>(), 1..80)) {
        let places = ["0", "0,1", "0,1,1", "0,1,2", "0,1,3", "0,1,2,2", "0,1,3,2", "0,1,0", "0,9", "lid 2", "lid 3"];
        let mut script = Script::small();
        for [kind, place, a, b] in steps {
            let place = places[usize::from(place) % places.len()];
            let info = PortInfo { lmc: a >> 7, ..port((a % 6).into(), PortState::from(b % 6)) };
            match kind % 6 {
                0 => script.get(place, 0, &host(0xa0 + 0x10 * u64::from(a % 4))),
                1 => script.get(place, 0, &switch(0x50 + 0x10 * u64::from(a % 3), b % 4)),
                2 | 3 => script.port(place, (b >> 6).into(), &info),
                4 => script.set(place, (b >> 6).into(), &info, &info),
                _ => script.routes(place, &[255, a % 4, b % 4, a >> 6, b >> 6, 255]),
            }
        }
        let fabric = replay(script.capture());
        let topology = fabric.topology();
        for (id, port) in topology.nodes().flat_map(|(node, _)| topology.ports(node)) {
            prop_assert!(port.peer.is_none_or(|peer| topology[peer].peer == Some(id)));
            prop_assert!(topology.trace(id, 3).hops.len() <= topology.nodes().len());
        }
        let listed = render::netdiscover(topology, (0, &Default::default()), None);
        for peer in listed.lines().filter(|line| line.starts_with('[')).filter_map(|line| line.split('"').nth(1)) {
            let heading = format!(" \"{peer}\"\t\t#");
            prop_assert!(listed.contains(&heading), "{}", listed);
        }
        for outage in fabric.outages() {
            prop_assert!(outage.until.is_none_or(|until| until >= outage.since));
        }
        prop_assert!(Comparison::of(&fabric, &fabric, Keys::Hidden).is_empty());
        prop_assert!(render::picture(&fabric, &Marks::trouble(&fabric)).is_some());
        prop_assert!(!changes::text(&fabric, &Default::default()).is_empty());
    }
}
