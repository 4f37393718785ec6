//! Takes a source through the stages on several threads.
//!
//! A thread reads a batch and takes it through every stage, so the bytes stay in one core's cache.
//! A stage that depends on order keeps its state in a [`Relay`]. A batch takes every turn even after
//! the run has stopped, with nothing to do in it, so that no thread waits for ever.

mod delivery;

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{io, thread};

use super::desk::{Desk, Shelf};
use super::relay::Relay;
use super::stages::{self, Tracking};
use super::{Outcomes, Pipeline, Summary};
use crate::filter::Filter;
use crate::link::Link;
use crate::output::{Batch, Icrcs, Output, Renderer};
use crate::source::{self, Block, Progress, Source};
use crate::track::Tracked;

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
        shelf: Shelf::new(threads),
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
    shelf: Shelf,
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

impl<'a> Run<'a> {
    fn work(&self, start_helpers: &mut dyn FnMut()) {
        let mut desk = Desk { block: Block::new(self.first_batch_len), ..Desk::default() };
        while self.read(&mut desk, start_helpers) {
            let (turn, stock) = (desk.turn, desk.block.stock.take());
            self.run_batch(&mut desk);
            desk = self.catch_up(desk);
            if let Some(stock) = stock.filter(|_| self.is_worth_sharing(turn)) {
                self.attempt(turn + 1, || stock.top_up());
            }
        }
    }

    fn run_batch(&self, desk: &mut Desk) {
        let &mut Desk { turn, progress, ref block, .. } = desk;
        let Desk { links, prints, tracked, is_selected, delivery, .. } = desk;
        let (registry, mut mads) = (self.pipeline.registry, Vec::new());
        self.attempt(turn, || stages::parse_links(block, self.icrcs, links));
        self.attempt(turn, || mads = stages::find_mads(registry, block, links));
        // The stages fill in the rest of this.
        let batch = Batch { mads: &mads, ..self.batch(block, progress, links) };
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
        self.deliver(turn, &Batch { is_selected, ..batch }, delivery);
    }

    fn batch<'b>(&'b self, block: &'b Block, progress: Progress, links: &'b [Link]) -> Batch<'b> {
        let (file, registry) = (self.file.as_deref(), self.pipeline.registry);
        Batch { block, progress, file, registry, links, mads: &[], tracked: &[], is_selected: &[] }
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

    /// Puts the next batch on the desk, and says whether there was one to read.
    fn read(&self, desk: &mut Desk, start_helpers: &mut dyn FnMut()) -> bool {
        let mut supply = self.supply.lock().unwrap_or_else(PoisonError::into_inner);
        let (turn, block) = (supply.turn, &mut desk.block);
        if self.pipeline.threads.is_some() {
            start_helpers();
        } else if !supply.source.is_ready() {
            // This read may wait for ever, so first see whether an earlier batch ends the run.
            self.finished.wait(turn);
        } else if self.is_worth_sharing(turn) && self.is_wanted(turn) {
            start_helpers();
        }
        if !self.is_wanted(turn) {
            return false;
        }
        (desk.turn, supply.turn) = (turn, turn + 1);
        self.attempt(turn, || {
            let read = supply.source.read(block);
            desk.progress = supply.source.progress();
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
        true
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
