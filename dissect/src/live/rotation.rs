//! The files of `-b`: their names, when each is complete, and which are kept.

use std::collections::VecDeque;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use mad_dissect::mark::Mark;
use mad_dissect::{Frame, Timestamp, link};

use crate::console;
use crate::watching::Limits;

pub struct Rotation {
    /// The name that `-w` gave.
    pattern: PathBuf,
    limits: Limits,
    /// Oldest first. There are none here if all are kept.
    files: VecDeque<PathBuf>,
    serial: u64,
    started: Timestamp,
    pub held_until: Timestamp,
}

impl Rotation {
    pub fn new(pattern: &Path, limits: Limits) -> Self {
        let (files, started, held_until) = Default::default();
        Self { pattern: pattern.into(), limits, files, serial: 0, started, held_until }
    }

    /// Whether this frame starts the next file. A mark stays with the packets that it is about.
    pub fn is_due(&self, frame: &Frame, file_len: u64) -> bool {
        let age = u128::from(frame.time.0.abs_diff(self.started.0));
        let is_complete = self.limits.file_len.is_some_and(|limit| file_len >= limit)
            || self.limits.duration.is_some_and(|limit| age >= limit.as_nanos());
        is_complete
            && frame.time >= self.held_until
            && Mark::of(frame, &link::parse(frame)).is_none()
    }

    /// The name of the file that starts at this time, as tshark has it: `out_00001_20261230070500.pcap`.
    pub fn next_path(&mut self, time: Timestamp) -> PathBuf {
        (self.serial, self.started) = (self.serial + 1, time);
        let time = jiff::Timestamp::from_nanosecond(time.0.into()).unwrap_or_default();
        let time = time.to_zoned(jiff::tz::TimeZone::system()).strftime("%Y%m%d%H%M%S");
        let mut name = self.pattern.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{:05}_{time}", self.serial));
        if let Some(extension) = self.pattern.extension() {
            name.extend([".".as_ref(), extension]);
        }
        let path = self.pattern.with_file_name(name);
        self.files.extend(self.limits.files.map(|_| path.clone()));
        path
    }

    /// Removes the oldest file, if there is one too many. Someone may have moved it away.
    pub fn prune(&mut self) {
        if self.limits.files.is_some_and(|limit| self.files.len() > limit)
            && let Some(oldest) = self.files.pop_front()
            && let Err(error) = fs::remove_file(&oldest)
            && error.kind() != io::ErrorKind::NotFound
        {
            console::note(format_args!("cannot remove {}: {error}", oldest.display()));
        }
    }
}
