//! Reads frames in place from one buffer, whatever the container and compression.

use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::compression::{self, Compression, Source};
use super::error::Position;
use super::pcap::{self, Pcap};
use super::pcapng::{self, PcapNg};
use super::{Block, Cause, Error, Frame, Record, Step, erf};

/// Small enough to stay in the processor's cache. The buffer grows only when real bytes fill it.
const BUFFER_LEN: usize = 128 * 1024;

/// Enough to tell the formats apart, and less than the shortest capture.
const SNIFF_LEN: usize = 16;

/// The frames of a capture.
pub struct Reader {
    name: String,
    input: Input,
    container: Container,
    frames: u64,
    file_bytes_read: Arc<AtomicU64>,
    /// Known only for a regular file.
    file_len: Option<u64>,
}

enum Container {
    Pcap(Pcap),
    PcapNg(PcapNg),
    Erf,
}

impl Reader {
    /// Opens a file or a pipe. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let (file, metadata) = match open_file(path, is_stdin) {
            Ok(opened) => opened,
            Err(cause) => return Err(Error { name, position: None, cause }),
        };
        let file_len = metadata.filter(Metadata::is_file).map(|metadata| metadata.len());
        Ok(Self { file_len, ..Self::new(&name, file)? })
    }

    /// Reads from any source, which messages call `name`. Waits for its first few bytes.
    pub fn new(name: &str, source: impl Read + Send + 'static) -> Result<Self, Error> {
        let file_bytes_read = Arc::default();
        let source = Counted { source, count: Arc::clone(&file_bytes_read) };
        let (input, container) =
            identify(source).map_err(|cause| Error { name: name.into(), position: None, cause })?;
        Ok(Self { name: name.into(), input, container, frames: 0, file_bytes_read, file_len: None })
    }

    /// The next frame, as soon as its bytes have arrived, or `None` at the end.
    ///
    /// Nothing after an error can be read.
    #[inline]
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, Error> {
        self.next_frame_with(|| {})
    }

    /// As [`next_frame`](Self::next_frame), but calls `before_read` whenever it may have to wait.
    /// Output flushed there is never late, and is not flushed for each frame of a fast pipe.
    #[inline]
    pub fn next_frame_with(
        &mut self,
        before_read: impl FnMut(),
    ) -> Result<Option<Frame<'_>>, Error> {
        let record = match self.next_record(before_read) {
            Ok(Some(record)) => record,
            Ok(None) => return Ok(None),
            Err(cause) => return Err(self.error(cause)),
        };
        let (frame, data) = self.take_frame(record);
        Ok(Some(Frame { data: &self.input.buffer[data], ..frame }))
    }

    /// Replaces the frames of `block` with the next ones, and waits only for the first of them.
    /// Returns `false` at the end. With an error, the block has the frames that came before it.
    pub fn next_block(&mut self, block: &mut Block) -> Result<bool, Error> {
        block.frames.clear();
        // The block lends its buffer, so that no frame is copied.
        self.input.swap_buffer(&mut block.bytes, block.len);
        let filled = self.fill_block(block);
        self.input.swap_buffer(&mut block.bytes, BUFFER_LEN);
        filled.map(|()| !block.frames.is_empty()).map_err(|cause| self.error(cause))
    }

    /// What messages call the capture.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether frames may still be on their way, as in a pipe.
    pub fn is_live(&self) -> bool {
        self.file_len.is_none()
    }

    /// Bytes of the file read so far, and its size if it has one. Both are before decompression.
    pub fn progress(&self) -> (u64, Option<u64>) {
        (self.file_bytes_read.load(Ordering::Relaxed), self.file_len)
    }

    fn fill_block(&mut self, block: &mut Block) -> Result<(), Cause> {
        let Some(first) = self.next_record(|| {})? else { return Ok(()) };
        block.frames.push(self.take_frame(first));
        while !block.is_full()
            && let Some(record) = self.arrived_record()?
        {
            block.frames.push(self.take_frame(record));
        }
        Ok(())
    }

    #[inline]
    fn next_record(&mut self, mut before_read: impl FnMut()) -> Result<Option<Record>, Cause> {
        loop {
            if let Some(record) = self.arrived_record()? {
                return Ok(Some(record));
            }
            before_read();
            if !self.input.fill()? {
                return match self.input.unread().len() {
                    0 => Ok(None),
                    len if self.in_file_header() => Err(Cause::CutHeader(len)),
                    len => Err(Cause::CutRecord(len)),
                };
            }
        }
    }

    /// The next record with a frame, if it is in the buffer.
    #[inline(always)]
    fn arrived_record(&mut self) -> Result<Option<Record>, Cause> {
        loop {
            let bytes = self.input.unread();
            let step = match &mut self.container {
                Container::Pcap(pcap) => pcap.step(bytes),
                Container::PcapNg(pcapng) => pcapng.step(bytes),
                Container::Erf => erf::step(bytes),
            };
            match step? {
                Step::Frame(record) => return Ok(Some(record)),
                Step::Skip(len) => self.input.consume(len),
                Step::Incomplete => return Ok(None),
            }
        }
    }

    /// Steps over a record. Returns its frame without the bytes, and where those are in the buffer.
    #[inline(always)]
    fn take_frame(&mut self, record: Record) -> (Frame<'static>, Range<usize>) {
        let data = self.input.start + record.data.start..self.input.start + record.data.end;
        self.input.consume(record.len);
        self.frames += 1;
        let frame = Frame {
            number: self.frames,
            time: record.time,
            link_type: record.link_type,
            original_len: record.original_len,
            data: &[],
        };
        (frame, data)
    }

    fn in_file_header(&self) -> bool {
        self.input.offset == 0 && !matches!(self.container, Container::Erf)
    }

    #[cold]
    fn error(&self, cause: Cause) -> Error {
        let position = Position { record: self.frames + 1, offset: self.input.offset };
        Error {
            name: self.name.clone(),
            position: (!self.in_file_header()).then_some(position),
            cause,
        }
    }
}

fn open_file(path: &Path, is_stdin: bool) -> Result<(Source, Option<Metadata>), Cause> {
    if is_stdin {
        let metadata = same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata());
        return Ok((Box::new(io::stdin()), metadata.ok()));
    }
    if path.is_dir() {
        return Err(Cause::Directory);
    }
    let file = File::open(path)?;
    let metadata = file.metadata().ok();
    Ok((Box::new(file), metadata))
}

fn identify(source: impl Read + Send + 'static) -> Result<(Input, Container), Cause> {
    let mut input = Input::start(Box::new(source))?;
    if let Some(compression) = Compression::of(input.unread()) {
        let head = Cursor::new(input.unread().to_vec());
        input = Input::start(compression.decoder(head.chain(input.source))?)?;
    }
    let container = match input.unread() {
        [] => return Err(Cause::Empty),
        bytes if pcap::recognizes(bytes) => Container::Pcap(Pcap::default()),
        bytes if pcapng::recognizes(bytes) => Container::PcapNg(PcapNg::default()),
        bytes if is_text(bytes) => return Err(Cause::Text),
        // ERF comes last, because it has no magic number.
        bytes => match compression::other_packing(bytes) {
            Some(packing) => return Err(Cause::Packed(packing)),
            None if erf::recognizes(bytes) => Container::Erf,
            None => return Err(Cause::NotACapture),
        },
    };
    Ok((input, container))
}

fn is_text(bytes: &[u8]) -> bool {
    let is_utf16 = matches!(bytes, [0xff, 0xfe, _, 0, _, 0, ..] | [0xfe, 0xff, 0, _, 0, ..]);
    let is_printable = |&byte: &u8| byte >= b' ' || byte.is_ascii_whitespace() || byte == 0x1b;
    is_utf16 || bytes.iter().take(256).all(is_printable)
}

/// The uncompressed bytes, and a window on those not yet made into frames.
struct Input {
    source: Source,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// Where `start` is in the stream.
    offset: u64,
}

impl Input {
    /// Waits for enough bytes to tell the formats apart.
    fn start(source: Source) -> io::Result<Self> {
        let mut input = Self { source, buffer: vec![0; BUFFER_LEN], start: 0, end: 0, offset: 0 };
        while input.unread().len() < SNIFF_LEN && input.fill()? {}
        Ok(input)
    }

    #[inline]
    fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.start += len;
        self.offset += len as u64;
    }

    /// Goes on in `other`, of at least `len` bytes, and leaves there all that was consumed.
    fn swap_buffer(&mut self, other: &mut Vec<u8>, len: usize) {
        let unread = self.unread();
        other.resize(len.max(unread.len()), 0);
        other.shrink_to_fit();
        other[..unread.len()].copy_from_slice(unread);
        (self.start, self.end) = (0, unread.len());
        std::mem::swap(&mut self.buffer, other);
    }

    /// Reads once, so that a pipe is never asked for more than it has. False at the end.
    fn fill(&mut self) -> io::Result<bool> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        } else if self.end == self.buffer.len() {
            self.buffer.resize(self.end + BUFFER_LEN, 0);
        }
        loop {
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(len) => {
                    self.end += len;
                    return Ok(len > 0);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// Counts bytes below the decompressor, which owns its source.
struct Counted<R> {
    source: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        self.count.fetch_add(len as u64, Ordering::Relaxed);
        Ok(len)
    }
}
