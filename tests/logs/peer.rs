//! The real OpenSM logs while `record` records it, and the two must tell the same story.

use std::collections::HashMap;
use std::fs;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::MADDUMP;
use crate::support::ibsim::{Fabric, OPENSM};

/// Has OpenSM set a second GUID on a host, which the simulator refuses.
const ALIAS: &str = "GUIDInfo Record: base_guid=0x0000000000100009 lid=0x0005 block_num=0x0 guid0=0x0000000000100009 guid1=0x0000000000900001 guid2=0x0 guid3=0x0 guid4=0x0 guid5=0x0 guid6=0x0 guid7=0x0\n";

/// The log and the recording of a bring-up with a refused Set, and of two sweeps that a host ignores.
/// In between, osmtest may ask for groups in every wrong way that it knows.
fn run(options: &[&str], has_joins: bool) -> [Vec<u8>; 2] {
    let mut fabric = Fabric::start(&corpus("opensm/fabric.net"));
    fs::write(fabric.path("aliases"), ALIAS).unwrap();
    let mut command = fabric.command("node0000", MADDUMP);
    command
        .args(["record", "-w", "out.pcap", "--"])
        .args(OPENSM)
        .args(["-S", "aliases"])
        .args(options);
    let mut opensm = command.stdout(Stdio::null()).spawn().unwrap();
    let signal = |signal| kill_process(Pid::from_child(&opensm), signal).unwrap();
    fabric.wait_for("opensm.log", "-> SUBNET UP", 1);
    if has_joins {
        let mut osmtest = fabric.command("node0100", "timeout");
        osmtest.args(["60", "osmtest", "-f", "m", "-l", "osmtest.log"]).output().unwrap();
    }
    fabric.console("Error \"node0203\" 100");
    fabric.console("Unlink \"node0102\"");
    fabric.wait_for("opensm.log", "-> SUBNET UP", 3);
    signal(Signal::TERM);
    assert!(opensm.wait().unwrap().success());
    ["opensm.log", "out.pcap"].map(|name| fs::read(fabric.path(name)).unwrap())
}

/// How many of its values `logged` has, each of which must be that of `recorded`.
fn compare(logged: &Value, recorded: &Value, path: &str) -> usize {
    match logged {
        Value::Object(fields) => fields
            .iter()
            .map(|(name, it)| compare(it, &recorded[name], &format!("{path}.{name}")))
            .sum(),
        Value::Array(items) => {
            (0..).zip(items).map(|(index, it)| compare(it, &recorded[index], path)).sum()
        }
        _ => {
            assert_eq!(logged, recorded, "{path}");
            1
        }
    }
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn the_dumps_equal_the_recorded_mads_in_each_field_that_they_give() {
    let [log, recording] = run(&["-D", "0x2f"], true);
    let is_first =
        |it: &&Value| it["mad"].is_object() && it["rmpp"]["segment_number"].as_u64() <= Some(1);
    let identity = |it: &Value| {
        ["mgmt_class", "method", "tid", "attr_id"].map(|name| it["mad"][name].to_string())
    };
    let recorded = packets(&recording);
    let mut by_identity = HashMap::<_, Vec<_>>::new();
    recorded
        .iter()
        .filter(is_first)
        .rev()
        .for_each(|it| by_identity.entry(identity(it)).or_default().push(it));

    let (mut smps, mut values) = (0, 0);
    for mut logged in packets(&log).into_iter().filter(|it| it["mad"].is_object()) {
        let recorded = by_identity.get_mut(&identity(&logged)).and_then(Vec::pop);
        let recorded = recorded.unwrap_or_else(|| panic!("{logged} was not recorded"));
        smps += usize::from(logged["smp"].is_object());
        let (line, layers) = (logged["log"]["line"].to_string(), logged.as_object_mut().unwrap());
        layers.retain(|name, _| !["frame", "txn", "log", "info"].contains(&&**name));
        values += compare(&logged, recorded, &line);
    }
    // What is left are the sends that the log does not show: resends, and what came as OpenSM ended.
    let unlogged = by_identity
        .values()
        .flatten()
        .filter(|it| it["smp"].is_object() && it["txn"]["retry"].is_null());
    assert_eq!(unlogged.map(|it| &it["info"]).collect::<Vec<_>>(), [""; 0]);
    assert!(smps > 1000 && values > 40 * smps, "{values} values in {smps} SMPs");

    let causes = |input| Vec::from_iter(Report::of(input).causes().into_iter().map(String::from));
    assert_eq!(causes(&log), causes(&recording));
    let topology = |input| maddump_with_input(["show", "links", "-T", "csv", "-"], input).ok();
    assert_eq!(topology(&log), topology(&recording));
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn the_default_log_has_the_unanswered_requests_and_error_statuses_of_the_recording() {
    let listed = |input: &Vec<u8>| {
        let report = Report::of(input).0;
        let list = |name: &str, what: &str| {
            let entries = report[name].as_array().unwrap().iter();
            // Without its request, a response does not say whether it answers a Get or a Set.
            let attribute = |it: &Value| {
                it["operation"].as_str().unwrap().split_once('(').unwrap().1.to_owned()
            };
            Vec::from_iter(
                entries
                    .map(|it| (attribute(it), it[what].clone(), it["target"]["address"].clone())),
            )
        };
        [list("unanswered", "operation"), list("errors", "status")]
    };
    let [logged, recorded] = run(&[], false).each_ref().map(listed);
    assert!(logged.iter().all(|list| !list.is_empty()), "{logged:?}");
    assert_eq!(logged, recorded);
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn each_logged_refusal_has_the_status_that_the_sa_sent() {
    let refusals = |input: &Vec<u8>| {
        let rows = rows(input, "mad.mgmt_class mad.method mad.status");
        Vec::from_iter(rows.into_iter().filter(|row| {
            row.starts_with("0x03|") && row.ends_with("00") && !row.ends_with("|0x0000")
        }))
    };
    let [logged, recorded] = run(&[], true).each_ref().map(refusals);
    // OpenSM does not log every refusal.
    let mut sent = recorded.iter();
    assert!(
        logged.len() > 20 && logged.iter().all(|row| sent.any(|it| it == row)),
        "{logged:?}\n{recorded:?}"
    );
}
