//! GeneralInfo as an SMP, whose modifier picks one of four parts.

use super::MlnxCapabilities;
use crate::declare::*;
use crate::ib::nvidia::{MlnxMgirDriver, MlnxMgirFirmware, MlnxMgirHardware};

/// A node's hardware, firmware, software or capabilities.
#[deku_layout(bytes = 64)]
pub struct MlnxSmpGeneralInfo {
    /// The part that the modifier asks for.
    #[layout(summary, holds = PARTS)]
    pub data: Bytes<64>,
}

const PARTS: Choice = Choice::layouts(
    &[
        MlnxMgirHardware::TABLE,
        MlnxMgirFirmware::TABLE,
        MlnxMgirDriver::TABLE,
        MlnxCapabilities::TABLE,
    ],
    |info| match info.modifier().into() {
        MlnxGeneralPart::Hardware => Some(MlnxMgirHardware::TABLE),
        MlnxGeneralPart::Firmware => Some(MlnxMgirFirmware::TABLE),
        MlnxGeneralPart::Software => Some(MlnxMgirDriver::TABLE),
        MlnxGeneralPart::Capabilities => Some(MlnxCapabilities::TABLE),
        MlnxGeneralPart::Other(_) => None,
    },
);

/// Selects a part of GeneralInfo.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct MlnxGeneralInfoModifier {
    /// The part of GeneralInfo.
    #[layout(summary = "")]
    pub part: MlnxGeneralPart,
}

codes! {
    /// A part of GeneralInfo.
    pub enum MlnxGeneralPart: u32 {
        /// The chip.
        Hardware = 0 => "hardware",
        /// Its firmware.
        Firmware = 1 => "firmware",
        /// The driver and the boot ROMs.
        Software = 2 => "software",
        /// The optional features.
        Capabilities = 4 => "capabilities",
    }
}
