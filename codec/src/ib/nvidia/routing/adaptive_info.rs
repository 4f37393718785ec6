//! NVIDIA's adaptive routing, by which a switch chooses among several ports for one LID.

use crate::declare::*;

/// Whether and how a switch routes adaptively.
#[deku_layout(bytes = 64)]
pub struct MlnxAdaptiveRoutingInfo {
    #[deku(bits = 1)]
    pub reserved_0: u8,
    /// Can work out its capacities dynamically.
    #[deku(bits = 1)]
    pub dynamic_cap_supported: bool,
    /// Can leave some transports out.
    #[deku(bits = 1)]
    pub by_transport_supported: bool,
    /// Only the SLs of `sl_mask` are routed adaptively.
    #[deku(bits = 1)]
    pub by_sl_enabled: bool,
    /// Can leave some SLs out.
    #[deku(bits = 1)]
    pub by_sl_supported: bool,
    /// Its groups of ports are global.
    #[deku(bits = 1)]
    pub global_groups: bool,
    /// Works in the mode of InfiniScale IV.
    #[deku(bits = 1)]
    pub is4_mode: bool,
    /// Has no fallback.
    #[deku(bits = 1)]
    pub no_fallback: bool,
    /// How many directions it supports.
    pub directions_supported: u8,
    /// Its support for copying entries of the group table.
    #[deku(bits = 4)]
    pub group_table_copy_supported: u8,
    /// Subgroups in use.
    #[deku(bits = 4)]
    pub sub_groups_active: u8,
    #[deku(bits = 2)]
    pub reserved_3: u8,
    /// Sends routing notifications.
    #[deku(bits = 1)]
    pub rn_xmit_enabled: bool,
    /// Fault routing is on.
    #[deku(bits = 1)]
    pub fr_enabled: bool,
    /// Has fault routing.
    #[deku(bits = 1)]
    pub fr_supported: bool,
    /// Has notifications for fault routing.
    #[deku(bits = 1)]
    pub frn_supported: bool,
    /// Has notifications for adaptive routing.
    #[deku(bits = 1)]
    pub arn_supported: bool,
    /// Adaptive routing is on.
    #[deku(bits = 1)]
    #[layout(summary = "enabled", nonzero)]
    pub enabled: bool,
    /// Its capacity for the width of a notification's string.
    #[deku(bits = 4)]
    pub string_width_cap: u8,
    /// Its capacity for group tables.
    #[deku(bits = 4)]
    pub group_table_cap: u8,
    /// Highest group in use.
    #[deku(bits = 12)]
    pub group_top: u16,
    /// Groups that it can hold.
    #[deku(bits = 12)]
    pub group_cap: u16,
    /// SLs that are routed adaptively, if `by_sl_enabled` is set.
    #[layout(hex)]
    pub sl_mask: u16,
    /// Its support for primary and secondary groups.
    pub sub_groups_supported: u8,
    /// Newest version of routing notifications that it has.
    #[deku(bits = 4)]
    pub rn_version_cap: u8,
    /// Newest version of adaptive routing that it has.
    #[deku(bits = 4)]
    pub ar_version_cap: u8,
    #[deku(bits = 24)]
    pub reserved_12: u32,
    /// Transports that are not routed adaptively.
    pub transports_disabled: MlnxTransports,
    /// Ageing time, in microseconds.
    pub ageing_time: u32,
    /// Has hash-based forwarding.
    #[deku(bits = 1)]
    pub hbf_supported: bool,
    /// Has weighted hash-based forwarding.
    #[deku(bits = 1)]
    pub whbf_supported: bool,
    /// Has a hash that is the same in both directions.
    #[deku(bits = 1)]
    pub symmetric_hash_supported: bool,
    /// Can hash the DCETH.
    #[deku(bits = 1)]
    pub dceth_hash_supported: bool,
    /// Can hash the destination QP.
    #[deku(bits = 1)]
    pub dest_qp_hash_supported: bool,
    /// Can be set up for each VL.
    #[deku(bits = 1)]
    pub by_vl_supported: bool,
    /// Has pFRN, a further kind of notification for fault routing.
    #[deku(bits = 1)]
    pub pfrn_supported: bool,
    #[deku(bits = 9)]
    pub reserved_20: u16,
    /// Hash-based forwarding is on.
    #[deku(bits = 1)]
    pub hbf_enabled: bool,
    /// Weighted hash-based forwarding is on.
    #[deku(bits = 1)]
    pub whbf_enabled: bool,
    /// Is set up for each VL.
    #[deku(bits = 1)]
    pub by_vl_enabled: bool,
    /// pFRN is on.
    #[deku(bits = 1)]
    pub pfrn_enabled: bool,
    #[deku(bits = 12)]
    pub reserved_22: u16,
    /// Granularity of the weights.
    #[deku(bits = 3)]
    pub whbf_granularity: u8,
    #[deku(bits = 13)]
    pub reserved_24: u16,
    /// SLs that are forwarded by a hash.
    #[layout(hex)]
    pub hbf_sl_mask: u16,
    pub reserved_28: Bytes<36>,
}

flags! {
    /// Kinds of transport.
    pub struct MlnxTransports: u8 {
        /// Unreliable datagrams.
        UD = 0,
        /// Reliable connections.
        RC = 1,
        /// Unreliable connections.
        UC = 2,
        /// Dynamic connections.
        DC = 3,
    }
}
