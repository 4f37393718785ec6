//! Records of congestion control.

use crate::declare::*;
use crate::ib::cc::CongestionDelay;
use crate::opa::smp::*;

/// What a node's congestion control can do.
#[deku_layout(bytes = 12)]
pub struct OpaCongestionInfoRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    pub reserved_4: u32,
    /// Its capabilities.
    #[layout(summary = "")]
    pub congestion_info: OpaCongestionInfo,
}

/// When a switch marks packets.
#[deku_layout(bytes = 84)]
pub struct OpaSwitchCongestionSettingRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: OpaLid,
    pub reserved_4: u32,
    /// The setting.
    #[layout(summary = "")]
    pub switch_congestion_setting: OpaSwitchCongestionSetting,
}

/// When one port of a switch marks packets.
#[deku_layout(bytes = 12)]
pub struct OpaSwitchPortCongestionSettingRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary)]
    pub port: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// The setting.
    #[layout(summary = "")]
    pub switch_port_congestion_setting: OpaPortCongestionSetting,
}

/// How an HFI reacts to BECN.
#[deku_layout(bytes = 206)]
pub struct OpaHfiCongestionSettingRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    pub reserved_4: u32,
    /// The setting.
    #[layout(summary = "")]
    pub hfi_congestion_setting: OpaHfiCongestionSetting,
}

/// One block of an HFI's table of delays.
#[deku_layout(bytes = 138)]
pub struct OpaHfiCongestionControlTableRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the block.
    #[layout(summary = "block", block)]
    pub block_num: u16,
    pub reserved_6: u16,
    /// Highest valid index.
    #[layout(summary = "limit")]
    pub ccti_limit: u16,
    /// The delays.
    #[layout(index = "index", unused = 0)]
    pub entries: [CongestionDelay; 64],
}
