//! The tables against what infiniband-diags print of the same simulated fabric.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use super::show;
use crate::support::{MADDUMP, command, corpus, ibsim, maddump_with_input, run};

/// The fabric of the corpus, with two LIDs for each host, a second partition and a narrow link.
fn fabric() -> ibsim::Fabric {
    let topology = tempfile::NamedTempFile::new().unwrap();
    let text = std::fs::read_to_string(corpus("tools/fabric.net")).unwrap();
    let narrow = Regex::new(r#"(?m)("node0201"\[1\]|^\[1\]\t"leaf02"\[2\])$"#).unwrap();
    std::fs::write(&topology, &*narrow.replace_all(&text, "$1 w=1")).unwrap();
    let mut fabric = ibsim::Fabric::start(topology.path());
    let partitions = corpus("tools/partitions.conf");
    fabric.start_manager_with(
        "node0000",
        &["-l", "1", "-p", "7", "-P", partitions.to_str().unwrap()],
    );
    fabric
}

/// What a command line prints on `node0100`, and its capture.
fn record(fabric: &ibsim::Fabric, line: &str) -> (String, Vec<u8>) {
    let mut command = fabric.command("node0100", "timeout");
    command.args(["60", MADDUMP, "record", "-w", "run.pcap", "--", "sh", "-c", line]);
    (run(&mut command, &[]).text().into(), std::fs::read(fabric.path("run.pcap")).unwrap())
}

/// The groups of each match. A group of digits is a number.
fn matches(pattern: &str, text: &str) -> Vec<Value> {
    let cell = |text: &str| text.parse::<u64>().map_or(json!(text), Value::from);
    let pattern = Regex::new(pattern).unwrap();
    let rows = pattern.captures_iter(text);
    rows.map(|row| row.iter().skip(1).map(|it| cell(it.unwrap().as_str())).collect()).collect()
}

fn unordered(rows: impl IntoIterator<Item = Value>) -> BTreeSet<String> {
    rows.into_iter().map(|row| row.to_string()).collect()
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn links_are_those_of_iblinkinfo() {
    let (printed, capture) = record(&fabric(), "iblinkinfo --line");
    let line = r#"" *(\w+)" +(\d+) +(\d+)\[ *\] ==\( *(\d+)X +2.5 Gbps +(\w+)/.*==> +\w+ +(\d+) +(\d+)\[ *\] "(\w+)""#;
    let names = ["node", "lid", "port", "rate", "state", "peer_lid", "peer_port", "peer"];
    let both_ways = show("links", &capture, &names).into_iter().flat_map(|mut row| {
        row[3] =
            row[3].as_str().unwrap().strip_suffix("xSDR").unwrap().parse::<u8>().unwrap().into();
        [Value::from_iter([7, 5, 6, 3, 4, 1, 2, 0].map(|at| row[at].clone())), row]
    });
    let theirs = matches(line, &printed);
    assert_eq!((theirs.len(), theirs.iter().filter(|row| row[3] == 1).count()), (30, 2));
    assert_eq!(unordered(both_ways), unordered(theirs));
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn a_table_of_routes_is_as_ibroute_prints_it() {
    let fabric = fabric();
    let switches = matches(r"lid (\d+)", &record(&fabric, "ibswitches").0);
    assert_eq!(switches.len(), 5);
    for lid in switches.iter().map(|row| row[0].to_string()) {
        let (printed, capture) = record(&fabric, &format!("ibroute {lid}"));
        assert!(printed.contains("path #2 out of 2"), "{printed}");
        assert_eq!(
            maddump_with_input(["show", "routes", "-", "--node", &lid], capture).ok(),
            printed
        );
    }
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn counters_are_those_of_ibqueryerrors_with_the_rising_one_first() {
    let mut fabric = fabric();
    let mut read = |changes: &[&str]| {
        changes.iter().for_each(|it| fabric.console(&format!("PerformanceSet {it}")));
        record(&fabric, "ibqueryerrors --skip-sl")
    };
    let (_, earlier) = read(&[
        r#""leaf00"[2] PortCounters.SymbolErrorCounter=900"#,
        r#""leaf02"[1] PortCounters.PortRcvErrors=3"#,
    ]);
    let (printed, later) = read(&[r#""leaf02"[1] PortCounters.PortRcvErrors=10"#]);
    let theirs = matches(r"GUID 0x(\w+) port (\d+): \[\w+ == (\d+)\]", &printed);
    let ours =
        show("counters", &later, &["node_guid", "port", "value"]).into_iter().map(|mut row| {
            row[0] = row[0].as_str().unwrap()[2..].parse::<u64>().unwrap().into();
            row
        });
    assert_eq!((theirs.len(), unordered(ours)), (2, unordered(theirs)), "{printed}");

    let rows = show("counters", &[earlier, later].concat(), &["node", "counter", "rise"]);
    assert_eq!(
        rows,
        [json!(["leaf02", "port_rcv_errors", 7]), json!(["leaf00", "symbol_error_counter", 0])]
    );
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn the_manager_is_the_one_of_sminfo() {
    let (printed, capture) = record(&fabric(), "sminfo");
    let theirs =
        matches(r"sm lid (\d+) sm guid 0x100001,.* priority (\d+) state 3 SMINFO_MASTER", &printed);
    assert_eq!((theirs.len(), show("managers", &capture, &["lid", "priority"])), (1, theirs));
    let rest = show("managers", &capture, &["guid", "state", "master"]);
    assert_eq!(rest, [json!(["0x0000000000100001", "Master", true])]);
}

/// ibsim carries only the start of a long table, so each query is for little.
#[test]
#[ignore = "needs ibsim and opensm"]
fn partitions_and_groups_are_those_of_saquery() {
    let fabric = fabric();
    let lid = &matches(
        r#"lid (\d+) lmc 1 "leaf02""#,
        &record(&fabric, "ibnetdiscover | grep -A1 'Ca.*node0200'").0,
    )[0][0];
    let (printed, capture) = record(&fabric, &format!("saquery --smkey 1 PKTR {lid}/1/0"));
    assert!(printed.contains("0xffff 0x0010 0x0000"), "{printed}");
    let ours = show("partitions", &capture, &["partition", "membership", "lid"]);
    assert_eq!(ours, [json!(["0x0010", "limited", lid]), json!(["0x7fff", "full", lid])]);

    let mut cc = command("cc");
    run(
        cc.arg("-o").arg(fabric.path("request")).arg(corpus("tools/request.c")).arg("-libmad"),
        &[],
    )
    .ok();
    for host in ["node0001", "node0202"] {
        let join = ["60", "./request", "join", "ff12:401b:ffff::ffff:ffff", "0x10083"];
        assert_eq!(run(fabric.command(host, "timeout").args(join), &[]).status, Some(0));
    }
    let (printed, capture) = record(&fabric, "saquery --smkey 1 MCMR --mlid 0xc000");
    let theirs = matches(r"(?s)MGID\.+(\S+).*?PortGid\.+fe80::10:(\w+).*?mlid\.+(\w+)", &printed);
    let ours =
        show("groups", &capture, &["mgid", "port_guid", "mlid"]).into_iter().map(|mut row| {
            row[1] = row[1].as_str().unwrap()[14..].parse::<u64>().unwrap().into();
            row
        });
    assert_eq!((theirs.len(), unordered(ours)), (2, unordered(theirs)), "{printed}");
}
