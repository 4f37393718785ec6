//! The display-filter language.

use crate::support::{command, maddump, run};
use maddump::filter::Filter;

const DIAGS: &str = "corpus/opensm/diags.pcap";
const REJECT: &str = "corpus/kernel/cm-rej-consumer.pcap";
const TABLES: &str = "corpus/kernel/rmpp-sa-gettable.pcap";

#[track_caller]
fn frames(capture: &str, filter: &str) -> Vec<u64> {
    let numbers = maddump(["-T", "fields", "-e", "frame.number", "-Y", filter, capture]).ok();
    numbers.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn operators_and_values() {
    let cases: &[(&str, &[u64])] = &[
        ("mad.status != 0", &[46, 295]),
        ("mad.status == InvalidValue or mad.status eq \"request invalid\"", &[46, 295]),
        ("mad.status & 0xff00", &[295]),
        ("mad.status & 0x1c == 0x1c", &[46]),
        ("(mad.status & 0x1c) == 0x1c && (infiniband) && frame", &[46]),
        ("frame contains \"spine01\" && _ws.col.Info contains spine", &[98]),
        ("frame.number<3||frame.number>=305", &[1, 2, 305]),
        ("frame.number gt 1 AND frame.number le 3", &[2, 3]),
        ("frame.number == 1 || frame.number == 2 && frame.number == 3", &[1]),
        ("(frame.number == 1 || frame.number == 2) && not frame.number == 1", &[2]),
        ("frame.number < 3 ^^ frame.number < 2", &[2]),
        ("frame.number in {1, 4..6 9}", &[1, 4, 5, 6, 9]),
        ("frame.number not in {2..304}", &[1, 305]),
        ("mad.method == GetTableResp && !node_record && mad.attr_id == PathRecord", &[279]),
        ("mad.attr_id == sm_info", &[51, 52]),
        ("smp.initial_path == 0,1,5", &[47, 48]),
        ("smp.initial_path in {\"0,1\"}", &[49, 50]),
        ("smp.initial_path matches \"^0,1,\\d$\"", &[47, 48]),
        ("node_description.description == \"spine01\"", &[98]),
        ("node_description.description contains spine", &[92, 98]),
        ("node_description.description ~ \"^SPINE0[1-9]\"", &[98]),
        ("node_description.description[0:2] == \"sp\"", &[92, 98]),
        ("node_info.node_guid == 0000:0000:0020:0004", &[102]),
        ("node_record.node_info.node_guid == 0x200001", &[275]),
        ("path_record.dgid == fe80::20:1 && path_record.sgid == fe80::/64", &[279]),
        ("path_record.mtu == 1024 && path_record.reversible == true", &[279]),
        ("lrh.slid == lrh.dlid && !mad.direction", &[1, 2, 3, 4, 85, 86, 87, 88, 89, 90]),
        ("frame.time_relative > 2.4319 && frame.time_delta < 1ms", &[304, 305]),
        ("info contains \"ERROR\"", &[46, 295]),
    ];
    for (filter, expected) in cases {
        assert_eq!(frames(DIAGS, filter), *expected, "{filter}");
    }
    assert_eq!(frames(DIAGS, " ").len(), 305);
    assert_eq!(frames(REJECT, "ip.src == 192.0.2.2"), [2]);
    assert_eq!(
        frames(REJECT, "ip.addr == 192.0.2.0/30 && cm_req.ip_header.dest_ip == 192.0.2.2"),
        [1]
    );
    assert_eq!(
        frames(
            REJECT,
            "cm_req.private_data contains \"maddump\" && cm_req.private_data[0-1] == 6d:61"
        ),
        [1]
    );
}

#[test]
fn a_repeated_field_matches_if_any_does_and_differs_if_all_do() {
    let sizes = |filter: &str| -> Vec<usize> {
        let filter = format!("mad.method == GetTableResp && {filter}");
        let lids = maddump(["-T", "fields", "-e", "path_record.dlid", "-Y", &filter, TABLES]).ok();
        lids.lines().map(|line| line.split(',').count()).collect()
    };
    assert_eq!(sizes("path_record.dlid == 4"), [4, 25, 300]);
    assert_eq!(sizes("path_record.dlid != 4"), [1, 3]);
    assert_eq!(sizes("path_record.dlid === 1"), [1]);
    assert_eq!(sizes("path_record.dlid !== 1"), [3, 4, 25, 300]);
    assert_eq!(sizes("count(path_record) > 4"), [25, 300]);
}

#[test]
fn mistakes_have_a_caret_and_a_reason() {
    let filters = [
        "mad.methd == Get",
        "dlid == 3",
        "mad.method == GetRsep",
        "mad.attr_id == PortInof",
        "lrh.vl == 16",
        "mad.status = 0",
        "mad.status ==",
        "mad.status == 0 &&",
        "(mad.status == 0",
        "info contains \"ERROR",
        "info matches \"(\"",
        "lrh.dlid contains 3",
        "lrh.dlid in 3",
        "port_info == 3",
        "ip.addr == fd00::1",
        "lrh.dlid == path_record.dgid",
    ];
    let messages = filters.map(|filter| maddump(["-Y", filter, "missing.pcap"]).fails_with(2));
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn limits_are_refused_and_long_chains_are_not() {
    let nested = |depth| format!("{}mad{}", "(".repeat(depth), ")".repeat(depth));
    assert!(Filter::compile(&nested(64)).is_ok());
    for filter in [nested(65), nested(100_000), "!".repeat(100_000)] {
        assert!(Filter::compile(&filter).err().unwrap().message.contains("limit of 64"));
    }
    assert!(
        Filter::compile(&"a".repeat(2 << 20)).err().unwrap().message.contains("limit of 1 MiB")
    );
    assert!(Filter::compile(&["lrh.dlid == 1"; 2000].join(" || ")).is_ok());
}

#[test]
#[ignore = "needs tshark"]
fn tshark_selects_the_same_frames_with_its_own_names() {
    let infiniband = [
        "infiniband.lrh.dlid == 3 && infiniband.lrh.vl != 15",
        "infiniband.lrh.slid in {1, 6..9} || infiniband.lrh.pktlen != 72",
        "infiniband.mad.status == 0x8000",
        "infiniband.mad.status & 0x7fff",
        "infiniband.mad.classspecific > 0",
        "infiniband.mad.mgmtclass == 3 and not infiniband.mad.method == 0x12",
        "infiniband.mad.attributeid == 0x15 && infiniband.mad.attributemodifier >= 1",
        "infiniband.mad.transactionid > 0xffffffff && infiniband.mad.classversion == 2",
        "infiniband.bth.destqp == 1 && infiniband.deth.q_key == 0x80010000 && infiniband.deth.srcqp == 1",
        "infiniband.bth.psn < 10 && infiniband.bth.opcode == 100 && !infiniband.grh",
    ];
    let roce = [
        "ip.addr == 192.0.2.1 && infiniband.mad",
        "ip.src != 192.0.2.1",
        "infiniband.bth.a == 1",
        "!(ip.addr != 192.0.2.2) && udp.port == 4791",
    ];
    let cases = infiniband
        .map(|filter| (DIAGS, filter))
        .into_iter()
        .chain(roce.map(|filter| ("corpus/kernel/cm-rping-v4.pcap", filter)));
    for (capture, filter) in cases {
        let options = ["-n", "-r", capture, "-Y", filter, "-T", "fields", "-e", "frame.number"];
        let expected = run(command("tshark").args(options), b"").ok();
        assert!(!expected.is_empty(), "{filter}");
        assert_eq!(maddump(options.iter().chain(&["--all"])).ok(), expected, "{filter}");
    }
}
