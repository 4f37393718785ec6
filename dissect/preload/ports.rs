//! The addresses and agents of the ports that this process has open.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::time::Duration;
use std::{mem, ptr};

use crate::libc::{keeping_errno, now, real};
use crate::sysfs;
use crate::writer::{Locked, Ring};

const DEFAULT_P_KEY: u16 = 0xffff;

/// `umad_port_t`.
#[repr(C)]
struct UmadPort {
    ca_name: [u8; 20],
    number: c_int,
    base_lid: c_uint,
    lmc: c_uint,
    _sm_lid_to_capability_mask: [c_uint; 6],
    gid: [u64; 2],
    p_key_count: c_uint,
    p_keys: *mut u16,
    _link_layer: [u8; 20],
}

/// What this process knows of a port that it has open. Plain data, so a fork at any moment is safe.
#[derive(Clone, Copy)]
pub struct Port {
    fd: Option<c_int>,
    ca_name: [u8; 20],
    pub device: u8,
    pub number: c_int,
    pub lid: u32,
    pub lmc: u8,
    pub gid: [u8; 16],
    /// The latest GID that a message used beyond the first, with its index.
    further_gid: Option<(u8, [u8; 16])>,
    p_keys: [u16; 256],
    p_key_count: usize,
    /// A bit for each agent.
    kernel_rmpp: u32,
    /// The second in which the addresses were read.
    read_at: u64,
}

pub const NO_PORT: Port = Port {
    fd: None,
    ca_name: [0; 20],
    device: 0,
    number: 0,
    lid: 0,
    lmc: 0,
    gid: [0; 16],
    further_gid: None,
    p_keys: [0; 256],
    p_key_count: 0,
    kernel_rmpp: 0,
    read_at: 0,
};

impl Port {
    pub fn p_key(&self, index: usize) -> u16 {
        self.p_keys[..self.p_key_count].get(index).copied().unwrap_or(DEFAULT_P_KEY)
    }

    pub fn kernel_runs_rmpp(&self, agent: c_int) -> bool {
        self.kernel_rmpp & agent_bit(agent) != 0
    }

    /// True once a second, since a subnet manager may change the addresses.
    pub fn take_turn_to_refresh(&mut self, time: Duration) -> bool {
        // A store for each message would move the cache line between the cores of its threads.
        let is_due = self.read_at != time.as_secs();
        if is_due {
            self.read_at = time.as_secs();
        }
        is_due
    }
}

/// Guarded by the ring's lock.
static mut PORTS: [Port; 64] = [NO_PORT; 64];

pub unsafe fn port(_: &mut Locked, fd: Option<c_int>) -> Option<&mut Port> {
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
        device: name(&found.ca_name).and_then(sysfs::device_kind).unwrap_or(0),
        number: found.number,
        lid: found.base_lid,
        lmc: found.lmc as u8,
        gid: mem::transmute::<[u64; 2], [u8; 16]>(found.gid),
        read_at: now().as_secs(),
        ..NO_PORT
    };
    if !found.p_keys.is_null() {
        port.p_key_count = port.p_keys.len().min(found.p_key_count as usize);
        ptr::copy_nonoverlapping(found.p_keys, port.p_keys.as_mut_ptr(), port.p_key_count);
    }
    release(&mut found);
    Some(port)
}

pub unsafe fn opened(fd: c_int, ca: *const c_char, number: c_int) -> c_int {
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

pub unsafe fn closed(fd: c_int) {
    with_port(fd, |port| port.fd = None);
}

fn agent_bit(agent: c_int) -> u32 {
    1u32.checked_shl(agent as u32).unwrap_or(0)
}

pub unsafe fn registered(fd: c_int, agent: c_int, kernel_rmpp: bool) -> c_int {
    let bit = agent_bit(agent);
    with_port(fd, |port| {
        port.kernel_rmpp =
            if kernel_rmpp { port.kernel_rmpp | bit } else { port.kernel_rmpp & !bit }
    });
    agent
}

/// A GID beyond the first, which is the only one that libibumad reads. It is kept until [`refresh`].
pub unsafe fn further_gid(fd: c_int, index: u8) -> Option<[u8; 16]> {
    let (ca_name, number, kept) = with_port(fd, |port| {
        let is_fresh = port.read_at == now().as_secs();
        (port.ca_name, port.number, port.further_gid.filter(|&(at, _)| at == index && is_fresh))
    })?;
    kept.map(|(_, gid)| gid).or_else(|| {
        let gid = sysfs::gid(name(&ca_name)?, number, index)?;
        with_port(fd, |port| port.further_gid = Some((index, gid)));
        Some(gid)
    })
}

fn name(ca_name: &[u8]) -> Option<&CStr> {
    CStr::from_bytes_until_nul(ca_name).ok().filter(|ca| !ca.is_empty())
}

/// Reads a port's addresses again.
pub unsafe fn refresh(fd: c_int) -> Option<()> {
    let (ca_name, number) = with_port(fd, |port| (port.ca_name, port.number))?;
    let found = read_port(name(&ca_name)?.as_ptr(), number)?;
    with_port(fd, |port| *port = Port { fd: port.fd, kernel_rmpp: port.kernel_rmpp, ..found })
}
