//! The one driver, which takes the frames of a source through every stage to the outputs.

mod desk;
mod outcomes;
mod pages;
mod relay;
mod run;
mod stages;
mod summary;

pub use outcomes::Outcomes;
pub use summary::Summary;

use std::io;
use std::num::NonZero;

use mad_codec::Registry;

use crate::Schema;
use crate::filter::Filter;
use crate::output::Output;
use crate::source::Source;
use crate::track::{Namer, Tracker};

/// Which packets are selected, and how the work is shared among threads.
///
/// Every output sees the same batches in the same order, whatever the number of threads.
pub struct Pipeline {
    /// The filter that a selected packet must match.
    pub filter: Option<Filter>,
    /// Whether frames that are not MADs are selected too.
    pub all_frames: bool,
    /// How many more packets to select before stopping. Each run takes off those that it selected.
    pub count: Option<u64>,
    /// The number of the last frame to read.
    pub last_frame: Option<u64>,
    /// Whether each packet says which source it is from, as `frame.file`.
    pub names_source: bool,
    /// Whether [`Summary::tracker`] has the RMPP transfers even if no output needs tracking.
    pub follows_transfers: bool,
    /// The number of threads. By default a long input gets several, as far as it [is
    /// ready](Source::is_ready).
    pub threads: Option<NonZero<usize>>,
    /// About how many bytes of frames go through the stages together. By default that depends on
    /// how much text they make.
    pub batch_len: Option<usize>,
    /// What a first pass found of the next run's requests. That run takes it.
    pub outcomes: Option<Outcomes>,
    registry: &'static Registry,
    add_namer: Option<Box<dyn Fn(Tracker) -> Tracker + Send + Sync>>,
}

impl Pipeline {
    /// A pipeline that selects every MAD, and reads it with the layouts of `schema`.
    pub fn new(schema: &Schema) -> Self {
        Self {
            filter: None,
            all_frames: false,
            count: None,
            last_frame: None,
            names_source: false,
            follows_transfers: false,
            threads: None,
            batch_len: None,
            outcomes: None,
            registry: schema.registry(),
            add_namer: None,
        }
    }

    /// Has a new `N` name the two ends of the packets in each run.
    pub fn name_nodes<N: Namer + Default + 'static>(&mut self) {
        self.name_nodes_with(N::default);
    }

    /// The same with a namer that `new` makes, which may know names from elsewhere.
    pub fn name_nodes_with<N: Namer + 'static>(
        &mut self,
        new: impl Fn() -> N + Send + Sync + 'static,
    ) {
        self.add_namer = Some(Box::new(move |tracker| tracker.with_namer(new())));
    }

    /// Whether the packets get the names of their ends.
    pub fn names_nodes(&self) -> bool {
        self.add_namer.is_some()
    }

    fn tracker(&self) -> Tracker {
        self.add_namer.iter().fold(Tracker::new(self.registry), |tracker, add| add(tracker))
    }

    /// Reads `source` until it ends or a limit is reached, and passes each batch to `outputs` in turn.
    ///
    /// The error is an output's. Damage to the source is in the summary, so that a caller can give
    /// its result first. A panic on any thread is passed on, once all of them have stopped.
    pub fn run(
        &mut self,
        source: &mut dyn Source,
        outputs: &mut [&mut dyn Output],
    ) -> io::Result<Summary> {
        let (mut count, outcomes) = (self.count, self.outcomes.take());
        let summary = run::run(self, count.as_mut(), outcomes, source, outputs);
        self.count = count;
        summary
    }
}
