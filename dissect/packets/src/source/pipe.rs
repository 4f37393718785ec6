//! Tells how much can be read from a pipe without waiting.

use std::fs::File;

/// A pipe that is being read. Only Linux says how much it holds.
pub(super) struct Pipe(#[cfg_attr(not(target_os = "linux"), allow(dead_code))] File);

#[cfg(target_os = "linux")]
impl Pipe {
    /// The most that Linux allows by default. The usual 64 KiB is less than one batch.
    const CAPACITY: usize = 1 << 20;

    pub fn of(file: &File) -> Option<Self> {
        if rustix::pipe::fcntl_getpipe_size(file).ok()? < Self::CAPACITY {
            rustix::pipe::fcntl_setpipe_size(file, Self::CAPACITY).ok()?;
        }
        file.try_clone().ok().map(Self)
    }

    pub fn holds(&self, len: usize) -> bool {
        rustix::io::ioctl_fionread(&self.0).is_ok_and(|held| held >= len as u64)
    }
}

#[cfg(not(target_os = "linux"))]
impl Pipe {
    pub fn of(_: &File) -> Option<Self> {
        None
    }

    pub fn holds(&self, _: usize) -> bool {
        false
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Write;
    use std::os::fd::OwnedFd;

    use super::*;

    #[test]
    fn a_pipe_holds_what_was_written_and_a_file_is_no_pipe() {
        let (reader, mut writer) = std::io::pipe().unwrap();
        let pipe = Pipe::of(&OwnedFd::from(reader).into()).unwrap();
        writer.write_all(&[0; 300_000]).unwrap();
        assert!(pipe.holds(300_000) && !pipe.holds(300_001));
        assert!(Pipe::of(&tempfile::tempfile().unwrap()).is_none());
    }
}
