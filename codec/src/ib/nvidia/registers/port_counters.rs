//! PPCNT, and its groups of counters for the physical layer.

use super::MlnxPortNumbering;
use crate::declare::*;

/// PPCNT: one group of a port's counters.
#[deku_layout(bytes = 8, name = "ppcnt")]
pub struct MlnxPpcnt {
    /// The partition of the switch.
    pub swid: u8,
    /// The low 8 bits of the port's number.
    #[layout(summary = "port")]
    pub local_port: u8,
    /// Which of its numbers that is.
    #[deku(bits = 2)]
    pub numbering: MlnxPortNumbering,
    /// The upper bits of the number.
    #[deku(bits = 2)]
    #[layout(summary = "high bits", nonzero)]
    pub local_port_high: u8,
    /// Which stage of the link is meant. 0 is the network port.
    #[deku(bits = 4)]
    pub port_type: u8,
    #[deku(bits = 2)]
    pub reserved_3: u8,
    /// The group of counters.
    #[deku(bits = 6)]
    #[layout(summary = "")]
    pub group: MlnxCounterGroup,
    /// Sets the counters to zero.
    #[deku(bits = 1)]
    #[layout(summary = "clear", nonzero)]
    pub clear: bool,
    /// Port 255 is a port, and does not stand for all.
    #[deku(bits = 1)]
    pub port_255_is_one: bool,
    /// The answer says which counters there are, and not their values.
    #[deku(bits = 1)]
    #[layout(summary = "support", nonzero)]
    pub asks_support: bool,
    #[deku(bits = 17)]
    pub reserved_4: u32,
    /// The plane, or 0 for the whole port.
    #[deku(bits = 4)]
    #[layout(summary = "plane", nonzero)]
    pub plane: u8,
    /// The profile of the group.
    #[deku(bits = 3)]
    pub group_profile: u8,
    /// The priority or traffic class, in groups that have one.
    #[deku(bits = 5)]
    pub priority: u8,
    /// The counters, laid out according to the group.
    #[deku(read_all)]
    #[layout(holds = COUNTERS)]
    pub counters: Vec<u8>,
}

const COUNTERS: Choice = Choice::layouts(
    &[
        MlnxPhysicalCounters::TABLE,
        MlnxErrorStatistics::TABLE,
        MlnxRetransmissions::TABLE,
        MlnxFecHistogram::TABLE,
    ],
    |register| match register.get(MlnxPpcnt::GROUP)? {
        _ if register.get(MlnxPpcnt::ASKS_SUPPORT)? => None,
        MlnxCounterGroup::Physical => Some(MlnxPhysicalCounters::TABLE),
        MlnxCounterGroup::Statistics => Some(MlnxErrorStatistics::TABLE),
        MlnxCounterGroup::Retransmissions => Some(MlnxRetransmissions::TABLE),
        MlnxCounterGroup::FecHistogram => Some(MlnxFecHistogram::TABLE),
        _ => None,
    },
);

codes! {
    /// A group of PPCNT's counters. Ethernet's have no name here.
    pub enum MlnxCounterGroup: u8, Hex {
        /// Errors and corrections on the wire.
        Physical = 0x12 => "physical layer",
        /// Bit error rates.
        Statistics = 0x16 => "error statistics",
        /// Recoveries of the link.
        Recovery = 0x1a => "recoveries",
        /// Those of PortCounters.
        Port = 0x20 => "port counters",
        /// The same in 64 bits.
        PortExtended = 0x21 => "extended port counters",
        /// Codewords that the physical layer sent again.
        Retransmissions = 0x22 => "retransmissions",
        /// Blocks by their number of errors.
        FecHistogram = 0x23 => "FEC histogram",
        /// InfiniBand's packets.
        Packets = 0x25 => "packets",
        /// Further counters for InfiniBand.
        General = 0x26 => "general",
        /// In a write that clears, every group.
        All = 0x3f => "all",
    }
}

/// Errors and corrections on the wire.
#[deku_layout(bytes = 248, min_bytes = 8, name = "physical")]
pub struct MlnxPhysicalCounters {
    /// Milliseconds since the counters were cleared.
    pub time_since_clear: u64,
    /// Symbols that were not valid.
    #[layout(summary, nonzero)]
    pub symbol_errors: u64,
    /// Blocks with a wrong header.
    pub sync_header_errors: u64,
    /// Errors that each lane's check found.
    #[layout(index = "lane")]
    pub lane_errors: [u64; 4],
    /// Blocks that the Fire code repaired.
    #[layout(index = "lane")]
    pub fire_code_corrected: [u64; 4],
    /// Blocks that it could not repair.
    #[layout(index = "lane")]
    pub fire_code_uncorrectable: [u64; 4],
    /// Blocks that the Reed-Solomon code repaired.
    pub rs_corrected_blocks: u64,
    /// Blocks that it could not repair.
    #[layout(summary, nonzero)]
    pub rs_uncorrectable_blocks: u64,
    /// Blocks with no error.
    pub rs_clean_blocks: u64,
    pub reserved_144: Bytes<8>,
    /// Symbols that it repaired.
    pub rs_corrected_symbols: u64,
    /// The same on lanes 0 to 3.
    #[layout(index = "lane")]
    pub rs_corrected_by_lane: [u64; 4],
    /// Times that the link fell by itself at this end.
    #[layout(summary, nonzero)]
    pub link_downs: u32,
    /// Times that it recovered since it came up.
    #[layout(summary, nonzero)]
    pub recoveries: u32,
    /// Symbols repaired on lanes 4 to 7.
    #[layout(index = "lane", first = 4)]
    pub rs_corrected_by_upper_lane: [u64; 4],
    pub reserved_232: Bytes<8>,
    /// Falls that neither end meant.
    pub unintended_downs: u32,
    /// Falls that one end meant.
    pub intended_downs: u32,
}

/// Bit errors before and after correction. A rate is its coefficient × 10^−magnitude.
#[deku_layout(bytes = 132, min_bytes = 8, name = "statistics")]
pub struct MlnxErrorStatistics {
    /// Milliseconds since the counters were cleared.
    pub time_since_clear: u64,
    /// Bits received.
    pub received_bits: u64,
    /// Wrong bits that the physical layer did not put right.
    #[layout(summary, nonzero)]
    pub symbol_errors: u64,
    /// Bits that error correction repaired.
    #[layout(summary, nonzero)]
    pub corrected_bits: u64,
    /// Wrong bits on each lane, before correction.
    #[layout(index = "lane")]
    pub raw_errors: [u64; 8],
    pub reserved_96: u16,
    /// Magnitude of the rate before correction.
    pub raw_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_99: u8,
    /// Its coefficient.
    #[deku(bits = 4)]
    pub raw_ber_coefficient: u8,
    pub reserved_100: u16,
    /// Magnitude of the rate after correction.
    pub effective_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_103: u8,
    /// Its coefficient.
    #[deku(bits = 4)]
    pub effective_ber_coefficient: u8,
    pub reserved_104: u16,
    /// Magnitude of the rate of symbol errors.
    pub symbol_ber_magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_107: u8,
    /// Its coefficient.
    #[deku(bits = 4)]
    pub symbol_ber_coefficient: u8,
    /// Each lane's rate before correction.
    #[layout(index = "lane")]
    pub lane_ber: [MlnxLaneErrorRate; 8],
    /// Wrong bits that error correction left.
    #[layout(summary, nonzero)]
    pub effective_errors: u64,
}

/// A bit error rate of coefficient × 10^−magnitude.
#[deku_layout(bytes = 2)]
pub struct MlnxLaneErrorRate {
    /// The magnitude.
    pub magnitude: u8,
    #[deku(bits = 4)]
    pub reserved_1: u8,
    /// The coefficient.
    #[deku(bits = 4)]
    pub coefficient: u8,
}

/// Codewords that the physical layer sent again.
#[deku_layout(bytes = 72, min_bytes = 8, name = "retransmissions")]
pub struct MlnxRetransmissions {
    /// Codewords received.
    pub received: u64,
    /// Those that were rejected.
    #[layout(summary, nonzero)]
    pub rejected: u64,
    /// Those that could not be repaired.
    #[layout(summary, nonzero)]
    pub uncorrectable: u64,
    /// Codewords sent.
    pub sent: u64,
    /// Those that were sent again.
    #[layout(summary, nonzero)]
    pub resent: u64,
    /// Times that sending started again.
    pub retries: u64,
    /// Times that the two ends synchronised.
    pub syncs: u64,
    /// What resending cost of the bandwidth received.
    pub lost_bandwidth: u64,
    /// The most retries in one window of time.
    pub most_retries: u64,
}

/// Reed-Solomon blocks by their number of errors.
#[deku_layout(bytes = 168, min_bytes = 8, name = "fec_histogram")]
pub struct MlnxFecHistogram {
    /// Blocks in each bin. The register PPHCR gives the bins' limits.
    #[layout(index = "bin")]
    pub bins: [u64; 21],
}
