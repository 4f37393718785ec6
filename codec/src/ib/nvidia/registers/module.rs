//! What a cable or transceiver says of itself.

use core::fmt;

use super::MlnxRegisterSpeeds;
use crate::declare::*;

/// PDDR's page about a cable or transceiver. Light levels are in the unit that the register asks
/// for.
#[deku_layout(bytes = 196, min_bytes = 20, name = "module")]
pub struct MlnxModuleInfo {
    /// The kind of laser or copper.
    pub technology: u8,
    /// How the far end is split.
    pub breakout: u8,
    /// The module's extended compliance code.
    #[layout(hex)]
    pub extended_compliance: u8,
    /// The Ethernet standards that it meets.
    #[layout(hex)]
    pub ethernet_compliance: u8,
    /// What is plugged in.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub cable_type: MlnxCableType,
    /// 1 for Mellanox, 3 for NVIDIA, 2 for another known maker.
    #[deku(bits = 4)]
    pub vendor_class: u8,
    /// Metres. A CMIS module has a multiplier in the top 2 bits: 0.1, 1, 10 or 100.
    pub length: u8,
    /// The kind of plug.
    pub form_factor: u8,
    /// The class of its power use.
    pub power_class: u8,
    /// The most power that a CMIS module draws, in its own units.
    pub max_power: u8,
    /// The setting of its output's amplitude.
    pub rx_amplitude: u8,
    /// The setting of its output's emphasis.
    pub rx_emphasis: u8,
    /// The setting of its input's equaliser.
    pub tx_equalization: u8,
    /// A copper cable's loss at 25 GHz.
    pub attenuation_25g: u8,
    /// The same at 12 GHz.
    pub attenuation_12g: u8,
    /// The same at 7 GHz.
    pub attenuation_7g: u8,
    /// The same at 5 GHz.
    pub attenuation_5g: u8,
    /// The setting of its output's post-emphasis.
    pub rx_post_emphasis: u8,
    /// What clock recovery its receiver has, or 0 for none.
    #[deku(bits = 4)]
    pub rx_cdr_support: u8,
    /// The same for its transmitter.
    #[deku(bits = 4)]
    pub tx_cdr_support: u8,
    /// A bit for each receiving lane that recovers the clock.
    #[layout(hex)]
    pub rx_cdr_on: u8,
    /// The same for sending lanes.
    #[layout(hex)]
    pub tx_cdr_on: u8,
    /// Its maker.
    #[layout(summary = "", nonzero)]
    pub vendor_name: Text<16>,
    /// Its part number.
    #[layout(summary = "", nonzero)]
    pub part_number: Text<16>,
    /// Its revision.
    pub revision: Text<4>,
    /// The version of its firmware, or 0.
    #[layout(hex)]
    pub firmware_version: u32,
    /// Its serial number.
    pub serial_number: Text<16>,
    /// Its temperature, signed, in 256ths of a degree Celsius.
    #[layout(summary = "", nonzero, means = in_degrees)]
    pub temperature: u16,
    /// Its supply, in units of 100 µV.
    pub voltage: u16,
    /// The light that each lane receives.
    #[layout(index = "lane")]
    pub rx_power: [u16; 8],
    /// The light that each lane sends.
    #[layout(index = "lane")]
    pub tx_power: [u16; 8],
    /// Each laser's current, in units of 2 µA × 2^`tx_bias_scale`.
    #[layout(index = "lane")]
    pub tx_bias: [u16; 8],
    /// The temperature above which it raises an alarm.
    #[layout(means = in_degrees)]
    pub temperature_high: u16,
    /// The one below which it does.
    #[layout(means = in_degrees)]
    pub temperature_low: u16,
    /// The upper limit of the supply.
    pub voltage_high: u16,
    /// Its lower limit.
    pub voltage_low: u16,
    /// The upper limit of the light received.
    pub rx_power_high: u16,
    /// Its lower limit.
    pub rx_power_low: u16,
    /// The upper limit of the light sent.
    pub tx_power_high: u16,
    /// Its lower limit.
    pub tx_power_low: u16,
    /// The upper limit of a laser's current.
    pub tx_bias_high: u16,
    /// Its lower limit.
    pub tx_bias_low: u16,
    /// A CMIS module's state: 1 in low power, 3 when ready, 5 after a fault.
    #[deku(bits = 3)]
    pub state: u8,
    /// The light received is an average, not an amplitude.
    #[deku(bits = 1)]
    pub rx_power_is_average: bool,
    /// The module is driven directly.
    #[deku(bits = 1)]
    pub is_linear: bool,
    /// It fills in `rx_output_valid`.
    #[deku(bits = 1)]
    pub has_rx_output_valid: bool,
    /// Its reach on single-mode fibre, coded.
    #[deku(bits = 10)]
    pub single_mode_reach: u16,
    /// Its lasers' wavelength, in nanometres.
    pub wavelength: u16,
    /// The interface in use towards the port.
    #[layout(hex)]
    pub host_compliance: u8,
    /// The one towards the fibre.
    #[layout(hex)]
    pub media_compliance: u8,
    #[deku(bits = 4)]
    pub reserved_154: u8,
    /// Scales the lasers' currents.
    #[deku(bits = 2)]
    pub tx_bias_scale: u8,
    /// The InfiniBand speeds that it has.
    #[deku(bits = 10)]
    pub speeds: MlnxRegisterSpeeds,
    /// Its nominal rate, in units of 250 Mb/s.
    pub bit_rate_250: u8,
    /// The same in units of 100 Mb/s.
    pub bit_rate_100: u8,
    /// A bit for each quantity that it measures.
    #[layout(hex)]
    pub monitors: u8,
    #[deku(bits = 2)]
    pub reserved_159: u8,
    /// A bit for each InfiniBand width that it has.
    #[deku(bits = 6)]
    #[layout(hex)]
    pub widths: u8,
    /// The state of each lane's data path. 4 is active.
    #[deku(bits = 4)]
    #[layout(index = "lane")]
    pub lane_states: [u8; 8],
    /// Its reach on OM2 fibre, coded.
    pub om2_reach: u8,
    /// The same on OM3.
    pub om3_reach: u8,
    /// The same on OM4.
    pub om4_reach: u8,
    /// The same on OM5.
    pub om5_reach: u8,
    /// The same on OM1.
    pub om1_reach: u8,
    /// How far the wavelength may stray.
    pub wavelength_tolerance: u16,
    /// The revision of its memory's layout.
    pub memory_map_revision: u8,
    /// The standard of that layout.
    #[layout(hex)]
    pub memory_map_standard: u32,
    /// When it was made: year, month, day and lot, in two digits each.
    pub date_code: Text<8>,
    /// Its connector, as SFF-8024 numbers them.
    pub connector_type: u8,
    /// Its maker's identifier.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub vendor_oui: u32,
    pub reserved_188: u16,
    /// A copper cable's loss at 53 GHz.
    pub attenuation_53g: u8,
    /// A bit for each lane whose output is valid.
    #[layout(hex)]
    pub rx_output_valid: u8,
    /// The longest fibre that it allows, in metres.
    pub max_fiber_length: u16,
    #[deku(bits = 12)]
    pub reserved_194: u16,
    /// 1 if it took its last configuration. Higher codes say why not.
    #[deku(bits = 4)]
    pub configuration_status: u8,
}

fn in_degrees(temperature: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    write!(out, "{:.1} °C", f32::from(temperature as i16) / 256.0)
}

codes! {
    /// What is plugged into a port.
    pub enum MlnxCableType: u8 {
        /// It is not known.
        Unidentified = 0 => "unidentified",
        /// A cable with electronics of its own.
        Active = 1 => "active cable",
        /// A transceiver for a separate fibre.
        Optical = 2 => "optical module",
        /// A passive or linear copper cable.
        Copper = 3 => "copper cable",
        /// Nothing.
        Unplugged = 4 => "unplugged",
        /// A twisted pair.
        TwistedPair = 5 => "twisted pair",
        /// Optics in the chip's package.
        CoPackaged = 6 => "co-packaged optics",
        /// The engine of such optics.
        OpticalEngine = 7 => "optical engine",
        /// Their external laser.
        LaserSource = 8 => "laser source",
    }
}

/// MCIA: bytes of a module's memory, as SFF-8636 or CMIS lays it out.
#[deku_layout(bytes = 148, min_bytes = 16, name = "mcia")]
pub struct MlnxMcia {
    /// Stays on the page that was last used.
    #[deku(bits = 1)]
    pub lock_page: bool,
    #[deku(bits = 7)]
    pub reserved_0: u8,
    /// The module.
    #[layout(summary = "module")]
    pub module: u8,
    /// Its board, or 0 for the main one.
    #[deku(bits = 4)]
    #[layout(summary = "slot", nonzero)]
    pub slot: u8,
    #[deku(bits = 4)]
    pub reserved_2: u8,
    /// Whether the module could be reached.
    #[layout(summary = "", nonzero)]
    pub status: MlnxModuleStatus,
    /// The memory's address on the module's bus.
    #[layout(hex)]
    pub i2c_address: u8,
    /// The page.
    #[layout(summary = "page")]
    pub page: u8,
    /// The first byte.
    #[layout(summary = "address")]
    pub address: u16,
    #[deku(bits = 3)]
    pub reserved_8: u8,
    /// The password has 8 bytes, not 4.
    #[deku(bits = 1)]
    pub long_password: bool,
    #[deku(bits = 4)]
    pub reserved_8_4: u8,
    /// The bank of the page.
    #[layout(summary = "bank", nonzero)]
    pub bank: u8,
    /// How many bytes.
    #[layout(summary = "bytes")]
    pub size: u16,
    /// The module's password, or its lower half.
    #[layout(hex, sensitive = Key)]
    pub password: u32,
    /// The bytes, four to a word.
    #[layout(hex, index = "word", sensitive = Opaque)]
    pub words: [u32; 32],
    /// The upper half of a long password.
    #[layout(hex, sensitive = Key)]
    pub password_high: u32,
}

codes! {
    /// Whether a module could be reached.
    pub enum MlnxModuleStatus: u8 {
        /// It could.
        Success = 0 => "success",
        /// Its memory does not answer.
        NoAnswer = 1 => "no answer",
        /// The device does not know its kind.
        Unsupported = 2 => "unsupported module",
        /// None is plugged in.
        Absent = 3 => "no module",
        /// The device's configuration rules it out.
        NotAllowed = 4 => "module not allowed",
        /// The transfer failed.
        BusError = 9 => "bus error",
        /// It is turned off.
        Disabled = 16 => "module disabled",
    }
}
