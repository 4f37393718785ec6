//! PortStatus, which has every counter of one port, and ClearPortStatus.

use super::OpaVlDataCounters;
use crate::declare::*;
use crate::opa::common::{OpaLinkQuality, OpaVlMask};
use crate::opa::words;

/// Asks for every counter of one port.
#[deku_layout(bytes = 8, name = "opa_port_status")]
pub struct OpaPortStatusRequest {
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_1: u32,
    /// VLs whose own counters are wanted.
    #[layout(summary = "VLs", nonzero)]
    pub vl_select_mask: OpaVlMask,
}

/// Every counter of one port.
#[deku_layout(bytes = 216)]
pub struct OpaPortStatus {
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_1: u32,
    /// VLs whose own counters are wanted.
    pub vl_select_mask: OpaVlMask,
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
    /// Packets refused on arrival for their P_Key or source LID.
    #[layout(error_counter)]
    pub port_rcv_constraint_errors: u64,
    /// Packets that the switch could not forward.
    #[layout(error_counter)]
    pub port_rcv_switch_relay_errors: u64,
    /// Packets discarded because the port was down or congested.
    #[layout(error_counter)]
    pub port_xmit_discards: u64,
    /// Packets not sent because of their P_Key.
    #[layout(error_counter)]
    pub port_xmit_constraint_errors: u64,
    /// Packets that arrived marked as bad.
    #[layout(error_counter)]
    pub port_rcv_remote_physical_errors: u64,
    /// Link transfers that had to be repeated.
    #[layout(error_counter)]
    pub local_link_integrity_errors: u64,
    /// Packets received with errors.
    #[layout(error_counter)]
    pub port_rcv_errors: u64,
    /// Overruns of the receive buffer.
    #[layout(error_counter)]
    pub excessive_buffer_overrun_errors: u64,
    /// Signs that the two ends are configured differently.
    #[layout(error_counter)]
    pub fm_config_errors: u64,
    /// Times that the link retrained and recovered.
    #[layout(error_counter)]
    pub link_error_recovery_counter: u32,
    /// Times that the link went down.
    #[layout(error_counter)]
    pub link_downed_counter: u32,
    /// Errors inside the device that it could not correct.
    #[layout(error_counter)]
    pub uncorrectable_errors: u8,
    #[deku(bits = 5)]
    pub reserved_209: u8,
    /// The port's verdict on its signal.
    #[deku(bits = 3)]
    #[layout(summary = "quality")]
    pub link_quality_indicator: OpaLinkQuality,
    pub reserved_210: Bytes<6>,
    /// Counters of each selected VL, lowest first.
    #[deku(count = "vl_select_mask.count_ones()")]
    pub vls: Vec<OpaVlStatus>,
}

/// Every counter of one VL.
#[deku_layout(bytes = 112)]
pub struct OpaVlStatus {
    /// Its traffic and congestion.
    pub data: OpaVlDataCounters,
    /// Packets discarded.
    pub xmit_discards: u64,
}

flags! {
    /// Counters of a port.
    pub struct OpaCounterSelection: u32 {
        /// Errors inside the device.
        UNCORRECTABLE_ERRORS = 5 => "UncorrectableErrors",
        /// Times that the link went down.
        LINK_DOWNED = 6 => "LinkDowned",
        /// Times that the link recovered.
        LINK_ERROR_RECOVERY = 7 => "LinkErrorRecovery",
        /// Configuration errors.
        FM_CONFIG_ERRORS = 8 => "FMConfigErrors",
        /// Buffer overruns.
        EXCESSIVE_BUFFER_OVERRUNS = 9 => "ExcessiveBufferOverruns",
        /// Packets received with errors.
        PORT_RCV_ERRORS = 10 => "PortRcvErrors",
        /// Repeated link transfers.
        LOCAL_LINK_INTEGRITY_ERRORS = 11 => "LocalLinkIntegrityErrors",
        /// Packets marked as bad.
        PORT_RCV_REMOTE_PHYSICAL_ERRORS = 12 => "PortRcvRemotePhysicalErrors",
        /// Packets not allowed out.
        PORT_XMIT_CONSTRAINT_ERRORS = 13 => "PortXmitConstraintErrors",
        /// Packets discarded.
        PORT_XMIT_DISCARDS = 14 => "PortXmitDiscards",
        /// Packets not forwarded.
        PORT_RCV_SWITCH_RELAY_ERRORS = 15 => "PortRcvSwitchRelayErrors",
        /// Packets not allowed in.
        PORT_RCV_CONSTRAINT_ERRORS = 16 => "PortRcvConstraintErrors",
        /// Packets marked with FECN.
        PORT_MARK_FECN = 17 => "PortMarkFECN",
        /// Gaps in received packets.
        PORT_RCV_BUBBLE = 18 => "PortRcvBubble",
        /// Time waiting for data.
        PORT_XMIT_WAIT_DATA = 19 => "PortXmitWaitData",
        /// Wasted bandwidth.
        PORT_XMIT_WASTED_BW = 20 => "PortXmitWastedBW",
        /// Time congested.
        PORT_XMIT_TIME_CONG = 21 => "PortXmitTimeCong",
        /// Packets received with BECN.
        PORT_RCV_BECN = 22 => "PortRcvBECN",
        /// Packets received with FECN.
        PORT_RCV_FECN = 23 => "PortRcvFECN",
        /// Packets discarded for congestion.
        SW_PORT_CONGESTION = 24 => "SwPortCongestion",
        /// Time waiting to send.
        PORT_XMIT_WAIT = 25 => "PortXmitWait",
        /// Multicast packets received.
        PORT_MULTICAST_RCV_PKTS = 26 => "PortMulticastRcvPkts",
        /// Multicast packets sent.
        PORT_MULTICAST_XMIT_PKTS = 27 => "PortMulticastXmitPkts",
        /// Packets received.
        PORT_RCV_PKTS = 28 => "PortRcvPkts",
        /// Packets sent.
        PORT_XMIT_PKTS = 29 => "PortXmitPkts",
        /// Data received.
        PORT_RCV_DATA = 30 => "PortRcvData",
        /// Data sent.
        PORT_XMIT_DATA = 31 => "PortXmitData",
    }
}

/// Sets counters to zero.
#[deku_layout(bytes = 36)]
pub struct OpaClearPortStatus {
    /// The ports.
    #[layout(summary = "ports")]
    pub port_select_mask: PortMask<32>,
    /// The counters.
    pub counter_select_mask: OpaCounterSelection,
}
