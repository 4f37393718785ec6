//! Which of our fields each of tshark's `infiniband.*` names stands for.
//!
//! The names are those of `tshark -G fields`, and their meanings those of Wireshark's
//! packet-infiniband.c. Where that reads the wrong bits, a name stands for the right ones.

use super::derived::{Condition, Form};
use mad_codec::ib::cm::{CmReq, IpHeader};
use mad_codec::ib::common::ChangeFlags;
use mad_codec::ib::smp::CapabilityMask;
use mad_codec::layout::Number;
use mad_codec::{Layout, PKey};
use std::ops::RangeInclusive;

/// Names with one start, whose fields are found and read in one way.
pub(super) struct Family {
    /// What stands between `infiniband.` and each of the `names`.
    pub start: &'static str,
    /// The layouts in which the fields are looked for. tshark gives an attribute's names to the
    /// records that hold it too.
    pub layouts: &'static [&'static str],
    /// Words such as `mastersmlid`, which is our name without its underscores, or `theirs=ours`.
    /// With nothing after `=`, the name stands for the layout itself.
    pub names: &'static str,
    pub form: Form,
    pub condition: Option<Condition>,
}

const fn family(
    start: &'static str,
    layouts: &'static [&'static str],
    names: &'static str,
) -> Family {
    Family { start, layouts, names, form: Form::Same, condition: None }
}

impl Family {
    const fn read_as(self, form: Form) -> Self {
        Self { form, ..self }
    }

    const fn only_if(self, field: &'static str, values: RangeInclusive<u64>) -> Self {
        let values = (*values.start(), *values.end());
        Self { condition: Some(Condition { field, values, is_met: true }), ..self }
    }

    const fn unless(self, field: &'static str, values: RangeInclusive<u64>) -> Self {
        let values = (*values.start(), *values.end());
        Self { condition: Some(Condition { field, values, is_met: false }), ..self }
    }
}

const BIT: &Number = &Number::decimal(1);
const PRESENT: RangeInclusive<u64> = 1..=1;
const DIRECTED_ROUTE: RangeInclusive<u64> = 0x81..=0x81;

pub(super) fn families() -> impl Iterator<Item = &'static Family> {
    [HEADERS, SUBNET, CAPABILITIES, NOTICES, RECORDS, COUNTERS, CONNECTIONS].into_iter().flatten()
}

#[rustfmt::skip]
const HEADERS: &[Family] = &[
    family("", &[""], "lrh grh bth deth mad rmpp sa.drdlid=sa"),
    family("", &["crc"], "invariant.crc=icrc variant.crc=vcrc"),
    family("lrh.", &["lrh"],
        "vl lver=link_version sl reserved2=reserved_1 lnh dlid reserved5=reserved_4 \
         pktlen=packet_length slid"),
    family("grh.", &["grh"],
        "ipver=ip_version tclass=traffic_class flowlabel paylen=payload_length nxthdr=next_header \
         hoplmt=hop_limit sgid dgid"),
    family("bth.", &["bth"],
        "opcode se=solicited_event m=mig_req padcnt=pad_count tver=transport_version p_key destqp \
         a=ack_req reserved7=reserved_8 psn"),
    family("deth.", &["deth"], "q_key srcqp"),
    family("mad.", &["mad"],
        "baseversion mgmtclass classversion method status classspecific transactionid=tid \
         attributeid=attr_id attributemodifier=attr_mod"),
    family("rmpp.", &["rmpp"],
        "rmppversion=version rmpptype=type rresptime=resp_time rmppstatus=status"),
    family("rmpp.", &["rmpp.last", "rmpp.first", "rmpp.active"], "rmppflags=")
        .read_as(Form::Joined(&Number::hex(3))),
    family("rmpp.", &["rmpp"], "data1=segment_number data2=payload_length")
        .only_if("rmpp.type", 0..=0),
    family("rmpp.", &["rmpp"], "segmentnumber payloadlength newwindowlast")
        .only_if("rmpp.type", 1..=2),
    family("", &["smp"], "smplid=").unless("mad.mgmt_class", DIRECTED_ROUTE),
    family("", &["smp"], "smpdirected=").only_if("mad.mgmt_class", DIRECTED_ROUTE),
    family("smplid.", &["smp"], "mkey"),
    family("smpdirected.", &["mad", "smp"],
        "d=direction smpstatus=status hoppointer hopcount drslid drdlid")
        .only_if("mad.mgmt_class", DIRECTED_ROUTE),
    family("smpdirected.", &["smp"], "initialpath returnpath").read_as(Form::Bytes),
    family("sa.", &["sa"], "smkey attributeoffset=attr_offset componentmask"),
];

const PORT_INFO: &[&str] = &["port_info", "port_info_record.port_info"];
const P_KEYS: &[&str] = &["p_key_table.p_keys", "p_key_table_record.p_key_table.p_keys"];
const VLS: &[&str] =
    &["sl_to_vl_mapping_table.vls", "sl_to_vl_mapping_table_record.sl_to_vl_mapping_table.vls"];

#[rustfmt::skip]
const SUBNET: &[Family] = &[
    family("nodedescription.", &["node_description", "node_record.node_description"],
        "nodestring=description"),
    family("nodeinfo.", &["node_info", "node_record.node_info"],
        "baseversion classversion nodetype numports systemimageguid nodeguid portguid partitioncap \
         deviceid revision localportnum vendorid"),
    family("switchinfo.", &["switch_info", "switch_info_record.switch_info"],
        "linearfdbcap randomfdbcap multicastfdbcap linearfdbtop defaultport \
         defaultmulticastprimaryport defaultmulticastnotprimaryport lifetimevalue portstatechange \
         optimizedsltovlmappingprogramming lidsperport partitionenforcementcap \
         inboundenforcementcap outboundenforcementcap filterrawinboundcap filterrawoutboundcap \
         enhancedportzero=enhanced_port0"),
    // Despite its name, this is GUIDInfo.
    family("switchinfo.", &["guid_info", "guid_info_record.guid_info"], "guid=guids"),
    family("portinfo.", PORT_INFO,
        "m_key guid=gid_prefix lid mastersmlid capabilitymask diagcode m_keyleaseperiod \
         localportnum linkwidthenabled linkwidthsupported linkwidthactive linkspeedsupported \
         portstate portphysicalstate linkdowndefaultstate m_keyprotectbits lmc linkspeedactive \
         linkspeedenabled neighbormtu mastersmsl vlcap inittype vlhighlimit vlarbitrationhighcap \
         vlarbitrationlowcap inittypereply mtucap vlstallcount hoqlife operationalvls \
         partitionenforcementinbound partitionenforcementoutbound filterrawinbound \
         filterrawoutbound m_keyviolations p_keyviolations q_keyviolations guidcap \
         clientreregister subnettimeout resptimevalue localphyerrors overrunerrors maxcredithint \
         linkroundtriplatency"),
    family("p_keytable.", P_KEYS, "p_keytableblock=").read_as(Form::Bytes),
    family("p_keytable.", P_KEYS, "membershiptype=")
        .read_as(Form::Part(BIT, |key| PKey(key as u16).is_full_member().into())),
    family("p_keytable.", P_KEYS, "p_keybase=")
        .read_as(Form::Part(&Number::hex(15), |key| PKey(key as u16).partition().into())),
    family("sltovlmappingtable.", VLS, "sltovlhighbits=").read_as(Form::EveryOther { first: 0 }),
    family("sltovlmappingtable.", VLS, "sltovllowbits=").read_as(Form::EveryOther { first: 1 }),
    family("vlarbitrationtable.",
        &["vl_arbitration_table.entries", "vl_arbitration_table_record.vl_arbitration_table.entries"],
        "vl weight"),
    family("linearforwardingtable.",
        &["linear_forwarding_table", "linear_forwarding_table_record.linear_forwarding_table"],
        "port=ports"),
    family("randomforwardingtable.",
        &["random_forwarding_table.entries",
          "random_forwarding_table_record.random_forwarding_table.entries"],
        "lid valid lmc port"),
    family("multicastforwardingtable.",
        &["multicast_forwarding_table",
          "multicast_forwarding_table_record.multicast_forwarding_table"],
        "portmask=port_masks"),
    family("sminfo.", &["sm_info", "sm_info_record.sm_info"],
        "guid sm_key actcount priority smstate"),
    family("vendordiag.", &["vendor_diag"], "nextindex diagdata"),
    family("ledinfo.", &["led_info"], "ledmask"),
    family("linkspeedwidthpairstable.", &["link_speed_width_pairs_table"],
        "numtables speedtwofive=speed_2_5 speedfive=speed_5 speedten=speed_10"),
    family("linkspeedwidthpairstable.", &["link_speed_width_pairs_table"], "portmask")
        .read_as(Form::Bytes),
];

const fn capability(name: &'static str, flag: CapabilityMask) -> Family {
    const MASKS: &[&str] =
        &["port_info.capability_mask", "port_info_record.port_info.capability_mask"];
    family("portinfo.capabilitymask.", MASKS, name).read_as(Form::Flag(flag.0 as u64))
}

#[rustfmt::skip]
const CAPABILITIES: &[Family] = &[
    capability("issm=", CapabilityMask::SM),
    capability("noticesupported=", CapabilityMask::NOTICE),
    capability("trapsupported=", CapabilityMask::TRAP),
    capability("optionalipdsupported=", CapabilityMask::OPTIONAL_IPD),
    capability("automaticmigrationsupported=", CapabilityMask::AUTOMATIC_MIGRATION),
    capability("slmappingsupported=", CapabilityMask::SL_MAPPING),
    capability("mkeynvram=", CapabilityMask::M_KEY_NVRAM),
    capability("pkeynvram=", CapabilityMask::P_KEY_NVRAM),
    capability("ledinfosupported=", CapabilityMask::LED_INFO),
    capability("smdisabled=", CapabilityMask::SM_DISABLED),
    capability("systemimageguidsupported=", CapabilityMask::SYSTEM_IMAGE_GUID),
    capability("pkeyswitchexternalporttrapsupported=", CapabilityMask::P_KEY_SWITCH_EXTERNAL_PORT_TRAP),
    capability("communicationmanagementsupported=", CapabilityMask::COMMUNICATION_MANAGEMENT),
    capability("snmptunnelingsupported=", CapabilityMask::SNMP_TUNNELING),
    capability("reinitsupported=", CapabilityMask::REINIT),
    capability("devicemanagementsupported=", CapabilityMask::DEVICE_MANAGEMENT),
    capability("vendorclasssupported=", CapabilityMask::VENDOR_CLASS),
    capability("drnoticesupported=", CapabilityMask::DR_NOTICE),
    capability("capabilitymasknoticesupported=", CapabilityMask::CAPABILITY_MASK_NOTICE),
    capability("bootmanagementsupported=", CapabilityMask::BOOT_MANAGEMENT),
    capability("linkroundtriplatencysupported=", CapabilityMask::LINK_ROUND_TRIP_LATENCY),
    capability("clientregistrationsupported=", CapabilityMask::CLIENT_REREGISTRATION),
    capability("otherlocalchangesnoticesupported=", CapabilityMask::OTHER_LOCAL_CHANGES_NOTICE),
    capability("linkspeedwidthpairstablesupported=", CapabilityMask::LINK_SPEED_WIDTH_PAIRS_TABLE),
];

const fn change(name: &'static str, flag: ChangeFlags) -> Family {
    family("trap.", &["notice.local_change.change_flags"], name).read_as(Form::Flag(flag.0 as u64))
}

const TRAPS: &[&str] = &[
    "notice.gid_change",
    "notice.path_change",
    "notice.link_state_change",
    "notice.port_threshold",
    "notice.local_change",
    "notice.system_image_change",
    "notice.bad_m_key",
    "notice.bad_key",
    "notice.switch_bad_p_key",
];

#[rustfmt::skip]
const NOTICES: &[Family] = &[
    family("", &["class_port_info"], "classportinfo="),
    family("classportinfo.", &["class_port_info"],
        "baseversion classversion capabilitymask capabilitymask2 resptimevalue redirectgid \
         redirecttc redirectsl redirectfl redirectlid redirectpkey redirectqp redirectqkey trapgid \
         traptc trapsl trapfl traplid trappkey trapqp trapqkey reserved=reserved_32 \
         reserved=trap_hl"),
    family("notice.", &["notice"],
        "isgeneric type producertypevendorid=producer_type trapnumberdeviceid=trap_number \
         issuerlid noticetoggle noticecount"),
    family("notice.", &["notice"], "datadetails").read_as(Form::Bytes),
    family("trap.", TRAPS,
        "gidaddr=gid comp_mask=component_mask wait_for_repath lidaddr=lid portno=port \
         otherlocalchanges capabilitymask systemimageguid drslid method attributeid=attr_id \
         attributemodifier=attr_mod mkey drnotice drpathtruncated drhopcount \
         drnoticereturnpath=dr_return_path lidaddr1=slid lidaddr2=dlid key sl qp1=source_qp \
         qp2=dest_qp gidaddr1=sgid gidaddr2=dgid datavalid pkey swlidaddr=switch_lid"),
    // The spelling is tshark's.
    change("linkspeecenabledchange=", ChangeFlags::LINK_SPEED_ENABLED),
    change("linkwidthenabledchange=", ChangeFlags::LINK_WIDTH_ENABLED),
    change("nodedescriptionchange=", ChangeFlags::NODE_DESCRIPTION),
    family("informinfo.", &["inform_info", "inform_info_record.inform_info"],
        "gid lidrangebegin lidrangeend isgeneric subscribe type trapnumberdeviceid=trap_number qpn \
         resptimevalue producertypevendorid=producer_type"),
];

/// The records that start with the LID of what they describe.
const BY_LID: &[&str] = &[
    "node_record",
    "port_info_record",
    "sl_to_vl_mapping_table_record",
    "switch_info_record",
    "linear_forwarding_table_record",
    "random_forwarding_table_record",
    "multicast_forwarding_table_record",
    "sm_info_record",
    "guid_info_record",
    "p_key_table_record",
    "vl_arbitration_table_record",
];

#[rustfmt::skip]
const RECORDS: &[Family] = &[
    family("sa.", BY_LID, "lid endportlid portnum inputportnum outputportnum position"),
    family("sa.", &["guid_info_record", "vl_arbitration_table_record"],
        "blocknum_eightbit=block_num"),
    family("sa.", &["multicast_forwarding_table_record"], "blocknum_ninebit=block_num"),
    family("sa.",
        &["linear_forwarding_table_record", "random_forwarding_table_record", "p_key_table_record"],
        "blocknum_sixteenbit=block_num"),
    family("informinforecord.", &["inform_info_record"], "subscribergid enum=enumeration"),
    // tshark files a ServiceRecord's fields under LinkRecord.
    family("linkrecord.", &["link_record", "service_record"],
        "fromlid fromport toport tolid serviceid servicegid servicep_key servicelease servicekey"),
    family("linkrecord.", &["service_record"],
        "servicename servicedata=service_data8 servicedata=service_data16 \
         servicedata=service_data32 servicedata=service_data64")
        .read_as(Form::Bytes),
    family("serviceassociationrecord.", &["service_association_record"], "servicekey servicename"),
    family("pathrecord.", &["path_record"],
        "dgid sgid dlid slid rawtraffic flowlabel hoplimit tclass reversible numbpath p_key sl \
         mtuselector mtu rateselector rate packetlifetimeselector packetlifetime preference"),
    family("mcmemberrecord.", &["mc_member_record"],
        "mgid portgid q_key mlid mtuselector mtu tclass p_key rateselector rate \
         packetlifetimeselector packetlifetime sl flowlabel hoplimit scope joinstate proxyjoin"),
    family("tracerecord.", &["trace_record"],
        "gidprefix idgeneration nodetype nodeid chassisid entryportid exitportid entryport exitport"),
    family("multipathrecord.", &["multi_path_record"],
        "rawtraffic flowlabel hoplimit tclass reversible numbpath p_key sl mtuselector mtu \
         rateselector rate packetlifetimeselector packetlifetime independenceselector gidscope \
         sgidcount dgidcount sdgid=gids"),
];

#[rustfmt::skip]
const COUNTERS: &[Family] = &[
    family("", &[""], "portcounters portcounters_ext=port_counters_extended"),
    family("portcounters.", &["port_counters"],
        "portselect counterselect symbolerrorcounter linkerrorrecoverycounter linkdownedcounter \
         portrcverrors portrcvremotephysicalerrors portrcvswitchrelayerrors portxmitdiscards \
         portxmitconstrainterrors portrcvconstrainterrors locallinkintegrityerrors \
         excessivebufferoverrunerrors vl15dropped portxmitdata portrcvdata portxmitpkts portrcvpkts"),
    family("portcounters_ext.", &["port_counters_extended"],
        "portselect counterselect portxmitdata portrcvdata portxmitpkts portrcvpkts \
         portunicastxmitpkts portunicastrcvpkts portmulticastxmitpkts portmulticastrcvpkts"),
];

/// The service IDs that tshark splits into a protocol and a port.
const IP_SERVICES: RangeInclusive<u64> = 0x0100_0000..=0x01ff_ffff;
const SERVICE_ID: &str = "cm_req.service_id";
const IP_HEADER: &str = "cm_req.ip_header";
const IP_VERSION: &str = "cm_req.ip_header.ip_version";

/// What a REQ says of both its paths. tshark gives the GIDs of each in another form.
const PATH: &str = "locallid remotelid flowlabel reserved0=reserved_38 pktrate=packet_rate \
    tfcclass=traffic_class hoplim=hop_limit sl subnetlocal reserved1=reserved_42 \
    localacktout=local_ack_timeout";

#[rustfmt::skip]
const CONNECTIONS: &[Family] = &[
    family("cm.", &[""], "req=cm_req.local_comm_id rep=cm_rep.local_comm_id"),
    family("cm.req.", &["cm_req"],
        "serviceid localcaguid localqkey localqpn responderres=responder_resources localeecn \
         initdepth=initiator_depth remoteeecn remoteresptout=remote_cm_response_timeout \
         transpsvctype=transport_service_type e2eflowctrl=end_to_end_flow_control \
         startpsn=starting_psn localresptout=local_cm_response_timeout retrcount=retry_count pkey \
         pppmtu=path_packet_payload_mtu rdcexist=rdc_exists rnrretrcount=rnr_retry_count \
         maxcmretr=max_cm_retries srq ext_transport=extended_transport_type ip_cm=ip_header \
         prim_reserved2=primary_path.reserved_43"),
    family("cm.req.serviceid.", &[SERVICE_ID], "prefix=")
        .read_as(Form::FirstBytes(5))
        .only_if(SERVICE_ID, IP_SERVICES),
    family("cm.req.serviceid.", &[SERVICE_ID], "protocol=")
        .read_as(Form::Part(&Number::hex(8), |id| id >> 16))
        .only_if(SERVICE_ID, IP_SERVICES),
    family("cm.req.serviceid.", &[SERVICE_ID], "dport=")
        .read_as(Form::Part(&Number::decimal(16), |id| id))
        .only_if(SERVICE_ID, IP_SERVICES),
    family("cm.req.prim_", &["cm_req.primary_path"], PATH),
    family("cm.req.prim_", &["cm_req.primary_path"], "localgid remotegid").unless("ip", PRESENT),
    family("cm.req.prim_", &["cm_req.primary_path"],
        "localgid_ipv4=local_gid remotegid_ipv4=remote_gid")
        .read_as(Form::Ipv4)
        .only_if("ip", PRESENT),
    family("cm.req.alt_", &["cm_req.alternate_path"], PATH),
    family("cm.req.alt_", &["cm_req.alternate_path"], "reserved1=reserved_43"),
    family("cm.req.alt_", &["cm_req.alternate_path"], "localgid remotegid").read_as(Form::Bytes),
    family("cm.req.", &["cm_req"], "private=private_data")
        .read_as(Form::Bytes)
        .unless(SERVICE_ID, IP_SERVICES),
    family("cm.req.ip_cm.", &[IP_HEADER],
        "majv=major_version minv=minor_version ipv=ip_version reserved=reserved_1 sport=source_port"),
    family("cm.req.ip_cm.", &[IP_HEADER], "sip4=source_ip dip4=dest_ip")
        .read_as(Form::Ipv4)
        .only_if(IP_VERSION, 4..=4),
    family("cm.req.ip_cm.", &[IP_HEADER], "sip6=source_ip dip6=dest_ip").unless(IP_VERSION, 4..=4),
    family("cm.req.ip_cm.", &["cm_req"], "private=private_data")
        .read_as(Form::LastBytes(CmReq::PRIVATE_DATA.bits() / 8 - IpHeader::LEN))
        .only_if(IP_HEADER, PRESENT),
    family("cm.rep.", &["cm_rep"],
        "remotecommid localqkey localqpn localeecn startpsn=starting_psn \
         respres=responder_resources initdepth=initiator_depth tgtackdelay=target_ack_delay \
         failoveracc=failover_accepted e2eflowctrl=end_to_end_flow_control \
         rnrretrcount=rnr_retry_count srq reserved=reserved_27 localcaguid"),
    family("cm.rtu.", &["cm_rtu"], "localcommid remotecommid"),
    family("cm.rej.", &["cm_rej"],
        "localcommid remotecommid msgrej=message_rejected reserved0=reserved_8 \
         rejinfolen=reject_info_length reserved1=reserved_9 reason"),
    family("cm.dreq.", &["cm_dreq"], "localcommid remotecommid"),
    // Despite its name, this is the DREQ's.
    family("cm.req.", &["cm_dreq"], "remoteqpneecn=remote_qpn"),
    family("cm.drsp.", &["cm_drep"], "localcommid remotecommid"),
    family("cm.", &[""],
        "rep.private=cm_rep.private_data rtu.private=cm_rtu.private_data \
         rej.ari=cm_rej.additional_info rej.private=cm_rej.private_data \
         dreq.private=cm_dreq.private_data drsp.private=cm_drep.private_data")
        .read_as(Form::Bytes),
];

/// The names that are refused, each with those under it, and why.
pub(super) const REFUSED: &[(&[&str], &str)] = &[
    (
        &[
            "infiniband.rwh",
            "infiniband.rdeth",
            "infiniband.reth",
            "infiniband.atomiceth",
            "infiniband.aeth",
            "infiniband.atomicacketh",
            "infiniband.immdt",
            "infiniband.ieth",
            "infiniband.payload",
            "infiniband.rawdata",
            "infiniband.vendor",
            "infiniband.eoib",
            "infiniband_sdp",
            "infiniband_link",
        ],
        "is no field of a MAD: tshark has it in other InfiniBand packets, which maddump does not decode",
    ),
    (
        &["infiniband.reserved"],
        "is no field of a MAD: tshark gives that name to reserved bytes anywhere; \
         `maddump fields reserved` lists them one by one",
    ),
];
