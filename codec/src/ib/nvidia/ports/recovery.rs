//! How a switch notices that a link is failing, and what it then does.
//!
//! Each setting belongs to a profile, and [`MlnxProfilesConfig`] gives each port its profile.

use core::fmt;

use crate::declare::*;

/// The profile that each port of a block has for one feature.
#[deku_layout(bytes = 64)]
pub struct MlnxProfilesConfig {
    /// The profiles, in the order of the ports. 15 is none.
    #[deku(bits = 4)]
    #[layout(summary = "profiles", index = "entry", unused = 0)]
    pub profiles: [u8; 128],
}

/// What a port does when it goes without credits too often.
#[deku_layout(bytes = 32)]
pub struct MlnxCreditWatchdogConfig {
    pub reserved_0: Bytes<8>,
    /// Send a trap at the error threshold.
    #[deku(bits = 1)]
    pub error_trap: bool,
    /// Send a trap at the warning threshold.
    #[deku(bits = 1)]
    pub warning_trap: bool,
    /// Send a trap on the return to normal.
    #[deku(bits = 1)]
    pub normal_trap: bool,
    #[deku(bits = 23)]
    pub reserved_8: u32,
    /// What the port does at the error threshold.
    #[deku(bits = 2)]
    #[layout(summary = "action")]
    pub error_action: MlnxRecoveryAction,
    #[deku(bits = 2)]
    pub reserved_11: u8,
    /// The thresholds that are watched.
    #[deku(bits = 2)]
    #[layout(summary)]
    pub thresholds: MlnxThresholds,
    #[deku(bits = 27)]
    pub reserved_12: u32,
    /// Watchdog events in one sample that are an error.
    #[deku(bits = 5)]
    #[layout(summary = "error at")]
    pub error_threshold: u8,
    #[deku(bits = 27)]
    pub reserved_16: u32,
    /// Watchdog events in one sample that call for a warning.
    #[deku(bits = 5)]
    pub warning_threshold: u8,
    #[deku(bits = 27)]
    pub reserved_20: u32,
    /// Watchdog events in one window that count as normal.
    #[deku(bits = 5)]
    pub normal_threshold: u8,
    #[deku(bits = 24)]
    pub reserved_24: u32,
    /// Samples in a window.
    pub time_window: u8,
    #[deku(bits = 24)]
    pub reserved_28: u32,
    /// Length of a sample, in units of 10 ms.
    #[layout(means = in_centiseconds)]
    pub sampling_rate: u8,
}

/// What a port does when its bit error rate is too high.
#[deku_layout(bytes = 32)]
pub struct MlnxBerConfig {
    pub reserved_0: Bytes<8>,
    /// Send a trap at the error threshold.
    #[deku(bits = 1)]
    pub error_trap: bool,
    /// Send a trap at the warning threshold.
    #[deku(bits = 1)]
    pub warning_trap: bool,
    /// Send a trap on the return to normal.
    #[deku(bits = 1)]
    pub normal_trap: bool,
    #[deku(bits = 23)]
    pub reserved_8: u32,
    /// What the port does at the error threshold.
    #[deku(bits = 2)]
    #[layout(summary = "action")]
    pub error_action: MlnxRecoveryAction,
    #[deku(bits = 2)]
    pub reserved_11: u8,
    /// The thresholds that are watched.
    #[deku(bits = 2)]
    #[layout(summary)]
    pub thresholds: MlnxThresholds,
    /// The rate that is an error.
    pub error_threshold: MlnxBerThreshold,
    /// The rate that calls for a warning.
    pub warning_threshold: MlnxBerThreshold,
    /// The rate that counts as normal.
    pub normal_threshold: MlnxBerThreshold,
    /// Samples in a window, which the device works out from the lowest threshold.
    pub time_window: u32,
    #[deku(bits = 24)]
    pub reserved_28: u32,
    /// Length of a sample, in units of 10 ms.
    #[layout(means = in_centiseconds)]
    pub sampling_rate: u8,
}

/// A bit error rate.
#[deku_layout(bytes = 4)]
pub struct MlnxBerThreshold {
    #[deku(bits = 20)]
    pub reserved_0: u32,
    /// Its mantissa.
    #[deku(bits = 4)]
    pub mantissa: u8,
    /// Its exponent.
    pub exponent: u8,
}

/// Selects the settings for one kind of bit error rate.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct MlnxBerModifier {
    /// The thresholds are the device's defaults.
    #[deku(bits = 1)]
    #[layout(summary = "defaults", nonzero)]
    pub default_thresholds: bool,
    #[deku(bits = 20)]
    pub reserved_0: u32,
    /// Where the errors are counted.
    #[deku(bits = 3)]
    #[layout(summary = "")]
    pub ber_type: MlnxBerType,
    #[deku(bits = 5)]
    pub reserved_3: u8,
    /// The profile.
    #[deku(bits = 3)]
    #[layout(summary = "profile")]
    pub profile: u8,
}

/// How a port tries to get its link back before it goes down.
#[deku_layout(bytes = 12)]
pub struct MlnxPortRecoveryPolicyConfig {
    /// The steps that the device can take.
    pub recovery_supported: MlnxRecoverySteps,
    /// The steps that it may take.
    #[layout(summary = "")]
    pub recovery_enabled: MlnxRecoverySteps,
    #[deku(bits = 24)]
    pub reserved_4: u32,
    /// Time from the start of a recovery until the port is drained, in units of 10 ms.
    #[layout(means = in_centiseconds)]
    pub draining_timeout: u8,
    pub reserved_8: u16,
    /// Time from the start of a recovery until the port goes down, in units of 10 ms.
    #[layout(summary = "down after", means = in_centiseconds)]
    pub link_down_timeout: u16,
}

fn in_centiseconds(count: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    write!(out, "{} ms", 10 * count)
}

codes! {
    /// What a port does at an error threshold.
    pub enum MlnxRecoveryAction: u8 {
        /// It carries on.
        Nothing = 0 => "none",
        /// Its physical link drops to Polling.
        ToggleLink = 1 => "toggle link",
        /// Its logical state drops to Initialize.
        Initialize = 2 => "initialize",
        /// It starts a recovery.
        Recover = 3 => "recover",
    }
}

codes! {
    /// The thresholds that a port watches.
    pub enum MlnxThresholds: u8 {
        /// None.
        Off = 0 => "none",
        /// Only that for an error.
        Error = 1 => "error",
        /// The two others.
        WarningAndNormal = 2 => "warning and normal",
        /// All three.
        All = 3 => "all",
    }
}

codes! {
    /// Where bit errors are counted.
    pub enum MlnxBerType: u8 {
        /// Before error correction.
        Raw = 0 => "raw",
        /// After error correction.
        Effective = 1 => "effective",
        /// In symbols.
        Symbol = 2 => "symbol",
    }
}

flags! {
    /// Ways to get a link back.
    pub struct MlnxRecoverySteps: u16 {
        /// The host's logic locks on to the signal again.
        RELOCK = 0 => "Relock",
        /// The host's SerDes equalizes again.
        EQUALIZE = 1 => "SerDesFEQ",
        /// The module's transmitter is turned off.
        DISABLE_TRANSMITTER = 2 => "ModuleTxDisable",
        /// The module's whole data path is turned off and on.
        TOGGLE_DATA_PATH = 3 => "ModuleDataPathToggle",
    }
}
