//! Congestion control in HFIs, which slow down on BECN.

use crate::declare::*;
use crate::ib::cc::{CongestionDelay, LogType};
use crate::opa::words;

codes! {
    /// Transport of a congested flow.
    pub enum OpaServiceType: u8 {
        /// Reliable connection.
        Rc = 0 => "RC",
        /// Unreliable connection.
        Uc = 1 => "UC",
        /// Reliable datagram.
        Rd = 2 => "RD",
        /// Unreliable datagram.
        Ud = 3 => "UD",
    }
}

/// A flow that reached the trigger threshold.
#[deku_layout(bytes = 16)]
pub struct OpaHfiCongestionEvent {
    /// The local QP, or 0 when the whole port reached the threshold.
    #[deku(bits = 24)]
    pub local_qp: Qpn,
    /// The remote QP, or 0 for datagrams.
    #[deku(bits = 24)]
    pub remote_qp: Qpn,
    /// The flow's SL.
    #[deku(bits = 5)]
    pub sl: u8,
    /// Its transport.
    #[deku(bits = 3)]
    pub service_type: OpaServiceType,
    pub reserved_7: u8,
    /// The remote LID.
    pub remote_lid: OpaLid,
    /// When, in units of 1.024 µs.
    pub time_stamp: u32,
}

/// The flows that an HFI slowed most recently.
#[deku_layout(bytes = 1548)]
pub struct OpaHfiCongestionLog {
    /// Kind of node: always a channel adapter.
    pub log_type: LogType,
    /// Flags of the log.
    #[layout(hex)]
    pub congestion_flags: u8,
    /// Events logged.
    #[layout(summary = "events")]
    pub threshold_event_counter: u16,
    /// The time now, in units of 1.024 µs.
    pub current_time_stamp: u32,
    /// SLs that have reached the threshold. The first byte has SLs 0 to 7.
    #[layout(hex, means = words::sl_bytes)]
    pub threshold_congestion_event_map: u32,
    /// The events.
    #[layout(unused = 0)]
    pub events: [OpaHfiCongestionEvent; 96],
}

/// How an HFI slows one SL.
#[deku_layout(bytes = 6)]
pub struct OpaSlCongestionSetting {
    /// Steps up the control table for each BECN.
    pub ccti_increase: u8,
    pub reserved_1: u8,
    /// Time between steps back down.
    pub ccti_timer: u16,
    /// Index at which an event is logged.
    pub trigger_threshold: u8,
    /// Lowest index.
    pub ccti_min: u8,
}

/// How an HFI reacts to BECN.
#[deku_layout(bytes = 198)]
pub struct OpaHfiCongestionSetting {
    /// SLs whose entries are valid.
    #[layout(summary = "SLs", hex, means = words::bit_list)]
    pub control_map: u32,
    /// Bit 0 makes control act on whole SLs rather than on QPs.
    #[layout(hex)]
    pub port_control: u16,
    /// The setting of each SL.
    #[layout(index = "SL", unused = 0)]
    pub entries: [OpaSlCongestionSetting; 32],
}

/// Blocks of the table of delays that an HFI steps through as congestion grows.
#[deku_layout(bytes = 2)]
pub struct OpaHfiCongestionControlTable {
    /// Highest valid index.
    #[layout(summary = "limit")]
    pub ccti_limit: u16,
    /// The delays, 64 for each block of the modifier. Padding reads as further entries of zero.
    #[deku(read_all)]
    #[layout(unused = 0)]
    pub entries: Vec<CongestionDelay>,
}
