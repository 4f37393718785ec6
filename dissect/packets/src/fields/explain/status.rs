//! Tells a status from an errno that was printed in its place.

use crate::fields::errno::{self, Errno, Reporter};
use mad_codec::ib::cm::RejectReason;
use mad_codec::layout::{Meaning, Number};
use mad_codec::{Protocol, Status, StatusCode};
use std::fmt::Write;

/// The fields whose value the connection manager reports as an event's status, as it does errnos.
const CM_STATUSES: [&str; 3] = ["cm_rej.reason", "cm_sidr_rep.status", "cm_apr.status"];

/// Text that was given as a status, and that is or may be an errno.
pub struct ErrnoReading {
    /// The errno's number.
    number: u64,
    /// Those who may have printed it.
    reporters: &'static [Reporter],
    /// Whether the field's own reading is a real one too.
    pub is_ambiguous: bool,
    /// A reject reason that a minus sign may have been put before.
    reason: Option<RejectReason>,
}

impl ErrnoReading {
    /// Reads `text` as an errno in place of `field`. `own` is the field's value if it has one with
    /// these digits, and `protocols` are those that the MAD may belong to.
    pub fn of(
        field: &str,
        number: &Number,
        protocols: &[Protocol],
        text: &str,
        own: Option<u64>,
    ) -> Option<Self> {
        let is_cm = CM_STATUSES.contains(&field);
        if !is_cm && !matches!(number.meaning, Meaning::Status) {
            return None;
        }
        let reporters: &[_] = match protocols {
            _ if is_cm => &[Reporter::Cm],
            [Protocol::CommMgt] => &[Reporter::Cm],
            [Protocol::SubnAdm | Protocol::OpaSubnAdm] => &[Reporter::MadTool, Reporter::SaClient],
            [_] => &[Reporter::MadTool],
            _ => &Reporter::ALL,
        };
        let mut reading = Self { number: 0, reporters, is_ambiguous: false, reason: None };
        let Some(signed) = errno::signed(text) else {
            reading.number = Errno::printed(text).filter(|_| own.is_none())?.number.into();
            return Some(reading);
        };
        reading.number = signed.unsigned_abs();
        let errno = Errno::of(signed);
        let is_given_by = |reporter| errno.is_some_and(|errno| errno.meaning(reporter).is_some());
        let is_real = own.is_some_and(|value| is_assigned(number, protocols, value));
        let is_errno = match (signed < 0, is_cm) {
            (_, true) if is_real => signed < 0 && is_given_by(Reporter::Cm),
            // The tools print a MAD's status in hex, and only they print an errno with no sign.
            (false, false) if is_real => {
                text.trim().parse::<u16>().is_ok() && is_given_by(Reporter::MadTool)
            }
            (false, _) => errno.is_some(),
            (true, _) => true,
        };
        // A MAD's status is never negative, but programs do negate a reject's reason.
        reading.is_ambiguous = is_real && (is_cm || signed >= 0);
        let is_kernels = is_given_by(Reporter::SaClient) || is_given_by(Reporter::Cm);
        if signed < 0 && !is_cm && !is_kernels && reporters.contains(&Reporter::Cm) {
            let reason = u16::try_from(reading.number).ok().map(RejectReason::from);
            reading.reason = reason.filter(|reason| reason.name().is_some());
        }
        is_errno.then_some(reading)
    }

    /// Reads `text` as an errno, whoever printed it.
    pub fn alone(text: &str) -> Option<Self> {
        let named = || Errno::printed(text).map(|errno| errno.number.into());
        let number = errno::signed(text).map(i64::unsigned_abs).or_else(named)?;
        Some(Self { number, reporters: &Reporter::ALL, is_ambiguous: false, reason: None })
    }

    /// Appends whole lines, which follow the field's own reading if it is ambiguous.
    pub fn push_to(&self, out: &mut String) {
        if self.is_ambiguous && self.reporters == [Reporter::Cm] {
            out.push_str("That holds if the event was a reject. Otherwise it is ");
        } else if self.is_ambiguous {
            out.push_str("That holds if a response came. If a call failed, it is ");
        }
        match i64::try_from(self.number).ok().and_then(Errno::of) {
            None => _ = writeln!(out, "errno {}: no meaning is known for it", self.number),
            Some(errno) => {
                let has_meaning = |&reporter: &Reporter| errno.meaning(reporter).is_some();
                let is_expected = self.reporters.iter().any(has_meaning);
                _ = writeln!(out, "{errno}:");
                for &reporter in if is_expected { self.reporters } else { &Reporter::ALL } {
                    if let Some(meaning) = errno.meaning(reporter) {
                        _ = writeln!(out, "  from {}: {meaning}", reporter.name());
                    }
                }
            }
        }
        if let Some(reason) = self.reason {
            _ = writeln!(
                out,
                "If a connection was rejected, it is reason {}: {reason}",
                self.number
            );
        }
    }
}

/// Whether a sender that follows the standard could give this value.
fn is_assigned(number: &Number, protocols: &[Protocol], value: u64) -> bool {
    if !matches!(number.meaning, Meaning::Status) {
        return number.name(value).is_some();
    }
    let status = Status(value as u16);
    let [class_code, common] = status.0.to_be_bytes();
    // Busy, redirect and a code each say what became of the request, so they do not come together.
    let is_code = !matches!(status.code(), StatusCode::Other(_))
        && Status::from(status.code()) == Status(common.into());
    let names_class_code = |&protocol: &Protocol| {
        let words = Status(u16::from_be_bytes([class_code, 0]));
        words.in_words(Some(protocol)).to_string() != words.in_words(None).to_string()
    };
    (is_code || [Status::BUSY, Status::REDIRECT].contains(&Status(common.into())))
        && (class_code == 0 || protocols.iter().any(names_class_code))
}
