//! The library that `maddump record` preloads. It copies each message of libibumad into shared memory.
//!
//! `build.rs` compiles it, with nothing but `std`. It must not harm the program: it keeps no file
//! descriptor, starts no thread, raises no signal, leaves `errno` as libibumad set it, and drops a
//! message rather than wait for the recorder.

// Nearly every line is a call into C, so blocks would mark nothing out.
#![allow(unsafe_op_in_unsafe_fn)]

mod libc;
mod ports;
mod ring;
mod sysfs;
mod writer;

use std::ffi::{c_char, c_int, c_long};
use std::slice;

use libc::{EIO, keeping_errno, now, real};
use ports::{NO_PORT, closed, further_gid, opened, port, refresh, registered};
use ring::{Entry, state};
use writer::Ring;

/// `struct umad_reg_attr`.
#[repr(C)]
pub struct Registration {
    _class: [u8; 2],
    flags: u32,
    _methods: [u64; 2],
    _oui: u32,
    rmpp_version: u8,
}

/// The start of `struct ib_user_mad`.
#[repr(C)]
struct UmadHeader {
    _agent_to_path_bits: [u8; 32],
    grh_present: u8,
    gid_index: u8,
}

const UMAD_USER_RMPP: u32 = 1;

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
        closed(fd);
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

/// Adds a message to the ring, and returns its position.
unsafe fn record(fd: c_int, agent: c_int, umad: *mut u8, len: c_int, state: u8) -> Option<u64> {
    keeping_errno(|| {
        let ring = Ring::get().filter(|_| !umad.is_null())?;
        let mad_len = u32::try_from(len).ok()?;
        let header_len = real!(umad_size: fn() -> usize)?();
        let p_key_index = real!(umad_get_pkey: fn(*mut u8) -> c_int).map_or(0, |index| index(umad));
        let gid = match *umad.cast() {
            UmadHeader { grh_present: 1.., gid_index: index @ 1.., .. } => further_gid(fd, index),
            _ => None,
        };
        let position = ring.lock().and_then(|mut locked| {
            // The time is read under the lock, so that it rises through the ring.
            let mut time = now();
            if port(&mut locked, Some(fd)).is_some_and(|port| port.take_turn_to_refresh(time)) {
                drop(locked);
                refresh(fd);
                (locked, time) = (ring.lock()?, now());
            }
            let port = port(&mut locked, Some(fd)).map_or(&NO_PORT, |port| port);
            let entry = Entry {
                time: time.as_nanos() as i64,
                gid: gid.unwrap_or(port.gid),
                lid: port.lid,
                mad_len,
                p_key: port.p_key(p_key_index as usize),
                header_len: header_len as u8,
                lmc: port.lmc,
                port_number: port.number as u8,
                state,
                kernel_rmpp: port.kernel_runs_rmpp(agent).into(),
                device: port.device,
            };
            let entry = slice::from_raw_parts((&raw const entry).cast(), size_of::<Entry>());
            locked.push([entry, slice::from_raw_parts(umad, header_len + mad_len as usize)])
        });
        if position.is_none() {
            ring.count_dropped();
        }
        position
    })
}
