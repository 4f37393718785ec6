//! JSON that is refused.

use crate::support::{maddump, maddump_with_input};
use std::fs;

#[test]
fn a_mistake_is_named_with_its_line_and_path() {
    let deep = format!(r#"{{"info":{}"#, "[".repeat(64));
    let mistakes = [
        r#"{"port_inf":{}}"#,
        r#"{"port_info":{"lidd":3}}"#,
        r#"{"port_info":{"lid":65536}}"#,
        r#"{"port_info":{"lid":-1}}"#,
        r#"{"port_info":{"lid":1.5}}"#,
        r#"{"port_info":{"lid":true}}"#,
        r#"{"port_info":{"lid":null}}"#,
        r#"{"port_info":{"lid":1,"lid":2}}"#,
        r#"{"port_info":{"port_state":"Activ"}}"#,
        r#"{"port_info":{"m_key":18446744073709551616}}"#,
        r#"{"port_info":{"\u001b[2J":1}}"#,
        r#"{"port_info":[{}]}"#,
        r#"{"port_info":{},"node_info":{}}"#,
        r#"{"path_record":[{},{"dgid":"fe80"}]}"#,
        r#"{"port_info_record":[{"port_info":{"lmc":8}}]}"#,
        r#"{"mad":{"method":"Get"},"path_record":[{},{}]}"#,
        r#"{"mad":{"length":256},"path_record":[{},{},{},{},{"dlid":1}]}"#,
        r#"{"mad":{"length":70},"port_info":{"lid":1}}"#,
        r#"{"mad":{"mgmt_class":1,"length":99999999999}}"#,
        r#"{"mad":{"mgmt_class":1,"length":9000}}"#,
        r#"{"mad":{"attr_id":"NodeInfo"},"port_info":{}}"#,
        r#"{"mad":{"attr_id":"NodeInfos"}}"#,
        r#"{"mad":{"mgmt_class":"Perf","attr_id":"PortCounter"}}"#,
        r#"{"mad":{"mgmt_class":"Subn"},"smp":{"initial_path":"0,1"}}"#,
        r#"{"mad":{"data":"abc","mgmt_class":9}}"#,
        r#"{"mad":{"data":"00"},"node_info":{}}"#,
        r#"{"smp":{"initial_path":"1,5"},"node_info":{}}"#,
        r#"{"mad":{"mgmt_class":"Perf"},"sa":{}}"#,
        r#"{"class_port_info":{}}"#,
        r#"{"bm_command":{}}"#,
        r#"{"modifier":{"prot":1},"port_info":{}}"#,
        r#"{"frame":{"time_epoch":"yesterday"},"node_info":{}}"#,
        r#"{"ip":{"src":"10.0.0.1","dst":"::1"},"cm_rtu":{}}"#,
        r#"{"lrh":{},"ip":{},"cm_rtu":{}}"#,
        r#"{"bth":{"opcode":4},"cm_rtu":{}}"#,
        r#"{}"#,
        r#"{"node_info":{},}"#,
        r#"{"node_info":{}"#,
        r#"[{"node_info":{}}"#,
        "0181 0101",
        &deep,
    ];
    let report = mistakes.map(|json| {
        let input = format!("{{\"node_info\":{{}}}}\n{json}\n");
        let message = maddump_with_input(["encode"], input).fails_with(3);
        format!("{json}\n    {}", message.trim_start_matches("maddump: standard input: "))
    });
    insta::assert_snapshot!(report.concat());
}

#[test]
fn a_mistake_leaves_no_file_and_spares_an_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.pcap");
    let json = r#"{"node_info":{}}"#.repeat(1000) + r#"{"node_info":{"num_ports":256}}"#;
    let encode =
        || maddump_with_input(["encode", "-w", out.to_str().unwrap()], &json).fails_with(3);
    encode();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    fs::write(&out, "old").unwrap();
    encode();
    assert_eq!(fs::read(&out).unwrap(), b"old");
}

#[test]
fn input_that_gives_no_packet_spares_an_old_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "old").unwrap();
    for json in ["", r#"{"frame":{"number":1}}"#] {
        let run = maddump_with_input(["encode", "-w", file.path().to_str().unwrap()], json);
        assert!(run.fails_with(3).contains("gives no packet"));
        assert_eq!(fs::read(&file).unwrap(), b"old");
    }
}

#[test]
fn the_input_is_never_overwritten() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, r#"{"node_info":{}}"#).unwrap();
    let path = file.path().to_str().unwrap();
    assert!(maddump(["encode", path, "-w", path]).fails_with(3).contains("is also an input"));
    assert_eq!(fs::read(&file).unwrap(), br#"{"node_info":{}}"#);
}
