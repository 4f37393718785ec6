//! When a switch marks packets.

use crate::declare::*;

/// Whether a switch marks packets, and how it averages the length of a queue.
#[deku_layout(bytes = 12)]
pub struct MlnxSwitchCongestionSettings {
    #[deku(bits = 7)]
    pub reserved_0: u8,
    /// Congestion control is on.
    #[deku(bits = 1)]
    #[layout(summary = "enabled")]
    pub enabled: bool,
    pub reserved_1: u8,
    /// An exponent n: each sample has a share of 2⁻ⁿ in the average.
    #[layout(summary = "weight")]
    pub average_weight: u8,
    /// An exponent n: the average is taken every 64 ns × 2ⁿ.
    #[layout(summary = "time")]
    pub average_time: u8,
    /// Bytes of buffer that the switch has.
    pub buffer_size: u32,
    #[deku(bits = 24)]
    pub reserved_8: u32,
    /// The step, in kilobytes, by which a profile's limits go.
    pub profile_step: u8,
}

/// The three profiles by which a switch port marks packets.
#[deku_layout(bytes = 28)]
pub struct MlnxPortProfileSettings {
    /// The limits are percentages of the port's share of the buffer.
    #[deku(bits = 1)]
    #[layout(summary = "in percent", nonzero)]
    pub in_percent: bool,
    /// Sizes are in kilobytes, not bytes.
    #[deku(bits = 1)]
    #[layout(summary = "in KB", nonzero)]
    pub in_kilobytes: bool,
    #[deku(bits = 14)]
    pub reserved_0: u16,
    /// A bit for each lane that is meant.
    #[layout(hex, summary = "VLs")]
    pub vl_mask: u16,
    /// The profiles.
    #[layout(summary = "", index = "profile", first = 1)]
    pub profiles: [MlnxMarkingProfile; 3],
}

/// How the share of marked packets rises with the average length of a queue.
#[deku_layout(bytes = 8)]
pub struct MlnxMarkingProfile {
    /// The length at which marking starts.
    #[layout(summary = "from")]
    pub min: u32,
    #[deku(bits = 1)]
    pub reserved_4: u8,
    /// The share that is marked at the upper limit.
    #[deku(bits = 7)]
    #[layout(summary = "percent")]
    pub percent: u8,
    #[deku(bits = 4)]
    pub reserved_5: u8,
    /// The upper limit.
    #[deku(bits = 20)]
    #[layout(summary = "at")]
    pub max: u32,
}

/// Which marking profile each service level has.
#[deku_layout(bytes = 4)]
pub struct MlnxSlProfiles {
    /// The profile, from 1 to 3.
    #[deku(bits = 2)]
    #[layout(summary = "profiles", index = "SL")]
    pub profiles: [u8; 16],
}
