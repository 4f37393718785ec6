//! The recorder's end of the memory that the preloaded library fills.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::mem::offset_of;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::fs::{FlockOperation, MemfdFlags, flock, memfd_create};
use rustix::process::{Resource, getrlimit};

use super::ring::{
    BLOCK_LEN, Control, Entry, IDENTITY_VARIABLE, MAX_BLOCKS, PATH_VARIABLE, RING_OFFSET,
    block_count, identity, pieces, state,
};
use mad_dissect::Timestamp;

/// How long later messages wait to hear whether a send succeeded. Its process may have been killed.
const SEND_PATIENCE_NANOS: i64 = 1_000_000_000;

/// How much of the ring is copied out at a time, unless one message is longer. More would push the
/// program out of a core's cache.
const CHUNK_LEN: usize = BLOCK_LEN;

type Counters = Control<u64, u16>;

/// A message as it crossed libibumad.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub entry: Entry,
    /// The `ib_user_mad` header.
    pub header: &'a [u8],
    pub mad: &'a [u8],
}

/// The ring, which is a memory file that other processes open through `/proc`.
pub struct Tap {
    ring: File,
    block_count: usize,
    taken: u64,
    chunk: Vec<u8>,
}

impl Tap {
    fn new() -> io::Result<Self> {
        let name = format!("maddump-{:016x}", RandomState::new().hash_one(()));
        let ring = File::from(memfd_create(name, MemfdFlags::CLOEXEC)?);
        // `ulimit -f` applies to memory files too.
        let most = (RING_OFFSET + MAX_BLOCKS * BLOCK_LEN) as u64;
        let len = getrlimit(Resource::Fsize).current.unwrap_or(most).min(most);
        if block_count(len) == 0 {
            return Err(io::Error::other("ulimit -f is too low"));
        }
        ring.set_len(len)?;
        Ok(Self { ring, block_count: block_count(len), taken: 0, chunk: Vec::new() })
    }

    /// Makes `command` and its descendants load `library`, ahead of any that are already preloaded.
    pub fn attach(command: &mut Command, library: PathBuf) -> io::Result<Self> {
        let tap = Self::new()?;
        // Not `self`, and not an inherited descriptor, which a descendant may have closed.
        let descriptors = PathBuf::from("/proc").join(fs::read_link("/proc/self")?).join("fd");
        let mut preload = OsString::from(library);
        if let Some(others) = std::env::var_os("LD_PRELOAD") {
            preload.extend([":".into(), others]);
        }
        command
            .env("LD_PRELOAD", preload)
            .env(PATH_VARIABLE, descriptors.join(tap.ring.as_raw_fd().to_string()))
            .env(IDENTITY_VARIABLE, identity(&tap.ring)?);
        Ok(tap)
    }

    /// Hands over the messages that are in the ring, in order. With `last`, it waits for no send.
    /// Soon after `each` has returned `false`, it leaves the rest for another call.
    pub fn drain(&mut self, last: bool, mut each: impl FnMut(Message) -> bool) -> io::Result<()> {
        let written = self.counter(offset_of!(Counters, written))?;
        let now = Timestamp::now().0;
        let (mut wanted, mut waiting, mut has_room) = (CHUNK_LEN, false, true);
        while self.taken < written && !waiting && has_room {
            let available = (written - self.taken).min(self.capacity()) as usize;
            self.read_chunk(wanted.min(available))?;
            let mut rest = &self.chunk[..];
            wanted = CHUNK_LEN;
            while let Some((fixed, bytes)) = rest.split_first_chunk() {
                let entry = entry(fixed);
                let len = usize::from(entry.header_len) + entry.mad_len as usize;
                let Some((umad, after)) = bytes.split_at_checked(len) else {
                    wanted = wanted.max(fixed.len() + len);
                    break;
                };
                waiting = entry.state == state::SENDING
                    && !last
                    && (0..SEND_PATIENCE_NANOS).contains(&now.saturating_sub(entry.time));
                if waiting {
                    break;
                }
                let (header, mad) = umad.split_at(entry.header_len.into());
                match entry.state {
                    state::SENDING | state::SENT | state::RECEIVED => {
                        has_room = each(Message { entry, header, mad })
                    }
                    state::REFUSED => {}
                    _ => return Err(overwritten()),
                }
                rest = after;
            }
            let used = self.chunk.len() - rest.len();
            if used == 0 && !waiting && self.chunk.len() == available {
                return Err(overwritten());
            }
            self.taken += used as u64;
            for copy in 0..2 {
                let offset = offset_of!(Counters, taken) + copy * size_of::<u64>();
                self.ring.write_all_at(&self.taken.to_ne_bytes(), offset as u64)?;
            }
        }
        Ok(())
    }

    /// Whether any process that has loaded libibumad is still running.
    pub fn has_writers(&self) -> bool {
        flock(&self.ring, FlockOperation::NonBlockingLockExclusive).is_err()
    }

    /// Whether any process has loaded libibumad.
    pub fn was_attached(&self) -> bool {
        self.counter(offset_of!(Counters, attached)).is_ok_and(|count| count > 0)
    }

    /// Messages for which the ring had no room.
    pub fn dropped(&self) -> u64 {
        self.counter(offset_of!(Counters, dropped)).unwrap_or(0)
    }

    /// How many bytes can wait.
    pub fn capacity(&self) -> u64 {
        (self.block_count * BLOCK_LEN) as u64
    }

    /// A read of a file is not atomic, so it is believed once it repeats.
    fn counter(&self, offset: usize) -> io::Result<u64> {
        let (mut bytes, mut previous) = ([0; 8], None);
        while previous != Some(bytes) {
            previous = Some(bytes);
            self.ring.read_exact_at(&mut bytes, offset as u64)?;
        }
        Ok(u64::from_ne_bytes(bytes))
    }

    fn read_chunk(&mut self, len: usize) -> io::Result<()> {
        self.chunk.resize(len, 0);
        let mut filled = 0;
        for (slot, within) in pieces(self.taken, len, self.block_count) {
            let mut block = [0; size_of::<u16>()];
            let offset = offset_of!(Counters, blocks) + slot * block.len();
            self.ring.read_exact_at(&mut block, offset as u64)?;
            let block = usize::from(u16::from_ne_bytes(block));
            if block >= self.block_count {
                return Err(overwritten());
            }
            let offset = RING_OFFSET + block * BLOCK_LEN + within.start;
            self.ring.read_exact_at(&mut self.chunk[filled..][..within.len()], offset as u64)?;
            filled += within.len();
        }
        Ok(())
    }
}

fn overwritten() -> io::Error {
    io::Error::other("the program has written over the recorder's memory")
}

fn entry(bytes: &[u8; size_of::<Entry>()]) -> Entry {
    macro_rules! field {
        ($name:ident) => {
            std::array::from_fn(|index| bytes[offset_of!(Entry, $name) + index])
        };
    }
    Entry {
        time: i64::from_ne_bytes(field!(time)),
        gid: field!(gid),
        lid: u32::from_ne_bytes(field!(lid)),
        mad_len: u32::from_ne_bytes(field!(mad_len)),
        p_key: u16::from_ne_bytes(field!(p_key)),
        header_len: u8::from_ne_bytes(field!(header_len)),
        lmc: u8::from_ne_bytes(field!(lmc)),
        port_number: u8::from_ne_bytes(field!(port_number)),
        state: u8::from_ne_bytes(field!(state)),
        kernel_rmpp: u8::from_ne_bytes(field!(kernel_rmpp)),
        device: u8::from_ne_bytes(field!(device)),
    }
}
