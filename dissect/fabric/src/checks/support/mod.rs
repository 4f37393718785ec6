//! What a check is, and what several of them share.

pub mod cases;
pub mod example;
pub mod silence;

use mad_dissect::Packet;
use mad_dissect::track::reassembly;

use crate::model::counters::Rise;
use crate::model::requests::{Answer, Ending, Requests};
use crate::model::{Contradiction, Fabric, Frames};
use crate::{Finding, Place, words};

/// A kind of finding, as the manual lists it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Kind {
    /// The name that scripts know it by.
    pub name: &'static str,
    /// The severities that it can have.
    pub severity: &'static str,
    /// What happened.
    pub description: &'static str,
}

/// Looks for one kind of finding, in the traffic as it passes or in the models at the end.
pub trait Check: Default {
    const KIND: Kind;

    /// Takes every frame, whether or not the filter selects it.
    fn packet(&mut self, _: &Packet) {}

    /// Takes what became of a request.
    fn ending(&mut self, _: &Ending) {}

    /// Takes an error counter that is higher in a selected answer than at its last reading.
    fn rise(&mut self, _: Rise, _: &Answer) {}

    fn conclude(self, context: &Context) -> Vec<Finding>;
}

/// All that is known once the capture has been read.
pub struct Context<'a> {
    pub fabric: &'a Fabric,
    pub requests: &'a Requests,
    /// The RMPP transfers that had failed, or not ended, by then.
    pub transfers: &'a [reassembly::Failure],
    /// Why the input could not be read to its end.
    pub damage: Option<&'a str>,
    pub show_keys: bool,
}

impl Context<'_> {
    /// A sentence for findings that compare a fabric's state with an earlier one.
    pub fn doubt_of_joins(&self) -> Option<&'static str> {
        (self.requests.clock_jumps > 0).then_some(
            "The clock goes back in this file. If captures were joined, this may be only the join.",
        )
    }

    /// A place for each contradiction that `is_meant`.
    pub fn contradictions(&self, is_meant: impl Fn(&Contradiction) -> bool) -> Vec<Place> {
        let sightings = self.fabric.contradictions().iter();
        sightings
            .filter(|it| is_meant(&it.contradiction) && self.fabric.window().covers(it.at.frame))
            .map(|it| Place {
                frames: Frames::at(it.at.frame),
                note: Some(words::contradiction(self.fabric.topology(), &it.contradiction)),
                ..Place::default()
            })
            .collect()
    }
}
