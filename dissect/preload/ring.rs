//! The memory that recorded processes share with the recorder. Both sides compile this file.
//!
//! A [`Control`] page is followed by blocks, which hold a stream of messages: each an [`Entry`], the
//! `ib_user_mad` header and the MAD. Writers take turns under a lock and never wait for the recorder,
//! so a message costs no system call, and what a killed process wrote is still there.
//!
//! Each stretch of the stream takes the lowest block that is free. While the recorder keeps up, the
//! same few are used again. A plain ring would cost the program a page fault every eleven messages.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// The environment variable that holds the path of the shared memory.
pub const PATH_VARIABLE: &str = "MADDUMP_RING";

/// The one that holds its [`identity`]. The path has the recorder's PID, which may pass to another process.
pub const IDENTITY_VARIABLE: &str = "MADDUMP_RING_IDENTITY";

/// A path to exactly this file, for this process.
pub fn own_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// Tells the shared memory from every other file. The recorder gives it a random name, and another
/// user who learns the name still cannot give a file its owner.
pub fn identity(file: &File) -> io::Result<String> {
    let (metadata, name) = (file.metadata()?, fs::read_link(own_path(file))?);
    Ok(format!("{}:{}:{}", metadata.uid(), metadata.dev(), name.display()))
}

/// Where the blocks start.
pub const RING_OFFSET: usize = 4096;

pub const BLOCK_LEN: usize = 64 * 1024;

/// How far the output may fall behind before messages are dropped. Pages are used only once written.
pub const MAX_BLOCKS: usize = 1024;

/// A map of the blocks, and counters that only rise.
#[repr(C)]
pub struct Control<Counter, Block> {
    /// Messages for which there was no room.
    pub dropped: Counter,
    /// Processes that have loaded libibumad.
    pub attached: Counter,
    /// The block that holds each stretch of the stream, at the slot that [`pieces`] gives.
    pub blocks: [Block; MAX_BLOCKS],
    /// Each message needs the rest, and the lock that follows, so they share a cache line.
    _padding: [u8; 48],
    /// The end of what the recorder has taken. Its writes are not atomic, so it makes one after the
    /// other, and the lesser counts.
    pub taken: [Counter; 2],
    /// The end of the last whole message.
    pub written: Counter,
}

/// How many blocks shared memory of this length has.
pub fn block_count(len: u64) -> usize {
    (len.saturating_sub(RING_OFFSET as u64) / BLOCK_LEN as u64).min(MAX_BLOCKS as u64) as usize
}

/// Cuts a part of the stream where its blocks end. Each piece is a slot and a range within a block.
pub fn pieces(
    position: u64,
    mut len: usize,
    block_count: usize,
) -> impl Iterator<Item = (usize, Range<usize>)> {
    let mut start = (position % BLOCK_LEN as u64) as usize;
    (position / BLOCK_LEN as u64..).map_while(move |stretch| {
        let within = start..BLOCK_LEN.min(start + len);
        (start, len) = (0, len - within.len());
        (!within.is_empty()).then(|| ((stretch % block_count as u64) as usize, within))
    })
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

/// Values of [`Entry::device`], which is 0 for one that has no driver, as on a simulator.
pub mod device {
    pub const INFINIBAND: u8 = 1;
    pub const OMNI_PATH: u8 = 2;
}

/// What is known of a message besides its bytes. It has no padding.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Entry {
    /// Nanoseconds since the epoch.
    pub time: i64,
    /// The local port's GID at the header's index, or its first if there is no GRH.
    pub gid: [u8; 16],
    /// The local port's base LID.
    pub lid: u32,
    pub mad_len: u32,
    /// The key at the header's P_Key index, or the default key if the table is unknown.
    pub p_key: u16,
    pub header_len: u8,
    /// How many low bits of the local LID a message may choose.
    pub lmc: u8,
    pub port_number: u8,
    pub state: u8,
    /// 1 if the kernel runs RMPP for the agent, which then sees whole messages.
    pub kernel_rmpp: u8,
    pub device: u8,
}
