//! What the readers of text share, and the source that each of them becomes.

use std::fmt;
use std::iter::Peekable;

use super::input::Label;
use super::{Block, Cause, Error, Input, Progress, Source};
use crate::{Evidence, Frame, LinkType, Timestamp};

/// The most bytes in a line, or in a JSON object that spans lines.
pub(super) const MAX_LINE_LEN: usize = 256 << 20;

/// What a reader of text finds next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// A packet, with any link headers that the text lacked.
    Packet(Packet),
    /// Something that was assumed, or is probably not what was meant.
    Note(Remark),
    /// Input that gives no packet.
    Fault(Remark),
}

/// A frame that owns its bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Packet {
    /// When it was sent, as far as the text says.
    pub time: Timestamp,
    /// The header with which `data` starts.
    pub link_type: LinkType,
    /// Its bytes.
    pub data: Vec<u8>,
    /// What of it the text gave.
    pub evidence: Evidence,
}

impl Packet {
    /// The packet as frame `number` of a capture.
    pub fn frame(&self, number: u64) -> Frame<'_> {
        let Self { time, link_type, ref data, evidence } = *self;
        Frame { number, time, link_type, original_len: data.len() as u32, data, evidence }
    }
}

impl From<Frame<'_>> for Packet {
    fn from(frame: Frame) -> Self {
        let Frame { time, link_type, data, evidence, .. } = frame;
        Self { time, link_type, data: data.into(), evidence }
    }
}

/// Words about one line of the input. What they quote from it is escaped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    /// From 1, or 0 for the input as a whole.
    pub line: u64,
    /// The words.
    pub text: String,
}

impl Remark {
    pub(super) fn new(line: u64, text: impl ToString) -> Self {
        Self { line, text: text.to_string() }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.text),
            line => write!(f, "line {line}: {}", self.text),
        }
    }
}

/// Numbers the packets of a text as frames. If the text had faults or no packet, it ends with an error.
pub(super) struct Text<I: Iterator> {
    label: Label,
    events: Peekable<I>,
    /// What is said of a text with no packet.
    nothing: &'static str,
    frames: u64,
    faults: u64,
}

impl<I: Iterator<Item = Event> + Send + 'static> Text<I> {
    pub fn open(
        input: Input,
        nothing: &'static str,
        read: impl FnOnce(Input) -> I,
    ) -> Box<dyn Source> {
        let label = input.label.clone();
        Box::new(Self { label, events: read(input).peekable(), nothing, frames: 0, faults: 0 })
    }
}

impl<I: Iterator<Item = Event> + Send> Source for Text<I> {
    fn name(&self) -> &str {
        &self.label.name
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, Error> {
        block.clear();
        // A remark gets a block of its own, and so keeps its place among the packets.
        let mut event = match (self.events.next(), self.frames, self.faults) {
            (Some(event), ..) => Some(event),
            (None, 0, 0) => return Err(Error::new(self.name(), Cause::NoPacket(self.nothing))),
            (None, _, 0) => return Ok(false),
            (None, _, faults) => return Err(Error::new(self.name(), Cause::Faults(faults))),
        };
        while let Some(Event::Packet(packet)) = event {
            self.frames += 1;
            block.push(&packet.frame(self.frames));
            // The tool that writes to a pipe may be waiting for a response.
            if block.is_full() || self.progress().is_live() {
                return Ok(true);
            }
            event = self.events.next_if(|event| matches!(event, Event::Packet(_)));
        }
        match event {
            Some(Event::Note(note)) => block.notes.push(note),
            Some(Event::Fault(fault)) => block.faults.push(fault),
            _ => {}
        }
        self.faults += block.faults.len() as u64;
        Ok(true)
    }

    fn progress(&self) -> Progress {
        self.label.progress()
    }
}

/// Whether an input that starts with `head` is text, in UTF-8 or UTF-16.
pub fn is_text(head: &[u8]) -> bool {
    let is_utf16 = matches!(head, [0xff, 0xfe, _, 0, _, 0, ..] | [0xfe, 0xff, 0, _, 0, ..]);
    let is_printable = |&byte: &u8| byte >= b' ' || byte.is_ascii_whitespace() || byte == 0x1b;
    is_utf16 || head.iter().take(256).all(is_printable)
}

/// Reads decimal seconds, with up to nine places, as nanoseconds.
pub(super) fn nanoseconds(seconds: &str) -> Option<i64> {
    let (whole, fraction) = seconds.split_once('.').unwrap_or((seconds, ""));
    let digits = format!("{whole}{fraction:0<9}");
    let is_decimal = !whole.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    digits.parse().ok().filter(|_| is_decimal && fraction.len() <= 9)
}
