//! How an adapter answers marked packets, and slows down when it is told of them.

use crate::declare::*;

/// Which parts of congestion control an adapter plays.
#[deku_layout(bytes = 1)]
pub struct MlnxCaCongestionSettings {
    /// It tells senders of marked packets.
    #[deku(bits = 1)]
    #[layout(summary = "notifies")]
    pub notifies: bool,
    /// It slows down when it is told.
    #[deku(bits = 1)]
    #[layout(summary = "reacts")]
    pub reacts: bool,
    /// It treats each plane by itself.
    #[deku(bits = 1)]
    #[layout(summary = "per plane", nonzero)]
    pub per_plane: bool,
    #[deku(bits = 5)]
    pub reserved_0: u8,
}

/// How an adapter lowers its rate after a congestion notification, and raises it again.
#[deku_layout(bytes = 60)]
pub struct MlnxReactionParameters {
    /// Each notification makes the current rate the target.
    #[deku(bits = 1)]
    pub clamp_target_rate: bool,
    /// It does so after a rise by the timer too, not only after one by bytes sent.
    #[deku(bits = 1)]
    pub clamp_after_timer: bool,
    #[deku(bits = 6)]
    pub reserved_0: u8,
    pub reserved_1: u32,
    #[deku(bits = 7)]
    pub reserved_5: u8,
    /// Microseconds between rises of the rate.
    #[deku(bits = 17)]
    pub rise_time: u32,
    #[deku(bits = 13)]
    pub reserved_8: u16,
    /// The count of bytes sent between rises.
    #[deku(bits = 19)]
    pub rise_bytes: u32,
    #[deku(bits = 27)]
    pub reserved_12: u32,
    /// Rises after which the next phase starts.
    #[deku(bits = 5)]
    pub rises_per_phase: u8,
    #[deku(bits = 13)]
    pub reserved_16: u16,
    /// The highest rate of a queue pair, in Mb/s.
    #[deku(bits = 19)]
    #[layout(summary = "max rate")]
    pub max_rate: u32,
    pub reserved_20: u16,
    /// Mb/s that a rise adds in the active phase.
    pub active_rise: u16,
    pub reserved_24: u16,
    /// The same in the hyperactive phase.
    pub hyperactive_rise: u16,
    #[deku(bits = 28)]
    pub reserved_28: u32,
    /// The power of two that relates alpha to the cut of the rate.
    #[deku(bits = 4)]
    pub alpha_shift: u8,
    #[deku(bits = 24)]
    pub reserved_32: u32,
    /// Bounds one cut of the rate, in percent.
    pub cut_limit: u8,
    #[deku(bits = 13)]
    pub reserved_36: u16,
    /// The lowest rate of a queue pair, in Mb/s.
    #[deku(bits = 19)]
    #[layout(summary = "min rate")]
    pub min_rate: u32,
    /// The rate after the first notification, in Mb/s.
    pub first_rate: u32,
    #[deku(bits = 22)]
    pub reserved_44: u32,
    /// The parameter g by which alpha is updated.
    #[deku(bits = 10)]
    pub alpha_g: u16,
    #[deku(bits = 15)]
    pub reserved_48: u16,
    /// The round-trip parameter by which alpha is updated.
    #[deku(bits = 17)]
    pub alpha_rtt: u32,
    /// Microseconds between cuts of the rate.
    pub cut_period: u32,
    #[deku(bits = 22)]
    pub reserved_56: u32,
    /// Alpha at the first notification, in 1024ths.
    #[deku(bits = 10)]
    pub initial_alpha: u16,
}

/// How an adapter tells senders of congestion.
#[deku_layout(bytes = 8)]
pub struct MlnxNotificationParameters {
    pub reserved_0: u16,
    /// The fewest microseconds between two notifications.
    #[layout(summary = "interval")]
    pub min_interval: u16,
    #[deku(bits = 14)]
    pub reserved_4: u16,
    /// Answers to round-trip probes go on `rtt_sl`, not on the probe's level.
    #[deku(bits = 1)]
    pub has_rtt_sl: bool,
    /// Notifications go on `notification_sl`, not on the marked packet's level.
    #[deku(bits = 1)]
    pub has_notification_sl: bool,
    #[deku(bits = 4)]
    pub reserved_6: u8,
    /// The service level for answers to probes.
    #[deku(bits = 4)]
    pub rtt_sl: u8,
    #[deku(bits = 4)]
    pub reserved_7: u8,
    /// The service level for notifications.
    #[deku(bits = 4)]
    pub notification_sl: u8,
}
