//! Congestion control in switches, which mark packets with FECN.

use crate::declare::*;
use crate::ib::cc::{CongestionCapabilities, LogType, SwitchControlMap};

/// What a node's congestion control can do.
#[deku_layout(bytes = 4)]
pub struct OpaCongestionInfo {
    /// Optional parts that the node has.
    #[layout(summary = "", nonzero)]
    pub congestion_info: CongestionCapabilities,
    /// Size of an HFI's congestion control table.
    #[layout(summary = "table size")]
    pub control_table_cap: u8,
    /// Events that the log can hold, at most 96.
    pub congestion_log_length: u8,
}

/// A packet that a switch marked.
#[deku_layout(bytes = 16)]
pub struct OpaSwitchCongestionEvent {
    /// Its source LID.
    pub slid: OpaLid,
    /// Its destination LID.
    pub dlid: OpaLid,
    /// Its SC.
    #[deku(bits = 5)]
    pub sc: u8,
    #[deku(bits = 27)]
    pub reserved_8: u32,
    /// When, in units of 1.024 µs.
    pub time_stamp: u32,
}

/// The packets that a switch marked most recently.
#[deku_layout(bytes = 1576)]
pub struct OpaSwitchCongestionLog {
    /// Kind of node: always a switch.
    pub log_type: LogType,
    /// Flags of the log.
    #[layout(hex)]
    pub congestion_flags: u8,
    /// Events logged.
    #[layout(summary = "events")]
    pub log_events_counter: u16,
    /// The time now, in units of 1.024 µs.
    pub current_time_stamp: u32,
    /// Ports that have marked packets.
    #[layout(summary = "ports")]
    pub port_map: PortMask<32>,
    /// The events.
    #[layout(unused = 0)]
    pub events: [OpaSwitchCongestionEvent; 96],
}

/// When a switch marks packets.
#[deku_layout(bytes = 76)]
pub struct OpaSwitchCongestionSetting {
    /// Which of the other fields are valid.
    pub control_map: SwitchControlMap,
    /// Ports that mark packets even when they are only victims of congestion.
    pub victim_mask: PortMask<32>,
    /// Ports that use credit starvation.
    pub credit_mask: PortMask<32>,
    /// How readily packets are marked, from 0 (never) to 15.
    #[deku(bits = 4)]
    #[layout(summary)]
    pub threshold: u8,
    #[deku(bits = 4)]
    pub reserved_68: u8,
    /// Smallest packet to mark, in units of 64 bytes.
    pub packet_size: u8,
    /// How readily credits are held back.
    #[deku(bits = 4)]
    pub cs_threshold: u8,
    #[deku(bits = 12)]
    pub reserved_70: u16,
    /// How long credits are held back.
    pub cs_return_delay: u16,
    /// Packets that pass between two marked ones.
    #[layout(summary = "marking rate")]
    pub marking_rate: u16,
}

codes! {
    /// What a switch port does about congestion.
    pub enum OpaCongestionControlType: u8 {
        /// It marks packets.
        Marking = 0,
        /// It holds back credits.
        CreditStarvation = 1,
    }
}

/// When the ports of a switch mark packets.
#[deku_layout(bytes = 0)]
pub struct OpaSwitchPortCongestionSetting {
    /// An entry for each port from the modifier's on. Padding reads as entries that are not valid.
    #[deku(read_all)]
    #[layout(summary = "", unused = 0)]
    pub ports: Vec<OpaPortCongestionSetting>,
}

/// When one port of a switch marks packets.
#[deku_layout(bytes = 4)]
pub struct OpaPortCongestionSetting {
    /// This entry applies.
    #[deku(bits = 1)]
    pub valid: bool,
    /// What the port does about congestion.
    #[deku(bits = 1)]
    pub control_type: OpaCongestionControlType,
    #[deku(bits = 2)]
    pub reserved_0: u8,
    /// How readily packets are marked, from 0 (never) to 15.
    #[deku(bits = 4)]
    #[layout(summary)]
    pub threshold: u8,
    /// Smallest packet to mark, in credits.
    pub packet_size: u8,
    /// Packets that pass between two marked ones.
    pub marking_rate: u16,
}
