//! The memory that recorded processes share with the recorder. Both sides compile this file.
//!
//! A [`Control`] page is followed by a ring of messages: each an [`Entry`], the `ib_user_mad` header
//! and the MAD. Writers take turns under a lock and never wait for the recorder, so a message costs
//! no system call, and what a killed process wrote is still there.

/// The environment variable that holds the path of the shared memory.
pub const PATH_VARIABLE: &str = "MADDUMP_RING";

/// Where the ring starts.
pub const RING_OFFSET: usize = 4096;

/// Counters that only rise. The first two count bytes, and wrap at the ring's length to give a place in it.
#[repr(C)]
pub struct Control<Counter> {
    /// The end of the last whole message.
    pub written: Counter,
    /// The end of what the recorder has taken. It alone writes this.
    pub taken: Counter,
    /// Messages for which there was no room.
    pub dropped: Counter,
    /// Processes that have loaded libibumad.
    pub attached: Counter,
}

/// Values of [`Entry::state`].
pub mod state {
    /// `umad_send` has not returned yet.
    pub const SENDING: u8 = 0;
    pub const SENT: u8 = 1;
    /// `umad_send` failed, so nothing left the port.
    pub const REFUSED: u8 = 2;
    pub const RECEIVED: u8 = 3;
}

/// What is known of a message besides its bytes. It has no padding.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Entry {
    /// Nanoseconds since the epoch.
    pub time: i64,
    /// The local port's first GID.
    pub gid: [u8; 16],
    /// The local port's base LID.
    pub lid: u32,
    pub mad_len: u32,
    /// The key at the header's P_Key index, or zero.
    pub p_key: u16,
    pub header_len: u16,
    pub port_number: u8,
    pub state: u8,
    /// 1 if the kernel runs RMPP for the agent, which then sees whole messages.
    pub kernel_rmpp: u8,
    /// 1 on an Omni-Path port.
    pub omni_path: u8,
}
