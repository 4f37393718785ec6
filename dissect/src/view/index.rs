//! Reads and tracks the capture on a thread of its own.

use super::spool::{self, Spool, Spooler, Written};
use crate::commands::source::Census;
use anyhow::Context;
use mad_dissect::link::{self, Content};
use mad_dissect::source::capture::Reader;
use mad_dissect::track::Tracker;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;

/// The capture, as far as it has been read.
pub struct Index {
    pub spool: Spool,
    pub name: String,
    pub state: State,
    /// What the listing says on standard error at the end of a capture.
    pub notes: Vec<String>,
    updates: Receiver<Update>,
}

pub enum State {
    /// This share of a file has been read.
    Reading(f64),
    /// A pipe is open, and may stay so for good.
    Live,
    Whole,
    /// Reading stopped early, for this reason.
    Damaged(String),
}

enum Update {
    Packets(Written),
    State(State),
    Notes(Vec<String>),
}

impl Index {
    /// Fails if the input is no capture at all.
    pub fn open(file: &Path, tracker: Tracker, all: bool) -> anyhow::Result<Self> {
        let reader = Reader::open(file)?;
        let (spooler, spool) = spool::create().with_context(spool_failure)?;
        let (sender, updates) = mpsc::channel();
        let state = if reader.is_live() { State::Live } else { State::Reading(0.0) };
        let index = Self { spool, name: reader.name().into(), state, notes: Vec::new(), updates };
        let mut indexer = Indexer { tracker, spooler, sender, all };
        thread::Builder::new().name("index".into()).spawn(move || {
            let ending = indexer.read(reader).map_err(|error| format!("{error:#}"));
            _ = indexer
                .sender
                .send(Update::State(ending.map_or_else(State::Damaged, |()| State::Whole)));
        })?;
        Ok(index)
    }

    /// Takes what the thread has read since the last call, and says whether there was anything.
    pub fn receive(&mut self) -> anyhow::Result<bool> {
        let mut has_news = false;
        while !self.has_ended() {
            match self.updates.try_recv() {
                Ok(Update::Packets(written)) => self.spool.extend(written),
                Ok(Update::State(state)) => self.state = state,
                Ok(Update::Notes(notes)) => self.notes = notes,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => anyhow::bail!("the reading thread panicked"),
            }
            has_news = true;
        }
        Ok(has_news)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, State::Whole | State::Damaged(_))
    }

    /// Whether the rest is sure to come, and so is worth waiting for.
    pub fn is_pending(&self) -> bool {
        matches!(self.state, State::Reading(_))
    }
}

struct Indexer {
    tracker: Tracker,
    spooler: Spooler,
    sender: Sender<Update>,
    all: bool,
}

impl Indexer {
    fn read(&mut self, mut reader: Reader) -> anyhow::Result<()> {
        let mut census = Census::default();
        loop {
            let (progress, mut flushed) = (reader.progress(), Ok(()));
            let next = reader.next_frame_with(|| {
                if flushed.is_ok() {
                    flushed = self.flush(progress);
                }
            });
            flushed?;
            let Ok(Some(frame)) = next else {
                self.flush(progress)?;
                next?;
                break;
            };
            let link = link::parse(&frame);
            census.count(link.content);
            let tracked = self.tracker.observe(&frame, &link);
            if self.all || matches!(link.content, Content::Mad | Content::Damaged) {
                self.spooler.push(&frame, tracked)?;
            }
        }
        let mut notes = self.tracker.closing_notes();
        notes.extend(census.without_mads().filter(|_| !self.all));
        self.send(Update::Notes(notes))
    }

    fn flush(&mut self, (read, total): (u64, Option<u64>)) -> anyhow::Result<()> {
        let written = self.spooler.flush().with_context(spool_failure)?;
        self.send(Update::Packets(written))?;
        let Some(total) = total else { return Ok(()) };
        self.send(Update::State(State::Reading(read as f64 / total.max(1) as f64)))
    }

    fn send(&self, update: Update) -> anyhow::Result<()> {
        self.sender.send(update).ok().context("the viewer has closed")
    }
}

fn spool_failure() -> String {
    let folder = tempfile::env::temp_dir();
    format!("cannot keep the packets in {} (TMPDIR chooses the folder)", folder.display())
}
