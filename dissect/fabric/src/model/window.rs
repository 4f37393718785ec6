//! The part of a fabric's history that a filter asks about.

/// A filter selects packets and not events, so it stands for all that happened between the first
/// and the last SMP that it matches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Window {
    /// There is no filter.
    #[default]
    Whole,
    /// The filter has matched no SMP yet.
    Empty,
    /// The frames of the first and the last SMP that it matched.
    Between(u64, u64),
}

impl Window {
    /// Whether something that the model saw at `frame` is asked about.
    pub fn covers(&self, frame: u64) -> bool {
        match *self {
            Self::Whole => true,
            Self::Empty => false,
            Self::Between(first, last) => (first..=last).contains(&frame),
        }
    }

    pub(super) fn has_begun(&self) -> bool {
        *self != Self::Empty
    }

    pub(super) fn extend_to(&mut self, frame: u64) {
        *self = match *self {
            Self::Whole => Self::Whole,
            Self::Empty => Self::Between(frame, frame),
            Self::Between(first, _) => Self::Between(first, frame),
        };
    }
}
