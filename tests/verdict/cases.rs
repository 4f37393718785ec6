//! The captures of `cases/`, each with the causes that it must lead to.

use super::{Report, case};

#[track_caller]
fn assert_leads(name: &str, kind: &str, targets: &[&str]) -> Report {
    let report = Report::of_case(name);
    assert_eq!(report.causes().first(), Some(&kind), "{name}");
    assert_eq!(report.targets(kind), targets, "{name}");
    report
}

#[test]
fn sound_fabrics_are_healthy() {
    for name in ["already-active", "bsp0-down", "wire-sweep", "port-a", "port-b", "crossed-dreq"] {
        Report::of_case(name).assert_healthy();
    }
}

#[test]
fn two_ports_show_one_sound_fabric() {
    Report::of([case("port-a"), case("port-b")].concat()).assert_healthy();
}

#[test]
fn a_dead_leaf_is_named_by_the_ports_that_lead_to_it() {
    assert_leads("dead-leaf-ibnetdiscover", "unanswered", &["agg30[1]", "agg31[1]"]);
}

#[test]
fn a_lossy_switch_is_the_one_cause_of_what_the_manager_then_did() {
    let report = assert_leads("lossy", "unanswered", &["agg20"]);
    assert_eq!(report.finding("unanswered")["count"], 3);
    assert_eq!(report.causes(), ["unanswered", "degraded_link"]);
    assert_eq!(report.effects(), ["unreachable", "port_fell"]);
}

#[test]
fn only_the_links_that_iblinkinfo_shows_as_slow_are_degraded() {
    let ends = ["agg10[5]", "cn211 mlx5_0[1]", "core0[2]", "leaf21[2]"];
    // The second has the same fabric, and a trap that the manager sends itself as it starts.
    for name in ["degraded", "restart-healthy"] {
        assert_eq!(assert_leads(name, "degraded_link", &ends).causes().len(), 1, "{name}");
    }
    assert_leads("slow-link", "degraded_link", &["node01 mlx5_1[1]", "node02 mlx5_1[1]"]);
}

#[test]
fn every_switch_must_take_a_set_of_switch_info() {
    let report = assert_leads("set-switchinfo-timeout", "unanswered", &["leaf01"]);
    assert_eq!(report.finding("unanswered")["severity"], "error");
}

#[test]
fn the_wire_shows_the_same_faults_as_a_recording() {
    let recorded = Report::of(std::fs::read(crate::support::corpus("opensm/faults.pcap")).unwrap());
    let outline = |report: &Report| {
        let targets = ["link_down", "unanswered", "unreachable"].map(|kind| report.targets(kind));
        (report.causes().join(" "), report.effects().join(" "), targets)
    };
    assert_eq!(outline(&Report::of_case("wire-faults")), outline(&recorded));
    assert_eq!(recorded.causes(), ["link_down", "unanswered"]);
}

#[test]
fn a_moved_cable_is_no_duplicate_guid() {
    let report = assert_leads("wire-moved-cable", "link_down", &["h4[1]", "s2[4]"]);
    assert_eq!(report.causes().len(), 1);
}

#[test]
fn each_rtu_proves_a_connection() {
    let report = Report::of_case("cm-one-direction");
    assert_eq!((report.causes(), &report.finding("one_direction")["count"]), (vec![], &3.into()));
}
