//! ErrorPortCounters: errors on many ports.

use deku::ctx::Endian;

use crate::declare::*;
use crate::opa::common::OpaVlMask;

/// Asks for the error counters of several ports.
#[deku_layout(bytes = 40, name = "opa_error_port_counters")]
pub struct OpaErrorPortCountersRequest {
    /// The ports.
    #[layout(summary = "ports")]
    pub port_select_mask: PortMask<32>,
    /// VLs whose own counters are wanted.
    #[layout(summary = "VLs", nonzero)]
    pub vl_select_mask: OpaVlMask,
    pub reserved_36: u32,
}

/// The error counters of several ports.
#[deku_layout(bytes = 40)]
pub struct OpaErrorPortCounters {
    /// The ports.
    pub port_select_mask: PortMask<32>,
    /// VLs whose own counters are wanted.
    pub vl_select_mask: OpaVlMask,
    pub reserved_36: u32,
    /// Counters of each selected port, lowest first.
    #[deku(count = "port_select_mask.count_ones()", ctx = "vl_select_mask.count_ones() as usize")]
    #[layout(summary = "")]
    pub ports: Vec<OpaPortErrorCounters>,
}

/// Errors on one port.
#[deku_layout(bytes = 96)]
#[deku(endian = "big", ctx = "_: Endian, vl_count: usize")]
pub struct OpaPortErrorCounters {
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    pub reserved_1: Bytes<7>,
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
    pub reserved_89: Bytes<7>,
    /// Packets discarded on each selected VL, lowest first.
    #[deku(count = "vl_count")]
    pub vl_xmit_discards: Vec<u64>,
}
