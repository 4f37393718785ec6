//! The messages of OpenSM, old and new.

use super::*;

const SEND: &str = "log.event mad.mgmt_class mad.method mad.attr_id mad.tid smp.initial_path";

#[test]
fn the_sample_of_errors_has_six_events() {
    let log = sample("opensm-errors.log");
    let expected = [
        "1|seen|0x81|0x0017|0x001c|0x0000000000003001|2|0,1,7",
        "2|unanswered|0x01|0x0015||0x0000000000003002|3|0,1,7,9",
        "3|unanswered|0x01|0x0011||0x0000000700003003|2|",
        "4|seen|||0x000c|||",
        "5|seen|0x02|0x0038||||",
        "5|seen|0x81|0x0038|0x0600|||",
        "7|seen|0x05|0x0002||0x0000000000000007||",
    ];
    let fields = "txn.first_frame log.event mad.method mad.attr_id mad.status mad.tid mad.hop_count smp.initial_path";
    assert_eq!(rows(&log, fields), expected);
    assert_eq!(rows(&log, "modifier.input_port modifier.output_port")[0], "17|0");
    assert_eq!(
        rows(&log, "sa.component_mask mc_member_record.mgid log.node")[4],
        "0x0000000000010083|ff12:601b:ffff::2|node01 HCA-1"
    );
    assert!(rows(&log, "log.text")[5].ends_with("lacks q_key, tclass, sl, flow_label"));
    assert_eq!(rows(&log, "notice.trap_number lrh.slid notice.port_threshold.port")[6], "131|12|3");
}

#[test]
fn a_dump_after_an_error_is_the_same_event() {
    let log = sample("opensm-smp-dump.log");
    let expected = [
        "seen|0x81|0x81|0x0017|0x0000000000002001|0,1,7|0x001c|1",
        "unanswered|0x81|0x01|0x0020|0x0000000000002002|0,1,7,4,9|0x0000|0",
    ];
    assert_eq!(rows(&log, &format!("{SEND} mad.status mad.direction")), expected);
    // Up to 3.3.2 the status was printed with its bytes swapped.
    assert_eq!(packets(log.replace("0x1C", "0x1C00")), packets(&log));
}

#[test]
fn the_dumps_and_the_error_of_a_join_are_one_transaction() {
    let log = sample("opensm-sa-dump.log");
    let fields =
        "txn.first_frame mad.method mad.status sa.component_mask mc_member_record.p_key log.text";
    let expected = [
        "1|0x02|0x0000|0x0000000000010083|0xffff|",
        "1|0x81|0x0200|0x0000000000010083||the port runs at 2.5 Gb/s, and the group at 10 Gb/s",
    ];
    assert_eq!(rows(log, fields), expected);
}

#[test]
fn failed_sends_of_each_version() {
    let log = errors(&[
        // 3.2
        "umad_receiver: ERR 5409: send completed with error (method=0x1 attr=0x11 trans_id=0x2f00001234) -- dropping",
        "umad_receiver: ERR 5411: DR SMP Hop Ptr: 0x0",
        "Received SMP on a 2 hop path:\n\t\t\t\tInitial path = 0,0,0\n\t\t\t\tReturn path  = 0,0,0",
        "__osm_sm_mad_ctrl_send_err_cb: ERR 3113: MAD completed in error (IB_TIMEOUT)",
        "umad_receiver: ERR 5409: send completed with error (method=0x6 attr=0x2 trans_id=0x3000000005) -- dropping",
        "umad_receiver: ERR 5410: class 0x3 LID 0x1A",
        "__osm_sa_mad_ctrl_send_err_callback: ERR 1A06: MAD transaction completed in error",
        // 3.3.24
        "log_send_error: ERR 5410: Send completed with error (IB_TIMEOUT) -- dropping\n\t\t\tClass 0x4, Method 0x1, Attr 0x12, TID 0x77, LID 9",
        "perfmgr_mad_send_err_callback: ERR 5402: leaf00 (0x200000) port 3 LID 9 TID 0x77",
        "log_send_error: ERR 5411: DR SMP Send completed with error (IB_TIMEOUT) -- dropping\n\t\t\tMethod 0x2, Attr 0x19, TID 0x78",
        "Received SMP on a 1 hop path: Initial path = 0,1, Return path  = 0,0",
        "sm_mad_ctrl_send_err_cb: ERR 3113: MAD completed in error (IB_TIMEOUT): SubnSet(LinearForwardingTable), attr_mod 0x3, TID 0x78",
        "sm_mad_ctrl_send_err_cb: ERR 3119: Set method failed for attribute 0x19 (LinearForwardingTable)",
        "log_send_error: ERR 5411: DR SMP Send completed with error (IB_CANCELED) -- dropping\n\t\t\tMethod 0x1, Attr 0xFF90, TID 0x79",
        "sm_mad_ctrl_send_err_cb: ERR 3113: MAD completed in error (IB_CANCELED): SubnGet(UNKNOWN), attr_mod 0x1, TID 0x79",
        // The performance manager has the same number for something else.
        "perfmgr_query_counters: ERR 5410: Failed to issue ClassPortInfo query for node 0x200000 port 1 (leaf00)",
    ]);
    let expected = [
        "unanswered|0x81|0x01|0x0011|0x0000002f00001234|||",
        "unanswered|0x03|0x06|0x0002|0x0000003000000005||26|",
        "unanswered|0x04|0x01|0x0012|0x0000000000000077||9|",
        "unanswered|0x81|0x02|0x0019|0x0000000000000078|0,1||0x00000003",
        "error|0x81|0x01|0xff90|0x0000000000000079|||0x00000001",
        "error|||||||",
    ];
    assert_eq!(rows(log, &format!("{SEND} lrh.dlid mad.attr_mod")), expected);
}

#[test]
fn interleaved_threads_keep_their_failures_apart() {
    let send = |attr, tid| {
        format!(
            "ERR 5411: DR SMP Send completed with error (IB_TIMEOUT) -- dropping\n\t\t\tMethod 0x1, Attr {attr}, TID {tid}"
        )
    };
    let path = |last| {
        format!("Received SMP on a 2 hop path: Initial path = 0,1,{last}, Return path  = 0,0,0")
    };
    let end = |name, tid| {
        format!(
            "ERR 3113: MAD completed in error (IB_TIMEOUT): SubnGet({name}), attr_mod 0x0, TID {tid}"
        )
    };
    let log = opensm(&[
        (1, 1, &send("0x11", "0xa")),
        (2, 1, &send("0x15", "0xb")),
        (3, 2, "SUBNET UP"),
        (1, 1, &path(4)),
        (2, 1, &path(5)),
        (2, 1, &end("PortInfo", "0xb")),
        (1, 1, &end("NodeInfo", "0xa")),
        // Its first lines were lost, and it is no part of the one before.
        (1, 1, &end("NodeInfo", "0xc")),
    ]);
    let expected = [
        "0x0011|0x000000000000000a|0,1,4",
        "0x0015|0x000000000000000b|0,1,5",
        "||",
        "0x0011|0x000000000000000c|",
    ];
    assert_eq!(rows(log, "mad.attr_id mad.tid smp.initial_path"), expected);
}

#[test]
fn a_restarted_manager_that_loses_the_same_tid_has_lost_another_request() {
    let lost = errors(&[
        "ERR 3113: MAD completed in error (IB_TIMEOUT): SubnGet(NodeInfo), attr_mod 0x0, TID 0x1234",
    ]);
    let log = lost.clone() + &lost.replace("03:04:05", "03:04:09");
    assert_eq!(rows(log, "txn.first_frame txn.retry txn.duplicate_of"), ["1||", "2||"]);
}

#[test]
fn refusals_of_the_sa_in_each_version() {
    let log = errors(&[
        "__osm_mcmr_rcv_join_mgrp: ERR 1B11: method = SubnAdmSet, scope_state = 0x1, component mask = 0x0000000000010083, expected comp mask = 0x00000000000130c7, MGID: 0xff12601bffff0000 : 0x0000000000000016 from port 0x0000000000100001 (a (b) c)",
        "mcmr_rcv_join_mgrp: ERR 1B11: Port 0x0000000000100003 (node02 mlx5_0) failed to join non-existing multicast group with MGID ff12:601b:ffff::2, insufficient components specified for implicit create (comp_mask 0x10083)",
        "validate_other_comp_fields: ERR 1B30: Q_Key mismatch: query 0x1 group 0xb1b",
        "mcmr_rcv_join_mgrp: ERR 1B1A: validate_other_comp_fields failed for MGID: ff12:401b:ffff::1 port 0x0000000000100005 (node03), sending IB_SA_MAD_STATUS_REQ_INVALID",
        // No error follows this one, and the next is about another join.
        "validate_requested_mgid: ERR 1B28: Requested MGID invalid, uses Reserved Flags: flags=0x2",
        "mcmr_rcv_join_mgrp: ERR 1B12: validate_more_comp_fields, validate_port_caps, or JoinState = 0 failed for MGID: ff12:401b:ffff::2 port 0x0000000000100007 (node04), sending IB_SA_MAD_STATUS_REQ_INVALID",
        "osm_sa_respond: ERR 4C05: Got 3 records for SubnAdmGet(PathRecord) comp_mask 0x0000000000000030 from requester LID 5",
        "osm_mcmr_rcv_process: ERR 1B18: component mask = 0x0000000000000001, expected comp mask = 0x0000000000010003, MGID: ff12::1 for PortGID: fe80::10:9",
    ]);
    let expected = [
        "0x0038||ff12:601b:ffff::16|0x0000000000100001|a (b) c",
        "0x0038|0x0600|||",
        "0x0038||ff12:601b:ffff::2|0x0000000000100003|node02 mlx5_0",
        "0x0038|0x0600|||",
        "0x0038||ff12:401b:ffff::1|0x0000000000100005|node03",
        "0x0038|0x0200|||",
        "0x0038||||",
        "0x0038|0x0200|||",
        "0x0038||ff12:401b:ffff::2|0x0000000000100007|node04",
        "0x0038|0x0200|||",
        "0x0035||||",
        "0x0035|0x0400|||",
        "0x0038||ff12::1|0x0000000000100009|",
    ];
    assert_eq!(
        rows(log, "mad.attr_id mad.status mc_member_record.mgid log.port_guid log.node"),
        expected
    );
}

#[test]
fn the_lines_of_a_trap_are_one_event() {
    let log = opensm(&[
        (
            1,
            1,
            "log_trap_info: Received Generic Notice type:2 num:257 (Bad P_Key) Producer:1 (Channel Adapter) from LID:4 TID:0x0000000000000009",
        ),
        (
            2,
            1,
            "__osm_trap_rcv_process_request: Received Generic Notice type:0x01 num:128 Producer:2 (Switch) from LID:2 TID:0x000000000000000a",
        ),
        (1, 1, "log_trap_info: Bad P_Key:0x8001 on SL:0 from LID1:7 QP1:0x48 to LID2:4 QP2:0x1"),
        (
            2,
            2,
            "osm_report_notice: Reporting Generic Notice type:1 num:128 from LID:2 GID:0xfe80000000000000,0x0000000000200001",
        ),
        (
            1,
            2,
            "log_notice: Reporting Security Notice \"Bad P_Key\" from LID 4, GUID 0x0000000000100003 : LID1 7, LID2 4, P_Key 0x8001, SL 0, QP1 0x48, QP2 0x1, GID1 ::, GID2 ::",
        ),
        (2, 2, "log_notice: Reporting Informational Notice \"GID out of service\", GID:fe80::10:1"),
        (
            1,
            1,
            "log_trap_info: Received Vendor Notice type:1 vend:0x0002C9 dev:4123 from LID:6 TID:0x000000000000000b",
        ),
    ]);
    let fields = "notice.is_generic notice.trap_number lrh.slid notice.issuer_lid log.port_guid notice.bad_key.slid notice.bad_key.key";
    let expected = [
        "1|257|4|4|0x0000000000100003|7|0x00008001",
        "1|128|2|2|0x0000000000200001||",
        "0|4123|6||||",
    ];
    assert_eq!(rows(&log, fields), expected);
    assert_eq!(Report::of(log).targets("bad_key"), ["LID 4"]);
}

#[test]
fn states_and_ports_are_events() {
    let events = rows(sample("lossy.opensm.log"), "log.event log.node");
    let events = Vec::from_iter(
        events.iter().filter(|it| !it.starts_with("unanswered") && !it.starts_with("subnet")),
    );
    let expected = [
        "started|",
        "discovering|",
        "master|",
        "port removed|agg20",
        "port removed|agg20",
        "port found|agg20",
        "exiting|",
    ];
    assert_eq!(events, expected);
}
