//! Which of our fields each of tshark's is. Its names are given without `infiniband.`.

use super::Fields;

/// Fields that are not compared, by the start of their name.
const LEFT_OUT: &[(&str, &str)] = &[
    ("cm.req.prim_flowlabel", "tshark drops its last 8 bits"),
    ("cm.req.alt_flowlabel", "tshark drops its last 8 bits"),
    ("cm.req.prim_pktrate", "tshark 4.0 reads the wrong byte"),
    ("cm.req.alt_pktrate", "tshark 4.0 reads the wrong byte"),
    ("linkspeedwidthpairstable.speed", "tshark shows only the top bit of the byte"),
    ("vendordiag.diagdata", "tshark starts it 2 bytes before python-rdma does"),
    ("multipathrecord.sdgid", "tshark labels them, with no value"),
    ("cm.req.serviceid.", "parts of a field that is compared whole"),
    ("portinfo.capabilitymask.", "parts of a field that is compared whole"),
    ("p_keytable.", "tshark splits each key in two; diags.txt confirms the table"),
    ("sltovlmappingtable.", "tshark splits the table in two; libibmad confirms it"),
    ("linkrecord.servicedata", "tshark has it as bytes; libibmad confirms it"),
    ("linkrecord.servicename", "tshark has it as bytes; libibmad confirms it"),
    ("notice.datadetails", "compared by its parts"),
    ("trap.linkspeecenabledchange", "a bit of change_flags"),
    ("trap.linkwidthenabledchange", "a bit of change_flags"),
    ("trap.nodedescriptionchange", "a bit of change_flags"),
];

/// Names whose last part differs from ours by more than underscores.
const RENAMED: &str = "
    nodedescription.nodestring=description switchinfo.enhancedportzero=enhanced_port0
    switchinfo.guid=guids portinfo.guid=gid_prefix linearforwardingtable.port=ports
    randomforwardingtable.lid=entries.lid
    multicastforwardingtable.portmask=port_masks sa.blocknum_eightbit=block_num
    sa.blocknum_ninebit=block_num sa.blocknum_sixteenbit=block_num informinforecord.enum=enumeration
    informinfo.trapnumberdeviceid=trap_number informinfo.producertypevendorid=producer_type
    notice.trapnumberdeviceid=trap_number notice.producertypevendorid=producer_type

    trap.gidaddr=gid trap.comp_mask=component_mask trap.lidaddr=lid trap.portno=port
    trap.attributeid=attr_id trap.attributemodifier=attr_mod trap.drnoticereturnpath=dr_return_path
    trap.lidaddr1=slid trap.lidaddr2=dlid trap.qp1=source_qp trap.qp2=dest_qp trap.gidaddr1=sgid
    trap.gidaddr2=dgid

    cm.req=local_comm_id cm.req.responderres=responder_resources cm.req.initdepth=initiator_depth
    cm.req.remoteresptout=remote_cm_response_timeout cm.req.transpsvctype=transport_service_type
    cm.req.e2eflowctrl=end_to_end_flow_control cm.req.startpsn=starting_psn
    cm.req.localresptout=local_cm_response_timeout cm.req.retrcount=retry_count
    cm.req.pppmtu=path_packet_payload_mtu cm.req.rdcexist=rdc_exists
    cm.req.rnrretrcount=rnr_retry_count cm.req.maxcmretr=max_cm_retries
    cm.req.ext_transport=extended_transport_type cm.req.private=private_data
    cm.req.prim_locallid=primary_path.local_lid cm.req.alt_locallid=alternate_path.local_lid
    cm.req.prim_remotelid=primary_path.remote_lid cm.req.alt_remotelid=alternate_path.remote_lid
    cm.req.prim_localgid=primary_path.local_gid cm.req.alt_localgid=alternate_path.local_gid
    cm.req.prim_remotegid=primary_path.remote_gid cm.req.alt_remotegid=alternate_path.remote_gid
    cm.req.prim_tfcclass=primary_path.traffic_class cm.req.alt_tfcclass=alternate_path.traffic_class
    cm.req.prim_hoplim=primary_path.hop_limit cm.req.alt_hoplim=alternate_path.hop_limit
    cm.req.prim_sl=primary_path.sl cm.req.alt_sl=alternate_path.sl
    cm.req.prim_subnetlocal=primary_path.subnet_local
    cm.req.alt_subnetlocal=alternate_path.subnet_local
    cm.req.prim_localacktout=primary_path.local_ack_timeout
    cm.req.alt_localacktout=alternate_path.local_ack_timeout
    cm.req.ip_cm.majv=major_version cm.req.ip_cm.minv=minor_version cm.req.ip_cm.ipv=ip_version
    cm.req.ip_cm.sport=source_port cm.req.ip_cm.sip6=source_ip cm.req.ip_cm.dip6=dest_ip
    cm.req.ip_cm.private=private_data

    cm.rep=local_comm_id cm.rep.startpsn=starting_psn cm.rep.respres=responder_resources
    cm.rep.initdepth=initiator_depth cm.rep.tgtackdelay=target_ack_delay
    cm.rep.failoveracc=failover_accepted cm.rep.e2eflowctrl=end_to_end_flow_control
    cm.rep.rnrretrcount=rnr_retry_count cm.rep.private=private_data cm.rtu.private=private_data
    cm.rej.msgrej=message_rejected cm.rej.rejinfolen=reject_info_length cm.rej.ari=additional_info
    cm.rej.private=private_data cm.req.remoteqpneecn=remote_qpn cm.dreq.private=private_data
    cm.drsp.private=private_data
";

/// Whether this is a field of an attribute, and one that is compared.
pub fn is_compared(name: &str) -> bool {
    const HEADERS: &[&str] =
        &["lrh", "bth", "deth", "mad", "rmpp", "smplid", "invariant", "variant"];
    const SA_HEADER: &[&str] = &["sa.drdlid", "sa.smkey", "sa.attributeoffset", "sa.componentmask"];
    const HEADINGS: &[&str] =
        &["classportinfo", "portcounters", "portcounters_ext", "cm.req.ip_cm"];
    !(HEADERS.contains(&name.split('.').next().unwrap())
        || SA_HEADER.contains(&name)
        || HEADINGS.contains(&name)
        || name.contains("reserved")
        || LEFT_OUT.iter().any(|(start, _why)| name.starts_with(start)))
}

/// The shortest of our paths that ends as tshark's `name` does.
pub fn our_path<'a>(ours: &'a Fields, name: &str) -> Option<&'a str> {
    let mut renamed = RENAMED.split_whitespace().filter_map(|pair| pair.split_once('='));
    let end = match renamed.find(|(theirs, _)| *theirs == name) {
        Some((_, end)) => end,
        None => name.rsplit('.').next()?,
    };
    let end = format!(".{}", end.replace('_', ""));
    let paths = ours.iter().map(|(path, _)| path.as_str());
    paths.filter(|path| path.replace('_', "").ends_with(&end)).min_by_key(|path| path.len())
}
