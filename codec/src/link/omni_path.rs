//! Omni-Path's 9B and 16B packet headers.

use super::{LinkNextHeader, Opcode};
use crate::declare::*;

codes! {
    /// Format of an Omni-Path link header, named after its length in bytes.
    pub enum OpaL2: u8 {
        /// 8 bytes.
        Bytes8 = 0 => "8B",
        /// 10 bytes.
        Bytes10 = 1 => "10B",
        /// 16 bytes, with LIDs of 24 bits.
        Bytes16 = 2 => "16B",
        /// 9 bytes, compatible with InfiniBand.
        Bytes9 = 3 => "9B",
    }
}

codes! {
    /// The header after a 16B link header.
    pub enum OpaL4: u8 {
        /// Two queue pair numbers and then a MAD.
        Fm = 0x08 => "FM",
        /// A BTH.
        IbLocal = 0x09 => "IB local",
        /// A GRH and then a BTH.
        IbGlobal = 0x0a => "IB global",
        /// An Ethernet frame.
        Ethernet = 0x78,
    }
}

/// Omni-Path 9B link header, less the first byte, which software never sees.
#[deku_layout(bytes = 8, name = "opa_9b")]
pub struct Opa9b {
    /// Low four bits of the service channel. SMPs use 15.
    #[deku(bits = 4)]
    pub sc: u8,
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
    #[deku(bits = 4)]
    pub reserved_4: u8,
    /// Length in words of 4 bytes, from this header through the ICRC.
    #[deku(bits = 12)]
    pub packet_length: u16,
    /// Source LID.
    pub slid: Lid,
}

/// Omni-Path 16B link header, used when a LID needs more than 16 bits.
#[deku_layout(bytes = 16, name = "opa_16b")]
#[deku(endian = "little", bit_order = "lsb")]
pub struct Opa16b {
    /// Low 20 bits of the source LID.
    #[deku(bits = 20)]
    pub slid_low: u32,
    /// Length of the whole packet in flits of 8 bytes.
    #[deku(bits = 11)]
    pub packet_length: u16,
    /// Backward congestion notice: packets going the other way met congestion.
    #[deku(bits = 1)]
    pub becn: bool,
    /// Low 20 bits of the destination LID.
    #[deku(bits = 20)]
    pub dlid_low: u32,
    /// Service channel. SMPs use 15.
    #[deku(bits = 5)]
    pub sc: u8,
    /// How switches may choose among routes.
    #[deku(bits = 3)]
    pub routing_control: u8,
    /// Forward congestion notice: this packet met congestion.
    #[deku(bits = 1)]
    pub fecn: bool,
    /// Format of this header.
    #[deku(bits = 2)]
    pub l2: OpaL2,
    /// Flit type, which the hardware sets.
    #[deku(bits = 1)]
    pub lt: bool,
    /// The header that follows.
    pub l4: OpaL4,
    /// Bits 23 to 20 of the source LID.
    #[deku(bits = 4)]
    pub slid_high: u8,
    /// Bits 23 to 20 of the destination LID.
    #[deku(bits = 4)]
    pub dlid_high: u8,
    /// Partition key.
    pub p_key: PKey,
    /// Spreads flows over routes.
    #[layout(hex)]
    pub entropy: u16,
    /// Age of the packet.
    pub age: u8,
    pub reserved_15: u8,
}

/// Omni-Path fabric management header, which replaces BTH and DETH in a 16B packet.
#[deku_layout(bytes = 8)]
pub struct OpaFm {
    pub reserved_0: u8,
    /// Destination queue pair: 0 for SMPs, 1 for other MADs.
    #[deku(bits = 24)]
    pub dest_qp: Qpn,
    pub reserved_4: u8,
    /// Source queue pair.
    #[deku(bits = 24)]
    pub src_qp: Qpn,
}

/// Base Transport Header of a 9B packet, whose sequence number has 31 bits.
#[deku_layout(bytes = 12, name = "bth")]
pub struct Opa9bBth {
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
    /// Packet sequence number.
    #[deku(bits = 31)]
    pub psn: u32,
}

/// Base Transport Header of a 16B packet, whose P_Key is in the link header.
#[deku_layout(bytes = 12, name = "bth")]
pub struct Opa16bBth {
    /// Transport service and operation. A MAD is a UD Send Only.
    pub opcode: Opcode,
    /// The receiver is asked to raise an event.
    #[deku(bits = 1)]
    pub solicited_event: bool,
    /// Bytes of padding after the payload.
    #[deku(bits = 3)]
    pub pad_count: u8,
    /// Version of the transport headers.
    #[deku(bits = 4)]
    pub transport_version: u8,
    pub reserved_2: u16,
    /// The connection has migrated to its alternate path, or has none.
    #[deku(bits = 1)]
    pub mig_req: bool,
    #[deku(bits = 7)]
    pub reserved_4: u8,
    /// Destination queue pair: 0 for SMPs, 1 for other MADs.
    #[deku(bits = 24)]
    pub dest_qp: Qpn,
    /// The sender asks for an acknowledgement.
    #[deku(bits = 1)]
    pub ack_req: bool,
    /// Packet sequence number.
    #[deku(bits = 31)]
    pub psn: u32,
}
