//! Small attributes of a port: its state, its LED and its partitions.

use super::{OpaOfflineReason, OpaPortPhysicalState};
use crate::declare::*;
use crate::ib::smp::PortState;
use crate::opa::common::OpaLinkWidths;

/// The part of PortInfo that changes with the link, small enough that one SMP holds a whole switch.
#[deku_layout(bytes = 8)]
pub struct OpaPortStateInfo {
    #[deku(bits = 9)]
    pub reserved_0: u16,
    /// The port's LED is flashing.
    #[deku(bits = 1)]
    pub led_enabled: bool,
    /// An SM has begun to configure the port since the link came up.
    #[deku(bits = 1)]
    pub is_sm_configuration_started: bool,
    /// The neighbour is ready for normal traffic.
    #[deku(bits = 1)]
    pub neighbor_normal: bool,
    /// Why the port is offline or disabled.
    #[deku(bits = 4)]
    #[layout(summary = "reason", nonzero)]
    pub offline_disabled_reason: OpaOfflineReason,
    pub reserved_2: u8,
    /// Physical state of the port.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub port_physical_state: OpaPortPhysicalState,
    /// Logical state of the port.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub port_state: PortState,
    /// Lanes that still transmit.
    pub link_width_downgrade_tx_active: OpaLinkWidths,
    /// Lanes that still receive.
    pub link_width_downgrade_rx_active: OpaLinkWidths,
}

/// A port's beacon LED.
#[deku_layout(bytes = 8)]
pub struct OpaLedInfo {
    /// The LED is on.
    #[deku(bits = 1)]
    #[layout(summary = "LED")]
    pub led_mask: bool,
    #[deku(bits = 31)]
    pub reserved_0: u32,
    pub reserved_4: u32,
}

/// One block of a port's partition table.
#[deku_layout(bytes = 64)]
pub struct OpaPartitionTable {
    /// The P_Keys.
    #[layout(summary = "", index = "index", unused = 0)]
    pub p_keys: [PKey; 32],
}
