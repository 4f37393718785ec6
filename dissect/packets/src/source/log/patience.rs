//! Notices when a pipe falls silent, so that the latest event of `tail -f` need not wait for the next.

use std::io::{self, Read};
use std::mem;
use std::time::Duration;

use crate::source::ReadAhead;

/// A program writes the lines of one failure in far less time than this.
const SILENCE: Duration = Duration::from_secs(1);

/// Gives the error `TimedOut` once for each silence that follows a whole line.
pub(super) struct Patient {
    stream: ReadAhead,
    is_between_lines: bool,
}

impl Patient {
    pub fn new(stream: impl Read + Send + 'static) -> Self {
        Self { stream: ReadAhead::new(stream), is_between_lines: false }
    }
}

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if mem::take(&mut self.is_between_lines) && !self.stream.wait(SILENCE) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let len = self.stream.read(buffer)?;
        self.is_between_lines = buffer[..len].ends_with(b"\n");
        Ok(len)
    }
}
