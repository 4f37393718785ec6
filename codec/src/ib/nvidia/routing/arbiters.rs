//! The enhanced arbiters, which share a port's bandwidth among lanes or service levels.

use super::MlnxBandwidth;
use crate::declare::*;

/// What a port's enhanced arbiters can do, and their units.
#[deku_layout(bytes = 64)]
pub struct EnhQosArbiterInfo {
    /// The settings that they have.
    #[layout(summary = "")]
    pub capability_mask: ArbiterCapabilities,
    /// Groups of lanes that the port can have.
    #[deku(bits = 4)]
    pub num_vl_groups_cap: u8,
    /// Highest service level that it arbitrates.
    #[deku(bits = 4)]
    pub sl_cap: u8,
    pub reserved_5: u8,
    /// Unit of limits that it is capable of.
    #[deku(bits = 4)]
    pub rate_limit_granularity_cap: RateUnit,
    /// Unit of limits in use.
    #[deku(bits = 4)]
    pub rate_limit_granularity_enabled: RateUnit,
    /// Unit of minimums that it is capable of.
    #[deku(bits = 4)]
    pub min_bw_granularity_cap: RateUnit,
    /// Unit of minimums in use.
    #[deku(bits = 4)]
    pub min_bw_granularity_enabled: RateUnit,
    pub reserved_8: Bytes<56>,
}

flags! {
    /// The settings that an enhanced arbiter has.
    pub struct ArbiterCapabilities: u32 {
        /// A limit for the port.
        PORT_RATE_LIMIT = 1,
        /// A limit for the first group of lanes.
        VL_GROUP0_RATE_LIMIT = 2,
        /// A limit for each group of lanes.
        VL_GROUPS_RATE_LIMIT = 3,
        /// A share for each group of lanes.
        VL_GROUP_SHARE = 4,
        /// A share for each lane.
        VL_SHARE = 5,
        /// A limit for each lane.
        VL_RATE_LIMIT = 6,
        /// A share for each service level.
        SL_SHARE = 7,
        /// A limit for each service level.
        SL_RATE_LIMIT = 8,
        /// A minimum for the first group of lanes.
        VL_GROUP0_MINIMUM = 9,
        /// A minimum for each group of lanes.
        VL_GROUPS_MINIMUM = 10,
        /// A minimum for each lane.
        VL_MINIMUM = 11,
        /// Different units for limits and for minimums.
        INDEPENDENT_GRANULARITY = 12,
    }
}

codes! {
    /// The unit of an arbiter's rates.
    pub enum RateUnit: u8 {
        /// 1 Mb/s.
        Mbps1 = 1 => "1 Mb/s",
        /// 10 Mb/s.
        Mbps10 = 2 => "10 Mb/s",
        /// 100 Mb/s.
        Mbps100 = 3 => "100 Mb/s",
        /// 1 Gb/s.
        Gbps1 = 4 => "1 Gb/s",
        /// 10 Gb/s.
        Gbps10 = 5 => "10 Gb/s",
        /// 100 Gb/s.
        Gbps100 = 6 => "100 Gb/s",
        /// 1 Tb/s.
        Tbps1 = 7 => "1 Tb/s",
    }
}

/// The bandwidth of a port's lanes, or of its groups of lanes.
#[deku_layout(bytes = 64)]
pub struct EnhPortVlArbiter {
    /// The settings, laid out as the modifier says.
    #[layout(holds = SETTINGS)]
    pub data: Bytes<64>,
}

const SETTINGS: Choice = Choice::layouts(&[VlGroupsArbiter::TABLE, VlArbiter::TABLE], |arbiter| {
    let per_vl = EnhPortVlArbiterModifier::PER_VL.read(&arbiter.modifier().to_be_bytes())?;
    Some(if per_vl { VlArbiter::TABLE } else { VlGroupsArbiter::TABLE })
});

/// Selects a port, and which of its arbiter's settings are meant.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct EnhPortVlArbiterModifier {
    /// The rates are minimums, and not limits.
    #[deku(bits = 1)]
    #[layout(summary = "minimums", nonzero)]
    pub min_bw: bool,
    /// The settings are for lanes, and not for their groups.
    #[deku(bits = 1)]
    #[layout(summary = "per VL", nonzero)]
    pub per_vl: bool,
    #[deku(bits = 22)]
    pub reserved_0: u32,
    /// Port number.
    #[layout(summary = "port")]
    pub port: u8,
}

/// A port's groups of lanes, and their bandwidth.
#[deku_layout(bytes = 64)]
pub struct VlGroupsArbiter {
    /// A bit for each group.
    #[layout(hex)]
    pub vl_group_mask: u8,
    #[deku(bits = 24)]
    pub reserved_1: u32,
    /// Limit for the whole port.
    #[deku(bits = 20)]
    #[layout(summary = "port limit")]
    pub port_rate_limit: u32,
    #[deku(bits = 12)]
    pub reserved_6: u16,
    /// The lanes of each group, a bit for each.
    #[layout(hex, index = "group", unused = 0)]
    pub vl_masks: [u16; 8],
    /// The bandwidth of each group.
    #[layout(summary = "", index = "group", unused = 0)]
    pub groups: [MlnxBandwidth; 8],
    pub reserved_56: Bytes<8>,
}

/// The bandwidth of a port's data lanes.
#[deku_layout(bytes = 64)]
pub struct VlArbiter {
    /// A bit for each lane.
    #[layout(hex)]
    pub vl_mask: u16,
    pub reserved_2: u16,
    /// The bandwidth of each lane.
    #[layout(summary = "", index = "VL", unused = 0)]
    pub vls: [MlnxBandwidth; 15],
}

/// The bandwidth of a port's service levels.
#[deku_layout(bytes = 64)]
pub struct EnhSlArbiter {
    /// The bandwidth of each.
    #[layout(summary = "", index = "SL", unused = 0)]
    pub sls: [MlnxBandwidth; 16],
}
