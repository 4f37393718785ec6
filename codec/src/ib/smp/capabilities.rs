//! What a port supports.

use crate::declare::*;

flags! {
    /// Capabilities of a port, as they are on the wire. The verbs interface gives bit 26 another
    /// meaning.
    pub struct CapabilityMask: u32 {
        /// A subnet manager runs on the port.
        SM = 1 => "IsSM",
        /// Keeps a queue of notices.
        NOTICE = 2 => "IsNoticeSupported",
        /// Sends traps.
        TRAP = 3 => "IsTrapSupported",
        /// Has the optional inter-packet delays.
        OPTIONAL_IPD = 4 => "IsOptionalIPDSupported",
        /// Fails over to an alternate path.
        AUTOMATIC_MIGRATION = 5 => "IsAutomaticMigrationSupported",
        /// Has an SL-to-VL table.
        SL_MAPPING = 6 => "IsSLMappingSupported",
        /// Keeps its M_Key without power.
        M_KEY_NVRAM = 7 => "IsMKeyNVRAM",
        /// Keeps its P_Keys without power.
        P_KEY_NVRAM = 8 => "IsPKeyNVRAM",
        /// Has LedInfo.
        LED_INFO = 9 => "IsLEDInfoSupported",
        /// The port's subnet manager is turned off.
        SM_DISABLED = 10 => "IsSMDisabled",
        /// Has a system image GUID.
        SYSTEM_IMAGE_GUID = 11 => "IsSystemImageGUIDSupported",
        /// Sends trap 259.
        P_KEY_SWITCH_EXTERNAL_PORT_TRAP = 12 => "IsPKeySwitchExternalPortTrapSupported",
        /// Has CableInfo.
        CABLE_INFO = 13 => "IsCableInfoSupported",
        /// Has the fields for speeds above QDR.
        EXTENDED_SPEEDS = 14 => "IsExtendedSpeedsSupported",
        /// Has the second capability mask.
        CAPABILITY_MASK2 = 15 => "IsCapabilityMask2Supported",
        /// Has a connection manager.
        COMMUNICATION_MANAGEMENT = 16 => "IsCommunicationManagementSupported",
        /// Has an SNMP tunnelling agent.
        SNMP_TUNNELING = 17 => "IsSNMPTunnelingSupported",
        /// Has InitType and its reply.
        REINIT = 18 => "IsReinitSupported",
        /// Has a device management agent.
        DEVICE_MANAGEMENT = 19 => "IsDeviceManagementSupported",
        /// Has an agent for a vendor class.
        VENDOR_CLASS = 20 => "IsVendorClassSupported",
        /// Gives the directed route in trap 256.
        DR_NOTICE = 21 => "IsDRNoticeSupported",
        /// Sends trap 144 when this mask changes.
        CAPABILITY_MASK_NOTICE = 22 => "IsCapabilityMaskNoticeSupported",
        /// Has a boot management agent.
        BOOT_MANAGEMENT = 23 => "IsBootManagementSupported",
        /// Measures the link's round trip.
        LINK_ROUND_TRIP_LATENCY = 24 => "IsLinkRoundTripLatencySupported",
        /// Obeys ClientReregister.
        CLIENT_REREGISTRATION = 25 => "IsClientReregistrationSupported",
        /// Sends trap 144 for other changes too.
        OTHER_LOCAL_CHANGES_NOTICE = 26 => "IsOtherLocalChangesNoticeSupported",
        /// Has LinkSpeedWidthPairsTable.
        LINK_SPEED_WIDTH_PAIRS_TABLE = 27 => "IsLinkSpeedWidthPairsTableSupported",
        /// Has VendorSpecificMadsTable.
        VENDOR_SPECIFIC_MADS_TABLE = 28 => "IsVendorSpecificMadsTableSupported",
        /// Can suppress traps about the P_Key of multicast packets.
        MULTICAST_P_KEY_TRAP_SUPPRESSION = 29 => "IsMulticastPKeyTrapSuppressionSupported",
        /// Obeys SwitchInfo's MulticastFDBTop.
        MULTICAST_FDB_TOP = 30 => "IsMulticastFDBTopSupported",
        /// Has HierarchyInfo.
        HIERARCHY_INFO = 31 => "IsHierarchyInfoSupported",
    }
}

flags! {
    /// Further capabilities of a port.
    pub struct CapabilityMask2: u16 {
        /// Accepts a Set of NodeDescription.
        SET_NODE_DESCRIPTION = 0 => "IsSetNodeDescriptionSupported",
        /// Has PortInfoExtended.
        PORT_INFO_EXTENDED = 1 => "IsPortInfoExtendedSupported",
        /// Has virtual ports.
        VIRTUALIZATION = 2 => "IsVirtualizationSupported",
        /// Has SwitchPortStateTable.
        SWITCH_PORT_STATE_TABLE = 3 => "IsSwitchPortStateTableSupported",
        /// Knows links of two lanes.
        LINK_WIDTH_2X = 4 => "IsLinkWidth2XSupported",
        /// Knows HDR.
        LINK_SPEED_HDR = 5 => "IsLinkSpeedHDRSupported",
        /// Has the extended M_Key protection.
        M_KEY_PROTECT_BITS_EXT = 6 => "IsMKeyProtectBitsExtSupported",
        /// Sends the enhanced form of trap 128.
        ENHANCED_TRAP_128 = 7 => "IsEnhancedTrap128Supported",
        /// Has a top for its P_Key table.
        PARTITION_TOP = 8 => "IsPartitionTopSupported",
        /// Has the enhanced arbiter.
        ENHANCED_QOS_ARBITER = 9 => "IsEnhancedQoSArbiterSupported",
        /// Knows NDR.
        LINK_SPEED_NDR = 10 => "IsLinkSpeedNDRSupported",
        /// Has the fields for speeds above NDR.
        EXTENDED_SPEEDS2 = 11 => "IsExtendedSpeeds2Supported",
        /// Knows XDR.
        LINK_SPEED_XDR = 12 => "IsLinkSpeedXDRSupported",
    }
}
