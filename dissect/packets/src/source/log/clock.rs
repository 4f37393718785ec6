//! Reads the times of a log. Most lack a year and a zone, or count from the host's start.

use compact_str::CompactString;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Zoned};

use super::scan;
use crate::Timestamp;
use crate::frame::NANOS_PER_SECOND;
use crate::source::nanoseconds;

pub(super) const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Seconds below this count from the host's start. It is the year 2001.
const MIN_EPOCH_NANOS: i64 = 1_000_000_000 * NANOS_PER_SECOND;

/// The time of a line.
#[derive(Clone, Default)]
pub(super) struct Stamp {
    /// From 1.
    pub line: u64,
    /// As the log has it, or empty if the line has no time and takes that of the one before.
    pub text: CompactString,
    pub time: Timestamp,
    /// Whether the log gives the year too.
    pub has_date: bool,
}

/// Gives times with no year the latest one that is not in the future, and the local zone. So they
/// fall into place among the frames of a capture from the same host.
pub(super) struct Clock {
    zone: TimeZone,
    tomorrow: Date,
    latest: Timestamp,
    /// The latest hour that was read, and when it began.
    hour: Option<(DateTime, i64)>,
    /// OpenSM's latest time without its microseconds, and when that second began.
    second: (String, i64),
}

impl Clock {
    pub fn new() -> Self {
        let now = Zoned::now();
        let tomorrow = now.date().tomorrow().unwrap_or(now.date());
        Self {
            zone: now.time_zone().clone(),
            tomorrow,
            latest: Timestamp::default(),
            hour: None,
            second: Default::default(),
        }
    }

    pub fn stamp(&mut self, line: u64, text: &str) -> Stamp {
        let Some((nanos, has_date)) = self.read(text) else {
            return Stamp { line, time: self.latest, ..Stamp::default() };
        };
        self.latest = Timestamp(nanos.max(0));
        Stamp { line, text: text.into(), time: self.latest, has_date }
    }

    fn read(&mut self, text: &str) -> Option<(i64, bool)> {
        if text.starts_with(char::is_alphabetic) {
            return self.opensms(text).or_else(|| self.month_first(text));
        }
        if let Some(nanos) = nanoseconds(text) {
            return Some((nanos, nanos >= MIN_EPOCH_NANOS));
        }
        let text = text.replace(" UTC", "Z");
        let instant = text.parse().ok().or_else(|| {
            // The name of any other zone is ambiguous, and journalctl prints the local one.
            let local: DateTime = text.trim_end_matches(char::is_alphabetic).trim().parse().ok()?;
            self.zone.to_timestamp(local).ok()
        })?;
        Some((instant.as_nanosecond().try_into().ok()?, true))
    }

    /// `Jan 02 03:04:05 000100`. Many lines in a row share their second.
    fn opensms(&mut self, text: &str) -> Option<(i64, bool)> {
        let (second, micros) = text.split_at_checked(text.len().checked_sub(" 000100".len())?)?;
        let micros = scan::digits(micros.strip_prefix(' ')?, 10)? as i64;
        if self.second.0 != second {
            self.second = (second.into(), self.month_first(second)?.0);
        }
        Some((self.second.1.checked_add(micros * 1000)?, false))
    }

    /// `Jan  2 03:04:05`, and then a fraction or dmesg's year.
    fn month_first(&mut self, text: &str) -> Option<(i64, bool)> {
        let mut words = text.split_ascii_whitespace();
        let name = words.next()?;
        let month = MONTHS.iter().position(|&month| month == name)? as i8 + 1;
        let day = words.next()?.parse().ok()?;
        let mut parts = words.next()?.split([':', '.', ',']);
        let mut part = || parts.next()?.parse::<i8>().ok().filter(|it| (0..=60).contains(it));
        let (hour, minute, second) = (part()?, part()?, part()?);
        let year = words.next().map(str::parse).transpose().ok()?;
        let fraction = parts.next().unwrap_or("0");
        let scale = 10i64.pow(9u32.checked_sub(fraction.len() as u32)?);
        let seconds = 60 * i64::from(minute) + i64::from(second);
        let within = seconds * NANOS_PER_SECOND + scan::digits(fraction, 10)? as i64 * scale;
        Some((self.start_of(year, month, day, hour)?.checked_add(within)?, year.is_some()))
    }

    fn start_of(&mut self, year: Option<i16>, month: i8, day: i8, hour: i8) -> Option<i64> {
        if let Some((known, start)) = self.hour
            && (known.month(), known.day(), known.hour()) == (month, day, hour)
            && year.is_none_or(|year| year == known.year())
        {
            return Some(start);
        }
        let date = |year| Date::new(year, month, day).ok();
        let date = match (year, self.hour) {
            (Some(year), _) => date(year),
            (None, None) => {
                let years = (self.tomorrow.year() - 8..=self.tomorrow.year()).rev();
                years.filter_map(date).find(|&date| date <= self.tomorrow)
            }
            // A month that goes far back is in the next year, and so may be 29 February.
            (None, Some((known, _))) => {
                let earliest = known.date().saturating_sub(SignedDuration::from_hours(180 * 24));
                (known.year()..=known.year() + 8).filter_map(date).find(|&date| date > earliest)
            }
        }?;
        let local = date.to_datetime(jiff::civil::Time::new(hour, 0, 0, 0).ok()?);
        let start = self.zone.to_timestamp(local).ok()?.as_nanosecond().try_into().ok()?;
        self.hour = Some((local, start));
        Some(start)
    }
}
