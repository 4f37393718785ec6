//! How often something happened, and where to look.

use mad_dissect::Timestamp;

use super::Moment;

/// The frames that a finding, or one of its targets, offers to look at.
const MAX_FRAMES: usize = 5;

/// A count of events, with the frames of the earliest few.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
pub struct Frames {
    /// How many events there were.
    pub count: u64,
    /// The earliest frames, in rising order and each once.
    #[serde(rename = "frames")]
    pub earliest: Vec<u64>,
    /// The time of the first.
    #[serde(skip)]
    pub first_time: Option<Timestamp>,
}

impl Frames {
    /// One event.
    pub fn at(at: Moment) -> Self {
        Self { count: 1, earliest: vec![at.frame], first_time: Some(at.time) }
    }

    /// The frame of the first event, or 0 if there was none.
    pub fn first(&self) -> u64 {
        self.earliest.first().copied().unwrap_or(0)
    }

    /// Counts an event.
    pub fn add(&mut self, at: Moment) {
        self.count += 1;
        self.remember(at.frame, Some(at.time));
    }

    /// Counts the events of `other` too.
    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        other.earliest.iter().for_each(|&frame| self.remember(frame, other.first_time));
    }

    /// `time` is used only if the frame is now the first.
    fn remember(&mut self, frame: u64, time: Option<Timestamp>) {
        if let Err(index @ ..MAX_FRAMES) = self.earliest.binary_search(&frame) {
            self.earliest.insert(index, frame);
            self.earliest.truncate(MAX_FRAMES);
            if index == 0 {
                self.first_time = time;
            }
        }
    }
}
