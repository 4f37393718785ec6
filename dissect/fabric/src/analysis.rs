//! Runs the models and the checks over a capture.

mod first_pass;
mod outputs;

pub use first_pass::FirstPass;

use mad_dissect::fields::Selector;
use mad_dissect::track::Sequencer;
use mad_dissect::track::reassembly::Failure;
use mad_dissect::{Packet, source};

use crate::Verdict;
use crate::checks::{Causes, Checks, Context, SEARCH_BUDGET};
use crate::model::counters::Counters;
use crate::model::grouping::Grouping;
use crate::model::managers::{Managers, Signs};
use crate::model::requests::{Ending, Requests};
use crate::model::statistics::Statistics;
use crate::model::{Background, Fabric, Model};

/// What is asked of an analysis.
#[derive(Default)]
pub struct Question {
    /// Whether a filter selects the packets that are asked about.
    pub is_filtered: bool,
    /// A field for each of whose values the requests are counted apart.
    pub by: Option<Selector>,
    /// Whether findings may show management keys.
    pub show_keys: bool,
}

/// A diagnosis in the making. Its two halves can each take a batch on a thread of their own.
pub struct Analysis {
    fabric: Fabric,
    traffic: Traffic,
    show_keys: bool,
}

/// The half that follows requests.
struct Traffic {
    sequencer: Sequencer,
    requests: Requests,
    listeners: Listeners,
}

#[derive(Default)]
struct Listeners {
    statistics: Statistics,
    managers: Signs,
    counters: Counters,
    checks: Checks,
}

/// What went wrong in a capture, and the models that say so.
pub struct Diagnosis {
    /// The findings, and how each check ended.
    pub verdict: Verdict,
    /// The fabric as the capture leaves it.
    pub fabric: Fabric,
    pub(crate) requests: Requests,
    pub(crate) statistics: Statistics,
    pub(crate) managers: Managers,
    pub(crate) counters: Counters,
    /// Facts about managers, counters, parties, operations and the fabric that there was no room for.
    pub left_out: u64,
}

impl Analysis {
    /// One that has seen nothing yet.
    pub fn new(Question { is_filtered, by, show_keys }: Question) -> Self {
        use Model::*;
        let fabric = Fabric::new(&[Settings, Refusals, Links, Partitions, Multicast]);
        let mut listeners = Listeners::default();
        listeners.statistics.ungrouped = by.is_some().then(Default::default);
        let requests = Requests::new(by.map(|field| Grouping::new(field, show_keys)));
        Self {
            fabric: if is_filtered { fabric.filtered() } else { fabric },
            traffic: Traffic { sequencer: Sequencer::default(), requests, listeners },
            show_keys,
        }
    }

    /// The same, with names from outside the input.
    #[must_use]
    pub fn with_background(self, background: Background) -> Self {
        Self { fabric: self.fabric.with_background(background), ..self }
    }

    /// The same, for frames that are merged from several files.
    #[must_use]
    pub fn with_origins(self, origins: source::Origins) -> Self {
        Self { fabric: self.fabric.with_origins(origins), ..self }
    }

    /// Takes the next packet.
    pub fn observe(&mut self, packet: &Packet) {
        self.fabric.observe(packet);
        self.traffic.observe(packet);
    }

    /// Ends the capture.
    pub fn conclude(self, transfers: &[Failure], damage: Option<&source::Error>) -> Diagnosis {
        let Self { mut fabric, traffic, show_keys } = self;
        let Traffic { mut sequencer, mut requests, mut listeners } = traffic;
        sequencer.finish(|packet| listeners.packet(packet, &mut requests));
        fabric.finish();
        requests.finish(fabric.origins(), &mut |ending| listeners.ending(ending));
        let Listeners { mut statistics, managers, counters, checks } = listeners;
        let managers = Managers::new(managers, &fabric, &requests.parties);
        statistics.timeline.at(requests.clock.elapsed());
        let conclusions = checks.conclude(Context {
            fabric: &fabric,
            requests: &requests,
            managers: &managers,
            counters: &counters,
            statistics: &statistics,
            transfers,
            damage,
            show_keys,
            causes: Causes::default(),
            search_budget: SEARCH_BUDGET.into(),
            routes: Default::default(),
        });
        let nothing_to_judge = match statistics.mads {
            0 => "The capture has no MADs, so there is nothing to judge.",
            _ => "No MAD matches the filter, so there is nothing to judge.",
        };
        let left_out = [
            fabric.left_out(),
            managers.left_out,
            counters.dropped(),
            requests.parties.overflowed(),
            statistics.operations.overflowed(),
        ];
        let mut verdict = conclusions.verdict(nothing_to_judge);
        if !statistics.has_dates {
            verdict.findings.iter_mut().for_each(|finding| finding.time = None);
        }
        Diagnosis {
            verdict,
            left_out: left_out.iter().sum(),
            fabric,
            requests,
            statistics,
            managers,
            counters,
        }
    }
}

impl Traffic {
    #[inline]
    fn observe(&mut self, packet: &Packet) {
        let Self { sequencer, requests, listeners } = self;
        sequencer.feed(packet, |packet| listeners.packet(packet, requests));
    }
}

impl Listeners {
    #[inline]
    fn packet(&mut self, packet: &Packet, requests: &mut Requests) {
        self.statistics.packet(packet);
        self.managers.packet(packet);
        self.checks.packet(packet);
        requests.observe(packet, &mut |ending| self.ending(ending));
    }

    #[inline]
    fn ending(&mut self, ending: &Ending) {
        self.statistics.ending(ending);
        self.managers.ending(ending);
        self.checks.ending(ending);
        if let Ending::Answered(answer) = ending
            && let (Some(responder), None) = (answer.responder, answer.failure)
        {
            self.counters.observe(responder, answer, &mut |rise| {
                if answer.is_selected {
                    self.checks.rise(rise, answer);
                }
            });
        }
    }
}
