//! Fabrics with several planes, and NVLink: filters, ranges of LIDs, and containing a fault.

use crate::declare::*;

/// The LIDs by which traffic to an end port is filtered, one for each plane.
#[deku_layout(bytes = 24)]
pub struct MlnxEndPortPlaneFilterConfig {
    pub reserved_0: Bytes<8>,
    /// The filters.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub filters: [MlnxPlaneFilter; 4],
}

/// The filter of one plane.
#[deku_layout(bytes = 4)]
pub struct MlnxPlaneFilter {
    #[deku(bits = 12)]
    pub reserved_0: u16,
    /// Its LID.
    #[deku(bits = 20)]
    #[layout(summary = "LID")]
    pub lid: u32,
}

/// Filters the traffic from some ports of a switch to others.
#[deku_layout(bytes = 52)]
pub struct MlnxRailFilterConfig {
    #[deku(bits = 14)]
    pub reserved_0: u16,
    /// The filter applies to unicast.
    #[deku(bits = 1)]
    #[layout(summary = "unicast", nonzero)]
    pub unicast_enable: bool,
    /// The filter applies to multicast.
    #[deku(bits = 1)]
    #[layout(summary = "multicast", nonzero)]
    pub multicast_enable: bool,
    /// A bit for each lane to which it applies.
    #[layout(hex, summary = "VLs")]
    pub vl_mask: u16,
    /// Input ports, within a block that the modifier selects.
    #[layout(summary = "from")]
    pub ingress_port_mask: PortMask<16>,
    /// Output ports, within a block that the modifier selects.
    #[layout(summary = "to")]
    pub egress_port_mask: PortMask<32>,
}

/// Divides a switch's forwarding table among three ranges of LIDs.
#[deku_layout(bytes = 36)]
pub struct MlnxLftSplit {
    /// The global LIDs.
    #[layout(summary = "global")]
    pub global: MlnxLidRange,
    /// The anycast LIDs.
    #[layout(summary = "anycast")]
    pub anycast: MlnxLidRange,
    /// The LIDs of the switch's own plane.
    #[layout(summary = "plane")]
    pub local_plane: MlnxLidRange,
}

/// One part of a split forwarding table.
#[deku_layout(bytes = 12)]
pub struct MlnxLidRange {
    #[deku(bits = 12)]
    pub reserved_0: u16,
    /// Its first LID.
    #[deku(bits = 20)]
    #[layout(summary = "from")]
    pub start: u32,
    #[deku(bits = 12)]
    pub reserved_4: u16,
    /// Entries that it can hold.
    #[deku(bits = 20)]
    pub cap: u32,
    #[deku(bits = 12)]
    pub reserved_8: u16,
    /// Its highest LID.
    #[deku(bits = 20)]
    #[layout(summary = "to")]
    pub top: u32,
}

/// A block of a GPU's anycast LIDs.
#[deku_layout(bytes = 64)]
pub struct MlnxAnycastLidInfo {
    /// The LIDs.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub entries: [MlnxAnycastLid; 16],
}

/// One anycast LID.
#[deku_layout(bytes = 4)]
pub struct MlnxAnycastLid {
    #[deku(bits = 7)]
    pub reserved_0: u8,
    /// The manager wants it used now.
    #[deku(bits = 1)]
    #[layout(summary = "used", nonzero)]
    pub is_used: bool,
    #[deku(bits = 4)]
    pub reserved_1: u8,
    /// The LID.
    #[deku(bits = 20)]
    #[layout(summary = "LID")]
    pub lid: u32,
}

/// The action with which each of 128 ports contains a fault.
#[deku_layout(bytes = 64)]
pub struct MlnxContainAndDrainInfo {
    /// Pair n is ports 2n and 2n + 1 of the block.
    #[layout(summary = "", index = "pair", unused = 0)]
    pub pairs: [MlnxContainActions; 64],
}

/// The actions of two neighbouring ports.
#[deku_layout(bytes = 1)]
pub struct MlnxContainActions {
    /// For packets that leave by the even port.
    #[deku(bits = 2)]
    #[layout(summary = "even egress", nonzero)]
    pub even_egress: MlnxContainAction,
    /// For packets that arrive at the even port.
    #[deku(bits = 2)]
    #[layout(summary = "even ingress", nonzero)]
    pub even_ingress: MlnxContainAction,
    /// For packets that leave by the odd port.
    #[deku(bits = 2)]
    #[layout(summary = "odd egress", nonzero)]
    pub odd_egress: MlnxContainAction,
    /// For packets that arrive at the odd port.
    #[deku(bits = 2)]
    #[layout(summary = "odd ingress", nonzero)]
    pub odd_ingress: MlnxContainAction,
}

codes! {
    /// How a port contains a fault.
    pub enum MlnxContainAction: u8 {
        /// It does nothing.
        NoAction = 0 => "no action",
        /// It contains and drains the traffic.
        ContainAndDrain = 1 => "contain and drain",
        /// It takes the link down.
        LinkDown = 2 => "link down",
    }
}

/// Whether each of 128 ports is containing and draining.
#[deku_layout(bytes = 64)]
pub struct MlnxContainAndDrainPortState {
    /// Pair n is ports 2n and 2n + 1 of the block.
    #[layout(summary = "", index = "pair", unused = 0)]
    pub pairs: [MlnxContainStates; 64],
}

/// The states of two neighbouring ports.
#[deku_layout(bytes = 1)]
pub struct MlnxContainStates {
    /// For packets that leave by the even port.
    #[deku(bits = 2)]
    #[layout(summary = "even egress", nonzero)]
    pub even_egress: MlnxContainState,
    /// For packets that arrive at the even port.
    #[deku(bits = 2)]
    #[layout(summary = "even ingress", nonzero)]
    pub even_ingress: MlnxContainState,
    /// For packets that leave by the odd port.
    #[deku(bits = 2)]
    #[layout(summary = "odd egress", nonzero)]
    pub odd_egress: MlnxContainState,
    /// For packets that arrive at the odd port.
    #[deku(bits = 2)]
    #[layout(summary = "odd ingress", nonzero)]
    pub odd_ingress: MlnxContainState,
}

codes! {
    /// Whether a port is containing and draining.
    pub enum MlnxContainState: u8 {
        /// It stays as it is.
        NoChange = 0 => "no change",
        /// It is.
        Set = 1 => "set",
        /// It is not.
        Clear = 2 => "clear",
    }
}
