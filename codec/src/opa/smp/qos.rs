//! Quality of service: the maps from SL through service channel (SC) to VL, arbitration and buffers.
//!
//! An entry of a map is a whole byte, of which the top three bits are reserved.

use super::OpaVlArbitrationModifier;
use crate::declare::*;
use crate::opa::common::OpaVlMask;

/// The SC on which an end port sends each SL.
#[deku_layout(bytes = 32)]
pub struct OpaSlToScMappingTable {
    /// SC for each SL.
    #[layout(summary = "SCs", index = "SL")]
    pub scs: [u8; 32],
}

/// The SL that an end port gives to what it receives on each SC.
#[deku_layout(bytes = 32)]
pub struct OpaScToSlMappingTable {
    /// SL for each SC.
    #[layout(summary = "SLs", index = "SC")]
    pub sls: [u8; 32],
}

/// How the SC changes between two ports of a switch.
#[deku_layout(bytes = 32)]
pub struct OpaScToScMappingTable {
    /// Output SC for each input SC.
    #[layout(summary = "SCs", index = "SC")]
    pub scs: [u8; 32],
}

/// One SC-to-SC map for many pairs of ports.
#[deku_layout(bytes = 96)]
pub struct OpaScToScMultiSet {
    /// The input ports.
    #[layout(summary = "input ports")]
    pub input_ports: PortMask<32>,
    /// The output ports.
    #[layout(summary = "output ports")]
    pub output_ports: PortMask<32>,
    /// Output SC for each input SC.
    #[layout(index = "SC")]
    pub scs: [u8; 32],
}

/// The VL of each SC when a port receives (r) or transmits (t), or when its neighbour transmits
/// (nt).
#[deku_layout(bytes = 32)]
pub struct OpaScToVlMappingTable {
    /// VL for each SC.
    #[layout(summary = "VLs", index = "SC")]
    pub vls: [u8; 32],
}

codes! {
    /// A part of the VL arbitration table.
    pub enum OpaVlArbitrationSection: u8 {
        /// The low-priority weights.
        Low = 0 => "low priority",
        /// The high-priority weights.
        High = 1 => "high priority",
        /// The weights of preempting traffic.
        Preemption = 2 => "preemption",
        /// Which VL may preempt which.
        PreemptionMatrix = 3 => "preemption matrix",
    }
}

impl OpaVlArbitrationSection {
    pub(crate) const LAYOUTS: &[&Table] = &[OpaVlWeights::TABLE, OpaPreemptionMatrix::TABLE];

    pub(crate) fn layout(self) -> Option<&'static Table> {
        match self {
            Self::Low | Self::High | Self::Preemption => Some(OpaVlWeights::TABLE),
            Self::PreemptionMatrix => Some(OpaPreemptionMatrix::TABLE),
            _ => None,
        }
    }
}

/// One section of a port's VL arbitration table.
#[deku_layout(bytes = 256)]
pub struct OpaVlArbitrationTable {
    /// Weights or the preemption matrix, as the modifier says.
    #[layout(holds = SECTION)]
    pub data: Bytes<256>,
}

const SECTION: Choice = Choice::layouts(OpaVlArbitrationSection::LAYOUTS, |table| {
    OpaVlArbitrationModifier::SECTION.read(&table.modifier().to_be_bytes())?.layout()
});

/// One turn in VL arbitration.
#[deku_layout(bytes = 2)]
pub struct OpaVlWeight {
    #[deku(bits = 3)]
    pub reserved_0: u8,
    /// The VL.
    #[deku(bits = 5)]
    #[layout(summary = "VL")]
    pub vl: u8,
    /// How much it may send in this turn. 0 skips the entry.
    #[layout(summary)]
    pub weight: u8,
}

/// The turns of one priority in VL arbitration.
#[deku_layout(bytes = 256)]
pub struct OpaVlWeights {
    /// The turns, in order.
    #[layout(summary = "", unused = 0)]
    pub entries: [OpaVlWeight; 128],
}

/// Which VL may preempt which.
#[deku_layout(bytes = 128)]
pub struct OpaPreemptionMatrix {
    /// The matrix's row for each VL.
    #[layout(index = "VL", unused = 0)]
    pub masks: [OpaVlMask; 32],
}

/// One VL's share of the neighbour's receive buffer.
#[deku_layout(bytes = 4)]
pub struct OpaVlBufferLimits {
    /// Buffer units kept for this VL.
    pub tx_dedicated_limit: u16,
    /// Shared buffer units that this VL may take.
    pub tx_shared_limit: u16,
}

/// How a port divides its neighbour's receive buffer among VLs.
#[deku_layout(bytes = 132)]
pub struct OpaBufferControlTable {
    pub reserved_0: u16,
    /// Buffer units that all VLs share.
    #[layout(summary = "shared")]
    pub tx_overall_shared_limit: u16,
    /// Each VL's share.
    #[layout(index = "VL", unused = 0)]
    pub vls: [OpaVlBufferLimits; 32],
}
