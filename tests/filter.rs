//! The display-filter language.

mod tshark;

use crate::SCHEMA;
use crate::support::maddump;
use mad_dissect::filter::Filter;

const DIAGS: &str = "corpus/opensm/diags.pcap";
const REJECT: &str = "corpus/kernel/cm-rej-consumer.pcap";
const TABLES: &str = "corpus/kernel/rmpp-sa-gettable.pcap";
const V6: &str = "corpus/kernel/cm-rping-v6.pcap";
const VLAN: &str = "corpus/kernel/cm-rping-vlan.pcap";
const COOKED: &str = "corpus/kernel/cm-rping-any-sll2.pcap";
const OMNI_PATH: &str = "corpus/omni-path/tools.pcap";

#[track_caller]
fn frames(capture: &str, filter: &str) -> Vec<u64> {
    let numbers = maddump(["-T", "fields", "-e", "frame.number", "-Y", filter, capture]).ok();
    numbers.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_value_may_be_written_as_the_usual_tools_print_it() {
    for (usual, others) in [
        ("path_record.rate == 3", ["path_record.rate == 0x3", "path_record.rate == \"10 Gb/s\""]),
        (
            "path_record.p_key == 0xffff",
            ["path_record.p_key == ffff", "path_record.p_key == 65535"],
        ),
        (
            "node_info.node_guid == 0x200003",
            [
                "node_info.node_guid == 0000000000200003",
                "node_info.node_guid == 0000:0000:0020:0003",
            ],
        ),
        (
            "path_record.sgid == fe80::10:1",
            [
                "path_record.sgid == 0xfe800000000000000000000000100001",
                "path_record.sgid == fe80:0:0:0:0:0:10:1",
            ],
        ),
        (
            "port_info.link_width_active == 4X",
            ["port_info.link_width_active == 0x2", "port_info.link_width_active == 02"],
        ),
        ("path_record.mtu > 512", ["path_record.mtu > 2", "path_record.mtu in {1024..4096}"]),
    ] {
        let expected = frames(DIAGS, usual);
        assert!(!expected.is_empty(), "{usual}");
        others.iter().for_each(|other| assert_eq!(frames(DIAGS, other), expected, "{other}"));
    }
    // After one of tshark's names, digits are the code.
    let widths = |value| frames(DIAGS, &format!("infiniband.portinfo.linkwidthactive == {value}"));
    assert!(!widths("2").is_empty() && widths("2") == widths("4X") && widths("4").is_empty());
}

#[test]
fn a_value_that_can_be_read_in_two_ways_is_refused() {
    for (filter, why) in [
        ("path_record.rate == 10", "10 Gb/s or the code 0xa"),
        ("port_info.link_width_active == 4", "4X or the code 0x4"),
        ("node_info.node_guid == 200003", "hex or decimal"),
        ("path_record.p_key == 8001", "hex or decimal"),
        ("path_record.rate > 100", "not in order of size"),
        ("port_info.link_width_active in {1X..4X}", "not in order of size"),
    ] {
        let error = maddump(["-Y", filter, DIAGS]).fails_with(2);
        assert!(error.contains(why), "{error}");
    }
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
    assert!(Filter::compile(&SCHEMA, &nested(64)).is_ok());
    for filter in [nested(65), nested(100_000), "!".repeat(100_000)] {
        assert!(Filter::compile(&SCHEMA, &filter).err().unwrap().message.contains("limit of 64"));
    }
    assert!(
        Filter::compile(&SCHEMA, &"a".repeat(2 << 20))
            .err()
            .unwrap()
            .message
            .contains("limit of 1 MiB")
    );
    assert!(Filter::compile(&SCHEMA, &["lrh.dlid == 1"; 2000].join(" || ")).is_ok());
}

/// Checks that `filter` selects what `plain` does, which is something.
#[track_caller]
fn same(capture: &str, filter: &str, plain: &str) {
    let expected = frames(capture, plain);
    assert!(!expected.is_empty(), "{plain}");
    assert_eq!(frames(capture, filter), expected, "{filter}");
}

#[track_caller]
fn none(capture: &str, filter: &str) {
    assert_eq!(frames(capture, filter), [0; 0], "{filter}");
}

fn first_row(capture: &str, names: &str) -> String {
    let fields = names.split(' ').flat_map(|name| ["-e", name]);
    maddump(["-T", "fields", "-c", "1", capture].into_iter().chain(fields)).ok()
}

#[test]
fn the_frame_starts_after_the_erf_header() {
    same(DIAGS, "frame.len == 290 && frame.cap_len == 290 && frame.length == 306", "mad");
    same(DIAGS, "frame[8:1] == 64 && frame[289] && !frame[290:]", "mad");
    same(DIAGS, "frame matches r\"^\\xf0\"", "lrh.vl == 15");
    // The type, flags and length in the ERF header.
    none(DIAGS, "frame contains 15:04:01:32");
    assert_eq!(first_row(DIAGS, "frame.len frame.cap_len frame.length"), "290\t290\t306\n");
}

#[test]
fn a_mac_address_is_bytes() {
    for filter in [
        "eth.src == 02:00:00:00:00:02",
        "eth.src == 02-00-00-00-00-02",
        "eth.src == 02.00.00.00.00.02",
        "eth.src == 0200.0000.0002",
        "eth.src == 020000000002",
        "eth.src == \"02:00:00:00:00:02\"",
        "eth.src[0:3] == 02:00:00 && eth.dst[5] == 1",
        "eth.src matches r\"\\x02$\"",
    ] {
        assert_eq!(frames(REJECT, filter), [2], "{filter}");
    }
}

#[test]
fn the_ether_type_is_the_one_before_a_vlan_tag() {
    same(VLAN, "eth.type == 0x8100 && maddump.eth.type == 0x0800", "vlan");
    assert_eq!(first_row(VLAN, "eth.type maddump.eth.type"), "0x8100\t0x0800\n");
}

#[test]
fn tsharks_names_are_absent_where_tshark_lacks_them() {
    none(V6, "ip || ip.src || ip.dst != 192.0.2.1");
    same(V6, "ipv6 && maddump.ip.src == ipv6.src", "mad");
    none(REJECT, "ipv6");
    none(COOKED, "eth || eth.src || eth.type");
    same(COOKED, "maddump.eth.src", "mad");
    for name in ["infiniband", "infiniband.lrh.dlid", "infiniband.bth.psn", "infiniband.mad.method"]
    {
        same(OMNI_PATH, name, "mad.base_version == 1");
    }
    assert_eq!(first_row(V6, "ip.src ipv6.src"), "\t2001:db8::1\n");
}

#[test]
fn only_tsharks_names_take_its_view_of_an_absent_field() {
    same(REJECT, "vlan.id not in {1}", "mad");
    none(REJECT, "count(vlan.id) == 0");
    same(REJECT, "frame[999] != 00 && !frame[999]", "mad");
    none(REJECT, "frame[999] matches \"^$\"");
    none(REJECT, "cm_req.private_data[999] != 00");
    none(REJECT, "lrh.dlid not in {1}");
    same(REJECT, "count(lrh) == 0", "mad");
}

#[test]
fn numbers_and_escapes_are_written_as_in_c() {
    same(DIAGS, "infiniband.mad.attributeid == 025", "mad.attr_id == 21");
    same(DIAGS, "frame.number & 010", "frame.number & 8");
    same(DIAGS, "frame[010:0x1] == 64", "mad");
    same(DIAGS, r#"frame contains "\163pine\x301\0""#, "frame contains \"spine01\"");
    same(DIAGS, r#"frame matches "^\xf0""#, "lrh.vl == 15");
    same(DIAGS, r#"info matches "\bERROR\b""#, "mad.status != 0");
}

#[test]
fn what_tshark_would_read_otherwise_is_refused() {
    for (filter, reason) in [
        ("frame.number == 09", "octal"),
        ("frame[0] == ff", "write :ff"),
        ("frame[0] == 0b01100100", "write 0x64"),
        ("frame[0:2] > 03", "same length"),
        ("frame contains \"\"", "at least one byte"),
        ("eth.src == 02:00:00", "MAC address"),
        ("ip.src > fd00::1", "`ipv6` has"),
        ("frame matches \"a*+a\"", "`*+`"),
        ("frame matches \"[a-z&&b]\"", "`&&`"),
        (r#"frame matches r"\<a""#, r"`\<`"),
    ] {
        let message = Filter::compile(&SCHEMA, filter).err().expect(filter).message;
        assert!(message.contains(reason), "{filter}: {message}");
    }
    for filter in
        ["frame[0] == :ff", "frame[0:2] > 03:00", r#"frame matches r"\*+[[:alpha:]&]&&\\<""#]
    {
        assert!(Filter::compile(&SCHEMA, filter).is_ok(), "{filter}");
    }
}
