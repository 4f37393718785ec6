//! The registers for a switch's temperatures, fans and power supplies.

use core::fmt;

use crate::declare::*;

/// MTMP: one temperature sensor. Temperatures are signed, in eighths of a degree Celsius.
#[deku_layout(bytes = 32, name = "mtmp")]
pub struct MlnxMtmp {
    /// The sensor is one of the chip's own diodes.
    #[deku(bits = 1)]
    #[layout(summary = "internal", nonzero)]
    pub internal: bool,
    /// Which part of the chip those diodes are in.
    #[deku(bits = 2)]
    pub granularity: u8,
    /// The chip.
    #[deku(bits = 4)]
    pub asic: u8,
    #[deku(bits = 5)]
    pub reserved_0: u8,
    /// The board, or 0 for the main one.
    #[deku(bits = 4)]
    #[layout(summary = "slot", nonzero)]
    pub slot: u8,
    #[deku(bits = 4)]
    pub reserved_2: u8,
    /// The sensor.
    #[deku(bits = 12)]
    #[layout(summary = "sensor")]
    pub sensor: u16,
    pub reserved_4: u16,
    /// Its reading.
    #[layout(summary = "", nonzero, means = in_degrees)]
    pub temperature: u16,
    /// It keeps its highest reading.
    #[deku(bits = 1)]
    pub keeps_max: bool,
    /// A write forgets that reading.
    #[deku(bits = 1)]
    pub resets_max: bool,
    /// A write changes only the settings for warnings.
    #[deku(bits = 1)]
    pub sets_only_warning: bool,
    /// A write changes only `shutdown_events`.
    #[deku(bits = 1)]
    pub sets_only_shutdown: bool,
    #[deku(bits = 12)]
    pub reserved_8: u16,
    /// The highest reading.
    #[layout(summary = "max", nonzero, means = in_degrees)]
    pub max_temperature: u16,
    /// Whether a warning raises an event: 0 never, 1 always, 2 once.
    #[deku(bits = 2)]
    pub warning_events: u8,
    /// The same for a shutdown.
    #[deku(bits = 2)]
    pub shutdown_events: u8,
    #[deku(bits = 12)]
    pub reserved_12: u16,
    /// The upper threshold of the warning.
    #[layout(means = in_degrees)]
    pub threshold_high: u16,
    pub reserved_16: u16,
    /// Its lower threshold.
    #[layout(means = in_degrees)]
    pub threshold_low: u16,
    pub reserved_20: u32,
    /// The sensor's name.
    #[layout(summary = "", nonzero)]
    pub sensor_name: Text<8>,
}

fn in_degrees(temperature: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    write!(out, "{} °C", f32::from(temperature as i16) / 8.0)
}

/// MFCR: the fan controls and tachometers that a switch has.
#[deku_layout(bytes = 8, name = "mfcr")]
pub struct MlnxMfcr {
    #[deku(bits = 25)]
    pub reserved_0: u32,
    /// The frequency of the control signal, coded.
    #[deku(bits = 7)]
    pub pwm_frequency: u8,
    /// A bit for each tachometer in use.
    #[layout(hex, summary = "tachometers", nonzero)]
    pub tachometers: u16,
    #[deku(bits = 11)]
    pub reserved_6: u16,
    /// A bit for each control in use.
    #[deku(bits = 5)]
    #[layout(hex, summary = "controls", nonzero)]
    pub controls: u8,
}

/// FORE: the fans that turn too slowly or too fast.
#[deku_layout(bytes = 12, name = "fore")]
pub struct MlnxFore {
    /// A bit for each tachometer below its limit.
    #[layout(hex, summary = "too slow", nonzero)]
    pub too_slow: u16,
    pub reserved_2: u16,
    /// A bit for each one above its limit.
    #[layout(hex, summary = "too fast", nonzero)]
    pub too_fast: u16,
    pub reserved_6: Bytes<6>,
}

/// MSPS: the state of two power supplies. The meaning of the words is not public.
#[deku_layout(bytes = 160, min_bytes = 4, name = "msps")]
pub struct MlnxMsps {
    /// The first supply.
    #[layout(hex, index = "word", sensitive = Opaque)]
    pub supply_0: [u32; 20],
    /// The second.
    #[layout(hex, index = "word", sensitive = Opaque)]
    pub supply_1: [u32; 20],
}
