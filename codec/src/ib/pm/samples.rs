//! Counting over a set interval.

use super::selected_port;
use crate::declare::*;

/// Sets up a sample: which quantities to count, from when and for how long.
#[deku_layout(bytes = 192, min_bytes = 68)]
pub struct PortSamplesControl {
    /// Transport opcode for the quantities that need one.
    #[layout(hex)]
    pub op_code: u8,
    /// Port number, or 255 for all ports together.
    #[layout(summary = "port", means = selected_port)]
    pub port_select: u8,
    /// Length of a tick, the unit of the start and the interval.
    pub tick: u8,
    #[deku(bits = 5)]
    pub reserved_3: u8,
    /// Code for the width of the counters.
    #[deku(bits = 3)]
    pub counter_width: u8,
    #[deku(bits = 2)]
    pub reserved_4: u8,
    /// Kinds of quantity that each of the first ten counters can count.
    #[deku(bits = 3)]
    #[layout(index = "counter")]
    pub counter_masks_0_to_9: [u8; 10],
    #[deku(bits = 1)]
    pub reserved_8: u8,
    /// Kinds of quantity that each of the last five can count.
    #[deku(bits = 3)]
    #[layout(index = "counter", first = 10)]
    pub counter_masks_10_to_14: [u8; 5],
    /// Code for how many samples can run at once.
    pub sample_mechanisms: u8,
    #[deku(bits = 6)]
    pub reserved_11: u8,
    /// Progress of the sample.
    #[deku(bits = 2)]
    #[layout(summary = "")]
    pub sample_status: SampleStatus,
    /// Optional quantities and counters that the port has.
    #[layout(hex)]
    pub option_mask: u64,
    /// The vendor's quantities that the port has.
    #[layout(hex)]
    pub vendor_mask: u64,
    /// Ticks until the sample starts.
    pub sample_start: u32,
    /// Ticks for which it runs.
    #[layout(summary = "ticks", nonzero)]
    pub sample_interval: u32,
    /// Chosen by the manager, and repeated in the result.
    #[layout(hex, summary = "tag")]
    pub tag: u16,
    /// Quantity for each counter.
    #[layout(index = "counter", unused = 0)]
    pub counter_select: [SampleQuantity; 15],
    pub reserved_68: u32,
    /// Optional quantities that can only be sampled.
    #[layout(hex)]
    pub samples_only_option_mask: u64,
    pub reserved_80: Bytes<112>,
}

/// Result of a sample.
#[deku_layout(bytes = 64)]
pub struct PortSamplesResult {
    /// Tag of the sample.
    #[layout(hex, summary = "tag")]
    pub tag: u16,
    #[deku(bits = 14)]
    pub reserved_2: u16,
    /// Progress of the sample. The counters are valid when it is done.
    #[deku(bits = 2)]
    #[layout(summary = "")]
    pub sample_status: SampleStatus,
    /// The counts.
    #[layout(summary = "counters", index = "counter", unused = 0)]
    pub counters: [u32; 15],
}

/// Result of a sample, in 64 bits.
#[deku_layout(bytes = 128)]
pub struct PortSamplesResultExtended {
    /// Tag of the sample.
    #[layout(hex, summary = "tag")]
    pub tag: u16,
    #[deku(bits = 14)]
    pub reserved_2: u16,
    /// Progress of the sample. The counters are valid when it is done.
    #[deku(bits = 2)]
    #[layout(summary = "")]
    pub sample_status: SampleStatus,
    /// Code for the width of the counters.
    #[deku(bits = 2)]
    pub extended_width: u8,
    #[deku(bits = 30)]
    pub reserved_4: u32,
    /// The counts.
    #[layout(summary = "counters", index = "counter", unused = 0)]
    pub counters: [u64; 15],
}

codes! {
    /// Progress of a sample.
    pub enum SampleStatus: u8 {
        /// It is over, or none was started.
        Done = 0,
        /// It waits for its start.
        Started = 1,
        /// It is counting.
        Running = 2,
    }
}

codes! {
    /// What a sample counts. Every port has these.
    pub enum SampleQuantity: u16 {
        /// Data sent, in words of four bytes.
        PortXmitData = 1,
        /// Data received, in words of four bytes.
        PortRcvData = 2,
        /// Packets sent.
        PortXmitPkts = 3,
        /// Packets received.
        PortRcvPkts = 4,
        /// Ticks spent waiting to send.
        PortXmitWait = 5,
    }
}
