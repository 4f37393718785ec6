//! The counters of a port in 64 bits.

use super::{data_in_bytes, selected_port};
use crate::declare::*;

/// Traffic of a port in 64 bits. Newer agents add the error counters, and say so in ClassPortInfo.
///
/// From an older agent, the fields after `port_multicast_rcv_pkts` are reserved bytes.
#[deku_layout(bytes = 184, min_bytes = 72)]
pub struct PortCountersExtended {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Traffic counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select: u16,
    /// Later counters that a Set clears, a bit for each in order.
    #[layout(hex)]
    pub counter_select2: u32,
    /// Data sent, in words of four bytes.
    #[layout(means = data_in_bytes)]
    pub port_xmit_data: u64,
    /// Data received, in words of four bytes.
    #[layout(means = data_in_bytes)]
    pub port_rcv_data: u64,
    /// Packets sent.
    #[layout(summary = "packets sent", nonzero)]
    pub port_xmit_pkts: u64,
    /// Packets received.
    #[layout(summary = "received", nonzero)]
    pub port_rcv_pkts: u64,
    /// Unicast packets sent.
    pub port_unicast_xmit_pkts: u64,
    /// Unicast packets received.
    pub port_unicast_rcv_pkts: u64,
    /// Multicast packets sent.
    pub port_multicast_xmit_pkts: u64,
    /// Multicast packets received.
    pub port_multicast_rcv_pkts: u64,
    /// Minor errors on the physical lanes.
    #[layout(error_counter)]
    pub symbol_error_counter: u64,
    /// Times that the link recovered from errors.
    #[layout(error_counter)]
    pub link_error_recovery_counter: u64,
    /// Times that the link failed to recover and went down.
    #[layout(error_counter)]
    pub link_downed_counter: u64,
    /// Packets received with an error.
    #[layout(error_counter)]
    pub port_rcv_errors: u64,
    /// Packets received that an earlier switch had marked as bad.
    #[layout(error_counter)]
    pub port_rcv_remote_physical_errors: u64,
    /// Packets received that the switch could not forward.
    #[layout(error_counter)]
    pub port_rcv_switch_relay_errors: u64,
    /// Packets dropped because the port was down or congested.
    #[layout(error_counter)]
    pub port_xmit_discards: u64,
    /// Packets not sent because of their partition, or for being raw.
    #[layout(error_counter)]
    pub port_xmit_constraint_errors: u64,
    /// Packets dropped on receipt because of their partition, or for being raw.
    #[layout(error_counter)]
    pub port_rcv_constraint_errors: u64,
    /// Times that physical errors passed their threshold.
    #[layout(error_counter)]
    pub local_link_integrity_errors: u64,
    /// Times that buffer overruns passed their threshold.
    #[layout(error_counter)]
    pub excessive_buffer_overrun_errors: u64,
    /// SMPs dropped for lack of resources.
    #[layout(error_counter)]
    pub vl15_dropped: u64,
    /// Ticks in which the port had data but could not send, which is a sign of congestion.
    pub port_xmit_wait: u64,
    /// MADs for QP1 dropped for lack of resources.
    #[layout(error_counter)]
    pub qp1_dropped: u64,
}
