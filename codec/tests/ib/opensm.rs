//! Offsets and widths against OpenSM's structures, where libibmad and tshark have none or are wrong.

use crate::c;
use crate::fields::{Fields, response};
use mad_codec::MadView;
use mad_codec::Protocol::{self, Baseboard, Congestion, DevMgt, Perf, Subn, SubnAdm};

/// A protocol, an attribute ID, the attribute's first bytes, OpenSM's type, and `member=field`.
type Case = (Protocol, u16, &'static [u8], &'static str, &'static str);

const NOTICE: &str = "ib_mad_notice_attr_t";

const CASES: &[Case] = &[
    (SubnAdm, 0x02, &[], NOTICE, "data_details=data_details issuer_gid=issuer_gid"),
    (
        Subn,
        0x02,
        &[0x80, 0, 0, 0, 0, 144],
        NOTICE,
        "data_details.ntc_144.change_flgs=local_change.change_flags
         data_details.ntc_144.cap_mask2=local_change.capability_mask2",
    ),
    (
        Subn,
        0x02,
        &[0x80, 0, 0, 0, 1, 3],
        NOTICE,
        "data_details.ntc_259.data_valid=switch_bad_p_key.data_valid
         data_details.ntc_259.lid1=switch_bad_p_key.slid
         data_details.ntc_259.lid2=switch_bad_p_key.dlid
         data_details.ntc_259.pkey=switch_bad_p_key.p_key
         data_details.ntc_259.sl_qp1=switch_bad_p_key.sl..switch_bad_p_key.source_qp
         data_details.ntc_259.gid1=switch_bad_p_key.sgid
         data_details.ntc_259.gid2=switch_bad_p_key.dgid
         data_details.ntc_259.sw_lid=switch_bad_p_key.switch_lid
         data_details.ntc_259.port_no=switch_bad_p_key.port",
    ),
    (
        Baseboard,
        0x02,
        &[0x80, 0, 0, 0, 1, 3],
        NOTICE,
        "data_details.ntc_bkey_259.lidaddr=bad_b_key.lid
         data_details.ntc_bkey_259.method=bad_b_key.method
         data_details.ntc_bkey_259.attribute_id=bad_b_key.attr_id
         data_details.ntc_bkey_259.attribute_modifier=bad_b_key.attr_mod
         data_details.ntc_bkey_259.qp=bad_b_key.reserved_10..bad_b_key.qp
         data_details.ntc_bkey_259.bkey=bad_b_key.b_key
         data_details.ntc_bkey_259.gid=bad_b_key.gid",
    ),
    (
        Congestion,
        0x02,
        &[0x80, 0, 0, 0, 0, 0],
        NOTICE,
        "data_details.ntc_cckey_0.slid=bad_cc_key.lid
         data_details.ntc_cckey_0.method=bad_cc_key.method
         data_details.ntc_cckey_0.attribute_id=bad_cc_key.attr_id
         data_details.ntc_cckey_0.attribute_modifier=bad_cc_key.attr_mod
         data_details.ntc_cckey_0.qp=bad_cc_key.reserved_12..bad_cc_key.qp
         data_details.ntc_cckey_0.cc_key=bad_cc_key.cc_key
         data_details.ntc_cckey_0.source_gid=bad_cc_key.gid",
    ),
    (
        Subn,
        0x33,
        &[],
        "ib_port_info_ext_t",
        "hdr_fec_mode_sup=hdr_fec_mode_supported hdr_fec_mode_enable=hdr_fec_mode_enabled",
    ),
    (
        SubnAdm,
        0x3e,
        &[],
        "ib_portinfoext_record_t",
        "lid=endport_lid port_num=port_num options=options port_info_ext=port_info_extended",
    ),
    (
        SubnAdm,
        0x35,
        &[],
        "ib_path_rec_t",
        "service_id=service_id qos_class_sl=qos_class..sl preference=preference",
    ),
    (
        SubnAdm,
        0x3a,
        &[],
        "ib_multipath_rec_t",
        "qos_class_sl=qos_class..sl service_id_8msb=service_id_msb service_id_56lsb=service_id_lsb",
    ),
    (
        Perf,
        0x12,
        &[],
        "ib_port_counters_t",
        "qp1_dropped=qp1_dropped vl15_dropped=vl15_dropped xmit_wait=port_xmit_wait",
    ),
    (
        DevMgt,
        0x10,
        &[],
        "ib_iou_info_t",
        "change_id=change_id max_controllers=max_controllers diag_rom=reserved_3..option_rom
         controller_list=controller_list",
    ),
    (
        DevMgt,
        0x11,
        &[],
        "ib_ioc_profile_t",
        "ioc_guid=guid vend_id=vendor_id..reserved_11 dev_id=device_id dev_ver=device_version
         subsys_vend_id=subsystem_vendor_id..reserved_23 subsys_id=subsystem_id io_class=io_class
         io_subclass=io_subclass protocol=protocol protocol_ver=protocol_version
         send_msg_depth=send_message_depth rdma_read_depth=rdma_read_depth
         send_msg_size=send_message_size rdma_size=rdma_transfer_size
         ctrl_ops_cap=controller_operations_mask num_svc_entries=service_entries
         id_string=id_string",
    ),
    (
        DevMgt,
        0x12,
        &[],
        "ib_svc_entries_t",
        "service_entry[0].name=entries.0.service_name service_entry[3].id=entries.3.service_id",
    ),
];

#[test]
#[ignore = "needs cc and libopensm-dev"]
fn members_lie_where_our_fields_do() {
    let (mut expressions, mut ours) = (Vec::new(), Vec::new());
    for &(protocol, id, start, structure, pairs) in CASES {
        // Reserved fields are listed only when they are not zero.
        let mad = response(protocol, id, &[start, &[0xff; 232]].concat());
        let (fields, data) = (Fields::of(&mad), 8 * MadView::lenient(&mad).data_offset());
        for (member, path) in pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
            expressions.push(format!("8 * offsetof({structure}, {member})"));
            expressions.push(format!("8 * sizeof((({structure} *)0)->{member})"));
            ours.extend([fields.span(path).start - data, fields.span(path).len()]);
        }
    }
    let theirs = c::evaluate("opensm", &["iba/ib_types.h"], &expressions);
    for ((expression, theirs), ours) in expressions.iter().zip(theirs).zip(ours) {
        assert_eq!(ours as u64, theirs, "{expression}");
    }
}
