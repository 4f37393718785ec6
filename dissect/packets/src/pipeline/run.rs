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

use mad_codec::{MadHeader, Method};

use super::relay::Relay;
use super::{Outcomes, Pipeline, Summary};
use crate::link::{self, Content};
use crate::output::{Batch, Icrcs, Output, Renderer};
use crate::source::{self, Block, Source};
use crate::track::Tracked;

/// The stages that take turns cannot feed more than this.
const MAX_THREADS: usize = 6;

/// Long enough that threads seldom wait for their turn, and short enough for a core's cache.
const BATCH_LEN: usize = 512 * 1024;

/// Each thread holds the text of a batch, and that of a tree is many times this long.
const RENDERED_BATCH_LEN: usize = 128 * 1024;

pub(super) fn run(
    pipeline: &Pipeline,
    count: Option<&mut u64>,
    outcomes: Option<Outcomes>,
    source: &mut dyn Source,
    outputs: &mut [&mut dyn Output],
) -> io::Result<Summary> {
    let needs = || outputs.iter().map(|output| output.needs());
    let tracks =
        pipeline.always_tracks || pipeline.filter.is_some() || needs().any(|needs| needs.tracking);
    let icrcs = needs().map(|needs| needs.icrcs).max().unwrap_or(Icrcs::None);
    let outputs: Vec<_> =
        outputs.iter_mut().map(|it| (it.renderer(), Relay::new(&mut **it as _))).collect();
    let renders = outputs.iter().any(|(renderer, _)| renderer.is_some());
    let batch_len =
        pipeline.batch_len.unwrap_or(if renders { RENDERED_BATCH_LEN } else { BATCH_LEN });
    let is_long = source.progress().total.is_some_and(|len| len / 2 >= batch_len as u64);
    let threads = match pipeline.threads {
        Some(threads) => threads.get(),
        None if is_long => thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS),
        None => 1,
    };
    let tracker = pipeline.tracker();
    let run = Run {
        pipeline,
        file: pipeline.names_source.then(|| source.name().into()),
        batch_len,
        tracks,
        icrcs,
        supply: Mutex::new(Supply { source, turn: 0, damage: None }),
        summary: Relay::new(Summary { tracker, ..Summary::default() }),
        outcomes: outcomes.map(Relay::new),
        count: count.map(Relay::new),
        outputs,
        stop: AtomicU64::new(u64::MAX),
        limit_reached: AtomicBool::new(false),
        error: OnceLock::new(),
        panic: Mutex::new(None),
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot start, the others do its share.
            _ = thread::Builder::new().spawn_scoped(scope, || run.work());
        }
        run.work();
    });
    run.conclude()
}

/// What the threads share.
struct Run<'a> {
    pipeline: &'a Pipeline,
    file: Option<String>,
    batch_len: usize,
    tracks: bool,
    icrcs: Icrcs,
    supply: Mutex<Supply<'a>>,
    summary: Relay<Summary>,
    outcomes: Option<Relay<Outcomes>>,
    count: Option<Relay<&'a mut u64>>,
    outputs: Vec<(Option<Renderer>, Relay<&'a mut dyn Output>)>,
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

impl Run<'_> {
    fn work(&self) {
        let (registry, file) = (self.pipeline.registry, self.file.as_deref());
        let mut batch =
            Batch { block: Block::new(self.batch_len), registry, file, ..Batch::default() };
        let mut text = String::new();
        while let Some(turn) = self.read(&mut batch) {
            self.attempt(turn, || self.parse(&mut batch));
            self.summary.in_turn(turn, |it| self.attempt(turn, || self.track(&mut batch, it)));
            if let Some(outcomes) = &self.outcomes {
                outcomes.in_turn(turn, |it| {
                    self.attempt(turn, || self.stop_if_failed(turn, complete(&mut batch, it)))
                });
            }
            self.attempt(turn, || self.select(&mut batch));
            if let Some(count) = &self.count {
                count.in_turn(turn, |it| self.attempt(turn, || self.count(turn, &mut batch, it)));
            }
            for (renderer, output) in &self.outputs {
                text.clear();
                if let Some(render) = renderer {
                    self.attempt(turn, || render(&batch, &mut text));
                }
                output.in_turn(turn, |output| {
                    self.attempt(turn, || self.stop_if_failed(turn, output.take(&batch, &text)))
                });
            }
        }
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

    /// Fills the batch and returns its turn, unless there is no more to do.
    fn read(&self, batch: &mut Batch) -> Option<u64> {
        let mut supply = self.supply.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = Some(supply.turn).filter(|&turn| self.is_wanted(turn))?;
        supply.turn += 1;
        self.attempt(turn, || {
            let read = supply.source.read(&mut batch.block);
            batch.progress = supply.source.progress();
            if !matches!(read, Ok(true)) {
                supply.damage = read.err();
                self.stop_at(turn + 1);
            }
            if let Some(last) = self.pipeline.last_frame
                && batch.block.frames().next_back().is_some_and(|frame| frame.number >= last)
            {
                batch.block.retain(|frame| frame.number <= last);
                self.reach_limit(turn);
            }
        });
        Some(turn)
    }

    fn parse(&self, batch: &mut Batch) {
        batch.tracked.clear();
        batch.tracked.resize_with(batch.block.frames().len(), Tracked::default);
        link::parse_all(batch.block.frames(), &mut batch.links);
        if self.icrcs == Icrcs::None {
            return;
        }
        let is_response = |mad| MadHeader::METHOD.read(mad).is_some_and(Method::is_response);
        for (frame, link) in batch.block.frames().zip(&mut batch.links) {
            if link.mad(frame.data).is_some_and(|mad| self.icrcs == Icrcs::All || is_response(mad))
            {
                link.prepare_icrc(frame.data);
            }
        }
    }

    fn track(&self, batch: &mut Batch, summary: &mut Summary) {
        if let Some(first) = batch.block.frames().next().filter(|_| summary.frames() == 0) {
            summary.first_time = first.time;
        }
        batch.links.iter().for_each(|link| summary.census.count(link));
        if self.tracks {
            let known = batch.links.iter().zip(&mut batch.tracked);
            for (frame, (link, tracked)) in batch.block.frames().zip(known) {
                summary.tracker.observe_into(&frame, link, tracked);
            }
        }
    }

    fn select(&self, batch: &mut Batch) {
        // A frame too damaged to tell may have been a MAD.
        let may_be_mad = |content| matches!(content, Content::Mad | Content::Damaged);
        let is_shown = |link: &link::Link| may_be_mad(link.content) || link.is_logged();
        let all = self.pipeline.all_frames;
        batch.is_selected.clear();
        batch.is_selected.extend(batch.links.iter().map(|link| all || is_shown(link)));
        let Some(filter) = &self.pipeline.filter else { return };
        for index in 0..batch.is_selected.len() {
            let is_selected = batch.is_selected[index] && filter.matches(&batch.packet(index));
            batch.is_selected[index] = is_selected;
        }
    }

    /// Leaves selected only as many packets as the count allows.
    fn count(&self, turn: u64, batch: &mut Batch, remaining: &mut u64) {
        for is_selected in &mut batch.is_selected {
            *is_selected &= *remaining > 0;
            *remaining -= u64::from(*is_selected);
        }
        if *remaining == 0 {
            self.reach_limit(turn);
        }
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

fn complete(batch: &mut Batch, outcomes: &mut Outcomes) -> io::Result<()> {
    for (frame, tracked) in batch.block.frames().zip(&mut batch.tracked) {
        tracked.txn.as_mut().map_or(Ok(()), |txn| outcomes.complete(frame.number, txn))?;
    }
    Ok(())
}
