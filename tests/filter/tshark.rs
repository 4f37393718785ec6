//! tshark's `infiniband.*` names, in the tests that need no tshark.

use super::{DIAGS, REJECT, TABLES, V6, frames};
use crate::support::maddump;

fn column(capture: &str, field: &str) -> String {
    maddump(["-Tfields", "-e", field, capture]).ok()
}

#[test]
fn an_attributes_name_reads_its_record_too() {
    let selected = frames(DIAGS, "infiniband.portinfo.portstate == 4");
    let (smps, records) =
        ("port_info.port_state == 4", "port_info_record.port_info.port_state == 4");
    assert!(!frames(DIAGS, smps).is_empty() && !frames(DIAGS, records).is_empty());
    assert_eq!(selected, frames(DIAGS, &format!("{smps} || {records}")));
    assert_eq!(selected, frames(DIAGS, "infiniband.portinfo.portstate == Active"));
    assert_eq!(
        frames(DIAGS, "infiniband.portinfo.capabilitymask.issm == 1 && smp"),
        frames(DIAGS, "port_info.capability_mask & IsSM")
    );
}

#[test]
fn a_get_has_zeros_under_tsharks_names_alone() {
    let gets = "mad.method == Get && mad.attr_id == NodeInfo";
    assert_eq!(frames(DIAGS, &format!("{gets} && node_info")), [0; 0]);
    let zeros = frames(DIAGS, "infiniband.nodeinfo.nodeguid == 0 && smp");
    assert!(!zeros.is_empty());
    assert_eq!(zeros, frames(DIAGS, "mad.attr_id == NodeInfo && !node_info"));
}

#[test]
fn what_tshark_misreads_has_the_right_value() {
    for (capture, theirs, ours) in [
        (REJECT, "infiniband.cm.req.prim_flowlabel", "cm_req.primary_path.flow_label"),
        (REJECT, "infiniband.cm.req.prim_pktrate", "cm_req.primary_path.packet_rate"),
        (DIAGS, "infiniband.smpdirected.d", "mad.direction"),
        (TABLES, "infiniband.rmpp.rresptime", "rmpp.resp_time"),
    ] {
        let values = column(capture, theirs);
        assert!(!values.trim().is_empty(), "{theirs}");
        assert_eq!(values, column(capture, ours), "{theirs}");
    }
    // tshark has only a table's first record, and takes the start of each segment for one.
    let in_answers =
        |field| maddump(["-Tfields", "-e", field, "-Ymad.method >= 0x80", TABLES]).ok();
    assert!(in_answers("path_record.dlid").contains("\n1,2,3,4\n"));
    assert_eq!(in_answers("infiniband.pathrecord.dlid"), in_answers("path_record.dlid"));
    let flags = "rmpp.active == 1 && rmpp.first == 1 && rmpp.last == 0";
    assert_eq!(frames(TABLES, "infiniband.rmpp.rmppflags == 3"), frames(TABLES, flags));
    assert_eq!(
        frames(DIAGS, "infiniband.smpdirected.smpstatus == 0"),
        frames(DIAGS, "mad.direction && mad.status == 0")
    );
}

#[test]
fn some_names_depend_on_the_packet() {
    let (v4, v6) = ("infiniband.cm.req.ip_cm.sip4", "infiniband.cm.req.ip_cm.sip6");
    assert_eq!(frames(REJECT, &format!("{v4} == 192.0.2.0/24 && !{v6}")), [1]);
    assert_eq!(frames(V6, &format!("{v6} == 2001:db8::1 && !{v4}")), [1]);
    assert_eq!(frames(DIAGS, "infiniband.smpdirected.initialpath[0:4] == 00:01:05:00"), [47, 48]);
}

#[test]
fn a_name_that_is_no_mads_field_is_refused_as_that() {
    for name in ["infiniband.reth.va", "infiniband.aeth", "infiniband.reserved"] {
        for args in [&["-Y", name][..], &["-Tfields", "-e", name]] {
            let message = maddump([args, &[DIAGS]].concat()).fails_with(2);
            assert!(message.contains("is no field of a MAD") && !message.contains("did you mean"));
        }
    }
    let message = maddump(["-Y", "infiniband.portinfo.lidd", DIAGS]).fails_with(2);
    assert!(message.contains("did you mean `infiniband.portinfo.lid`?"), "{message}");
}

#[test]
fn fields_says_what_a_name_is_read_from() {
    let line = maddump(["fields", "infiniband.portinfo.lid"]).ok();
    let expected = "infiniband.portinfo.lid number port_info.lid port_info_record.port_info.lid";
    assert!(line.split_whitespace().eq(expected.split(' ')), "{line}");
    assert!(!maddump(["fields", "lid"]).ok().contains("infiniband."));
}

#[test]
fn a_report_hides_keys_under_tsharks_names() {
    let get = mad_codec::Mad::get::<mad_codec::ib::smp::PortInfo>().with_data([0x5a; 64]).unwrap();
    let capture = crate::support::capture_of([get.encode().unwrap()]);
    for name in ["portinfo.m_key", "portinfo.guid", "mad.data", "smplid.smpdata"] {
        let report = |more: &[&str]| {
            let by = format!("--by=infiniband.{name}");
            let args = [&["report", &by, "-"], more].concat();
            crate::support::maddump_with_input(args, &capture).text().to_owned()
        };
        assert!(report(&["-K"]).contains("5a5a5a") && !report(&[]).contains("5a5a5a"), "{name}");
    }
}
