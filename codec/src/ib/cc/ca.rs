//! How a channel adapter slows down when told of congestion.

use crate::declare::*;

/// How an adapter moves through its congestion control table.
#[deku_layout(bytes = 132)]
pub struct CaCongestionSetting {
    /// Bit 0 slows a whole service level instead of one queue pair.
    #[layout(hex)]
    pub port_control: u16,
    /// A bit for each service level whose entry is valid.
    #[layout(hex, summary = "SL mask")]
    pub control_map: u16,
    /// Settings for each service level.
    #[layout(index = "SL", unused = 0)]
    pub entries: [CaCongestionEntry; 16],
}

/// An adapter's congestion settings for one service level.
#[deku_layout(bytes = 8)]
pub struct CaCongestionEntry {
    /// Time after which the table index falls by one.
    pub ccti_timer: u16,
    /// How far the index rises with each notice.
    pub ccti_increase: u8,
    /// Index at which an event is logged.
    pub trigger_threshold: u8,
    /// Lowest index.
    pub ccti_min: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
}

/// A block of the delays that an adapter puts between packets.
#[deku_layout(bytes = 132)]
pub struct CongestionControlTable {
    /// Highest valid index of the whole table.
    #[layout(summary = "limit")]
    pub ccti_limit: u16,
    pub reserved_2: u16,
    /// Delay at each index.
    #[layout(index = "index", unused = 0)]
    pub entries: [CongestionDelay; 64],
}

/// A delay, relative to the time that a packet takes to send.
#[deku_layout(bytes = 2)]
pub struct CongestionDelay {
    /// Power of two that scales the delay.
    #[deku(bits = 2)]
    pub shift: u8,
    /// Length of the delay.
    #[deku(bits = 14)]
    pub multiplier: u16,
}
