//! GeneralInfo as an SMP, whose modifier picks one of four parts.

use super::MlnxCapabilities;
use crate::declare::*;

/// A node's hardware, firmware, software or capabilities.
#[deku_layout(bytes = 64)]
pub struct MlnxSmpGeneralInfo {
    /// The part that the modifier asks for.
    #[layout(summary, holds = PARTS)]
    pub data: Bytes<64>,
}

const PARTS: Choice = Choice::layouts(
    &[
        MlnxHardwareInfo::TABLE,
        MlnxFirmwareInfo::TABLE,
        MlnxSoftwareInfo::TABLE,
        MlnxCapabilities::TABLE,
    ],
    |info| match info.modifier().into() {
        MlnxGeneralPart::Hardware => Some(MlnxHardwareInfo::TABLE),
        MlnxGeneralPart::Firmware => Some(MlnxFirmwareInfo::TABLE),
        MlnxGeneralPart::Software => Some(MlnxSoftwareInfo::TABLE),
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

/// The chip of a device.
#[deku_layout(bytes = 32)]
pub struct MlnxHardwareInfo {
    /// Revision of the chip.
    #[layout(hex)]
    pub hw_revision: u16,
    /// Its PCI device ID.
    #[layout(hex, summary = "device")]
    pub device_id: u16,
    #[deku(bits = 4)]
    pub reserved_4: u8,
    /// Ports that it can have.
    #[deku(bits = 12)]
    pub num_ports: u16,
    /// The process in which it was made.
    #[deku(bits = 5)]
    pub technology: MlnxProcess,
    #[deku(bits = 6)]
    pub reserved_6: u8,
    /// Its nominal core voltage, in units of 50 mV.
    #[deku(bits = 5)]
    pub core_voltage: u8,
    pub reserved_8: u16,
    /// The PCI device ID that it has in recovery mode.
    #[layout(hex)]
    pub recovery_device_id: u16,
    /// Its own adapter is turned off, which leaves a PCIe switch.
    #[deku(bits = 1)]
    pub pci_switch_only: bool,
    /// It runs secure firmware of the kind for development.
    #[deku(bits = 1)]
    pub development: bool,
    #[deku(bits = 1)]
    pub reserved_12: u8,
    /// `asic_number` applies.
    #[deku(bits = 1)]
    pub asic_number_valid: bool,
    /// The system has its optics in the chip's package.
    #[deku(bits = 1)]
    pub co_packaged_optics: bool,
    #[deku(bits = 9)]
    pub reserved_12_rest: u16,
    /// Who controls the modules by default: 0 firmware, 1 software, 2 for a chip with no bus to them.
    #[deku(bits = 2)]
    pub module_control: u8,
    #[deku(bits = 20)]
    pub reserved_14: u32,
    /// 0 for a real chip, and more for an emulation or simulation.
    #[deku(bits = 4)]
    pub chip_type: u8,
    #[deku(bits = 2)]
    pub reserved_17: u8,
    /// Which chip of its system it is.
    #[deku(bits = 6)]
    pub asic_number: u8,
    /// The first MAC address that the factory gave it, or zero.
    pub base_mac: Bytes<6>,
    pub reserved_24: u32,
    /// Seconds since its last reset.
    #[layout(summary)]
    pub uptime: u32,
}

codes! {
    /// The process in which a chip was made.
    pub enum MlnxProcess: u8 {
        /// 40 nm.
        Nm40 = 1 => "40 nm",
        /// 28 nm.
        Nm28 = 2 => "28 nm",
        /// 16 nm.
        Nm16 = 3 => "16 nm",
        /// 7 nm.
        Nm7 = 4 => "7 nm",
        /// 5 nm.
        Nm5 = 5 => "5 nm",
        /// 3 nm.
        Nm3 = 6 => "3 nm",
    }
}

/// The firmware that a device runs.
#[deku_layout(bytes = 64)]
pub struct MlnxFirmwareInfo {
    #[deku(bits = 1)]
    pub reserved_0: u8,
    /// It is secure firmware of the kind for development.
    #[deku(bits = 1)]
    pub development_secure: bool,
    #[deku(bits = 1)]
    pub reserved_0_rest: u8,
    /// Register access can return an error's text.
    #[deku(bits = 1)]
    pub string_tlv: bool,
    /// On an adapter, the same as `development_secure`.
    #[deku(bits = 1)]
    pub development: bool,
    /// It is a build for debugging.
    #[deku(bits = 1)]
    pub debug: bool,
    /// It is signed.
    #[deku(bits = 1)]
    pub signed: bool,
    /// It takes only secure updates.
    #[deku(bits = 1)]
    pub secured: bool,
    /// Major version, on older devices.
    pub old_major: u8,
    /// Minor version, on older devices.
    pub old_minor: u8,
    /// Sub-minor version, on older devices.
    pub old_sub_minor: u8,
    /// Its build.
    #[layout(hex)]
    pub build_id: u32,
    /// Month of its date, in binary-coded decimal.
    #[layout(hex)]
    pub month: u8,
    /// Day of its date, in binary-coded decimal.
    #[layout(hex)]
    pub day: u8,
    /// Year of its date, in binary-coded decimal.
    #[layout(hex)]
    pub year: u16,
    #[deku(bits = 4)]
    pub reserved_12: u8,
    /// Major version of its tuning values for the physical layer.
    #[deku(bits = 4)]
    pub phy_major: u8,
    /// Their minor version.
    #[deku(bits = 4)]
    pub phy_minor: u8,
    /// Their sub-minor version.
    #[deku(bits = 4)]
    pub phy_sub_minor: u8,
    /// Hour and minute of its date, in binary-coded decimal.
    #[layout(hex)]
    pub hour: u16,
    /// Names the board and its firmware configuration.
    #[layout(summary = "PSID")]
    pub psid: Text<16>,
    /// Version of that configuration.
    pub ini_file_version: u32,
    /// Major version.
    #[layout(summary = "version")]
    pub major: u32,
    /// Minor version.
    #[layout(summary = "")]
    pub minor: u32,
    /// Sub-minor version.
    #[layout(summary = "")]
    pub sub_minor: u32,
    /// A bit for each tile of the chip that is off, the highest for tile 0.
    #[layout(hex)]
    pub disabled_tiles: u16,
    /// Rises with each version that cannot be reached by an upgrade in service.
    pub upgrade_generation: u16,
    #[deku(bits = 11)]
    pub reserved_52: u16,
    /// Count in the development fuses.
    #[deku(bits = 5)]
    pub development_counter: u8,
    /// The embedded processor is turned off.
    #[deku(bits = 1)]
    pub embedded_cpu_disabled: bool,
    /// Its PSC is in PDS mode.
    #[deku(bits = 1)]
    pub pds_mode: bool,
    /// The stored firmware can replace this one while in service.
    #[deku(bits = 1)]
    pub can_upgrade_in_service: bool,
    #[deku(bits = 1)]
    pub reserved_54: u8,
    /// The device is in development mode.
    #[deku(bits = 1)]
    pub development_state: bool,
    #[deku(bits = 4)]
    pub reserved_54_rest: u8,
    /// Upper bits of `life_cycle`.
    #[deku(bits = 3)]
    pub life_cycle_high: u8,
    /// Encryption is on.
    #[deku(bits = 1)]
    pub encryption: bool,
    /// Secure boot is on.
    #[deku(bits = 1)]
    pub secure_boot: bool,
    /// Lower bits of the device's stage of life, such as 0 for production or 3 for a return.
    #[deku(bits = 2)]
    pub life_cycle: u8,
    pub reserved_56: Bytes<8>,
}

/// The driver and the boot ROMs of a device.
#[deku_layout(bytes = 32)]
pub struct MlnxSoftwareInfo {
    pub reserved_0: u8,
    /// Major version of the driver.
    #[layout(summary = "driver")]
    pub major: u8,
    /// Its minor version.
    #[layout(summary = "")]
    pub minor: u8,
    /// Its sub-minor version.
    #[layout(summary = "")]
    pub sub_minor: u8,
    /// What each ROM is.
    #[layout(index = "ROM", unused = 0)]
    pub rom_kinds: [MlnxRomKind; 4],
    /// The version of each.
    #[layout(index = "ROM", unused = 0)]
    pub rom_versions: [MlnxRomVersion; 4],
    pub reserved_24: Bytes<8>,
}

/// What a boot ROM is.
#[deku_layout(bytes = 1)]
pub struct MlnxRomKind {
    /// Its processor: 1 AMD64, 2 AArch64, 3 both, 4 IA-32.
    #[deku(bits = 4)]
    pub architecture: u8,
    /// Its kind, such as 1 for FlexBoot or 2 for UEFI.
    #[deku(bits = 4)]
    pub rom_type: u8,
}

/// The version of a boot ROM.
#[deku_layout(bytes = 4)]
pub struct MlnxRomVersion {
    /// Major version.
    pub major: u8,
    /// Minor version.
    pub minor: u8,
    /// Build.
    pub build: u16,
}
