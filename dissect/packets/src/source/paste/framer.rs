//! Turns dumps into packets, and makes up the headers that a paste leaves out.

use std::collections::{HashSet, VecDeque};

use mad_codec::linux::{UmadHeader, UmadHeaderSize};
use mad_codec::{Mad, MadView, Method, MgmtClass, rmpp};

use super::cut::Rest;
use super::dump::Dump;
use super::heading::{Heading, Label};
use super::start::{self, LoneAttribute, Start};
use crate::link::Address;
use crate::link::build::{self, Envelope};
use crate::source::{Event, Remark, names};

/// No port has this LID, so it stands for one that the paste does not give.
const UNKNOWN_LID: u16 = 0;

/// The size of an SMP's data, which is all that smpdump prints.
const SMP_DATA_LEN: usize = 64;

/// The other end of a MAD.
#[derive(Clone, Copy)]
struct Peer {
    lid: u16,
    is_sender: bool,
}

#[derive(Default)]
pub(super) struct Framer {
    pub events: VecDeque<Event>,
    forced: Option<Start>,
    /// Each assumption is stated once.
    stated: HashSet<String>,
    /// The peer of the latest request, which a response with no address is taken to answer.
    asked: Option<Peer>,
    smpdump_request: Option<Mad>,
    /// The line on which the current packet starts, and the heading of its dump.
    line: u64,
    heading: Heading,
}

impl Framer {
    pub fn new(forced: Option<Start>) -> Self {
        Self { forced, ..Self::default() }
    }

    pub fn take(&mut self, dump: Result<Dump, Remark>) {
        let dump = match dump {
            Ok(dump) => dump,
            Err(fault) => return self.events.push_back(Event::Fault(fault)),
        };
        (self.line, self.heading) = (dump.line, dump.heading);
        let known = match (self.forced, dump.heading.label) {
            (Some(_), _) | (_, None) => self.forced,
            (_, Some(Label::SendBuffer)) => Some(Start::Umad),
            (_, Some(Label::Mad | Label::SmpdumpRequest)) => Some(Start::Mad),
            (_, Some(Label::Excerpt)) => {
                return self.state("skipped bytes that the packets around them also have".into());
            }
        };
        let starts_packet = |bytes: &[u8]| match known {
            Some(start) => start.leads_to_mad(bytes),
            None => !Start::candidates(bytes).is_empty(),
        };
        let mut rest = Rest::new(&dump.bytes, dump.line, &dump.seams);
        while !rest.bytes.is_empty() {
            self.line = rest.line;
            let candidates =
                known.map_or_else(|| Start::candidates(rest.bytes), |start| vec![start]);
            let bytes = rest.take(candidates.first().copied(), starts_packet);
            let result = match (&candidates[..], self.smpdump_request.take()) {
                (_, Some(request)) if known.is_none() && bytes.len() == SMP_DATA_LEN => {
                    self.smpdump_response(request, bytes)
                }
                ([Start::Mad], _) if known.is_none() && could_be_smp_data(bytes) => Err(
                    "these 64 bytes could be the headers of an SMP or a lone attribute: give `--as mad`, or one such as `--as node_info`".into(),
                ),
                (&[start], _) => self.packet(start, bytes),
                ([], _) if dump.is_incidental => Ok(()),
                ([], _) => Err(format!(
                    "these {} bytes start with no header that is known: `--as` names one, or an attribute, as in `--as port_info`",
                    bytes.len()
                )),
                ([first, second, ..], _) => Err(format!(
                    "this could be {first} or {second}: give `--as {}` or `--as {}`",
                    first.name(),
                    second.name()
                )),
            };
            self.events.extend(result.err().map(|why| Event::Fault(Remark::new(self.line, why))));
        }
    }

    fn state(&mut self, assumption: String) {
        if self.stated.insert(assumption.clone()) {
            self.events.push_back(Event::Note(Remark::new(self.line, assumption)));
        }
    }

    fn packet(&mut self, start: Start, bytes: &[u8]) -> Result<(), String> {
        match start {
            Start::Mad => {
                self.state(format!("read as {start}, with made-up link headers"));
                if self.heading.label == Some(Label::SmpdumpRequest) {
                    self.smpdump_request = Mad::decode(bytes).ok();
                }
                self.mad(bytes, None)
            }
            Start::Umad => {
                let size = start::umad_size(bytes).unwrap_or(UmadHeaderSize::WithPKeyIndex);
                let (header, mad) =
                    UmadHeader::decode(size, bytes).map_err(|error| error.to_string())?;
                self.state(format!("read as {start}, with made-up link headers"));
                self.mad(mad, Some(&header))
            }
            Start::Attribute(lone) => {
                let mad = around(lone, bytes)?;
                let method = MadView::lenient(&mad).method();
                self.state(format!("read as the {start} of a made-up {} {method}", lone.protocol));
                self.mad(&mad, None)
            }
            _ => {
                let packet = start.packet(bytes, self.heading.time);
                let packet =
                    packet.ok_or_else(|| format!("{} bytes cannot be {start}", bytes.len()))?;
                if self.forced.is_none() {
                    self.state(format!("read as {start}"));
                }
                self.events.push_back(Event::Packet(packet));
                Ok(())
            }
        }
    }

    fn smpdump_response(&mut self, request: Mad, data: &[u8]) -> Result<(), String> {
        let response = request.response().with_data(data).and_then(|response| response.encode());
        self.state("read as the data of a made-up response to smpdump's request".into());
        self.mad(&response.map_err(|error| error.to_string())?, None)
    }

    fn mad(&mut self, mad: &[u8], umad: Option<&UmadHeader>) -> Result<(), String> {
        let envelope = self.envelope(mad, umad);
        let mut buffer = Vec::new();
        let mut add = |mad: &[u8]| {
            let frame = build::frame(&envelope, self.heading.time, mad, &mut buffer)?;
            self.events.push_back(Event::Packet(frame.into()));
            Ok(())
        };
        let result: Result<(), build::Error> = match add(mad) {
            // The kernel hands over a whole table, which may be more than any packet holds.
            Err(error @ build::Error::TooLong(..)) => rmpp::segments(mad)
                .map_err(|_| error)
                .and_then(|mut all| all.try_for_each(|segment| add(&segment))),
            result => result,
        };
        result.map_err(|error| error.to_string())
    }

    fn envelope(&mut self, mad: &[u8], umad: Option<&UmadHeader>) -> Envelope {
        let view = MadView::lenient(mad);
        let peer = match (umad, self.asked) {
            // Only `read` fills in the length. A status marks a send that the kernel gives back.
            (Some(header), _) => {
                let is_sent = self.heading.label == Some(Label::SendBuffer)
                    || header.length == 0
                    || header.status != 0;
                Peer { lid: header.lid.0, is_sender: !is_sent }
            }
            (None, Some(asked)) if view.is_response() => {
                Peer { is_sender: !asked.is_sender, ..asked }
            }
            (None, _) => Peer {
                lid: self.heading.dlid.unwrap_or(UNKNOWN_LID),
                is_sender: view.is_response(),
            },
        };
        if !view.is_response() {
            self.asked = Some(peer);
        }
        let mut envelope = Envelope::for_mad(mad);
        if view.class() != MgmtClass::SubnDirected {
            let (local, remote) = (Address::Lid(UNKNOWN_LID.into()), Address::Lid(peer.lid.into()));
            (envelope.source, envelope.destination) =
                if peer.is_sender { (remote, local) } else { (local, remote) };
        }
        envelope.sl = umad.map_or(0, |header| header.sl % 16);
        envelope
    }
}

fn could_be_smp_data(bytes: &[u8]) -> bool {
    bytes.len() == SMP_DATA_LEN && MadView::lenient(bytes).protocol() == mad_codec::Protocol::Subn
}

/// A MAD that carries the attribute. If that is cut short then so is the MAD, and no field is made up.
fn around(lone: LoneAttribute, data: &[u8]) -> Result<Vec<u8>, String> {
    let LoneAttribute { protocol, definition, is_response } = lone;
    let usual = if is_response { Method::GetResp } else { Method::Get };
    let method = names::only_method(protocol).unwrap_or(usual);
    let len = lone.layout().map_or(0, |table| table.len);
    let mut mad = Mad::new(protocol, method, definition.id);
    let stride = len.next_multiple_of(8);
    let is_table = definition.is_record()
        && is_response
        && data.get(stride..).is_some_and(|more| more.iter().any(|&byte| byte != 0));
    if let (mad_codec::ClassHeader::Sa(sa), true) = (&mut mad.class_header, is_table) {
        (sa.attr_offset, mad.header.method) = ((stride / 8) as u16, Method::GetTableResp);
    }
    let mut bytes = mad
        .with_data(data)
        .and_then(|mad| mad.encode())
        .map_err(|error| format!("too long for {}: {error}", definition.name))?;
    if data.len() < len || is_table {
        bytes.truncate(MadView::lenient(&bytes).data_offset() + data.len());
    }
    Ok(bytes)
}
