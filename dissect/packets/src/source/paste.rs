//! Turns what people paste into frames: hex dumps, arrays from source code, and debug logs.
//! `docs/decode.md` lists the forms.
//!
//! Lines become rows, rows become dumps, and a dump is cut into packets, each of which gets the link
//! headers that it lacks.

mod cut;
mod dump;
mod framer;
mod heading;
mod hex;
mod row;
mod start;

pub(super) use heading::is_mad_title;
pub use start::{LoneAttribute, Start};

use std::collections::VecDeque;
use std::io::Read;

use mad_codec::Lid;
use mad_codec::link::Lrh;

use super::lines::{Lines, plain};
use super::text::Text;
use super::{Event, Input, MAX_MESSAGE_LEN, Packet, Remark, Source};
use crate::frame::NANOS_PER_SECOND;
use crate::link::{self, Address, erf};
use crate::{Aspect, Evidence, LinkType, Timestamp, Vantage};
use dump::{Dump, Gatherer};
use framer::Framer;

const DAY_NANOS: i64 = 24 * 60 * 60 * NANOS_PER_SECOND;

/// The packets that [`read`] finds, as a source.
pub fn open(input: Input, start: Option<Start>) -> Box<dyn Source> {
    Text::open(input, "found no hex dump", |input| read(input, start))
}

/// The packets in a file that holds their bytes, rather than text.
pub fn open_raw(input: Input, start: Option<Start>) -> Box<dyn Source> {
    Text::open(input, "found no bytes", |input| read_raw(input, start))
}

/// Reads the packets in text. They start as `start` says, or else as each appears to. A dump that
/// cannot be read is a fault, and the next is still read.
pub fn read(input: impl Read, start: Option<Start>) -> impl Iterator<Item = Event> {
    let mut lines = Some(Lines::new(input));
    let mut gatherer = Gatherer::default();
    let mut framer = Framer::new(start);
    with_evidence(std::iter::from_fn(move || {
        while framer.events.is_empty() {
            match next_line(lines.as_mut()?) {
                Ok(Some((number, line))) => {
                    gatherer.push(number, &line).into_iter().for_each(|dump| framer.take(dump))
                }
                end => {
                    lines = None;
                    gatherer
                        .finish()
                        .into_iter()
                        .chain(end.err().map(Err))
                        .for_each(|dump| framer.take(dump));
                }
            }
        }
        framer.events.pop_front()
    }))
}

fn read_raw(input: impl Read, start: Option<Start>) -> impl Iterator<Item = Event> {
    let mut bytes = Vec::new();
    let dump = match input.take(MAX_MESSAGE_LEN as u64 + 1).read_to_end(&mut bytes) {
        Ok(len) if len > MAX_MESSAGE_LEN => {
            Err(Remark::new(0, format!("over the limit of {} MiB", MAX_MESSAGE_LEN >> 20)))
        }
        Ok(0) => return with_evidence(VecDeque::new().into_iter()),
        Ok(_) => Ok(Dump { bytes, ..Dump::default() }),
        Err(error) => Err(Remark::new(0, error)),
    };
    let mut framer = Framer::new(start);
    framer.take(dump);
    with_evidence(framer.events.into_iter())
}

/// Has each packet say what the paste left out.
fn with_evidence(events: impl Iterator<Item = Event>) -> impl Iterator<Item = Event> {
    let mut previous_time = Timestamp::default();
    events.map(move |mut event| {
        if let Event::Packet(packet) = &mut event {
            let is_time_of_day = packet.link_type != LinkType::ERF && packet.time.0 < DAY_NANOS;
            packet.evidence =
                evidence(packet, previous_time).observed_if(Aspect::Date, !is_time_of_day);
            previous_time = packet.time;
        }
        event
    })
}

/// A time, LID or service level that the paste does not give is zero.
fn evidence(packet: &Packet, previous_time: Timestamp) -> Evidence {
    let has_time = packet.time != Timestamp::default();
    if packet.evidence.vantage == Vantage::Wire {
        // It has link headers of its own, which may be those of a recording.
        let stated = Some(erf::evidence(packet.link_type, &packet.data));
        let stated = stated.filter(|&stated| stated != Evidence::CAPTURED);
        return stated.unwrap_or(packet.evidence).observed_if(Aspect::Time, has_time);
    }
    let link = link::parse(&packet.frame(0));
    let placeholders = [0, Lid::PERMISSIVE.0].map(|lid| Some(Address::Lid(lid.into())));
    let service_level = link.infiniband_layers(&packet.data).find_map(|it| it.get(Lrh::SL));
    (Evidence::CAPTURED.without(Aspect::LinkHeaders).without(Aspect::Crcs))
        // A dump with no time of its own is given that of the dump before.
        .observed_if(Aspect::Time, has_time && packet.time != previous_time)
        .observed_if(Aspect::Source, !placeholders.contains(&link.source))
        .observed_if(Aspect::Destination, !placeholders.contains(&link.destination))
        .observed_if(Aspect::ServiceLevel, service_level.is_some_and(|level| level != 0))
}

/// A line without colours, mail quoting or indentation, and with plain spaces.
fn next_line(lines: &mut Lines<impl Read>) -> Result<Option<(u64, String)>, Remark> {
    if !lines.advance()? {
        return Ok(None);
    }
    // A serial console may leave one NUL in a line.
    if memchr::memchr_iter(0, lines.line()).nth(1).is_some() {
        let why =
            "this is not text: `--as raw` reads a packet's bytes, and `maddump FILE` a capture";
        return Err(Remark::new(lines.number(), why));
    }
    let line = plain(lines.line());
    Ok(Some((lines.number(), line.trim_start_matches([' ', '>']).trim_end().into())))
}
