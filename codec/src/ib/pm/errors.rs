//! Counters that break a port's errors down by cause or lane.

use super::selected_port;
use crate::declare::*;

/// Causes of a port's receive and relay errors.
#[deku_layout(bytes = 16)]
pub struct PortRcvErrorDetails {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Packets with a physical error, such as a bad CRC.
    #[layout(error_counter)]
    pub port_local_physical_errors: u16,
    /// Packets with a bad length, version or lane.
    #[layout(error_counter)]
    pub port_malformed_packet_errors: u16,
    /// Packets dropped because the buffer was full.
    #[layout(error_counter)]
    pub port_buffer_overrun_errors: u16,
    /// Packets for whose destination there was no route.
    #[layout(error_counter)]
    pub port_dlid_mapping_errors: u16,
    /// Packets for whose service level there was no lane.
    #[layout(error_counter)]
    pub port_vl_mapping_errors: u16,
    /// Packets routed back out of the port on which they came in.
    #[layout(error_counter)]
    pub port_looping_errors: u16,
}

/// Causes of a port's discards.
#[deku_layout(bytes = 12)]
pub struct PortXmitDiscardDetails {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Packets dropped because the port was not active.
    #[layout(error_counter)]
    pub port_inactive_discards: u16,
    /// Packets longer than the link's MTU.
    #[layout(error_counter)]
    pub port_neighbor_mtu_discards: u16,
    /// Packets that spent too long in the switch.
    #[layout(error_counter)]
    pub port_sw_lifetime_limit_discards: u16,
    /// Packets that waited too long at the head of the queue.
    #[layout(error_counter)]
    pub port_sw_hoq_lifetime_limit_discards: u16,
}

/// Flow control updates that a port failed to send in time.
#[deku_layout(bytes = 8)]
pub struct PortVlXmitFlowCtlUpdateErrors {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Late updates on each lane.
    #[deku(bits = 2)]
    #[layout(summary = "by VL", index = "VL", unused = 0)]
    pub errors: [u8; 16],
}

/// Physical errors of a link at FDR or above.
///
/// Which counters are valid depends on whether Reed-Solomon FEC is active, which only
/// PortInfoExtended says.
#[deku_layout(bytes = 152, min_bytes = 140)]
pub struct PortExtendedSpeedsCounters {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    pub reserved_2: Bytes<6>,
    /// Counters that a Set clears.
    #[layout(hex)]
    pub counter_select: u64,
    /// Blocks with a bad sync header.
    #[layout(error_counter)]
    pub sync_header_error_counter: u16,
    /// Blocks of an unknown type.
    #[layout(error_counter)]
    pub unknown_block_counter: u16,
    /// Errors detected on each lane. Not valid with Reed-Solomon FEC.
    #[layout(index = "lane", unused = 0)]
    pub error_detection_counter: [u16; 12],
    /// Blocks corrected on each lane, or symbols with Reed-Solomon FEC.
    #[layout(index = "lane", unused = 0)]
    pub fec_correctable_counter: [u32; 12],
    /// Blocks beyond correction on each lane. Not valid with Reed-Solomon FEC.
    #[layout(index = "lane", unused = 0)]
    pub fec_uncorrectable_block_counter: [u32; 12],
    /// Blocks corrected by Reed-Solomon FEC.
    #[layout(summary = "corrected blocks", nonzero)]
    pub port_fec_correctable_block_counter: u32,
    /// Blocks beyond correction by Reed-Solomon FEC.
    #[layout(error_counter)]
    pub port_fec_uncorrectable_block_counter: u32,
    /// Symbols corrected by Reed-Solomon FEC.
    pub port_fec_corrected_symbol_counter: u32,
}
