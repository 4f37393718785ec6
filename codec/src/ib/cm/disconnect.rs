//! The two messages that end a connection.

use crate::declare::*;

/// Asks to end a connection.
#[deku_layout(bytes = 232)]
pub struct CmDreq {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    /// The receiver's ID for the connection.
    #[layout(hex, summary = "remote")]
    pub remote_comm_id: u32,
    /// The receiver's queue pair or end-to-end context.
    #[deku(bits = 24)]
    #[layout(summary = "remote QP")]
    pub remote_qpn: Qpn,
    pub reserved_11: u8,
    /// The application's data.
    pub private_data: Bytes<220>,
}

/// Confirms the end of a connection.
#[deku_layout(bytes = 232)]
pub struct CmDrep {
    /// The sender's ID for the connection.
    #[layout(hex, summary = "local")]
    pub local_comm_id: u32,
    /// The receiver's ID for the connection.
    #[layout(hex, summary = "remote")]
    pub remote_comm_id: u32,
    /// The application's data.
    pub private_data: Bytes<224>,
}
