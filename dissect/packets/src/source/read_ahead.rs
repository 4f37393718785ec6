//! Reads a stream on a thread of its own.

use std::io::{self, Cursor, Read, Take};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{mem, thread};

use super::input::read_once;

const CHUNK_LEN: usize = 128 * 1024;

/// A buffer, and how much of it is still to be read.
type Chunk = Take<Cursor<Vec<u8>>>;

/// A stream that is read a little ahead. Its reader can stop waiting for it, or work beside it.
///
/// The thread ends with the stream, or with its first read after this is dropped.
pub struct ReadAhead {
    chunks: Receiver<io::Result<Chunk>>,
    /// Takes the buffers back to the thread.
    used: Sender<Vec<u8>>,
    current: io::Result<Chunk>,
    has_ended: bool,
    stock: Arc<Stock>,
}

/// How many bytes a [`ReadAhead`] can give without waiting.
#[derive(Default)]
pub(super) struct Stock(AtomicUsize);

impl Stock {
    /// The end of the stream counts as this many, since no read waits after it.
    const ENDLESS: usize = usize::MAX / 2;

    pub fn holds(&self, len: usize) -> bool {
        self.0.load(Ordering::Relaxed) >= len
    }
}

impl ReadAhead {
    /// Starts the thread. If that fails, so does the first read.
    pub fn new(stream: impl Read + Send + 'static) -> Self {
        Self::up_to(2 * CHUNK_LEN, Box::new(stream))
    }

    /// The same, with about `len` bytes of room.
    pub(super) fn up_to(len: usize, mut stream: Box<dyn Read + Send>) -> Self {
        let (sender, chunks) = mpsc::sync_channel(len / CHUNK_LEN);
        let (used, spare) = mpsc::channel::<Vec<u8>>();
        let stock = Arc::new(Stock::default());
        let added = Arc::clone(&stock);
        let started = thread::Builder::new().name("input".into()).spawn(move || {
            loop {
                let mut buffer = spare.try_recv().unwrap_or_default();
                buffer.resize(CHUNK_LEN, 0);
                let read = read_once(&mut stream, &mut buffer);
                let len = read.as_ref().ok().copied().filter(|&len| len > 0);
                added.0.fetch_add(len.unwrap_or(Stock::ENDLESS), Ordering::Relaxed);
                if sender.send(read.map(|len| chunk(buffer, len))).is_err() || len.is_none() {
                    return;
                }
            }
        });
        let (has_ended, current) = (started.is_err(), started.map(|_| chunk(Vec::new(), 0)));
        Self { chunks, used, current, has_ended, stock }
    }

    pub(super) fn stock(&self) -> Arc<Stock> {
        Arc::clone(&self.stock)
    }

    /// Waits at most this long for bytes, an error or the end, and says whether any has come.
    pub fn wait(&mut self, patience: Duration) -> bool {
        if !self.has_ended && self.current.as_ref().is_ok_and(is_empty) {
            let next = match self.chunks.recv_timeout(patience) {
                Ok(next) => next,
                Err(RecvTimeoutError::Timeout) => return false,
                Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("its reader failed")),
            };
            self.has_ended = next.as_ref().map_or(true, is_empty);
            if let Ok(used) = mem::replace(&mut self.current, next) {
                _ = self.used.send(used.into_inner().into_inner());
            }
        }
        true
    }
}

fn chunk(buffer: Vec<u8>, len: usize) -> Chunk {
    Cursor::new(buffer).take(len as u64)
}

fn is_empty(chunk: &Chunk) -> bool {
    chunk.limit() == 0
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait(Duration::MAX);
        let len = match &mut self.current {
            Ok(chunk) => chunk.read(buffer),
            Err(_) => mem::replace(&mut self.current, Ok(chunk(Vec::new(), 0))).map(|_| 0),
        }?;
        self.stock.0.fetch_sub(len, Ordering::Relaxed);
        Ok(len)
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
        assert!(ahead.stock.holds(3) && !ahead.stock.holds(4));
        assert_eq!(ahead.read(buffer).unwrap(), 3);
        assert!(!ahead.wait(Duration::ZERO) && !ahead.stock.holds(1));
        drop(writer);
        assert!(ahead.wait(Duration::MAX));
        assert_eq!(ahead.read(buffer).unwrap(), 0);
        assert!(ahead.stock.holds(1 << 20));
    }
}
