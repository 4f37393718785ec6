//! Quality of service: limits on rates, and buffers of lanes.

use crate::declare::*;

/// The bandwidth of each service level of a port.
#[deku_layout(bytes = 64)]
pub struct MlnxQosConfigSl {
    /// The share and limit of each.
    #[layout(summary = "", index = "SL", unused = 0)]
    pub sls: [MlnxBandwidth; 16],
}

/// The bandwidth of a service level, a lane or a group of lanes.
#[deku_layout(bytes = 4)]
pub struct MlnxBandwidth {
    /// Its share, relative to the others.
    #[deku(bits = 12)]
    #[layout(summary = "share")]
    pub share: u16,
    /// Its limit or, where an arbiter's modifier says so, its minimum.
    #[deku(bits = 20)]
    #[layout(summary = "rate")]
    pub rate: u32,
}

/// The buffer and the traffic of each data lane. The modifier's top bit means a profile.
#[deku_layout(bytes = 64)]
pub struct MlnxQosConfigVl {
    /// The settings of each.
    #[layout(summary = "", index = "VL", unused = 0)]
    pub vls: [MlnxVlConfig; 15],
    pub reserved_60: u32,
}

/// The settings of one lane.
#[deku_layout(bytes = 4)]
pub struct MlnxVlConfig {
    /// Its share of the port's input buffer, relative to the other lanes.
    #[layout(summary = "weight")]
    pub buffer_weight: u8,
    /// The traffic that it carries.
    #[layout(summary = "")]
    pub data_types: MlnxDataTypes,
    #[deku(bits = 7)]
    pub reserved_3: u8,
    /// Packets may wait at the head of its queue for ever.
    #[deku(bits = 1)]
    pub disable_hoq_life: bool,
}

flags! {
    /// Kinds of traffic.
    pub struct MlnxDataTypes: u16 {
        /// InfiniBand.
        IB = 0,
        /// Unicast requests of NVLink.
        NVL_UC_REQUESTS = 1,
        /// Unicast responses of NVLink.
        NVL_UC_RESPONSES = 2,
        /// Multicast requests of NVLink.
        NVL_MC_REQUESTS = 3,
        /// Multicast responses of NVLink.
        NVL_MC_RESPONSES = 4,
    }
}
