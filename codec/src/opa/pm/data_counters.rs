//! DataPortCounters: traffic and congestion on many ports.

use deku::ctx::Endian;

use crate::declare::*;
use crate::opa::common::{OpaLinkQuality, OpaVlMask};
use crate::opa::words;

/// Asks for the traffic counters of several ports.
#[deku_layout(bytes = 40, name = "opa_data_port_counters")]
pub struct OpaDataPortCountersRequest {
    /// The ports.
    #[layout(summary = "ports")]
    pub port_select_mask: PortMask<32>,
    /// VLs whose own counters are wanted.
    #[layout(summary = "VLs", nonzero)]
    pub vl_select_mask: OpaVlMask,
    #[deku(bits = 24)]
    pub reserved_36: u32,
    /// Unless 0, link integrity errors are shifted right by this plus 8 in the error summary.
    #[deku(bits = 4)]
    pub local_link_integrity_resolution: u8,
    /// Unless 0, link recoveries are shifted right by this plus 2 in the error summary.
    #[deku(bits = 4)]
    pub link_error_recovery_resolution: u8,
}

/// The traffic counters of several ports.
#[deku_layout(bytes = 40)]
pub struct OpaDataPortCounters {
    /// The ports.
    pub port_select_mask: PortMask<32>,
    /// VLs whose own counters are wanted.
    pub vl_select_mask: OpaVlMask,
    #[deku(bits = 24)]
    pub reserved_36: u32,
    /// Unless 0, link integrity errors are shifted right by this plus 8 in the error summary.
    #[deku(bits = 4)]
    pub local_link_integrity_resolution: u8,
    /// Unless 0, link recoveries are shifted right by this plus 2 in the error summary.
    #[deku(bits = 4)]
    pub link_error_recovery_resolution: u8,
    /// Counters of each selected port, lowest first.
    #[deku(count = "port_select_mask.count_ones()", ctx = "vl_select_mask.count_ones() as usize")]
    #[layout(summary = "")]
    pub ports: Vec<OpaPortDataCounters>,
}

/// Traffic and congestion on one port.
#[deku_layout(bytes = 136)]
#[deku(endian = "big", ctx = "_: Endian, vl_count: usize")]
pub struct OpaPortDataCounters {
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_1: u32,
    #[deku(bits = 29)]
    pub reserved_4: u32,
    /// The port's verdict on its signal.
    #[deku(bits = 3)]
    pub link_quality_indicator: OpaLinkQuality,
    /// Flits of 8 bytes sent.
    #[layout(means = words::flits)]
    pub port_xmit_data: u64,
    /// Flits of 8 bytes received.
    #[layout(means = words::flits)]
    pub port_rcv_data: u64,
    /// Packets sent.
    #[layout(summary = "packets sent", nonzero)]
    pub port_xmit_pkts: u64,
    /// Packets received.
    #[layout(summary = "received", nonzero)]
    pub port_rcv_pkts: u64,
    /// Multicast packets sent.
    pub port_multicast_xmit_pkts: u64,
    /// Multicast packets received.
    pub port_multicast_rcv_pkts: u64,
    /// Flit times in which the port had data but could not send.
    pub port_xmit_wait: u64,
    /// Packets that a switch discarded because of congestion.
    pub sw_port_congestion: u64,
    /// Packets received with FECN.
    pub port_rcv_fecn: u64,
    /// Packets received with BECN.
    pub port_rcv_becn: u64,
    /// Flit times that the port was congested.
    pub port_xmit_time_cong: u64,
    /// Flit times lost although a packet could have been sent.
    pub port_xmit_wasted_bw: u64,
    /// Flit times spent waiting for the rest of a packet.
    pub port_xmit_wait_data: u64,
    /// Flit times in which a packet being received had a gap.
    pub port_rcv_bubble: u64,
    /// Packets that the port marked with FECN.
    pub port_mark_fecn: u64,
    /// Sum of the port's error counters.
    #[layout(summary = "errors", error_counter)]
    pub port_error_counter_summary: u64,
    /// Counters of each selected VL, lowest first.
    #[deku(count = "vl_count")]
    pub vls: Vec<OpaVlDataCounters>,
}

/// Traffic and congestion on one VL.
#[deku_layout(bytes = 104)]
pub struct OpaVlDataCounters {
    /// Flits of 8 bytes sent.
    #[layout(means = words::flits)]
    pub xmit_data: u64,
    /// Flits of 8 bytes received.
    #[layout(means = words::flits)]
    pub rcv_data: u64,
    /// Packets sent.
    pub xmit_pkts: u64,
    /// Packets received.
    pub rcv_pkts: u64,
    /// Flit times in which the VL had data but could not send.
    pub xmit_wait: u64,
    /// Packets that a switch discarded because of congestion.
    pub sw_congestion: u64,
    /// Packets received with FECN.
    pub rcv_fecn: u64,
    /// Packets received with BECN.
    pub rcv_becn: u64,
    /// Flit times that the VL was congested.
    pub xmit_time_cong: u64,
    /// Flit times lost although a packet could have been sent.
    pub xmit_wasted_bw: u64,
    /// Flit times spent waiting for the rest of a packet.
    pub xmit_wait_data: u64,
    /// Flit times in which a packet being received had a gap.
    pub rcv_bubble: u64,
    /// Packets marked with FECN.
    pub mark_fecn: u64,
}
