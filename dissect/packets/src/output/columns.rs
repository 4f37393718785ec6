//! Chosen fields as columns: tshark's `-T fields`, and CSV.

use super::Format;
use super::line::Clock;
use crate::fields::{Datum, Packet, Selector, TimeForm, text};
use jiff::tz::TimeZone;
use std::fmt::Write;
use std::sync::LazyLock;

/// Which values of a repeated field are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occurrence {
    /// Only the first.
    First,
    /// Only the last.
    Last,
    /// All of them, with the aggregator between.
    All,
}

/// tshark's `-E` options.
#[derive(Debug, Clone)]
pub struct Dialect {
    /// Whether a line of field names comes first.
    pub header: bool,
    /// What stands between columns.
    pub separator: String,
    /// The quote around every value, if any.
    pub quote: Option<char>,
    /// Which values of a repeated field are shown.
    pub occurrence: Occurrence,
    /// What stands between those values.
    pub aggregator: String,
    /// Quotes what needs it, and keeps a spreadsheet from running text as a formula.
    pub spreadsheet: bool,
    /// The form of tshark's time column.
    pub clock: Clock,
}

impl Dialect {
    /// The defaults of `-T fields`.
    pub fn fields() -> Self {
        let (separator, aggregator) = ("\t".into(), ",".into());
        Self {
            header: false,
            separator,
            quote: None,
            occurrence: Occurrence::All,
            aggregator,
            spreadsheet: false,
            clock: Clock::Relative,
        }
    }

    /// The defaults of `-T csv`.
    pub fn csv() -> Self {
        // A spreadsheet would read `1,2` as one number.
        Self {
            header: true,
            separator: ",".into(),
            aggregator: " ".into(),
            spreadsheet: true,
            ..Self::fields()
        }
    }

    /// Quotes the cell that starts at `start` and ends `out`, and keeps it from being a formula.
    pub fn protect(&self, start: usize, is_free_text: bool, out: &mut String) {
        let Dialect { separator, quote, spreadsheet, .. } = self;
        if *spreadsheet
            && is_free_text
            && out[start..].trim_start().starts_with(['=', '+', '-', '@'])
        {
            out.insert(start, '\'');
        }
        // Spreadsheets also split at semicolons, which would let a formula start within a cell.
        let is_ambiguous =
            out[start..].contains(['"', ',', ';']) || out[start..].contains(separator.as_str());
        if let Some(quote) = quote.or(is_ambiguous.then_some('"')) {
            let cell = out.split_off(start);
            out.push(quote);
            out.extend(cell.chars().flat_map(|character| {
                std::iter::repeat_n(character, 1 + usize::from(character == quote))
            }));
            out.push(quote);
        }
    }
}

/// A row of chosen fields for each packet.
pub struct Columns {
    /// The name and the field of each column.
    pub fields: Vec<(String, Selector)>,
    /// How they are written.
    pub dialect: Dialect,
}

impl Format for Columns {
    fn heading(&self) -> String {
        let names: Vec<_> = self.fields.iter().map(|(name, _)| name.as_str()).collect();
        if self.dialect.header { names.join(&self.dialect.separator) + "\n" } else { String::new() }
    }

    fn reads_previous_shown(&self) -> bool {
        self.fields.iter().any(|(_, selector)| match selector.time_form() {
            Some(TimeForm::Line) => matches!(self.dialect.clock, Clock::SinceShown),
            form => form == Some(TimeForm::SinceShown),
        })
    }

    fn push(&self, packet: &Packet, out: &mut String) {
        for (index, (name, selector)) in self.fields.iter().enumerate() {
            if index > 0 {
                out.push_str(&self.dialect.separator);
            }
            let start = out.len();
            let is_free_text = self.push_values(packet, name, selector, out);
            if out.len() > start && (self.dialect.spreadsheet || self.dialect.quote.is_some()) {
                self.dialect.protect(start, is_free_text, out);
            }
        }
        out.push('\n');
    }
}

impl Columns {
    /// Says whether the values are free text.
    #[inline]
    fn push_values(
        &self,
        packet: &Packet,
        name: &str,
        selector: &Selector,
        out: &mut String,
    ) -> bool {
        let (start, mut is_first, mut is_free_text) = (out.len(), true, false);
        selector.for_each(packet, &mut |value| {
            match self.dialect.occurrence {
                _ if is_first => is_first = false,
                Occurrence::First => return,
                Occurrence::Last => out.truncate(start),
                Occurrence::All => out.push_str(&self.dialect.aggregator),
            }
            is_free_text = value.is_free_text();
            match value {
                Datum::Layer => out.push_str(name),
                Datum::Time(nanos) => match selector.time_form() {
                    Some(TimeForm::Line) => self.dialect.clock.push(packet, out),
                    Some(TimeForm::LocalDate) => push_date(nanos, &LOCAL_ZONE, out),
                    Some(TimeForm::UtcDate) => push_date(nanos, &TimeZone::UTC, out),
                    _ => value.push_to(out),
                },
                _ if is_free_text => text::escaped(out, |out| value.push_to(out)),
                _ => value.push_to(out),
            }
        });
        is_free_text
    }
}

static LOCAL_ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// In tshark's form, such as `Jan  5, 2026 12:00:00.000000000 CET`.
fn push_date(nanos: i64, zone: &TimeZone, out: &mut String) {
    // Every 64-bit count of nanoseconds is within the library's range of years.
    let instant = jiff::Timestamp::from_nanosecond(nanos.into()).unwrap_or_default();
    _ = write!(out, "{}", instant.to_zoned(zone.clone()).strftime("%b %e, %Y %H:%M:%S%.9f %Z"));
}
