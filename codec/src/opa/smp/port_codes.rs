//! Codes and flags of PortInfo.

use crate::declare::*;

codes! {
    /// Physical state of a port.
    pub enum OpaPortPhysicalState: u8 {
        /// In a Set, leaves the state as it is.
        NoChange = 0,
        /// The port is silent until it hears a neighbour.
        Sleep = 1,
        /// The port is looking for a neighbour.
        Polling = 2,
        /// The port is switched off.
        Disabled = 3,
        /// The two ends are agreeing on the link.
        PortConfigurationTraining = 4,
        /// The link works.
        LinkUp = 5,
        /// The link is retraining after an error.
        LinkErrorRecovery = 6,
        /// The port cannot start a link, for the offline reason given.
        Offline = 9,
        /// The port is being tested.
        Test = 11,
    }
}

codes! {
    /// What a port is wired to, which decides the format of its CableInfo.
    pub enum OpaPortType: u8 {
        /// Not known.
        Unspecified = 0,
        /// Nothing.
        Disconnected = 1,
        /// The backplane of a director switch.
        Fixed = 2,
        /// The backplane of a blade system.
        Variable = 3,
        /// A QSFP cage.
        Standard = 4,
        /// A silicon photonics module.
        SiliconPhotonics = 5,
    }
}

codes! {
    /// Kind of node at the other end of a link.
    pub enum OpaNeighborType: u8 {
        /// A host's adapter, which is not trusted.
        Hfi = 0 => "HFI",
        /// A switch, which is trusted.
        Switch = 1,
    }
}

flags! {
    /// Protocols of a link.
    pub struct OpaLinkModes: u8 {
        /// Omni-Path.
        OMNI_PATH = 2 => "OmniPath",
    }
}

flags! {
    /// CRCs of link transfer packets.
    pub struct OpaCrcModes: u8 {
        /// 14 bits.
        CRC14 = 0 => "14-bit",
        /// 16 bits.
        CRC16 = 1 => "16-bit",
        /// 48 bits.
        CRC48 = 2 => "48-bit",
        /// 12 or 16 bits on each lane.
        PER_LANE = 3 => "PerLane",
    }
}

flags! {
    /// Optional behaviour of a port.
    pub struct OpaPortModes: u16 {
        /// Traps and SA and PA queries use 16B packets.
        TRAP_QUERY_16B = 1 => "16BTrapQuery",
        /// VL markers are in use.
        VL_MARKER = 4 => "VLMarker",
        /// Packets go straight to one egress port.
        PASS_THROUGH = 5 => "PassThrough",
        /// The step to the Active state is optimised.
        ACTIVE_OPTIMIZE = 6 => "ActiveOptimize",
    }
}

flags! {
    /// Formats of link header.
    pub struct OpaPacketFormats: u16 {
        /// 8 bytes.
        FORMAT_8B = 0 => "8B",
        /// 9 bytes, shaped like InfiniBand's.
        FORMAT_9B = 1 => "9B",
        /// 10 bytes.
        FORMAT_10B = 2 => "10B",
        /// 16 bytes, with 24-bit LIDs.
        FORMAT_16B = 3 => "16B",
    }
}

flags! {
    /// The capabilities that an Omni-Path port shares with InfiniBand.
    pub struct OpaPortCapabilities: u32 {
        /// A subnet manager runs on the port.
        IS_SM = 1 => "IsSM",
        /// Migrates connections to another path.
        AUTOMATIC_MIGRATION = 5 => "AutomaticMigration",
        /// Has a connection manager.
        COMMUNICATION_MANAGEMENT = 16 => "CommunicationManagement",
        /// Has a device management agent.
        DEVICE_MANAGEMENT = 19 => "DeviceManagement",
        /// Has agents for vendor classes.
        VENDOR_CLASS = 20 => "VendorClass",
        /// Sends trap 144 when its capabilities change.
        CAPABILITY_MASK_NOTICE = 22 => "CapabilityMaskNotice",
    }
}

flags! {
    /// The capabilities particular to Omni-Path. A switch's port 0 speaks for all its ports.
    pub struct OpaPortCapabilities3: u16 {
        /// Has the SC-to-VLr table.
        VLR = 0 => "VLr",
        /// Supports VL markers.
        VL_MARKER = 1 => "VLMarker",
        /// Groups of VLs can share buffer space.
        SHARED_GROUP_SPACE = 2 => "SharedGroupSpace",
        /// VLs can share buffer space.
        SHARED_SPACE = 3 => "SharedSpace",
        /// Can pass packets straight to one egress port.
        PASS_THROUGH = 4 => "PassThrough",
        /// The multicast and collective LID ranges can be set.
        ADDR_RANGE_CONFIG = 5 => "AddrRangeConfig",
        /// The SC-to-VLt table can change while the link is in use.
        ASYNC_SC_TO_VL = 6 => "AsyncSCtoVL",
        /// Can snoop packets.
        SNOOP = 7 => "Snoop",
        /// Schedules VLs by itself rather than by the arbitration tables.
        AUTOMATIC_VL_SCHEDULING = 9 => "AutomaticVLScheduling",
        /// The highest LID can be set.
        MAX_LID = 12 => "MaxLID",
    }
}
