//! The optional attributes and features that a node of NVIDIA's has.

use crate::declare::*;

/// A mask of 128 capabilities. Its first word has bits 0 to 31.
#[deku_layout(bytes = 16)]
pub struct MlnxCapabilities {
    /// Bits 0 to 31.
    #[layout(summary = "")]
    pub mask0: MlnxCapabilities0,
    /// Bits 32 to 63.
    #[layout(summary = "", nonzero)]
    pub mask1: MlnxCapabilities1,
    /// Bits 64 to 95.
    #[layout(summary = "", nonzero)]
    pub mask2: MlnxCapabilities2,
    /// Bits 96 to 127, of which no open source names any.
    #[layout(hex)]
    pub mask3: u32,
}

flags! {
    /// Capabilities 0 to 31.
    pub struct MlnxCapabilities0: u32 {
        /// Private forwarding tables.
        PRIVATE_LFT = 0 => "PrivateLFT",
        /// Adaptive routing.
        ADAPTIVE_ROUTING = 1 => "AdaptiveRouting",
        /// The revised form of adaptive routing.
        ADAPTIVE_ROUTING_REVISION = 2 => "AdaptiveRoutingRev",
        /// Mirroring of a port to another node.
        REMOTE_MIRRORING = 3 => "RemoteMirroring",
        /// Reading its temperature.
        TEMPERATURE = 4 => "TemperatureSensing",
        /// Access to configuration space.
        CONFIG_SPACE = 5 => "ConfigSpaceAccess",
        /// Reading its cables' memory.
        CABLE_INFO = 6 => "CableInfo",
        /// Reading a signal's eye opening with SMPs.
        EYE_OPENING = 7 => "EyeOpening",
        /// Lanes that may drop packets.
        LOSSY_VLS = 8 => "LossyVL",
        /// ExtendedPortInfo.
        EXTENDED_PORT_INFO = 9 => "ExtendedPortInfo",
        /// Access to registers.
        REGISTER_ACCESS = 10 => "RegisterAccess",
        /// Communication between processes.
        INTER_PROCESS = 11 => "InterProcess",
        /// Choosing a private table by port and service level.
        SL_TO_PRIVATE_LFT = 12 => "PortSLToPrivateLFT",
        /// ExtendedNodeInfo.
        EXTENDED_NODE_INFO = 13 => "ExtendedNodeInfo",
        /// It is a subordinate virtual switch.
        SUBORDINATE_SWITCH = 14 => "SubordinateVirtualSwitch",
        /// Virtual ports.
        VIRTUALIZATION = 15 => "Virtualization",
        /// Advanced modes of retransmission and error correction.
        ADVANCED_MODES = 16 => "AdvancedModes",
        /// A SHARP aggregation node.
        SHARP = 18,
        /// Rate limits by service level.
        SL_RATE_LIMIT = 24 => "SLRateLimit",
        /// The same for virtual ports.
        VPORT_RATE_LIMIT = 25 => "VPortRateLimit",
        /// Packets out of order, set for the whole port.
        OUT_OF_ORDER = 30 => "GlobalOutOfOrder",
    }
}

flags! {
    /// Capabilities 32 to 63.
    pub struct MlnxCapabilities1: u32 {
        /// NVIDIA's congestion control.
        CONGESTION_CONTROL = 12 => "CongestionControl",
        /// Adaptive timeouts.
        ADAPTIVE_TIMEOUT = 13 => "AdaptiveTimeout",
        /// Router LIDs.
        ROUTER_LID = 16 => "RouterLID",
        /// A forwarding table that is split by plane.
        LFT_SPLIT = 17 => "LFTSplit",
        /// Quality of service by lane.
        QOS_CONFIG_VL = 19 => "QosConfigVL",
        /// Fast recovery of links.
        FAST_RECOVERY = 20 => "FastRecovery",
        /// The credit watchdog.
        CREDIT_WATCHDOG = 21 => "CreditWatchdog",
        /// Management of NVLink's reductions.
        NVLINK_REDUCTION = 23 => "NVLinkReduction",
        /// Rail filters.
        RAIL_FILTER = 24 => "RailFilter",
        /// NVLink's hash-based forwarding.
        NVLINK_HASHING = 25 => "NVLinkHBF",
        /// Containing and draining a port's traffic.
        CONTAIN_AND_DRAIN = 27 => "ContainAndDrain",
        /// Thresholds for bit error rates.
        BER_CONFIG = 29 => "BERConfig",
        /// Weights for the lanes' buffers.
        VL_BUFFER_WEIGHT = 31 => "VLBufferWeight",
    }
}

flags! {
    /// Capabilities 64 to 95.
    pub struct MlnxCapabilities2: u32 {
        /// Plane filters at end ports.
        PLANE_FILTER = 0 => "EndPortPlaneFilter",
        /// The bandwidth settings of ExtendedPortInfo.
        BANDWIDTH_UTILIZATION = 2 => "BandwidthUtilization",
        /// ExtendedSwitchInfo.
        EXTENDED_SWITCH_INFO = 3 => "ExtendedSwitchInfo",
        /// FabricManagerInfo.
        FABRIC_MANAGER_INFO = 4 => "FabricManagerInfo",
        /// ChassisInfo.
        CHASSIS_INFO = 8 => "ChassisInfo",
        /// Upgrades while in service.
        UPGRADE_IN_SERVICE = 10 => "ISSU",
        /// Policies for port recovery.
        PORT_RECOVERY = 12 => "PortRecoveryPolicy",
        /// The port state that NVLink's manager sets.
        ADMIN_STATE = 13 => "NMXAdminState",
        /// Links that train again by themselves.
        LINK_AUTO_RETRAIN = 17 => "LinkAutoRetrain",
    }
}
