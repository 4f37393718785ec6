//! Gives each line of a log to the reader of the program that wrote it.

use mad_codec::Registry;

use super::clock::Clock;
use super::dump::Dump;
use super::ibwarn::Tools;
use super::opensm::{self, Message, OpenSm};
use super::prefix::{Header, Prefix, grepped_file, ungrepped, unquoted};
use super::queue::Queue;
use super::{kernel, scan};
use crate::source::Remark;
use crate::source::lines::plain;
use crate::spelling::count;

/// OpenSM's own buffer for a message is this long.
const MAX_MESSAGE_LEN: usize = 4096;

/// No program here writes a line so long, so the rest of one is not read.
const MAX_LINE_LEN: usize = 4 * MAX_MESSAGE_LEN;

/// A mail program breaks no line of OpenSM's into more pieces than this.
const MAX_WRAPS: u8 = 4;

pub(super) struct Reader {
    pub queue: Queue,
    clock: Clock,
    opensm: OpenSm,
    tools: Tools,
    open: Open,
    /// The buffer of the latest message that was closed, for the next to use.
    spare: String,
    /// The tag of the system log's latest line from OpenSM.
    opensm_tag: String,
    /// The file that grep named before its latest message, and so names before the rest of that.
    grepped: Option<String>,
    lines: Tally,
}

/// OpenSM's latest message, which may go on in the next line.
#[derive(Default)]
enum Open {
    #[default]
    Nothing,
    /// One that tells of no MAD and no fault.
    Routine,
    Words(Message, u8),
    Dump(Message, Box<Dump>),
}

/// The lines that are not blank.
#[derive(Default)]
struct Tally {
    all: u64,
    unknown: u64,
    first_unknown: u64,
}

impl Reader {
    pub fn new(registry: &'static Registry) -> Self {
        Self {
            queue: Queue::new(),
            clock: Clock::new(),
            opensm: OpenSm::new(registry),
            tools: Tools::default(),
            open: Open::Nothing,
            spare: String::new(),
            opensm_tag: String::new(),
            grepped: None,
            lines: Tally::default(),
        }
    }

    /// Says whether a reader knew the line.
    pub fn take(&mut self, number: u64, line: &[u8]) -> bool {
        let line = &line[..line.len().min(MAX_LINE_LEN)];
        let is_plain =
            line.iter().fold(true, |all, byte| all & matches!(byte, b'\t' | b' '..=b'~'));
        match str::from_utf8(line) {
            Ok(line) if is_plain => self.take_text(number, line),
            _ => self.take_text(number, &plain(line)),
        }
    }

    fn take_text(&mut self, number: u64, line: &str) -> bool {
        let text = unquoted(self.ungrepped(line));
        if text.is_empty() {
            // No wrapped line goes on after a blank one.
            if let Open::Words(_, wraps) = &mut self.open {
                *wraps = MAX_WRAPS;
            }
            return false;
        }
        let is_row = if let Open::Dump(_, dump) = &mut self.open { dump.take(text) } else { false };
        let is_known = is_row || self.take_pieces(number, line);
        self.lines.count(number, is_known)
    }

    fn ungrepped<'a>(&self, line: &'a str) -> &'a str {
        self.grepped.as_ref().map_or(line, |file| ungrepped(line, file))
    }

    /// rsyslog keeps a message on one line. It writes a line end as `#012`, and a tab as `#011`.
    fn take_pieces(&mut self, number: u64, line: &str) -> bool {
        if !scan::has(line, "#01") {
            return self.take_piece(number, line);
        }
        let line = line.replace("#011", "\t");
        let pieces = line.split("#012").filter(|piece| !piece.trim().is_empty());
        pieces.filter(|piece| self.take_piece(number, piece)).count() > 0
    }

    fn take_piece(&mut self, number: u64, line: &str) -> bool {
        let Some((outer, header, message)) = Header::find(unquoted(line)) else {
            return self.take_headless(number, self.ungrepped(line));
        };
        self.grepped = grepped_file(outer).map(String::from);
        let outer = if outer.is_empty() { Prefix::default() } else { Prefix::split(outer).0 };
        outer.tag.clone_into(&mut self.opensm_tag);
        let time = if header.time.is_empty() { outer.time } else { header.time };
        self.start(number, Header { time, ..header }, message);
        true
    }

    fn take_headless(&mut self, number: u64, line: &str) -> bool {
        let (prefix, rest) = Prefix::split(unquoted(line));
        let (text, is_tagged) = (rest.trim_ascii_start(), !prefix.tag.is_empty());
        let is_opensms = prefix.tag == self.opensm_tag
            || prefix.tag.get(..6).is_some_and(|name| name.eq_ignore_ascii_case("opensm"));
        if is_opensms
            && self.continues(text, is_indented(if is_tagged { rest } else { line }, text))
        {
            return true;
        }
        if (is_opensms || !is_tagged) && self.starts_bare_message(text, is_tagged) {
            self.start(number, Header { time: prefix.time, ..Header::default() }, text);
            return true;
        }
        if !is_tagged && self.tools.take_row(text, &mut self.queue) {
            return true;
        }
        let is_tools = Tools::knows(text);
        if !is_tools && !kernel::knows(text) {
            return is_opensms && (self.wraps(text) || is_tagged);
        }
        self.close();
        let stamp = self.clock.stamp(number, prefix.time);
        match is_tools {
            true => self.tools.take(&stamp, text, &mut self.queue),
            false => kernel::take(&stamp, text, &mut self.queue),
        }
    }

    fn starts_bare_message(&self, text: &str, is_tagged: bool) -> bool {
        match &self.open {
            // In a log that has headers, a line without one is as a rule the rest of the line before.
            Open::Words(message, ..MAX_WRAPS) if message.level.is_some() && !is_tagged => {
                scan::has(text, "ERR ") && opensm::is_bare_message(text)
            }
            Open::Nothing => opensm::is_bare_message(text) || opensm::is_second_line(text),
            _ => opensm::is_bare_message(text),
        }
    }

    fn start(&mut self, number: u64, Header { time, thread, level }: Header, text: &str) {
        self.close();
        let dump = Dump::titled(text);
        if dump.is_none() && !opensm::may_matter(level, text) {
            self.open = Open::Routine;
            return;
        }
        let stamp = self.clock.stamp(number, time);
        let mut message = Message { stamp, thread, level, ..Message::default() };
        self.open = match dump {
            Some(dump) => Open::Dump(message, Box::new(dump)),
            None => {
                message.text = std::mem::take(&mut self.spare);
                message.text.clear();
                append(&mut message, text);
                Open::Words(message, 0)
            }
        };
    }

    /// Adds a line that is plainly part of the open message.
    fn continues(&mut self, text: &str, is_indented: bool) -> bool {
        match &mut self.open {
            Open::Nothing => false,
            // At the verbose level OpenSM puts some messages in a box of stars.
            Open::Routine => is_indented || text.starts_with('*'),
            Open::Dump(_, dump) => text.is_empty() || dump.take(text),
            // A mail program broke the line right after its header, or after its function's name.
            Open::Words(message, _) if message.text.is_empty() => {
                append(message, text);
                if let Some(dump) = Dump::titled(text) {
                    self.open = Open::Dump(std::mem::take(message), Box::new(dump));
                }
                true
            }
            Open::Words(message, _) if is_indented || message.text.ends_with(':') => {
                append(message, text);
                true
            }
            Open::Words(..) => false,
        }
    }

    /// Adds a line that nothing else knows, and that a mail program may have broken off.
    fn wraps(&mut self, text: &str) -> bool {
        let Open::Words(message, wraps @ ..MAX_WRAPS) = &mut self.open else { return false };
        *wraps += 1;
        append(message, text);
        true
    }

    fn close(&mut self) {
        match std::mem::take(&mut self.open) {
            Open::Words(mut message, _) => {
                self.opensm.take(&mut message, &mut self.queue);
                self.spare = message.text;
            }
            Open::Dump(message, dump) => self.opensm.take_dump(&message, *dump, &mut self.queue),
            Open::Nothing | Open::Routine => {}
        }
    }

    /// The log has fallen silent, so its events are whole. OpenSM may still hold the end of a dump.
    pub fn pause(&mut self) {
        if !matches!(&self.open, Open::Dump(_, dump) if dump.is_cut()) {
            self.close();
        }
        self.queue.drain();
    }

    pub fn finish(&mut self) {
        self.close();
        self.tools.finish(&mut self.queue);
        self.queue.drain();
    }

    /// Whether any line was known.
    pub fn is_log(&self) -> bool {
        self.lines.all > self.lines.unknown
    }

    /// What is said at the end about the lines that no reader knew.
    pub fn unread(&self) -> Option<Remark> {
        let Tally { all, unknown, first_unknown } = self.lines;
        let (verb, which) = if unknown == 1 { ("was", "") } else { ("were", "first ") };
        let all = count(all, "line");
        let text =
            format!("{unknown} of {all} {verb} not understood ({which}line {first_unknown})");
        (unknown > 0 && self.is_log()).then(|| Remark::new(0, text))
    }
}

impl Tally {
    fn count(&mut self, line: u64, is_known: bool) -> bool {
        if !is_known && self.unknown == 0 {
            self.first_unknown = line;
        }
        self.all += 1;
        self.unknown += u64::from(!is_known);
        is_known
    }
}

/// Whether `text` is set in on its `line` as OpenSM sets in the rest of a message. Its tabs may have
/// become spaces, but people also indent whole logs with those.
fn is_indented(line: &str, text: &str) -> bool {
    let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()];
    let stands_alone =
        || opensm::is_bare_message(text) || Tools::knows(text) || kernel::knows(text);
    indentation.ends_with('\t') || (indentation.ends_with("    ") && !stands_alone())
}

/// Joins the lines of a message, with spaces for tabs.
fn append(message: &mut Message, text: &str) {
    let is_plain = !scan::has(text, "\t");
    let mut push = |words: &str| {
        if message.text.len() < MAX_MESSAGE_LEN {
            if !message.text.is_empty() {
                message.text.push(' ');
            }
            message.text.push_str(words);
        }
    };
    if is_plain { push(text) } else { text.split_whitespace().for_each(push) }
}
