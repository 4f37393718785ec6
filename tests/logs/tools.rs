//! The lines of the diagnostic tools and of the kernel.

use super::*;

const FIELDS: &str = "txn.first_frame log.event log.tries mad.mgmt_class mad.method mad.attr_id mad.status lrh.dlid smp.initial_path";

#[test]
fn the_sample_of_ibwarn_lines() {
    let log = sample("ibwarn.log");
    let expected = [
        "1|unanswered||0x81|0x01|0x0011|||0,1,7,9",
        "2|unanswered|3|0x01|0x01|0xff90||7|",
        "3|seen||0x01|0x01|0xff90||7|",
        "3|seen||0x01|0x81|0xff90|0x0000||",
    ];
    assert_eq!(rows(&log, FIELDS), expected);
    let speeds =
        "mlnx_extended_port_info.link_speed_supported mlnx_extended_port_info.link_speed_active";
    assert_eq!(rows(&log, speeds)[3], "0x01|0x00");
}

#[test]
fn a_failure_with_no_debug_lines_gives_only_its_address() {
    let log = "\
ibwarn: [1] mad_rpc: _do_madrpc failed; dport (DR path slid 65535; dlid 65535; 0,1,31,3)
smpquery: iberror: failed: operation nodeinfo: node info query failed
ibwarn: [2] _do_madrpc: recv failed: Connection timed out
ibwarn: [3] mad_rpc_rmpp: MAD completed with error status 0x600; dport (Lid 1)
ibwarn: [2] mad_rpc: _do_madrpc failed; dport (Lid 9)
ibwarn: [4] _do_madrpc: send failed; Invalid argument
ibwarn: [4] mad_rpc: _do_madrpc failed; dport (Lid 5)
src/query_smp.c:204; mad (DR path slid 0; dlid 0; 0,1 Attr 0xff90:2) bad status 0xc
ibwarn: [5] sa_query: umad_recv failed: attr 0x11: Connection timed out
ERROR: Query result returned 0x0200,  SA(SA_ERR_REQ_INVALID)
ibwarn: [6] mad_rpc_open_port: can't open UMAD port ((null):0)
";
    let expected = [
        "1|unanswered||0x81|||||0,1,31,3",
        "2|seen|||||0x0600||",
        "3|unanswered||||||9|",
        "4|error||||||5|",
        "5|seen||0x81|0x01|0xff90|||0,1",
        "5|seen||0x81|0x81|0xff90|0x000c||0,1",
        "7|unanswered||0x03||0x0011|||",
        "8|seen||0x03|||0x0200||",
        "|error|||||||",
    ];
    assert_eq!(rows(log, FIELDS), expected);
}

#[test]
fn a_request_whose_fate_is_not_told_is_not_lost() {
    let log = "ibwarn: [1] smp_query_via: attr 0x11 mod 0x0 route Lid 3\nibwarn: [1] pma_query_via: lid 3 port 1\n";
    assert_eq!(rows(log, "log.event mad.mgmt_class"), ["seen|0x01", "seen|0x04"]);
    assert_eq!(Report::of(log).causes(), [""; 0]);
}

#[test]
fn the_sample_of_kernel_lines() {
    let log = sample("kernel.log");
    let fields = "log.event mad.attr_id cm_rej.reason nvme.status mc_member_record.mgid cm_dreq.local_comm_id";
    let expected = [
        "seen|0x0012|28|6||",
        "error|||||",
        "refused|0x0038|||ff12:401b:ffff::ffff:ffff|",
        "seen|0x0015||||0x000f4241",
        "seen|0x0012|4|||",
    ];
    assert_eq!(rows(&log, fields), expected);
    let texts = rows(&log, "log.text");
    assert!(texts[1].contains("errno 104") && texts[2].contains("IPv4 broadcast"), "{texts:?}");
    let causes = ["connection_timed_out", "connection_rejected", "error_status", "logged_error"];
    assert_eq!(Report::of(log).causes(), causes);
}

#[test]
fn other_kernel_lines() {
    let log = "\
[1.0] nvme nvme1: Connect rejected: status 8 (invalid service ID).
[1.1] nvme nvme1: Connect rejected: status 8 (invalid service ID).
[2.0] scsi host3:   REJ reason: stale connection
[3.0] scsi host3:   REJ reason: IB_CM_REJ_CONSUMER_DEFINED, opcode 0x01
[4.0] ib0: multicast join failed for ff12:401b:ffff:0000:0000:0000:ffff:ffff, status -110
[5.0] ib0: multicast join failed for ff12:401b:ffff:0000:0000:0000:ffff:ffff, status -11
[6.0] ib0: sendonly multicast join failed for ff12:601b:ffff:0000:0000:0000:0000:0002, status -22
";
    let expected =
        ["seen|8||", "seen|8||", "seen|10||", "seen|28||", "unanswered|||", "error|||", "seen|||"];
    assert_eq!(rows(log, "log.event cm_rej.reason nvme.status txn.retry"), expected);
    assert_eq!(Report::of(log).finding("connection_rejected")["count"], 2);
}
