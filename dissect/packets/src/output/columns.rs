//! Chosen fields as columns: tshark's `-T fields`, and CSV.

mod cell;

use super::Format;
use super::line::Clock;
use crate::fields::{Datum, Packet, Selector, TimeForm, text};
use crate::{Buffer, MAX_FRAME_LEN};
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

    fn reads_tracked(&self) -> bool {
        self.fields.iter().any(|(_, selector)| selector.reads_tracked())
    }

    fn push(&self, packet: &Packet, out: &mut Buffer) {
        let Self { fields, dialect } = self;
        let is_protected = dialect.spreadsheet || dialect.quote.is_some();
        for (index, (name, selector)) in fields.iter().enumerate() {
            if index > 0 {
                match dialect.separator.as_bytes() {
                    &[byte] => out.push_cell(&[byte], 1),
                    _ => out.push_str(&dialect.separator),
                }
            }
            match selector.only_number() {
                _ if is_protected => self.push_protected(packet, name, selector, out),
                None => _ = self.push_values(packet, name, selector, out),
                Some(only) if selector.is_in_scope(packet) => {
                    if let Some(value) = only.read(packet) {
                        text::push_number(out, only.number(), value);
                    }
                }
                Some(_) => {}
            }
        }
        out.push('\n');
    }
}

impl Columns {
    #[inline(never)]
    fn push_protected(&self, packet: &Packet, name: &str, selector: &Selector, out: &mut Buffer) {
        let write = |out: &mut Buffer| self.push_values(packet, name, selector, out);
        match packet.reassembled() {
            Some(it) if it.bytes().len() > MAX_FRAME_LEN => self.dialect.push_long_cell(out, write),
            _ => self.dialect.push_cell(out, write),
        }
    }

    /// Says whether the values are free text.
    #[inline(never)]
    fn push_values(
        &self,
        packet: &Packet,
        name: &str,
        selector: &Selector,
        out: &mut Buffer,
    ) -> bool {
        let only = match self.dialect.occurrence {
            Occurrence::All => None,
            Occurrence::First => Some(1),
            Occurrence::Last => Some(selector.count(packet)),
        };
        let (mut count, mut is_free_text) = (0, false);
        selector.for_each(
            packet,
            #[inline(always)]
            |value| {
                count += 1;
                match only {
                    Some(only) if only != count => return,
                    None if count > 1 => {
                        out.pass_on();
                        out.push_str(&self.dialect.aggregator);
                    }
                    _ => {}
                }
                is_free_text = value.is_free_text();
                match value {
                    Datum::Number(number, value) => text::push_number(out, number, value),
                    _ => self.push_other(packet, name, selector, value, out),
                }
            },
        );
        is_free_text
    }

    #[inline(never)]
    fn push_other(
        &self,
        packet: &Packet,
        name: &str,
        selector: &Selector,
        value: Datum,
        out: &mut Buffer,
    ) {
        match value {
            Datum::Layer => out.push_str(name),
            Datum::Time(nanos) => match selector.time_form() {
                Some(TimeForm::Line) => self.dialect.clock.push(packet, out),
                Some(TimeForm::LocalDate) => push_date(nanos, &LOCAL_ZONE, out),
                Some(TimeForm::UtcDate) => push_date(nanos, &TimeZone::UTC, out),
                _ => value.push_to(out),
            },
            _ if value.is_free_text() => text::escaped(out, |out| value.push_to(out)),
            _ => value.push_to(out),
        }
    }
}

static LOCAL_ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// In tshark's form, such as `Jan  5, 2026 12:00:00.000000000 CET`.
fn push_date(nanos: i64, zone: &TimeZone, out: &mut Buffer) {
    // Every 64-bit count of nanoseconds is within the library's range of years.
    let instant = jiff::Timestamp::from_nanosecond(nanos.into()).unwrap_or_default();
    _ = write!(out, "{}", instant.to_zoned(zone.clone()).strftime("%b %e, %Y %H:%M:%S%.9f %Z"));
}
