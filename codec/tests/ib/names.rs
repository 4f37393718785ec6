//! Named values and bits, against the constants in OpenSM's and rdma-core's headers.

use crate::c;
use mad_codec::Layout;
use mad_codec::ib::{common::*, dm::*, pm::*, sa::*, smp::*};
use mad_codec::layout::{Kind, Table};

/// A field, C for its value in which `#` is a constant's end, and each `END=our_name`.
const FIELDS: &[(&Table, &str, &str, &str)] = &[
    (
        PortInfo::TABLE,
        "capability_mask",
        "cl_ntoh32(IB_PORT_CAP_#)",
        "IS_SM=SM HAS_NOTICE=NOTICE HAS_TRAP=TRAP HAS_IPD=OPTIONAL_IPD
         HAS_AUTO_MIG=AUTOMATIC_MIGRATION HAS_SL_MAP=SL_MAPPING HAS_NV_MKEY=M_KEY_NVRAM
         HAS_NV_PKEY=P_KEY_NVRAM HAS_LED_INFO=LED_INFO SM_DISAB=SM_DISABLED
         HAS_SYS_IMG_GUID=SYSTEM_IMAGE_GUID HAS_PKEY_SW_EXT_PORT_TRAP=P_KEY_SWITCH_EXTERNAL_PORT_TRAP
         HAS_CABLE_INFO=CABLE_INFO HAS_EXT_SPEEDS=EXTENDED_SPEEDS HAS_CAP_MASK2=CAPABILITY_MASK2
         HAS_COM_MGT=COMMUNICATION_MANAGEMENT HAS_SNMP=SNMP_TUNNELING REINIT=REINIT
         HAS_DEV_MGT=DEVICE_MANAGEMENT HAS_VEND_CLS=VENDOR_CLASS HAS_DR_NTC=DR_NOTICE
         HAS_CAP_NTC=CAPABILITY_MASK_NOTICE HAS_BM=BOOT_MANAGEMENT
         HAS_LINK_RT_LATENCY=LINK_ROUND_TRIP_LATENCY HAS_CLIENT_REREG=CLIENT_REREGISTRATION
         HAS_OTHER_LOCAL_CHANGES_NTC=OTHER_LOCAL_CHANGES_NOTICE
         HAS_LINK_SPEED_WIDTH_PAIRS_TBL=LINK_SPEED_WIDTH_PAIRS_TABLE
         HAS_VEND_MADS=VENDOR_SPECIFIC_MADS_TABLE
         HAS_MCAST_PKEY_TRAP_SUPPRESS=MULTICAST_P_KEY_TRAP_SUPPRESSION
         HAS_MCAST_FDB_TOP=MULTICAST_FDB_TOP HAS_HIER_INFO=HIERARCHY_INFO",
    ),
    (
        PortInfo::TABLE,
        "capability_mask2",
        "IBV_PORT_#_SUP",
        "SET_NODE_DESC=SET_NODE_DESCRIPTION INFO_EXT=PORT_INFO_EXTENDED VIRT=VIRTUALIZATION
         SWITCH_PORT_STATE_TABLE=SWITCH_PORT_STATE_TABLE LINK_WIDTH_2X=LINK_WIDTH_2X
         LINK_SPEED_HDR=LINK_SPEED_HDR LINK_SPEED_NDR=LINK_SPEED_NDR",
    ),
    (
        PortInfo::TABLE,
        "port_state",
        "IB_LINK_#",
        "DOWN=Down INIT=Initialize ARMED=Armed ACTIVE=Active ACT_DEFER=ActiveDefer",
    ),
    (
        PortInfo::TABLE,
        "port_physical_state",
        "IB_PORT_PHYS_STATE_#",
        "SLEEP=Sleep POLLING=Polling DISABLED=Disabled PORTCONFTRAIN=PortConfigurationTraining
         LINKUP=LinkUp LINKERRRECOVER=LinkErrorRecovery PHYTEST=PhyTest",
    ),
    (PortInfo::TABLE, "link_width_active", "IB_LINK_WIDTH_ACTIVE_#", "1X=X1 2X=X2 4X=X4 8X=X8 12X=X12"),
    (PortInfo::TABLE, "link_speed_active", "IB_LINK_SPEED_ACTIVE_#", "2_5=SDR 5=DDR 10=QDR"),
    (PortInfo::TABLE, "link_speed_ext_active", "IB_LINK_SPEED_EXT_ACTIVE_#", "14=FDR 25=EDR 50=HDR"),
    (
        PathRecord::TABLE,
        "mtu",
        "IB_MTU_LEN_#",
        "256=Bytes256 512=Bytes512 1024=Bytes1024 2048=Bytes2048 4096=Bytes4096",
    ),
    (
        PathRecord::TABLE,
        "rate",
        "IBV_RATE_#_GBPS",
        "2_5=Gbps2Point5 5=Gbps5 10=Gbps10 14=Gbps14 20=Gbps20 25=Gbps25 28=Gbps28 30=Gbps30 40=Gbps40
         50=Gbps50 56=Gbps56 60=Gbps60 80=Gbps80 100=Gbps100 112=Gbps112 120=Gbps120 168=Gbps168
         200=Gbps200 300=Gbps300 400=Gbps400 600=Gbps600 800=Gbps800 1200=Gbps1200",
    ),
    (
        PathRecord::TABLE,
        "rate_selector",
        "IB_PATH_SELECTOR_#",
        "GREATER_THAN=GreaterThan LESS_THAN=LessThan EXACTLY=Exactly LARGEST=Best",
    ),
    (
        McMemberRecord::TABLE,
        "join_state",
        "IB_MC_REC_STATE_#",
        "FULL_MEMBER=FULL_MEMBER NON_MEMBER=NON_MEMBER SEND_ONLY_NON_MEMBER=SEND_ONLY_NON_MEMBER
         SEND_ONLY_FULL_MEMBER=SEND_ONLY_FULL_MEMBER",
    ),
    (
        SmInfoModifier::TABLE,
        "control",
        "cl_ntoh32(IB_SMINFO_ATTR_MOD_#)",
        "HANDOVER=Handover ACKNOWLEDGE=Acknowledge DISABLE=Disable STANDBY=Standby DISCOVER=Discover",
    ),
    (
        Notice::TABLE,
        "trap_number",
        "SM_#_TRAP",
        "GID_IN_SERVICE=GidInService GID_OUT_OF_SERVICE=GidOutOfService MGID_CREATED=GroupCreated
         MGID_DESTROYED=GroupDeleted UNPATH=PathWithdrawn REPATH=PathRecomputed
         LINK_STATE_CHANGED=LinkStateChanged LINK_INTEGRITY_THRESHOLD=LinkIntegrity
         BUFFER_OVERRUN_THRESHOLD=BufferOverrun WATCHDOG_TIMER_EXPIRED=FlowControlWatchdog
         LOCAL_CHANGES=LocalChange SYS_IMG_GUID_CHANGED=SystemImageChanged BAD_MKEY=BadMKey
         BAD_PKEY=BadPKey BAD_QKEY=BadQKey BAD_SWITCH_PKEY=BadPKeyOrBKey",
    ),
    (
        LocalChange::TABLE,
        "change_flags",
        "cl_ntoh16(TRAP_144_MASK_#_CHANGE)",
        "NODE_DESCRIPTION=NODE_DESCRIPTION LINK_WIDTH_ENABLE=LINK_WIDTH_ENABLED
         LINK_SPEED_ENABLE=LINK_SPEED_ENABLED SM_PRIORITY=SM_PRIORITY HIERARCHY_INFO=HIERARCHY_INFO
         CAPABILITY_MASK2=CAPABILITY_MASK2",
    ),
    (
        PortSamplesControl::TABLE,
        "counter_select",
        "cl_ntoh16(IB_CS_PORT_#)",
        "XMIT_DATA=PortXmitData RCV_DATA=PortRcvData XMIT_PKTS=PortXmitPkts RCV_PKTS=PortRcvPkts
         XMIT_WAIT=PortXmitWait",
    ),
    (
        IoControllerProfile::TABLE,
        "controller_operations_mask",
        "CTRL_OPS_CAP_#",
        "ST=SEND_TO SF=SEND_FROM RT=READ_TO RF=READ_FROM WT=WRITE_TO WF=WRITE_FROM AT=ATOMIC_TO
         AF=ATOMIC_FROM",
    ),
];

#[test]
#[ignore = "needs cc, libopensm-dev and libibverbs-dev"]
fn names_stand_for_the_same_numbers() {
    let (mut constants, mut ours) = (Vec::new(), Vec::new());
    for (table, field, pattern, pairs) in FIELDS {
        let Kind::Number(number) = table.field(field).unwrap().kind else { panic!("{field}") };
        for (end, name) in pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
            constants.push(pattern.replace('#', end));
            ours.push(number.parse(name));
        }
    }
    let theirs = c::evaluate("names", &["iba/ib_types.h", "verbs.h"], &constants);
    for ((constant, theirs), ours) in constants.iter().zip(theirs).zip(ours) {
        assert_eq!(ours, Ok(theirs), "{constant}");
    }
}
