//! Notices when a pipe falls silent, so that the latest event of `tail -f` need not wait for the next.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// A program writes the lines of one failure in far less time than this.
const SILENCE: Duration = Duration::from_secs(1);
const CHUNK_LEN: usize = 64 * 1024;

/// Gives the error `TimedOut` once for each silence that follows a whole line.
pub(super) struct Patient {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
}

impl Patient {
    pub fn new(mut stream: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(2);
        thread::spawn(move || {
            let mut buffer = vec![0; CHUNK_LEN];
            loop {
                let chunk = stream.read(&mut buffer).map(|len| buffer[..len].to_vec());
                let is_last = chunk.as_ref().is_ok_and(Vec::is_empty) || chunk.is_err();
                if sender.send(chunk).is_err() || is_last {
                    return;
                }
            }
        });
        Self { chunks, chunk: Cursor::default() }
    }
}

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let len @ 1.. = self.chunk.read(buffer)? {
            return Ok(len);
        }
        let is_between_lines = std::mem::take(&mut self.chunk).into_inner().ends_with(b"\n");
        let next = match is_between_lines {
            true => self.chunks.recv_timeout(SILENCE),
            false => self.chunks.recv().map_err(RecvTimeoutError::from),
        };
        match next {
            Ok(chunk) => self.chunk = Cursor::new(chunk?),
            Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
            Err(RecvTimeoutError::Disconnected) => {}
        }
        self.chunk.read(buffer)
    }
}
