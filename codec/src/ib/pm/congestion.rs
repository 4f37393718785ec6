//! Counters of waiting and of congestion notices.

use super::selected_port;
use crate::declare::*;

/// Time spent waiting to send, by lane.
#[deku_layout(bytes = 36)]
pub struct PortVlXmitWaitCounters {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Ticks in which each lane had data but sent none.
    #[layout(summary = "by VL", index = "VL", unused = 0)]
    pub wait: [u16; 16],
}

/// Packets that a switch port dropped because of congestion, by lane.
#[deku_layout(bytes = 36)]
pub struct SwPortVlCongestion {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Packets dropped on each lane.
    #[layout(summary = "by VL", index = "VL", unused = 0)]
    pub discards: [u16; 16],
}

/// Congestion notices that a port received.
#[deku_layout(bytes = 12)]
pub struct PortRcvConCtrl {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Packets received with a forward notice.
    #[layout(summary = "FECN")]
    pub port_pkt_rcv_fecn: u32,
    /// Packets received with a backward notice.
    #[layout(summary = "BECN")]
    pub port_pkt_rcv_becn: u32,
}

/// Forward congestion notices received, by service level.
#[deku_layout(bytes = 68)]
pub struct PortSlRcvFecn {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Packets with a notice at each service level.
    #[layout(summary = "by SL", index = "SL", unused = 0)]
    pub packets: [u32; 16],
}

/// Backward congestion notices received, by service level.
#[deku_layout(bytes = 68)]
pub struct PortSlRcvBecn {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Packets with a notice at each service level.
    #[layout(summary = "by SL", index = "SL", unused = 0)]
    pub packets: [u32; 16],
}

/// Time that a port spent congested.
#[deku_layout(bytes = 8)]
pub struct PortXmitConCtrl {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Time in the congested state.
    #[layout(summary = "congested")]
    pub port_xmit_time_cong: u32,
}

/// Time that a port spent congested, by data lane.
#[deku_layout(bytes = 64)]
pub struct PortVlXmitTimeCong {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Time in the congested state on each lane.
    #[layout(summary = "by VL", index = "VL", unused = 0)]
    pub time: [u32; 15],
}
