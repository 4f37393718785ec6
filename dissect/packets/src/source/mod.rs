//! The input stage: text into frames. [`paste`] reads hex dumps and debug logs, and [`json`] what
//! `-T json` writes or a person types.

pub mod capture;
pub mod json;
mod lines;
mod names;
pub mod paste;

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::source::capture::{Frame, LinkType, Timestamp};

/// The most bytes in a line, or in a JSON object that spans lines.
pub const MAX_LINE_LEN: usize = 256 << 20;

/// The most bytes in one dump, or in one message that is split into RMPP segments.
pub const MAX_MESSAGE_LEN: usize = 64 << 20;

/// What a reader finds next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Packet(Packet),
    /// Something that was assumed, or is probably not what was meant.
    Note(Remark),
    /// Input that gives no packet.
    Fault(Remark),
}

/// A frame that owns its bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Packet {
    pub time: Timestamp,
    pub link_type: LinkType,
    pub data: Vec<u8>,
}

impl Packet {
    /// The packet as frame `number` of a capture.
    pub fn frame(&self, number: u64) -> Frame<'_> {
        let Self { time, link_type, ref data } = *self;
        Frame { number, time, link_type, original_len: data.len() as u32, data }
    }
}

impl From<Frame<'_>> for Packet {
    fn from(frame: Frame) -> Self {
        Self { time: frame.time, link_type: frame.link_type, data: frame.data.into() }
    }
}

/// Words about one line of the input. What they quote from it is escaped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    /// From 1, or 0 for the input as a whole.
    pub line: u64,
    pub text: String,
}

impl Remark {
    fn new(line: u64, text: impl ToString) -> Self {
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

/// Opens a file, or standard input for `-`, and gives its name for messages.
pub fn open(path: &Path) -> io::Result<(String, Box<dyn Read + Send>)> {
    if path == Path::new("-") {
        return Ok(("standard input".into(), Box::new(io::stdin())));
    }
    let name = path.display().to_string();
    match File::open(path) {
        Ok(file) => Ok((name, Box::new(file))),
        Err(error) => Err(io::Error::new(error.kind(), format!("{name}: {error}"))),
    }
}

/// The start of `text`, in quotes and safe for a terminal.
fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Reads decimal seconds, with up to nine places, as nanoseconds.
fn nanoseconds(seconds: &str) -> Option<i64> {
    let (whole, fraction) = seconds.split_once('.').unwrap_or((seconds, ""));
    let digits = format!("{whole}{fraction:0<9}");
    let is_decimal = !whole.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    digits.parse().ok().filter(|_| is_decimal && fraction.len() <= 9)
}
