//! Reads, tracks and analyses the capture on a thread of its own.

use super::findings::Findings;
use super::spool::{self, Spool, Spooler, Written};
use mad_dissect::fields::text::count;
use mad_dissect::output::Batch;
use mad_dissect::source::Progress;
use mad_dissect::{Output, Pipeline, Source};
use mad_fabric::model::Background;
use mad_fabric::{Analysis, Question};
use std::io;
use std::num::NonZero;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;

/// More remarks than this would not be read in a status line.
const MAX_REMARKS: usize = 10;

/// The capture, as far as it has been read.
pub struct Index {
    pub spool: Spool,
    pub name: String,
    pub state: State,
    /// What the listing says on standard error at the end of a capture.
    pub notes: Vec<String>,
    /// There are none until the capture has ended.
    pub findings: Findings,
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
    Findings(Findings),
}

impl Index {
    pub fn open(
        mut source: Box<dyn Source>,
        pipeline: Pipeline,
        background: Background,
        show_keys: bool,
    ) -> anyhow::Result<Self> {
        let (spooler, spool) = spool::create().map_err(spool_failure)?;
        let (sender, updates) = mpsc::channel();
        let state = if source.progress().is_live() { State::Live } else { State::Reading(0.0) };
        let (name, notes, findings) = (source.name().into(), Vec::new(), Findings::default());
        let index = Self { spool, name, state, notes, findings, updates };
        let mut indexer = Indexer { spooler, sender, remarks: Vec::new(), background, show_keys };
        thread::Builder::new().name("index".into()).spawn(move || {
            let ending = indexer.read(&mut *source, pipeline).map_err(|error| format!("{error:#}"));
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
                Ok(Update::Findings(findings)) => self.findings = findings,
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
    spooler: Spooler,
    sender: Sender<Update>,
    remarks: Vec<String>,
    background: Background,
    show_keys: bool,
}

impl Indexer {
    fn read(&mut self, source: &mut dyn Source, mut pipeline: Pipeline) -> anyhow::Result<()> {
        // The main thread needs a core too.
        pipeline.threads = Some(NonZero::<usize>::MIN);
        let mut analysis =
            Analysis::new(Question { show_keys: self.show_keys, ..Question::default() })
                .with_background(self.background.clone());
        let [fabric, traffic] = analysis.outputs();
        let mut summary = pipeline.run(source, &mut [self, fabric, traffic])?;
        let transfers = summary.tracker.reassembler.finish();
        let mut notes = std::mem::take(&mut self.remarks);
        if summary.damage.is_none() {
            if !transfers.is_empty() {
                let transfers = count(transfers.len(), "RMPP transfer");
                notes.push(format!("{transfers} failed or did not end; see `maddump report`"));
            }
            notes.extend(summary.tracker.closing_notes());
            notes.extend(summary.without_mads().filter(|_| !pipeline.all_frames));
        }
        self.send(Update::Notes(notes))?;
        let diagnosis = analysis.conclude(&transfers, summary.damage.as_ref());
        self.send(Update::Findings(Findings::new(diagnosis.verdict.findings)))?;
        Ok(summary.intact()?)
    }

    fn send(&self, update: Update) -> io::Result<()> {
        self.sender.send(update).map_err(|_| io::Error::other("the viewer has closed"))
    }
}

impl Output for Indexer {
    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        let remarks = batch.block.notes.iter().chain(&batch.block.faults);
        self.remarks
            .extend(remarks.take(MAX_REMARKS - self.remarks.len()).map(|it| it.to_string()));
        let written = self.spooler.write(batch.selected()).map_err(spool_failure)?;
        self.send(Update::Packets(written))?;
        let Progress { read, total: Some(total) } = batch.progress else { return Ok(()) };
        self.send(Update::State(State::Reading(read as f64 / total.max(1) as f64)))
    }
}

fn spool_failure(error: io::Error) -> io::Error {
    let folder = tempfile::env::temp_dir();
    let folder = folder.display();
    io::Error::other(format!(
        "cannot keep the packets in {folder} (TMPDIR chooses the folder): {error}"
    ))
}
