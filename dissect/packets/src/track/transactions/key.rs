//! What a response has in common with its request.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use mad_codec::{Lid, MadView, Method, MgmtClass, OpaLid};

use super::Seen;
use crate::link::Address;
use crate::track::connections::Step;

/// The LIDs that name no single port: 0, and the permissive LID in 16 bits and in 24.
const NO_ONE_PORT: [u32; 3] = [0, Lid::PERMISSIVE.0 as u32, OpaLid::PERMISSIVE.0 >> 8];

/// What a request and its response have in common wherever they were captured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// The digest of an address, or [`ANY_PORT`].
    requester: u64,
    /// The management class, or [`CM_STEPS`] plus the step.
    kind: u32,
    /// A communication ID, or the half of the TID that the kernel leaves alone.
    id: u32,
}

const ANY_PORT: u64 = 0;
const CM_STEPS: u32 = 1 << u8::BITS;

impl Key {
    /// That of the transaction which a MAD of any class but the CM's belongs to.
    #[inline(always)]
    pub fn of(Seen { mad, link, .. }: &Seen) -> Self {
        // An ACK has its segment's method with the response bit flipped, so this holds for it too.
        let requester = if mad.is_response() { &link.destination } else { &link.source };
        let kind = u8::from(mad.class()).into();
        Self { requester: port(mad, requester), kind, id: mad.tid() as u32 }
    }

    pub fn of_cm(step: Step, requester: Option<Address>, id: u32) -> Self {
        let requester = requester.as_ref().map_or(ANY_PORT, Address::digest);
        Self { requester, kind: CM_STEPS + step as u32, id }
    }

    /// The same from a port that does not know its own LID yet.
    #[inline]
    pub fn of_any_port(self) -> Self {
        Self { requester: ANY_PORT, ..self }
    }

    #[inline]
    pub fn is_cm(&self) -> bool {
        self.kind >= CM_STEPS
    }

    /// Its place among so many. Consecutive IDs get different places.
    #[inline]
    pub fn slot(&self, slots: u32) -> usize {
        let start = FixedState::default().hash_one(Self { id: 0, ..*self }) as u32;
        let id = if self.is_cm() { self.id ^ self.id.swap_bytes() } else { self.id };
        (start.wrapping_add(id) % slots) as usize
    }
}

/// The address's digest, if it names one port. A directed route's LIDs change on the way.
#[inline]
fn port(mad: &MadView, address: &Option<Address>) -> u64 {
    match address {
        _ if mad.class() == MgmtClass::SubnDirected => ANY_PORT,
        Some(Address::Lid(lid)) if NO_ONE_PORT.contains(lid) => ANY_PORT,
        address => address.as_ref().map_or(ANY_PORT, Address::digest),
    }
}

/// What a response repeats of its request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Subject {
    pub tid: u64,
    /// A digest of the responder's address or route.
    responder: u64,
    /// Its code, or 0 if none is due.
    response_method: u8,
    attr_id: u16,
    /// The modifier or, of a trap, a digest of its notice.
    detail: u32,
}

impl Subject {
    #[inline(always)]
    pub fn of(seen: &Seen) -> Self {
        let mad = &seen.mad;
        let (responder, response_method) = match mad.is_response() {
            true => (&seen.link.source, Some(mad.method())),
            false => (&seen.link.destination, mad.method().response()),
        };
        // Traps may all have one TID, but a TrapRepress repeats the notice.
        let detail = match mad.method() {
            Method::Trap | Method::TrapRepress => FixedState::default().hash_one(mad.data()) as u32,
            _ => mad.attr_mod(),
        };
        Self {
            tid: mad.tid(),
            responder: FixedState::default().hash_one((port(mad, responder), mad.route())),
            response_method: response_method.map_or(0, u8::from),
            attr_id: mad.attr_id(),
            detail,
        }
    }

    /// The half of the TID in which the kernel puts its number for the client.
    pub fn agent(&self) -> u64 {
        self.tid >> 32
    }

    pub fn is_unnumbered_trap(&self) -> bool {
        self.tid == 0 && self.response_method == u8::from(Method::TrapRepress)
    }

    /// How well a `response` suits this request.
    #[inline]
    pub fn likeness(&self, response: &Self, is_same_part: bool) -> Likeness {
        let agreements = [
            self.tid == response.tid || self.agent() == 0,
            self.responder == response.responder,
            self.response_method == response.response_method,
            self.attr_id == response.attr_id,
            self.detail == response.detail,
            is_same_part,
        ];
        Likeness(agreements.iter().fold(0, |bits, &agrees| bits << 1 | u8::from(agrees)))
    }
}

/// How well a MAD suits an exchange: a bit for each point of agreement, the weightiest highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likeness(u8);

impl Likeness {
    pub const SAME_TID: Self = Self(0b10_0000);
    pub const PERFECT: Self = Self(0b11_1111);

    /// Whether the responder, the method and the attribute all agree.
    pub fn is_close(self) -> bool {
        const CLOSE: u8 = 0b01_1100;
        self.0 & CLOSE == CLOSE
    }
}
