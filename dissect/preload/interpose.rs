//! The library that `maddump record` preloads. It copies each message of libibumad into shared memory.
//!
//! `build.rs` compiles it, with nothing but `std`. It must not harm the program: it keeps no file
//! descriptor, starts no thread, raises no signal, leaves `errno` as libibumad set it, and drops a
//! message rather than wait for the recorder.

// Nearly every line is a call into C, so blocks would mark nothing out.
#![allow(unsafe_op_in_unsafe_fn)]

mod ring;

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_void};
use std::fs::File;
use std::mem::{self, offset_of};
use std::os::fd::AsRawFd;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
use std::time::{Duration, SystemTime};
use std::{ptr, slice, thread};

use ring::{Control, Entry, PATH_VARIABLE, RING_OFFSET, state};

unsafe extern "C" {
    fn __errno_location() -> *mut c_int;
    fn dlerror() -> *mut c_char;
    fn dlopen(file: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn flock(fd: c_int, operation: c_int) -> c_int;
    fn mmap(
        at: *mut c_void,
        len: usize,
        access: c_int,
        flags: c_int,
        fd: c_int,
        offset: c_long,
    ) -> *mut c_void;
    fn pthread_mutex_consistent(mutex: *mut Opaque) -> c_int;
    fn pthread_mutex_init(mutex: *mut Opaque, attributes: *const Opaque) -> c_int;
    fn pthread_mutex_timedlock(mutex: *mut Opaque, deadline: *const [c_long; 2]) -> c_int;
    fn pthread_mutex_unlock(mutex: *mut Opaque) -> c_int;
    fn pthread_mutexattr_init(attributes: *mut Opaque) -> c_int;
    fn pthread_mutexattr_setpshared(attributes: *mut Opaque, shared: c_int) -> c_int;
    fn pthread_mutexattr_setrobust(attributes: *mut Opaque, robust: c_int) -> c_int;
    fn pthread_mutexattr_settype(attributes: *mut Opaque, kind: c_int) -> c_int;
}

/// Room for any C library's mutex or its attributes.
type Opaque = [u64; 16];

const RTLD_NEXT: *mut c_void = -1isize as _;
const RTLD_LAZY_NOLOAD: c_int = 1 | 4;
const LOCK_SH_NB: c_int = 1 | 4;
const PROT_READ_WRITE: c_int = 1 | 2;
const MAP_SHARED: c_int = 1;
const MAP_FAILED: *mut c_void = -1isize as _;
const PTHREAD_PROCESS_SHARED: c_int = 1;
const PTHREAD_MUTEX_ROBUST: c_int = 1;
const PTHREAD_MUTEX_ERRORCHECK: c_int = 2;
const EIO: c_int = 5;

/// `umad_port_t`.
#[repr(C)]
struct UmadPort {
    ca_name: [u8; 20],
    number: c_int,
    base_lid: c_uint,
    _lmc_to_capability_mask: [c_uint; 7],
    gid: [u64; 2],
    p_key_count: c_uint,
    p_keys: *mut u16,
    _link_layer: [u8; 20],
}

/// `struct umad_reg_attr`.
#[repr(C)]
pub struct Registration {
    _class: [u8; 2],
    flags: u32,
    _methods: [u64; 2],
    _oui: u32,
    rmpp_version: u8,
}

const UMAD_USER_RMPP: u32 = 1;

/// The function of this name in the real libibumad, if that is loaded.
macro_rules! real {
    ($name:ident: fn($($argument:ty),*) -> $result:ty) => {{
        static ADDRESS: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
        let address = find(&ADDRESS, concat!(stringify!($name), "\0").as_ptr().cast());
        mem::transmute::<*mut c_void, Option<unsafe extern "C" fn($($argument),*) -> $result>>(address)
    }};
}

unsafe fn find(cache: &AtomicPtr<c_void>, name: *const c_char) -> *mut c_void {
    let mut address = cache.load(Relaxed);
    if address.is_null() {
        address = dlsym(RTLD_NEXT, name);
        if address.is_null() {
            // A plug-in's copy is outside the global scope.
            let library = dlopen(c"libibumad.so.3".as_ptr(), RTLD_LAZY_NOLOAD);
            if !library.is_null() {
                address = dlsym(library, name);
            }
            dlerror();
        }
        cache.store(address, Relaxed);
    }
    address
}

/// Defines a function of libibumad, whose body calls the real one as `$real()`.
macro_rules! interpose {
    ($(fn $name:ident($($argument:ident: $type:ty),*) = |$real:ident| $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> c_int {
            let Some(function) = real!($name: fn($($type),*) -> c_int) else { return -EIO };
            let $real = || function($($argument),*);
            $body
        }
    )*};
}

interpose! {
    fn umad_open_port(ca: *const c_char, number: c_int) = |real| opened(real(), ca, number);
    fn umad_open_smi_port(ca: *const c_char, number: c_int) = |real| opened(real(), ca, number);
    fn umad_close_port(fd: c_int) = |real| {
        with_port(fd, |port| port.fd = None);
        real()
    };
    fn umad_register(fd: c_int, class: c_int, version: c_int, rmpp: u8, methods: *mut c_long) = |real| {
        registered(fd, real(), rmpp != 0)
    };
    fn umad_register_oui(fd: c_int, class: c_int, rmpp: u8, oui: *mut u8, methods: *mut c_long) = |real| {
        registered(fd, real(), rmpp != 0)
    };
    fn umad_register2(fd: c_int, request: *mut Registration, agent: *mut u32) = |real| {
        let result = real();
        if result == 0 {
            registered(fd, *agent as c_int, (*request).rmpp_version != 0 && (*request).flags & UMAD_USER_RMPP == 0);
        }
        result
    };
    fn umad_send(fd: c_int, agent: c_int, umad: *mut u8, len: c_int, timeout: c_int, retries: c_int) = |real| {
        // Copied first: another thread may take the response, and free this buffer, before the call returns.
        let position = record(fd, agent, umad, len, state::SENDING);
        let result = real();
        if let (Some(position), Some(ring)) = (position, Ring::get()) {
            ring.settle(position, if result < 0 { state::REFUSED } else { state::SENT });
        }
        result
    };
    fn umad_recv(fd: c_int, umad: *mut u8, len: *mut c_int, timeout: c_int) = |real| {
        let agent = real();
        if agent >= 0 {
            record(fd, agent, umad, *len, state::RECEIVED);
        }
        agent
    };
}

/// Attaches before `main`, so that the recorder waits for a program that puts itself in the background.
#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: unsafe extern "C" fn() = {
    unsafe extern "C" fn attach() {
        keeping_errno(|| real!(umad_size: fn() -> usize).and_then(|_| Ring::get()));
    }
    attach
};

unsafe fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let errno = *__errno_location();
    let result = work();
    *__errno_location() = errno;
    result
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// What this process knows of a port that it has open. Plain data, so a fork at any moment is safe.
#[derive(Clone, Copy)]
struct Port {
    fd: Option<c_int>,
    ca_name: [u8; 20],
    number: c_int,
    lid: u32,
    gid: [u8; 16],
    p_keys: [u16; 256],
    /// A bit for each agent.
    kernel_rmpp: u32,
    /// The second in which the addresses were read.
    read_at: u64,
}

const NO_PORT: Port = Port {
    fd: None,
    ca_name: [0; 20],
    number: 0,
    lid: 0,
    gid: [0; 16],
    p_keys: [0; 256],
    kernel_rmpp: 0,
    read_at: 0,
};

/// Guarded by the ring's lock.
static mut PORTS: [Port; 64] = [NO_PORT; 64];

unsafe fn port(_: &mut Locked, fd: Option<c_int>) -> Option<&mut Port> {
    let ports = &raw mut PORTS;
    (*ports).iter_mut().find(|port| port.fd == fd)
}

unsafe fn with_port<T>(fd: c_int, work: impl FnOnce(&mut Port) -> T) -> Option<T> {
    keeping_errno(|| port(&mut Ring::get()?.lock()?, Some(fd)).map(work))
}

/// Asks libibumad for a port's addresses. That reads sysfs, so it is done without the lock.
unsafe fn read_port(ca: *const c_char, number: c_int) -> Option<Port> {
    let get = real!(umad_get_port: fn(*const c_char, c_int, *mut UmadPort) -> c_int)?;
    let release = real!(umad_release_port: fn(*mut UmadPort) -> c_int)?;
    let mut found: UmadPort = mem::zeroed();
    if get(ca, number, &mut found) < 0 {
        return None;
    }
    let mut port = Port {
        ca_name: found.ca_name,
        number: found.number,
        lid: found.base_lid,
        gid: mem::transmute::<[u64; 2], [u8; 16]>(found.gid),
        read_at: now().as_secs(),
        ..NO_PORT
    };
    if !found.p_keys.is_null() {
        let count = port.p_keys.len().min(found.p_key_count as usize);
        ptr::copy_nonoverlapping(found.p_keys, port.p_keys.as_mut_ptr(), count);
    }
    release(&mut found);
    Some(port)
}

unsafe fn opened(fd: c_int, ca: *const c_char, number: c_int) -> c_int {
    keeping_errno(|| {
        let ring = Ring::get().filter(|_| fd >= 0)?;
        let found = read_port(ca, number).unwrap_or(NO_PORT);
        let mut locked = ring.lock()?;
        // The number is still here if the program closed it without libibumad.
        let slot = port(&mut locked, Some(fd)).map(|_| fd);
        *port(&mut locked, slot)? = Port { fd: Some(fd), ..found };
        Some(())
    });
    fd
}

fn agent_bit(agent: c_int) -> u32 {
    1u32.checked_shl(agent as u32).unwrap_or(0)
}

unsafe fn registered(fd: c_int, agent: c_int, kernel_rmpp: bool) -> c_int {
    let bit = agent_bit(agent);
    with_port(fd, |port| {
        port.kernel_rmpp =
            if kernel_rmpp { port.kernel_rmpp | bit } else { port.kernel_rmpp & !bit }
    });
    agent
}

/// Reads a port's addresses again, at most once a second, since a subnet manager may change them.
unsafe fn refresh(fd: c_int) -> Option<()> {
    let second = now().as_secs();
    let (ca_name, number) = with_port(fd, |port| {
        (mem::replace(&mut port.read_at, second) != second).then_some((port.ca_name, port.number))
    })??;
    let ca = CStr::from_bytes_until_nul(&ca_name).ok().filter(|ca| !ca.is_empty())?;
    let found = read_port(ca.as_ptr(), number)?;
    with_port(fd, |port| *port = Port { fd: port.fd, kernel_rmpp: port.kernel_rmpp, ..found })
}

/// Adds a message to the ring, and returns its position.
unsafe fn record(fd: c_int, agent: c_int, umad: *mut u8, len: c_int, state: u8) -> Option<u64> {
    keeping_errno(|| {
        let ring = Ring::get().filter(|_| !umad.is_null())?;
        let mad_len = u32::try_from(len).ok()?;
        let header_len = real!(umad_size: fn() -> usize)?();
        let p_key_index = real!(umad_get_pkey: fn(*mut u8) -> c_int).map_or(0, |index| index(umad));
        refresh(fd);
        let position = ring.lock().and_then(|mut locked| {
            let port = port(&mut locked, Some(fd)).map_or(&NO_PORT, |port| port);
            let entry = Entry {
                time: now().as_nanos() as i64,
                gid: port.gid,
                lid: port.lid,
                mad_len,
                p_key: port.p_keys.get(p_key_index as usize).copied().unwrap_or(0),
                header_len: header_len as u16,
                port_number: port.number as u8,
                state,
                kernel_rmpp: (port.kernel_rmpp & agent_bit(agent) != 0).into(),
                omni_path: port.ca_name.starts_with(b"hfi").into(),
            };
            let entry = slice::from_raw_parts((&raw const entry).cast(), size_of::<Entry>());
            locked.push([entry, slice::from_raw_parts(umad, header_len + mad_len as usize)])
        });
        if position.is_none() {
            ring.page.control.dropped.fetch_add(1, Relaxed);
        }
        position
    })
}

/// The first page of the shared memory.
#[repr(C)]
struct Page {
    control: Control<AtomicU64>,
    mutex_state: AtomicU32,
    mutex: UnsafeCell<Opaque>,
}

const MUTEX_UNSET: u32 = 0;
const MUTEX_STARTING: u32 = 1;
const MUTEX_READY: u32 = 2;

#[derive(Clone, Copy)]
struct Ring {
    page: &'static Page,
    bytes: *mut u8,
    len: usize,
}

impl Ring {
    /// Maps the shared memory on first use. Threads that race each map it, to no harm.
    unsafe fn get() -> Option<Self> {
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
            len: LEN.load(Relaxed) - RING_OFFSET,
        })
    }

    unsafe fn map() -> Option<(*mut c_void, usize)> {
        let path = std::env::var_os(PATH_VARIABLE)?;
        // Once the recorder has gone, its process number may be another's.
        let name = std::fs::read_link(&path).ok()?;
        name.to_str().filter(|name| name.contains(PATH_VARIABLE))?;
        let file = File::options().read(true).write(true).open(path).ok()?;
        let len =
            usize::try_from(file.metadata().ok()?.len()).ok().filter(|&len| len > RING_OFFSET)?;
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
    unsafe fn lock(self) -> Option<Locked> {
        let mutex = self.page.mutex.get();
        let deadline = [now().as_secs() as c_long + 2, 0];
        // The second call succeeds only if the holder died, which leaves the ring as it was.
        (pthread_mutex_timedlock(mutex, &deadline) == 0 || pthread_mutex_consistent(mutex) == 0)
            .then(|| Locked(self))
    }

    unsafe fn write(self, position: u64, bytes: &[u8]) {
        let start = (position % self.len as u64) as usize;
        let (first, wrapped) = bytes.split_at(bytes.len().min(self.len - start));
        ptr::copy_nonoverlapping(first.as_ptr(), self.bytes.add(start), first.len());
        ptr::copy_nonoverlapping(wrapped.as_ptr(), self.bytes, wrapped.len());
    }

    /// Says how a send ended, unless the recorder has stopped waiting to hear.
    unsafe fn settle(self, position: u64, state: u8) {
        if self.page.control.taken.load(Acquire) <= position {
            self.write(position + offset_of!(Entry, state) as u64, &[state]);
        }
    }
}

struct Locked(Ring);

impl Locked {
    unsafe fn push(&mut self, parts: [&[u8]; 2]) -> Option<u64> {
        let control = &self.0.page.control;
        let start = control.written.load(Relaxed);
        let middle = start + parts[0].len() as u64;
        let end = middle + parts[1].len() as u64;
        if end.wrapping_sub(control.taken.load(Acquire)) > self.0.len as u64 {
            return None;
        }
        self.0.write(start, parts[0]);
        self.0.write(middle, parts[1]);
        control.written.store(end, Release);
        Some(start)
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        unsafe { pthread_mutex_unlock(self.0.page.mutex.get()) };
    }
}
