//! The counters that the PA keeps for one port.

use super::OpaImageId;
use crate::declare::*;
use crate::opa::common::OpaLinkQuality;
use crate::opa::pm::OpaCounterSelection;
use crate::opa::words;

flags! {
    /// Which counters these are, and how far to trust them.
    pub struct OpaCounterFlags: u32 {
        /// The change over one sweep, not running totals.
        DELTA = 0 => "Delta",
        /// Something else has cleared the counters.
        UNEXPECTED_CLEAR = 1 => "UnexpectedClear",
        /// Another virtual fabric uses the same VL.
        SHARED_VL = 2 => "SharedVL",
        /// The running totals that users may clear.
        USER_COUNTERS = 3 => "UserCounters",
        /// The port's counters could not be cleared.
        CLEAR_FAILED = 4 => "ClearFailed",
    }
}

/// Asks for the counters of one port.
#[deku_layout(bytes = 40, name = "opa_port_counters")]
pub struct OpaPortCountersRequest {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// Which counters these are.
    #[layout(summary = "", nonzero)]
    pub flags: OpaCounterFlags,
    pub reserved_12: Bytes<12>,
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
}

/// The counters of one port in an image.
#[deku_layout(bytes = 248)]
pub struct OpaPortCounters {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// Which counters these are.
    #[layout(summary = "", nonzero)]
    pub flags: OpaCounterFlags,
    pub reserved_12: Bytes<12>,
    /// The image.
    pub image_id: OpaImageId,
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
    /// Link transfers that had to be repeated.
    #[layout(error_counter)]
    pub local_link_integrity_errors: u64,
    /// Signs that the two ends are configured differently.
    #[layout(error_counter)]
    pub fm_config_errors: u64,
    /// Packets received with errors.
    #[layout(error_counter)]
    pub port_rcv_errors: u64,
    /// Overruns of the receive buffer.
    #[layout(error_counter)]
    pub excessive_buffer_overrun_errors: u64,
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
    /// Packets that a switch discarded because of congestion.
    pub sw_port_congestion: u64,
    /// Flit times in which the port had data but could not send.
    pub port_xmit_wait: u64,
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
    /// Times that the link retrained and recovered.
    #[layout(error_counter)]
    pub link_error_recovery_counter: u32,
    /// Times that the link went down.
    #[layout(error_counter)]
    pub link_downed_counter: u32,
    /// Errors inside the device that it could not correct.
    #[layout(error_counter)]
    pub uncorrectable_errors: u8,
    /// Lanes that have failed.
    #[deku(bits = 4)]
    #[layout(summary = "lanes down", nonzero)]
    pub num_lanes_down: u8,
    #[deku(bits = 1)]
    pub reserved_241: u8,
    /// The port's verdict on its signal.
    #[deku(bits = 3)]
    #[layout(summary = "quality")]
    pub link_quality_indicator: OpaLinkQuality,
    pub reserved_242: Bytes<6>,
}

/// Sets one port's running totals to zero.
#[deku_layout(bytes = 20)]
pub struct OpaClearPortCounters {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    pub reserved_8: u64,
    /// The counters.
    pub counter_select_mask: OpaCounterSelection,
}

/// Sets every port's running totals to zero.
#[deku_layout(bytes = 4)]
pub struct OpaClearAllPortCounters {
    /// The counters.
    pub counter_select_mask: OpaCounterSelection,
}
