//! The summary line, in columns.

use super::{FAILURE, styled};
use crate::Buffer;
use crate::fields::text::{self, Seconds, push_spaces};
use crate::fields::{Packet, summary};
use crate::{Aspect, Timestamp};
use jiff::tz::TimeZone;
use std::fmt::Write;

const NUMBER_WIDTH: u32 = 5;
const ENDS_WIDTH: usize = 21;
const OPERATION_WIDTH: usize = 32;
const DECIMALS: usize = 6;
/// As wide as a time in seconds.
const NO_TIME: &str = "       -";

/// How the time column is shown.
#[derive(Debug, Clone, Default)]
pub enum Clock {
    /// Seconds since the first frame.
    #[default]
    Relative,
    /// Seconds since the frame before.
    Delta,
    /// Seconds since the packet that was shown before.
    SinceShown,
    /// Seconds since 1970.
    Epoch,
    /// The time in a zone, in this `strftime` format.
    Wall(TimeZone, &'static str),
}

/// The options of the summary line.
#[derive(Clone, Default)]
pub struct Line {
    /// How the time is shown.
    pub clock: Clock,
    /// Shows keys, which are otherwise hidden.
    pub show_keys: bool,
}

impl Line {
    /// Appends the line, without its end.
    pub fn push(&self, packet: &Packet, color: bool, out: &mut Buffer) {
        styled(out, (color && summary::is_failure(packet)).then_some(FAILURE), |out| {
            if let Some(file) = packet.file {
                text::escaped(out, |out| out.extend([file, ":"]));
            }
            let number = packet.frame.number;
            if number < 10u64.pow(NUMBER_WIDTH - 1) {
                push_spaces(out, (NUMBER_WIDTH - 1 - number.max(1).ilog10()) as usize);
            }
            text::push_decimal(out, number);
            out.push_str("  ");
            self.push_time(packet, out);
            out.push_str("  ");
            column(out, ENDS_WIDTH, |out| summary::push_ends(packet, out));
            column(out, OPERATION_WIDTH, |out| summary::push_operation(packet, out));
            summary::push_details(packet, self.show_keys, out);
            out.trim_end();
        });
    }

    /// Appends the time column alone.
    #[inline]
    pub fn push_time(&self, packet: &Packet, out: &mut Buffer) {
        self.clock.push(packet, out);
    }
}

impl Clock {
    /// Appends the time of a packet.
    #[inline]
    pub(super) fn push(&self, packet: &Packet, out: &mut Buffer) {
        let Some(Timestamp(time)) = packet.frame.observed_time() else {
            return out.push_str(NO_TIME);
        };
        let has_date = packet.frame.evidence.observed(Aspect::Date);
        let since = match self {
            Clock::Relative => packet.tracked.first_time.0,
            Clock::Delta => packet.tracked.previous_time.0,
            Clock::SinceShown => packet.previous_shown.map_or(time, |shown| shown.0),
            Clock::Epoch if has_date => 0,
            Clock::Epoch => return out.push_str(NO_TIME),
            Clock::Wall(..) if !has_date && packet.link.is_logged() => {
                let time = packet.logged().map_or(NO_TIME, |entry| entry.time);
                return text::escaped(out, |out| out.push_str(time));
            }
            Clock::Wall(zone, format) => {
                // Every 64-bit count of nanoseconds is within the library's range of years.
                let instant = jiff::Timestamp::from_nanosecond(time.into()).unwrap_or_default();
                // A time of day is shown as it was pasted.
                let (zone, format) =
                    if has_date { (zone, *format) } else { (&TimeZone::UTC, "%T%.6f") };
                _ = write!(out, "{}", zone.to_datetime(instant).strftime(format));
                return;
            }
        };
        Seconds(time.saturating_sub(since)).push_to(out, DECIMALS);
    }
}

#[inline(always)]
fn column(out: &mut Buffer, width: usize, write: impl FnOnce(&mut Buffer)) {
    let start = out.len();
    write(out);
    push_spaces(out, width.saturating_sub(out.width_since(start)) + 2);
}
