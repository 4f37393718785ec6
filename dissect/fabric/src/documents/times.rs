//! Times in a document, in the forms that the listing has.

use jiff::Zoned;
use mad_dissect::Timestamp;
use mad_dissect::fields::text::Seconds;
use mad_dissect::output::line::Clock;

const DECIMALS: usize = 6;

/// Writes the times of one document, in the order in which it has them.
pub(super) struct Times<'a> {
    clock: &'a Clock,
    start: Timestamp,
    previous: Timestamp,
}

impl<'a> Times<'a> {
    /// `start` is the time of the capture's first frame.
    pub fn new(clock: &'a Clock, start: Timestamp) -> Self {
        Self { clock, start, previous: start }
    }

    /// For a column. A difference counts from the time that was written before.
    pub fn cell(&mut self, time: Timestamp) -> String {
        let previous = std::mem::replace(&mut self.previous, time);
        let since = match self.clock {
            Clock::Relative => self.start,
            Clock::Delta | Clock::SinceShown => previous,
            Clock::Epoch => Timestamp(0),
            Clock::Wall(zone, format) => return zoned(time, zone).strftime(format).to_string(),
        };
        format!("{:.DECIMALS$}", Seconds(time.0.saturating_sub(since.0)))
    }

    /// For a sentence, in which a number needs its unit.
    pub fn phrase(&mut self, time: Timestamp) -> String {
        let unit = if matches!(self.clock, Clock::Wall(..)) { "" } else { " s" };
        self.cell(time) + unit
    }

    /// When the capture starts, with the zone that the other times leave out.
    pub fn start(&self) -> Option<String> {
        let Clock::Wall(zone, _) = self.clock else { return None };
        Some(zoned(self.start, zone).strftime("%Y-%m-%d %H:%M:%S %Z").to_string())
    }
}

fn zoned(time: Timestamp, zone: &jiff::tz::TimeZone) -> Zoned {
    // Every 64-bit count of nanoseconds is within the library's range of years.
    jiff::Timestamp::from_nanosecond(time.0.into()).unwrap_or_default().to_zoned(zone.clone())
}
