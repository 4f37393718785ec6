//! `maddump show`.

mod peers;

use mad_codec::ib::sa::{JoinState, PKeyTableRecord};
use mad_codec::{Lid, Method};
use serde_json::{Value, json};

use crate::fabric::fat_tree::{discovery, host_info, host_place, routed};
use crate::fabric::script::Script;
use crate::support::{Run, corpus, maddump, maddump_with_input};
use crate::verdict::{case, multicast, partitions};

const TABLES: [&str; 6] = ["links", "managers", "counters", "routes", "partitions", "groups"];

/// Some columns of each row.
fn columns(run: Run, names: &[&str]) -> Vec<Value> {
    let table = run.json_lines().remove(0);
    let cells = |row: &Value| Value::from_iter(names.iter().map(|&name| row[name].clone()));
    table["rows"].as_array().unwrap().iter().map(cells).collect()
}

fn show(line: &str, capture: &[u8], names: &[&str]) -> Vec<Value> {
    let line = format!("show {line} - -T json");
    columns(maddump_with_input(line.split(' '), capture), names)
}

fn recorded(name: &str) -> Vec<u8> {
    std::fs::read(corpus(&format!("recorded/{name}.pcap"))).unwrap()
}

#[test]
fn a_table_that_is_not_revealed_says_which_traffic_would() {
    for table in TABLES {
        let line = ["show", table, "corpus/kernel/cm-mra.pcap"];
        let text = maddump(line);
        assert!(text.stdout.is_empty() && text.status == Some(0), "{table}");
        let json = maddump([&line[..], &["-T", "json"]].concat()).json_lines().remove(0);
        assert_eq!(json["rows"], json!([]));
        assert!(text.stderr.contains(json["needs"].as_str().unwrap()), "{}", text.stderr);
    }
    for table in ["links", "routes", "partitions"] {
        let json =
            maddump(["show", table, "corpus/recorded/bring-up.pcap", "-T", "json"]).json_lines();
        assert_eq!(json[0]["needs"], Value::Null, "{table}");
    }
}

#[test]
fn a_link_is_down_while_its_cable_is_out() {
    let names = ["node", "port", "state", "rate"];
    let link = |at: &str| show(&format!("links --node node0202{at}"), &recorded("traps"), &names);
    assert_eq!(link(" --at 800"), [json!(["node0202", 1, "Down", null])]);
    assert_eq!(link(""), [json!(["node0202", 1, "Active", "4xSDR"])]);
}

#[test]
fn the_master_is_the_one_that_took_over() {
    let masters = |at: &str| {
        show(&format!("managers{at}"), &case("handover-new-master"), &["node", "master"])
    };
    assert_eq!(masters(""), [json!(["gpu3 mlx5_0", true]), json!(["gpu0 mlx5_0", false])]);
    assert_eq!(masters(" --at 98")[0][1], true);
    assert_ne!(masters(" --at 98")[0][0], "gpu3 mlx5_0");
}

#[test]
fn the_route_counts_of_a_port_tell_hosts_from_switches() {
    let rows = show(
        "routes",
        &routed(|_, _| {}).capture(),
        &["node", "port", "peer", "lids", "host_lids"],
    );
    assert_eq!(
        rows[3..6],
        [json!(["s0", 4, "h3", 1, 1]), json!(["s0", 5, "s3", 7, 4]), json!(["s0", 6, "s4", 5, 4])]
    );
    // A spine has an entry for each host, and the leaves send it those of every other one.
    let used = show("routes", &routed(|_, _| {}).capture(), &["node", "host_lids", "used_lids"]);
    assert_eq!((&used[0], used.last().unwrap()), (&json!(["s0", 1, 1]), &json!(["s4", 4, 2])));
    let of_a_host = routed(|_, _| {}).run("show routes - --node h3");
    assert!(of_a_host.status == Some(2) && of_a_host.stderr.contains("no switch"));
}

/// The configuration is `corpus/tools/partitions.conf`.
#[test]
fn partitions_have_the_members_that_opensm_was_given() {
    let rows = show("partitions", &recorded("bring-up"), &["partition", "membership", "node_guid"]);
    let storage = Vec::from_iter(rows.iter().filter(|row| row[0] == "0x0010"));
    let expected = [("full", 0x10_0000), ("full", 0x10_0006), ("limited", 0x10_000c)]
        .map(|(membership, guid)| json!(["0x0010", membership, format!("{guid:#018x}")]));
    assert_eq!(storage, Vec::from_iter(&expected));
    assert_eq!(rows.len() - storage.len(), 14);
}

#[test]
fn a_record_of_keys_goes_by_its_lid_until_the_node_is_known() {
    let record = PKeyTableRecord {
        lid: Lid(6),
        port_num: 1,
        p_key_table: partitions::keys(&[0x8010, 0x0010]),
        ..PKeyTableRecord::default()
    };
    let (mut script, names) = (Script::default(), ["membership", "node", "lid"]);
    script.table(&[record]);
    assert_eq!(show("partitions", &script.capture(), &names), [json!(["both", null, 6])]);
    script.node("0", &host_info(5), "h5", 6);
    assert_eq!(show("partitions", &script.capture(), &names), [json!(["both", "h5", 6])]);
}

#[test]
fn groups_follow_joins_and_leaves() {
    let mut script = multicast::joined();
    multicast::ask_sa(&mut script, Method::Delete, 5, JoinState::FULL_MEMBER);
    let member = |name| json!(["ff12:401b:ffff::ffff:ffff", "0xc001", name, "FullMember"]);
    let rows = show("groups", &script.capture(), &["mgid", "mlid", "node", "join_state"]);
    assert_eq!(rows, [member("h1"), member("h9")]);
}

#[test]
fn names_from_the_wire_stay_text_in_every_form() {
    let mut script = discovery();
    script.describe(&host_place(5), "=1+1,\"\x1b[2J");
    let form = |form: &str| script.run(&format!("show links - --node 6 -T {form}")).ok();
    assert!(["text", "json", "csv"].iter().all(|it| !form(it).contains('\x1b')));
    assert!(form("csv").lines().nth(1).unwrap().starts_with(r#""'=1+1,""\u{1b}[2J","#));
}
