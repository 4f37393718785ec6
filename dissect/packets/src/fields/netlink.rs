//! The `netlink` and `netlink_attribute` layers: RDMA netlink's messages.

use std::fmt::Write;
use std::ops::Range;

use mad_codec::layout::Number;
use mad_codec::linux::netlink::{Attribute, AttributeId, Error, Flags, Message, Value};

use super::group::group;
use super::summary::part;
use super::{Fields, Packet, Type, text};
use crate::Buffer;
use crate::link::Content;

/// The most messages of a frame, and attributes of a message, that a summary gives.
const MAX_SUMMARISED: usize = 12;

group! {
    NETLINK = "netlink" as list, emit_messages, "A message of RDMA netlink.";
    TYPE = new("type", Type::Number(&Number::hex(16)), "The client and command.");
    COMMAND = text("command", "The type's name, such as PORT_GET or DONE.");
    FLAGS = new("flags", Type::Number(&Number::hex(16)), "The NLM_F flags.");
    SEQUENCE = count("sequence", "A number that the answers repeat.");
    PORT_ID = count("port_id", "The socket of the program.");
    ERRNO = count("errno", "In ERROR and DONE, the error, or 0 for success.");
    DAMAGE = text("damage", "Why the message cannot be read.");
}

group! {
    ATTRIBUTES = "netlink_attribute" as list, emit_attributes,
        "An attribute of an RDMA netlink message, or a driver's key and value.";
    MESSAGE = count("message", "Which message it is in, from 0, if not the first.");
    DEPTH = count("depth", "How deep it is nested, if at all. Those in a nest follow the nest.");
    DRIVER = text("driver", "For a driver's key, the driver, if the message names it.");
    NAME = text("name", "The attribute's name, or the driver's key.");
    VALUE = text("value", "The value, in words where it has any.");
    NUMBER = new("number", Type::Number(&Number::decimal(64)),
        "The value of an unsigned number that is shown in words.");
}

/// Whether the packet is RDMA netlink's.
#[inline]
pub(super) fn is_in(packet: &Packet) -> bool {
    matches!(packet.link.content, Content::Netlink { .. })
}

/// Each message with the bytes that it lies in, up to the first that is damaged.
fn messages<'a>(
    packet: &Packet<'a>,
) -> impl Iterator<Item = Result<(Message, Range<usize>), Error>> {
    let data = packet.frame.data;
    let mut start = match packet.link.content {
        Content::Netlink { offset } => offset,
        _ => data.len(),
    };
    std::iter::from_fn(move || {
        let decoded = Message::decode(data.get(start..).filter(|rest| !rest.is_empty())?);
        let end = data.len() - decoded.as_ref().map_or(0, |(_, rest)| rest.len());
        let range = std::mem::replace(&mut start, end)..end;
        Some(decoded.map(|(message, _)| (message, range)))
    })
}

fn emit_messages(packet: &Packet, out: &mut Fields) {
    for message in messages(packet) {
        out.next_entry();
        match message {
            Ok((message, range)) => {
                out.at(range).number(&TYPE, message.r#type);
                out.written(&COMMAND, |text| push_command(&message, text));
                out.number(&FLAGS, message.flags.0);
                out.number(&SEQUENCE, message.sequence);
                out.number(&PORT_ID, message.port_id);
                message.error().inspect(|error| out.number(&ERRNO, error.unsigned_abs()));
            }
            Err(error) => out.text(&DAMAGE, &error.to_string()),
        }
    }
}

fn emit_attributes(packet: &Packet, out: &mut Fields) {
    for (index, (message, _)) in (0..).zip(messages(packet).flatten()) {
        let driver = message.driver().map(|driver| driver.to_string());
        Place { message: index, depth: 0, driver: driver.as_deref() }
            .emit(message.attributes(), out);
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    message: u64,
    depth: u64,
    driver: Option<&'a str>,
}

impl Place<'_> {
    fn emit(self, attributes: &[Attribute], out: &mut Fields) {
        let inside = Self { depth: self.depth + 1, ..self };
        for attribute in attributes.iter().filter(|attribute| attribute.id != AttributeId::PAD) {
            self.start_entry(out);
            out.text(&NAME, &attribute.id.to_string());
            match (&attribute.value, attribute.driver_values()) {
                (_, Some(pairs)) => pairs.iter().for_each(|pair| {
                    inside.start_entry(out);
                    self.driver.inspect(|driver| out.text(&DRIVER, driver));
                    out.text(&NAME, pair.key);
                    out.text(&VALUE, &pair.to_string());
                }),
                (Value::Nested(nested), None) => inside.emit(nested, out),
                (value, None) => {
                    let shown = attribute.to_string();
                    out.text(&VALUE, &shown);
                    let is_words = shown.starts_with(char::is_alphabetic);
                    value.unsigned().filter(|_| is_words).inspect(|&raw| out.number(&NUMBER, raw));
                }
            }
        }
    }

    fn start_entry(self, out: &mut Fields) {
        out.next_entry();
        for (spec, value) in [(&MESSAGE, self.message), (&DEPTH, self.depth)] {
            if value != 0 {
                out.number(spec, value);
            }
        }
    }
}

/// Appends each message's command and its outermost attributes.
pub fn summarise(packet: &Packet, out: &mut Buffer) {
    text::escaped(out, |out| {
        push_some(messages(packet), "; ", out, |message, out| match message {
            Ok((message, _)) => push_message(&message, out),
            Err(error) => _ = write!(out, "[DAMAGED: {error}]"),
        });
    });
}

fn push_message(message: &Message, out: &mut Buffer) {
    let start = out.len();
    match message.error() {
        Some(0) if message.r#type == Message::ERROR => out.push_str("ACK"),
        Some(error @ ..0) => _ = write!(out, "ERROR errno {}", error.unsigned_abs()),
        _ => push_command(message, out),
    }
    if message.flags.contains(Flags::REQUEST | Flags::DUMP) {
        out.push_str(" dump");
    }
    part(out, start, " ", |out| {
        push_some(message.attributes().iter(), " ", out, |attribute, out| match &attribute.value {
            _ if attribute.id == AttributeId::PAD => {}
            Value::Nested(nested) => _ = write!(out, "{}[{}]", attribute.id, nested.len()),
            _ => _ = write!(out, "{}={attribute}", attribute.id),
        });
    });
}

fn push_command(message: &Message, out: &mut Buffer) {
    match (message.command(), message.r#type) {
        (Some(command), _) => _ = write!(out, "{command}"),
        (None, Message::ERROR) => out.push_str("ERROR"),
        (None, Message::DONE) => out.push_str("DONE"),
        (None, other) => _ = write!(out, "type {other:#06x}"),
    }
}

fn push_some<T>(
    mut items: impl Iterator<Item = T>,
    separator: &str,
    out: &mut Buffer,
    push: impl Fn(T, &mut Buffer),
) {
    let start = out.len();
    for item in items.by_ref().take(MAX_SUMMARISED) {
        part(out, start, separator, |out| push(item, out));
    }
    if items.next().is_some() {
        out.extend([separator, "…"]);
    }
}
