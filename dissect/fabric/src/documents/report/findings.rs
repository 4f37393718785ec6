//! The findings that a report has room for, and each cause with its effects.

use foldhash::HashMap;
use serde::Serialize;

use super::{LONG_LIST, Options, cap};
use crate::documents::times::Times;
use crate::{Finding, Place, words};

#[derive(Serialize)]
pub(super) struct Findings {
    findings: Vec<Finding>,
    findings_left_out: usize,
    /// How many of those left out follow from each cause, by its ID.
    #[serde(skip)]
    effects_left_out: HashMap<usize, usize>,
    /// Of each finding, as people read it.
    #[serde(skip)]
    times: Vec<Option<String>>,
}

/// A finding, and when it first happened.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub finding: &'a Finding,
    pub time: Option<&'a str>,
}

/// A finding that has no cause, and those that follow from it.
pub(super) struct Family<'a> {
    pub cause: Entry<'a>,
    pub effects: Vec<Entry<'a>>,
    pub effects_left_out: usize,
}

impl Findings {
    /// Effects get only the room that all the causes leave.
    pub fn new(mut findings: Vec<Finding>, options: &Options) -> Self {
        let (total, room) = (findings.len(), options.limit.saturating_mul(LONG_LIST));
        let causes = findings.iter().filter(|it| it.caused_by.is_none()).count().min(room);
        let (mut room_for_causes, mut room_for_effects) = (causes, room - causes);
        let mut effects_left_out = HashMap::default();
        findings.retain(|finding| {
            let room = match finding.caused_by {
                None => &mut room_for_causes,
                Some(_) => &mut room_for_effects,
            };
            let fits = *room > 0;
            *room -= usize::from(fits);
            if let Some(cause) = finding.caused_by.filter(|_| !fits) {
                *effects_left_out.entry(cause).or_default() += 1;
            }
            fits
        });
        let mut clock = Times::new(&options.clock, options.start);
        let mut times = Vec::new();
        for finding in &mut findings {
            finding.targets_left_out = cap(&mut finding.targets, options.limit);
            let time = finding.time.filter(|&time| super::is_recorded(time, options));
            times.push(time.map(|time| clock.phrase(time)));
        }
        Self { findings_left_out: total - findings.len(), findings, effects_left_out, times }
    }

    pub fn families(&self) -> Vec<Family<'_>> {
        let mut families: Vec<Family> = Vec::new();
        for (finding, time) in self.findings.iter().zip(&self.times) {
            let entry = Entry { finding, time: time.as_deref() };
            match families.last_mut().filter(|_| finding.caused_by.is_some()) {
                Some(family) => family.effects.push(entry),
                None => families.push(Family {
                    cause: entry,
                    effects: Vec::new(),
                    effects_left_out: self.effects_left_out.get(&finding.id).copied().unwrap_or(0),
                }),
            }
        }
        families
    }

    /// How many were left out, and are not counted beneath a cause that is shown.
    pub fn others_left_out(&self) -> usize {
        let beneath = self.findings.iter().filter_map(|it| self.effects_left_out.get(&it.id));
        self.findings_left_out - beneath.sum::<usize>()
    }
}

impl Entry<'_> {
    /// All targets in one line, as an effect has them.
    pub fn targets_in_brief(self) -> Option<String> {
        let Finding { targets, targets_left_out, frames, .. } = self.finding;
        match (&targets[..], *targets_left_out) {
            ([], _) => None,
            ([only], 0) => Some(only.to_string()),
            (_, more) => {
                let names = words::list(targets.iter().map(name), usize::MAX);
                let more = if more > 0 { format!(" and {more} more") } else { String::new() };
                Some(format!("{names}{more}; first at frame {}", frames.first()))
            }
        }
    }
}

fn name(place: &Place) -> String {
    let who = place.who.name.as_ref().or(place.who.address.as_ref());
    let port = place.port.map(|port| format!(" port {port}")).unwrap_or_default();
    format!("{}{port}", who.map_or("others", String::as_str))
}
