//! Attribute IDs, codes, flags and ComponentMask bits against the macros in Intel's headers.

use crate::headers::compiler;
use crate::run;
use mad_codec::layout::{Kind, Meaning, Table};
use mad_codec::opa::{common::*, pa::*, sa::*, smp::*};
use mad_codec::{Layout, Protocol};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// Each macro that is a plain number.
static MACROS: LazyLock<BTreeMap<String, u64>> = LazyLock::new(|| {
    let text = run(compiler().args(["-E", "-dM", "-include", "probe.h", "-xc", "/dev/null"]));
    let macros = text.lines().filter_map(|line| {
        let (name, value) = line.strip_prefix("#define ")?.split_once(' ')?;
        let digits = value.trim().trim_end_matches(['u', 'l']);
        let value =
            digits.strip_prefix("0x").map_or(digits.parse(), |hex| u64::from_str_radix(hex, 16));
        Some((name.to_owned(), value.ok()?))
    });
    macros.collect()
});

/// Values of the macros that start with any of the prefixes, which spaces separate.
fn values(prefixes: &str) -> BTreeSet<u64> {
    let wanted = |name: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
    MACROS.iter().filter(|(name, _)| wanted(name)).map(|(_, &value)| value).collect()
}

#[test]
#[ignore = "needs gcc and libopamgt-dev"]
fn every_attribute_of_intels_has_a_name() {
    for (protocol, prefixes) in [
        (Protocol::OpaSubn, "STL_MCLASS_ATTRIB_ID_"),
        (Protocol::OpaSubnAdm, "STL_SA_ATTR_"),
        (
            Protocol::OpaPerfAdm,
            "STL_PA_ATTRID_ STL_MCLASS_ATTRIB_ID_NOTICE STL_MCLASS_ATTRIB_ID_INFORM",
        ),
    ] {
        let ours: BTreeSet<_> =
            protocol.attributes().map(|attribute| attribute.id.into()).collect();
        assert_eq!(ours, values(prefixes), "{protocol:?}");
    }
}

/// They share a layout, so nothing else would tell them apart.
#[test]
#[ignore = "needs gcc and libopamgt-dev"]
fn the_three_sc_to_vl_tables_have_the_right_names() {
    for table in ["r", "t", "nt"] {
        let name = |protocol: Protocol, id: String| {
            protocol.attribute(MACROS[&id.to_uppercase()] as u16).unwrap().name
        };
        let smp =
            name(Protocol::OpaSubn, format!("STL_MCLASS_ATTRIB_ID_SC_VL{table}_MAPPING_TABLE"));
        let sa = name(Protocol::OpaSubnAdm, format!("STL_SA_ATTR_SC2VL_{table}_MAPTBL_RECORD"));
        assert_eq!(smp, format!("SCtoVL{table}MappingTable"));
        assert_eq!(sa, format!("{smp}Record"));
    }
}

#[test]
#[ignore = "needs gcc and libopamgt-dev"]
fn the_values_with_names_are_intels() {
    let (port, vf) = (OpaPortInfo::TABLE, OpaVfInfoRecord::TABLE);
    // The last column has what only one side names, besides 0.
    let cases: &[(&Table, &str, &str, &[u64])] = &[
        (OpaNotice::TABLE, "trap_number", "STL_TRAP_ STL_SMA_TRAP_", &[0xffff]),
        (OpaClassPortInfo::TABLE, "capability_mask", "STL_CLASS_PORT_CAPMASK_", &[]),
        (
            OpaSaClassPortInfo::TABLE,
            "capability_mask",
            "STL_CLASS_PORT_CAPMASK_ STL_SA_CAPABILITY_",
            &[],
        ),
        // Send-only full membership is newer than Debian's headers.
        (OpaSaClassPortInfo::TABLE, "capability_mask2", "STL_SA_CAPABILITY2_", &[0x1000]),
        (OpaPaClassPortInfo::TABLE, "capability_mask", "STL_CLASS_PORT_CAPMASK_ STL_PA_CPI_", &[]),
        (port, "offline_disabled_reason", "STL_OFFDIS_REASON_", &[]),
        (port, "link_init_reason", "STL_LINKINIT_", &[]),
        (port, "link_down_reason", "STL_LINKDOWN_REASON_", &[]),
        (port, "port_type", "STL_PORT_TYPE_", &[]),
        // 50G and 100G are from Linux's `opa_port_info.h`, and newer than Intel's headers.
        (port, "link_speed_active", "STL_LINK_SPEED_", &[4, 8]),
        (port, "link_width_active", "STL_LINK_WIDTH_", &[]),
        (port, "link_mode_active", "STL_PORT_LINK_MODE_", &[]),
        (port, "ltp_crc_mode_active", "STL_PORT_LTP_CRC_MODE_", &[]),
        (port, "packet_formats_enabled", "STL_PORT_PACKET_FORMAT_", &[]),
        (port, "neighbor_node_type", "STL_NEIGH_NODE_TYPE_", &[]),
        (OpaSwitchInfo::TABLE, "routing_mode_enabled", "STL_ROUTE_", &[]),
        (OpaSwitchCongestionSetting::TABLE, "control_map", "CC_SWITCH_CONTROL_MAP_", &[]),
        (OpaQsfp::TABLE, "identifier", "STL_CIB_STD_QSFP", &[]),
        (OpaQsfp::TABLE, "transmitter", "STL_CIB_STD_TXTECH_", &[]),
        (OpaQuarantinedNodeRecord::TABLE, "quarantine_reasons", "STL_QUARANTINE_REASON_", &[]),
        (vf, "select_flags", "STL_VFINFO_REC_SEL_", &[]),
        (vf, "option_flags", "STL_VFINFO_REC_OPT_", &[]),
        (OpaPortCounters::TABLE, "flags", "STL_PA_PC_FLAG_", &[]),
        (OpaPortCounters::TABLE, "link_quality_indicator", "STL_LINKQUALITY_", &[]),
        (OpaPmConfig::TABLE, "pm_flags", "STL_PM_PROCESS_", &[]),
        (OpaFocusPorts::TABLE, "local_status", "STL_PA_FOCUS_STATUS_", &[]),
        (OpaFocusCondition::TABLE, "select", "STL_PA_SELECT_", &[]),
        (OpaFocusCondition::TABLE, "comparator", "FOCUS_PORTS_COMPARATOR_", &[]),
    ];
    for &(table, field, prefixes, one_sided) in cases {
        let Kind::Number(number) = table.field(field).unwrap().kind else { panic!("{field}") };
        let (Meaning::Names(names) | Meaning::Flags(names)) = number.meaning else {
            panic!("{field}")
        };
        let ours: BTreeSet<_> = names.iter().map(|name| name.value).collect();
        let mut differences = &ours ^ &values(prefixes);
        differences.retain(|value| *value != 0 && !one_sided.contains(value));
        assert!(differences.is_empty(), "{}.{field}: {differences:x?}", table.name);
    }
}

/// Each record with the prefix of its macros, and then `MACRO=field` for each of them.
const COMPONENTS: &[(&Table, &str, &str)] = &[
    (
        OpaNodeRecord::TABLE,
        "STL_NODE_RECORD_COMP_",
        "LID=lid BASEVERSION=base_version CLASSVERSION=class_version NODETYPE=node_type \
         NUMPORTS=num_ports SYSIMAGEGUID=system_image_guid NODEGUID=node_guid PORTGUID=port_guid \
         PARTITIONCAP=partition_cap DEVICEID=device_id REVISION=revision \
         LOCALPORTNUM=local_port_num VENDORID=vendor_id NODEDESC=description",
    ),
    (
        OpaPortInfoRecord::TABLE,
        "STL_PORTINFO_RECORD_COMP_",
        "ENDPORTLID=endport_lid PORTNUM=port_num OPTIONS=options CAPABILITYMASK=capability_mask",
    ),
    (
        OpaSwitchInfoRecord::TABLE,
        "STL_SWITCHINFO_RECORD_COMP_",
        "LID=lid LFDBCAP=linear_fdb_cap MFDBCAP=multicast_fdb_cap LFDBTOP=linear_fdb_top \
         MFDBTOP=multicast_fdb_top COLLCAP=collective_cap COLLTOP=collective_top \
         IPPRIMARY=ipv6_address IPSECONDARY=ipv4_address PORTSTATECHG=port_state_change \
         LIFETIME=life_time_value PENFCAP=partition_enforcement_cap PORTGROUPCAP=port_group_cap \
         PORTGROUPTOP=port_group_top RMODESUPPORTEED=routing_mode_supported \
         RMODEENABLED=routing_mode_enabled EP0=enhanced_port0 COLLMASK=collective_mask \
         MCMASK=multicast_mask ARLOSTONLY=adaptive_routing_lost_routes_only \
         ARPAUSE=adaptive_routing_pause ARENABLE=adaptive_routing_enable \
         ARALGORITHM=adaptive_routing_algorithm ARFREQ=adaptive_routing_frequency \
         ARTHRESHOLD=adaptive_routing_threshold CAPMASK=capability_mask \
         CMCOLLECTIVES=capability_mask_collectives",
    ),
    (
        OpaMcMemberRecord::TABLE,
        "STL_MCMEMBER_COMPONENTMASK_",
        "MGID=mgid PORTGID=port_gid QKEY=q_key MTU_SEL=mtu_selector MTU=mtu TCLASS=tclass \
         PKEY=p_key RATE_SEL=rate_selector RATE=rate LIFE_SEL=packet_life_time_selector \
         LIFE=packet_life_time SL=sl HOP=hop_limit SCOPE=scope JNSTATE=join_state \
         PROXYJN=proxy_join MLID=mlid",
    ),
    (
        OpaSmInfoRecord::TABLE,
        "STL_SMINFO_RECORD_COMP_",
        "LID=lid GUID=guid SMKEY=sm_key ACTCOUNT=act_count ETIME=elapsed_time PRIORITY=priority \
         SMSTATEELEV=elevated_priority SMSTATEINIT=initial_priority SMSTATECURR=sm_state",
    ),
    (
        OpaInformInfoRecord::TABLE,
        "STL_INFORM_INFO_REC_COMP_",
        "SUBSCRIBER_LID=subscriber_lid SUBSCRIBER_ENUM=enumeration GID=gid \
         LID_RANGE_BEGIN=lid_range_begin LID_RANGE_END=lid_range_end LID_RANGE_GENERIC=is_generic \
         LID_RANGE_SUBSCRIBE=subscribe LID_RANGE_TYPE=notice_type LID_TRAP_NUMBER=trap_number \
         LID_QPN=qpn LID_RESP_TIME=resp_time_value LID_PRODUCER_TYPE=producer_type",
    ),
    (
        OpaServiceRecord::TABLE,
        "STL_SERVICE_RECORD_COMP_SERVICE",
        "ID=service_id LID=service_lid PKEY=service_p_key GID=service_gid LEASE=service_lease \
         KEY=service_key NAME=service_name _8_1=service_data8[0] _8_16=service_data8[15] \
         _16_1=service_data16[0] _32_1=service_data32[0] _64_2=service_data64[1]",
    ),
    (
        OpaDeviceTreeMemberRecord::TABLE,
        "STL_DEVICE_TREE_COMPONENTMASK_",
        "LID=lid NUMPORTS=num_ports NODETYPE=node_type PORTSTATEMASKACT=active_ports GUID=guid \
         SYSIMAGEGUID=system_image_guid NODEDESC=description",
    ),
    (
        OpaDeviceGroupMemberRecord::TABLE,
        "STL_DEVICE_GROUP_COMPONENTMASK_",
        "LID=lid PORT=port DGNAME=device_group_name GUID=guid NODEDESC=description",
    ),
    (
        OpaVfInfoRecord::TABLE,
        "STL_VFINFO_REC_COMP_",
        "INDEX=vf_index PKEY=p_key NAME=vf_name SERVICEID=service_id MGID=mgid SL=sl_base",
    ),
    (
        OpaLinkRecord::TABLE,
        "STL_LINK_REC_COMP_",
        "FROM_LID=from_lid FROM_PORT=from_port TO_PORT=to_port TO_LID=to_lid",
    ),
    (OpaCableInfoRecord::TABLE, "STL_CIR_COMP_", "LID=lid PORT=port LEN=length ADDR=address"),
    (
        OpaPKeyTableRecord::TABLE,
        "STL_PKEYTABLE_RECORD_COMP_",
        "LID=lid BLOCKNUM=block_num PORTNUM=port_num",
    ),
    (
        OpaScToScMappingTableRecord::TABLE,
        "STL_SC2SC_RECORD_COMP_",
        "LID=lid INPUTPORT=input_port_num OUTPUTPORT=output_port_num",
    ),
    (OpaSlToScMappingTableRecord::TABLE, "STL_SL2SC_RECORD_COMP_", "LID=lid"),
    (OpaScToSlMappingTableRecord::TABLE, "STL_SC2SL_RECORD_COMP_", "LID=lid"),
    (OpaScToVlMappingTableRecord::TABLE, "STL_SC2VL_R_RECORD_COMP_", "LID=lid PORT=port"),
    (OpaLinearForwardingTableRecord::TABLE, "STL_LFT_RECORD_COMP_", "LID=lid BLOCKNUM=block_num"),
    (
        OpaMulticastForwardingTableRecord::TABLE,
        "STL_MFTB_RECORD_COMP_",
        "LID=lid POSITIONl=position BLOCKNUM=block_num",
    ),
    (
        OpaPortGroupTableRecord::TABLE,
        "STL_PGTB_RECORD_COMP_",
        "LID=lid POSITION=position BLOCKNUM=block_num",
    ),
    (
        OpaPortGroupForwardingTableRecord::TABLE,
        "STL_PGFWDTB_RECORD_COMP_",
        "LID=lid BLOCKNUM=block_num",
    ),
    (
        OpaVlArbitrationTableRecord::TABLE,
        "STL_VLARB_COMPONENTMASK_",
        "LID=lid OUTPORTNUM=output_port_num BLOCKNUM=section",
    ),
    (OpaBufferControlTableRecord::TABLE, "BFCTRL_COMPONENTMASK_COMP_", "LID=lid PORT=port"),
    (OpaCongestionInfoRecord::TABLE, "CIR_COMPONENTMASK_COMP_", "LID=lid"),
    (OpaSwitchCongestionSettingRecord::TABLE, "SWCSR_COMPONENTMASK_COMP_", "LID=lid"),
    (
        OpaSwitchPortCongestionSettingRecord::TABLE,
        "SWPCSR_COMPONENTMASK_COMP_",
        "LID=lid PORT=port",
    ),
    (OpaHfiCongestionSettingRecord::TABLE, "HCSR_COMPONENTMASK_COMP_", "LID=lid"),
    (
        OpaHfiCongestionControlTableRecord::TABLE,
        "HCCTR_COMPONENTMASK_COMP_",
        "LID=lid BLOCK=block_num",
    ),
    (OpaSwitchCostRecord::TABLE, "STL_SWITCH_COST_REC_COMP_", "SLID=slid"),
];

#[test]
#[ignore = "needs gcc and libopamgt-dev"]
fn component_mask_bits_select_the_fields_that_intel_names() {
    for (table, prefix, pairs) in COMPONENTS {
        for (name, field) in pairs.split(' ').map(|pair| pair.split_once('=').unwrap()) {
            let mask = MACROS[&format!("{prefix}{name}")];
            let mut selected = Vec::new();
            table.for_each_component(&mut |component| {
                if component.mask & mask != 0 {
                    selected.push(component.to_string().rsplit('.').next().unwrap().to_owned());
                }
            });
            assert_eq!(selected, [field], "{prefix}{name}");
        }
    }
}
