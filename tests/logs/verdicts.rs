//! What `report` concludes from a log.

use super::*;

fn report(name: &str) -> Report {
    Report::of(sample(name))
}

#[test]
fn a_quiet_log_is_neither_healthy_nor_sick() {
    let report = report("restart-healthy.opensm.log");
    assert_eq!((report.causes(), &report.0["healthy"]), (vec![], &Value::Bool(false)));
    assert_eq!(report.finding("only_failures")["severity"], "note");
}

#[test]
fn dumps_show_the_fabric_and_an_error_with_no_packet_still_counts() {
    let log = sample("opensm-D0x20.log.zst");
    assert_eq!(Report::of(&log).causes(), ["credit_loop"]);
    // The ring's routes are what is wrong with it, and those come after this line.
    let discovery = &log[..log.find("Dec 29 10:47:16 178").unwrap()];
    Report::of(discovery).assert_healthy();
    let error = |text| format!("{discovery}Dec 29 10:47:16 180000 [AB00] 0x01 -> {text}\n");
    for text in [
        "f: ERR 3315: Unknown remote side for node 0x0000000000200000 (sw0) port 3.",
        "f: out of memory",
    ] {
        assert_eq!(Report::of(error(text)).causes(), ["logged_error"]);
    }
    Report::of(error("f: Ignoring received mad - since we are exiting")).assert_healthy();
}

#[test]
fn a_dumped_request_is_lost_if_its_answer_is_not_dumped() {
    let log = sample("opensm-D0x20.log.zst");
    let is_answer = |dump: &&str| dump.contains("0x1240\n") && dump.contains("SubnGetResp");
    let lossy = Vec::from_iter(log.split("Dec 29").filter(|dump| !is_answer(dump))).join("Dec 29");
    assert_eq!(Report::of(lossy).finding("unanswered")["count"], 1);
}

#[test]
fn a_log_of_every_level_is_understood_whole() {
    let run = maddump(["report", "-T", "json", "corpus/logs/opensm-D0xff.log.zst"]);
    assert_eq!(run.stderr, "");
    let report = Report(run.json_lines().remove(0));
    assert_eq!(
        report.causes(),
        ["link_down", "unanswered", "error_status", "error_status", "error_status"]
    );
    assert_eq!(report.targets("link_down"), ["leaf01[3]", "node0102[1]"]);
}

#[test]
fn errors_with_one_number_are_one_finding() {
    let unknown = |port| {
        format!("f: ERR 3315: Unknown remote side for node 0x0000000000200000 (sw0) port {port}.")
    };
    let log = errors(&[
        &unknown(1),
        "Directed Path Dump of 1 hop path: Path = 0,1",
        &unknown(2),
        "f: ERR 3319: Unknown node description",
    ]);
    let report = Report::of(&log);
    assert_eq!(
        (report.causes().len(), &report.finding("logged_error")["count"]),
        (2, &Value::from(2))
    );
    assert!(rows(log, "log.text")[0].ends_with("(route 0,1)"));
}

#[test]
fn lost_ports_are_named() {
    let report = report("lossy.opensm.log");
    assert_eq!(report.targets("unanswered"), ["route 0,1,5,5,3"]);
    assert_eq!(report.targets("unreachable"), ["agg20"]);
    assert_eq!(report.0["unanswered"].as_array().unwrap().len(), 3);
}

#[test]
fn an_earlier_fabric_names_a_logged_route() {
    let log =
        "ibwarn: [1] mad_rpc: _do_madrpc failed; dport (DR path slid 65535; dlid 65535; 0,1,5)\n";
    let run = maddump_with_input(
        ["report", "-T", "json", "--fabric", "corpus/opensm/sweep.pcap", "-"],
        log,
    );
    assert_eq!(Report(run.json_lines().remove(0)).targets("unanswered"), ["spine00"]);
}

#[test]
fn a_failover_explains_its_polls_and_a_handover_is_no_fault() {
    let log = sample("failover-standby.opensm.log");
    for log in [&log, &log[log.find("Dec 29 10:21:16").unwrap()..]] {
        let report = Report::of(log);
        assert_eq!(
            (report.causes(), report.effects()),
            (vec!["manager_changed"], vec!["unanswered"])
        );
    }
    let states = |states: &[&str]| opensm(&Vec::from_iter(states.iter().map(|&it| (1, 0x80, it))));
    let (standby, master) = ("Entering STANDBY state", "Entering MASTER state");
    assert_eq!(
        Report::of(states(&[standby, master])).finding("manager_changed")["severity"],
        "note"
    );
    let restart =
        Report::of(states(&[standby, "OpenSM 3.3.23", "Entering DISCOVERING state", master]));
    assert_eq!(restart.findings().len(), 1);
}

#[test]
fn a_port_that_was_active_already_is_no_fault() {
    let refusal = "f: ERR 3111: Received MAD with error status = 0x1C\n\t\t\tSubnGetResp(PortInfo), attr_mod 0x1, TID 0x9\n\t\t\tInitial path: 0,1 Return path: 0,3";
    let with = |level, judgement| Report::of(opensm(&[(1, 1, refusal), (2, level, judgement)]));
    assert_eq!(
        with(2, "f: Received error status 0x1c for SetResp() during ACTIVE transition").causes(),
        [""; 0]
    );
    assert_eq!(
        with(1, "f: ERR 0F10: Received error status for SetResp()").causes(),
        ["error_status"]
    );
}

#[test]
fn a_sender_to_a_group_with_no_members_is_no_fault() {
    let refusal = |words| {
        Report::of(errors(&[&format!(
            "f: ERR {words}, MGID: ff12::2 from port 0x0000000000100001 (a)"
        )]))
    };
    assert_eq!(
        refusal("1B10: Provided Join State != FullMember - required for create").causes(),
        [""; 0]
    );
    assert_eq!(refusal("1B13: validate_modify failed").causes(), ["error_status"]);
}
