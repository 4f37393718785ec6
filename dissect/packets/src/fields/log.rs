//! The `log` layer: what a log says of an event, besides the fields of its MAD.

use std::fmt::Write;

use mad_codec::layout::Number;

use super::group::group;
use super::summary::part;
use super::{Fields, Packet, Type, text};
use crate::Buffer;
use crate::logged::{Entry, Event};

group! {
    LOG = "log", emit, "What the log says of the event.";
    LINE = count("line", "Its first line, from 1.");
    TIME = text("time", "Its time, as the log has it.");
    EVENT = text("event",
        "Of a MAD: seen, dumped, unanswered, refused or already active. Otherwise: error, started, discovering, standby, master, inactive, subnet up, exiting, port removed or port found.");
    CODE = text("code", "OpenSM's number for the error, such as 3113.");
    TRIES = count("tries", "How often the request was sent.");
    PORT_GUID = new("port_guid", Type::Number(&Number::hex(64)), "The port that it is about.");
    NODE = text("node", "The description of that port's node.");
    TEXT = text("text", "What else the log says.");
}

fn emit(packet: &Packet, out: &mut Fields) {
    let Some(entry) = packet.logged() else { return };
    out.number(&LINE, entry.line);
    for (spec, text) in [(&TIME, entry.time), (&EVENT, entry.event.name()), (&CODE, entry.code)] {
        Some(text).filter(|text| !text.is_empty()).inspect(|text| out.text(spec, text));
    }
    if entry.tries > 0 {
        out.number(&TRIES, entry.tries);
    }
    entry.port_guid.inspect(|guid| out.number(&PORT_GUID, guid.0));
    for (spec, text) in [(&NODE, entry.node), (&TEXT, entry.text)] {
        Some(text).filter(|text| !text.is_empty()).inspect(|text| out.text(spec, text));
    }
}

impl Entry<'_> {
    /// Whether it tells of something that went wrong.
    pub fn is_failure(&self) -> bool {
        matches!(self.event, Event::Unanswered | Event::Refused | Event::Error | Event::PortRemoved)
    }

    /// Appends what the summary line says of it, such as `NO ANSWER after 3 tries`.
    pub fn summarise(&self, out: &mut Buffer) {
        let start = out.len();
        match (self.event, self.tries) {
            (Event::Unanswered, 0 | 1) => out.push_str("NO ANSWER"),
            (Event::Unanswered, tries) => _ = write!(out, "NO ANSWER after {tries} tries"),
            (Event::Seen, tries @ 2..) => _ = write!(out, "sent {tries} times"),
            (Event::Refused, _) => out.push_str("REFUSED"),
            (Event::AlreadyActive, _) => out.push_str("no fault: the port was Active already"),
            _ => {}
        }
        part(out, start, "  ", |out| self.push_port(out));
        part(out, start, "  ", |out| text::escaped(out, |out| out.push_str(self.text)));
        if !self.code.is_empty() {
            part(out, start, "  ", |out| {
                text::escaped(out, |out| _ = write!(out, "[ERR {}]", self.code))
            });
        }
    }

    /// Appends the port that it is about, as in `node01 HCA-1 (port 0x0000000000100001)`.
    fn push_port(&self, out: &mut Buffer) {
        text::escaped(out, |out| match (self.node, self.port_guid) {
            (node, None) => out.push_str(node),
            ("", Some(guid)) => _ = write!(out, "port {guid}"),
            (node, Some(guid)) => _ = write!(out, "{node} (port {guid})"),
        });
    }
}
