//! When a switch marks packets as having met congestion.

use super::CongestionDelay;
use crate::declare::*;

/// Congestion settings of a whole switch.
#[deku_layout(bytes = 76)]
pub struct SwitchCongestionSetting {
    /// Which of the later fields are valid.
    pub control_map: SwitchControlMap,
    /// Ports that mark packets even when they are only victims of congestion.
    pub victim_mask: PortMask<32>,
    /// Ports that withhold credits.
    pub credit_mask: PortMask<32>,
    /// How early to mark, from 0 for never to 15 for earliest.
    #[deku(bits = 4)]
    #[layout(summary = "threshold")]
    pub threshold: u8,
    #[deku(bits = 4)]
    pub reserved_68: u8,
    /// Packets smaller than this many credits are not marked.
    pub packet_size: u8,
    /// How early to withhold credits, from 0 for never to 15 for earliest.
    #[deku(bits = 4)]
    pub cs_threshold: u8,
    #[deku(bits = 12)]
    pub reserved_70: u16,
    /// How long to withhold them.
    pub cs_return_delay: CongestionDelay,
    /// Mean number of packets between two that are marked.
    #[layout(summary = "marking rate")]
    pub marking_rate: u16,
}

flags! {
    /// Fields of SwitchCongestionSetting.
    pub struct SwitchControlMap: u32 {
        /// The victim mask.
        VICTIM_MASK = 0 => "VictimMask",
        /// The credit mask.
        CREDIT_MASK = 1 => "CreditMask",
        /// The threshold and packet size.
        THRESHOLD = 2 => "Threshold",
        /// The threshold and delay for withholding credits.
        CREDIT_STARVATION = 3 => "CreditStarvation",
        /// The marking rate.
        MARKING_RATE = 4 => "MarkingRate",
    }
}

/// Congestion settings of a block of switch ports.
#[deku_layout(bytes = 128)]
pub struct SwitchPortCongestionSetting {
    /// Settings of each port.
    #[layout(summary = "ports", index = "port", unused = 0)]
    pub ports: [PortCongestionSetting; 32],
}

/// Congestion settings of one switch port.
#[deku_layout(bytes = 4)]
pub struct PortCongestionSetting {
    /// The entry is in use.
    #[deku(bits = 1)]
    pub valid: bool,
    /// 0 for marking packets, 1 for withholding credits.
    #[deku(bits = 1)]
    pub control_type: u8,
    #[deku(bits = 2)]
    pub reserved_0: u8,
    /// How early to act, from 0 for never to 15 for earliest.
    #[deku(bits = 4)]
    #[layout(summary = "threshold")]
    pub threshold: u8,
    /// Packets smaller than this many credits are not marked.
    pub packet_size: u8,
    /// The marking rate, or the delay for withholding credits.
    pub cong_parm: u16,
}
