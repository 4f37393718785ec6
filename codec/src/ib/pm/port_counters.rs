//! The counters that every port has.

use super::{data_in_bytes, selected_port};
use crate::declare::*;

/// Errors and traffic of a port.
#[deku_layout(bytes = 44)]
pub struct PortCounters {
    pub reserved_0: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Counters that a Set clears.
    pub counter_select: CounterSelect,
    /// Minor errors on the physical lanes.
    #[layout(error_counter)]
    pub symbol_error_counter: u16,
    /// Times that the link recovered from errors.
    #[layout(error_counter)]
    pub link_error_recovery_counter: u8,
    /// Times that the link failed to recover and went down.
    #[layout(error_counter)]
    pub link_downed_counter: u8,
    /// Packets received with an error.
    #[layout(error_counter)]
    pub port_rcv_errors: u16,
    /// Packets received that an earlier switch had marked as bad.
    #[layout(error_counter)]
    pub port_rcv_remote_physical_errors: u16,
    /// Packets received that the switch could not forward.
    #[layout(error_counter)]
    pub port_rcv_switch_relay_errors: u16,
    /// Packets dropped because the port was down or congested.
    #[layout(error_counter)]
    pub port_xmit_discards: u16,
    /// Packets not sent because of their partition, or for being raw.
    #[layout(error_counter)]
    pub port_xmit_constraint_errors: u8,
    /// Packets dropped on receipt because of their partition, or for being raw.
    #[layout(error_counter)]
    pub port_rcv_constraint_errors: u8,
    /// More counters that a Set clears.
    pub counter_select2: CounterSelect2,
    /// Times that physical errors passed their threshold.
    #[deku(bits = 4)]
    #[layout(error_counter)]
    pub local_link_integrity_errors: u8,
    /// Times that buffer overruns passed their threshold.
    #[deku(bits = 4)]
    #[layout(error_counter)]
    pub excessive_buffer_overrun_errors: u8,
    /// MADs for QP1 dropped for lack of resources.
    #[layout(error_counter)]
    pub qp1_dropped: u16,
    /// SMPs dropped for lack of resources.
    #[layout(error_counter)]
    pub vl15_dropped: u16,
    /// Data sent, in words of four bytes.
    #[layout(means = data_in_bytes)]
    pub port_xmit_data: u32,
    /// Data received, in words of four bytes.
    #[layout(means = data_in_bytes)]
    pub port_rcv_data: u32,
    /// Packets sent.
    #[layout(summary = "packets sent", nonzero)]
    pub port_xmit_pkts: u32,
    /// Packets received.
    #[layout(summary = "received", nonzero)]
    pub port_rcv_pkts: u32,
    /// Ticks in which the port had data but could not send, which is a sign of congestion.
    #[layout(summary = "xmit wait", nonzero)]
    pub port_xmit_wait: u32,
}

flags! {
    /// Counters of PortCounters.
    pub struct CounterSelect: u16 {
        /// Symbol errors.
        SYMBOL_ERROR_COUNTER = 0 => "SymbolErrorCounter",
        /// Recoveries of the link.
        LINK_ERROR_RECOVERY_COUNTER = 1 => "LinkErrorRecoveryCounter",
        /// Failures of the link.
        LINK_DOWNED_COUNTER = 2 => "LinkDownedCounter",
        /// Packets received with an error.
        PORT_RCV_ERRORS = 3 => "PortRcvErrors",
        /// Packets received marked as bad.
        PORT_RCV_REMOTE_PHYSICAL_ERRORS = 4 => "PortRcvRemotePhysicalErrors",
        /// Packets that could not be forwarded.
        PORT_RCV_SWITCH_RELAY_ERRORS = 5 => "PortRcvSwitchRelayErrors",
        /// Packets dropped instead of sent.
        PORT_XMIT_DISCARDS = 6 => "PortXmitDiscards",
        /// Packets filtered on the way out.
        PORT_XMIT_CONSTRAINT_ERRORS = 7 => "PortXmitConstraintErrors",
        /// Packets filtered on the way in.
        PORT_RCV_CONSTRAINT_ERRORS = 8 => "PortRcvConstraintErrors",
        /// Bursts of physical errors.
        LOCAL_LINK_INTEGRITY_ERRORS = 9 => "LocalLinkIntegrityErrors",
        /// Bursts of buffer overruns.
        EXCESSIVE_BUFFER_OVERRUN_ERRORS = 10 => "ExcessiveBufferOverrunErrors",
        /// SMPs dropped.
        VL15_DROPPED = 11 => "VL15Dropped",
        /// Data sent.
        PORT_XMIT_DATA = 12 => "PortXmitData",
        /// Data received.
        PORT_RCV_DATA = 13 => "PortRcvData",
        /// Packets sent.
        PORT_XMIT_PKTS = 14 => "PortXmitPkts",
        /// Packets received.
        PORT_RCV_PKTS = 15 => "PortRcvPkts",
    }
}

flags! {
    /// The later counters of PortCounters.
    pub struct CounterSelect2: u8 {
        /// Time spent waiting to send.
        PORT_XMIT_WAIT = 0 => "PortXmitWait",
        /// MADs for QP1 dropped.
        QP1_DROPPED = 1 => "QP1Dropped",
    }
}

/// QLogic's form of PortCounters, with 64-bit traffic counters.
#[deku_layout(bytes = 72)]
pub struct PortCountersCong {
    pub reserved_0: u16,
    /// Unit and interval of the congestion samples.
    #[layout(hex)]
    pub port_check_rate: u16,
    /// Minor errors on the physical lanes.
    #[layout(error_counter)]
    pub symbol_error_counter: u16,
    /// Times that the link recovered from errors.
    #[layout(error_counter)]
    pub link_error_recovery_counter: u8,
    /// Times that the link failed to recover and went down.
    #[layout(error_counter)]
    pub link_downed_counter: u8,
    /// Packets received with an error.
    #[layout(error_counter)]
    pub port_rcv_errors: u16,
    /// Packets received that an earlier switch had marked as bad.
    #[layout(error_counter)]
    pub port_rcv_remote_physical_errors: u16,
    /// Packets received that the switch could not forward.
    #[layout(error_counter)]
    pub port_rcv_switch_relay_errors: u16,
    /// Packets dropped because the port was down or congested.
    #[layout(error_counter)]
    pub port_xmit_discards: u16,
    /// Packets not sent because of their partition, or for being raw.
    #[layout(error_counter)]
    pub port_xmit_constraint_errors: u8,
    /// Packets dropped on receipt because of their partition, or for being raw.
    #[layout(error_counter)]
    pub port_rcv_constraint_errors: u8,
    pub reserved_18: u8,
    /// Times that physical errors passed their threshold.
    #[deku(bits = 4)]
    #[layout(error_counter)]
    pub local_link_integrity_errors: u8,
    /// Times that buffer overruns passed their threshold.
    #[deku(bits = 4)]
    #[layout(error_counter)]
    pub excessive_buffer_overrun_errors: u8,
    pub reserved_20: u16,
    /// SMPs dropped for lack of resources.
    #[layout(error_counter)]
    pub vl15_dropped: u16,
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
    /// Ticks in which the port had data but could not send, which is a sign of congestion.
    #[layout(summary = "xmit wait", nonzero)]
    pub port_xmit_wait: u64,
    /// Adaptive routing events.
    pub port_adr_events: u64,
}
