//! The registers that say what a device is, and what it runs.

use crate::declare::*;
use crate::ib::smp::CapabilityMask;

/// MGIR: a device's hardware, firmware and driver.
#[deku_layout(bytes = 156, min_bytes = 32, name = "mgir")]
pub struct MlnxMgir {
    /// The hardware.
    #[layout(summary)]
    pub hardware: MlnxMgirHardware,
    /// The firmware.
    #[layout(summary)]
    pub firmware: MlnxMgirFirmware,
    /// The driver.
    pub driver: MlnxMgirDriver,
    /// The branch that a development firmware was built from.
    pub branch: Text<28>,
}

/// A device's hardware.
#[deku_layout(bytes = 32)]
pub struct MlnxMgirHardware {
    /// The chip's revision.
    #[layout(hex)]
    pub revision: u16,
    /// Its PCI device ID.
    #[layout(hex, summary = "device", nonzero)]
    pub device_id: u16,
    #[deku(bits = 4)]
    pub reserved_4: u8,
    /// Its ports.
    #[deku(bits = 12)]
    pub num_ports: u16,
    /// The process that it was made in, coded.
    #[deku(bits = 5)]
    pub technology: u8,
    #[deku(bits = 6)]
    pub reserved_6: u8,
    /// Its nominal core voltage, coded.
    #[deku(bits = 5)]
    pub core_voltage: u8,
    pub reserved_8: u16,
    /// Its PCI device ID in recovery mode.
    #[layout(hex)]
    pub recovery_device_id: u16,
    pub reserved_12: Bytes<6>,
    /// The first MAC address that its maker gave it.
    #[deku(bits = 48)]
    #[layout(hex, sensitive = Opaque)]
    pub base_mac: u64,
    pub reserved_24: u32,
    /// Seconds since its last reset.
    #[layout(summary = "up", nonzero)]
    pub uptime: u32,
}

/// A device's firmware. Dates are written in hexadecimal digits, so 0x1743 is 17:43.
#[deku_layout(bytes = 64)]
pub struct MlnxMgirFirmware {
    #[deku(bits = 3)]
    pub reserved_0: u8,
    /// It can give the reason for a refusal as text.
    #[deku(bits = 1)]
    pub has_error_text: bool,
    /// It is a development build.
    #[deku(bits = 1)]
    pub development: bool,
    /// It is a debug build.
    #[deku(bits = 1)]
    pub debug: bool,
    /// It is signed.
    #[deku(bits = 1)]
    pub signed: bool,
    /// It takes only secure updates.
    #[deku(bits = 1)]
    pub secured: bool,
    /// The major version in 8 bits. Newer devices give 0.
    pub short_major: u8,
    /// The minor version likewise.
    pub short_minor: u8,
    /// The sub-minor version likewise.
    pub short_sub_minor: u8,
    /// The build.
    pub build_id: u32,
    /// The month in which it was installed.
    #[layout(hex)]
    pub month: u8,
    /// The day.
    #[layout(hex)]
    pub day: u8,
    /// The year.
    #[layout(hex)]
    pub year: u16,
    pub reserved_12: u16,
    /// The time of day.
    #[layout(hex)]
    pub time: u16,
    /// The ID of its parameter set, which tells the model of the board.
    #[layout(summary = "", nonzero)]
    pub psid: Text<16>,
    /// The version of its configuration file.
    pub ini_version: u32,
    /// The major version.
    #[layout(summary = "firmware", nonzero)]
    pub major: u32,
    /// The minor version.
    #[layout(summary = "minor", nonzero)]
    pub minor: u32,
    /// The sub-minor version.
    #[layout(summary = "sub-minor", nonzero)]
    pub sub_minor: u32,
    /// A bit for each tile of the chip that is off.
    #[layout(hex)]
    pub disabled_tiles: u16,
    /// Rises with each version that cannot be installed while the switch runs.
    pub upgrade_generation: u16,
    #[deku(bits = 28)]
    pub reserved_52: u32,
    /// Encryption is on.
    #[deku(bits = 1)]
    pub encrypted: bool,
    /// Secure boot is on.
    #[deku(bits = 1)]
    pub secure_boot: bool,
    /// The low bits of the chip's stage of life.
    #[deku(bits = 2)]
    pub life_cycle: u8,
    pub reserved_56: Bytes<8>,
}

/// The driver that runs a device, and its boot ROMs.
#[deku_layout(bytes = 32)]
pub struct MlnxMgirDriver {
    pub reserved_0: u8,
    /// The major version.
    pub major: u8,
    /// The minor version.
    pub minor: u8,
    /// The sub-minor version.
    pub sub_minor: u8,
    /// Each ROM's processor in the upper digit, and its type in the lower.
    #[layout(hex, index = "ROM")]
    pub rom_kinds: [u8; 4],
    /// Each ROM's major and minor version in a byte each, then its build.
    #[layout(hex, index = "ROM")]
    pub rom_versions: [u32; 4],
    pub reserved_24: Bytes<8>,
}

/// MSGI: what is on a switch's label.
#[deku_layout(bytes = 128, min_bytes = 24, name = "msgi")]
pub struct MlnxMsgi {
    /// Its serial number.
    #[layout(summary = "serial", nonzero)]
    pub serial_number: Text<24>,
    pub reserved_24: Bytes<8>,
    /// Its part number.
    #[layout(summary = "part", nonzero)]
    pub part_number: Text<20>,
    pub reserved_52: u32,
    /// Its revision.
    pub revision: Text<4>,
    pub reserved_60: u32,
    /// The product's name.
    #[layout(summary = "", nonzero)]
    pub product_name: Text<64>,
}

/// SPZR: how a switch presents itself to the subnet.
#[deku_layout(bytes = 112, min_bytes = 32, name = "spzr")]
pub struct MlnxSpzr {
    /// The partition of the switch.
    pub swid: u8,
    #[deku(bits = 6)]
    pub reserved_1: u8,
    /// A router is meant, not a partition.
    #[deku(bits = 1)]
    pub is_router: bool,
    /// A write changes `capability_mask2`.
    #[deku(bits = 1)]
    pub sets_capability_mask2: bool,
    /// A write changes `description`.
    #[deku(bits = 1)]
    pub sets_description: bool,
    /// A write changes `enhanced_port0`.
    #[deku(bits = 1)]
    pub sets_enhanced_port0: bool,
    /// A write changes `capability_mask`.
    #[deku(bits = 1)]
    pub sets_capability_mask: bool,
    /// A write changes the key for vendor MADs.
    #[deku(bits = 1)]
    pub sets_vendor_key: bool,
    /// A write changes `partition_cap`.
    #[deku(bits = 1)]
    pub sets_partition_cap: bool,
    /// A write changes `system_image_guid`.
    #[deku(bits = 1)]
    pub sets_system_image_guid: bool,
    /// A write changes `node_guid`.
    #[deku(bits = 1)]
    pub sets_node_guid: bool,
    /// A write changes `port_guid`.
    #[deku(bits = 1)]
    pub sets_port_guid: bool,
    #[deku(bits = 6)]
    pub reserved_3: u8,
    /// Port 0 is an enhanced one.
    #[deku(bits = 1)]
    pub enhanced_port0: bool,
    #[deku(bits = 1)]
    pub reserved_3_7: u8,
    /// The capabilities of port 0.
    pub capability_mask: CapabilityMask,
    /// GUID of the system.
    pub system_image_guid: Guid,
    /// GUID of port 0.
    pub port_guid: Guid,
    /// GUID of the node.
    #[layout(summary = "GUID", nonzero)]
    pub node_guid: Guid,
    pub reserved_32: Bytes<8>,
    /// The further capabilities of port 0.
    #[layout(hex)]
    pub capability_mask2: u32,
    /// Entries in its P_Key table.
    pub partition_cap: u16,
    pub reserved_46: u16,
    /// The node's description.
    #[layout(summary = "", nonzero)]
    pub description: Text<64>,
}
