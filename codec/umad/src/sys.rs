//! The system calls.
//!
//! They go through the C library's plain names, because those are what ibsim's preloaded library
//! replaces. `std::fs` calls `open64`, and its debug builds abort on a descriptor that ibsim made up.

#![allow(unsafe_code)]

use std::ffi::{CString, c_int};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use mad_codec::linux::{REGISTER_AGENT, REGISTER_AGENT2, UNREGISTER_AGENT};

/// ibsim counts a wait in 32 bits of microseconds.
const LONGEST_WAIT: Duration = Duration::from_secs(1000);

/// An open file, which is closed when this is dropped.
#[derive(Debug)]
pub struct Fd(c_int);

/// An ioctl with its argument, whose size is part of the ioctl's number.
pub enum Control<'a> {
    Register(&'a mut [u8; 40]),
    RegisterOld(&'a mut [u8; 28]),
    Unregister(&'a mut [u8; 4]),
}

impl Fd {
    pub fn open_to_read(path: &Path) -> io::Result<Self> {
        Self::open(path, libc::O_RDONLY)
    }

    pub fn open_device(path: &Path) -> io::Result<Self> {
        Self::open(path, libc::O_RDWR | libc::O_NONBLOCK)
    }

    fn open(path: &Path, flags: c_int) -> io::Result<Self> {
        let path = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: the path ends in a NUL, and no flag asks for a third argument.
        let fd = unsafe { libc::open(path.as_ptr(), flags | libc::O_CLOEXEC) };
        count(fd as isize).map(|_| Self(fd))
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the pointer and the length are those of one slice.
        count(unsafe { libc::write(self.0, bytes.as_ptr().cast(), bytes.len()) })
    }

    pub fn control(&self, control: Control<'_>) -> io::Result<()> {
        let (request, argument) = match control {
            Control::Register(request) => (REGISTER_AGENT2, request.as_mut_ptr()),
            Control::RegisterOld(request) => (REGISTER_AGENT, request.as_mut_ptr()),
            Control::Unregister(agent) => (UNREGISTER_AGENT, agent.as_mut_ptr()),
        };
        // SAFETY: each argument has the size that its ioctl reads and writes.
        count(unsafe { libc::ioctl(self.0, request as _, argument) } as isize).map(drop)
    }
}

impl io::Read for &Fd {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the pointer and the length are those of one slice.
        count(unsafe { libc::read(self.0, buffer.as_mut_ptr().cast(), buffer.len()) })
    }
}

impl Drop for Fd {
    fn drop(&mut self) {
        // SAFETY: nothing else has the descriptor.
        unsafe { libc::close(self.0) };
    }
}

/// The position of a file that has something to read, or an error to tell. It waits no longer than
/// `timeout`, and may return `None` sooner.
pub fn first_ready<'a>(
    files: impl Iterator<Item = &'a Fd>,
    timeout: Duration,
) -> io::Result<Option<usize>> {
    let mut polled: Vec<_> =
        files.map(|file| libc::pollfd { fd: file.0, events: libc::POLLIN, revents: 0 }).collect();
    let milliseconds = timeout.min(LONGEST_WAIT).as_micros().div_ceil(1000) as c_int;
    // SAFETY: the pointer and the count are those of one vector.
    let ready = unsafe { libc::poll(polled.as_mut_ptr(), polled.len() as _, milliseconds) };
    match count(ready as isize) {
        Err(error) if error.kind() != io::ErrorKind::Interrupted => Err(error),
        _ => Ok(polled.iter().position(|file| file.revents != 0)),
    }
}

fn count(result: isize) -> io::Result<usize> {
    usize::try_from(result).map_err(|_| io::Error::last_os_error())
}
