//! Verifies CRCs, protocol rules and the byte-exact round trip, and prints what is wrong.

use std::fmt::Write;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mad_codec::Mad;

use super::{FAILURE, Output, Renderer, WARNING, styled};
use crate::Buffer;
use crate::fields::problems::{self, Checksum, Problem};
use crate::fields::text::{count, escaped};
use crate::link::Verdict;
use crate::source::Origin;
use crate::track::Names;
use crate::{Packet, Severity};

/// How problems are printed.
#[derive(Clone, Copy)]
pub enum Form {
    /// A line for each problem, then the totals.
    Text,
    /// The same in a terminal's colours.
    ColoredText,
    /// An object for each problem.
    Json,
}

/// Prints the problems of every packet.
pub struct Check<W> {
    form: Form,
    /// Every thread adds its batches.
    totals: Arc<Mutex<Totals>>,
    out: W,
}

impl<W: io::Write> Check<W> {
    /// One that has checked nothing yet.
    pub fn new(form: Form, out: W) -> Self {
        Self { form, totals: Arc::default(), out }
    }

    /// Whether any problem so far is an error.
    pub fn has_faults(&self) -> bool {
        lock(&self.totals).faults > 0
    }

    /// Prints the totals, if the form has them.
    pub fn finish(&mut self) -> io::Result<()> {
        if !matches!(self.form, Form::Json) {
            self.out.write_all(lock(&self.totals).sentence().as_bytes())?;
        }
        self.out.flush()
    }
}

impl<W: io::Write + Send> Output for Check<W> {
    fn renderer(&self) -> Option<Renderer> {
        let (form, totals) = (self.form, Arc::clone(&self.totals));
        Some(Box::new(move |batch, text| {
            let mut found = Totals::default();
            batch.for_each_packet(|packet| {
                check(packet, batch.block.origin(packet.frame.number), form, &mut found, text);
            });
            lock(&totals).merge(&found);
        }))
    }

    fn take_text(&mut self, text: &[u8]) -> io::Result<()> {
        self.out.write_all(text)?;
        self.out.flush()
    }
}

fn lock(totals: &Mutex<Totals>) -> MutexGuard<'_, Totals> {
    totals.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts a packet, and words its problems.
fn check(
    packet: &Packet,
    origin: Option<Origin>,
    form: Form,
    totals: &mut Totals,
    out: &mut Buffer,
) {
    let checksums = Checksum::all(packet);
    totals.count_packet(packet, &checksums);
    let mut found = |problem: Problem| {
        totals.faults += u64::from(problem.severity == Severity::Error);
        totals.warnings += u64::from(problem.severity == Severity::Warning);
        form.push_problem(packet, origin, problem, out);
    };
    problems::for_each(packet, &checksums, &mut found);
    // This tests the codec and not the packet, and is too slow for a listing.
    let mut messages = packet.mad.into_iter().chain(packet.reassembled());
    if let Some(mismatch) = messages.find_map(|mad| Mad::verify_round_trip(mad.bytes()).err()) {
        found(Problem {
            severity: Severity::Error,
            rule: "round_trip",
            reason: format_args!(
                "maddump does not encode this MAD as it read it, which is a bug in maddump: {mismatch}"
            ),
        });
    }
}

/// What was checked, and what came of it.
#[derive(Default)]
struct Totals {
    frames: u64,
    mads: u64,
    verified_crcs: u64,
    absent_crcs: u64,
    computed_crcs: u64,
    faults: u64,
    warnings: u64,
}

impl Totals {
    fn count_packet(&mut self, packet: &Packet, checksums: &[Option<Checksum>]) {
        self.frames += 1;
        self.mads += u64::from(packet.mad.is_some());
        for checksum in checksums.iter().flatten() {
            match checksum.verdict() {
                Verdict::Absent => self.absent_crcs += 1,
                Verdict::Computed => self.computed_crcs += 1,
                Verdict::Correct | Verdict::Wrong => self.verified_crcs += 1,
            }
        }
    }

    fn merge(&mut self, other: &Self) {
        self.frames += other.frames;
        self.mads += other.mads;
        self.verified_crcs += other.verified_crcs;
        self.absent_crcs += other.absent_crcs;
        self.computed_crcs += other.computed_crcs;
        self.faults += other.faults;
        self.warnings += other.warnings;
    }

    fn sentence(&self) -> String {
        let mut out =
            if self.faults > 0 { count(self.faults, "fault") } else { "No faults".into() };
        if self.warnings > 0 {
            _ = write!(out, " and {}", count(self.warnings, "warning"));
        }
        let (frames, mads) = (count(self.frames, "frame"), count(self.mads, "MAD"));
        _ = write!(out, " in {frames}. Checked {mads} and {}", count(self.verified_crcs, "CRC"));
        if self.absent_crcs > 0 {
            _ = write!(out, "; the capture tool left {} zero", count(self.absent_crcs, "CRC"));
        }
        if self.computed_crcs > 0 {
            _ = write!(out, "; maddump itself computed {}", count(self.computed_crcs, "CRC"));
        }
        out + ".\n"
    }
}

impl Form {
    fn push_problem(
        self,
        packet: &Packet,
        origin: Option<Origin>,
        problem: Problem,
        out: &mut Buffer,
    ) {
        let Problem { severity, rule, reason } = problem;
        let (frame, Names { source, destination }) = (packet.frame.number, &packet.tracked.names);
        if let Self::Json = self {
            let mut object = serde_json::json!({ "frame": frame, "severity": problem.severity_name(), "rule": rule, "reason": reason });
            if let Some(origin) = origin {
                object["frame_in_file"] = serde_json::json!(origin);
            }
            for (key, name) in [("source_name", source), ("destination_name", destination)] {
                name.as_deref().inspect(|&name| object[key] = name.into());
            }
            _ = writeln!(out, "{}", super::json::printable(object.to_string()));
            return;
        }
        let style = match severity {
            Severity::Error => Some(FAILURE),
            Severity::Warning => Some(WARNING),
            Severity::Note => None,
        };
        match origin {
            Some(origin) => escaped(out, |out| _ = write!(out, "frame {origin}: ")),
            None => _ = write!(out, "frame {frame}: "),
        }
        styled(out, style.filter(|_| matches!(self, Self::ColoredText)), |out| {
            out.push_str(problem.severity_name())
        });
        _ = write!(out, ": {reason}");
        if source.is_some() || destination.is_some() {
            let [source, destination] =
                [source, destination].map(|it| it.as_deref().unwrap_or("?"));
            escaped(out, |out| _ = write!(out, " ({source} → {destination})"));
        }
        out.push('\n');
    }
}
