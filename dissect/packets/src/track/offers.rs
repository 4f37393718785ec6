//! Which of the optional counters each performance agent has.
//!
//! Where an agent lacks a counter, its answers have reserved bytes, which may hold anything.

use std::ops::Range;

use foldhash::HashMap;
use mad_codec::ib::common::ClassPortInfo;
use mad_codec::ib::pm::{PortCounters, PortCountersExtended, PortExtendedSpeedsCounters};
use mad_codec::layout::{Field, Table};
use mad_codec::{Attribute, Layout, MadView, Protocol};
use serde::{Deserialize, Serialize};

use super::Seen;
use crate::link::Address;

/// No port has had this many errors, so such a count is stale bytes. All ones is left out, since a
/// counter stops there.
pub const STALE_COUNTS: Range<u64> = 1 << 56..u64::MAX;

/// Bits of CapabilityMask.
const EXTENDED_WIDTH: u32 = 1 << 9;
const EXTENDED_WIDTH_NO_IETF: u32 = 1 << 10;
const XMIT_WAIT: u32 = 1 << 12;
const RS_FEC: u32 = 1 << 14;
const QP1_DROPPED: u32 = 1 << 15;
/// CapabilityMask2 is kept above it, as far as it fits.
const MASK2_SHIFT: u32 = 16;
const EXTENDED_ERRORS: u32 = 1 << 1 << MASK2_SHIFT;

/// What the ClassPortInfo of a performance agent offers. The default is for one that was not seen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer(Option<u32>);

/// Whether the bytes of a field are what its name says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Validity {
    /// Every agent has the field, or this one offers it.
    Certain,
    /// It is the PortXmitWait of an agent whose offer is unknown. That counter is long established.
    Assumed,
    /// The agent lacks the counter, or is not known to have it.
    NotOffered,
}

impl Offer {
    /// The offer that `mad` makes, if it is a performance agent's ClassPortInfo.
    #[inline]
    pub fn in_answer(mad: &MadView) -> Option<Self> {
        let is_class_port_info =
            mad.protocol() == Protocol::Perf && mad.attr_id() == ClassPortInfo::ID;
        if !(is_class_port_info && mad.is_response() && mad.status().is_success()) {
            return None;
        }
        let first = ClassPortInfo::CAPABILITY_MASK.read(mad.data())?;
        let second = ClassPortInfo::CAPABILITY_MASK2.read(mad.data())?;
        Some(Self(Some(u32::from(first.0) | second.0 << MASK2_SHIFT)))
    }

    /// That of a field of `table`.
    #[inline]
    pub fn validity(self, table: &Table, field: &Field) -> Validity {
        match (needed_bits(table, field.offset), self.0) {
            (0, _) => Validity::Certain,
            (needed, Some(offered)) if offered & needed == needed => Validity::Certain,
            (XMIT_WAIT, None) => Validity::Assumed,
            _ => Validity::NotOffered,
        }
    }
}

/// Whether the performance agent that gave `info` has PortCountersExtended.
pub fn has_extended_counters(info: &ClassPortInfo) -> bool {
    u32::from(info.capability_mask.0) & (EXTENDED_WIDTH | EXTENDED_WIDTH_NO_IETF) != 0
}

/// What an agent must offer to have the field at `offset`.
#[inline]
fn needed_bits(table: &Table, offset: usize) -> u32 {
    type Extended = PortCountersExtended;
    let bits_if = |condition, bits| if condition { bits } else { 0 };
    if table == PortCounters::TABLE {
        bits_if(offset == PortCounters::PORT_XMIT_WAIT.offset(), XMIT_WAIT)
            | bits_if(offset == PortCounters::QP1_DROPPED.offset(), QP1_DROPPED)
    } else if table == Extended::TABLE {
        bits_if(offset >= Extended::SYMBOL_ERROR_COUNTER.offset(), EXTENDED_ERRORS)
            | bits_if(offset == Extended::PORT_XMIT_WAIT.offset(), XMIT_WAIT)
            | bits_if(offset == Extended::QP1_DROPPED.offset(), QP1_DROPPED)
    } else if table == PortExtendedSpeedsCounters::TABLE {
        let first = PortExtendedSpeedsCounters::PORT_FEC_CORRECTABLE_BLOCK_COUNTER;
        bits_if(offset >= first.offset(), RS_FEC)
    } else {
        0
    }
}

/// The latest offer at each LID. Only 16-bit LIDs are kept, which bounds it.
#[derive(Default)]
pub(super) struct Offers(HashMap<u16, Offer>);

impl Offers {
    /// Takes the next MAD, and gives the offer of the agent that it goes to or comes from.
    #[inline]
    pub fn observe(&mut self, seen: &Seen) -> Offer {
        if seen.mad.protocol() != Protocol::Perf {
            return Offer::default();
        }
        let agent = if seen.mad.is_response() { seen.link.source } else { seen.link.destination };
        let Some(Address::Lid(lid)) = agent else { return Offer::default() };
        let Ok(lid) = u16::try_from(lid) else { return Offer::default() };
        if let Some(offer) = Offer::in_answer(&seen.mad) {
            self.0.insert(lid, offer);
        }
        self.0.get(&lid).copied().unwrap_or_default()
    }
}
