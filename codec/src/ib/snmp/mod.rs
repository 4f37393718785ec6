//! SNMP tunnelled through MADs.

use crate::declare::*;

registry! {
    Snmp;
    0x0010 => CommunityInfo;
    0x0011 => PduInfo;
}

/// The SNMP community of an agent.
#[derive(Clone, Copy, PartialEq, Eq, Hash, DekuRead, DekuWrite, Layout)]
#[deku(endian = "big")]
#[layout(bytes = 64)]
pub struct CommunityInfo {
    /// Name of the community, which serves as its password.
    #[layout(sensitive = Key)]
    pub community_name: Text<64>,
}

/// One segment of an SNMP message.
#[deku_layout(bytes = 192)]
pub struct PduInfo {
    /// The segment, whose length and number are in the class header.
    pub pdu_data: Bytes<192>,
}
