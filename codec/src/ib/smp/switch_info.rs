//! Capacities and settings of a switch.

use super::Lifetime;
use crate::declare::*;

/// Capacities and settings of a switch.
#[deku_layout(bytes = 20)]
pub struct SwitchInfo {
    /// Entries that the linear forwarding table can hold.
    pub linear_fdb_cap: u16,
    /// Entries that the random forwarding table can hold.
    pub random_fdb_cap: u16,
    /// Entries that the multicast forwarding table can hold.
    pub multicast_fdb_cap: u16,
    /// Highest LID in the linear forwarding table. Packets to higher ones are dropped.
    #[layout(summary = "top LID")]
    pub linear_fdb_top: Lid,
    /// Port for LIDs that the random forwarding table lacks.
    pub default_port: u8,
    /// Port for groups that the multicast table lacks.
    pub default_multicast_primary_port: u8,
    /// Port for such groups when the packet came in on the primary port.
    pub default_multicast_not_primary_port: u8,
    /// Longest time that a packet may spend in the switch.
    #[deku(bits = 5)]
    pub life_time_value: Lifetime,
    /// A port has gone up or down. Writing 1 clears it.
    #[deku(bits = 1)]
    #[layout(summary = "port state changed", nonzero)]
    pub port_state_change: bool,
    /// Bit 0 says that one Set can write the SL-to-VL tables of all ports.
    #[deku(bits = 2)]
    pub optimized_sl_to_vl_mapping_programming: u8,
    /// LIDs for each port in the random forwarding table.
    pub lids_per_port: u16,
    /// Entries in the P_Key table of each external port.
    pub partition_enforcement_cap: u16,
    /// Can check the P_Key of received packets.
    #[deku(bits = 1)]
    pub inbound_enforcement_cap: bool,
    /// Can check the P_Key of sent packets.
    #[deku(bits = 1)]
    pub outbound_enforcement_cap: bool,
    /// Can drop received raw packets.
    #[deku(bits = 1)]
    pub filter_raw_inbound_cap: bool,
    /// Can drop raw packets instead of sending them.
    #[deku(bits = 1)]
    pub filter_raw_outbound_cap: bool,
    /// Port 0 is a full end port.
    #[deku(bits = 1)]
    pub enhanced_port0: bool,
    #[deku(bits = 3)]
    pub reserved_16: u8,
    pub reserved_17: u8,
    /// Highest LID in the multicast forwarding table, or 0 for no limit.
    #[layout(hex, summary = "top MLID", nonzero)]
    pub multicast_fdb_top: Lid,
}
