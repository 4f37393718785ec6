//! Counters that break a port's traffic down by opcode, lane or service level.

use super::{data_in_bytes, selected_port};
use crate::declare::*;

/// Traffic received with one transport opcode.
#[deku_layout(bytes = 12)]
pub struct PortOpRcvCounters {
    /// Transport opcode that is counted.
    #[layout(hex, summary = "opcode")]
    pub op_code: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Packets received.
    #[layout(summary = "packets")]
    pub port_op_rcv_pkts: u32,
    /// Data received, in words of four bytes.
    #[layout(means = data_in_bytes)]
    pub port_op_rcv_data: u32,
}

/// Flow control packets of a port.
#[deku_layout(bytes = 12)]
pub struct PortFlowCtlCounters {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Flow control packets sent.
    #[layout(summary = "sent")]
    pub port_xmit_flow_pkts: u32,
    /// Flow control packets received.
    #[layout(summary = "received")]
    pub port_rcv_flow_pkts: u32,
}

/// Packets received with one transport opcode, by lane.
#[deku_layout(bytes = 36)]
pub struct PortVlOpPackets {
    /// Transport opcode that is counted.
    #[layout(hex, summary = "opcode")]
    pub op_code: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Packets received on each lane.
    #[layout(summary = "by VL", index = "VL", unused = 0)]
    pub packets: [u16; 16],
}

/// Data received with one transport opcode, by lane.
#[deku_layout(bytes = 68)]
pub struct PortVlOpData {
    /// Transport opcode that is counted.
    #[layout(hex, summary = "opcode")]
    pub op_code: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Data received on each lane, in words of four bytes.
    #[layout(summary = "by VL", index = "VL", unused = 0)]
    pub data: [u32; 16],
}

/// Data sent, by service level.
#[deku_layout(bytes = 68)]
pub struct PortXmitDataSl {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Data sent at each service level, in words of four bytes.
    #[layout(summary = "by SL", index = "SL", unused = 0)]
    pub data: [u32; 16],
}

/// Data received, by service level.
#[deku_layout(bytes = 68)]
pub struct PortRcvDataSl {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Data received at each service level, in words of four bytes.
    #[layout(summary = "by SL", index = "SL", unused = 0)]
    pub data: [u32; 16],
}
