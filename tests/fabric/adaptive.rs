//! When a switch is known to route adaptively, and what `trace` and the checks then say.

use mad_codec::ib::nvidia::*;
use mad_codec::{Attribute, PortMask};
use serde_json::{Value, json};

use crate::fabric::fat_tree::{place, routed};
use crate::fabric::script::{SECOND, Script};
use crate::verdict::Report;

const ADAPTIVE: &str = "Note: adaptive routing is on at s0, so packets may take other ports";
const OWN_TABLES: &str =
    "Note: NVIDIA's own tables are in use at s0, so packets may take other ports";

fn read<A: Attribute>(value: &A) -> Script {
    let mut script = routed(|_, _| {});
    script.get(&place(0), 0, value);
    script
}

fn written<A: Attribute>(value: &A) -> Script {
    let mut script = routed(|_, _| {});
    script.set(&place(0), 0, value, value);
    script.time += 3 * SECOND;
    script.describe(&place(0), "s0");
    script
}

fn routes(state: MlnxArLidState) -> MlnxArLinearForwardingTableSx {
    let mut table = MlnxArLinearForwardingTableSx::default();
    table.entries[6] = MlnxArRoute { state, static_port: 5, group: 1, ..Default::default() };
    table
}

fn groups() -> MlnxArGroupTable {
    MlnxArGroupTable { sub_group_0: PortMask([0x60; 32]), ..Default::default() }
}

/// The note on the path from `h0` to `h5`, which starts at `s0`.
fn note(script: &Script) -> Option<String> {
    let text = script.run("trace - h0 h5").ok();
    text.lines().next().filter(|line| !line.starts_with("From")).map(String::from)
}

/// What each check of routes needs, which is the same for all.
fn needs(script: &Script) -> Value {
    let report = Report::of(script.capture());
    let checks = report.0["checks"].as_array().unwrap();
    let [first, others @ ..] = ["no_route", "credit_loop", "unbalanced_routes"]
        .map(|kind| checks.iter().find(|it| it["kind"] == kind).unwrap()["needs"].clone());
    assert!(others.iter().all(|other| *other == first), "{first} {others:?}");
    first
}

#[test]
fn trace_and_the_checks_say_that_a_switch_routes_adaptively() {
    let script = read(&MlnxAdaptiveRoutingInfo { enabled: true, ..Default::default() });
    assert_eq!(note(&script).unwrap(), ADAPTIVE);
    let path = script.run("trace - h0 h5 -T json").json_lines().remove(0);
    assert_eq!(path["adaptive"].as_array().unwrap().len(), 1);
    assert_eq!((&path["adaptive"][0]["name"], &path["vendor_tables"]), (&json!("s0"), &json!([])));
    assert_eq!(path["end"], "arrived");
    assert_eq!(needs(&script), "fixed routes (a switch here routes adaptively)");
    assert!(script.run("report -").text().contains("a switch here routes adaptively"));
}

#[test]
fn a_path_that_no_such_switch_forwards_has_no_note() {
    let script = read(&MlnxAdaptiveRoutingInfo { enabled: true, ..Default::default() });
    for ends in ["h4 h5", "h0 s0"] {
        assert!(script.run(&format!("trace - {ends}")).ok().starts_with("From"), "{ends}");
    }
}

#[test]
fn nothing_is_said_of_a_switch_that_only_can() {
    let able =
        MlnxAdaptiveRoutingInfo { arn_supported: true, hbf_supported: true, ..Default::default() };
    let mut with_old_tables = read(&able);
    with_old_tables.get(&place(0), 0, &groups());
    with_old_tables.get(&place(0), 0, &routes(MlnxArLidState::Free));
    let near_misses = [
        read(&able),
        with_old_tables,
        read(&MlnxArGroupTable::default()),
        read(&MlnxArLinearForwardingTableSx::default()),
        read(&routes(MlnxArLidState::Static)),
        read(&MlnxHbfConfig { seed: 7, ..Default::default() }),
        read(&MlnxPrivateLftInfo { mode_cap: 2, ..Default::default() }),
        written(&MlnxRnXmitPortMask::default()),
    ];
    for (index, script) in near_misses.iter().enumerate() {
        assert_eq!((note(script), needs(script)), (None, Value::Null), "case {index}");
    }
}

#[test]
fn the_tables_alone_show_it() {
    let signs = [
        read(&MlnxAdaptiveRoutingInfo { hbf_enabled: true, ..Default::default() }),
        read(&groups()),
        read(&routes(MlnxArLidState::Bounded)),
        written(&routes(MlnxArLidState::Free)),
        written(&MlnxHbfConfig { seed: 7, ..Default::default() }),
        written(&MlnxRnXmitPortMask { ports: [MlnxRnSending::ARN; 128] }),
    ];
    for (index, script) in signs.iter().enumerate() {
        assert_eq!(note(script).as_deref(), Some(ADAPTIVE), "case {index}");
    }
}

#[test]
fn static_and_private_tables_are_not_called_adaptive() {
    let signs = [
        written(&routes(MlnxArLidState::Static)),
        written(&MlnxPrivateLftMap::default()),
        read(&MlnxPrivateLftInfo { active_mode: 1, ..Default::default() }),
    ];
    for (index, script) in signs.iter().enumerate() {
        assert_eq!(note(script).as_deref(), Some(OWN_TABLES), "case {index}");
        assert!(needs(script).as_str().unwrap().contains("NVIDIA's own tables"));
    }
}

#[test]
fn blocks_of_one_table_are_not_taken_for_changes_of_each_other() {
    let mut script = read(&routes(MlnxArLidState::Static));
    let free = routes(MlnxArLidState::Free);
    let has_old_state = |script: &Script| script.run("changes -").text().contains("static");
    script.set(&place(0), 1, &free, &free);
    assert!(!has_old_state(&script));
    script.set(&place(0), 0, &free, &free);
    assert!(has_old_state(&script));
}
