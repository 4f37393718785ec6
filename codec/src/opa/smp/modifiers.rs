//! Attribute modifiers. Most count the ports or blocks of the data in their top byte.

use super::OpaVlArbitrationSection;
use crate::declare::*;
use crate::opa::words;

/// Gives only the number of ports or blocks.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaCountModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    #[deku(bits = 24)]
    pub reserved_1: u32,
}

/// Selects a run of ports.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaPortsModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    #[deku(bits = 15)]
    pub reserved_1: u16,
    /// A Set applies to this port or block and every later one.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub all: bool,
    /// The first port. An HFI ignores it and answers for the port that received the SMP.
    #[layout(summary)]
    pub port: u8,
}

/// Selects the ports of PortInfo or PortStateInfo.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaPortInfoModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    #[deku(bits = 14)]
    pub reserved_1: u16,
    /// The SM is starting to configure the ports.
    #[deku(bits = 1)]
    #[layout(summary = "start SM configuration", nonzero)]
    pub start_sm_configuration: bool,
    /// A Set applies to this port or block and every later one.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub all: bool,
    /// The first port. An HFI ignores it and answers for the port that received the SMP.
    #[layout(summary)]
    pub port: u8,
}

/// Selects blocks of a port's partition table.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaPartitionTableModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    /// The port, on a switch.
    #[layout(summary)]
    pub port: u8,
    #[deku(bits = 5)]
    pub reserved_2: u8,
    /// The first block.
    #[deku(bits = 11)]
    #[layout(summary, block)]
    pub block: u16,
}

/// Selects pairs of switch ports.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaScToScModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    #[deku(bits = 6)]
    pub reserved_1: u8,
    /// A Set applies to this input port and every later one.
    #[deku(bits = 1)]
    #[layout(summary = "all input ports", nonzero)]
    pub all_input_ports: bool,
    /// A Set applies to this output port and every later one. The blocks then step through input
    /// ports rather than output ports.
    #[deku(bits = 1)]
    #[layout(summary = "all output ports", nonzero)]
    pub all_output_ports: bool,
    /// The first input port.
    #[layout(summary = "input port")]
    pub input_port: u8,
    /// The first output port.
    #[layout(summary = "output port")]
    pub output_port: u8,
}

/// Selects the ports of an SC-to-VL table.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaScToVlModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    #[deku(bits = 11)]
    pub reserved_1: u16,
    /// Changes the transmit table while the link is armed or active.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub asynchronous: bool,
    #[deku(bits = 3)]
    pub reserved_2: u8,
    /// A Set applies to this port or block and every later one.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub all: bool,
    /// The first port. An HFI ignores it and answers for the port that received the SMP.
    #[layout(summary)]
    pub port: u8,
}

/// Selects ports and a section of their VL arbitration tables.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaVlArbitrationModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    /// The section.
    #[layout(summary = "")]
    pub section: OpaVlArbitrationSection,
    #[deku(bits = 7)]
    pub reserved_2: u8,
    /// A Set applies to this port or block and every later one.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub all: bool,
    /// The first port. An HFI ignores it and answers for the port that received the SMP.
    #[layout(summary)]
    pub port: u8,
}

/// Selects blocks of a table with an entry for each unicast LID.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaForwardingModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    #[deku(bits = 5)]
    pub reserved_1: u8,
    /// A Set applies to this port or block and every later one.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub all: bool,
    /// The first block.
    #[deku(bits = 18)]
    #[layout(summary, block)]
    pub block: u32,
}

/// Selects blocks of the multicast forwarding table.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaMulticastModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    /// Which 64 ports the masks stand for.
    #[deku(bits = 2)]
    #[layout(summary, nonzero)]
    pub position: u8,
    #[deku(bits = 1)]
    pub reserved_1: u8,
    /// A Set applies to this port or block and every later one.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub all: bool,
    /// The first block.
    #[deku(bits = 20)]
    #[layout(summary, block)]
    pub block: u32,
}

/// Selects blocks of the port group table.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaPortGroupModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    /// Which 64 ports the masks stand for.
    #[deku(bits = 2)]
    #[layout(summary, nonzero)]
    pub position: u8,
    pub reserved_1: u16,
    /// A Set applies to this port or block and every later one.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub all: bool,
    /// The first block.
    #[deku(bits = 5)]
    #[layout(summary, block)]
    pub block: u8,
}

/// Selects blocks of the congestion control table.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaBlocksModifier {
    /// Ports or blocks in the data.
    pub count: u8,
    pub reserved_1: u16,
    /// The first block.
    #[layout(summary)]
    pub block: u8,
}

/// Selects bytes of a cable's memory.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaCableInfoModifier {
    #[deku(bits = 1)]
    pub reserved_0: u8,
    /// Address of the first byte.
    #[deku(bits = 12)]
    #[layout(summary)]
    pub address: u16,
    /// Bytes to read, less one.
    #[deku(bits = 6)]
    #[layout(means = words::length_less_one)]
    pub length: u8,
    #[deku(bits = 5)]
    pub reserved_2: u8,
    /// The port, on a switch.
    #[layout(summary)]
    pub port: u8,
}

/// Gives the size of an Aggregate.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct OpaAggregateModifier {
    #[deku(bits = 24)]
    pub reserved_0: u32,
    /// Members of the aggregate.
    pub count: u8,
}
