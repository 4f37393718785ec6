//! NVIDIA's congestion control: switches mark packets by the length of a queue, and adapters slow down.

mod adapter;
mod algorithm;
mod switch;

pub use adapter::*;
pub use algorithm::*;
pub use switch::*;

use crate::declare::*;

registry! {
    Congestion;
    0xff00 => MlnxCongestionInfo;
    0xff08 => MlnxSwitchCongestionSettings;
    0xff09 => MlnxPortProfileSettings;
    0xff10 => MlnxSlProfiles.named("MlnxSLProfiles");
    0xff20 => MlnxCaCongestionSettings.named("MlnxCACongestionSettings");
    0xff21 => MlnxReactionParameters;
    0xff22 => MlnxNotificationParameters;
    0xff23 => "MlnxCACongestionStatistics";
    0xff24 => MlnxAlgorithmConfig;
    0xff25 => MlnxAlgorithmParameters;
    0xff26 => "MlnxAlgorithmCounters";
}

/// What a node supports of NVIDIA's congestion control.
#[deku_layout(bytes = 16)]
pub struct MlnxCongestionInfo {
    /// It has the attributes of version 0.
    #[deku(bits = 1)]
    #[layout(summary = "version 0", nonzero)]
    pub version_0: bool,
    /// It has those of version 1.
    #[deku(bits = 1)]
    #[layout(summary = "version 1", nonzero)]
    pub version_1: bool,
    #[deku(bits = 6)]
    pub reserved_0: u8,
    pub reserved_1: Bytes<7>,
    /// Its optional features.
    #[layout(summary = "", nonzero)]
    pub capability_mask: MlnxCongestionCapabilities,
}

flags! {
    /// Optional features of NVIDIA's congestion control.
    pub struct MlnxCongestionCapabilities: u64 {
        /// An adapter keeps statistics.
        STATISTICS = 1 => "Statistics",
        /// An adapter has programmable algorithms.
        ALGORITHMS = 2 => "Algorithms",
        /// A port's profiles can be in kilobytes.
        GRANULARITY = 3 => "Granularity",
        /// The node can hold two keys.
        DUAL_KEY = 5 => "DualKey",
        /// An adapter can treat each plane by itself.
        PER_PLANE = 6 => "PerPlane",
    }
}
