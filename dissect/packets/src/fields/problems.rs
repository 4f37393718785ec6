//! What is wrong with a packet. The tree, JSON and `check` all take it from here.

mod checksums;
mod rules;

pub(super) use checksums::CRC;
pub use checksums::Checksum;

use super::group::group;
use super::summary::part;
use super::{Fields, Packet};
use crate::Buffer;
use crate::Severity;
use std::fmt::{self, Write};

group! {
    PROBLEMS = "problems" as list, emit, "What is wrong with the packet.";
    SEVERITY = text("severity", "fault, warning or note.");
    RULE = text("rule", "The name of the rule that the packet breaks.");
    REASON = text("reason", "The problem, in words.");
}

/// One thing that is wrong with a packet.
#[derive(Debug, Clone, Copy)]
pub struct Problem<'a> {
    /// How much it matters.
    pub severity: Severity,
    /// A name for scripts, from the table in `docs/report.md`.
    pub rule: &'static str,
    /// The problem, in words.
    pub reason: fmt::Arguments<'a>,
}

impl Problem<'_> {
    /// `fault`, `warning` or `note`. An error in a packet is called a fault.
    pub fn severity_name(&self) -> &'static str {
        if self.severity == Severity::Error { "fault" } else { self.severity.name() }
    }
}

/// Takes the problems that the rules find.
struct Found<'a>(&'a mut dyn FnMut(Problem));

impl Found<'_> {
    fn add(&mut self, severity: Severity, rule: &'static str, reason: fmt::Arguments) {
        (self.0)(Problem { severity, rule, reason });
    }

    fn fault(&mut self, rule: &'static str, reason: fmt::Arguments) {
        self.add(Severity::Error, rule, reason);
    }

    fn warning(&mut self, rule: &'static str, reason: fmt::Arguments) {
        self.add(Severity::Warning, rule, reason);
    }
}

/// Visits the problems of a packet whose checksums are [`Checksum::all`].
pub fn for_each(packet: &Packet, checksums: &[Option<Checksum>], visit: &mut dyn FnMut(Problem)) {
    let found = &mut Found(visit);
    damage(packet, found);
    checksums.iter().flatten().for_each(|checksum| checksum.check(found));
    rules::check(packet, found);
}

fn emit(packet: &Packet, out: &mut Fields) {
    for_each(packet, packet.checksums(), &mut |problem| {
        out.next_entry();
        out.text(&SEVERITY, problem.severity_name());
        out.text(&RULE, problem.rule);
        out.written(&REASON, |text| _ = text.write_fmt(problem.reason));
    });
}

/// What keeps part of a packet from being read. It is cheap enough to find for every summary line.
#[inline(always)]
fn damage(packet: &Packet, found: &mut Found) {
    match (&packet.link.damage, &packet.mad) {
        (Some(damage), _) if damage.is_snapped() => {
            found.add(Severity::Note, "snapped", format_args!("{damage}"))
        }
        (Some(damage), _) => found.fault("damaged", format_args!("{damage}")),
        (None, Some(mad)) => {
            if let Err(short) = mad.check_headers() {
                found.fault("damaged", format_args!("{short}"));
            } else if let Err(short) =
                packet.reassembled().map_or_else(|| mad.check_body(), |it| it.check_body())
            {
                // The packet is whole, and its receiver gets the fields that are there.
                found.warning("short_attribute", format_args!("{short}"));
            }
        }
        (None, None) => {}
    }
}

/// Appends the damage to the details of a summary, which begin at `start`.
#[inline]
pub(super) fn summarise(packet: &Packet, start: usize, out: &mut Buffer) {
    let mut push = |problem: Problem| {
        let label = if problem.severity == Severity::Note { "CUT" } else { "DAMAGED" };
        part(out, start, "  ", |out| _ = write!(out, "[{label}: {}]", problem.reason));
    };
    damage(packet, &mut Found(&mut push));
}
