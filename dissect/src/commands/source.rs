//! Reads a capture for a command.

mod batch;
mod relay;
mod threads;

pub(super) use batch::Batch;
pub(super) use relay::{Relay, Turn};
pub(super) use threads::{Ending, for_each_batch};

use super::console;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mad_dissect::link::Content;
use mad_dissect::source::capture::{self, Reader};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

/// A run shorter than this shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// Long enough that threads seldom wait for their turn, and short enough for a core's cache.
const BATCH_LEN: usize = 512 * 1024;

/// Passes a capture to `work` as [`for_each_batch`] does, behind a progress bar on a terminal.
///
/// The outer error is a capture that cannot be opened. The inner one is damage after the frames
/// that were passed on, which a command reports after its result.
pub(super) fn scan(
    path: &Path,
    mut work: impl FnMut(&mut Batch) -> ControlFlow<()> + Clone + Send,
) -> Result<Result<(), capture::Error>, capture::Error> {
    let mut reader = Reader::open(path)?;
    let (ending, census) = {
        let progress = &Relay::new(Progress::new());
        for_each_batch(&mut reader, BATCH_LEN, move |batch| {
            progress.in_turn(batch.turn, |progress| progress.update(batch.progress));
            work(batch)
        })
    };
    match ending {
        Ending::Damage(error) if census.is_empty() => return Err(error),
        Ending::Damage(error) => return Ok(Err(error)),
        Ending::Complete => census.note_if_no_mads(reader.name()),
        Ending::Early => {}
    }
    Ok(Ok(()))
}

struct Progress {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    fn new() -> Self {
        Self { started: Instant::now(), bar: None }
    }

    fn update(&mut self, (read, total): (u64, Option<u64>)) {
        if self.started.elapsed() < PROGRESS_DELAY {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let template = if total.is_some() {
                "{wide_bar} {bytes} of {total_bytes}, {eta} left"
            } else {
                "{spinner} {bytes}"
            };
            let style = ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr()).with_style(style)
        });
        bar.set_position(read);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// What a capture holds, counted until its first MAD.
#[derive(Default)]
pub struct Census {
    frames: u64,
    has_mads: bool,
    kinds: Vec<(Content, u64)>,
}

impl Census {
    const MAX_COUNTED_KINDS: usize = 32;
    const MAX_NAMED_KINDS: usize = 5;

    #[inline]
    pub fn count(&mut self, content: Content) {
        self.frames += 1;
        self.has_mads |= content == Content::Mad;
        if self.has_mads {
            return;
        }
        match self.kinds.iter().position(|&(kind, _)| kind == content) {
            Some(index) => self.kinds[index].1 += 1,
            None if self.kinds.len() < Self::MAX_COUNTED_KINDS => self.kinds.push((content, 1)),
            None => {}
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.frames == 0
    }

    /// If there were frames but no MADs, or no frames at all, says so.
    pub fn without_mads(mut self) -> Option<String> {
        if self.has_mads {
            return None;
        }
        if self.frames == 0 {
            return Some("no MADs: the capture has no frames".into());
        }
        self.kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        self.kinds.truncate(Self::MAX_NAMED_KINDS);
        let others = self.frames - self.kinds.iter().map(|(_, count)| count).sum::<u64>();
        let kinds = self.kinds.iter().map(|(kind, count)| format!("{kind} ({count})"));
        let kinds: Vec<_> =
            kinds.chain((others > 0).then(|| format!("other ({others})"))).collect();
        Some(format!("no MADs; its frames hold {}, which `maddump --all` lists", kinds.join(", ")))
    }

    pub fn note_if_no_mads(self, name: &str) {
        self.without_mads().inspect(|message| console::note(format_args!("{name}: {message}")));
    }
}
