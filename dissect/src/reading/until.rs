//! Ends a source at a time.

use jiff::Zoned;
use jiff::tz::TimeZone;
use mad_dissect::source::{Block, Error, Progress};
use mad_dissect::{Source, Timestamp};

use super::point::When;

/// The frames before the first one that is later than a time.
pub struct Until<'a> {
    source: &'a mut dyn Source,
    when: When,
    /// Known from the first frame on.
    span: Option<Span>,
    pub has_stopped: bool,
}

struct Span {
    first: Timestamp,
    latest: Timestamp,
    /// In nanoseconds. There is none for a time before the first frame, and then all is read, to
    /// tell the user which times there are.
    limit: Option<i128>,
}

impl<'a> Until<'a> {
    pub fn new(source: &'a mut dyn Source, when: When) -> Self {
        Self { source, when, span: None, has_stopped: false }
    }

    /// After reading, says so if the time is outside the capture.
    pub fn miss(&self) -> Option<String> {
        let span = self.span.as_ref()?;
        let is_inside = span.limit.is_some_and(|limit| limit <= span.latest.0.into());
        let [first, last] = [span.first, span.latest]
            .map(|time| local(time).strftime("%Y-%m-%d %H:%M:%S%.6f %Z").to_string());
        let length = local(span.latest).duration_since(&local(span.first)).as_secs_f64();
        (!is_inside).then(|| {
            format!("the time of --at is outside the capture, which runs for {length:.6} s from {first} to {last}")
        })
    }
}

impl Span {
    fn new(first: Timestamp, when: When) -> Self {
        let mut limits = when.candidates(&local(first)).into_iter().map(|it| it.as_nanosecond());
        Self { first, latest: first, limit: limits.find(|&limit| !is_after(first, limit)) }
    }
}

impl Source for Until<'_> {
    fn name(&self) -> &str {
        self.source.name()
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, Error> {
        let read = self.source.read(block);
        block.retain(|frame| {
            let span = self.span.get_or_insert_with(|| Span::new(frame.time, self.when));
            span.latest = span.latest.max(frame.time);
            self.has_stopped |= span.limit.is_some_and(|limit| is_after(frame.time, limit));
            !self.has_stopped
        });
        if self.has_stopped { Ok(false) } else { read }
    }

    fn progress(&self) -> Progress {
        self.source.progress()
    }
}

/// By a microsecond or more: listings cut times to that, and a time from one must include its frame.
fn is_after(time: Timestamp, limit: i128) -> bool {
    i128::from(time.0) - limit >= 1000
}

fn local(time: Timestamp) -> Zoned {
    // Every 64-bit count of nanoseconds is within the library's range of years.
    jiff::Timestamp::from_nanosecond(time.0.into()).unwrap_or_default().to_zoned(TimeZone::system())
}
