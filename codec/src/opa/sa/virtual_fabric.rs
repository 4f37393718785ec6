//! Virtual fabrics and device groups, as the fabric manager's configuration defines them.

use crate::declare::*;
use crate::ib::common::ServiceId;
use crate::ib::smp::Lifetime;
use crate::opa::common::{OpaMtu, OpaRate};
use crate::opa::smp::OpaNodeDescription;

flags! {
    /// What a virtual fabric's queries are matched on.
    pub struct OpaVfSelections: u8 {
        /// The P_Key.
        P_KEY = 0 => "P_Key",
        /// The SL.
        SL = 1 => "SL",
    }
}

flags! {
    /// Options of a virtual fabric.
    pub struct OpaVfOptions: u8 {
        /// Its partition is enforced.
        SECURITY = 0 => "Security",
        /// It has its own quality of service.
        QOS = 1 => "QoS",
        /// Its VLs run without flow control.
        FLOW_CONTROL_DISABLED = 2 => "FlowControlDisabled",
    }
}

/// A virtual fabric.
#[deku_layout(bytes = 128)]
pub struct OpaVfInfoRecord {
    /// Number of the virtual fabric.
    #[layout(summary = "index")]
    pub vf_index: u16,
    /// Its partition.
    #[layout(summary = "P_Key")]
    pub p_key: PKey,
    pub reserved_4: u32,
    /// Its name.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
    /// In a query, a service that it must carry.
    pub service_id: ServiceId,
    /// In a query, a multicast group that it must carry.
    pub mgid: Gid,
    /// What its queries are matched on.
    #[deku(bits = 2)]
    pub select_flags: OpaVfSelections,
    #[deku(bits = 1)]
    #[layout(components = 0)]
    pub reserved_96: u8,
    /// Its first SL.
    #[deku(bits = 5)]
    #[layout(summary = "SL")]
    pub sl_base: u8,
    /// The MTU is configured.
    #[deku(bits = 1)]
    pub mtu_specified: bool,
    #[deku(bits = 1)]
    pub reserved_97: u8,
    /// Largest payload of a packet.
    #[deku(bits = 6)]
    pub mtu: OpaMtu,
    /// The rate is configured.
    #[deku(bits = 1)]
    pub rate_specified: bool,
    #[deku(bits = 1)]
    pub reserved_98: u8,
    /// Highest data rate.
    #[deku(bits = 6)]
    pub rate: OpaRate,
    /// The packet lifetime is configured.
    #[deku(bits = 1)]
    pub packet_life_time_specified: bool,
    #[deku(bits = 4)]
    pub reserved_99: u8,
    /// Added to the exponent of the packet lifetime.
    #[deku(bits = 3)]
    pub packet_life_time_increment: u8,
    /// Its options.
    pub option_flags: OpaVfOptions,
    /// Its share of the bandwidth.
    pub bandwidth_percent: u8,
    #[deku(bits = 7)]
    pub reserved_102: u8,
    /// Its traffic has high priority.
    #[deku(bits = 1)]
    pub priority: bool,
    /// SLs that routing needs, always 1.
    pub routing_sls: u8,
    #[deku(bits = 1)]
    pub reserved_104: u8,
    /// Its rank in preemption.
    #[deku(bits = 7)]
    pub preemption_rank: u8,
    #[deku(bits = 3)]
    pub reserved_105: u8,
    /// Longest wait at the head of a queue.
    #[deku(bits = 5)]
    pub hoq_life: Lifetime,
    /// The response SL is configured.
    #[deku(bits = 1)]
    pub sl_response_specified: bool,
    #[deku(bits = 2)]
    pub reserved_106: u8,
    /// SL for responses.
    #[deku(bits = 5)]
    pub sl_response: u8,
    /// The multicast SL is configured.
    #[deku(bits = 1)]
    pub sl_multicast_specified: bool,
    #[deku(bits = 2)]
    pub reserved_107: u8,
    /// SL for multicast.
    #[deku(bits = 5)]
    pub sl_multicast: u8,
    pub reserved_108: Bytes<20>,
}

/// A device group.
#[deku_layout(bytes = 64)]
pub struct OpaDeviceGroupNameRecord {
    /// Its name.
    #[layout(summary = "")]
    pub device_group_name: Text<64>,
}

/// A port in a device group.
#[deku_layout(bytes = 144)]
pub struct OpaDeviceGroupMemberRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary)]
    pub port: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// Name of the group.
    #[layout(summary = "group")]
    pub device_group_name: Text<64>,
    /// GUID of the member.
    pub guid: Guid,
    /// The node's name.
    #[layout(summary = "")]
    pub node_description: OpaNodeDescription,
}
