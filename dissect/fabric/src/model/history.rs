//! The sweeps that have ended. Those of one kind that change nothing share an entry.

use std::ops::RangeInclusive;

use super::{Change, Sweep, SweepKind};

/// What all sweeps together may take.
const MAX_BYTES: usize = 64 << 20;
const MAX_SWEEPS: usize = 1 << 18;

/// When each sweep ran and, with [`Model::Sweeps`](super::Model::Sweeps), what it did.
#[derive(Debug, Default)]
pub struct History {
    spans: Vec<RangeInclusive<u64>>,
    sweeps: Option<Vec<Sweep>>,
    size: usize,
    latest_change: Option<Change>,
    /// How many changes have differed from the one before.
    changes: u64,
    /// How much had happened when the last sweep ended.
    news: u64,
    /// The kind of the last sweep, if that changed nothing.
    uneventful_kind: Option<SweepKind>,
    pub(super) left_out: u64,
}

impl History {
    /// The sweeps, and other spells of management traffic.
    pub fn sweeps(&self) -> &[Sweep] {
        self.sweeps.as_deref().unwrap_or_default()
    }

    /// A number that two frames share if they lie in one sweep, or between the same two. It is odd
    /// in a sweep, and half of it is then the sweep's index.
    pub fn section(&self, frame: u64) -> usize {
        let index = self.spans.partition_point(|span| *span.end() < frame);
        2 * index + usize::from(self.spans.get(index).is_some_and(|span| span.contains(&frame)))
    }

    /// The sweep of a [`section`](Self::section).
    pub fn sweep_of(&self, section: usize) -> Option<&Sweep> {
        self.sweeps().get(section / 2).filter(|_| section % 2 == 1)
    }

    /// The frames of the sweep that `frame` lies in.
    pub fn span_around(&self, frame: u64) -> Option<RangeInclusive<u64>> {
        self.spans.get(self.section(frame) / 2).filter(|span| span.contains(&frame)).cloned()
    }

    /// From the start of the sweep in which `frames` begin to the end of the one after the last of
    /// them, or else of the capture.
    pub fn sweeps_around(&self, frames: &RangeInclusive<u64>) -> RangeInclusive<u64> {
        let start = self.span_around(*frames.start()).map_or(*frames.start(), |span| *span.start());
        let next = self.spans.partition_point(|span| span.start() <= frames.end());
        start..=self.spans.get(next).map_or(u64::MAX, |span| *span.end())
    }

    pub(super) fn new(keeps_sweeps: bool) -> Self {
        Self { sweeps: keeps_sweeps.then(Vec::new), ..Self::default() }
    }

    pub(super) fn note(&mut self, change: Change) {
        self.changes += u64::from(self.latest_change.as_ref() != Some(&change));
        self.latest_change = Some(change);
    }

    /// `other_news` counts all that has happened so far and is no [`Change`].
    pub(super) fn add(&mut self, sweep: Sweep, other_news: u64) {
        let news = self.changes + other_news;
        let is_uneventful = std::mem::replace(&mut self.news, news) == news
            && sweep.altered.is_empty()
            && sweep.rerouting.is_empty();
        let size = self.size + self.sweeps.as_ref().map_or(0, |_| size_of_sweep(&sweep));
        let is_full = self.spans.len() == MAX_SWEEPS;
        match self.spans.last_mut() {
            Some(span) if is_uneventful && self.uneventful_kind == Some(sweep.kind) => {
                *span = *span.start()..=sweep.end.frame;
                if let Some([.., last]) = self.sweeps.as_deref_mut() {
                    last.absorb(&sweep);
                }
            }
            _ if size > MAX_BYTES || is_full => self.left_out += 1,
            _ => {
                (self.size, self.uneventful_kind) = (size, is_uneventful.then_some(sweep.kind));
                self.spans.push(sweep.start.frame..=sweep.end.frame);
                if let Some(sweeps) = &mut self.sweeps {
                    sweeps.push(sweep);
                }
            }
        }
    }
}

fn size_of_sweep(sweep: &Sweep) -> usize {
    let groups: usize = sweep.altered.iter().map(|group| group.first.size()).sum();
    size_of::<Sweep>() + size_of_val(&*sweep.phases) + groups + sweep.rerouting.size()
}
