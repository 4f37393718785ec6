//! Routers between InfiniBand subnets.

use crate::declare::*;

/// The sizes of a router's tables, and its ranges of LIDs.
#[deku_layout(bytes = 40)]
pub struct MlnxRouterInfo {
    /// What the router can do.
    pub capability_mask: MlnxRouterCapabilities,
    /// Entries that the table of next hops can hold.
    pub next_hop_table_cap: u32,
    /// Top of that table.
    #[layout(summary = "next hops")]
    pub next_hop_table_top: u32,
    /// Tables that have changed.
    #[layout(summary = "changed", nonzero)]
    pub table_changes: MlnxRouterTables,
    /// Top of the table of adjacent subnets.
    #[layout(summary = "adjacent subnets")]
    pub adjacent_subnets_top: u8,
    /// Entries that it can hold.
    pub adjacent_subnets_cap: u8,
    /// Subnets that the router supports.
    pub supported_subnets_cap: u8,
    pub reserved_17: u8,
    /// Entries that the table from groups of ports to LIDs can hold.
    pub ar_group_to_lid_cap: u16,
    #[deku(bits = 7)]
    pub reserved_20: u8,
    /// pFRN is on.
    #[deku(bits = 1)]
    pub pfrn_enabled: bool,
    /// Top of the table of adjacent subnets' router LIDs.
    pub adjacent_lid_info_top: u8,
    /// Router LIDs that it can hold.
    pub router_lid_cap: u16,
    /// Highest group of ports for adaptive routing.
    #[deku(bits = 12)]
    pub max_ar_group: u16,
    /// First router LID of all subnets.
    #[deku(bits = 20)]
    pub global_lid_start: u32,
    #[deku(bits = 12)]
    pub reserved_28: u16,
    /// Last router LID of all subnets.
    #[deku(bits = 20)]
    pub global_lid_end: u32,
    #[deku(bits = 12)]
    pub reserved_32: u16,
    /// First router LID of this subnet.
    #[deku(bits = 20)]
    pub local_lid_start: u32,
    #[deku(bits = 12)]
    pub reserved_36: u16,
    /// Last router LID of this subnet.
    #[deku(bits = 20)]
    pub local_lid_end: u32,
}

flags! {
    /// What a router can do.
    pub struct MlnxRouterCapabilities: u32 {
        /// Has pFRN.
        PFRN = 0,
    }
}

flags! {
    /// The tables of a router.
    pub struct MlnxRouterTables: u16 {
        /// The router LIDs of adjacent subnets.
        ADJACENT_LID_INFO = 11,
        /// Its own router LIDs.
        ROUTER_LIDS = 12,
        /// What it knows of adjacent subnets.
        ADJACENT_SUBNET_INFO = 13,
        /// The next hops.
        NEXT_HOPS = 14,
        /// The adjacent subnets.
        ADJACENT_SUBNETS = 15,
    }
}

/// A block of a router's routes to other subnets.
#[deku_layout(bytes = 64)]
pub struct MlnxNextHopTable {
    /// The routes.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub entries: [MlnxNextHop; 4],
}

/// A route to another subnet.
#[deku_layout(bytes = 16)]
pub struct MlnxNextHop {
    /// Prefix of the subnet.
    #[layout(hex, sensitive = Prefix, summary = "")]
    pub subnet_prefix: u64,
    /// Weight of the route.
    #[layout(summary = "weight")]
    pub weight: u8,
    pub reserved_9: u8,
    /// Its partition.
    pub p_key: PKey,
    pub reserved_12: u32,
}

/// A block of the site-local subnets that a router joins.
#[deku_layout(bytes = 64)]
pub struct MlnxAdjacentSubnetsTable {
    /// The subnets.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub entries: [MlnxAdjacentSubnet; 8],
}

/// A subnet that a router joins.
#[deku_layout(bytes = 8)]
pub struct MlnxAdjacentSubnet {
    /// Its partition.
    pub p_key: PKey,
    /// The 16 bits of its prefix that name it.
    #[layout(hex, sensitive = Opaque, summary = "subnet")]
    pub subnet_id: u16,
    /// Whether pFRN is on, and the highest group of ports. Their bits are not public.
    #[layout(hex)]
    pub pfrn_and_max_group: u16,
    /// LID of its master.
    #[layout(summary = "SM LID")]
    pub master_sm_lid: Lid,
}

/// A block of the adjacent subnets' ranges of router LIDs.
#[deku_layout(bytes = 64)]
pub struct MlnxAdjacentRouterLidInfo {
    /// The ranges.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub entries: [MlnxAdjacentRouterLids; 8],
}

/// The router LIDs of one adjacent subnet.
#[deku_layout(bytes = 8)]
pub struct MlnxAdjacentRouterLids {
    /// The 16 bits of its prefix that name it.
    #[layout(hex, sensitive = Opaque, summary = "subnet")]
    pub subnet_id: u16,
    /// The first.
    #[deku(bits = 20)]
    #[layout(summary = "from")]
    pub local_lid_start: u32,
    pub reserved_4: u8,
    /// The last.
    #[deku(bits = 20)]
    #[layout(summary = "to")]
    pub local_lid_end: u32,
}

/// Which of a block of 512 router LIDs are enabled.
#[deku_layout(bytes = 64)]
pub struct MlnxRouterLidTable {
    /// A bit for each LID.
    #[layout(hex, summary = "masks", index = "word", unused = 0)]
    pub lid_masks: [u32; 16],
}

/// The router LIDs of 32 groups of ports.
#[deku_layout(bytes = 64)]
pub struct MlnxArGroupToRouterLidTable {
    /// LID of each group in the block.
    #[layout(summary = "LIDs", index = "entry", unused = 0)]
    pub lids: [Lid; 32],
}
