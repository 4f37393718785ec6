//! Numbers and names in the forms in which other tools print them.

use crate::SCHEMA;
use crate::support::maddump;
use mad_dissect::fields::errno::{self, Errno};
use mad_dissect::fields::explain::constant;

#[track_caller]
fn explain(name: &str, value: &str) -> String {
    maddump(["explain", name, value]).ok()
}

#[test]
fn an_errno_is_not_read_as_a_status() {
    for name in ["status", "mad.status", "sa.status", "cm_rej.reason", "errno"] {
        for value in ["110", "-110", "0x6e", "0xffffff92", "4294967186", "ETIMEDOUT"] {
            let answer = explain(name, value);
            assert!(answer.starts_with("errno 110, ETIMEDOUT"), "{name} {value}: {answer}");
            assert!(answer.contains("a timeout") && !answer.contains("redirect"), "{answer}");
        }
    }
    let join = explain("sa.status", "-22");
    assert!(join.starts_with("errno 22, EINVAL") && join.contains("the SA refused it"), "{join}");
    assert!(!join.contains("connection manager"), "{join}");
    assert!(explain("cm_rej.reason", "-111").starts_with("errno 111, ECONNREFUSED"));
    assert!(explain("cm_rej.reason", "0xffffff98").starts_with("errno 104, ECONNRESET"));
    assert_eq!(explain("status", "-71"), "errno 71: no meaning is known for it\n");
}

#[test]
fn a_status_is_not_read_as_an_errno() {
    assert_eq!(explain("cm_rej.reason", "-28"), "cm_rej.reason 28: consumer reject\n");
    let cases = [
        ("cm_rej.reason", "22"),
        ("cm_rej.reason", "4"),
        ("mad.status", "0xc"),
        ("mad.status", "4"),
        ("sa.status", "4"),
        ("port_info.lid", "110"),
    ];
    for (name, value) in cases {
        assert!(!explain(name, value).contains("errno"), "{name} {value}");
    }
}

#[test]
fn a_number_with_two_readings_gets_both() {
    let cases = [
        ("mad.status", "12", ["unsupported method for this", "If a call failed, it is errno 12"]),
        ("sa.status", "5", ["invalid GID", "If a call failed, it is errno 5"]),
        ("cm_rej.reason", "-22", ["invalid alternate hop limit", "Otherwise it is errno 22"]),
        ("status", "-28", ["ENOSPC", "was rejected, it is reason 28: consumer reject"]),
        ("rate", "10", ["rate 10: 120 Gb/s", "it is 10 Gb/s, which has code 3"]),
    ];
    for (name, value, readings) in cases {
        let answer = explain(name, value);
        assert!(readings.iter().all(|reading| answer.contains(reading)), "{answer}");
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
fn errnos_have_the_c_librarys_numbers() {
    for errno in Errno::all() {
        let text = std::io::Error::from_raw_os_error(errno.number.into()).to_string();
        assert_eq!(text, format!("{} (os error {})", errno.text, errno.number));
        assert_eq!(Errno::printed(errno.text), Some(errno));
    }
}

#[test]
fn only_the_top_of_a_word_is_negative() {
    assert_eq!(errno::signed("0xffffffffffffff98"), Some(-104));
    assert_eq!(errno::signed("0xfffff001"), Some(-4095));
    assert_eq!(errno::signed("0xfffff000"), Some(0xffff_f000));
    assert_eq!(errno::signed("0xff98"), Some(0xff98));
    assert_eq!(errno::signed("-0xffffffffffffffff"), None);
}

#[test]
fn a_byte_with_a_selector_is_split() {
    let cases = [
        ("rate", "0x90", "path_record.rate 0x90: exactly 100 Gb/s (selector 2, value 16)"),
        ("Mtu", "0x85", "path_record.mtu 0x85: exactly 4096 (selector 2, value 5)"),
        ("mc_member_record.rate", "0x43", "0x43: less than 10 Gb/s (selector 1, value 3)"),
        ("pkt_life", "0x92", "0x92: exactly 1.07s (selector 2, value 18)"),
        ("mtu", "0xc0", "the best that there is, whatever the value (selector 3, value 0)"),
        ("rate", "0x10", "path_record.rate 16: 100 Gb/s"),
        ("rate", "100", "path_record.rate 16: 100 Gb/s"),
        ("mtu", "2048", "path_record.mtu 4: 2048"),
    ];
    for (name, value, end) in cases {
        let answer = explain(name, value);
        assert!(answer.trim_end().ends_with(end), "{answer}");
    }
    // PortInfo's MTU has no selector.
    assert!(maddump(["explain", "port_info.mtu_cap", "0x85"]).fails_with(2).contains("4 bits"));
}

/// `enum ib_cm_rej_reason` of Linux 6.12, from 1.
const REASONS: &str = "NO_QP NO_EEC NO_RESOURCES TIMEOUT UNSUPPORTED INVALID_COMM_ID
    INVALID_COMM_INSTANCE INVALID_SERVICE_ID INVALID_TRANSPORT_TYPE STALE_CONN RDC_NOT_EXIST
    INVALID_GID INVALID_LID INVALID_SL INVALID_TRAFFIC_CLASS INVALID_HOP_LIMIT INVALID_PACKET_RATE
    INVALID_ALT_GID INVALID_ALT_LID INVALID_ALT_SL INVALID_ALT_TRAFFIC_CLASS INVALID_ALT_HOP_LIMIT
    INVALID_ALT_PACKET_RATE PORT_CM_REDIRECT PORT_REDIRECT INVALID_MTU INSUFFICIENT_RESP_RESOURCES
    CONSUMER_DEFINED INVALID_RNR_RETRY DUPLICATE_LOCAL_COMM_ID INVALID_CLASS_VERSION
    INVALID_FLOW_LABEL INVALID_ALT_FLOW_LABEL - VENDOR_OPTION_NOT_SUPPORTED";

#[test]
fn constants_have_the_values_of_their_headers() {
    let enums = [
        ("IB_CM_REJ_", 1, 1, REASONS),
        ("IB_SIDR_", 0, 1, "SUCCESS UNSUPPORTED REJECT NO_QP REDIRECT UNSUPPORTED_VERSION"),
        (
            "IB_CM_APR_",
            0,
            1,
            "SUCCESS INVALID_COMM_ID UNSUPPORTED REJECT REDIRECT IS_CURRENT INVALID_QPN_EECN INVALID_LID INVALID_GID INVALID_FLOW_LABEL INVALID_TCLASS INVALID_HOP_LIMIT INVALID_PACKET_RATE INVALID_SL",
        ),
        (
            "UMAD_STATUS_",
            0,
            4,
            "SUCCESS BAD_VERSION METHOD_NOT_SUPPORTED ATTR_NOT_SUPPORTED - - - INVALID_ATTR_VALUE",
        ),
        (
            "IB_MGMT_MAD_STATUS_",
            0,
            4,
            "SUCCESS BAD_VERSION UNSUPPORTED_METHOD UNSUPPORTED_METHOD_ATTRIB - - - INVALID_ATTRIB_VALUE",
        ),
        ("IB_MGMT_MAD_STATUS_", 1, 1, "BUSY REDIRECT_REQD"),
        (
            "IB_MAD_STATUS_",
            1,
            4,
            "UNSUP_CLASS_VER UNSUP_METHOD UNSUP_METHOD_ATTR - - - INVALID_FIELD",
        ),
        (
            "IB_SA_MAD_STATUS_",
            0,
            256,
            "SUCCESS NO_RESOURCES REQ_INVALID NO_RECORDS TOO_MANY_RECORDS INVALID_GID INSUF_COMPS DENIED PRIO_SUGGESTED",
        ),
        (
            "SA_ERR_",
            1,
            256,
            "NO_RESOURCES REQ_INVALID NO_RECORDS TOO_MANY_RECORDS REQ_INVALID_GID REQ_INSUFFICIENT_COMPONENTS REQ_DENIED STATUS_PRIO_SUGGESTED",
        ),
        ("UMAD_METHOD_", 1, 1, "GET SET SEND - TRAP REPORT TRAP_REPRESS"),
        ("IBV_MTU_", 1, 1, "256 512 1024 2048 4096"),
        ("IBV_RATE_", 2, 1, "2_5_GBPS 10_GBPS 30_GBPS 5_GBPS 20_GBPS 40_GBPS"),
        ("IBV_PORT_", 1, 1, "DOWN INIT ARMED ACTIVE"),
    ];
    for (prefix, first, step, names) in enums {
        for (index, name) in (first..).zip(names.split_whitespace()).filter(|it| it.1 != "-") {
            let value = constant(&SCHEMA, &format!("{prefix}{name}")).map(|(_, value)| value);
            assert_eq!(value, Some(index * step), "{prefix}{name}");
        }
    }
    assert_eq!(constant(&SCHEMA, "IBV_MTU_5"), None);
    assert_eq!(constant(&SCHEMA, "TIMEOUT"), None);
}

#[test]
fn a_constant_is_a_value_of_its_own_field_only() {
    for name in ["cm_rej.reason", "reason", "status"] {
        assert_eq!(explain(name, "REJ_TIMEOUT"), "cm_rej.reason 4: timeout\n");
    }
    assert_eq!(explain("reason", "consumer defined"), "cm_rej.reason 28: consumer reject\n");
    assert_eq!(explain("port_info.mtu_cap", "IBV_MTU_4096"), "port_info.mtu_cap 5: 4096\n");
    let refusal = maddump(["explain", "mad.method", "REJ_TIMEOUT"]).fails_with(2);
    assert!(refusal.contains("is a value of `cm_rej.reason`"), "{refusal}");
}

#[test]
fn a_multicast_gid_gives_its_ip_group() {
    let broadcast = "IPoIB's IPv4 broadcast group, P_Key 0xffff, link-local scope";
    let cases = [
        ("ff12:401b:ffff:0000:0000:0000:ffff:ffff", broadcast),
        ("0xff12401bffff0000 : 0x00000000ffffffff", broadcast),
        ("00:ff:ff:ff:ff:12:40:1b:ff:ff:00:00:00:00:00:00:ff:ff:ff:ff", broadcast),
        ("ff12:401b:8000::2", "IPv4 group 224.0.0.2 (all routers), P_Key 0x8000, link-local"),
        ("ff15:401b:8001::f01:203", "IPv4 group 239.1.2.3, P_Key 0x8001, site-local scope"),
        ("ff12:601b:ffff::1:ff12:3456", "IPv6 group that ends in ::1:ff12:3456 (neighbour"),
        ("ff12:4001:ffff::1", "the RDMA connection manager's IPv4 group 224.0.0.1"),
        ("ff12:a01b:fe80::1", "a group that the SA named"),
        ("ff12:401b:ffff::1:0:1", "not made from an IP address"),
        ("fe80:401b:ffff::ffff:ffff", "not a multicast GID"),
    ];
    for (gid, words) in cases {
        let answer = explain("mgid", gid);
        assert!(answer.contains(words), "{answer}");
    }
    assert!(maddump(["explain", "mgid", "ff12:401b"]).fails_with(2).contains("is not a GID"));
}
