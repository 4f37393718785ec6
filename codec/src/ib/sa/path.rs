//! Records of paths between ports.

use crate::declare::*;
use crate::ib::common::{Mtu, Rate, ServiceId};
use crate::ib::smp::NodeType;

/// All that a sender needs to reach another port.
#[deku_layout(bytes = 64)]
pub struct PathRecord {
    /// Service for which the path is wanted, which may decide its quality of service.
    #[layout(components = 2)]
    pub service_id: ServiceId,
    /// GID of the destination.
    #[layout(summary = "DGID", nonzero)]
    pub dgid: Gid,
    /// GID of the source.
    pub sgid: Gid,
    /// LID of the destination.
    #[layout(summary = "DLID", nonzero)]
    pub dlid: Lid,
    /// LID of the source.
    #[layout(summary = "SLID", nonzero)]
    pub slid: Lid,
    /// The path is for raw packets.
    #[deku(bits = 1)]
    pub raw_traffic: bool,
    #[deku(bits = 3)]
    pub reserved_44: u8,
    /// Flow label for the GRH.
    #[deku(bits = 20)]
    #[layout(hex)]
    pub flow_label: u32,
    /// Hop limit for the GRH. Above 1, the path leaves the subnet.
    pub hop_limit: u8,
    /// Traffic class for the GRH.
    pub tclass: u8,
    /// The path works in both directions.
    #[deku(bits = 1)]
    pub reversible: bool,
    /// In a query, the most paths to return for each pair of ports.
    #[deku(bits = 7)]
    pub numb_path: u8,
    /// Partition of the path.
    pub p_key: PKey,
    /// Class of service that is asked for.
    #[deku(bits = 12)]
    pub qos_class: u16,
    /// Service level of the path.
    #[deku(bits = 4)]
    #[layout(summary = "SL")]
    pub sl: u8,
    /// How the MTU is compared.
    #[deku(bits = 2)]
    pub mtu_selector: Selector,
    /// Largest payload that the path carries.
    #[deku(bits = 6)]
    #[layout(summary = "MTU", nonzero)]
    pub mtu: Mtu,
    /// How the rate is compared.
    #[deku(bits = 2)]
    pub rate_selector: Selector,
    /// Rate of the slowest link.
    #[deku(bits = 6)]
    #[layout(summary = "", nonzero)]
    pub rate: Rate,
    /// How the lifetime is compared.
    #[deku(bits = 2)]
    pub packet_life_time_selector: Selector,
    /// Longest time that a packet takes along the path.
    #[deku(bits = 6)]
    pub packet_life_time: Timeout,
    /// Rank among the paths returned, with 0 the best.
    pub preference: u8,
    /// The destination's kind of membership in the partition.
    #[deku(bits = 2)]
    pub reverse_path_p_key_member_bit: u8,
    #[deku(bits = 14)]
    pub reserved_58: u16,
    pub reserved_60: u32,
}

codes! {
    /// How a query compares an MTU, rate or lifetime. A response has `Exactly`.
    pub enum Selector: u8 {
        /// More than the value given.
        GreaterThan = 0 => "greater than",
        /// Less than the value given.
        LessThan = 1 => "less than",
        /// The value given.
        Exactly = 2 => "exactly",
        /// The largest MTU or rate, or the shortest lifetime, that there is.
        Best = 3 => "best",
    }
}

/// A query for the paths between two sets of ports, which is answered with PathRecords.
#[deku_layout(bytes = 24)]
pub struct MultiPathRecord {
    /// The paths are for raw packets.
    #[deku(bits = 1)]
    pub raw_traffic: bool,
    #[deku(bits = 3)]
    pub reserved_0: u8,
    /// Flow label for the GRH.
    #[deku(bits = 20)]
    #[layout(hex)]
    pub flow_label: u32,
    /// Hop limit for the GRH.
    pub hop_limit: u8,
    /// Traffic class for the GRH.
    pub tclass: u8,
    /// The paths must work in both directions.
    #[deku(bits = 1)]
    pub reversible: bool,
    /// The most paths to return.
    #[deku(bits = 7)]
    #[layout(summary = "paths")]
    pub numb_path: u8,
    /// Partition of the paths.
    pub p_key: PKey,
    /// Class of service that is asked for.
    #[deku(bits = 12)]
    pub qos_class: u16,
    /// Service level of the paths.
    #[deku(bits = 4)]
    pub sl: u8,
    /// How the MTU is compared.
    #[deku(bits = 2)]
    pub mtu_selector: Selector,
    /// MTU to compare with.
    #[deku(bits = 6)]
    pub mtu: Mtu,
    /// How the rate is compared.
    #[deku(bits = 2)]
    pub rate_selector: Selector,
    /// Rate to compare with.
    #[deku(bits = 6)]
    pub rate: Rate,
    /// How the lifetime is compared.
    #[deku(bits = 2)]
    pub packet_life_time_selector: Selector,
    /// Lifetime to compare with.
    #[deku(bits = 6)]
    pub packet_life_time: Timeout,
    /// Top byte of the service ID.
    #[layout(hex)]
    pub service_id_msb: u8,
    /// 1 asks for paths that share as little as possible.
    #[deku(bits = 2)]
    pub independence_selector: u8,
    /// Scope of the GIDs.
    #[deku(bits = 6)]
    pub gid_scope: u8,
    /// Sources in the list.
    #[layout(summary = "sources")]
    pub sgid_count: u8,
    /// Destinations in the list.
    #[layout(summary = "destinations")]
    pub dgid_count: u8,
    /// The other seven bytes of the service ID.
    #[deku(bits = 56)]
    #[layout(hex, sensitive = Opaque)]
    pub service_id_lsb: u64,
    /// The sources, then the destinations.
    #[deku(count = "usize::from(*sgid_count) + usize::from(*dgid_count)")]
    pub gids: Vec<Gid>,
}

/// One node on a path. The IDs may be disguised, but are consistent within a generation.
#[deku_layout(bytes = 46)]
pub struct TraceRecord {
    /// Subnet of the node.
    #[layout(hex, sensitive = Prefix)]
    pub gid_prefix: u64,
    /// Changes when the IDs do.
    pub id_generation: u16,
    pub reserved_10: u8,
    /// Kind of node.
    #[layout(summary = "")]
    pub node_type: NodeType,
    /// Identifies the node.
    #[layout(hex, summary = "", sensitive = Guid)]
    pub node_id: u64,
    /// Identifies its chassis.
    #[layout(hex, sensitive = Guid)]
    pub chassis_id: u64,
    /// Identifies the port by which the path enters.
    #[layout(hex, sensitive = Guid)]
    pub entry_port_id: u64,
    /// Identifies the port by which it leaves.
    #[layout(hex, sensitive = Guid)]
    pub exit_port_id: u64,
    /// Number of the port by which the path enters.
    #[layout(summary = "in")]
    pub entry_port: u8,
    /// Number of the port by which it leaves.
    #[layout(summary = "out")]
    pub exit_port: u8,
}
