//! The most recent congestion events of a node.

use crate::declare::*;

/// The most recent congestion events. It starts 32 bytes before the other attributes of its class.
#[deku_layout(bytes = 220)]
pub struct CongestionLog {
    /// Kind of node that keeps the log.
    #[layout(summary = "")]
    pub log_type: LogType,
    /// State of the node's congestion control.
    #[layout(hex)]
    pub congestion_flags: u8,
    /// The log, laid out according to its type.
    #[layout(holds = LOG)]
    pub data: Bytes<218>,
}

const LOG: Choice = Choice::layouts(&[SwitchLog::TABLE, CaLog::TABLE], |log| {
    match log.get(CongestionLog::LOG_TYPE)? {
        LogType::Switch => Some(SwitchLog::TABLE),
        LogType::Ca => Some(CaLog::TABLE),
        _ => None,
    }
});

codes! {
    /// Kind of node that keeps a congestion log.
    pub enum LogType: u8 {
        /// A switch.
        Switch = 1,
        /// A channel adapter.
        Ca = 2 => "CA",
    }
}

/// Congestion log of a switch.
#[deku_layout(bytes = 218)]
pub struct SwitchLog {
    /// Events since the log was last read.
    #[layout(summary = "events")]
    pub log_events_counter: u16,
    /// The time now.
    pub current_time_stamp: u32,
    /// Ports that have marked packets.
    #[layout(summary = "on ports", nonzero)]
    pub port_map: PortMask<32>,
    /// The most recent events.
    #[layout(unused = 0)]
    pub events: [SwitchLogEvent; 15],
}

/// A packet that a switch marked.
#[deku_layout(bytes = 12)]
pub struct SwitchLogEvent {
    /// Its source.
    pub slid: Lid,
    /// Its destination.
    pub dlid: Lid,
    /// Its service level.
    #[deku(bits = 4)]
    pub sl: u8,
    #[deku(bits = 28)]
    pub reserved_4: u32,
    /// When it was marked.
    pub time_stamp: u32,
}

/// Congestion log of a channel adapter.
#[deku_layout(bytes = 218)]
pub struct CaLog {
    /// Times that a flow passed its threshold since the log was last read.
    #[layout(summary = "events")]
    pub threshold_event_counter: u16,
    /// A bit for each service level on which that happened.
    #[layout(hex)]
    pub threshold_congestion_event_map: u16,
    pub reserved_4: u16,
    /// The time now.
    pub current_time_stamp: u32,
    /// The most recent events.
    #[layout(unused = 0)]
    pub events: [CaLogEvent; 13],
}

/// A flow that passed its threshold.
///
/// This is the layout that libibmad reads. OpenSM's header puts the service level and type after
/// the remote queue pair.
#[deku_layout(bytes = 16)]
pub struct CaLogEvent {
    /// The adapter's queue pair.
    #[deku(bits = 24)]
    pub local_qp: Qpn,
    /// Service level of the flow.
    #[deku(bits = 4)]
    pub sl: u8,
    /// Its transport: 0 RC, 1 UC, 2 RD or 3 UD.
    #[deku(bits = 4)]
    pub service_type: u8,
    /// The other end's queue pair.
    #[deku(bits = 24)]
    pub remote_qp: Qpn,
    pub reserved_7: u8,
    /// The adapter's LID.
    pub local_lid: Lid,
    /// The other end's LID.
    pub remote_lid: Lid,
    /// When the threshold was passed.
    pub time_stamp: u32,
}
