//! Reads a stream on a thread of its own.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{mem, thread};

use super::input::read_once;

const CHUNK_LEN: usize = 64 * 1024;

/// A stream that is read a little ahead. Its reader can stop waiting for it, or work beside it.
///
/// The thread ends with the stream, or with its first read after this is dropped.
pub struct ReadAhead {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: io::Result<Cursor<Vec<u8>>>,
    has_ended: bool,
}

impl ReadAhead {
    /// Starts the thread. If that fails, so does the first read.
    pub fn new(mut stream: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(2);
        let started = thread::Builder::new().name("input".into()).spawn(move || {
            let mut buffer = vec![0; CHUNK_LEN];
            loop {
                let chunk = read_once(&mut stream, &mut buffer).map(|len| buffer[..len].to_vec());
                let is_last = is_last(&chunk);
                if sender.send(chunk).is_err() || is_last {
                    return;
                }
            }
        });
        Self { chunks, has_ended: started.is_err(), current: started.map(|_| Cursor::default()) }
    }

    /// Waits at most this long for bytes, an error or the end, and says whether any has come.
    pub fn wait(&mut self, patience: Duration) -> bool {
        let is_used_up = |chunk: &Cursor<Vec<u8>>| chunk.position() == chunk.get_ref().len() as u64;
        if !self.has_ended && self.current.as_ref().is_ok_and(is_used_up) {
            let chunk = match self.chunks.recv_timeout(patience) {
                Ok(chunk) => chunk,
                Err(RecvTimeoutError::Timeout) => return false,
                Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("its reader failed")),
            };
            (self.has_ended, self.current) = (is_last(&chunk), chunk.map(Cursor::new));
        }
        true
    }
}

fn is_last(chunk: &io::Result<Vec<u8>>) -> bool {
    chunk.as_ref().map_or(true, Vec::is_empty)
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait(Duration::MAX);
        match &mut self.current {
            Ok(chunk) => chunk.read(buffer),
            Err(_) => mem::replace(&mut self.current, Ok(Cursor::default())).map(|_| 0),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn it_gives_all_bytes_before_an_error() {
        struct Failing;

        impl Read for Failing {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::Error::other("broken"))
            }
        }

        let bytes: Vec<u8> = (0..9 * CHUNK_LEN + 5).map(|at| (at % 251) as u8).collect();
        let mut ahead = ReadAhead::new(io::Cursor::new(bytes.clone()).chain(Failing));
        let mut read = Vec::new();
        assert_eq!(ahead.read_to_end(&mut read).unwrap_err().to_string(), "broken");
        assert!(read == bytes);
    }

    #[test]
    fn a_reader_that_panics_is_an_error_and_not_the_end() {
        struct Panicking;

        impl Read for Panicking {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                panic!("a fault in a decoder")
            }
        }

        assert!(ReadAhead::new(Panicking).read(&mut [0]).is_err());
    }

    #[test]
    fn it_tells_silence_from_bytes_and_from_the_end() {
        let (pipe, mut writer) = io::pipe().unwrap();
        let (mut ahead, buffer) = (ReadAhead::new(pipe), &mut [0; 9]);
        assert!(!ahead.wait(Duration::ZERO));
        writer.write_all(b"abc").unwrap();
        assert!(ahead.wait(Duration::MAX));
        assert_eq!(ahead.read(buffer).unwrap(), 3);
        assert!(!ahead.wait(Duration::ZERO));
        drop(writer);
        assert!(ahead.wait(Duration::MAX));
        assert_eq!(ahead.read(buffer).unwrap(), 0);
    }
}
