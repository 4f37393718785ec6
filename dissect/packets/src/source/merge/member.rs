//! One file of a merge, and the time at which its next frame is due.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::frame::NANOS_PER_SECOND;
use crate::source::{self, Block, Cause, Error, Progress, Remark, Source};
use crate::{Aspect, Frame, Schema, Timestamp};

/// The start of a file that has frames, none of which has a date and time.
pub(super) const NO_TIME: Timestamp = Timestamp(i64::MAX);

/// The start of a file that has no frames, or has yet to be looked at. It is read first.
const AT_ONCE: Timestamp = Timestamp(i64::MIN);

/// The year 2001. With no date, an earlier time is one of day, or counts from a host's start.
const MIN_GUESSED: Timestamp = Timestamp(1_000_000_000 * NANOS_PER_SECOND);

pub(super) struct Member {
    pub name: String,
    pub progress: Progress,
    path: PathBuf,
    state: State,
    queue: VecDeque<Held>,
    /// The first time in the file, once that has been looked for.
    start: Option<Timestamp>,
    /// When the latest frame that was taken was due.
    latest: Option<Timestamp>,
}

enum State {
    Waiting,
    Open(Box<dyn Source>),
    Closed(Option<Error>),
}

/// A frame that owns its bytes.
pub(super) struct Held(Frame<'static>, Box<[u8]>);

impl Held {
    pub fn frame(&self) -> Frame<'_> {
        Frame { data: &self.1, ..self.0 }
    }
}

impl Member {
    /// Finds when the file starts, unless it is a pipe, which cannot be read twice.
    pub fn new(schema: &Schema, path: PathBuf, scratch: &mut Block) -> Self {
        let is_standard_input = path == Path::new("-");
        let file = path.metadata().ok().filter(|it| it.is_file() && !is_standard_input);
        Self {
            name: if is_standard_input {
                "standard input".into()
            } else {
                path.display().to_string()
            },
            progress: Progress { read: 0, total: file.as_ref().map(|it| it.len()) },
            start: file.and_then(|_| first_time(schema, &path, scratch)),
            path,
            state: State::Waiting,
            queue: VecDeque::new(),
            latest: None,
        }
    }

    pub fn start(&self) -> Timestamp {
        self.start.unwrap_or(AT_ONCE)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Open(_))
    }

    /// Whether it must be read before a frame is taken. The frame after that one is needed too.
    pub fn is_hungry(&self) -> bool {
        self.queue.len() < 2 && !matches!(self.state, State::Closed(_))
    }

    pub fn has_begun(&self) -> bool {
        self.latest.is_some()
    }

    pub fn has_ended(&self) -> bool {
        self.queue.is_empty() && matches!(self.state, State::Closed(_))
    }

    /// Reads one block, by way of `scratch`, and adds its remarks to those of `out`.
    pub fn read(&mut self, schema: &Schema, scratch: &mut Block, out: &mut Block) {
        let State::Open(source) = &mut self.state else {
            let opened = source::open(schema, &self.path);
            self.state = opened.map_or_else(|error| State::Closed(Some(error)), State::Open);
            return;
        };
        let read = source.read(scratch);
        self.progress = source.progress();
        let held =
            scratch.frames().map(|frame| Held(Frame { data: &[], ..frame }, frame.data.into()));
        self.queue.extend(held);
        let named = |remark| Remark::new(0, format_args!("{}: {remark}", self.name));
        out.notes.extend(scratch.notes.drain(..).map(named));
        out.faults.extend(scratch.faults.drain(..).map(named));
        if !matches!(read, Ok(true)) {
            self.state = State::Closed(read.err());
        }
    }

    /// Leaves the file unread.
    pub fn refuse(&mut self, cause: Cause) {
        self.state = State::Closed(Some(Error::new(&self.name, cause)));
    }

    /// When the next frame is due, if there is one.
    pub fn next_time(&mut self) -> Option<Timestamp> {
        let own = time(&self.queue.front()?.0);
        let first = || self.queue.iter().find_map(|held| time(&held.0)).unwrap_or(NO_TIME);
        let start = *self.start.get_or_insert_with(first);
        let following = self.queue.get(1).and_then(|held| time(&held.0));
        Some(own.map_or(self.latest.unwrap_or(start), |own| believed(own, following)))
    }

    pub fn take(&mut self) -> Option<Held> {
        self.latest = Some(self.next_time()?);
        self.queue.pop_front()
    }

    /// Ends it, and gives the reason if it could not be read whole.
    pub fn take_damage(&mut self) -> Option<Error> {
        self.queue = VecDeque::new();
        if let State::Closed(damage) = &mut self.state { damage.take() } else { None }
    }
}

/// A time that can be compared with those of another file, if only because its year was guessed.
fn time(frame: &Frame) -> Option<Timestamp> {
    frame
        .observed_time()
        .filter(|&time| frame.evidence.observed(Aspect::Date) || time >= MIN_GUESSED)
}

/// One frame that is stamped far too late must not hold back the rest of its file.
fn believed(time: Timestamp, following: Option<Timestamp>) -> Timestamp {
    following.filter(|next| time.0.saturating_sub(next.0) > NANOS_PER_SECOND).unwrap_or(time)
}

/// `None` if there is no frame. Damage is left for the real reading to find.
fn first_time(schema: &Schema, path: &Path, block: &mut Block) -> Option<Timestamp> {
    let mut source = source::open(schema, path).ok()?;
    let (mut times, mut has_frames, mut has_more) = (Vec::new(), false, true);
    while has_more && times.len() < 2 {
        has_more = matches!(source.read(block), Ok(true));
        has_frames |= block.frames().len() > 0;
        times.extend(block.frames().filter_map(|frame| time(&frame)).take(2));
    }
    has_frames.then(|| times.first().map_or(NO_TIME, |&it| believed(it, times.get(1).copied())))
}
