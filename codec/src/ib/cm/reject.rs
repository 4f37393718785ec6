//! Refusal of a connection.

use super::CmMessage;
use crate::declare::*;

/// Refuses a connection, or gives up on one.
#[deku_layout(bytes = 232)]
pub struct CmRej {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    /// The receiver's ID for the connection.
    #[layout(hex, summary = "remote")]
    pub remote_comm_id: u32,
    /// Message that is refused.
    #[deku(bits = 2)]
    pub message_rejected: CmMessage,
    #[deku(bits = 6)]
    pub reserved_8: u8,
    /// Bytes of additional information.
    #[deku(bits = 7)]
    pub reject_info_length: u8,
    #[deku(bits = 1)]
    pub reserved_9: u8,
    /// Why. The RDMA connection manager reports this number as the event's status.
    #[layout(summary = "reason", numbered)]
    pub reason: RejectReason,
    /// Depends on the reason. After a timeout it is the GUID of the sender's adapter.
    pub additional_info: Bytes<72>,
    /// The application's data.
    #[layout(summary = "with data", nonzero)]
    pub private_data: Bytes<148>,
}

codes! {
    /// Why a connection was refused.
    pub enum RejectReason: u16 {
        /// No queue pair is free.
        NoQp = 1 => "no QP available",
        /// No end-to-end context is free.
        NoEec = 2 => "no EEC available",
        /// Something else has run out.
        NoResources = 3 => "no resources available",
        /// The sender has stopped waiting.
        Timeout = 4 => "timeout",
        /// The request is not supported.
        UnsupportedRequest = 5 => "unsupported request",
        /// No connection has this ID.
        InvalidCommId = 6 => "invalid communication ID",
        /// The IDs and queue pair do not belong together.
        InvalidCommInstance = 7 => "invalid communication instance",
        /// Nothing listens on this service or port.
        InvalidServiceId = 8 => "invalid service ID",
        /// The service does not use this transport.
        InvalidTransportType = 9 => "invalid transport service type",
        /// The queue pair is still part of an earlier connection.
        StaleConnection = 10 => "stale connection",
        /// There is no such reliable datagram channel.
        RdcDoesNotExist = 11 => "RDC does not exist",
        /// The primary path's GID is refused.
        InvalidGid = 12 => "primary remote port GID rejected",
        /// The primary path's LID is refused.
        InvalidLid = 13 => "primary remote port LID rejected",
        /// The primary path's service level is refused.
        InvalidSl = 14 => "invalid primary SL",
        /// The primary path's traffic class is refused.
        InvalidTrafficClass = 15 => "invalid primary traffic class",
        /// The primary path's hop limit is refused.
        InvalidHopLimit = 16 => "invalid primary hop limit",
        /// The primary path's rate is refused.
        InvalidPacketRate = 17 => "invalid primary packet rate",
        /// The alternate path's GID is refused.
        InvalidAlternateGid = 18 => "alternate remote port GID rejected",
        /// The alternate path's LID is refused.
        InvalidAlternateLid = 19 => "alternate remote port LID rejected",
        /// The alternate path's service level is refused.
        InvalidAlternateSl = 20 => "invalid alternate SL",
        /// The alternate path's traffic class is refused.
        InvalidAlternateTrafficClass = 21 => "invalid alternate traffic class",
        /// The alternate path's hop limit is refused.
        InvalidAlternateHopLimit = 22 => "invalid alternate hop limit",
        /// The alternate path's rate is refused.
        InvalidAlternatePacketRate = 23 => "invalid alternate packet rate",
        /// Ask the connection manager that the additional information names.
        PortAndCmRedirect = 24 => "port and CM redirection",
        /// Connect to the port that the additional information names.
        PortRedirect = 25 => "port redirection",
        /// The MTU is refused.
        InvalidMtu = 26 => "invalid path MTU",
        /// Too few RDMA reads and atomics can be served.
        InsufficientResponderResources = 27 => "insufficient responder resources",
        /// The application refused, and may say why in the private data.
        ConsumerReject = 28 => "consumer reject",
        /// The RNR retry count is refused.
        InvalidRnrRetryCount = 29 => "RNR retry count rejected",
        /// The ID is already in use.
        DuplicateLocalCommId = 30 => "duplicate local communication ID",
        /// This version of the protocol is not supported.
        UnsupportedClassVersion = 31 => "unsupported class version",
        /// The primary path's flow label is refused.
        InvalidFlowLabel = 32 => "invalid primary flow label",
        /// The alternate path's flow label is refused.
        InvalidAlternateFlowLabel = 33 => "invalid alternate flow label",
        /// An enhanced connection option is not supported.
        VendorOptionNotSupported = 35 => "vendor option not supported",
    }
}
