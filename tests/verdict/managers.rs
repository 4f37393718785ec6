//! Subnet managers that are missing, compete or follow each other, and what is routine for them.

use mad_codec::ib::common::{GidChange, Notice, TrapNumber};
use mad_codec::ib::sa::{PathRecord, SmInfoRecord};
use mad_codec::ib::smp::{
    CapabilityMask, NodeInfo, PortInfo, PortState, SmControl, SmInfo, SmState,
};
use mad_codec::{Bytes, Gid, Guid, Layout, Lid, Mad, Method, Protocol, StatusCode};

use super::{Report, case};
use crate::fabric::script::{SECOND, Script, host, port, switch};
use crate::support::maddump_with_input;

/// The route and the port GUID of each host of [`Script::small`].
type Host = (&'static str, u64);
const ALPHA: Host = ("0", 0xa1);
const BETA: Host = ("0,1,2", 0xb1);

fn info((_, guid): Host, sm_state: SmState) -> SmInfo {
    SmInfo { guid: Guid(guid), sm_state, act_count: 1000, ..SmInfo::default() }
}

/// A discovery with no Sets, so that alpha is no manager.
fn discovered() -> Script {
    let mut script = Script::default();
    script.sweep();
    script
}

fn says(script: &mut Script, host: Host, state: SmState) {
    script.get(host.0, 0, &info(host, state));
}

fn lose_polls(script: &mut Script, host: Host, count: usize) {
    for _ in 0..count {
        script.time += 10 * SECOND;
        script.ask(host.0, Mad::get::<SmInfo>());
    }
    script.time += 10 * SECOND;
}

/// The report, once the last request has had time for its answer.
pub fn report(script: &Script) -> Report {
    let mut script = script.clone();
    script.time += 5 * SECOND;
    script.get("0", 0, &host(0xa0));
    Report::of(script.capture())
}

pub fn notice(trap_number: TrapNumber, issuer: u16, details: &impl Layout) -> Notice {
    let mut data_details = Bytes([0; 54]);
    let details = details.encode().unwrap();
    data_details.0[..details.len()].copy_from_slice(&details);
    Notice {
        is_generic: true,
        trap_number,
        issuer_lid: Lid(issuer),
        data_details,
        ..Notice::default()
    }
}

pub fn trap(notice: &Notice) -> Mad {
    Mad::new(Protocol::Subn, Method::Trap, 2).with_body(notice).unwrap()
}

/// Sends a trap or a Report to LID 1, which acknowledges it.
pub fn deliver(script: &mut Script, mad: Mad) {
    let sent = script.ask("lid 1", mad);
    script.send("lid 1", &sent.response());
}

#[test]
fn links_wait_in_initialize_because_there_is_no_manager() {
    for name in ["no-sm", "no-sm-lid-65535"] {
        let report = Report::of_case(name);
        assert_eq!(report.causes(), ["no_manager"], "{name}");
        assert_eq!(report.effects(), ["link_not_active"], "{name}");
    }
}

#[test]
fn a_manager_that_is_still_discovering_is_not_missing() {
    let back_to_back = |capability_mask| {
        let (mut script, waiting) = (Script::default(), port(0, PortState::Initialize));
        script.get("0", 0, &host(0xa0));
        script.port("0", 1, &PortInfo { capability_mask, ..waiting });
        script.get("0,1", 0, &host(0xb0));
        script.port("0,1", 1, &waiting);
        report(&script)
    };
    assert_eq!(back_to_back(CapabilityMask::default()).outcome("no_manager"), "failed");
    assert_ne!(back_to_back(CapabilityMask::SM).outcome("no_manager"), "failed");
}

#[test]
fn half_a_discovery_does_not_show_that_there_is_no_manager() {
    let mut script = Script::default();
    script.get("0", 0, &host(0xa0));
    script.port("0", 1, &port(0, PortState::Initialize));
    script.get("0,1", 0, &switch(0x50, 1));
    assert_eq!(report(&script).outcome("no_manager"), "no_data");
    assert_eq!(report(&discovered()).outcome("no_manager"), "no_data");
}

#[test]
fn a_master_that_ignores_its_polls_has_stopped() {
    let mut script = discovered();
    says(&mut script, BETA, SmState::Master);
    lose_polls(&mut script, BETA, 1);
    assert_eq!(report(&script).causes(), ["unanswered"]);
    lose_polls(&mut script, BETA, 2);
    let stopped = report(&script);
    assert_eq!((stopped.causes(), stopped.effects()), (vec!["no_manager"], vec!["unanswered"]));
    assert_eq!(stopped.targets("no_manager"), ["beta"]);

    says(&mut script, BETA, SmState::Master);
    assert_eq!(report(&script).finding("no_manager")["severity"], "warning");
}

#[test]
fn only_the_silence_of_a_master_means_that_there_is_none() {
    let mut script = discovered();
    says(&mut script, BETA, SmState::Standby);
    lose_polls(&mut script, BETA, 4);
    assert_eq!(report(&script).causes(), ["unanswered"]);
}

#[test]
fn a_manager_is_not_blamed_for_its_link_or_its_node() {
    let mut script = discovered();
    says(&mut script, BETA, SmState::Master);
    lose_polls(&mut script, BETA, 4);
    let mut dead = script.clone();
    dead.ask(BETA.0, Mad::get::<NodeInfo>());
    assert_eq!(report(&dead).causes(), ["unanswered"]);

    script.sweep_to_switch();
    script.port("0,1", 2, &port(0, PortState::Down));
    assert_eq!(report(&script).causes(), ["link_down"]);
}

#[test]
fn a_host_that_refuses_path_queries_has_no_manager() {
    let refuse = |status: StatusCode| {
        let mut script = discovered();
        let query = script.ask("lid 3", Mad::get::<PathRecord>());
        script.send("lid 3", &query.response().with_status(status));
        report(&script)
    };
    assert_eq!(refuse(StatusCode::UnsupportedAttribute).targets("no_manager"), ["beta"]);
    assert_eq!(refuse(StatusCode::InvalidValue).outcome("no_manager"), "passed");
}

#[test]
fn two_that_stay_master_are_an_error_until_one_gives_way() {
    let mut script = discovered();
    for host in [ALPHA, BETA, ALPHA, BETA] {
        says(&mut script, host, SmState::Master);
    }
    let both = report(&script);
    assert_eq!(both.causes(), ["several_managers"]);
    assert_eq!(both.targets("several_managers"), ["alpha", "beta"]);

    let mut merge = script.clone();
    says(&mut merge, BETA, SmState::Standby);
    report(&merge).assert_healthy();

    for host in [ALPHA, BETA].repeat(10) {
        script.time += 5 * SECOND;
        says(&mut script, host, SmState::Master);
    }
    says(&mut script, BETA, SmState::Standby);
    assert_eq!(report(&script).finding("several_managers")["severity"], "warning");
}

#[test]
fn the_sas_table_can_show_two_masters() {
    let table = |second| {
        let record = |lid, sm_info| SmInfoRecord { lid: Lid(lid), reserved_2: 0, sm_info };
        let mut script = discovered();
        script.table(&[record(1, info(ALPHA, SmState::Master)), record(3, info(BETA, second))]);
        report(&script)
    };
    assert_eq!(table(SmState::Master).causes(), ["several_managers"]);
    table(SmState::Standby).assert_healthy();
}

#[test]
fn masters_of_two_subnets_do_not_compete() {
    let mut script = Script::default();
    for _ in 0..2 {
        for (guid, name) in [(0xa0, "alpha"), (0xb0, "beta")] {
            script.node("0", &host(guid), name, 1);
            script.node("0,1", &switch(guid + 8, 1), "switch", 2);
            says(&mut script, ("0", guid + 1), SmState::Master);
        }
    }
    let report = report(&script);
    assert_eq!(["several_managers", "manager_changed"].map(|it| report.outcome(it)), ["passed"; 2]);
}

#[test]
fn masters_that_take_turns_are_not_several() {
    let mut script = discovered();
    for (old, new) in [(ALPHA, BETA), (BETA, ALPHA)] {
        let command = info(old, SmState::Master);
        script.set(new.0, SmControl::Handover.into(), &command, &info(new, SmState::Standby));
        says(&mut script, new, SmState::Master);
    }
    let report = report(&script);
    report.assert_healthy();
    assert_eq!(report.findings().iter().filter(|it| it["kind"] == "manager_changed").count(), 2);
}

#[test]
fn a_failover_names_both_and_explains_the_lost_polls() {
    let report = Report::of_case("failover-standby");
    assert_eq!((report.causes(), report.effects()), (vec!["manager_changed"], vec!["unanswered"]));
    let targets = &report.findings()[0]["targets"];
    assert_eq!([&targets[0]["name"], &targets[1]["name"]], ["gpu3 mlx5_0", "gpu0 mlx5_0"]);
}

#[test]
fn a_poll_is_lost_once_the_next_is_sent() {
    let severity = |polls| {
        let mut script = discovered();
        says(&mut script, BETA, SmState::Master);
        for _ in 0..polls {
            script.ask(BETA.0, Mad::get::<SmInfo>());
        }
        script.routes("0,1", &[255, 1, 0, 2]);
        let report = Report::of(script.capture());
        assert_eq!(report.targets("manager_changed"), ["alpha", "beta"]);
        report.finding("manager_changed")["severity"].clone()
    };
    assert_eq!([severity(0), severity(2)], ["warning", "error"]);
}

#[test]
fn a_handover_is_credited_to_the_old_master() {
    let report = Report::of_case("handover-new-master");
    report.assert_healthy();
    let handover = report.finding("manager_changed");
    assert_eq!(handover["frames"][0], 99);
    assert_eq!(handover["targets"][0]["name"], "gpu0 mlx5_0");
    assert_eq!(handover["targets"][1]["name"], "gpu3 mlx5_0");

    let changes = maddump_with_input(["changes", "-T", "json", "-"], case("handover-new-master"));
    let changes = changes.json_lines();
    let set = changes.iter().find(|it| it["attribute"] == "SMInfo").unwrap();
    assert_eq!(set["sender"]["name"], "gpu0 mlx5_0");
    assert_eq!(set["node"]["name"], "gpu3 mlx5_0");
}

#[test]
fn a_prompt_restart_is_healthy() {
    assert_eq!(Report::of_case("restart-healthy").causes(), ["degraded_link"]);

    let restart = |lost_polls| {
        let mut script = discovered();
        says(&mut script, BETA, SmState::Master);
        lose_polls(&mut script, BETA, lost_polls);
        script.get(BETA.0, 0, &SmInfo { act_count: 7, ..info(BETA, SmState::Master) });
        report(&script)
    };
    restart(3).assert_healthy();
    assert_eq!(restart(30).causes(), ["no_manager"]);
}

#[test]
fn only_a_trap_that_matters_needs_its_repress() {
    let unrepressed = |number| {
        let mut script = discovered();
        script.ask("lid 3", trap(&notice(number, 2, &GidChange::default())));
        report(&script).outcome("unanswered").to_owned()
    };
    assert_eq!(unrepressed(TrapNumber::LocalChange), "passed");
    assert_eq!(unrepressed(TrapNumber::LinkIntegrity), "failed");
}

#[test]
fn the_trap_of_a_link_that_came_up_is_a_note() {
    let mut script = Script::small();
    deliver(&mut script, trap(&notice(TrapNumber::LinkStateChanged, 2, &GidChange::default())));
    assert_eq!(report(&script).causes(), ["trap"]);

    script.sweep();
    script.port("0,1", 3, &port(0, PortState::Initialize));
    for state in [PortState::Armed, PortState::Active] {
        script.set("0,1", 3, &port(0, state), &port(0, state));
    }
    report(&script).assert_healthy();
}

#[test]
fn the_report_of_a_lost_port_follows_from_its_link() {
    let gone = |guid| {
        let mut script = Script::small();
        script.sweep_to_switch();
        script.port("0,1", 2, &port(0, PortState::Down));
        let details = GidChange { gid: Gid::new(0xfe80 << 48, Guid(guid)), ..GidChange::default() };
        let event = notice(TrapNumber::GidOutOfService, 1, &details);
        deliver(
            &mut script,
            Mad::new(Protocol::SubnAdm, Method::Report, 2).with_body(&event).unwrap(),
        );
        report(&script).finding("trap")["caused_by"].clone()
    };
    assert_eq!(gone(BETA.1), 1);
    assert!(gone(0xc1).is_null());
}

#[test]
fn a_resend_follows_from_the_absence_of_the_manager() {
    let resent = |lost_polls| {
        let mut script = discovered();
        says(&mut script, BETA, SmState::Master);
        lose_polls(&mut script, BETA, lost_polls);
        let query = script.ask("lid 3", Mad::get::<PathRecord>());
        script.time += SECOND;
        script.send("lid 3", &query);
        script.send("lid 3", &query.response());
        report(&script).finding("retry")["caused_by"].clone()
    };
    assert_eq!(resent(3), 1);
    assert!(resent(0).is_null());
}
