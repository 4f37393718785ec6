//! OpenSM's messages, as its source has them from 3.2 to 3.3.24.

mod refusals;
mod sends;
mod traps;

use std::sync::LazyLock;

use mad_codec::{Guid, Registry};
use regex::Regex;

use super::clock::Stamp;
use super::draft::Draft;
use super::dump::{Dump, Kind};
use super::queue::{Queue, Role, Waiting};
use super::scan::{self, after, has};
use crate::Timestamp;
use crate::frame::NANOS_PER_SECOND;
use crate::logged::Event;
use refusals::Refusals;
pub(super) use sends::is_second_line;

/// The bits of a message's level.
const ERROR: u8 = 0x01;
const INFO: u8 = 0x02;
const FRAMES: u8 = 0x20;
const SYSTEM: u8 = 0x80;

/// The hex digits in the number of an error.
const CODE_LEN: usize = 4;

/// How messages about the manager's own state start. It sends these to syslog too.
const STATES: &[(&str, Event)] = &[
    ("Entering DISCOVERING state", Event::Discovering),
    ("Entering STANDBY state", Event::Standby),
    ("Entering MASTER state", Event::Master),
    ("Entering NOTACTIVE state", Event::Inactive),
    ("SUBNET UP", Event::SubnetUp),
    ("Exiting SM", Event::Exiting),
];

/// How failures start that have no number, and are not logged as errors.
const FAILURES: &[&str] = &[
    "SM port is down",
    "Errors during initialization",
    "Errors on subnet",
    "FATAL",
    "Found remote SM",
];

/// What shows that a line with no header is OpenSM's.
const PHRASES: &[&str] = &[
    "Received SMP on a",
    "Received Generic Notice",
    "Received Vendor Notice",
    " Notice type:",
    " Notice \"",
    "Removed port with GUID",
    "Discovered new port with GUID",
    "during ACTIVE transition",
];

/// Most messages at the level INFO are routine, and have none of these words.
static TELLING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("ERR |Notice|port with GUID|SUBNET UP|ACTIVE transition")
        .expect("the pattern is valid")
});

#[derive(Default)]
pub(super) struct Message {
    pub stamp: Stamp,
    /// 0 if the line has no header.
    pub thread: u32,
    pub level: Option<u8>,
    /// With its lines joined.
    pub text: String,
    /// Where the error's number stands in that, and where the words after it start.
    pub code_at: Option<(usize, usize)>,
}

impl Message {
    fn draft(&self, event: Event) -> Draft {
        Draft { code: self.code().0.into(), ..Draft::new(&self.stamp, event) }
    }

    /// The number of the error, and the words after it.
    fn code(&self) -> (&str, &str) {
        let split = |(code, words): (usize, usize)| {
            (&self.text[code..code + CODE_LEN], &self.text[words..])
        };
        self.code_at.map_or(("", &self.text), split)
    }

    /// The latest draft of the same thread.
    fn previous<'q>(&self, queue: &'q mut Queue) -> Option<&'q mut Waiting> {
        queue.near(self.stamp.time).rfind(|it| it.thread == self.thread && it.role != Role::Dropped)
    }
}

fn find_code(text: &str) -> Option<(usize, usize)> {
    let rest = after(text, "ERR ")?;
    let (code, words) = rest.split_at_checked(CODE_LEN)?;
    let is_code = code.bytes().all(|digit| digit.is_ascii_hexdigit())
        && (words.is_empty() || words.starts_with([':', ' ']));
    is_code
        .then(|| (text.len() - rest.len(), text.len() - words.trim_start_matches([':', ' ']).len()))
}

/// Whether a message that starts so is worth reading. Most lines of a verbose log are not.
pub(super) fn may_matter(level: Option<u8>, text: &str) -> bool {
    let is_loud = level.is_none_or(|level| level & (ERROR | INFO | SYSTEM) != 0);
    (is_loud && !text.ends_with("dump:")) || text.is_empty() || has(text, "validate_port_caps")
}

/// Whether a line is one of OpenSM's that has lost its header, as in syslog or in a question.
pub(super) fn is_bare_message(text: &str) -> bool {
    find_code(text).is_some_and(|(_, words)| words < text.len())
        || state(text).is_some()
        || FAILURES.iter().any(|failure| text.starts_with(failure) && *failure != "FATAL")
        || PHRASES.iter().any(|phrase| has(text, phrase))
        || Dump::titled(text).is_some()
}

fn state(text: &str) -> Option<Event> {
    let version =
        text.strip_prefix("OpenSM ").map(|it| it.strip_prefix("Rev:openib-").unwrap_or(it));
    if version.is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()) && !it.contains(' '))
    {
        return Some(Event::Started);
    }
    STATES.iter().find(|(words, _)| text.starts_with(words)).map(|&(_, event)| event)
}

pub(super) struct OpenSm {
    registry: &'static Registry,
    refusals: Refusals,
    /// The latest change of state, with its time and level.
    state: Option<(Event, Timestamp, Option<u8>)>,
}

impl OpenSm {
    pub fn new(registry: &'static Registry) -> Self {
        Self { registry, refusals: Refusals::default(), state: None }
    }

    pub fn take(&mut self, message: &mut Message, queue: &mut Queue) {
        message.code_at = find_code(&message.text);
        let message = &*message;
        if message.level == Some(INFO) && !TELLING.is_match(&message.text) {
            return;
        }
        let is_read = sends::take(self.registry, message, queue)
            || self.refusals.take(self.registry, message, queue)
            || (message.code().0.is_empty()
                && (traps::take(message, queue)
                    || take_port(message, queue)
                    || self.take_state(message, queue)));
        if !is_read {
            take_error(message, queue);
        }
    }

    pub fn take_dump(&mut self, message: &Message, dump: Dump, queue: &mut Queue) {
        let (kind, mut mad) = (dump.kind, dump.finish());
        let is_passing = message.level.is_some_and(|level| level & FRAMES != 0);
        match kind {
            // A title with no rows gives nothing.
            _ if mad.mask.iter().all(|&byte| byte == 0) => {}
            Kind::Smp if is_passing => {
                traps::address_repress(message, &mut mad, queue);
                queue.push(
                    Draft::of_mad(&message.stamp, Event::Dumped, mad),
                    Role::Dump,
                    message.thread,
                );
            }
            Kind::Smp => sends::take_dump(message, mad, queue),
            Kind::SaHeaders => self.refusals.take_headers(message, mad, is_passing, queue),
            Kind::Record => self.refusals.take_record(message, mad),
        }
    }

    fn take_state(&mut self, message: &Message, queue: &mut Queue) -> bool {
        // The option --log_prefix puts its text and a colon first.
        let unprefixed = after(&message.text, ": ");
        let Some((event, text)) = ([Some(&*message.text), unprefixed].into_iter().flatten())
            .find_map(|text| Some((state(text)?, text)))
        else {
            return false;
        };
        let (time, level) = (message.stamp.time, message.level);
        // It goes to the log, to syslog and to standard output, and a journal may have all three.
        let is_echo =
            self.state.replace((event, time, level)).is_some_and(|(known, then, other)| {
                let is_soon = then.0.abs_diff(time.0) <= NANOS_PER_SECOND as u64;
                known == event && is_soon && (level.is_none() || level != other)
            });
        if !is_echo {
            let text = if event == Event::Started { text.into() } else { String::new() };
            queue.push(Draft { text, ..message.draft(event) }, Role::Whole, message.thread);
        }
        true
    }
}

/// `Removed port with GUID:0x0000000000200009 LID range [15, 15] of node:agg20`
fn take_port(message: &Message, queue: &mut Queue) -> bool {
    let kinds = [
        ("Removed port with GUID", Event::PortRemoved),
        ("Discovered new port with GUID", Event::PortFound),
    ];
    let found =
        kinds.into_iter().find_map(|(key, event)| Some((after(&message.text, key)?, event)));
    let Some((text, event)) = found else { return false };
    let lid = scan::number_after(text, "LID range [").filter(|&lid| lid != 0);
    let draft = Draft {
        port_guid: scan::number(text).map(Guid),
        node: after(text, "of node").unwrap_or_default().into(),
        text: lid.map(|lid| format!("LID {lid}")).unwrap_or_default(),
        ..message.draft(event)
    };
    queue.push(draft, Role::Whole, message.thread);
    true
}

fn take_error(message: &Message, queue: &mut Queue) {
    let (code, words) = message.code();
    if let Some(route) = after(words, "Directed Path Dump").and_then(|it| after(it, "Path =")) {
        let error = message.previous(queue).filter(|it| it.draft.event == Event::Error);
        let route = route.split(' ').next().unwrap_or_default();
        if let Some(error) = error.filter(|it| it.draft.text.len() < 512) {
            error.draft.text.extend([" (route ", route, ")"]);
        }
        return;
    }
    // Every manager says this as it ends.
    let is_routine = || words.is_empty() || has(words, "since we are exiting");
    let is_failure = match message.level {
        Some(ERROR) => !is_routine(),
        _ => FAILURES.iter().any(|it| has(words, it)),
    };
    if !code.is_empty() || is_failure {
        let draft = Draft { code: code.into(), ..Draft::error(&message.stamp, words) };
        queue.push(draft, Role::Whole, message.thread);
    }
}
