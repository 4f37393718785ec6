//! Bytes laid out from sources that cannot be run here. Each test names its source.

use crate::fields::{Fields, digits, response};
use mad_codec::Protocol::{self, *};
use mad_codec::{Mad, MadView, Method};

/// Hex, in which `@N` skips to byte N and `'text'` is ASCII.
fn bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for word in text.split_whitespace() {
        match word.split_at(1) {
            ("@", at) => bytes.resize(at.parse().unwrap(), 0),
            ("'", text) => bytes.extend(text.trim_end_matches('\'').bytes()),
            _ => bytes.extend(hex::decode(word).unwrap()),
        }
    }
    bytes
}

/// `expected` has `path=hex` for a value, and `path~text` for a field's readable form.
#[track_caller]
fn assert_reads(protocol: Protocol, id: u16, data: &str, expected: &str) {
    assert_fields(&response(protocol, id, &bytes(data)), expected);
}

#[track_caller]
fn assert_fields(mad: &[u8], expected: &str) {
    let ours = Fields::of(mad);
    for pair in expected.split_whitespace() {
        match (pair.split_once('='), pair.split_once('~')) {
            (Some((path, value)), _) => {
                assert_eq!(ours.digits(path), value.trim_start_matches('0'), "{path}");
            }
            (_, Some((path, text))) => assert_eq!(ours.words(path), text, "{path}"),
            _ => panic!("{pair}"),
        }
    }
}

#[track_caller]
fn assert_modifier(protocol: Protocol, id: u16, modifier: u32, expected: &str) {
    let mad = Mad::new(protocol, Method::Get, id).with_modifier(modifier).encode().unwrap();
    let fields = MadView::new(&mad).unwrap().modifier().unwrap().items();
    let set = fields.filter_map(|item| match item.value {
        mad_codec::layout::Value::Number(_, value @ 1..) => {
            Some(format!("{}={}", item.name, digits(&value.to_be_bytes())))
        }
        _ => None,
    });
    assert_eq!(set.collect::<Vec<_>>().join(" "), expected);
}

/// OpenSM's senders, vendstat.c, and opa-ff's ib_dm.h.
#[test]
fn modifiers() {
    assert_modifier(Subn, 0x15, 1 << 31 | 0x24, "sm_supports_extended_speeds=1 port=24");
    assert_modifier(Subn, 0x16, 0x0007_0102, "port=7 block=102");
    assert_modifier(Subn, 0x17, 0x2300, "input_port=23");
    assert_modifier(Subn, 0x17, 0x2_0005, "all_input_ports=1 output_port=5");
    assert_modifier(Subn, 0x17, 0x1_0000, "all_output_ports=1");
    assert_modifier(Subn, 0x18, 0x0003_0011, "block=3 port=11");
    assert_modifier(Subn, 0x1b, 0x2000_01ff, "position=2 block=1ff");
    assert_modifier(SubnAdm, 0x12, 1 << 31, "match_capability_bits=1");
    assert_modifier(DevMgt, 0x12, 0x0002_0704, "slot=2 last_entry=7 first_entry=4");
    assert_modifier(Mellanox, 0x50, 2 << 22 | 18 << 16, "mode=2 count=12");
    assert_modifier(Baseboard, 0x21, 1, "response=1");
}

/// rdma-core's fields.c and OpenSM's ib_types.h, newer than Debian's.
#[test]
fn ndr_and_xdr() {
    assert_reads(
        Subn,
        0x15,
        "@56 29 000102 1c00 8c 0e",
        "link_speed_ext_active2~XDR link_speed_ext_supported2~XDR link_speed_ext_enabled2~XDR
         link_round_trip_latency=102 link_speed_ext_active~NDR link_speed_ext_supported~HDR|NDR
         link_speed_ext_enabled~EDR|HDR|NDR capability_mask2~\
         IsLinkSpeedNDRSupported|IsExtendedSpeeds2Supported|IsLinkSpeedXDRSupported",
    );
    assert_reads(
        Subn,
        0x33,
        "@18 0102 0304",
        "ndr_fec_mode_supported=102 ndr_fec_mode_enabled=304",
    );
}

/// python-rdma's iba_14.xml and iba_15.xml.
#[test]
fn vendor_diag_and_the_end_of_a_path_record() {
    assert_reads(Subn, 0x30, "0102 0000 @63 aa", "next_index=102 diag_data=aa");
    assert_reads(SubnAdm, 0x35, "@57 07 80", "preference=7 reverse_path_p_key_member_bit=2");
}

/// Linux's ibta_vol1_c12.h.
#[test]
fn connection_messages() {
    assert_reads(
        CommMgt,
        0x10,
        "@5 0002c9 @88 abcde0 11 @132 12345007",
        "vendor_id=2c9 primary_path.flow_label=abcde primary_path.packet_rate=11
         alternate_path.flow_label=12345 alternate_path.packet_rate=7",
    );
    assert_reads(
        CommMgt,
        0x11,
        "01020304 05060708 40 c0 @231 aa",
        "local_comm_id=1020304 remote_comm_id=5060708 message_mraed~REP service_timeout=18
         private_data=aa",
    );
    assert_reads(
        CommMgt,
        0x13,
        "@15 11 @19 22 @23 33",
        "vendor_id_high=11 vendor_id_middle=22 vendor_id_low=33",
    );
    assert_reads(
        CommMgt,
        0x17,
        "01020304 8001 0000 1112131415161718 @231 aa",
        "request_id=1020304 p_key=8001 service_id=1112131415161718 private_data=aa",
    );
    assert_reads(
        CommMgt,
        0x18,
        "01020304 04 48 0a0b 212223 0c 1112131415161718 31323334 @95 bb @231 aa",
        "request_id=1020304 status~redirect additional_info_length=48 vendor_id_high=a0b qpn=212223
         vendor_id_low=c service_id=1112131415161718 q_key=31323334 additional_info=bb
         private_data=aa",
    );
    assert_reads(
        CommMgt,
        0x19,
        "01020304 05060708 @12 212223 a0 @20 0011 0012 fe80 @39 01 fe80 @55 02 abcde0 41 42 10 58 98
         @231 aa",
        "local_comm_id=1020304 remote_comm_id=5060708 remote_qpn=212223
         remote_cm_response_timeout=14 local_lid=11 remote_lid=12 local_gid~fe80::1
         remote_gid~fe80::2 flow_label=abcde traffic_class=41 hop_limit=42 packet_rate=10 sl=5
         subnet_local=1 local_ack_timeout=13 private_data=aa",
    );
    assert_reads(
        CommMgt,
        0x1a,
        "01020304 05060708 10 0d @83 bb @231 aa",
        "local_comm_id=1020304 remote_comm_id=5060708 additional_info_length=10 status=d
         additional_info=bb private_data=aa",
    );
}

/// libibmad's dump.c, which reads these with the fields of PortCountersExtended, and python-rdma's
/// iba_16_1.xml for the opcode.
#[test]
fn what_the_optional_counters_start_with() {
    for id in (0x15..=0x1c).chain(0x30..=0x37) {
        assert_reads(Perf, id, "00 02 0304", "port_select=2 counter_select=304");
    }
    for id in [0x17, 0x19, 0x1a] {
        assert_reads(Perf, id, "64", "op_code=64");
    }
}

/// Linux's ib_pma.h and qib_mad.h.
#[test]
fn counters() {
    assert_reads(
        Perf,
        0x1e,
        "0102 0002 80000000 1112131415161718 @127 aa",
        "tag=102 sample_status~Running extended_width=2 counters.0=1112131415161718 counters.14=aa",
    );
    assert_reads(
        Perf,
        0xff00,
        "0000 0102 0304 05 06 0708 090a 0b0c 0d0e 0f 10 00 23 0000 1112
         @31 21 @39 22 @47 23 @55 24 @63 25 @71 26",
        "port_check_rate=102 symbol_error_counter=304 link_error_recovery_counter=5
         link_downed_counter=6 port_rcv_errors=708 port_rcv_remote_physical_errors=90a
         port_rcv_switch_relay_errors=b0c port_xmit_discards=d0e port_xmit_constraint_errors=f
         port_rcv_constraint_errors=10 local_link_integrity_errors=2
         excessive_buffer_overrun_errors=3 vl15_dropped=1112 port_xmit_data=21 port_rcv_data=22
         port_xmit_pkts=23 port_rcv_pkts=24 port_xmit_wait=25 port_adr_events=26",
    );
}

/// opa-ff's ib_dm.h.
#[test]
fn device_management() {
    assert_reads(
        DevMgt,
        0x10,
        "0102 03 02 1f",
        "diag_device_id=1 option_rom=0 controller_list.0~Installed controller_list.1~Absent",
    );
    assert_reads(DevMgt, 0x20, "01020304", "max_diag_time=1020304");
    assert_reads(DevMgt, 0x24, "0102", "diag_code=102");
}

/// opa-ff's ib_bm.h.
#[test]
fn baseboard_management() {
    assert_reads(
        Baseboard,
        0x10,
        "0102030405060708 8000 090a 0b0c",
        "b_key=102030405060708 b_key_protect_bit=1 b_key_lease_period=90a b_key_violations=b0c",
    );
    for id in 0x20..=0x2f {
        let expected = "sequence=102 source_device~BM parameter_count=5 parameters=aa";
        assert_reads(Baseboard, id, "0102 fe 05 @191 aa", expected);
    }
    assert_reads(
        Baseboard,
        0x02,
        "81 000001 0104 @10 07 04 0a0b0c @63 aa",
        "baseboard_event.data_length=7 baseboard_event.trap_type~CME
         baseboard_event.trap_type_modifier=a0b0c baseboard_event.trap_data=aa",
    );
}

/// python-rdma's iba_16_4.xml.
#[test]
fn snmp() {
    assert_reads(Snmp, 0x10, "'public'", "community_name~public");
    assert_reads(Snmp, 0x11, "@191 aa", "pdu_data=aa");
}

/// ibping.c, ibsysstat.c, and python-rdma's vend_ofa.xml.
#[test]
fn open_ib() {
    assert_reads(OpenIbPing, 0x00, "'node1.example'", "host~node1.example");
    assert_reads(OpenIbSysstat, 0x10, "0102030405060708", "cookie=102030405060708");
    assert_reads(OpenIbSysstat, 0x11, "'node1'", "host~node1");
    assert_reads(OpenIbSysstat, 0x12, "'cpu'", "cpus~cpu");
}

/// vendstat.c, whose structures start 8 bytes earlier, at the key.
#[test]
fn mellanox() {
    let after_device =
        "@28 01020304 00 020304 00001234 12 31 2024 0000 1530 'MT_0000000223' @64 00000007";
    assert_reads(
        Mellanox,
        0x17,
        &format!("00a0 b924 {after_device} 00 050607"),
        "hw_revision=a0 device_id=b924 uptime=1020304 fw_major=2 fw_minor=3 fw_sub_minor=4
         fw_build_id=1234 fw_month=12 fw_day=31 fw_year=2024 fw_hour=1530 psid~MT_0000000223
         ini_file_version=7 mlnx_software_version.major=5 mlnx_software_version.minor=6
         mlnx_software_version.sub_minor=7",
    );
    assert_reads(
        Mellanox,
        0x17,
        &format!("0000 101b {after_device} 00000014 00000027 000003ea @96 00 050607"),
        "mlnx_extended_versions.fw_major=14 mlnx_extended_versions.fw_minor=27
         mlnx_extended_versions.fw_sub_minor=3ea mlnx_extended_versions.software.major=5",
    );
    let mut in_mode_2 =
        response(Mellanox, 0x50, &bytes("0010013c 00000002 0000ffff @204 000f0014"));
    in_mode_2[21] = 2 << 6 | 18;
    assert_fields(
        &in_mode_2,
        "records.0.address=10013c records.0.data=2 records.0.mask=ffff records.17.address=f0014",
    );
    assert_reads(
        Mellanox,
        0x90,
        "000000 02 00000007 00000106",
        "num_counter_groups=2 group_masks.0=7 group_masks.1=106",
    );
    assert_reads(Mellanox, 0x91, "@7 01 @11 08", "groups.0.group_select=1 groups.1.group_select=8");
}

/// The masks of `ib_ar_info_t`, in ib_types.h of NVIDIA's OpenSM 5.24.
#[test]
fn adaptive_routing() {
    let reads = |data, expected| assert_reads(Subn, 0xff20, data, expected);
    reads("@3 01", "enabled=1 arn_supported=0 no_fallback=0");
    reads(
        "54 07 21 2a 93abcdef 1234 02 56 @15 09 01020304 92 00 50 00 a0 00 4321",
        "dynamic_cap_supported=1 by_transport_supported=0 by_sl_enabled=1 by_sl_supported=0
         global_groups=1 is4_mode=0 directions_supported=7 group_table_copy_supported=2
         sub_groups_active=1 rn_xmit_enabled=1 fr_enabled=0 fr_supported=1 frn_supported=0
         arn_supported=1 enabled=0 string_width_cap=9 group_table_cap=3 group_top=abc group_cap=def
         sl_mask=1234 sub_groups_supported=2 rn_version_cap=5 ar_version_cap=6
         transports_disabled=9 ageing_time=01020304 hbf_supported=1 whbf_supported=0
         dceth_hash_supported=1 dest_qp_hash_supported=0 pfrn_supported=1 hbf_enabled=0
         whbf_enabled=1 pfrn_enabled=1 whbf_granularity=5 hbf_sl_mask=4321",
    );
}
