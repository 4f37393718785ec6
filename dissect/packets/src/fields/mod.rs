//! What a packet says: its named fields, its summary and its problems. Each is worked out only
//! when it is asked for.

mod aliases;
mod datum;
pub mod errno;
pub mod explain;
mod frame;
mod group;
mod header_number;
pub mod hidden;
pub mod keys;
mod layers;
mod log;
mod mad;
pub mod mgid;
mod netlink;
mod nvme;
pub mod problems;
mod reassembly;
mod schema;
mod selector;
pub mod summary;
pub mod text;
mod tshark;
mod tunnel;
mod txn;

pub use aliases::names as tshark_names;
pub use datum::{Datum, Type};
pub(crate) use group::{Fields, Group, Sink, Spec};
pub use layers::Origin;
pub(crate) use layers::{Layer, Part, Read, has_items};
pub use schema::{Entry, Schema, TakenName};
pub use selector::{OWN_PREFIX, Selector, UnknownField};
pub use tshark::{Scope, TimeForm};

use crate::link::Link;
use crate::logged;
use crate::mark::Mark;
use crate::track::{Seen, Tracked};
use crate::{Aspect, Frame, Timestamp};
use mad_codec::layout::{Item, Table, View};
use mad_codec::link::Erf;
use mad_codec::{Body, Layout, MadView, Registry};
use problems::Checksum;
use std::cell::OnceCell;
use std::time::Duration;

/// A frame, with its link headers and what the frames before it say about it.
#[derive(Clone)]
pub struct Packet<'a> {
    /// The frame as it was captured.
    pub frame: Frame<'a>,
    /// What its link headers say.
    pub link: &'a Link,
    /// What the frames before it say about it.
    pub tracked: &'a Tracked,
    /// The MAD as far as it was captured, which may be less than its base header.
    pub mad: Option<MadView<'a>>,
    /// The capture's name, when several are listed together.
    pub file: Option<&'a str>,
    /// Whether the filter, if there is one, matches it.
    pub is_selected: bool,
    /// The time of the packet that was shown before it, or its own for the first. It has this only
    /// in a [`Format`](crate::output::Format) that asks for it.
    pub previous_shown: Option<Timestamp>,
    checksums: OnceCell<[Option<Checksum>; 2]>,
    has_hidden_bytes: OnceCell<bool>,
    /// That of `mad`, if it has been placed already.
    body: Option<&'a Body<'a>>,
}

#[inline(never)]
fn whole_message<'a>(last: &MadView, message: &'a [u8]) -> Option<MadView<'a>> {
    last.is_segment().then(|| last.registry().view(message))
}

impl<'a> Packet<'a> {
    /// The packet in `frame`, whose MAD is read with the attributes of `registry`.
    #[inline(always)]
    pub fn new(
        registry: &'static Registry,
        frame: Frame<'a>,
        link: &'a Link,
        tracked: &'a Tracked,
    ) -> Self {
        Self::with_mad(frame, link, tracked, link.view(registry, frame.data))
    }

    #[inline(always)]
    pub(crate) fn with_mad(
        frame: Frame<'a>,
        link: &'a Link,
        tracked: &'a Tracked,
        mad: Option<MadView<'a>>,
    ) -> Self {
        let (file, previous_shown, checksums) = (None, None, OnceCell::new());
        Self {
            frame,
            link,
            tracked,
            mad,
            previous_shown,
            file,
            is_selected: true,
            checksums,
            has_hidden_bytes: OnceCell::new(),
            body: None,
        }
    }

    /// The MAD with its frame, if it has at least its base header.
    #[inline(always)]
    pub fn seen(&self) -> Option<Seen<'a>> {
        Seen::of(self.frame, self.link, self.mad?)
    }

    /// What the frame states, if it is one of a recording's marks and not a packet.
    #[inline]
    pub fn mark(&self) -> Option<Mark> {
        Mark::of(&self.frame, self.link)
    }

    /// What a log says of it, if it is from one.
    #[inline]
    pub fn logged(&self) -> Option<logged::Entry<'a>> {
        logged::Entry::of(&self.frame, self.link)
    }

    /// Whether the source gives this byte of the frame. Only a log has bytes that stand for nothing.
    pub fn gives_byte(&self, offset: usize) -> bool {
        let in_mad = offset.checked_sub(self.link.mad_offset());
        let is_given = |(mad, at): (MadView, usize)| mad.given().has_bytes(at..at + 1);
        !self.link.is_logged() || self.mad.zip(in_mad).is_some_and(is_given)
    }

    /// In a response, the time since its request, unless the time was made up.
    #[inline]
    pub fn latency(&self) -> Option<Duration> {
        self.frame.observed_time().and(self.tracked.txn.as_ref()?.latency())
    }

    /// The MAD's bytes, if all the rest of the frame was made up. A log's event may have none.
    #[inline]
    pub(crate) fn bare_mad(&self) -> Option<&'a [u8]> {
        let is_bare = !self.frame.evidence.observed(Aspect::LinkHeaders);
        let of_event = self.link.is_logged().then_some(&[][..]);
        self.mad.map(|mad| mad.bytes()).or(of_event).filter(|_| is_bare)
    }

    /// Whether any field of this link header was seen.
    #[inline]
    fn observed_header(&self, header: &View) -> bool {
        header.table().fields.iter().any(|field| self.observed_field(header.table(), field.name))
    }

    /// Whether this field of a link header was seen.
    #[inline(always)]
    fn observed_field(&self, header: &Table, name: &str) -> bool {
        let evidence = self.frame.evidence;
        // An ERF header is there to give the time.
        (evidence.observed(Aspect::Time) || header != Erf::TABLE)
            && evidence.observed_link_field(name)
    }

    /// The ICRC and the VCRC, computed once.
    pub fn checksums(&self) -> &[Option<Checksum>] {
        self.checksums.get_or_init(|| Checksum::all(self))
    }

    /// The whole message, if this frame completes a transfer of several segments.
    #[inline(always)]
    pub fn reassembled(&self) -> Option<MadView<'a>> {
        let message = self.tracked.reassembly.as_ref()?.message()?;
        whole_message(self.mad.as_ref()?, message)
    }

    /// The message that this frame holds or completes.
    #[inline]
    pub fn message(&self) -> Option<MadView<'a>> {
        self.reassembled().or(self.mad)
    }

    /// Lends the same packet with its body placed, to an output that asks for that several times.
    #[inline(always)]
    pub(crate) fn with_body(&self, read: impl FnOnce(&Packet)) {
        let Some(mad) = &self.mad else { return read(self) };
        read(&Packet { body: Some(&mad.body()), ..self.clone() })
    }

    /// This packet's MAD, or the `reassembled` message in its place.
    #[inline(always)]
    fn placed<'p>(&'p self, reassembled: Option<&'p MadView<'a>>) -> Option<Placed<'p>> {
        let own = || self.mad.as_ref().map(|mad| Placed { mad, body: self.body });
        reassembled.map(Placed::from).or_else(own)
    }

    /// The attribute, records or blocks of [`message`](Self::message).
    #[inline]
    pub fn attribute(&self) -> Option<Item<'a>> {
        match self.reassembled().as_ref().or(self.mad.as_ref())?.body() {
            Body::Attribute(item) => Some(item),
            _ => None,
        }
    }
}

/// A message, with its body if that has been placed already.
#[derive(Clone, Copy)]
struct Placed<'a> {
    mad: &'a MadView<'a>,
    body: Option<&'a Body<'a>>,
}

impl<'a> From<&'a MadView<'a>> for Placed<'a> {
    fn from(mad: &'a MadView<'a>) -> Self {
        Self { mad, body: None }
    }
}

impl Placed<'_> {
    #[inline(always)]
    fn read_body(self, read: impl FnOnce(&Body)) {
        let new;
        read(match self.body {
            Some(body) => body,
            None => {
                new = self.mad.body();
                &new
            }
        })
    }
}
