//! Reads a date and time in the forms that tshark takes and prints.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

/// Nanoseconds since 1970. A time that names no zone is in the `local` one.
pub(super) fn nanoseconds(text: &str, local: &TimeZone) -> Option<i128> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Some(instant.as_nanosecond());
    }
    let (time, abbreviation) = match civil(&text) {
        Some(time) => (time, None),
        None => text.rsplit_once(' ').and_then(|(time, zone)| Some((civil(time)?, Some(zone))))?,
    };
    let zone = if abbreviation == Some("UTC") { &TimeZone::UTC } else { local };
    // When the clocks go back a time comes twice, and only the abbreviation tells which is meant.
    let either = || zone.to_ambiguous_timestamp(time);
    let mut instants = [either().compatible(), either().later()].into_iter().flatten();
    let is_meant = |it: &Timestamp| {
        abbreviation.is_none_or(|name| zone.to_offset_info(*it).abbreviation() == name)
    };
    instants.find(is_meant).map(Timestamp::as_nanosecond)
}

fn civil(text: &str) -> Option<DateTime> {
    text.parse().or_else(|_| DateTime::strptime("%b %d, %Y %H:%M:%S%.f", text)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds are those of `date -d TEXT +%s`.
    #[test]
    fn a_date_is_local_unless_it_names_a_zone() {
        let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let seconds = |text| nanoseconds(text, &berlin).map(|nanos| nanos as f64 / 1e9);
        for text in [
            "2026-01-05 12:00:00",
            "2026-01-05T12:00",
            "2026-01-05T11:00:00Z",
            "2026-01-05 13:00:00+02:00",
            "2026-01-05 11:00:00 UTC",
            "Jan 5, 2026 12:00:00",
            "Jan  5, 2026 12:00:00.000000000 CET",
            "Jan  5, 2026 11:00:00 UTC",
        ] {
            assert_eq!(seconds(text), Some(1767610800.0), "{text}");
        }
        assert_eq!(seconds("2026-01-05"), Some(1767567600.0));
        assert_eq!(seconds("Oct 25, 2026 02:30:00 CEST"), Some(1792888200.0));
        assert_eq!(seconds("Oct 25, 2026 02:30:00 CET"), Some(1792891800.0));
        for text in ["Jan 5, 2026 12:00:00 EST", "Jan 5, 2026", "2026-02-30", "noon", ""] {
            assert_eq!(seconds(text), None, "{text}");
        }
    }
}
