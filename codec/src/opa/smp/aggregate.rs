//! Aggregate, which carries several attributes in one SMP.

use crate::declare::*;

/// One member of an Aggregate: an attribute with its own ID and modifier.
#[derive(Clone, PartialEq, Eq, Hash, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 8)]
pub struct OpaAggregate {
    /// The member's attribute.
    #[layout(summary = "", hex, meaning = Attribute)]
    pub attr_id: u16,
    /// The agent refused this member and ignored the later ones.
    #[deku(bits = 1)]
    #[layout(summary = "refused", nonzero)]
    pub error: bool,
    /// Reserved.
    pub reserved_2: u8,
    /// Length of the data in units of 8 bytes, as the requester chose it.
    #[deku(bits = 7)]
    pub length: u8,
    /// The member's attribute modifier.
    #[layout(hex)]
    pub attr_mod: u32,
    /// The attribute.
    #[deku(count = "usize::from(*length) * 8")]
    #[layout(holds = MEMBER)]
    pub data: Vec<u8>,
}

const MEMBER: Choice = Choice::attribute(Protocol::OpaSubn, |member| {
    Some((member.get(OpaAggregate::ATTR_ID)?, member.get(OpaAggregate::ATTR_MOD)?))
});
