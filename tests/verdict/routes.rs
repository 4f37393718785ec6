//! Paths that do not arrive, and ports that carry too many.

use mad_codec::ib::smp::{
    LinearForwardingTable, MlnxAdaptiveRoutingInfo, NodeDescription, PortState, SwitchInfo,
};
use mad_codec::{Lid, Mad};

use super::Report;
use super::credit_loops::{along_a_line, ring};
use crate::fabric::fat_tree::*;
use crate::fabric::script::{SECOND, Script, port};
use crate::support::{corpus, maddump};

const NONE: u8 = 255;

fn with_entry(at: u8, lid: usize, exit: u8) -> Script {
    routed(|switch, table| {
        if switch == at {
            table[lid] = exit;
        }
    })
}

/// The last leaf has no entry for a host of the second, so no path of the capturing host is broken.
fn far_hole() -> Script {
    with_entry(2, host_lid(5), NONE)
}

fn report(script: &Script) -> Report {
    Report::of(script.capture())
}

/// Ends the sweep.
fn pause(script: &mut Script) {
    script.time += 3 * SECOND;
    script.describe(&place(0), "s0");
}

#[track_caller]
fn assert_no_data(script: &Script) {
    let report = report(script);
    for kind in ["no_route", "credit_loop", "unbalanced_routes"] {
        assert_eq!(report.outcome(kind), "no_data", "{kind}");
    }
}

#[test]
fn spines_need_no_route_to_each_other() {
    let report = report(&routed(|_, _| {}));
    assert!(report.findings().is_empty(), "{:#?}", report.findings());
    assert_eq!([report.outcome("no_route"), report.outcome("unbalanced_routes")], ["passed"; 2]);
}

#[test]
fn an_entry_that_is_missing_or_wrong_names_its_switch() {
    for (exit, why) in [(NONE, "no route"), (7, "no route"), (1, "another LID"), (0, "another LID")]
    {
        let report = report(&with_entry(2, host_lid(5), exit));
        assert_eq!(report.causes(), ["no_route"]);
        assert_eq!(report.targets("no_route"), ["s2"]);
        let finding = report.finding("no_route");
        assert_eq!(finding["severity"], "error");
        assert!(finding["title"].as_str().unwrap().contains(" 4 paths"), "{finding}");
        assert!(finding["targets"][0]["note"].as_str().unwrap().contains(why), "{finding}");
    }
    report(&with_entry(2, host_lid(5), 5)).assert_healthy();
}

#[test]
fn a_loop_names_the_switches_on_it_and_not_those_before() {
    assert_eq!(report(&with_entry(4, host_lid(5), 3)).targets("no_route"), ["s2", "s4"]);
}

#[test]
fn every_lid_of_a_port_counts() {
    let second_lid = ring(
        |from, to, lid| if (from, lid) == (3, 7) { NONE } else { along_a_line(from, to, lid) },
    );
    assert_eq!(report(&second_lid).targets("no_route"), ["s3"]);
    assert_eq!(report(&ring(along_a_line)).outcome("no_route"), "passed");
}

#[test]
fn entries_above_the_top_do_not_count() {
    for (top, outcome) in [(24, "passed"), (10, "failed")] {
        let mut script = routed(|_, _| {});
        script.get(&place(2), 0, &SwitchInfo { linear_fdb_top: Lid(top), ..switch_info() });
        assert_eq!(report(&script).outcome("no_route"), outcome);
    }
}

#[test]
fn paths_that_no_two_hosts_take_matter_less() {
    let unused = report(&with_entry(3, host_lid(5), NONE));
    assert_eq!(unused.finding("no_route")["severity"], "warning");

    let forbidden = report(&routed(|switch, table| {
        for host in 8..HOSTS {
            match switch {
                0 | 1 => table[host_lid(host)] = 5,
                4 => (table[host_lid(host)], table[switch_lid(2)]) = (NONE, NONE),
                _ => {}
            }
        }
    }));
    assert_eq!(forbidden.finding("no_route")["severity"], "note");
    forbidden.assert_healthy();
}

#[test]
fn requests_that_a_missing_entry_loses_are_its_effects() {
    let with_lost_request = |mut script: Script| {
        script.ask(&format!("lid {}", host_lid(9)), Mad::get::<NodeDescription>());
        pause(&mut script);
        report(&script)
    };
    let no_way_back = with_lost_request(with_entry(2, host_lid(0), NONE));
    assert_eq!(
        (no_way_back.causes(), no_way_back.effects()),
        (vec!["no_route"], vec!["unanswered"])
    );
    assert_eq!(with_lost_request(far_hole()).causes(), ["no_route", "unanswered"]);
}

#[test]
fn tables_that_are_partly_known_or_out_of_date_give_no_data() {
    assert_no_data(&discovery());
    for (place, number, info) in [
        (host_place(3), 0, port(64, PortState::Active)),
        (host_place(3), 0, port(40, PortState::Active)),
        (place(0), 6, port(0, PortState::Down)),
    ] {
        let mut script = far_hole();
        script.port(&place, number, &info);
        assert_no_data(&script);
    }
}

#[test]
fn a_run_of_writes_may_go_on_but_a_single_one_is_done() {
    let mut script = routed(|_, _| {});
    let mut ports = sound_table(2);
    ports[host_lid(5)] = NONE;
    pause(&mut script);
    script.routes(&place(2), &ports);
    assert_eq!(report(&script).targets("no_route"), ["s2"]);

    let mut unanswered = script.clone();
    unanswered.time += 3 * SECOND;
    unanswered.ask(&place(2), Mad::set(&LinearForwardingTable { ports: sound_table(2) }).unwrap());
    assert_no_data(&unanswered);

    script.routes(&place(1), &sound_table(1));
    assert_no_data(&script);
    pause(&mut script);
    assert_eq!(report(&script).targets("no_route"), ["s2"]);
}

#[test]
fn a_switch_that_routes_adaptively_gives_no_data_and_one_that_only_can_does_not() {
    let mut script = far_hole();
    let able = MlnxAdaptiveRoutingInfo { arn_supported: true, ..Default::default() };
    script.get(&place(0), 0, &able);
    assert_eq!(report(&script).outcome("no_route"), "failed");
    script.get(&place(0), 0, &MlnxAdaptiveRoutingInfo { enabled: true, ..able });
    assert_no_data(&script);
}

#[test]
fn at_judges_the_tables_of_that_frame() {
    let mut script = far_hole();
    let broken = script.frame();
    pause(&mut script);
    script.routes(&place(2), &sound_table(2));
    assert_eq!(report(&script).outcome("no_route"), "passed");
    let earlier =
        Report(script.run(&format!("report - -T json --at {broken}")).json_lines().remove(0));
    assert_eq!((earlier.causes(), &earlier.0["up_to"]), (vec!["no_route"], &broken.into()));
}

/// A link falls and comes back, and OpenSM routes the fabric three times.
#[test]
fn no_frame_of_a_real_sweep_raises_an_alarm() {
    const KINDS: [&str; 4] = ["no_route", "credit_loop", "multicast_tree", "partition_mismatch"];
    let path = corpus("recorded/traps.pcap");
    let mut outcomes = std::collections::BTreeSet::new();
    for frame in (1..1200).step_by(7) {
        let run =
            maddump(["report", path.to_str().unwrap(), "-T", "json", "--at", &frame.to_string()]);
        let report = Report(serde_json::from_slice(&run.stdout).unwrap());
        assert!(KINDS.iter().all(|kind| report.outcome(kind) != "failed"), "frame {frame}");
        outcomes.insert(report.outcome("no_route").to_owned());
    }
    assert_eq!(Vec::from_iter(outcomes), ["no_data", "passed"]);
}

#[test]
fn a_port_with_twice_the_routes_of_its_equal_is_a_note() {
    let with_moved = |hosts: &[u8]| {
        report(&routed(|switch, table| {
            hosts.iter().filter(|_| switch == 0).for_each(|&host| table[host_lid(host)] = 5);
        }))
    };
    let six_to_two = with_moved(&[5, 7]);
    assert_eq!(six_to_two.targets("unbalanced_routes"), ["s0[5]"]);
    six_to_two.assert_healthy();
    assert!(with_moved(&[5]).findings().is_empty());
}
