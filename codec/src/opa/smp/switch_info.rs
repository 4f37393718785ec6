//! Capacities and settings of a switch.

use crate::declare::*;
use crate::ib::smp::Lifetime;
use crate::opa::words;

flags! {
    /// Ways in which a switch can route.
    pub struct OpaRoutingModes: u8 {
        /// By a table with an entry for each LID.
        LINEAR = 0 => "Linear",
    }
}

codes! {
    /// How adaptive routing picks a port from a group.
    pub enum OpaAdaptiveRoutingAlgorithm: u8 {
        /// Any port.
        Random = 0,
        /// The least busy port.
        Greedy = 1,
        /// A mix of the two.
        RandomGreedy = 2,
    }
}

flags! {
    /// What a switch can do.
    pub struct OpaSwitchCapabilities: u16 {
        /// Routes around congestion and failed links.
        ADAPTIVE_ROUTING = 0 => "AdaptiveRouting",
        /// The multicast and collective LID ranges can be set.
        ADDR_RANGE_CONFIG = 2 => "AddrRangeConfig",
        /// Has extended SC-to-SC tables.
        EXTENDED_SC_TO_SC = 3 => "ExtendedSCtoSC",
    }
}

/// Capacities and settings of a switch.
#[deku_layout(bytes = 84)]
pub struct OpaSwitchInfo {
    /// Entries that the linear forwarding table can hold.
    pub linear_fdb_cap: u32,
    /// Entries that the port group forwarding table can hold.
    pub port_group_fdb_cap: u32,
    /// Entries that the multicast forwarding table can hold.
    pub multicast_fdb_cap: u32,
    /// Highest LID in the linear forwarding table.
    #[layout(summary = "top LID")]
    pub linear_fdb_top: OpaLid,
    /// Highest LID in the multicast forwarding table.
    #[layout(component = 5)]
    pub multicast_fdb_top: OpaLid,
    /// Entries that the collective table can hold.
    pub collective_cap: u32,
    /// Highest LID in the collective table.
    pub collective_top: OpaLid,
    pub reserved_28: u32,
    /// IPv6 address for managing the switch.
    pub ipv6_address: IpAddress,
    /// IPv4 address for managing the switch.
    #[layout(hex, means = words::ipv4, sensitive = Ip)]
    pub ipv4_address: u32,
    #[layout(components = 0)]
    pub reserved_52: Bytes<15>,
    /// Longest time that a packet may spend in the switch.
    #[deku(bits = 5)]
    #[layout(component = 16)]
    pub life_time_value: Lifetime,
    /// A port has changed state since the SM cleared this bit.
    #[deku(bits = 1)]
    #[layout(summary = "port state changed", nonzero, component = 15)]
    pub port_state_change: bool,
    #[deku(bits = 18)]
    #[layout(components = 0)]
    pub reserved_67: u32,
    /// Entries in each external port's partition table.
    #[layout(component = 17)]
    pub partition_enforcement_cap: u16,
    /// Entries that the port group table can hold.
    pub port_group_cap: u8,
    /// Entries in use in the port group table.
    pub port_group_top: u8,
    /// Routing modes that the switch has.
    pub routing_mode_supported: OpaRoutingModes,
    /// Routing mode in use.
    pub routing_mode_enabled: OpaRoutingModes,
    #[deku(bits = 4)]
    #[layout(components = 4)]
    pub reserved_76: u8,
    /// Port 0 is a full end port.
    #[deku(bits = 1)]
    pub enhanced_port0: bool,
    #[deku(bits = 5)]
    #[layout(components = 2)]
    pub reserved_76_5: u8,
    /// Further leading one bits that mark a collective LID.
    #[deku(bits = 3)]
    pub collective_mask: u8,
    /// Leading one bits that mark a multicast LID.
    #[deku(bits = 3)]
    pub multicast_mask: u8,
    /// Adaptive routing is on.
    #[deku(bits = 1)]
    #[layout(component = 33)]
    pub adaptive_routing_enable: bool,
    /// Adaptive routing is paused.
    #[deku(bits = 1)]
    #[layout(component = 32)]
    pub adaptive_routing_pause: bool,
    /// How a port is picked.
    #[deku(bits = 3)]
    #[layout(component = 34)]
    pub adaptive_routing_algorithm: OpaAdaptiveRoutingAlgorithm,
    /// Routes are reconsidered every 64 ms × 2ⁿ.
    #[deku(bits = 3)]
    pub adaptive_routing_frequency: u8,
    /// Adapts only to failed links.
    #[deku(bits = 1)]
    #[layout(component = 31)]
    pub adaptive_routing_lost_routes_only: bool,
    /// Level of congestion at which the switch adapts.
    #[deku(bits = 3)]
    #[layout(component = 36)]
    pub adaptive_routing_threshold: u8,
    #[deku(bits = 4)]
    pub reserved_79: u8,
    /// What the switch can do.
    pub capability_mask: OpaSwitchCapabilities,
    /// Support for collectives. No bits are defined.
    #[layout(hex)]
    pub capability_mask_collectives: u16,
}
