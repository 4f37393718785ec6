//! The bits of each record's ComponentMask, against OpenSM's constants.

use crate::c;
use mad_codec::Layout;
use mad_codec::ib::sa::*;
use mad_codec::layout::Table;

/// A record, the `X` of its `IB_X_COMPMASK_NAME`, and each `NAME=field`.
const RECORDS: &[(&Table, &str, &str)] = &[
    (
        PathRecord::TABLE,
        "PR",
        "SERVICEID=service_id DGID=dgid SGID=sgid DLID=dlid SLID=slid RAWTRAFFIC=raw_traffic
         FLOWLABEL=flow_label HOPLIMIT=hop_limit TCLASS=tclass REVERSIBLE=reversible
         NUMBPATH=numb_path PKEY=p_key QOS_CLASS=qos_class SL=sl MTUSELEC=mtu_selector MTU=mtu
         RATESELEC=rate_selector RATE=rate PKTLIFETIMESELEC=packet_life_time_selector
         PKTLIFETIME=packet_life_time",
    ),
    (
        MultiPathRecord::TABLE,
        "MPR",
        "RAWTRAFFIC=raw_traffic FLOWLABEL=flow_label HOPLIMIT=hop_limit TCLASS=tclass
         REVERSIBLE=reversible NUMBPATH=numb_path PKEY=p_key QOS_CLASS=qos_class SL=sl
         MTUSELEC=mtu_selector MTU=mtu RATESELEC=rate_selector RATE=rate
         PKTLIFETIMESELEC=packet_life_time_selector PKTLIFETIME=packet_life_time
         SERVICEID_MSB=service_id_msb INDEPSELEC=independence_selector SGIDCOUNT=sgid_count
         DGIDCOUNT=dgid_count SERVICEID_LSB=service_id_lsb",
    ),
    (
        McMemberRecord::TABLE,
        "MCR",
        "MGID=mgid PORT_GID=port_gid QKEY=q_key MLID=mlid MTU_SEL=mtu_selector MTU=mtu
         TCLASS=tclass PKEY=p_key RATE_SEL=rate_selector RATE=rate
         LIFE_SEL=packet_life_time_selector LIFE=packet_life_time SL=sl FLOW=flow_label
         HOP=hop_limit SCOPE=scope JOIN_STATE=join_state PROXY=proxy_join",
    ),
    (
        NodeRecord::TABLE,
        "NR",
        "LID=lid BASEVERSION=base_version CLASSVERSION=class_version NODETYPE=node_type
         NUMPORTS=num_ports SYSIMAGEGUID=system_image_guid NODEGUID=node_guid PORTGUID=port_guid
         PARTCAP=partition_cap DEVID=device_id REV=revision PORTNUM=local_port_num
         VENDID=vendor_id NODEDESC=description",
    ),
    (
        PortInfoRecord::TABLE,
        "PIR",
        "LID=endport_lid PORTNUM=port_num OPTIONS=options MKEY=m_key GIDPRE=gid_prefix BASELID=lid
         SMLID=master_sm_lid CAPMASK=capability_mask DIAGCODE=diag_code
         MKEYLEASEPRD=m_key_lease_period LOCALPORTNUM=local_port_num
         LINKWIDTHENABLED=link_width_enabled LNKWIDTHSUPPORT=link_width_supported
         LNKWIDTHACTIVE=link_width_active LNKSPEEDSUPPORT=link_speed_supported PORTSTATE=port_state
         PORTPHYSTATE=port_physical_state LINKDWNDFLTSTATE=link_down_default_state
         MKEYPROTBITS=m_key_protect_bits LMC=lmc LINKSPEEDACTIVE=link_speed_active
         LINKSPEEDENABLE=link_speed_enabled NEIGHBORMTU=neighbor_mtu MASTERSMSL=master_sm_sl
         VLCAP=vl_cap INITTYPE=init_type VLHIGHLIMIT=vl_high_limit
         VLARBHIGHCAP=vl_arbitration_high_cap VLARBLOWCAP=vl_arbitration_low_cap
         INITTYPEREPLY=init_type_reply MTUCAP=mtu_cap VLSTALLCNT=vl_stall_count HOQLIFE=hoq_life
         OPVLS=operational_vls PARENFIN=partition_enforcement_inbound
         PARENFOUT=partition_enforcement_outbound FILTERRAWIN=filter_raw_inbound
         FILTERRAWOUT=filter_raw_outbound MKEYVIO=m_key_violations PKEYVIO=p_key_violations
         QKEYVIO=q_key_violations GUIDCAP=guid_cap CLIENTREREG=client_reregister
         SUBNTO=subnet_timeout RESPTIME=resp_time_value LOCALPHYERR=local_phy_errors
         OVERRUNERR=overrun_errors MAXCREDHINT=max_credit_hint LINKRTLAT=link_round_trip_latency
         CAPMASK2=capability_mask2 LINKSPDEXTACT=link_speed_ext_active
         LINKSPDEXTSUPP=link_speed_ext_supported LINKSPDEXTENAB=link_speed_ext_enabled",
    ),
    (
        ServiceRecord::TABLE,
        "SR",
        "SID=service_id SGID=service_gid SPKEY=service_p_key SLEASE=service_lease SKEY=service_key
         SNAME=service_name SDATA8_0=service_data8[0] SDATA8_15=service_data8[15]
         SDATA16_0=service_data16[0] SDATA16_7=service_data16[7] SDATA32_0=service_data32[0]
         SDATA32_3=service_data32[3] SDATA64_0=service_data64[0] SDATA64_1=service_data64[1]",
    ),
    (
        InformInfoRecord::TABLE,
        "IIR",
        "SUBSCRIBERGID=subscriber_gid ENUM=enumeration GID=gid LIDRANGEBEGIN=lid_range_begin
         LIDRANGEEND=lid_range_end ISGENERIC=is_generic SUBSCRIBE=subscribe TYPE=type
         TRAPNUMB=trap_number QPN=qpn RESPTIME=resp_time_value PRODTYPE=producer_type",
    ),
    (
        SmInfoRecord::TABLE,
        "SMIR",
        "LID=lid GUID=guid SMKEY=sm_key ACTCOUNT=act_count PRIORITY=priority SMSTATE=sm_state",
    ),
    (
        LinkRecord::TABLE,
        "LR",
        "FROM_LID=from_lid FROM_PORT=from_port TO_PORT=to_port TO_LID=to_lid",
    ),
    (GuidInfoRecord::TABLE, "GIR", "LID=lid BLOCKNUM=block_num GID0=guids[0] GID7=guids[7]"),
    (PKeyTableRecord::TABLE, "PKEY", "LID=lid BLOCK=block_num PORT=port_num"),
    (VlArbitrationTableRecord::TABLE, "VLA", "LID=lid OUT_PORT=output_port_num BLOCK=block_num"),
    (
        SlToVlMappingTableRecord::TABLE,
        "SLVL",
        "LID=lid IN_PORT=input_port_num OUT_PORT=output_port_num",
    ),
    (SwitchInfoRecord::TABLE, "SWIR", "LID=lid RESERVED1=reserved_2"),
    (LinearForwardingTableRecord::TABLE, "LFTR", "LID=lid BLOCK=block_num"),
    (MulticastForwardingTableRecord::TABLE, "MFTR", "LID=lid POSITION=position BLOCK=block_num"),
];

#[test]
#[ignore = "needs cc and libopensm-dev"]
fn bits_are_those_of_opensm() {
    let (mut constants, mut ours) = (Vec::new(), Vec::new());
    for (record, prefix, pairs) in RECORDS {
        for (name, field) in pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
            constants.push(format!("cl_ntoh64(IB_{prefix}_COMPMASK_{name})"));
            let mut mask = None;
            record.for_each_component(&mut |component| {
                if component.to_string().rsplit('.').next() == Some(field) {
                    mask.get_or_insert(component.mask);
                }
            });
            ours.push(mask);
        }
    }
    let theirs = c::evaluate("component-masks", &["iba/ib_types.h"], &constants);
    for ((constant, theirs), ours) in constants.iter().zip(theirs).zip(ours) {
        assert_eq!(ours, Some(theirs), "{constant}");
    }
}
