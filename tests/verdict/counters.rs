//! Error counters, and waiting for credits.

mod congestion;
mod offers;

use mad_codec::ib::common::{ClassCapabilities, ClassCapabilities2, ClassPortInfo};
use mad_codec::ib::pm::{CounterSelect, PortCounters, PortCountersExtended};
use mad_codec::ib::smp::{PortInfo, PortState};
use mad_codec::opa::pm::{OpaErrorPortCounters, OpaPortErrorCounters, OpaPortStatus};
use mad_codec::{Attribute, Mad, Method, PortMask, Protocol};

use super::Report;
use crate::fabric::script::{SECOND, Script, host, port};

const SWITCH: &str = "lid 2";
const BETA: &str = "lid 3";
const ALL: u8 = 255;

/// From OpenSM's `ib_types.h`. The last is in CapabilityMask2.
const XMIT_WAIT: u16 = 1 << 12;
const QP1_DROPPED: u16 = 1 << 15;
const EXTENDED_ERRORS: u32 = 1 << 1;

fn offer(script: &mut Script, place: &str, mask: u16, mask2: u32) {
    let info = ClassPortInfo {
        capability_mask: ClassCapabilities(mask),
        capability_mask2: ClassCapabilities2(mask2),
        ..ClassPortInfo::default()
    };
    let request = script.ask(place, Mad::new(Protocol::Perf, Method::Get, ClassPortInfo::ID));
    script.send(place, &request.response().with_body(&info).unwrap());
}

fn symbols(port_select: u8, symbol_error_counter: u16) -> PortCounters {
    PortCounters { port_select, symbol_error_counter, ..PortCounters::default() }
}

fn wide_symbols(port_select: u8, symbol_error_counter: u64) -> PortCountersExtended {
    PortCountersExtended { port_select, symbol_error_counter, ..PortCountersExtended::default() }
}

/// Reads the symbol errors of the switch's ports.
fn read(script: &mut Script, readings: &[(u8, u16)]) {
    readings.iter().for_each(|&(port, errors)| script.get(SWITCH, 0, &symbols(port, errors)));
}

fn report(script: &Script) -> Report {
    Report::of(script.capture())
}

fn after(readings: &[(u8, u16)]) -> Report {
    let mut script = Script::small();
    read(&mut script, readings);
    report(&script)
}

#[track_caller]
fn assert_only(report: &Report, kind: &str, targets: &[&str]) {
    assert_eq!(report.findings().len(), 1, "{:#?}", report.findings());
    assert_eq!(report.causes(), [kind]);
    assert_eq!(report.targets(kind), targets);
}

#[track_caller]
fn assert_silent(report: &Report) {
    assert!(report.findings().is_empty(), "{:#?}", report.findings());
}

#[track_caller]
fn assert_note(report: &Report, kind: &str, part: &str) {
    let note = report.finding(kind)["targets"][0]["note"].as_str().unwrap();
    assert!(note.contains(part), "{note}");
}

#[test]
fn two_runs_of_ibqueryerrors_show_three_ports() {
    let report = Report::of_case("counters-two-runs");
    // The fabric is that of the case `degraded`.
    let kinds = ["degraded_link", "counter_rose", "counter_saturated", "congestion"];
    assert_eq!(report.causes(), kinds);
    assert_eq!(report.findings().len(), kinds.len());
    assert_eq!(report.targets("counter_rose"), ["leaf00[6]"]);
    assert_note(&report, "counter_rose", "port_xmit_discards 10 → 900");
    assert_eq!(report.targets("counter_saturated"), ["agg10[5]"]);
    assert_note(&report, "counter_saturated", "65535, link_downed_counter 255");
    assert_eq!(report.targets("congestion"), ["leaf00[5]"]);
}

#[test]
fn a_counter_read_in_three_ways_rises_once() {
    let report = Report::of_case("counters-twice");
    assert_only(&report, "counter_rose", &["LID 3[1]"]);
    assert_note(&report, "counter_rose", "0 → 5");

    let mut script = Script::small();
    offer(&mut script, BETA, 0, EXTENDED_ERRORS);
    for errors in [2, 7] {
        [0, 1, ALL].iter().for_each(|&port| script.get(BETA, 0, &symbols(port, errors)));
        script.get(BETA, 0, &wide_symbols(1, 70_000 + u64::from(errors)));
    }
    let report = self::report(&script);
    assert_only(&report, "counter_rose", &["beta[1]"]);
    assert_note(&report, "counter_rose", "70002 → 70007; to switch port 2");
}

#[test]
fn the_lids_of_one_port_share_its_counters_and_those_of_two_do_not() {
    let readings = |lmc| {
        let mut script = Script::small();
        script.port("0,1,2", 0, &PortInfo { lmc, ..port(4, PortState::Active) });
        script.node("0,1,3", &host(0xc0), "gamma", if lmc == 0 { 5 } else { 6 });
        script.routes("0,1", &[255, 1, 0, 2, 2, 3 - lmc, 3]);
        script.get("lid 4", 0, &symbols(1, 3));
        script.get("lid 5", 0, &symbols(1, 9));
        report(&script)
    };
    assert_only(&readings(1), "counter_rose", &["beta[1]"]);
    readings(0).assert_healthy();
}

#[test]
fn a_lid_that_passed_to_another_port_shows_no_rise() {
    let mut script = Script::small();
    script.get(BETA, 0, &symbols(1, 0));
    script.port("0,1,2", 0, &port(4, PortState::Active));
    script.node("0,1,3", &host(0xc0), "gamma", 3);
    script.get(BETA, 0, &symbols(1, 9));
    let report = report(&script);
    assert_eq!(report.finding("counter_rose")["severity"], "note");
    assert_eq!(report.targets("counter_rose"), ["gamma[1]"]);
}

#[test]
fn omni_paths_attributes_read_the_same_counter() {
    let mut script = Script::default();
    let status = OpaPortStatus { port_number: 3, port_rcv_errors: 4, ..Default::default() };
    script.get(SWITCH, 1 << 24, &status);
    let ports = [(3, 9), (4, 0)].map(|(port_number, port_rcv_errors)| OpaPortErrorCounters {
        port_number,
        port_rcv_errors,
        ..Default::default()
    });
    let port_select_mask = PortMask::from_ports([3, 4]).unwrap();
    let errors =
        OpaErrorPortCounters { port_select_mask, ports: ports.into(), ..Default::default() };
    script.get(SWITCH, 2 << 24, &errors);
    let report = report(&script);
    assert_only(&report, "counter_rose", &["LID 2[3]"]);
    assert_note(&report, "counter_rose", "port_rcv_errors 4 → 9");
}

#[test]
fn a_sum_is_blamed_only_where_no_port_explains_it() {
    assert_only(&after(&[(ALL, 4), (2, 4), (ALL, 9), (2, 9)]), "counter_rose", &["switch[2]"]);
    assert_only(&after(&[(ALL, 4), (ALL, 9)]), "counter_rose", &["switch"]);
    assert_only(&after(&[(ALL, 4), (2, 4), (ALL, 9), (2, 4)]), "counter_rose", &["switch"]);
    assert_only(&after(&[(ALL, 65535)]), "counter_saturated", &["switch"]);
    after(&[(ALL, 65535), (1, 40_000), (2, 40_000)]).assert_healthy();
}

#[test]
fn an_earlier_sum_bounds_each_port() {
    let report = after(&[(ALL, 0), (ALL, 9), (1, 0), (2, 9)]);
    assert_only(&report, "counter_rose", &["switch[2]"]);
    assert_note(&report, "counter_rose", "0 → 9");

    let report = after(&[(ALL, 4), (ALL, 20), (1, 0), (2, 17)]);
    assert_only(&report, "counter_rose", &["switch[2]"]);
    assert_note(&report, "counter_rose", "at least 13");

    // ibsim stops the sum of a 16-bit counter at 255.
    assert_silent(&after(&[(ALL, 255), (2, 900), (ALL, 255), (2, 900)]));
}

#[test]
fn neither_a_fall_nor_a_clear_is_a_rise_but_errors_after_a_clear_are() {
    assert_silent(&after(&[(2, 90), (2, 5), (2, 5)]));
    let around_clear = |port, mask, later| {
        let mut script = Script::small();
        read(&mut script, &[(2, 90)]);
        let set = PortCounters { counter_select: CounterSelect(mask), ..symbols(port, 0) };
        script.set(SWITCH, 0, &set, &set);
        read(&mut script, &[(2, later)]);
        report(&script)
    };
    assert_silent(&around_clear(2, 0xffff, 0));
    for port in [2, ALL] {
        let report = around_clear(port, 0x0fff, 5);
        assert_only(&report, "counter_rose", &["switch[2]"]);
        assert_note(&report, "counter_rose", "at least 5");
    }
    assert_silent(&around_clear(1, 0xffff, 90));
    // This clears only the traffic counters, whatever its answer has for the others.
    assert_silent(&around_clear(2, 0xf000, 90));
}

#[test]
fn errors_in_a_single_reading_are_one_note() {
    let report = after(&[(1, 3), (2, 8), (3, 0)]);
    report.assert_healthy();
    assert_eq!(report.findings().len(), 1);
    assert_eq!(report.targets("counter_rose"), ["switch[1]", "switch[2]"]);
    assert_eq!(report.outcome("counter_rose"), "no_data");
    assert_eq!(after(&[(1, 3), (1, 3)]).outcome("counter_rose"), "passed");

    // One run of ibqueryerrors reads an adapter's only port twice.
    let mut script = Script::small();
    [ALL, 1].iter().for_each(|&port| script.get(BETA, 0, &symbols(port, 3)));
    let report = self::report(&script);
    assert_eq!(report.targets("counter_rose"), ["beta[1]"]);
    assert_eq!(report.outcome("counter_rose"), "no_data");
}

#[test]
fn a_counter_is_saturated_only_while_it_hides_errors() {
    assert_only(&after(&[(2, 65535)]), "counter_saturated", &["switch[2]"]);
    assert_only(&after(&[(2, 65535), (2, 65535)]), "counter_saturated", &["switch[2]"]);
    assert_only(&after(&[(2, 7), (2, 65535)]), "counter_rose", &["switch[2]"]);
    assert_silent(&after(&[(2, 65534), (2, 65534)]));
    assert_silent(&after(&[(2, 65535), (2, 0)]));

    let mut script = Script::small();
    offer(&mut script, SWITCH, 0, EXTENDED_ERRORS);
    for _ in 0..2 {
        script.get(SWITCH, 0, &symbols(2, 65535));
        script.get(SWITCH, 0, &wide_symbols(2, 70_000));
    }
    assert_silent(&report(&script));
}

#[test]
fn one_sick_link_is_one_finding_and_very_many_share_one() {
    let mut script = Script::small();
    for errors in [0, 9] {
        script.get(SWITCH, 0, &PortCounters { port_rcv_errors: errors, ..symbols(2, errors) });
        script.get(BETA, 0, &symbols(1, errors));
    }
    assert_only(&report(&script), "counter_rose", &["beta[1]", "switch[2]"]);

    let mut script = Script::default();
    for rise in [0, 1] {
        (1..=30).for_each(|port| read(&mut script, &[(port, rise * u16::from(port))]));
    }
    let report = report(&script);
    let sizes = report.findings().iter().map(|it| it["targets"].as_array().unwrap().len());
    assert_eq!((sizes.len(), sizes.sum()), (11, 30));
}

#[test]
fn relay_errors_alone_are_a_note() {
    let mut script = Script::small();
    for port_rcv_switch_relay_errors in [0, 50] {
        script.get(SWITCH, 0, &PortCounters { port_rcv_switch_relay_errors, ..symbols(2, 0) });
    }
    let report = report(&script);
    report.assert_healthy();
    assert_eq!(report.targets("counter_rose"), ["switch[2]"]);
}

#[test]
fn a_rise_across_the_fall_of_its_link_is_an_effect() {
    let counters = |port, count| PortCounters { link_downed_counter: count, ..symbols(port, 0) };
    let with_rise = |number, counts: [u8; 3]| {
        let mut script = Script::small();
        script.get(SWITCH, 0, &counters(number, counts[0]));
        script.sweep();
        for state in [PortState::Down, PortState::Initialize, PortState::Active] {
            script.time += SECOND;
            script.port("0,1", 2, &port(0, state));
        }
        script.sweep();
        counts[1..].iter().for_each(|&count| script.get(SWITCH, 0, &counters(number, count)));
        report(&script)
    };
    let report = with_rise(2, [0, 1, 1]);
    assert_eq!(report.causes(), ["link_down"]);
    assert!(report.effects().contains(&"counter_rose"));
    assert_eq!(with_rise(2, [0, 1, 2]).causes(), ["link_down", "counter_rose"]);
    assert_eq!(with_rise(5, [0, 1, 1]).causes(), ["link_down", "counter_rose"]);
}

#[test]
fn port_info_is_no_reading_of_error_counters() {
    let mut script = Script::small();
    script.port("0,1,2", 0, &PortInfo { p_key_violations: 7, ..port(3, PortState::Active) });
    let report = report(&script);
    for kind in ["counter_rose", "counter_saturated", "congestion"] {
        assert_eq!(report.outcome(kind), "no_data");
    }
}

#[test]
fn a_filter_chooses_the_rises_and_keeps_the_earlier_readings() {
    let mut script = Script::default();
    read(&mut script, &[(1, 1), (2, 1), (1, 5), (2, 5)]);
    let report = Report(script.run("report - -T json -Y frame.number>6").json_lines().remove(0));
    assert_only(&report, "counter_rose", &["LID 2[2]"]);
}
