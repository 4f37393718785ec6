//! The forwarding tables of a switch.

use crate::declare::*;

/// A block of a switch's unicast routes, indexed by LID.
#[deku_layout(bytes = 64)]
pub struct LinearForwardingTable {
    /// Output port for each LID, or 255 for no route.
    #[layout(summary = "LID→port", index = "LID", unused = 255)]
    pub ports: [u8; 64],
}

/// A block of a switch's unicast routes, in no order.
#[deku_layout(bytes = 64)]
pub struct RandomForwardingTable {
    /// The routes.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub entries: [RandomForwardingEntry; 16],
}

/// One route in a random forwarding table.
#[deku_layout(bytes = 4)]
pub struct RandomForwardingEntry {
    /// Base LID of the destination.
    #[layout(summary = "LID")]
    pub lid: Lid,
    /// The entry is in use.
    #[deku(bits = 1)]
    pub valid: bool,
    /// The entry covers 2 to this power LIDs.
    #[deku(bits = 3)]
    pub lmc: u8,
    #[deku(bits = 4)]
    pub reserved_2: u8,
    /// Output port.
    #[layout(summary = "port")]
    pub port: u8,
}

/// A block of a switch's multicast routes, for 16 of its ports.
#[deku_layout(bytes = 64)]
pub struct MulticastForwardingTable {
    /// Output ports of each group. Bit n is port 16 × position + n.
    #[layout(hex, summary = "MLID→ports", index = "MLID", first = 0xc000, unused = 0)]
    pub port_masks: [u16; 32],
}

/// Selects 32 groups and 16 ports of a multicast forwarding table.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct MulticastModifier {
    /// Which 16 ports the masks cover.
    #[deku(bits = 4)]
    #[layout(summary = "position")]
    pub position: u8,
    #[deku(bits = 19)]
    pub reserved_0: u32,
    /// Block of the table, from 0.
    #[deku(bits = 9)]
    #[layout(summary = "block", block)]
    pub block: u16,
}
