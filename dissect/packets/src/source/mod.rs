//! Where frames come from: captures, logs, pasted hex and JSON.
//!
//! [`open`] tells the kind of an input from its first bytes, and returns a [`Source`]. To add a kind,
//! write a file that implements the trait, and name it in the list `KINDS` here.

mod block;
mod capture;
mod compression;
mod error;
mod input;
pub mod json;
mod lines;
pub mod log;
mod merge;
pub mod paste;
mod pipe;
mod read_ahead;
mod stock;
mod text;
mod whole;

pub use block::Block;
pub use error::{Cause, Error};
pub use input::Input;
pub use merge::{Merge, Origin, Origins};
pub use read_ahead::ReadAhead;
pub use text::{Event, Packet, Remark, is_text};

use std::io::Read;
use std::mem;
use std::path::Path;

use crate::frame::MAX_MESSAGE_LEN;
use crate::{Frame, Schema};
use mad_codec::json::{names, quoted};
use text::{MAX_LINE_LEN, nanoseconds};

/// The first that recognizes an input reads it. ERF comes last, because it has no magic number.
const KINDS: &[Kind] = &[capture::PCAP, capture::PCAPNG, log::LOG, capture::ERF];

type Opened = Result<Box<dyn Source>, Error>;

/// A kind of input.
struct Kind {
    /// Whether an input that starts with these bytes, after decompression, is of this kind.
    recognizes: fn(&[u8]) -> bool,
    open: fn(&Schema, Input) -> Opened,
}

/// Frames, a block at a time.
///
/// What a source knows of its input as a whole is a method here, as [`progress`](Self::progress) is,
/// and reaches the outputs through their [`Batch`](crate::output::Batch).
pub trait Source: Send {
    /// What messages call the input.
    fn name(&self) -> &str;

    /// Replaces the contents of `block` with the next frames, numbered from 1, and waits only for
    /// the first of them. Returns `false` at the end.
    ///
    /// With an error, the block has the frames that came before it, and nothing more can be read.
    fn read(&mut self, block: &mut Block) -> Result<bool, Error>;

    /// How much has been read. The default is that of a live input.
    fn progress(&self) -> Progress {
        Progress::default()
    }

    /// Whether the next [`read`](Self::read) has no need to wait for input. Only then do several
    /// threads take its blocks at once, since a thread that waits cannot be told to stop.
    fn is_ready(&self) -> bool {
        !self.progress().is_live()
    }
}

/// How much of an input has been read, in bytes before decompression.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// The bytes so far.
    pub read: u64,
    /// The size of a regular file.
    pub total: Option<u64>,
}

impl Progress {
    /// Whether frames may still be on their way, as in a pipe.
    pub fn is_live(self) -> bool {
        self.total.is_none()
    }
}

/// Opens a file or a pipe of any known kind, plain or compressed. `-` is standard input.
pub fn open(schema: &Schema, path: impl AsRef<Path>) -> Result<Box<dyn Source>, Error> {
    identify(schema, Input::open(path.as_ref())?.decompressed()?)
}

/// As [`open`], for any stream of bytes, which messages call `name`.
pub fn read(
    schema: &Schema,
    name: &str,
    stream: impl Read + Send + 'static,
) -> Result<Box<dyn Source>, Error> {
    identify(schema, Input::new(name, stream).decompressed()?)
}

/// The source for an input that is not compressed. Waits for its first few bytes.
pub fn identify(schema: &Schema, mut input: Input) -> Result<Box<dyn Source>, Error> {
    let head = input.head()?;
    let cause = match KINDS.iter().find(|kind| (kind.recognizes)(head)) {
        _ if head.is_empty() => Cause::Empty,
        Some(kind) => return (kind.open)(schema, input),
        None => compression::other_packing(head).map_or(Cause::NotACapture, Cause::Packed),
    };
    Err(Error::new(&input.label.name, cause))
}

/// The frames of a source one at a time, for a program that needs no pipeline and no remarks.
pub struct Frames {
    source: Box<dyn Source>,
    block: Block,
    next: usize,
    /// What the source said with the current block.
    has_more: Result<bool, Error>,
}

impl Frames {
    /// Starts at the source's next frame.
    pub fn new(source: Box<dyn Source>) -> Self {
        Self { source, block: Block::new(128 * 1024), next: 0, has_more: Ok(true) }
    }

    /// The next frame, as soon as its bytes have arrived, or `None` at the end and after an error.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, Error> {
        while self.next == self.block.frames.len() {
            if !mem::replace(&mut self.has_more, Ok(false))? {
                return Ok(None);
            }
            (self.has_more, self.next) = (self.source.read(&mut self.block), 0);
        }
        self.next += 1;
        Ok(Some(self.block.frame(self.next - 1)))
    }
}
