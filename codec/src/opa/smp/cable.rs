//! CableInfo: a window on the memory of a cable's module.

use super::OpaCableInfoModifier;
use crate::declare::*;

/// Up to 64 bytes of the memory of a cable's module.
#[deku_layout(bytes = 64)]
pub struct OpaCableInfo {
    /// The bytes, from the address in the modifier.
    #[layout(holds = WINDOW)]
    pub data: Bytes<64>,
}

const WINDOW: Choice = Choice::layouts(CABLE_LAYOUTS, |cable| {
    let modifier = OpaCableInfoModifier::decode(&cable.modifier().to_be_bytes()).ok()?;
    cable_layout(modifier.address, modifier.length, cable.get(OpaCableInfo::DATA)?)
});

pub(crate) const CABLE_LAYOUTS: &[&Table] = &[OpaQsfp::TABLE, OpaQsfpDd::TABLE];

/// Only a whole window at address 128 starts with the byte that says how it is laid out.
pub(crate) fn cable_layout(address: u16, last: u8, data: Bytes<64>) -> Option<&'static Table> {
    use OpaModuleType::*;
    match (address, last, OpaModuleType::from(data.0[0])) {
        (128, 63, Qsfp | QsfpPlus | Qsfp28) => Some(OpaQsfp::TABLE),
        (128, 63, QsfpDd) => Some(OpaQsfpDd::TABLE),
        _ => None,
    }
}

codes! {
    /// Form of a cable's module.
    pub enum OpaModuleType: u8 {
        /// QSFP.
        Qsfp = 0x0c => "QSFP",
        /// QSFP+.
        QsfpPlus = 0x0d => "QSFP+",
        /// QSFP28.
        Qsfp28 = 0x11 => "QSFP28",
        /// Double-density QSFP.
        QsfpDd = 0x18 => "QSFP-DD",
    }
}

codes! {
    /// Technology of a cable.
    pub enum OpaTransmitter: u8 {
        /// Optical.
        Vcsel850 = 0 => "850 nm VCSEL",
        /// Optical.
        Vcsel1310 = 1 => "1310 nm VCSEL",
        /// Optical.
        Vcsel1550 = 2 => "1550 nm VCSEL",
        /// Optical.
        Fp1310 = 3 => "1310 nm FP",
        /// Optical.
        Dfb1310 = 4 => "1310 nm DFB",
        /// Optical.
        Dfb1550 = 5 => "1550 nm DFB",
        /// Optical.
        Eml1310 = 6 => "1310 nm EML",
        /// Optical.
        Eml1550 = 7 => "1550 nm EML",
        /// None of the others.
        Undefined = 8,
        /// Optical.
        Dfb1490 = 9 => "1490 nm DFB",
        /// Not equalised.
        Copper = 10 => "passive copper",
        /// Passive equalisers.
        CopperEqualized = 11 => "equalised passive copper",
        /// Limiting equalisers at both ends.
        CopperLimitingBoth = 12 => "active copper, both ends",
        /// A limiting equaliser at the far end.
        CopperLimitingFar = 13 => "active copper, far end",
        /// A limiting equaliser at the near end.
        CopperLimitingNear = 14 => "active copper, near end",
        /// Linear equalisers.
        CopperLinear = 15 => "linear active copper",
    }
}

/// Identity of a QSFP cable: bytes 128 to 191 of its memory, laid out by SFF-8636.
#[deku_layout(bytes = 64)]
pub struct OpaQsfp {
    /// Form of the module.
    #[layout(summary = "")]
    pub identifier: OpaModuleType,
    /// Power class and clock recovery.
    #[layout(hex)]
    pub extended_identifier: u8,
    /// Kind of connector.
    #[layout(hex)]
    pub connector: u8,
    /// Standards that the cable meets.
    #[layout(harmless)]
    pub compliance: Bytes<8>,
    /// Line code.
    pub encoding: u8,
    /// Nominal rate in units of 100 Mb/s, or 255 for more than that can say.
    pub bit_rate: u8,
    /// Support for rate selection.
    #[layout(hex)]
    pub extended_rate_compliance: u8,
    /// Reach on single-mode fibre, in km.
    pub length_smf: u8,
    /// Reach on OM3 fibre, in units of 2 m.
    pub length_om3: u8,
    /// Reach on OM2 fibre, in metres.
    pub length_om2: u8,
    /// Reach on OM1 fibre, in metres.
    pub length_om1: u8,
    /// Length of the cable in metres, or reach on OM4 fibre in units of 2 m.
    pub length: u8,
    /// Technology of the cable.
    #[deku(bits = 4)]
    #[layout(summary = "")]
    pub transmitter: OpaTransmitter,
    /// Other properties of the transmitter.
    #[deku(bits = 4)]
    #[layout(hex)]
    pub device_technology: u8,
    /// The maker.
    #[layout(summary = "")]
    pub vendor_name: Text<16>,
    /// Extended module codes.
    #[layout(hex)]
    pub extended_module: u8,
    /// The maker's OUI.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub vendor_oui: u32,
    /// The maker's part number.
    #[layout(summary = "")]
    pub part_number: Text<16>,
    /// The part's revision.
    pub revision: Text<2>,
    /// Wavelength in units of 0.05 nm, or a copper cable's attenuation.
    #[layout(harmless)]
    pub wavelength: Bytes<2>,
    /// Tolerance of the wavelength in units of 0.005 nm.
    #[layout(harmless)]
    pub wavelength_tolerance: Bytes<2>,
    /// Highest case temperature in °C.
    pub max_case_temperature: u8,
    /// Checksum of the bytes before it.
    #[layout(hex)]
    pub checksum: u8,
}

/// Identity of a QSFP-DD cable: bytes 128 to 189 of its memory.
#[deku_layout(bytes = 62)]
pub struct OpaQsfpDd {
    /// Form of the module.
    #[layout(summary = "")]
    pub identifier: OpaModuleType,
    /// The maker.
    #[layout(summary = "")]
    pub vendor_name: Text<16>,
    /// The maker's OUI.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub vendor_oui: u32,
    /// The maker's part number.
    #[layout(summary = "")]
    pub part_number: Text<16>,
    /// The part's revision.
    pub revision: Text<2>,
    /// The maker's serial number.
    pub serial_number: Text<16>,
    /// Date of manufacture and lot.
    pub date_code: Text<8>,
}
