//! Turns the logs of OpenSM, the diagnostic tools and the kernel into frames. `docs/logs.md` lists
//! the lines that are read.
//!
//! Each line loses its prefix and goes to the reader of its program, which starts a draft of an event
//! or adds to one. A draft waits in a queue until no later line can belong to it.

mod clock;
mod draft;
mod dump;
mod ibwarn;
mod kernel;
mod opensm;
mod patience;
mod prefix;
mod queue;
mod reader;
mod scan;
mod sniff;

pub use sniff::{Holds, holds};

use std::io;
use std::time::{Duration, Instant};

use super::input::Label;
use super::lines::Lines;
use super::{Block, Cause, Error, Input, Kind, Opened, Progress, Source, is_text, paste};
use crate::Schema;
use patience::Patient;
use reader::Reader;

/// From a pipe, frames that are ready wait no longer than this for their block to fill.
const MAX_DELAY: Duration = Duration::from_millis(100);

pub(super) const LOG: Kind = Kind { recognizes, open: open_text };

/// A crash or a serial console leaves NULs in a log. Every capture has other control bytes too.
fn recognizes(head: &[u8]) -> bool {
    let text = Vec::from_iter(head.iter().copied().filter(|&byte| byte != 0).take(256));
    is_text(head) || (text.len() > head.len().min(256) / 2 && is_text(&text))
}

/// A tool that dumps whole MADs gives more than its other lines do.
fn open_text(schema: &Schema, mut input: Input) -> Opened {
    let holds = holds(schema, &mut input)?;
    let is_all_seen = input.label.progress().total == Some(input.peeked().len() as u64);
    match holds {
        Holds::WholeMads => Ok(paste::open(input, None)),
        Holds::Nothing if is_all_seen => Err(Error::new(input.name(), Cause::Text)),
        _ => Ok(open(schema, input)),
    }
}

/// The events of a log, as a source. If it has none, it ends with an error.
pub fn open(schema: &Schema, input: Input) -> Box<dyn Source> {
    let label = input.label.clone();
    let stream: Box<dyn io::Read + Send> =
        if label.progress().is_live() { Box::new(Patient::new(input)) } else { Box::new(input) };
    let reader = Reader::new(schema.registry());
    Box::new(Log { label, lines: Lines::new(stream), reader, end: None })
}

struct Log {
    label: Label,
    lines: Lines<Box<dyn io::Read + Send>>,
    reader: Reader,
    /// How the lines ended, once they have.
    end: Option<Result<(), Error>>,
}

impl Source for Log {
    fn name(&self) -> &str {
        &self.label.name
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, Error> {
        block.clear();
        block.stock.clone_from(&self.label.stock);
        let deadline = self.progress().is_live().then(|| Instant::now() + MAX_DELAY);
        while self.end.is_none() {
            match self.lines.next_line() {
                Ok(true) => _ = self.reader.take(self.lines.number(), self.lines.line()),
                Err(error) if error.kind() == io::ErrorKind::TimedOut => self.reader.pause(),
                end => {
                    self.reader.finish();
                    block.notes.extend(self.reader.unread());
                    self.end = Some(end.map(drop).map_err(|error| Error::new(self.name(), error)));
                }
            }
            let has_more = self.reader.queue.release(block);
            if block.is_full() || (has_more && deadline.is_some_and(|it| it <= Instant::now())) {
                return Ok(true);
            }
        }
        if block.frames().len() > 0 || !block.notes.is_empty() {
            return Ok(true);
        }
        self.end.replace(Ok(())).transpose()?;
        if self.reader.is_log() { Ok(false) } else { Err(Error::new(self.name(), Cause::Text)) }
    }

    fn progress(&self) -> Progress {
        self.label.progress()
    }
}
