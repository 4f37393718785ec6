//! What a run of the pipeline found, besides the packets.

use crate::link::{Content, Link};
use crate::track::Tracker;
use crate::{Timestamp, source};

/// How a run ended, and what it read.
#[derive(Default)]
#[must_use = "the input may have been damaged"]
pub struct Summary {
    /// Why the source could not be read whole. The frames before that reached the outputs.
    pub damage: Option<source::Error>,
    /// Whether the count or the last frame ended the run.
    pub stopped_early: bool,
    /// The time of the first frame.
    pub first_time: Timestamp,
    /// The state of transactions and transfers at the end, if anything needed tracking.
    pub tracker: Tracker,
    pub(super) census: Census,
}

impl Summary {
    /// How many frames were read.
    pub fn frames(&self) -> u64 {
        self.census.frames
    }

    /// If no frame was a MAD, words that say so, and what the frames held instead.
    pub fn without_mads(&self) -> Option<String> {
        const MAX_NAMED_KINDS: usize = 5;
        let Census { frames, has_mads, ref kinds } = self.census;
        if has_mads {
            return None;
        }
        if frames == 0 {
            return Some("no MADs: the capture has no frames".into());
        }
        let mut kinds = kinds.clone();
        kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        kinds.truncate(MAX_NAMED_KINDS);
        let others = frames - kinds.iter().map(|(_, count)| count).sum::<u64>();
        let kinds = kinds.iter().map(|(kind, count)| format!("{kind} ({count})"));
        let kinds: Vec<_> =
            kinds.chain((others > 0).then(|| format!("other ({others})"))).collect();
        Some(format!("no MADs; its frames hold {}, which `maddump --all` lists", kinds.join(", ")))
    }

    /// The damage, as an error.
    pub fn intact(self) -> Result<(), source::Error> {
        self.damage.map_or(Ok(()), Err)
    }
}

/// What a capture holds, counted until its first MAD.
#[derive(Default)]
pub(super) struct Census {
    pub frames: u64,
    has_mads: bool,
    kinds: Vec<(Content, u64)>,
}

impl Census {
    const MAX_COUNTED_KINDS: usize = 32;

    pub fn count(&mut self, links: &[Link]) {
        self.frames += links.len() as u64;
        if !self.has_mads {
            links.iter().for_each(|link| self.count_kind(link));
        }
    }

    fn count_kind(&mut self, link: &Link) {
        let content = link.content;
        // A log's other events are listed like its MADs.
        self.has_mads |= content == Content::Mad || link.is_logged();
        if self.has_mads {
            return;
        }
        match self.kinds.iter().position(|&(kind, _)| kind == content) {
            Some(index) => self.kinds[index].1 += 1,
            None if self.kinds.len() < Self::MAX_COUNTED_KINDS => self.kinds.push((content, 1)),
            None => {}
        }
    }
}
