//! ClassPortInfo, whose capability bits each class defines for itself.

use crate::declare::*;

flags! {
    /// What an agent of any class can do.
    pub struct OpaClassCapabilities: u16 {
        /// Sends traps.
        TRAP = 0 => "Trap",
        /// Answers Get and Set of Notice.
        NOTICE = 1 => "Notice",
        /// The second mask is in use.
        CAPABILITY_MASK2 = 2 => "CapabilityMask2",
    }
}

flags! {
    /// What the SA can do.
    pub struct OpaSaCapabilities: u16 {
        /// Sends traps.
        TRAP = 0 => "Trap",
        /// Answers Get and Set of Notice.
        NOTICE = 1 => "Notice",
        /// The second mask is in use.
        CAPABILITY_MASK2 = 2 => "CapabilityMask2",
        /// Manages multicast groups.
        MULTICAST = 9 => "Multicast",
        /// Answers MultiPathRecord queries.
        MULTIPATH = 10 => "MultiPath",
        /// Matches PortInfoRecords on single capability bits.
        PORT_INFO_MASK_MATCH = 13 => "PortInfoMaskMatch",
        /// Offers partition services.
        PARTITION_SERVICES = 15 => "PartitionServices",
    }
}

flags! {
    /// What else the SA can do.
    pub struct OpaSaCapabilities2: u32 {
        /// Takes quality of service into account.
        QOS = 1 => "QoS",
        /// Supports the top of the multicast forwarding table.
        MULTICAST_FDB_TOP = 3 => "MulticastFDBTop",
        /// Returns the whole of PortInfo.
        FULL_PORT_INFO = 6 => "FullPortInfo",
        /// Knows the extended link speeds.
        EXTENDED_SPEEDS = 7 => "ExtendedSpeeds",
        /// Accepts send-only full members of multicast groups.
        SEND_ONLY_FULL_MEMBER = 12 => "SendOnlyFullMember",
        /// Serves the device group and device tree records.
        DEVICE_GROUPS = 24 => "DeviceGroups",
        /// Serves SwitchCostRecord.
        SWITCH_COST = 25 => "SwitchCost",
    }
}

flags! {
    /// What the PA can do.
    pub struct OpaPaCapabilities: u16 {
        /// Sends traps.
        TRAP = 0 => "Trap",
        /// Answers Get and Set of Notice.
        NOTICE = 1 => "Notice",
        /// The second mask is in use.
        CAPABILITY_MASK2 = 2 => "CapabilityMask2",
        /// Finds an image by its time.
        ABSOLUTE_TIME = 8 => "AbsoluteTime",
        /// Knows the extended focus types and FocusPortsMultiSelect.
        EXTENDED_FOCUS = 10 => "ExtendedFocus",
        /// Serves GroupNodeInfo and GroupLinkInfo.
        TOPOLOGY_INFO = 11 => "TopologyInfo",
        /// Knows the focus types of virtual fabrics.
        VF_FOCUS = 12 => "VFFocus",
        /// Lists the groups and virtual fabrics of a given image.
        IMAGE_LISTS = 13 => "ImageLists",
    }
}

macro_rules! class_port_info {
    ($(#[$doc:meta])* $name:ident, $mask:ident, $mask2:ident) => {
        $(#[$doc])*
        #[deku_layout(bytes = 80, name = "opa_class_port_info")]
        pub struct $name {
            /// Highest base version that the agent knows.
            pub base_version: u8,
            /// Highest class version that the agent knows.
            pub class_version: u8,
            /// What the agent can do.
            #[layout(summary = "", nonzero)]
            pub capability_mask: $mask,
            /// What else the agent can do.
            #[deku(bits = 27)]
            pub capability_mask2: $mask2,
            /// Longest time that the agent takes to answer.
            #[deku(bits = 5)]
            pub resp_time_value: Timeout,
            /// GID to send requests to instead. Omni-Path devices do not redirect.
            pub redirect_gid: Gid,
            /// Traffic class for redirected requests.
            pub redirect_tc: u8,
            #[deku(bits = 4)]
            pub reserved_25: u8,
            /// Flow label for redirected requests.
            #[deku(bits = 20)]
            pub redirect_fl: u32,
            /// LID to send requests to instead.
            pub redirect_lid: OpaLid,
            /// SL for redirected requests.
            #[deku(bits = 5)]
            pub redirect_sl: u8,
            #[deku(bits = 3)]
            pub reserved_32: u8,
            /// QP to send requests to instead.
            #[deku(bits = 24)]
            pub redirect_qp: Qpn,
            /// Q_Key for redirected requests.
            pub redirect_q_key: QKey,
            /// GID that traps go to.
            pub trap_gid: Gid,
            /// Traffic class of traps.
            pub trap_tc: u8,
            #[deku(bits = 4)]
            pub reserved_57: u8,
            /// Flow label of traps.
            #[deku(bits = 20)]
            pub trap_fl: u32,
            /// LID that traps go to.
            pub trap_lid: OpaLid,
            /// Hop limit of traps.
            pub trap_hl: u8,
            /// QP that traps go to.
            #[deku(bits = 24)]
            pub trap_qp: Qpn,
            /// Q_Key of traps.
            pub trap_q_key: QKey,
            /// P_Key of traps.
            pub trap_p_key: PKey,
            /// P_Key for redirected requests.
            pub redirect_p_key: PKey,
            /// SL of traps.
            #[deku(bits = 5)]
            pub trap_sl: u8,
            #[deku(bits = 27)]
            pub reserved_76: u32,
        }
    };
}

class_port_info! {
    /// Versions and capabilities of a class's agent, and where its traps go.
    OpaClassPortInfo, OpaClassCapabilities, u32
}

class_port_info! {
    /// Versions and capabilities of the SA.
    OpaSaClassPortInfo, OpaSaCapabilities, OpaSaCapabilities2
}

class_port_info! {
    /// Versions and capabilities of the PA.
    OpaPaClassPortInfo, OpaPaCapabilities, u32
}
