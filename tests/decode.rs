//! `maddump decode`.

mod forms;
mod refusals;

use crate::support::{corpus, maddump, maddump_with_input};
use serde_json::json;
use std::fs;

fn paste(name: &str) -> String {
    fs::read_to_string(corpus("pastes").join(name)).unwrap()
}

/// The MADs that `text` gives, as hex.
#[track_caller]
fn mads(options: &[&str], text: impl AsRef<[u8]>) -> Vec<String> {
    let json = maddump_with_input([&["decode", "-T", "json"], options].concat(), text).ok();
    maddump_with_input(["encode", "-T", "hex"], json).ok().lines().map(String::from).collect()
}

/// Fields of each MAD in a paste, between spaces.
fn fields(name: &str, names: &str) -> Vec<String> {
    let names = names.split(' ').flat_map(|name| ["-e", name]);
    let rows =
        maddump_with_input(["decode", "-T", "fields"].into_iter().chain(names), paste(name)).ok();
    rows.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// The values are those that the tools printed in the same logs.
#[test]
fn debug_logs_give_their_mads_paired_and_addressed() {
    assert_eq!(
        fields(
            "smpquery-dd.txt",
            "lrh.slid lrh.dlid txn.request_frame node_info.num_ports node_info.node_guid"
        ),
        ["3", "3 1 6 0x0000000000200001"]
    );
    assert_eq!(
        fields(
            "perfquery-dd.txt",
            "lrh.dlid txn.request_frame port_counters.port_select port_counters.port_xmit_data"
        ),
        ["3", "1", "3 1 0", "3 1 648"]
    );
    assert_eq!(
        fields(
            "saquery-dd.txt",
            "lrh.dlid mad.length txn.request_frame path_record.dlid path_record.dgid"
        ),
        ["1 256 3 ::", "120 1 3 fe80::20:1"]
    );
}

#[test]
fn packet_dumps_give_their_mads_and_times() {
    for name in ["tcpdump-x.txt", "tcpdump-XX.txt"] {
        assert_eq!(
            fields(name, "frame.time_relative ip.src cm_rej.reason"),
            ["0.000000000 192.0.2.1", "0.010147000 192.0.2.2 28"]
        );
    }
    assert_eq!(
        fields("tshark-x.txt", "bth.psn node_info.port_guid"),
        ["0", "1 0x0000000000100001"]
    );
}

#[test]
fn what_was_assumed_is_said_once() {
    assert_eq!(
        maddump_with_input(["decode"], paste("perfquery-dd.txt")).stderr,
        "maddump: standard input: line 26: read as a umad header and a MAD, with made-up link headers\n\
         maddump: standard input: line 51: read as a MAD, with made-up link headers\n"
    );
}

#[test]
fn a_lone_attribute_is_read_when_it_is_named() {
    let text = paste("smpdump.txt");
    assert!(maddump_with_input(["decode"], &text).fails_with(3).contains("`--as port_info`"));
    for name in ["port_info", "PortInfo", "Subn.PortInfo"] {
        let packets =
            maddump_with_input(["decode", "--as", name, "-T", "json"], &text).json_lines();
        assert_eq!((packets.len(), &packets[0]["port_info"]["port_state"]), (1, &json!(4)));
    }
    assert_eq!(mads(&["--as", "port_info"], format!("{text}\n{text}")).len(), 2);
    assert!(
        maddump(["decode", "--as", "port_inf"]).fails_with(2).contains("did you mean port_info?")
    );
}

#[test]
fn a_lone_attribute_that_is_cut_short_gains_no_fields() {
    let packets =
        maddump(["decode", "--as", "node_info", "-T", "json", "01 01 02 24"]).json_lines();
    assert_eq!(
        packets[0]["node_info"],
        json!({"base_version": 1, "class_version": 1, "node_type": 2, "num_ports": 36})
    );
}

#[test]
fn lone_records_make_a_table() {
    let record = |dlid: u16| format!("{}{dlid:04x}{}", "00".repeat(40), "00".repeat(22));
    let text: String = (1..=5).map(record).collect();
    let run =
        maddump(["decode", "--as", "path_record", "-T", "fields", "-e", "path_record.dlid", &text]);
    assert_eq!(run.ok(), "1,2,3,4,5\n");
}

#[test]
fn smpdump_data_is_the_response_to_its_logged_request() {
    let request = maddump_with_input(["encode", "-T", "hex"], r#"{"port_info":{}}"#).ok();
    let log = format!("before send:\n{request}256 bytes received\n{}", paste("smpdump.txt"));
    let packets = maddump_with_input(["decode", "-T", "json"], log).json_lines();
    assert_eq!(
        (&packets[1]["txn"]["request_frame"], &packets[1]["port_info"]["port_state"]),
        (&json!(1), &json!(4))
    );
}

#[test]
fn tables_that_a_tool_prints_in_its_log_are_not_dumps() {
    let log = paste("smpquery-dd.txt");
    let p_keys = |first| format!("{first:4}: 0xffff{}\n", " 0x0000".repeat(7));
    let tables = [p_keys(0), p_keys(8), p_keys(16), "0x0001 001 \n0x0002 002 \n".into()].concat();
    assert_eq!(mads(&[], format!("{log}{tables}")), mads(&[], log));
}

#[test]
fn a_whole_table_is_read_however_long() {
    let headers = &mads(&[], paste("saquery-dd.txt"))[1];
    let (headers, record) = headers.split_at(2 * 56);
    for count in [4, 20, 500] {
        let log = format!("SA Response:\n{headers}\n{}", format!("{record}\n").repeat(count));
        let packets = maddump_with_input(["decode", "-T", "json"], log).json_lines();
        assert_eq!(packets.last().unwrap()["path_record"].as_array().unwrap().len(), count);
    }
}

#[test]
fn hex_may_be_the_arguments() {
    let expected = mads(&[], paste("smpquery-dd.txt")).remove(1);
    let groups: Vec<_> = (0..128).map(|group| &expected[4 * group..][..4]).collect();
    assert_eq!(mads(&groups, ""), [&*expected]);
    assert_eq!(mads(&[&expected], ""), [&*expected]);
}

#[test]
fn a_raw_file_is_read_when_it_is_named() {
    let expected = mads(&[], paste("perfquery-dd.txt"));
    let bytes = hex::decode(expected.concat()).unwrap();
    assert_eq!(mads(&["--as", "raw"], &bytes), expected);
    assert!(maddump_with_input(["decode"], &bytes).fails_with(3).contains("`--as raw`"));
    let attribute = &bytes[3 * 256 + 64..];
    assert_eq!(mads(&["--as", "raw,port_counters"], attribute)[0][128..], hex::encode(attribute));
}

#[test]
fn a_netlink_message_is_read_when_it_is_named() {
    let path = crate::support::captures()
        .into_iter()
        .find(|path| path.to_string_lossy().contains("nl-"))
        .unwrap();
    let mut messages = Vec::new();
    crate::support::for_each_frame(&path, |frame| messages.push(hex::encode(&frame.data[16..])));
    let expected =
        maddump(["--all", "-c1", "-T", "fields", "-e", "info", path.to_str().unwrap()]).ok();
    assert_eq!(
        maddump(["decode", "--as", "netlink", "-T", "fields", "-e", "info", &messages[0]]).ok(),
        expected
    );
}

#[test]
fn output_options_apply() {
    let log = "corpus/pastes/perfquery-dd.txt";
    let tree =
        maddump(["decode", log, "-V", "-x", "-c", "1", "-Y", "port_counters.port_xmit_data > 0"])
            .ok();
    assert!(tree.contains("648") && !tree.contains("ClassPortInfo"), "{tree}");
    let saved = maddump(["decode", log, "-w", "-"]).stdout;
    assert_eq!(maddump_with_input(["-"], saved).ok(), maddump(["decode", log]).ok());
}

#[test]
#[ignore = "needs ibsim, opensm and infiniband-diags"]
fn whole_logs_of_the_real_tools_are_read() {
    let mut fabric = crate::support::ibsim::Fabric::start(&corpus("opensm/fabric.net"));
    fabric.start_manager("node0000");
    for tool in [
        "smpquery -dd pkeys 1",
        "smpquery -dd -D sl2vl 0,1 1",
        "smpquery -dd -D vlarb 0,1 1",
        "smpquery -ddd -D portinfo 0,1 1",
        "smpdump -dd -D 0,1 0x11",
        "perfquery -dd -x 1",
        "saquery -dd NR",
        "saquery -dd PKTR 1",
        "saquery -dd LFTR",
        "ibroute -dd -D 0,1",
        "ibroute -dd -n -D 0,1",
        "ibroute -dd -M -D 0,1",
        "ibtracert -dd 1 5",
        "ibportstate -dd -D 0,1 1",
        "ibaddr -dd",
        "sminfo -dd",
    ] {
        let output =
            fabric.command("node0001", "sh").args(["-c", &format!("{tool} 2>&1")]).output();
        let log = String::from_utf8(output.unwrap().stdout).unwrap();
        let titles = ["send buf", "rcv buf", "SA Request:", "SA Response:", "before send:"];
        let is_dump = |line: &&str| titles.contains(line) || line.ends_with("bytes received");
        let dumps = log.lines().filter(is_dump).count();
        let run = maddump_with_input(["decode", "-T", "json"], &log);
        assert_eq!(run.status, Some(0), "{tool}: {}{log}", run.stderr);
        let packets = run.json_lines();
        let answers = packets.iter().filter(|packet| packet["txn"]["request_frame"].is_u64());
        assert_eq!((packets.len(), 2 * answers.count()), (dumps, dumps), "{tool}");
    }
}
