//! Giving a connection a new path to fail over to.

use crate::declare::*;
use crate::ib::common::Rate;

/// Load alternate path: proposes a path to fail over to.
#[deku_layout(bytes = 232)]
pub struct CmLap {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    /// The receiver's ID for the connection.
    #[layout(hex, summary = "remote")]
    pub remote_comm_id: u32,
    pub reserved_8: u32,
    /// The receiver's queue pair or end-to-end context.
    #[deku(bits = 24)]
    pub remote_qpn: Qpn,
    /// Time that the receiver has to answer.
    #[deku(bits = 5)]
    pub remote_cm_response_timeout: Timeout,
    #[deku(bits = 3)]
    pub reserved_15: u8,
    pub reserved_16: u32,
    /// LID of the sender's port.
    #[layout(summary = "from LID")]
    pub local_lid: Lid,
    /// LID of the receiver's port.
    #[layout(summary = "to LID")]
    pub remote_lid: Lid,
    /// GID of the sender's port.
    pub local_gid: Gid,
    /// GID of the receiver's port.
    pub remote_gid: Gid,
    /// Flow label for the GRH.
    #[deku(bits = 20)]
    #[layout(hex)]
    pub flow_label: u32,
    #[deku(bits = 4)]
    pub reserved_58: u8,
    /// Traffic class for the GRH.
    pub traffic_class: u8,
    /// Hop limit for the GRH.
    pub hop_limit: u8,
    #[deku(bits = 2)]
    pub reserved_61: u8,
    /// Fastest rate at which to send.
    #[deku(bits = 6)]
    pub packet_rate: Rate,
    /// Service level.
    #[deku(bits = 4)]
    pub sl: u8,
    /// Both ports are in one subnet, and packets need no GRH.
    #[deku(bits = 1)]
    pub subnet_local: bool,
    #[deku(bits = 3)]
    pub reserved_62: u8,
    /// Time that the receiver should wait for its data to be acknowledged.
    #[deku(bits = 5)]
    pub local_ack_timeout: Timeout,
    #[deku(bits = 3)]
    pub reserved_63: u8,
    /// The application's data.
    pub private_data: Bytes<168>,
}

/// Alternate path response: accepts or refuses the path of a LAP.
#[deku_layout(bytes = 232)]
pub struct CmApr {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    /// The receiver's ID for the connection.
    #[layout(hex, summary = "remote")]
    pub remote_comm_id: u32,
    /// Bytes of additional information.
    pub additional_info_length: u8,
    /// Whether the path was loaded.
    #[layout(summary = "status", numbered)]
    pub status: AlternatePathStatus,
    pub reserved_10: u16,
    /// Depends on the status.
    pub additional_info: Bytes<72>,
    /// The application's data.
    pub private_data: Bytes<148>,
}

codes! {
    /// Outcome of loading an alternate path.
    pub enum AlternatePathStatus: u8 {
        /// The path is loaded.
        Success = 0 => "success",
        /// No connection has these IDs.
        InvalidCommId = 1 => "invalid communication ID",
        /// The adapter cannot fail over.
        Unsupported = 2 => "alternate paths not supported",
        /// The path is refused.
        Rejected = 3 => "rejected",
        /// Use the port that the additional information names.
        Redirect = 4 => "redirect",
        /// The path is the one in use.
        SameAsPrimary = 5 => "same as the primary path",
        /// The queue pair is not the connection's.
        InvalidQpn = 6 => "invalid QPN or EECN",
        /// The LID is refused.
        InvalidLid = 7 => "invalid LID",
        /// The GID is refused.
        InvalidGid = 8 => "invalid GID",
        /// The flow label is refused.
        InvalidFlowLabel = 9 => "invalid flow label",
        /// The traffic class is refused.
        InvalidTrafficClass = 10 => "invalid traffic class",
        /// The hop limit is refused.
        InvalidHopLimit = 11 => "invalid hop limit",
        /// The rate is refused.
        InvalidPacketRate = 12 => "invalid packet rate",
        /// The service level is refused.
        InvalidSl = 13 => "invalid SL",
    }
}
