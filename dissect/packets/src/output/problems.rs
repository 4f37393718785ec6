//! What `check` prints.

use std::fmt::Write;

use crate::Severity;
use crate::fields::Packet;
use crate::fields::problems::{Checksum, Problem};
use crate::fields::text::count;
use crate::link::Verdict;
use crate::output::{FAILURE, WARNING, styled};

#[derive(Clone, Copy)]
pub enum Form {
    Text { color: bool },
    Json,
}

/// What was checked, and what came of it.
#[derive(Default)]
pub struct Totals {
    frames: u64,
    mads: u64,
    verified_crcs: u64,
    absent_crcs: u64,
    faults: u64,
    warnings: u64,
}

impl Totals {
    pub fn count_packet(&mut self, packet: &Packet, checksums: &[Option<Checksum>]) {
        self.frames += 1;
        self.mads += u64::from(packet.mad.is_some());
        for checksum in checksums.iter().flatten() {
            match checksum.verdict() {
                Verdict::Absent => self.absent_crcs += 1,
                Verdict::Correct | Verdict::Wrong => self.verified_crcs += 1,
            }
        }
    }

    pub fn count_problem(&mut self, severity: Severity) {
        self.faults += u64::from(severity == Severity::Error);
        self.warnings += u64::from(severity == Severity::Warning);
    }

    pub fn merge(&mut self, other: &Self) {
        self.frames += other.frames;
        self.mads += other.mads;
        self.verified_crcs += other.verified_crcs;
        self.absent_crcs += other.absent_crcs;
        self.faults += other.faults;
        self.warnings += other.warnings;
    }

    pub fn has_faults(&self) -> bool {
        self.faults > 0
    }
}

impl Form {
    pub fn push_problem(self, frame: u64, problem: Problem, out: &mut String) {
        let Problem { severity, rule, reason } = problem;
        let Self::Text { color } = self else {
            let object = serde_json::json!({ "frame": frame, "severity": problem.severity_name(), "rule": rule, "reason": reason });
            _ = writeln!(out, "{object}");
            return;
        };
        let style = match severity {
            Severity::Error => Some(FAILURE),
            Severity::Warning => Some(WARNING),
            Severity::Note => None,
        };
        _ = write!(out, "frame {frame}: ");
        styled(out, style.filter(|_| color), |out| out.push_str(problem.severity_name()));
        _ = writeln!(out, ": {reason}");
    }

    pub fn push_totals(self, totals: &Totals, out: &mut String) {
        if matches!(self, Self::Json) {
            return;
        }
        out.push_str(&if totals.has_faults() {
            count(totals.faults, "fault")
        } else {
            "No faults".into()
        });
        if totals.warnings > 0 {
            _ = write!(out, " and {}", count(totals.warnings, "warning"));
        }
        let (frames, mads, crcs) = (
            count(totals.frames, "frame"),
            count(totals.mads, "MAD"),
            count(totals.verified_crcs, "CRC"),
        );
        _ = write!(out, " in {frames}. Checked {mads} and {crcs}");
        if totals.absent_crcs > 0 {
            _ = write!(out, "; the capture tool left {} zero", count(totals.absent_crcs, "CRC"));
        }
        out.push_str(".\n");
    }
}
