//! Takes off what stands before a program's own words: a mail's quoting, the time and tag of syslog,
//! journald, dmesg or ftrace, and OpenSM's own header.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_until, take_while_m_n, take_while1};
use nom::character::complete::{char, digit1, one_of, space0, space1};
use nom::combinator::{opt, recognize};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::clock::MONTHS;
use super::scan;

type Parsed<'a, T = &'a str> = IResult<&'a str, T, ()>;

const OPENSM_TIME: &str = "Jan 02 03:04:05 000100";

/// A line without its quoting and indentation.
pub(super) fn unquoted(line: &str) -> &str {
    let line = line.trim_ascii();
    if line.starts_with('>') { line.trim_start_matches(['>', ' ', '\t']) } else { line }
}

/// The file that grep has named in `outer`, which is all that stands before OpenSM's header. It is
/// empty if grep gives only the line's number.
pub(super) fn grepped_file(outer: &str) -> Option<&str> {
    let name = outer.strip_suffix([':', '-'])?;
    let rest = name.trim_end_matches(|it: char| it.is_ascii_digit());
    Some(if rest.is_empty() { rest } else { rest.strip_suffix([':', '-']).unwrap_or(name) })
}

/// A line without that name and the number, each of which ends in `:` or `-`.
pub(super) fn ungrepped<'a>(line: &'a str, file: &str) -> &'a str {
    let after_mark = |text: &'a str| text.strip_prefix([':', '-']);
    let line = line.strip_prefix(file).and_then(after_mark).unwrap_or(line);
    after_mark(line.trim_start_matches(|it: char| it.is_ascii_digit())).unwrap_or(line)
}

/// What a system log puts before a line.
#[derive(Clone, Copy, Default)]
pub(super) struct Prefix<'a> {
    pub time: &'a str,
    /// The program, such as `opensm[12]` or `kernel`.
    pub tag: &'a str,
}

impl<'a> Prefix<'a> {
    /// The prefix, which may be empty, and the rest.
    pub fn split(line: &'a str) -> (Self, &'a str) {
        let (rest, (time, tag)) =
            (alt((syslog, dmesg, ftrace)).parse(line)).unwrap_or((line, ("", "")));
        (Self { time, tag }, rest)
    }
}

/// `Jan  2 03:04:05 host tag: `, with any of the times that rsyslog and journalctl print.
fn syslog(line: &str) -> Parsed<'_, (&str, &str)> {
    let iso = recognize((iso_date, one_of("T "), time_of_day, opt(zone)));
    let full = preceded((word, space1), recognize((iso_date, space1, time_of_day, space1, word)));
    let traditional = recognize((month, space1, digit1, space1, time_of_day));
    let (rest, time) = terminated(alt((traditional, iso, full, seconds)), space1).parse(line)?;
    // The kernel's own time may follow, but the system log's has the date.
    let (rest, tag) = terminated(host_and_tag, opt(dmesg)).parse(rest)?;
    Ok((rest, (time, tag)))
}

/// `[  100.000100] ` or `[Fri Jan  2 03:04:05 2026] `.
fn dmesg(line: &str) -> Parsed<'_, (&str, &str)> {
    let date = recognize((month, space1, digit1, space1, time_of_day, space1, digit1));
    let time = alt((seconds, preceded((word, space1), date)));
    let (rest, time) = delimited((space0, char('['), space0), time, char(']')).parse(line)?;
    // journalctl -o short-monotonic goes on as syslog does, with a process number in the tag.
    let journal = host_and_tag(rest.trim_start()).ok();
    let journal = journal.filter(|(_, tag)| tag.ends_with(']') || *tag == "kernel");
    let (rest, tag) = journal.unwrap_or((rest, "kernel"));
    Ok((rest, (time, tag)))
}

/// `kworker/u8:1-100  [001] d... 200.000100: `
fn ftrace(line: &str) -> Parsed<'_, (&str, &str)> {
    if !scan::has(line, "[") {
        return Err(nom::Err::Error(()));
    }
    let cpu = (take_until(" ["), tag(" ["), digit1, char(']'), space1);
    let time = || terminated(seconds, char(':'));
    let (rest, time) =
        preceded(cpu, alt((time(), preceded((word, space1), time())))).parse(line)?;
    Ok((rest, (time, "kernel")))
}

fn host_and_tag(text: &str) -> Parsed<'_> {
    delimited((word, space1), take_till1(|it| it == ':' || it == ' '), char(':')).parse(text)
}

fn word(text: &str) -> Parsed<'_> {
    take_till1(|it| it == ' ').parse(text)
}

fn month(text: &str) -> Parsed<'_> {
    let (name, rest) = text.split_at_checked(3).ok_or(nom::Err::Error(()))?;
    MONTHS
        .iter()
        .any(|month| month.as_bytes().first_chunk::<3>() == name.as_bytes().first_chunk())
        .then_some((rest, name))
        .ok_or(nom::Err::Error(()))
}

fn iso_date(text: &str) -> Parsed<'_> {
    recognize((digit1, char('-'), digit1, char('-'), digit1)).parse(text)
}

fn time_of_day(text: &str) -> Parsed<'_> {
    recognize((digit1, char(':'), digit1, char(':'), digit1, opt((one_of(".,"), digit1))))
        .parse(text)
}

fn zone(text: &str) -> Parsed<'_> {
    let offset = take_while1(|it: char| it.is_ascii_digit() || it == ':');
    alt((tag("Z"), recognize((one_of("+-"), offset)))).parse(text)
}

fn seconds(text: &str) -> Parsed<'_> {
    recognize((digit1, char('.'), take_while_m_n(1, 9, |it: char| it.is_ascii_digit()))).parse(text)
}

/// What OpenSM puts before each message: `Jan 02 03:04:05 000100 [0000AB00] 0x01 -> `.
#[derive(Clone, Copy, Default)]
pub(super) struct Header<'a> {
    pub time: &'a str,
    pub thread: u32,
    /// Before 3.2 the header had none.
    pub level: Option<u8>,
}

impl<'a> Header<'a> {
    /// Finds it behind whatever else starts the line. Returns that, the header and the message.
    pub fn find(line: &'a str) -> Option<(&'a str, Self, &'a str)> {
        let is_arrow = |&at: &usize| line.as_bytes()[..at].ends_with(b" -");
        let arrow = memchr::memchr_iter(b'>', line.as_bytes()).find(is_arrow)?;
        let (before, message) =
            (line[..arrow - 1].trim_ascii_end(), line[arrow + 1..].trim_ascii_start());
        let (before, level) = split_at_last(before, b']')?;
        let level = match level.trim_ascii_start() {
            "" => None,
            level => Some(scan::digits(level.strip_prefix("0x")?, 16)?.try_into().ok()?),
        };
        let (before, thread) = split_at_last(before, b'[')?;
        let thread = u64::from_str_radix(thread, 16).ok()? as u32;
        let (outer, time) = split_time(before.trim_ascii_end());
        Some((outer, Self { time, thread, level }, message))
    }
}

fn split_at_last(text: &str, mark: u8) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == mark)?;
    Some((&text[..at], &text[at + 1..]))
}

/// Splits OpenSM's time off the end of `text`, if a paste has not lost it.
fn split_time(text: &str) -> (&str, &str) {
    // grep puts a file's name right before the month. A paste may have dropped the zero of the day.
    let starts =
        [0, 1].into_iter().filter_map(|less| text.len().checked_sub(OPENSM_TIME.len() - less));
    let is_time =
        |time: &str| month(time).is_ok() && time.as_bytes()[time.len() - " 000100".len()] == b' ';
    starts
        .filter_map(|start| text.split_at_checked(start))
        .find(|(_, time)| is_time(time))
        .unwrap_or((text, ""))
}
