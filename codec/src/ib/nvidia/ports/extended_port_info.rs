//! What a port of NVIDIA's has beyond PortInfo.

use crate::declare::*;

/// Mellanox's own link speed, FDR10, which PortInfo shows as QDR.
#[deku_layout(bytes = 64)]
pub struct MlnxExtendedPortInfo {
    #[deku(bits = 24)]
    pub reserved_0: u32,
    /// Which changes of state are enabled.
    #[layout(hex)]
    pub state_change_enable: u8,
    #[deku(bits = 24)]
    pub reserved_4: u32,
    /// Speeds that the port is capable of.
    pub link_speed_supported: MlnxSpeeds,
    #[deku(bits = 24)]
    pub reserved_8: u32,
    /// Speeds that the link may train to.
    pub link_speed_enabled: MlnxSpeeds,
    #[deku(bits = 24)]
    pub reserved_12: u32,
    /// Speed of the link, if it is one of these.
    #[layout(summary = "", nonzero)]
    pub link_speed_active: MlnxSpeeds,
    pub reserved_16: Bytes<48>,
}

flags! {
    /// Mellanox's own speeds of a lane.
    pub struct MlnxSpeeds: u8 {
        /// 10 Gb/s with the encoding of FDR.
        FDR10 = 0,
    }
}
