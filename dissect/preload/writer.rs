//! A recorded process's end of the shared memory.

use std::cell::UnsafeCell;
use std::ffi::{c_long, c_void};
use std::fs::File;
use std::mem::offset_of;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU16, AtomicU32, AtomicU64, AtomicUsize};
use std::time::Duration;
use std::{env, ptr, thread};

use crate::libc::*;
use crate::ring::{
    BLOCK_LEN, Control, Entry, IDENTITY_VARIABLE, MAX_BLOCKS, PATH_VARIABLE, RING_OFFSET,
    block_count, identity, own_path, pieces,
};

/// The first page of the shared memory.
#[repr(C)]
struct Page {
    control: Control<AtomicU64, AtomicU16>,
    mutex: UnsafeCell<Opaque>,
    mutex_state: AtomicU32,
}

const _: () = assert!(size_of::<Page>() <= RING_OFFSET);

const MUTEX_UNSET: u32 = 0;
const MUTEX_STARTING: u32 = 1;
const MUTEX_READY: u32 = 2;

#[derive(Clone, Copy)]
pub struct Ring {
    page: &'static Page,
    bytes: *mut u8,
    block_count: usize,
}

impl Ring {
    /// Maps the shared memory on first use. Threads that race each map it, to no harm.
    pub unsafe fn get() -> Option<Self> {
        static BASE: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
        static LEN: AtomicUsize = AtomicUsize::new(0);
        let mut base = BASE.load(Acquire);
        if base.is_null() {
            let len;
            (base, len) = Self::map().unwrap_or((MAP_FAILED, 0));
            LEN.fetch_max(len, Relaxed);
            BASE.store(base, Release);
        }
        (base != MAP_FAILED).then(|| Self {
            page: &*base.cast(),
            bytes: base.cast::<u8>().add(RING_OFFSET),
            block_count: block_count(LEN.load(Relaxed) as u64),
        })
    }

    /// Once the recorder has gone, its path may lead to any file. `O_PATH` holds that without opening it.
    fn open() -> Option<File> {
        let (path, expected) = (env::var_os(PATH_VARIABLE)?, env::var(IDENTITY_VARIABLE).ok()?);
        let held = File::options().read(true).custom_flags(O_PATH).open(path).ok()?;
        identity(&held).ok().filter(|found| *found == expected)?;
        File::options().read(true).write(true).open(own_path(&held)).ok()
    }

    unsafe fn map() -> Option<(*mut c_void, usize)> {
        let file = Self::open()?;
        let len = usize::try_from(file.metadata().ok()?.len())
            .ok()
            .filter(|&len| len >= RING_OFFSET + BLOCK_LEN)?;
        let base = mmap(ptr::null_mut(), len, PROT_READ_WRITE, MAP_SHARED, file.as_raw_fd(), 0);
        if base == MAP_FAILED {
            return None;
        }
        // The mapping keeps this lock until the process and its forks end, which tells the recorder that they have.
        flock(file.as_raw_fd(), LOCK_SH_NB);
        let page: &Page = &*base.cast();
        page.control.attached.fetch_add(1, Relaxed);
        if page.mutex_state.compare_exchange(MUTEX_UNSET, MUTEX_STARTING, AcqRel, Acquire).is_ok() {
            let mut attributes = [0; 16];
            pthread_mutexattr_init(&mut attributes);
            pthread_mutexattr_setpshared(&mut attributes, PTHREAD_PROCESS_SHARED);
            // Neither a killed holder nor a send from a signal handler can then cause a deadlock.
            pthread_mutexattr_setrobust(&mut attributes, PTHREAD_MUTEX_ROBUST);
            pthread_mutexattr_settype(&mut attributes, PTHREAD_MUTEX_ERRORCHECK);
            pthread_mutex_init(page.mutex.get(), &attributes);
            page.mutex_state.store(MUTEX_READY, Release);
        }
        for _ in 0..1000 {
            if page.mutex_state.load(Acquire) == MUTEX_READY {
                return Some((base, len));
            }
            thread::sleep(Duration::from_millis(1));
        }
        None
    }

    /// Gives up after a second or two, in case the holder has been stopped.
    pub unsafe fn lock(self) -> Option<Locked> {
        let mutex = self.page.mutex.get();
        let result = match pthread_mutex_trylock(mutex) {
            EBUSY => pthread_mutex_timedlock(mutex, &[now().as_secs() as c_long + 2, 0]),
            result => result,
        };
        // This succeeds only if the holder died, which leaves the ring as it was.
        (result == 0 || pthread_mutex_consistent(mutex) == 0).then(|| Locked(self))
    }

    pub fn count_dropped(self) {
        self.page.control.dropped.fetch_add(1, Relaxed);
    }

    /// Says how a send ended, unless the recorder has stopped waiting to hear. That takes it a
    /// second, and until then the message keeps its block, so this needs no lock.
    pub unsafe fn settle(self, position: u64, state: u8) {
        if self.taken() <= position {
            self.write(position + offset_of!(Entry, state) as u64, &[state]);
        }
    }

    unsafe fn write(self, position: u64, mut bytes: &[u8]) {
        for (slot, within) in pieces(position, bytes.len(), self.block_count) {
            let to = self.bytes.add(self.block(slot) * BLOCK_LEN + within.start);
            ptr::copy_nonoverlapping(bytes.as_ptr(), to, within.len());
            bytes = &bytes[within.len()..];
        }
    }

    /// It is within the mapping, whatever another process has written there.
    fn block(self, slot: usize) -> usize {
        usize::from(self.page.control.blocks[slot].load(Relaxed)).min(self.block_count - 1)
    }

    fn taken(self) -> u64 {
        let [first, second] = &self.page.control.taken;
        first.load(Acquire).min(second.load(Acquire))
    }
}

pub struct Locked(Ring);

impl Locked {
    /// Adds a message if there is room, and returns its position.
    pub unsafe fn push(&mut self, parts: [&[u8]; 2]) -> Option<u64> {
        let written = &self.0.page.control.written;
        let start = written.load(Relaxed);
        let middle = start + parts[0].len() as u64;
        let end = middle + parts[1].len() as u64;
        let new = start.div_ceil(BLOCK_LEN as u64)..end.div_ceil(BLOCK_LEN as u64);
        if !new.is_empty() {
            self.assign(new)?;
        }
        self.0.write(start, parts[0]);
        self.0.write(middle, parts[1]);
        written.store(end, Release);
        Some(start)
    }

    /// Gives these stretches of the stream the lowest blocks that are free.
    #[cold]
    fn assign(&mut self, new: Range<u64>) -> Option<()> {
        let (oldest, count) = (self.0.taken() / BLOCK_LEN as u64, self.0.block_count);
        if new.end.wrapping_sub(oldest) > count as u64 {
            return None;
        }
        let slot = |stretch: u64| (stretch % count as u64) as usize;
        let mut is_used = [false; MAX_BLOCKS];
        (oldest..new.start).for_each(|stretch| is_used[self.0.block(slot(stretch))] = true);
        for (stretch, free) in new.zip((0..count).filter(|&block| !is_used[block])) {
            self.0.page.control.blocks[slot(stretch)].store(free as u16, Relaxed);
        }
        Some(())
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        unsafe { pthread_mutex_unlock(self.0.page.mutex.get()) };
    }
}
