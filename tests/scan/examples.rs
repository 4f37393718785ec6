//! The examples of `mad-umad`, against infiniband-diags on the same simulated fabric.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use regex::Regex;

use super::*;
use crate::support::example;

fn output(fabric: &Fabric, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> String {
    run(&mut on_host(fabric, program, arguments), &[]).ok()
}

/// The value after the first `name` and its dots in what a diagnostic printed.
fn field<'a>(printed: &'a str, name: &str) -> &'a str {
    let rest = printed.lines().find_map(|line| line.trim_start().strip_prefix(name));
    rest.expect(printed).trim_start_matches([':', '.'])
}

fn links(pattern: &str, text: &str) -> BTreeSet<BTreeSet<(String, String)>> {
    let pattern = Regex::new(pattern).unwrap();
    let end = |it: &regex::Captures, [guid, port]: [&str; 2]| (it[guid].into(), it[port].into());
    let ends = |it| BTreeSet::from([end(&it, ["a", "p"]), end(&it, ["b", "q"])]);
    pattern.captures_iter(text).map(ends).collect()
}

#[test]
#[ignore = "needs ibsim"]
fn discover_finds_the_links_of_ibnetdiscover_in_under_sixty_lines() {
    let mut fabric = Fabric::start(&corpus("tools/fabric.net"));
    let ours = output(&fabric, example("discover"), "");
    let ours = links(r"0x(?<a>\w+)\[(?<p>\d+)\] -> 0x(?<b>\w+)\[(?<q>\d+)\]", &ours);
    let theirs = output(&fabric, "ibnetdiscover", "");
    let theirs = theirs.split("\n\n").flat_map(|node| {
        let guid = Regex::new(r#"(?m)^\w+\t\d+ "\w-(\w+)""#).unwrap().captures(node);
        let line = Regex::new(r"(?m)^\[").unwrap();
        let with_guid =
            line.replace_all(node, format!("{}[", guid.map_or("", |it| it.extract::<1>().1[0])));
        links(r#"(?m)^(?<a>\w+)\[(?<p>\d+)\].*?"\w-(?<b>\w+)"\[(?<q>\d+)\]"#, &with_guid)
    });
    assert_eq!((ours.len(), ours), (15, theirs.collect()));

    fabric.console(r#"Error "node0201" 100"#);
    assert!(output(&fabric, example("discover"), "").contains("[2] -> no response"));
    let source = fs::read_to_string(root().join("codec/umad/examples/discover.rs")).unwrap();
    assert!(source.lines().count() < 60);
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn the_queries_agree_with_smpquery_perfquery_and_saquery() {
    let mut fabric = managed();
    fabric.console(r#"PerformanceSet "leaf01"[4] PortCounters.SymbolErrorCounter=900"#);
    let leaf = output(&fabric, "smpquery", "-D portinfo 0,1 0");
    let own = output(&fabric, "smpquery", "-D portinfo 0");
    let (lid, own) = (field(&leaf, "Lid"), field(&own, "Lid"));

    let node = output(&fabric, "smpquery", &format!("nodeinfo {lid}"));
    for target in [lid, "0,1"] {
        let ours = output(&fabric, example("smp_query"), &format!("nodeinfo {target}"));
        assert!(ours.contains(field(&node, "Guid")), "{ours}");
    }

    let counters = output(&fabric, example("perf_query"), &format!("{lid} 4 99"));
    assert!(counters.contains("port 4: 900 symbol errors"), "{counters}");
    assert!(counters.contains("port 99: Perf request failed"), "{counters}");

    let path = output(&fabric, "saquery", &format!("--src-to-dst {own}:{lid}"));
    assert_eq!([field(&path, "mtu"), field(&path, "rate")], ["0x83", "0x83"]);
    let ours = output(&fabric, example("paths"), lid);
    assert_eq!(ours, format!("LID {own} to {lid}: SL 0, MTU 1024, 10 Gb/s\n"));
}

#[test]
#[ignore = "needs ibsim and opensm"]
fn the_responder_answers_saquery() {
    let fabric = Fabric::start(&corpus("tools/fabric.net"));
    let mut opensm = fabric.command("node0000", "timeout");
    run(opensm.args("60 opensm --once --log_file opensm.log --sweep 3600".split(' ')), &[]).ok();
    let mut responder = fabric.command("node0000", "timeout");
    responder.arg("60").arg(example("sa_responder")).stdout(Stdio::piped());
    let mut responder = responder.spawn().unwrap();
    let ready = BufReader::new(responder.stdout.take().unwrap()).lines().next();

    let answers = ["3:4", "3:5", "3:99"].map(|ends| {
        run(&mut on_host(&fabric, "saquery", &format!("--src-to-dst {ends}")), &[]).stdout
    });
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&responder),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    responder.wait().unwrap();

    assert_eq!(ready.unwrap().unwrap(), "answering at LID 1");
    let [large, small, none] = answers.map(|it| String::from_utf8(it).unwrap());
    assert_eq!([field(&large, "mtu"), field(&small, "mtu"), &none], ["0x85", "0x83", ""]);
}
