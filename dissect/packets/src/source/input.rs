//! The bytes of a file or a pipe, before anything is known of what they hold.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::compression::{Compression, Stream};
use super::read_ahead::{Backlog, ReadAhead, read_once};
use super::{Cause, Error, Progress};

/// Enough to tell the kinds of input apart, and less than the shortest capture.
const MIN_HEAD_LEN: usize = 16;

/// Enough for two ERF records, which tell such a file from an archive.
const MAX_HEAD_LEN: usize = 128 * 1024;

/// Bytes to be read, with a name for messages.
pub struct Input {
    pub(super) label: Label,
    /// The bytes that were read ahead, to see what the input is.
    head: Cursor<Vec<u8>>,
    rest: Stream,
    /// Whether it is a pipe or is compressed, so that reading it takes time of its own.
    is_slow: bool,
}

/// What a source still needs of its input, once a parser owns the bytes.
#[derive(Clone)]
pub(super) struct Label {
    pub name: String,
    read: Arc<AtomicU64>,
    total: Option<u64>,
}

impl Input {
    /// Opens a file or a pipe. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (mut input, metadata) = if path == Path::new("-") {
            let metadata = same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata());
            (Self::new("standard input", io::stdin()), metadata)
        } else {
            let name = path.display().to_string();
            if path.is_dir() {
                return Err(Error::new(&name, Cause::Directory));
            }
            let file = File::open(path).map_err(|error| Error::new(&name, error))?;
            let metadata = file.metadata();
            (Self::new(&name, file), metadata)
        };
        input.label.total = metadata.ok().filter(|it| it.is_file()).map(|it| it.len());
        input.is_slow = input.label.total.is_none();
        Ok(input)
    }

    /// Any stream of bytes, which messages call `name`. It is taken to be live, like a pipe.
    pub fn new(name: &str, stream: impl Read + Send + 'static) -> Self {
        let label = Label { name: name.into(), read: Arc::default(), total: None };
        let rest = Box::new(Counted { stream, count: Arc::clone(&label.read) });
        Self { label, head: Cursor::default(), rest, is_slow: false }
    }

    /// The same input, read through an adapter such as a decompressor.
    pub fn through<R: Read + Send + 'static>(
        self,
        adapter: impl FnOnce(Self) -> io::Result<R>,
    ) -> Result<Self, Error> {
        let (label, is_slow) = (self.label.clone(), self.is_slow);
        let rest = adapter(self).map_err(|error| Error::new(&label.name, error))?;
        Ok(Self { label, head: Cursor::default(), rest: Box::new(rest), is_slow })
    }

    /// Undoes gzip, zstd, xz, bzip2 or lz4, if the input has one of them.
    pub fn decompressed(mut self) -> Result<Self, Error> {
        match Compression::of(self.head()?) {
            Some(compression) => {
                Self { is_slow: true, ..self }.through(|input| compression.decoder(input))
            }
            None => Ok(self),
        }
    }

    /// The same input, which a thread of its own reads ahead if it is slow.
    pub(super) fn read_ahead(self) -> (Self, Option<Backlog>) {
        if !self.is_slow {
            return (self, None);
        }
        let rest = ReadAhead::new(self.rest);
        let backlog = rest.backlog();
        (Self { rest: Box::new(rest), is_slow: false, ..self }, Some(backlog))
    }

    /// Waits for the first few bytes, which are still to be read afterwards.
    pub fn head(&mut self) -> Result<&[u8], Error> {
        while self.peeked().len() < MIN_HEAD_LEN
            && self.peek().map_err(|error| Error::new(&self.label.name, error))?
        {}
        Ok(self.peeked())
    }

    /// The bytes that were read ahead.
    pub(super) fn peeked(&self) -> &[u8] {
        self.head.get_ref()
    }

    /// Waits for more of them, and says whether there were any within the limit.
    pub(super) fn peek(&mut self) -> io::Result<bool> {
        let mut buffer = vec![0; MAX_HEAD_LEN - self.peeked().len()];
        let len = if buffer.is_empty() { 0 } else { read_once(&mut self.rest, &mut buffer)? };
        self.head.get_mut().extend(&buffer[..len]);
        Ok(len > 0)
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.head.read(buffer)? {
            0 => read_once(&mut self.rest, buffer),
            len => Ok(len),
        }
    }
}

impl Label {
    pub fn progress(&self) -> Progress {
        Progress { read: self.read.load(Ordering::Relaxed), total: self.total }
    }
}

/// Counts bytes below the decompressor, which owns its stream.
struct Counted<R> {
    stream: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.stream.read(buffer)?;
        self.count.fetch_add(len as u64, Ordering::Relaxed);
        Ok(len)
    }
}
