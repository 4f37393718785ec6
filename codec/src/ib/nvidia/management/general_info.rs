//! Hardware and firmware versions of a Mellanox device.

use core::ops::RangeInclusive;

use crate::declare::*;

/// Hardware and firmware versions of a Mellanox device.
#[deku_layout(bytes = 128, min_bytes = 100)]
pub struct MlnxGeneralInfo {
    /// Revision of the hardware.
    #[layout(hex)]
    pub hw_revision: u16,
    /// Mellanox's number for the device.
    #[layout(hex, summary = "device")]
    pub device_id: u16,
    pub reserved_4: Bytes<24>,
    /// Time since the device started.
    pub uptime: u32,
    pub reserved_32: u8,
    /// Major version of the firmware, on older devices.
    pub fw_major: u8,
    /// Minor version of the firmware, on older devices.
    pub fw_minor: u8,
    /// Sub-minor version of the firmware, on older devices.
    pub fw_sub_minor: u8,
    /// Build of the firmware.
    #[layout(hex)]
    pub fw_build_id: u32,
    /// Month of the build, in binary-coded decimal.
    #[layout(hex)]
    pub fw_month: u8,
    /// Day of the build, in binary-coded decimal.
    #[layout(hex)]
    pub fw_day: u8,
    /// Year of the build, in binary-coded decimal.
    #[layout(hex)]
    pub fw_year: u16,
    pub reserved_44: u16,
    /// Time of day of the build.
    #[layout(hex)]
    pub fw_hour: u16,
    /// Names the board and its firmware configuration.
    #[layout(summary = "PSID")]
    pub psid: Text<16>,
    /// Version of that configuration.
    pub ini_file_version: u32,
    /// More versions, laid out according to the device.
    #[layout(holds = VERSIONS)]
    pub versions: Bytes<60>,
}

const VERSIONS: Choice =
    Choice::layouts(&[MlnxExtendedVersions::TABLE, MlnxSoftwareVersion::TABLE], |info| {
        let device = info.get(MlnxGeneralInfo::DEVICE_ID)?;
        let extended = EXTENDED_DEVICES.iter().any(|ids| ids.contains(&device));
        Some(if extended { MlnxExtendedVersions::TABLE } else { MlnxSoftwareVersion::TABLE })
    });

/// Devices for which `vendstat` reads the extended firmware version.
const EXTENDED_DEVICES: &[RangeInclusive<u16>] = &[
    0x01b3..=0x01b3, // InfiniScale IV
    0x0245..=0x0245, // SwitchX
    0x1003..=0x101b, // ConnectX
    0xa2d2..=0xa2d2, // BlueField
    0xc738..=0xc73b, // SwitchX
    0xcb20..=0xcb20, // Switch-IB
    0xcf08..=0xcf08, // Switch-IB 2
    0xd2f0..=0xd2f0, // Quantum
    // Bull's boards with the same chips
    0x1b02..=0x1b02,
    0x1b33..=0x1b33,
    0x1b40..=0x1b41,
    0x1b50..=0x1b50,
    0x1b60..=0x1b61,
    0x1b73..=0x1b73,
    0x1b83..=0x1b83,
    0x1b93..=0x1b94,
    0x1ba0..=0x1ba0,
    0x1bb4..=0x1bb5,
    0x1bc4..=0x1bc6,
    0x1bd0..=0x1bd5,
    0x1bf0..=0x1bf0,
];

/// Firmware and software versions of a newer Mellanox device.
#[deku_layout(bytes = 32)]
pub struct MlnxExtendedVersions {
    /// Major version of the firmware.
    #[layout(summary = "firmware")]
    pub fw_major: u32,
    /// Minor version of the firmware.
    #[layout(summary = "")]
    pub fw_minor: u32,
    /// Sub-minor version of the firmware.
    #[layout(summary = "")]
    pub fw_sub_minor: u32,
    pub reserved_12: Bytes<16>,
    /// Version of the software.
    pub software: MlnxSoftwareVersion,
}

/// Version of the software on a Mellanox device.
#[deku_layout(bytes = 4)]
pub struct MlnxSoftwareVersion {
    pub reserved_0: u8,
    /// Major version.
    pub major: u8,
    /// Minor version.
    pub minor: u8,
    /// Sub-minor version.
    pub sub_minor: u8,
}
