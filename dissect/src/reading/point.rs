//! The point in a capture that `--at` names.

use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, Zoned};

const FORMS: &str = "give a frame from 1 (17, sm.pcap2:17), seconds since the first frame (3.5s), or a time \
                     (13:05:02, 'Dec 29 13:05:02', 2026-12-29T13:05:02, 2026-12-29T12:05:02Z)";

/// As syslog and OpenSM's log have them.
const LOG_FORMATS: [&str; 2] = ["%b %e %H:%M:%S%.f", "%b %e %H:%M:%S %f"];
const TIME_FORMATS: [&str; 2] = ["%H:%M:%S%.f", "%H:%M"];

/// No capture lasts 31 years, so this many seconds count from 1970.
const MIN_EPOCH_SECONDS: i64 = 1_000_000_000;

#[derive(Clone)]
pub enum Point {
    Frame(u64),
    /// A frame by its number in one of the files.
    InFile(String, u64),
    Time(When),
}

/// A time, of which the capture may have to supply a part.
#[derive(Clone, Copy)]
pub enum When {
    Exactly(Timestamp),
    AfterStart(SignedDuration),
    InSomeYear { month: i8, day: i8, time: Time },
    OnSomeDay(Time),
}

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        match text.parse() {
            Ok(0) => Err(FORMS),
            Ok(frame) => Ok(Self::Frame(frame)),
            Err(_) => (seconds(text).or_else(|| calendar(text)).map(Self::Time))
                .or_else(|| in_file(text))
                .ok_or(FORMS),
        }
    }
}

/// As in `sm.pcap2:17`. What ends like a time, as `25:00` does, is a mistake in one.
fn in_file(text: &str) -> Option<Point> {
    let (file, frame) = text.rsplit_once(':')?;
    let before_colon = file.rsplit([' ', 'T']).next()?;
    let is_time = before_colon.chars().all(|it| it.is_ascii_digit() || it == ':');
    let frame = frame.trim().parse().ok().filter(|&frame| frame > 0 && !is_time)?;
    Some(Point::InFile(file.into(), frame))
}

/// As in `3.5`, `3s` or `250ms`. A whole number with no unit is a frame.
fn seconds(text: &str) -> Option<When> {
    let is_bare = text.contains('.') && text.parse::<f64>().is_ok();
    let unit = if is_bare { "s" } else { "" };
    // The parser would also take a time of day for a length of time.
    let length: SignedDuration =
        format!("{text}{unit}").parse().ok().filter(|_| !text.contains(':'))?;
    if length.as_secs() < MIN_EPOCH_SECONDS {
        return Some(When::AfterStart(length));
    }
    Timestamp::from_duration(length).ok().map(When::Exactly)
}

fn calendar(text: &str) -> Option<When> {
    let parse = |format: &&str| BrokenDownTime::parse(format, text).ok();
    if let Some(parts) = LOG_FORMATS.iter().find_map(parse) {
        let (month, day, time) = (parts.month()?, parts.day()?, parts.to_time().ok()?);
        return Some(When::InSomeYear { month, day, time });
    }
    if let Some(parts) = TIME_FORMATS.iter().find_map(parse) {
        return parts.to_time().ok().map(When::OnSomeDay);
    }
    let as_local = || local(text.parse().ok()?);
    text.parse().ok().or_else(as_local).map(When::Exactly)
}

fn local(time: DateTime) -> Option<Timestamp> {
    TimeZone::system().to_timestamp(time).ok()
}

impl When {
    /// The instants that this may mean in a capture that begins at `start`, the earliest first.
    pub fn candidates(self, start: &Zoned) -> Vec<Timestamp> {
        let on = |dates: [Option<Date>; 2], time| {
            dates.into_iter().flatten().filter_map(|date| local(date.to_datetime(time))).collect()
        };
        match self {
            Self::Exactly(instant) => vec![instant],
            Self::AfterStart(length) => Vec::from_iter(start.timestamp().checked_add(length)),
            Self::InSomeYear { month, day, time } => {
                on([0, 1].map(|years| Date::new(start.year() + years, month, day).ok()), time)
            }
            Self::OnSomeDay(time) => on([Some(start.date()), start.date().tomorrow().ok()], time),
        }
    }
}
