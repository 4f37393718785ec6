//! What is fetched from the kernel's MAD layer (`drivers/infiniband/core/mad.c`), and what each
//! event then means.

use mad_codec::link::Grh;
use mad_codec::{Gid, Layout, MadHeader};
use mad_dissect::probed::Port;

use super::format::Record;
use super::types::{Place, Types};

/// `IB_WC_GRH` among a completion's flags, and `IB_AH_GRH` among an address's.
const HAS_GRH: u64 = 1;

/// `IB_UVERBS_GID_TYPE_ROCE_V2`.
const ROCE_V2: u64 = 2;

/// Room for the longest headers that each RMPP segment repeats, which are 64 bytes.
const SEGMENT_HEADERS_LEN: usize = 64;

/// How many calls a return probe can follow at once.
const MAX_CALLS: usize = 256;

/// It has the destination LID, which only the driver can read from an address handle.
pub const SEND_TRACEPOINT: &str = "ib_mad/ib_mad_ib_send_mad";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Receipt,
    Send,
    /// The send of an RMPP segment after the first.
    LaterSegment,
    SendTracepoint,
    AddressCall,
    AddressReturn,
}

/// A kprobe.
pub struct Probe {
    pub name: &'static str,
    pub kind: Kind,
    pub function: &'static str,
    pub arguments: String,
    pub filter: &'static str,
}

impl Probe {
    /// Its line for `kprobe_events`.
    pub fn definition(&self, event: &str) -> String {
        let Self { function, arguments, .. } = self;
        match self.kind {
            Kind::AddressReturn => format!("r{MAX_CALLS}:{event} {function} {arguments}"),
            _ => format!("p:{event} {function} {arguments}"),
        }
    }
}

/// The probes for MADs of up to `mad_len` bytes.
pub fn all(types: &Types, mad_len: usize) -> anyhow::Result<Vec<Probe>> {
    let probe =
        |name, kind, function, arguments, filter| Probe { name, kind, function, arguments, filter };
    let (receipt, address) = (receipt(types, mad_len)?, address(types)?);
    let [whole, first, later] = sends(types, mad_len)?;
    let handle = || "ah=$retval".to_owned();
    Ok(vec![
        probe("recv", Kind::Receipt, "ib_mad_recv_done", receipt, "status == 0"),
        probe("send", Kind::Send, "ib_send_mad", whole, "segments == 0"),
        probe("first", Kind::Send, "ib_send_mad", first, "segments != 0 && segment <= 1"),
        probe("later", Kind::LaterSegment, "ib_send_mad", later, "segments != 0 && segment > 1"),
        probe("ah", Kind::AddressCall, "rdma_create_ah", address.clone(), ""),
        probe("ah_made", Kind::AddressReturn, "rdma_create_ah", handle(), ""),
        probe("uah", Kind::AddressCall, "rdma_create_user_ah", address, ""),
        probe("uah_made", Kind::AddressReturn, "rdma_create_user_ah", handle(), ""),
    ])
}

fn numbers(from: &Place, members: &[(&str, &str)]) -> anyhow::Result<String> {
    let arguments = members.iter().map(|(name, path)| from.at(path)?.number(name));
    Ok(arguments.collect::<anyhow::Result<Vec<_>>>()?.join(" "))
}

/// The device, the port and the QP, from an `ib_mad_qp_info`.
fn local_end(queue: &Place) -> anyhow::Result<String> {
    let device = queue.at("port_priv->device->name")?.string("device");
    let rest = numbers(queue, &[("port", "port_priv->port_num"), ("qp", "qp->qp_num")])?;
    Ok(format!("{device} {rest}"))
}

fn receipt(types: &Types, mad_len: usize) -> anyhow::Result<String> {
    let completion = types.target("$arg2", "ib_wc")?;
    let buffer = completion.at("wr_cqe->")?.container("ib_mad_private", "header.mad_list.cqe")?;
    let members = [
        ("status", "status"),
        ("len", "byte_len"),
        ("flags", "wc_flags"),
        ("peer_qp", "src_qp"),
        ("lid", "slid"),
        ("sl", "sl"),
        ("path_bits", "dlid_path_bits"),
        ("pkey_index", "pkey_index"),
    ];
    let arguments = [
        local_end(&buffer.at("header.mad_list.mad_queue->qp_info->")?)?,
        numbers(&completion, &members)?,
        buffer.at("grh")?.bytes("grh", Grh::LEN),
        buffer.at("mad")?.bytes("mad", mad_len),
    ];
    Ok(arguments.join(" "))
}

/// For a whole MAD, a first segment and a later one. A segment's data lies in a list of buffers,
/// in which `ib_send_mad` has yet to step on from the segment before.
fn sends(types: &Types, mad_len: usize) -> anyhow::Result<[String; 3]> {
    let send = types.target("$arg1", "ib_mad_send_wr_private")?;
    let members = [
        ("segments", "send_buf.seg_count"),
        ("segment", "seg_num"),
        ("headers_len", "sg_list[0].length"),
        ("data_len", "sg_list[1].length"),
        ("peer_qp", "send_wr.remote_qpn"),
        ("pkey_index", "send_wr.pkey_index"),
        ("ah", "send_wr.ah"),
        ("has_gid", "send_wr.ah->sgid_attr"),
        ("gid_type", "send_wr.ah->sgid_attr->gid_type"),
    ];
    let common = [
        local_end(&send.at("mad_agent_priv->qp_info->")?)?,
        numbers(&send, &members)?,
        send.at("send_wr.ah->sgid_attr->gid")?.bytes("gid", size_of::<Gid>()),
    ];
    let (common, mad) = (common.join(" "), send.at("send_buf.mad->")?);
    let segment = |link| {
        let buffer = send.at(link)?.container("ib_rmpp_segment", "list")?;
        let data = buffer.at("data")?.bytes("data", mad_len - MadHeader::LEN);
        anyhow::Ok(format!("{common} {} {data}", mad.bytes("mad", SEGMENT_HEADERS_LEN)))
    };
    let previous = send.at("cur_seg->num")?.number("previous")?;
    Ok([
        format!("{common} {}", mad.bytes("mad", mad_len)),
        segment("rmpp_list.next->")?,
        format!("{} {previous}", segment("cur_seg->list.next->")?),
    ])
}

fn address(types: &Types) -> anyhow::Result<String> {
    let address = types.target("$arg2", "rdma_ah_attr")?;
    let members = [
        ("flags", "ah_flags"),
        ("sl", "sl"),
        ("lid", "ib.dlid"),
        ("path_bits", "ib.src_path_bits"),
        ("opa_lid", "opa.dlid"),
        ("opa_path_bits", "opa.src_path_bits"),
    ];
    let gid = address.at("grh.dgid")?.bytes("gid", size_of::<Gid>());
    Ok(format!("{} {gid}", numbers(&address, &members)?))
}

/// A MAD that came in or went out.
pub struct Mad {
    pub port: Port,
    pub qp: u32,
    pub peer_qp: u32,
    pub p_key_index: u16,
    /// They may go on past the MAD's end or, if the probe had too little room, stop before it.
    pub bytes: Vec<u8>,
    pub len: usize,
    pub way: Way,
}

pub enum Way {
    /// On RoCEv2 the GRH's room has an IP header.
    In { peer: Peer, path_bits: u8, grh: Option<[u8; Grh::LEN]> },
    /// The source GID and whether it is one of RoCEv2, and what the tracepoint says.
    Out { handle: u64, gid: Option<(Gid, bool)>, peer: Option<Peer> },
}

#[derive(Clone, Copy)]
pub struct Peer {
    pub lid: u32,
    pub sl: u8,
}

/// What an address handle was made from. Its LID and path bits are InfiniBand's, then Omni-Path's.
#[derive(Clone, Copy)]
pub struct Destination {
    pub lids: [(u32, u8); 2],
    pub sl: u8,
    pub gid: Option<Gid>,
}

impl Mad {
    pub fn received(event: Record) -> Self {
        let peer = Peer { lid: event.number("lid") as u32, sl: event.number("sl") as u8 };
        let has_grh = event.number("flags") & HAS_GRH != 0;
        let grh = event.bytes("grh").try_into().ok().filter(|_| has_grh);
        let way = Way::In { peer, path_bits: event.number("path_bits") as u8, grh };
        let len = (event.number("len") as usize).saturating_sub(Grh::LEN);
        Self::new(event, event.bytes("mad").into(), len, way)
    }

    /// None if the data is that of another segment.
    pub fn sent(event: Record, kind: Kind) -> Option<Self> {
        if kind == Kind::LaterSegment && event.number("previous") + 1 != event.number("segment") {
            return None;
        }
        let (mad, headers_len) = (event.bytes("mad"), event.number("headers_len") as usize);
        let bytes = match event.bytes("data") {
            [] => mad.into(),
            data => [mad.get(..headers_len)?, data].concat(),
        };
        let gid = gid(event).filter(|_| event.number("has_gid") != 0);
        let gid = gid.map(|gid| (gid, event.number("gid_type") == ROCE_V2));
        let way = Way::Out { handle: event.number("ah"), gid, peer: None };
        Some(Self::new(event, bytes, headers_len + event.number("data_len") as usize, way))
    }

    fn new(event: Record, bytes: Vec<u8>, len: usize, way: Way) -> Self {
        Self {
            port: Port { device: event.string("device"), number: event.number("port") as u8 },
            qp: event.number("qp") as u32,
            peer_qp: event.number("peer_qp") as u32,
            p_key_index: event.number("pkey_index") as u16,
            bytes,
            len,
            way,
        }
    }

    /// Takes the event of [`SEND_TRACEPOINT`], if that is about this MAD.
    pub fn add_peer(&mut self, event: Record) {
        // The tracepoint copies the TID as it lies in the MAD.
        let tid = event.bytes("tid").try_into().ok().map(u64::from_be_bytes);
        if let Way::Out { peer: peer @ None, .. } = &mut self.way
            && MadHeader::TID.read(&self.bytes) == tid
        {
            *peer = Some(Peer { lid: event.number("dlid") as u32, sl: event.number("sl") as u8 });
        }
    }
}

impl Destination {
    pub fn of(event: Record) -> Self {
        let lid = |lid, path_bits| (event.number(lid) as u32, event.number(path_bits) as u8);
        Self {
            lids: [lid("lid", "path_bits"), lid("opa_lid", "opa_path_bits")],
            sl: event.number("sl") as u8,
            gid: gid(event).filter(|_| event.number("flags") & HAS_GRH != 0),
        }
    }
}

fn gid(event: Record) -> Option<Gid> {
    event.bytes("gid").try_into().ok().map(Gid)
}
