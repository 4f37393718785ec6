//! The bytes of a file or a pipe, before anything is known of what they hold.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::compression::{Compression, Stream};
use super::pipe::Pipe;
use super::read_ahead::ReadAhead;
use super::stock::Stock;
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
}

/// What a source still needs of its input, once a parser owns the bytes.
#[derive(Clone)]
pub(super) struct Label {
    pub name: String,
    read: Arc<AtomicU64>,
    nature: Nature,
    /// The unpacked bytes of a file, if no thread of its own keeps them topped up.
    pub stock: Option<Arc<Stock>>,
}

#[derive(Clone)]
enum Nature {
    /// With its size.
    File(u64),
    Pipe(Arc<Pipe>),
    /// A compressed stream, which another thread unpacks.
    Unpacked(Arc<Stock>),
    Stream,
}

impl Nature {
    fn of(file: &File) -> Self {
        match file.metadata().ok().filter(|it| it.is_file()) {
            Some(metadata) => Self::File(metadata.len()),
            None => Pipe::of(file).map_or(Self::Stream, |pipe| Self::Pipe(pipe.into())),
        }
    }
}

impl Input {
    /// Opens a file or a pipe. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (input, nature) = if path == Path::new("-") {
            let nature = same_file::Handle::stdin().map(|stdin| Nature::of(stdin.as_file()));
            (Self::new("standard input", io::stdin()), nature.unwrap_or(Nature::Stream))
        } else {
            let name = path.display().to_string();
            if path.is_dir() {
                return Err(Error::new(&name, Cause::Directory));
            }
            let file = File::open(path).map_err(|error| Error::new(&name, error))?;
            let nature = Nature::of(&file);
            (Self::new(&name, file), nature)
        };
        Ok(Self { label: Label { nature, ..input.label }, ..input })
    }

    /// Any stream of bytes, which messages call `name`. It is taken to be live, like a pipe.
    pub fn new(name: &str, stream: impl Read + Send + 'static) -> Self {
        let label =
            Label { name: name.into(), read: Arc::default(), nature: Nature::Stream, stock: None };
        let rest = Box::new(Counted { stream, count: Arc::clone(&label.read) });
        Self { label, head: Cursor::default(), rest }
    }

    /// The same input, read through an adapter such as a decompressor.
    pub fn through<R: Read + Send + 'static>(
        self,
        adapter: impl FnOnce(Self) -> io::Result<R>,
    ) -> Result<Self, Error> {
        let label = self.label.clone();
        let rest = adapter(self).map_err(|error| Error::new(&label.name, error))?;
        Ok(Self { label, head: Cursor::default(), rest: Box::new(rest) })
    }

    /// Undoes gzip, zstd, xz, bzip2 or lz4, if the input has one of them.
    pub fn decompressed(mut self) -> Result<Self, Error> {
        let Some(compression) = Compression::of(self.head()?) else { return Ok(self) };
        let Self { mut label, head, rest } = self.through(|input| compression.decoder(input))?;
        let is_file = matches!(label.nature, Nature::File(_));
        if is_file && !compression.is_slow() {
            let ahead = ReadAhead::without_thread(compression.lead(), rest);
            label.stock = Some(ahead.stock());
            return Ok(Self { label, head, rest: Box::new(ahead) });
        }
        let ahead = ReadAhead::with_thread(compression.lead(), rest);
        if !is_file {
            // A pipe may be full of one unfinished block, so only unpacked bytes count as ready.
            label.nature = Nature::Unpacked(ahead.stock());
        }
        Ok(Self { label, head, rest: Box::new(ahead) })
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
        if self.head.position() < self.peeked().len() as u64 {
            return self.head.read(buffer);
        }
        // This frees the head's memory.
        self.head = Cursor::default();
        read_once(&mut self.rest, buffer)
    }
}

impl Label {
    pub fn progress(&self) -> Progress {
        let total = if let Nature::File(len) = self.nature { Some(len) } else { None };
        Progress { read: self.read.load(Ordering::Relaxed), total }
    }

    /// Whether so many more bytes, or the end, can be read without waiting.
    pub fn has_ready(&self, len: usize) -> bool {
        match &self.nature {
            Nature::File(_) => true,
            Nature::Pipe(pipe) => pipe.holds(len),
            Nature::Unpacked(stock) => stock.holds(len),
            Nature::Stream => false,
        }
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};

    use super::*;

    #[test]
    fn a_pipe_that_holds_part_of_a_compressed_block_is_not_ready() {
        let noise =
            (0..100_000u64).flat_map(|it| it.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes());
        let plain: Vec<u8> = noise.collect();
        let info = FrameInfo::new().block_size(BlockSize::Max4MB);
        let mut encoder = FrameEncoder::with_frame_info(info, Vec::new());
        encoder.write_all(&plain).unwrap();
        let packed = encoder.finish().unwrap();
        let (most, rest) = packed.split_at(packed.len() - 100);

        let (pipe, mut writer) = io::pipe().unwrap();
        let input = Input::open(format!("/proc/self/fd/{}", pipe.as_raw_fd()).as_ref()).unwrap();
        writer.write_all(most).unwrap();
        assert!(input.label.has_ready(300_000));
        let mut input = input.decompressed().unwrap();
        assert!(!input.label.has_ready(1));

        writer.write_all(rest).unwrap();
        drop(writer);
        let mut read = Vec::new();
        input.read_to_end(&mut read).unwrap();
        assert!(read == plain && input.label.has_ready(300_000));
    }
}
