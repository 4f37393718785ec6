//! Reads a stream on a thread of its own.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{mem, thread};

const CHUNK_LEN: usize = 128 * 1024;
const CHUNKS: usize = 8;

/// Counts as this many bytes, so that a reader knows that it will not wait.
const END_WEIGHT: usize = usize::MAX / 2;

/// A stream that is read up to 1 MiB ahead.
///
/// A decompressor so works beside its reader, and a reader can tell whether it would have to wait.
/// The thread ends with the stream, or with its first read after this is dropped.
pub struct ReadAhead {
    filled: Receiver<io::Result<Chunk>>,
    emptied: Sender<Vec<u8>>,
    current: io::Result<Chunk>,
    backlog: Backlog,
}

/// The bytes from `start` to `end` of a buffer are still to be read.
#[derive(Default)]
struct Chunk {
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    is_last: bool,
}

/// How many bytes wait in a [`ReadAhead`].
#[derive(Clone, Default)]
pub(super) struct Backlog(Arc<AtomicUsize>);

impl Backlog {
    /// Whether so many bytes, or the end, can be read without waiting.
    pub fn has(&self, len: usize) -> bool {
        self.0.load(Ordering::Relaxed) >= len
    }
}

impl ReadAhead {
    /// Starts the thread. If that fails, so does the first read.
    pub fn new(mut stream: impl Read + Send + 'static) -> Self {
        let ((fill, filled), (emptied, empty)) = (mpsc::channel(), mpsc::channel::<Vec<u8>>());
        // The reader starts with one more, and each gets its memory when it is first filled.
        (1..CHUNKS).for_each(|_| _ = emptied.send(Vec::new()));
        let backlog = Backlog::default();
        let waiting = Arc::clone(&backlog.0);
        let started = thread::Builder::new().name("input".into()).spawn(move || {
            for mut buffer in empty {
                buffer.resize(CHUNK_LEN, 0);
                let read = read_once(&mut stream, &mut buffer);
                let len = read.as_ref().map_or(0, |&len| len);
                waiting.fetch_add(if len == 0 { END_WEIGHT } else { len }, Ordering::Relaxed);
                let chunk = read.map(|end| Chunk { buffer, start: 0, end, is_last: end == 0 });
                if fill.send(chunk).is_err() || len == 0 {
                    return;
                }
            }
        });
        Self { filled, emptied, current: started.map(|_| Chunk::default()), backlog }
    }

    /// Waits at most this long for bytes, an error or the end, and says whether any has come.
    pub fn wait(&mut self, patience: Duration) -> bool {
        let Some(used) = self.current.as_mut().ok().filter(|it| it.start == it.end && !it.is_last)
        else {
            return true;
        };
        let next = match self.filled.recv_timeout(patience) {
            Ok(next) => next,
            Err(RecvTimeoutError::Timeout) => return false,
            Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("its reader has failed")),
        };
        _ = self.emptied.send(mem::take(&mut used.buffer));
        self.current = next;
        true
    }

    pub(super) fn backlog(&self) -> Backlog {
        self.backlog.clone()
    }
}

/// Waits only for the first byte, and then gives all that has come.
impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut len = 0;
        while len < buffer.len() && self.wait(if len == 0 { Duration::MAX } else { Duration::ZERO })
        {
            match &mut self.current {
                Ok(chunk) if !chunk.is_last => {
                    let copied =
                        (&chunk.buffer[chunk.start..chunk.end]).read(&mut buffer[len..])?;
                    (chunk.start, len) = (chunk.start + copied, len + copied);
                }
                Err(_) if len == 0 => {
                    let end = Ok(Chunk { is_last: true, ..Chunk::default() });
                    return mem::replace(&mut self.current, end).map(|_| 0);
                }
                _ => break,
            }
        }
        self.backlog.0.fetch_sub(len, Ordering::Relaxed);
        Ok(len)
    }
}

pub(super) fn read_once(stream: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match stream.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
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

        let bytes: Vec<u8> = (0..3 * CHUNKS * CHUNK_LEN + 5).map(|at| (at % 251) as u8).collect();
        let mut ahead = ReadAhead::new(io::Cursor::new(bytes.clone()).chain(Failing));
        let mut read = Vec::new();
        assert_eq!(ahead.read_to_end(&mut read).unwrap_err().to_string(), "broken");
        assert!(read == bytes);
    }

    #[test]
    fn it_tells_silence_from_bytes_and_from_the_end() {
        let (pipe, mut writer) = io::pipe().unwrap();
        let (mut ahead, buffer) = (ReadAhead::new(pipe), &mut [0; 9]);
        assert!(!ahead.wait(Duration::ZERO));
        writer.write_all(b"abc").unwrap();
        assert!(ahead.wait(Duration::MAX) && ahead.backlog.has(3) && !ahead.backlog.has(4));
        assert_eq!(ahead.read(buffer).unwrap(), 3);
        assert!(!ahead.wait(Duration::ZERO) && !ahead.backlog.has(1));
        drop(writer);
        assert_eq!(ahead.read(buffer).unwrap(), 0);
        assert!(ahead.wait(Duration::ZERO) && ahead.backlog.has(CHUNKS * CHUNK_LEN));
    }
}
