//! The findings that a report has room for, and each cause with its effects.

use foldhash::HashMap;
use mad_dissect::source::Origins;
use serde::Serialize;

use super::{LONG_LIST, Options, cap, is_recorded};
use crate::documents::times::Times;
use crate::{Finding, Place, words};

#[derive(Serialize)]
pub(super) struct Findings {
    findings: Vec<Finding>,
    findings_left_out: usize,
    /// How many of those left out follow from each cause, by its ID.
    #[serde(skip)]
    effects_left_out: HashMap<usize, usize>,
    /// Of each finding.
    #[serde(skip)]
    wordings: Vec<Wording>,
}

/// The parts of a finding that people get in another form than JSON has.
pub(super) struct Wording {
    /// When it first happened.
    pub time: Option<String>,
    /// A line for each target or, where those are the ends of links, for each link.
    pub targets: Vec<String>,
    pub targets_left_out: usize,
    /// The same in one line, as an effect has them.
    pub brief: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub finding: &'a Finding,
    pub wording: &'a Wording,
}

/// A finding that has no cause, and those that follow from it.
pub(super) struct Family<'a> {
    pub cause: Entry<'a>,
    pub effects: Vec<Entry<'a>>,
    pub effects_left_out: usize,
}

impl Findings {
    /// Effects get only the room that all the causes leave.
    pub fn new(mut findings: Vec<Finding>, options: &Options, origins: &Origins) -> Self {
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
        let mut times = Times::new(&options.clock, options.start);
        let mut wordings = Vec::new();
        for finding in &mut findings {
            wordings.push(Wording::new(finding, &mut times, options.limit, origins));
            finding.targets_left_out = cap(&mut finding.targets, options.limit);
        }
        Self { findings_left_out: total - findings.len(), findings, effects_left_out, wordings }
    }

    pub fn families(&self) -> Vec<Family<'_>> {
        let mut families: Vec<Family> = Vec::new();
        for (finding, wording) in self.findings.iter().zip(&self.wordings) {
            let entry = Entry { finding, wording };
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

impl Wording {
    fn new(finding: &Finding, times: &mut Times, limit: usize, origins: &Origins) -> Self {
        let rows: Vec<_> = finding.targets.chunk_by(are_one_link).collect();
        let brief = match rows[..] {
            [] => None,
            [only] => Some(only[0].line(origins)),
            _ => {
                let names =
                    rows.iter().map(|row| Vec::from_iter(row.iter().map(name)).join(" to "));
                let names = words::list(names, limit.max(1));
                Some(format!("{names}; first at frame {}", origins.cite(finding.frames.first())))
            }
        };
        Self {
            time: finding.time.filter(|&time| is_recorded(time)).map(|time| times.phrase(time)),
            targets: rows.iter().take(limit).map(|row| row[0].line(origins)).collect(),
            targets_left_out: rows.len().saturating_sub(limit),
            brief,
        }
    }
}

/// Whether each names the other and both then say the same, as [`Finding::of_links`] has them do.
fn are_one_link(near: &Place, far: &Place) -> bool {
    fn rest<'a>(place: &'a Place, peer: &Place) -> Option<&'a str> {
        place.note.as_ref()?.strip_prefix("to ")?.strip_prefix(&name(peer))
    }
    rest(near, far).is_some_and(|said| Some(said) == rest(far, near))
}

fn name(place: &Place) -> String {
    let who = place.who.name.as_ref().or(place.who.address.as_ref());
    let port = place.port.map(|port| format!(" port {port}")).unwrap_or_default();
    format!("{}{port}", who.map_or("others", String::as_str))
}
