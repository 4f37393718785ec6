//! Reads frames in place from one buffer, whatever the container.

use std::io::{self, Read};
use std::ops::Range;

use super::pcap::Pcap;
use super::pcapng::PcapNg;
use super::{Record, Step, erf};
use crate::source::error::Position;
use crate::source::{Block, Cause, Error, Input, Progress, Source};
use crate::{Frame, MAX_FRAME_LEN};

/// Small enough to stay in the processor's cache. The buffer grows only when real bytes fill it.
const BUFFER_LEN: usize = 128 * 1024;

/// No container can tell anything from fewer bytes.
const MAGIC_LEN: usize = 4;

/// Room for the header and options of a record.
const RECORD_ALLOWANCE: usize = 4096;

/// The frames of a capture.
pub(super) struct Reader {
    window: Window,
    container: Container,
    frames: u64,
}

pub(super) enum Container {
    Pcap(Pcap),
    PcapNg(PcapNg),
    Erf,
}

impl Source for Reader {
    fn name(&self) -> &str {
        &self.window.input.label.name
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, Error> {
        block.clear();
        // The block lends its buffer, so that no frame is copied.
        self.window.swap_buffer(&mut block.bytes, block.len);
        let filled = self.fill_block(block);
        self.window.swap_buffer(&mut block.bytes, BUFFER_LEN);
        filled.map(|()| !block.frames.is_empty()).map_err(|cause| self.error(cause))
    }

    fn progress(&self) -> Progress {
        self.window.input.label.progress()
    }

    fn is_ready(&self) -> bool {
        self.window.input.label.has_ready(MAX_FRAME_LEN + RECORD_ALLOWANCE)
    }
}

impl Reader {
    pub fn new(input: Input, container: Container) -> Self {
        let window = Window { input, buffer: Vec::new(), start: 0, end: 0, offset: 0 };
        Self { window, container, frames: 0 }
    }

    fn fill_block(&mut self, block: &mut Block) -> Result<(), Cause> {
        let Some(first) = self.next_record()? else { return Ok(()) };
        block.frames.push(self.take_frame(first));
        while !block.is_full()
            && let Some(record) = self.arrived_record()?
        {
            block.frames.push(self.take_frame(record));
        }
        Ok(())
    }

    #[inline]
    fn next_record(&mut self) -> Result<Option<Record>, Cause> {
        loop {
            if let Some(record) = self.arrived_record()? {
                return Ok(Some(record));
            }
            if !self.window.fill()? {
                return match self.window.unread().len() {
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
            let bytes = self.window.unread();
            let step = match &mut self.container {
                _ if bytes.len() < MAGIC_LEN => Ok(Step::Incomplete),
                Container::Pcap(pcap) => pcap.step(bytes),
                Container::PcapNg(pcapng) => pcapng.step(bytes),
                Container::Erf => erf::step(bytes),
            };
            match step? {
                Step::Frame(record) => return Ok(Some(record)),
                Step::Skip(len) => self.window.consume(len),
                Step::Incomplete => return Ok(None),
            }
        }
    }

    /// Steps over a record. Returns its frame without the bytes, and where those are in the buffer.
    #[inline(always)]
    fn take_frame(&mut self, record: Record) -> (Frame<'static>, Range<usize>) {
        let data = self.window.start + record.data.start..self.window.start + record.data.end;
        self.window.consume(record.len);
        self.frames += 1;
        let frame = Frame {
            number: self.frames,
            time: record.time,
            link_type: record.link_type,
            original_len: record.original_len,
            data: &[],
            evidence: record.evidence,
        };
        (frame, data)
    }

    fn in_file_header(&self) -> bool {
        self.window.offset == 0 && !matches!(self.container, Container::Erf)
    }

    #[cold]
    fn error(&self, cause: Cause) -> Error {
        let position = Position { record: self.frames + 1, offset: self.window.offset };
        let position = (!self.in_file_header()).then_some(position);
        Error { name: self.name().into(), position, cause }
    }
}

/// The bytes of the input that have been read, and not yet made into frames.
struct Window {
    input: Input,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// Where `start` is in the stream.
    offset: u64,
}

impl Window {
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
        let len = self.input.read(&mut self.buffer[self.end..])?;
        self.end += len;
        Ok(len > 0)
    }
}
