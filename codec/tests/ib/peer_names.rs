//! Finds our field for a name that libibmad or infiniband-diags prints.

use crate::fields::Fields;

/// Names that differ from ours by more than case and punctuation. A number at the end of a name
/// is an index, and `first..last` is several fields that the peer reads as one.
const RENAMED: &str = "
    SMLid=master_sm_lid CapMask=capability_mask LocalPort=local_port_num LinkState=port_state
    PhysLinkState=port_physical_state LinkDownDefState=link_down_default_state
    ProtectBits=m_key_protect_bits SMSL=master_sm_sl VLArbHighCap=vl_arbitration_high_cap
    VLArbLowCap=vl_arbitration_low_cap InitReply=init_type_reply OperVLs=operational_vls
    PartEnforceInb=partition_enforcement_inbound PartEnforceOutb=partition_enforcement_outbound
    FilterRawInb=filter_raw_inbound FilterRawOutb=filter_raw_outbound RespTimeVal=resp_time_value
    McastPkeyTrapSuppressionEnabled=multicast_p_key_trap_suppression_enabled
    LocalPhysErr=local_phy_errors OverrunErr=overrun_errors RoundTrip=link_round_trip_latency

    BaseVers=base_version ClassVers=class_version SystemGuid=system_image_guid Guid=node_guid
    PartCap=partition_cap DevId=device_id NodeDesc=description NodeDescription=description
    sys_guid=system_image_guid port_num=local_port_num GUID=guids Guid=guids

    McastFdbCap=multicast_fdb_cap DefPort=default_port LifeTime=life_time_value
    DefMcastPrimPort=default_multicast_primary_port StateChange=port_state_change
    DefMcastNotPrimPort=default_multicast_not_primary_port PartEnforceCap=partition_enforcement_cap
    OptSLtoVLMapping=optimized_sl_to_vl_mapping_programming InboundPartEnf=inbound_enforcement_cap
    OutboundPartEnf=outbound_enforcement_cap FilterRawInbound=filter_raw_inbound_cap
    FilterRawOutbound=filter_raw_outbound_cap LinearForwTbl=ports MulticastForwTbl=port_masks
    LifeTimeValue/PortStateChange/OpSL2VL=life_time_value..optimized_sl_to_vl_mapping_programming
    SLToVLMap=vls VLArbTbl=entries BlockNum=block_num Block=block_num

    SmInfoGuid=guid SmInfoKey=sm_key SmActivity=act_count SmPriority=priority

    NoticeIsGeneric=is_generic NoticeType=type NoticeProducerType=producer_type
    NoticeTrapNumber=trap_number NoticeIssuerLID=issuer_lid NoticeDataDetails=data_details
    NoticeDataLID=link_state_change.lid NoticeDataTrap144LID=local_change.lid
    NoticeDataTrap144CapMask=local_change.capability_mask

    Responsetimevalue=resp_time_value RedirectTC/SL/FL=redirect_tc..redirect_fl
    TrapTC/SL/FL=trap_tc..trap_fl TrapHL/QP=trap_hl..trap_qp

    MultiPathNumPath=numb_path MultiPathNumSrc=sgid_count MultiPathNumDest=dgid_count
    MultiPathGid=gids.0 PathRecDGid=dgid PathRecSGid=sgid PathRecDLid=dlid PathRecSLid=slid
    PathRecNumPath=numb_path PathRecSL=sl hop_flow_raw=raw_traffic..hop_limit
    num_path_revers=reversible..numb_path mtu=mtu_selector..mtu rate=rate_selector..rate
    pkt_life=packet_life_time_selector..packet_life_time
    McastMemMGid=mgid McastMemPortGid=port_gid McastMemQkey=q_key McastMemMLid=mlid McastMemSL=sl
    McastMemMTU=mtu McastMemRate=rate McastMemTClass=tclass McastMemPkey=p_key
    McastMemFlowLbl=flow_label McastMemJoinState=join_state McastMemProxyJoin=proxy_join
    ServRecID=service_id ServRecGid=service_gid ServRecPkey=service_p_key ServRecLease=service_lease
    ServRecKey=service_key ServRecName=service_name ServRecData=service_data8..service_data64

    XmtDataSL=data RcvDataSL=data PortVLOpPackets=packets PortVLOpData=data PortVLXmitWait=wait
    PortVLXmitFlowCtlUpdateErrors=errors SWPortVLCongestion=discards PortSLRcvFECN=packets
    PortSLRcvBECN=packets PortVLXmitTimeCong=time Counter=counters
    PortMalformedPktErrors=port_malformed_packet_errors CounterMask0=counter_masks_0_to_9.0
    CounterMasks1to9=counter_masks_0_to_9.1..counter_masks_0_to_9.9
    ErrorDetectionCounterLane=error_detection_counter
    FECCorrectableBlockCtrLane=fec_correctable_counter
    FECCorrectableSymbolCtrLane=fec_correctable_counter
    FECUncorrectableBlockCtrLane=fec_uncorrectable_block_counter
    PortFECCorrectableBlockCtr=port_fec_correctable_block_counter
    PortFECUncorrectableBlockCtr=port_fec_uncorrectable_block_counter
    PortFECCorrectedSymbolCtr=port_fec_corrected_symbol_counter

    Local_QP_CN_Entry=local_qp SL_CN_Entry=sl Service_Type_CN_Entry=service_type
    Remote_QP_Number_CN_Entry=remote_qp Local_LID_CN=local_lid Remote_LID_CN_Entry=remote_lid
    Timestamp_CN_Entry=time_stamp Cong_Parm_Marking_Rate=cong_parm CCT_Shift=shift
    CCT_Multiplier=multiplier
";

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// The path, or `first..last`, that `name` means among the paths that start with `under`.
pub fn find(fields: &Fields<'_>, under: &str, name: &str) -> Option<String> {
    let shallowest = |name: &str| {
        let name = letters(name);
        let ends_in_name = |path: &&String| {
            let mut starts = path.match_indices('.').map(|(dot, _)| dot).chain([0]);
            path.starts_with(under) && starts.any(|start| letters(&path[start..]) == name)
        };
        let paths = fields.items.iter().map(|(path, _)| path);
        paths.filter(ends_in_name).min_by_key(|path| path.len()).cloned()
    };
    let name = &name.replace(' ', "");
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut renamed = RENAMED.split_whitespace().filter_map(|pair| {
        let (theirs, ours) = pair.split_once('=')?;
        let index = [name, stem].into_iter().find(|name| *name == theirs);
        let ours = format!("{ours}{}", &name[index?.len()..]);
        let ends: Option<Vec<_>> = ours.split("..").map(shallowest).collect();
        Some(ends?.join(".."))
    });
    renamed.next().or_else(|| shallowest(name))
}
