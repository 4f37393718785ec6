//! Reads frames in place from one buffer, whatever the container.

use std::io::{self, Read};

use super::pcap::Pcap;
use super::pcapng::PcapNg;
use super::{Record, Step, erf};
use crate::source::error::Position;
use crate::source::{Block, Cause, Error, Input, Progress, Source};
use crate::{Frame, MAX_FRAME_LEN};

/// By how much the buffer grows, which it does only when real bytes fill it.
const GROWTH: usize = 128 * 1024;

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
        block.stock.clone_from(&self.window.input.label.stock);
        // The block lends its buffer, so that no frame is copied.
        self.window.swap_buffer(&mut block.bytes, block.len);
        let filled = self.fill_block(block);
        self.window.swap_buffer(&mut block.bytes, RECORD_ALLOWANCE);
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

    /// Waits only for the first frame.
    fn fill_block(&mut self, block: &mut Block) -> Result<(), Cause> {
        loop {
            let Self { window, container, frames } = self;
            match container {
                Container::Pcap(pcap) => window.take_arrived(frames, block, |it| pcap.step(it)),
                Container::PcapNg(ng) => window.take_arrived(frames, block, |it| ng.step(it)),
                Container::Erf => window.take_arrived(frames, block, erf::step),
            }?;
            if !block.frames.is_empty() {
                return Ok(());
            }
            if !self.window.fill()? {
                return match self.window.unread().len() {
                    0 => Ok(()),
                    len if self.in_file_header() => Err(Cause::CutHeader(len)),
                    len => Err(Cause::CutRecord(len)),
                };
            }
        }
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

    /// Gives `block` the frames that are in the buffer, and counts them. Each kind of `step` gets a
    /// loop of its own, in which a record stays in registers.
    #[inline(never)]
    fn take_arrived(
        &mut self,
        frames: &mut u64,
        block: &mut Block,
        mut step: impl FnMut(&[u8]) -> Result<Step, Cause>,
    ) -> Result<(), Cause> {
        while self.unread().len() >= MAGIC_LEN {
            match step(self.unread())? {
                Step::Incomplete => break,
                Step::Skip(len) => self.consume(len),
                Step::Frame(Record { len, data, time, link_type, original_len, evidence }) => {
                    *frames += 1;
                    let number = *frames;
                    let frame =
                        Frame { number, time, link_type, original_len, data: &[], evidence };
                    block.frames.push((frame, self.start + data.start..self.start + data.end));
                    self.consume(len);
                    if block.is_full() {
                        break;
                    }
                }
            }
        }
        Ok(())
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
            self.buffer.resize(self.end + GROWTH, 0);
        }
        let len = self.input.read(&mut self.buffer[self.end..])?;
        self.end += len;
        Ok(len > 0)
    }
}
