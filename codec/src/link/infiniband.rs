//! InfiniBand's link, network and transport headers. RoCE uses all but the first.

use super::Opcode;
use crate::declare::*;

codes! {
    /// The header after an LRH.
    pub enum LinkNextHeader: u8 {
        /// An EtherType and its packet.
        Raw = 0,
        /// An IPv6 packet.
        Ipv6 = 1 => "IPv6",
        /// A BTH: the packet stays in its subnet.
        Bth = 2 => "BTH",
        /// A GRH and then a BTH.
        Grh = 3 => "GRH",
    }
}

/// Local Route Header, by which switches forward a packet.
#[deku_layout(bytes = 8)]
pub struct Lrh {
    /// Virtual lane. SMPs use 15.
    #[deku(bits = 4)]
    pub vl: u8,
    /// Version of the link protocol.
    #[deku(bits = 4)]
    pub link_version: u8,
    /// Service level.
    #[deku(bits = 4)]
    pub sl: u8,
    #[deku(bits = 2)]
    pub reserved_1: u8,
    /// The header that follows.
    #[deku(bits = 2)]
    pub lnh: LinkNextHeader,
    /// Destination LID.
    pub dlid: Lid,
    #[deku(bits = 5)]
    pub reserved_4: u8,
    /// Length in words of 4 bytes, from this header through the ICRC.
    #[deku(bits = 11)]
    pub packet_length: u16,
    /// Source LID.
    pub slid: Lid,
}

/// Global Route Header, shaped like IPv6's.
#[deku_layout(bytes = 40)]
pub struct Grh {
    /// Always 6.
    #[deku(bits = 4)]
    pub ip_version: u8,
    /// Class of service between subnets.
    #[deku(bits = 8)]
    pub traffic_class: u8,
    /// Marks packets that must stay in order.
    #[deku(bits = 20)]
    #[layout(hex)]
    pub flow_label: u32,
    /// Bytes after this header, through the ICRC.
    pub payload_length: u16,
    /// The header that follows: 0x1b for a BTH.
    #[layout(hex)]
    pub next_header: u8,
    /// Routers that the packet may still cross.
    pub hop_limit: u8,
    /// Source GID.
    pub sgid: Gid,
    /// Destination GID.
    pub dgid: Gid,
}

impl Grh {
    /// The value of `next_header` before a BTH.
    pub const NEXT_IS_BTH: u8 = 0x1b;
}

/// Base Transport Header.
#[deku_layout(bytes = 12)]
pub struct Bth {
    /// Transport service and operation. A MAD is a UD Send Only.
    pub opcode: Opcode,
    /// The receiver is asked to raise an event.
    #[deku(bits = 1)]
    pub solicited_event: bool,
    /// The connection has migrated to its alternate path, or has none.
    #[deku(bits = 1)]
    pub mig_req: bool,
    /// Bytes of padding after the payload.
    #[deku(bits = 2)]
    pub pad_count: u8,
    /// Version of the transport headers.
    #[deku(bits = 4)]
    pub transport_version: u8,
    /// Partition key.
    pub p_key: PKey,
    /// Forward congestion notice: this packet met congestion.
    #[deku(bits = 1)]
    pub fecn: bool,
    /// Backward congestion notice: packets going the other way met congestion.
    #[deku(bits = 1)]
    pub becn: bool,
    #[deku(bits = 6)]
    pub reserved_4: u8,
    /// Destination queue pair: 0 for SMPs, 1 for other MADs.
    #[deku(bits = 24)]
    pub dest_qp: Qpn,
    /// The sender asks for an acknowledgement.
    #[deku(bits = 1)]
    pub ack_req: bool,
    #[deku(bits = 7)]
    pub reserved_8: u8,
    /// Packet sequence number.
    #[deku(bits = 24)]
    pub psn: u32,
}

/// Datagram Extended Transport Header.
#[deku_layout(bytes = 8)]
pub struct Deth {
    /// Queue key: 0x80010000 for QP1.
    pub q_key: QKey,
    pub reserved_4: u8,
    /// Source queue pair.
    #[deku(bits = 24)]
    pub src_qp: Qpn,
}
