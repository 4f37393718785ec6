//! Takes a source through the stages on several threads.
//!
//! A thread reads a batch and takes it through every stage, so the bytes stay in one core's cache.
//! A stage that depends on order keeps its state in a [`Relay`]. A batch takes every turn even after
//! the run has stopped, with nothing to do in it, so that no thread waits for ever.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{io, thread};

use super::relay::{Relay, Turn};
use super::stages::{self, Tracking};
use super::{Outcomes, Pipeline, Summary};
use crate::buffer::{Buffer, PIECE_LEN};
use crate::filter::Filter;
use crate::link::Link;
use crate::output::{Batch, Icrcs, Output, Renderer};
use crate::source::{self, Block, Progress, Source};
use crate::track::{Fingerprint, Tracked};

/// The stages that take turns cannot feed more than this.
const MAX_THREADS: usize = 6;

/// The most bytes of frames in a batch: enough that threads seldom wait for their turn, and few
/// enough for a core's cache.
const MAX_BATCH_LEN: usize = 128 * 1024;

/// The least, and the first batch of a run that makes text.
const MIN_BATCH_LEN: usize = 8 * 1024;

/// An input with no more batches than this is not worth more threads.
const SHORT_INPUT_BATCHES: u64 = 4;

pub(super) fn run(
    pipeline: &Pipeline,
    count: Option<&mut u64>,
    outcomes: Option<Outcomes>,
    source: &mut dyn Source,
    outputs: &mut [&mut dyn Output],
) -> io::Result<Summary> {
    let needs = || outputs.iter().map(|output| output.needs());
    let reads_tracked = pipeline.filter.as_ref().is_some_and(Filter::reads_tracked)
        || needs().any(|needs| needs.tracking);
    let tracking = match (reads_tracked, pipeline.follows_transfers) {
        (true, _) => Tracking::All,
        (false, true) => Tracking::Transfers,
        (false, false) => Tracking::None,
    };
    let icrcs = needs().map(|needs| needs.icrcs).max().unwrap_or(Icrcs::None);
    let outputs: Vec<_> =
        outputs.iter_mut().map(|it| (it.renderer(), Relay::new(&mut **it as _))).collect();
    let renders = outputs.iter().any(|(renderer, _)| renderer.is_some());
    let first_len = if renders { MIN_BATCH_LEN } else { MAX_BATCH_LEN };
    let available = || thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let threads = pipeline.threads.map_or_else(available, usize::from);
    let tracker = pipeline.tracker();
    let run = Run {
        pipeline,
        file: pipeline.names_source.then(|| source.name().into()),
        first_batch_len: pipeline.batch_len.unwrap_or(first_len),
        threads,
        tracking,
        icrcs,
        supply: Mutex::new(Supply { source, turn: 0, damage: None }),
        summary: Relay::new(Summary { tracker, ..Summary::default() }),
        outcomes: outcomes.map(Relay::new),
        count: count.map(Relay::new),
        outputs,
        finished: Relay::new(()),
        stop: AtomicU64::new(u64::MAX),
        limit_reached: AtomicBool::new(false),
        error: OnceLock::new(),
        panic: Mutex::new(None),
    };
    thread::scope(|scope| {
        let mut helpers = 1..threads;
        run.work(&mut || {
            for _ in helpers.by_ref() {
                // If a thread cannot start, the others do its share.
                _ = thread::Builder::new().spawn_scoped(scope, || run.work(&mut || {}));
            }
        });
    });
    run.conclude()
}

/// What the threads share.
struct Run<'a> {
    pipeline: &'a Pipeline,
    file: Option<String>,
    first_batch_len: usize,
    threads: usize,
    tracking: Tracking,
    icrcs: Icrcs,
    supply: Mutex<Supply<'a>>,
    summary: Relay<Summary>,
    outcomes: Option<Relay<Outcomes>>,
    count: Option<Relay<&'a mut u64>>,
    outputs: Vec<(Option<Renderer>, Relay<&'a mut dyn Output>)>,
    /// Each batch takes its turn here last.
    finished: Relay<()>,
    /// The turn of the first batch on which no more work is done.
    stop: AtomicU64,
    limit_reached: AtomicBool,
    error: OnceLock<io::Error>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

struct Supply<'a> {
    source: &'a mut dyn Source,
    turn: u64,
    damage: Option<source::Error>,
}

/// What a thread keeps from one batch to the next, so that it need not be allocated again.
#[derive(Default)]
struct Desk {
    block: Block,
    links: Vec<Link>,
    prints: Vec<Option<Fingerprint>>,
    tracked: Vec<Tracked>,
    is_selected: Vec<bool>,
    text: Buffer<'static>,
}

impl<'a> Run<'a> {
    fn work(&self, start_helpers: &mut dyn FnMut()) {
        let mut desk = Desk { block: Block::new(self.first_batch_len), ..Desk::default() };
        while let Some((turn, progress)) = self.read(&mut desk.block, start_helpers) {
            let text_len = self.run_batch(turn, progress, &mut desk);
            drop(self.finished.take(turn));
            if let Some(stock) = desk.block.stock.take().filter(|_| self.is_worth_sharing(turn)) {
                self.attempt(turn + 1, || stock.top_up());
            }
            if self.pipeline.batch_len.is_none() {
                desk.block.len = next_batch_len(desk.block.len, text_len);
            }
        }
    }

    /// Returns the length of the longest text that was made of the batch.
    fn run_batch(&self, turn: u64, progress: Progress, desk: &mut Desk) -> usize {
        let Desk { block, links, prints, tracked, is_selected, text } = desk;
        let (registry, mut mads) = (self.pipeline.registry, Vec::new());
        self.attempt(turn, || stages::parse_links(block, self.icrcs, links));
        self.attempt(turn, || mads = stages::find_mads(registry, block, links));
        // The stages fill in the rest of this.
        let (file, mads) = (self.file.as_deref(), &mads);
        let batch = Batch { block, progress, file, links, mads, tracked: &[], is_selected: &[] };
        self.attempt(turn, || stages::fingerprint(&batch, self.tracking, prints));
        tracked.resize_with(links.len(), Tracked::default);
        self.in_turn(turn, &self.summary, |it| stages::track(&batch, prints, tracked, it));
        if let Some(outcomes) = &self.outcomes {
            self.in_turn(turn, outcomes, |it| {
                self.stop_if_failed(turn, stages::complete(block, tracked, it))
            });
        }
        let batch = Batch { tracked, ..batch };
        self.attempt(turn, || stages::select(self.pipeline, &batch, is_selected));
        if let Some(count) = &self.count {
            self.in_turn(turn, count, |remaining| {
                stages::count(is_selected, remaining);
                if **remaining == 0 {
                    self.reach_limit(turn);
                }
            });
        }
        let batch = Batch { is_selected, ..batch };
        let deliver = |(render, output): &(Option<Renderer>, _)| {
            self.deliver(turn, &batch, render.as_ref(), output, text)
        };
        self.outputs.iter().map(deliver).max().unwrap_or(0)
    }

    /// Gives a batch and its text to one output, and returns the length of the text. If that gets
    /// long, the batch waits for its turn early, and is then written as it is made.
    fn deliver(
        &self,
        turn: u64,
        batch: &Batch,
        render: Option<&Renderer>,
        relay: &Relay<&'a mut dyn Output>,
        text: &mut Buffer,
    ) -> usize {
        let (mut held, mut text_len): (Option<Turn<_>>, _) = (None, 0);
        if let Some(render) = render {
            let mut take = |piece: &[u8]| {
                let output = held.get_or_insert_with(|| relay.take(turn));
                self.attempt(turn, || self.stop_if_failed(turn, output.take_text(piece)));
                text_len += piece.len();
            };
            text.clear();
            self.attempt(turn, || text.stream(&mut take, |text| render(batch, text)));
            take(text.as_bytes());
        }
        let mut output = held.unwrap_or_else(|| relay.take(turn));
        self.attempt(turn, || self.stop_if_failed(turn, output.take(batch)));
        text_len
    }

    fn in_turn<T>(&self, turn: u64, relay: &Relay<T>, work: impl FnOnce(&mut T)) {
        let mut value = relay.take(turn);
        self.attempt(turn, || work(&mut value));
    }

    /// Does one stage's work on a batch, unless the run has stopped before it. A panic stops the run.
    fn attempt(&self, turn: u64, work: impl FnOnce()) {
        if self.is_wanted(turn)
            && let Err(panic) = panic::catch_unwind(AssertUnwindSafe(work))
        {
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(panic);
            self.stop_at(0);
        }
    }

    /// Whether more threads are allowed, and the input has proved long enough for them.
    fn is_worth_sharing(&self, turn: u64) -> bool {
        self.threads > 1 && turn >= SHORT_INPUT_BATCHES
    }

    fn is_wanted(&self, turn: u64) -> bool {
        turn < self.stop.load(Ordering::Relaxed)
    }

    fn stop_at(&self, turn: u64) {
        self.stop.fetch_min(turn, Ordering::Relaxed);
    }

    fn stop_if_failed(&self, turn: u64, result: io::Result<()>) {
        if let Err(error) = result {
            _ = self.error.set(error);
            self.stop_at(turn);
        }
    }

    /// Makes this batch the last, because it has reached the count or the last frame.
    fn reach_limit(&self, turn: u64) {
        self.limit_reached.store(true, Ordering::Relaxed);
        self.stop_at(turn + 1);
    }

    /// Fills the block and returns its turn, unless there is no more to do.
    fn read(&self, block: &mut Block, start_helpers: &mut dyn FnMut()) -> Option<(u64, Progress)> {
        let mut supply = self.supply.lock().unwrap_or_else(PoisonError::into_inner);
        let (turn, mut progress) = (supply.turn, Progress::default());
        if self.pipeline.threads.is_some() {
            start_helpers();
        } else if !supply.source.is_ready() {
            // This read may wait for ever, so first see whether an earlier batch ends the run.
            self.finished.wait(turn);
        } else if self.is_worth_sharing(turn) && self.is_wanted(turn) {
            start_helpers();
        }
        self.is_wanted(turn).then(|| supply.turn += 1)?;
        self.attempt(turn, || {
            let read = supply.source.read(block);
            progress = supply.source.progress();
            if !matches!(read, Ok(true)) {
                supply.damage = read.err();
                self.stop_at(turn + 1);
            }
            if let Some(last) = self.pipeline.last_frame
                && block.frames().next_back().is_some_and(|frame| frame.number >= last)
            {
                block.retain(|frame| frame.number <= last);
                self.reach_limit(turn);
            }
        });
        Some((turn, progress))
    }

    fn conclude(self) -> io::Result<Summary> {
        if let Some(panic) = self.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            panic::resume_unwind(panic);
        }
        let stopped_early = self.limit_reached.into_inner();
        // Damage beyond a limit would be met or not as the threads happened to read ahead.
        let supply = self.supply.into_inner().unwrap_or_else(PoisonError::into_inner);
        let damage = supply.damage.filter(|_| !stopped_early);
        let summary = Summary { damage, stopped_early, ..self.summary.into_inner() };
        self.error.into_inner().map_or(Ok(summary), Err)
    }
}

/// A length at which the text of a batch is one piece, so that no thread waits in the middle of it.
fn next_batch_len(len: usize, text_len: usize) -> usize {
    match text_len {
        PIECE_LEN.. => (len / 4 * 3).max(MIN_BATCH_LEN),
        _ if text_len < PIECE_LEN / 3 => (2 * len).min(MAX_BATCH_LEN),
        _ => len,
    }
}
