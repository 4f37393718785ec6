//! State and settings of a port.

use super::{
    CapabilityMask, CapabilityMask2, ExtendedSpeeds, ExtendedSpeeds2, Lifetime, LinkSpeeds,
    LinkWidths, PortPhysicalState, PortState, VirtualLanes, link,
};
use crate::declare::*;
use crate::ib::common::Mtu;

/// State, settings and capabilities of one port. In a Set, zero leaves a state, width or speed as
/// it is.
#[deku_layout(bytes = 64)]
pub struct PortInfo {
    /// Key that SMPs to this port must carry, or 0 for none.
    pub m_key: Key,
    /// Subnet prefix: the upper half of the port's GIDs.
    #[layout(hex, sensitive = Prefix)]
    pub gid_prefix: u64,
    /// Base LID. On a switch only port 0 has one.
    #[layout(summary = "LID", nonzero)]
    pub lid: Lid,
    /// LID of the master subnet manager.
    pub master_sm_lid: Lid,
    /// What the port supports.
    pub capability_mask: CapabilityMask,
    /// 0 if the node is healthy, else a code that leads to VendorDiag.
    #[layout(hex)]
    pub diag_code: u16,
    /// Seconds after a wrong M_Key for which protection lasts, or 0 for ever.
    pub m_key_lease_period: u16,
    /// Port on which the request arrived.
    pub local_port_num: u8,
    /// Widths that the link may train to. 255 enables all that are supported.
    pub link_width_enabled: LinkWidths,
    /// Widths that the port is capable of.
    pub link_width_supported: LinkWidths,
    /// Width of the link.
    pub link_width_active: LinkWidths,
    /// Speeds up to QDR that the port is capable of.
    #[deku(bits = 4)]
    pub link_speed_supported: LinkSpeeds,
    /// Logical state of the port.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub port_state: PortState,
    /// Physical state of the port.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub port_physical_state: PortPhysicalState,
    /// Physical state to enter when the link goes down: Sleep or Polling.
    #[deku(bits = 4)]
    pub link_down_default_state: PortPhysicalState,
    /// What a Get with the wrong M_Key sees: 0 everything, 1 all but the key, 2 and 3 nothing.
    #[deku(bits = 2)]
    pub m_key_protect_bits: u8,
    #[deku(bits = 3)]
    pub reserved_34: u8,
    /// The port has 2 to this power LIDs.
    #[deku(bits = 3)]
    #[layout(summary = "LMC", nonzero)]
    pub lmc: u8,
    /// Speed of the link, unless an extended speed is active.
    #[deku(bits = 4)]
    pub link_speed_active: LinkSpeeds,
    /// Speeds up to QDR that the link may train to. 15 enables all that are supported.
    #[deku(bits = 4)]
    pub link_speed_enabled: LinkSpeeds,
    /// MTU in use on the link.
    #[deku(bits = 4)]
    pub neighbor_mtu: Mtu,
    /// Service level that reaches the master subnet manager.
    #[deku(bits = 4)]
    pub master_sm_sl: u8,
    /// Data lanes that the port is capable of.
    #[deku(bits = 4)]
    pub vl_cap: VirtualLanes,
    /// What the node asks of the subnet manager when it starts.
    #[deku(bits = 4)]
    pub init_type: InitType,
    /// High-priority data, in units of 4 KiB, that may pass before a low-priority packet. 255 is no
    /// limit.
    pub vl_high_limit: u8,
    /// Entries in the high-priority arbitration table.
    pub vl_arbitration_high_cap: u8,
    /// Entries in the low-priority arbitration table.
    pub vl_arbitration_low_cap: u8,
    /// What the subnet manager did about the node's wishes.
    #[deku(bits = 4)]
    #[layout(hex)]
    pub init_type_reply: u8,
    /// Largest MTU that the port is capable of.
    #[deku(bits = 4)]
    pub mtu_cap: Mtu,
    /// Packets dropped in a row, for waiting too long, after which a lane counts as stalled.
    #[deku(bits = 3)]
    pub vl_stall_count: u8,
    /// Longest time that a packet may wait at the head of a queue.
    #[deku(bits = 5)]
    pub hoq_life: Lifetime,
    /// Data lanes in use.
    #[deku(bits = 4)]
    pub operational_vls: VirtualLanes,
    /// Check the P_Key of received packets.
    #[deku(bits = 1)]
    pub partition_enforcement_inbound: bool,
    /// Check the P_Key of sent packets.
    #[deku(bits = 1)]
    pub partition_enforcement_outbound: bool,
    /// Drop received raw packets.
    #[deku(bits = 1)]
    pub filter_raw_inbound: bool,
    /// Drop raw packets instead of sending them.
    #[deku(bits = 1)]
    pub filter_raw_outbound: bool,
    /// SMPs received with a wrong M_Key.
    #[layout(error_counter)]
    pub m_key_violations: u16,
    /// Packets received with a wrong P_Key.
    #[layout(error_counter)]
    pub p_key_violations: u16,
    /// Packets received with a wrong Q_Key.
    #[layout(error_counter)]
    pub q_key_violations: u16,
    /// Entries in the port's GUID table.
    pub guid_cap: u8,
    /// Tells the port's clients to renew their multicast joins and subscriptions.
    #[deku(bits = 1)]
    #[layout(summary = "reregister", nonzero)]
    pub client_reregister: bool,
    /// Suppresses traps about the P_Key of multicast packets.
    #[deku(bits = 2)]
    pub multicast_p_key_trap_suppression_enabled: u8,
    /// Longest time that a packet takes to cross the subnet.
    #[deku(bits = 5)]
    pub subnet_timeout: Timeout,
    #[deku(bits = 3)]
    pub reserved_52: u8,
    /// Longest time that the port takes to answer an SMP.
    #[deku(bits = 5)]
    pub resp_time_value: Timeout,
    /// Threshold of physical errors for trap 129.
    #[deku(bits = 4)]
    pub local_phy_errors: u8,
    /// Threshold of buffer overruns for trap 130.
    #[deku(bits = 4)]
    pub overrun_errors: u8,
    /// Most flow control credits that the port offers.
    pub max_credit_hint: u16,
    #[deku(bits = 1)]
    pub reserved_56: u8,
    /// Speed of the link, if it is above NDR.
    #[deku(bits = 2)]
    #[layout(components = 0)]
    pub link_speed_ext_active2: ExtendedSpeeds2,
    /// Speeds above NDR that the port is capable of.
    #[deku(bits = 2)]
    #[layout(components = 0)]
    pub link_speed_ext_supported2: ExtendedSpeeds2,
    /// Speeds above NDR that the link may train to.
    #[deku(bits = 3)]
    #[layout(components = 0)]
    pub link_speed_ext_enabled2: ExtendedSpeeds2,
    /// Time for a packet to cross the link and come back.
    #[deku(bits = 24)]
    pub link_round_trip_latency: u32,
    /// What else the port supports.
    pub capability_mask2: CapabilityMask2,
    /// Speed of the link, if it is from FDR to NDR.
    #[deku(bits = 4)]
    pub link_speed_ext_active: ExtendedSpeeds,
    /// Speeds from FDR to NDR that the port is capable of.
    #[deku(bits = 4)]
    pub link_speed_ext_supported: ExtendedSpeeds,
    #[deku(bits = 3)]
    pub reserved_63: u8,
    /// Speeds from FDR to NDR that the link may train to. 30 turns them all off.
    #[deku(bits = 5)]
    #[layout(means = link::enabled_extended_speeds)]
    pub link_speed_ext_enabled: ExtendedSpeeds,
}

/// Selects the port of a PortInfo.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct PortInfoModifier {
    /// The sender understands the speeds above QDR.
    #[deku(bits = 1)]
    pub sm_supports_extended_speeds: bool,
    #[deku(bits = 23)]
    pub reserved_0: u32,
    /// Port number.
    #[layout(summary = "port")]
    pub port: u8,
}

flags! {
    /// What a node asks of the subnet manager when it starts.
    pub struct InitType: u8 {
        /// Load no settings into the port.
        NO_LOAD = 0 => "NoLoad",
        /// Restore the settings that the port had.
        PRESERVE_CONTENT = 1 => "PreserveContent",
        /// Keep the records that refer to the port.
        PRESERVE_PRESENCE = 2 => "PreservePresence",
        /// Do not bring the port up yet.
        DO_NOT_RESUSCITATE = 3 => "DoNotResuscitate",
    }
}
