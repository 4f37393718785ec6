//! State and settings of a port.

use super::link_reasons::*;
use super::port_codes::*;
use crate::declare::*;
use crate::ib::smp::{Lifetime, PortState};
use crate::opa::common::{OpaLinkSpeeds, OpaLinkWidths, OpaMtu, OpaVlMask};
use crate::opa::words;

/// Limits on one VL's transmit queue in a switch.
#[deku_layout(bytes = 1)]
pub struct OpaTransmitQueue {
    /// Packets dropped in a row before the VL counts as stalled.
    #[deku(bits = 3)]
    pub vl_stall_count: u8,
    /// Longest wait at the head of the queue.
    #[deku(bits = 5)]
    pub hoq_life: Lifetime,
}

// The SA matches on the capability mask alone, so the other fields are numbered from 64, outside
// any ComponentMask.
/// State, settings and capabilities of one port.
#[deku_layout(bytes = 242)]
pub struct OpaPortInfo {
    /// Base LID of the port or, on a switch's external port, of its neighbour.
    #[layout(summary = "LID", nonzero, component = 64)]
    pub lid: OpaLid,
    /// VLs that use flow control.
    pub flow_control_mask: OpaVlMask,
    /// Entries in the preemption table.
    pub vl_preempt_cap: u8,
    #[deku(bits = 3)]
    pub reserved_9: u8,
    /// Number of data VLs that the port has.
    #[deku(bits = 5)]
    pub vl_cap: u8,
    /// Limit on high-priority traffic in VL arbitration.
    pub vl_high_limit: u16,
    /// Limit on preempting traffic in VL arbitration.
    pub vl_preempting_limit: u16,
    /// Entries in the high-priority arbitration table.
    pub vl_arbitration_high_cap: u8,
    /// Entries in the low-priority arbitration table.
    pub vl_arbitration_low_cap: u8,
    #[deku(bits = 9)]
    pub reserved_16: u16,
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
    pub reserved_18: u8,
    /// Physical state of the port.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub port_physical_state: OpaPortPhysicalState,
    /// Logical state of the port.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub port_state: PortState,
    #[deku(bits = 4)]
    pub reserved_20: u8,
    /// What the port is wired to.
    #[deku(bits = 4)]
    pub port_type: OpaPortType,
    #[deku(bits = 2)]
    pub reserved_21: u8,
    /// Further leading one bits that mark a collective LID.
    #[deku(bits = 3)]
    pub collective_mask: u8,
    /// Leading one bits that mark a multicast LID.
    #[deku(bits = 3)]
    pub multicast_mask: u8,
    /// How much an SMP with the wrong M_Key may read.
    #[deku(bits = 2)]
    pub m_key_protect_bits: u8,
    #[deku(bits = 2)]
    pub reserved_22: u8,
    /// The port answers to 2ⁿ LIDs.
    #[deku(bits = 4)]
    pub lmc: u8,
    #[deku(bits = 3)]
    pub reserved_23: u8,
    /// SL on which to reach the master SM.
    #[deku(bits = 5)]
    pub master_sm_sl: u8,
    /// Why the port is still in the Init state.
    #[deku(bits = 4)]
    pub link_init_reason: OpaLinkInitReason,
    /// The switch checks the P_Key of packets that it receives here.
    #[deku(bits = 1)]
    pub partition_enforcement_inbound: bool,
    /// The switch checks the P_Key of packets that it sends here.
    #[deku(bits = 1)]
    pub partition_enforcement_outbound: bool,
    #[deku(bits = 5)]
    pub reserved_24: u8,
    /// Number of data VLs in use.
    #[deku(bits = 5)]
    pub operational_vls: u8,
    /// P_Key implied by 8B packets.
    pub p_key_8b: PKey,
    /// Upper 12 bits of the P_Key of 10B packets.
    pub p_key_10b: PKey,
    /// SMPs received with the wrong M_Key.
    #[layout(error_counter)]
    pub m_key_violations: u16,
    /// Packets received with the wrong P_Key.
    #[layout(error_counter)]
    pub p_key_violations: u16,
    /// Packets received with the wrong Q_Key.
    #[layout(error_counter)]
    pub q_key_violations: u16,
    pub reserved_36: u8,
    /// QP that traps go to.
    #[deku(bits = 24)]
    pub sm_trap_qp: Qpn,
    pub reserved_40: u8,
    /// QP of the SA.
    #[deku(bits = 24)]
    pub sa_qp: Qpn,
    /// Number of the port at the other end.
    pub neighbor_port_num: u8,
    /// Why the link last went down.
    #[layout(summary = "last down", nonzero)]
    pub link_down_reason: OpaLinkDownReason,
    /// The reason that the other end gave.
    pub neighbor_link_down_reason: OpaLinkDownReason,
    /// The SM asks clients to subscribe and join again.
    #[deku(bits = 1)]
    #[layout(summary = "reregister", nonzero)]
    pub client_reregister: bool,
    /// Multicast packets raise no bad P_Key traps.
    #[deku(bits = 2)]
    pub multicast_p_key_trap_suppression_enabled: u8,
    /// Longest time that a packet takes to cross the subnet.
    #[deku(bits = 5)]
    pub subnet_timeout: Timeout,
    /// Speeds that the port has.
    pub link_speed_supported: OpaLinkSpeeds,
    /// Speeds that the port may use.
    pub link_speed_enabled: OpaLinkSpeeds,
    /// Speed in use.
    #[layout(summary = "", nonzero)]
    pub link_speed_active: OpaLinkSpeeds,
    /// Widths that the port has.
    pub link_width_supported: OpaLinkWidths,
    /// Widths at which the link may come up.
    pub link_width_enabled: OpaLinkWidths,
    /// Width at which the link came up.
    #[layout(summary = "", nonzero)]
    pub link_width_active: OpaLinkWidths,
    /// Widths that the port can fall back to when lanes fail.
    pub link_width_downgrade_supported: OpaLinkWidths,
    /// Widths that the port may fall back to.
    pub link_width_downgrade_enabled: OpaLinkWidths,
    /// Lanes that still transmit.
    pub link_width_downgrade_tx_active: OpaLinkWidths,
    /// Lanes that still receive.
    pub link_width_downgrade_rx_active: OpaLinkWidths,
    #[deku(bits = 1)]
    pub reserved_68: u8,
    /// Protocols that the port has.
    #[deku(bits = 5)]
    pub link_mode_supported: OpaLinkModes,
    /// Protocols that the port may use.
    #[deku(bits = 5)]
    pub link_mode_enabled: OpaLinkModes,
    /// Protocol in use.
    #[deku(bits = 5)]
    pub link_mode_active: OpaLinkModes,
    #[deku(bits = 4)]
    pub reserved_70: u8,
    /// Link CRCs that the port has.
    #[deku(bits = 4)]
    pub ltp_crc_mode_supported: OpaCrcModes,
    /// Link CRCs that the port may use.
    #[deku(bits = 4)]
    pub ltp_crc_mode_enabled: OpaCrcModes,
    /// Link CRC in use.
    #[deku(bits = 4)]
    pub ltp_crc_mode_active: OpaCrcModes,
    /// Optional behaviour that is switched on.
    pub port_mode: OpaPortModes,
    /// Link headers that the port knows.
    pub packet_formats_supported: OpaPacketFormats,
    /// Link headers that the port may use.
    pub packet_formats_enabled: OpaPacketFormats,
    #[deku(bits = 2)]
    pub reserved_78: u8,
    /// Flit spacing modes that the port has.
    #[deku(bits = 2)]
    pub flit_distance_supported: u8,
    /// Flit spacing mode in use.
    #[deku(bits = 2)]
    pub flit_distance_enabled: u8,
    /// Deepest nesting of preemptions that the port may send.
    #[deku(bits = 5)]
    pub max_nest_level_tx_enabled: u8,
    /// Deepest nesting of preemptions that the port can receive.
    #[deku(bits = 5)]
    pub max_nest_level_rx_supported: u8,
    /// Bytes of a packet that go out before it can be preempted.
    pub preemption_min_initial: u16,
    /// Bytes at the end of a packet that cannot be preempted.
    pub preemption_min_tail: u16,
    /// Packets of at least 512 × (n + 1) bytes can be preempted.
    pub preemption_large_pkt_limit: u8,
    /// Packets of at most 32 × (n + 1) bytes can preempt.
    pub preemption_small_pkt_limit: u8,
    /// Highest small packet limit that the port accepts.
    pub preemption_max_small_pkt_limit: u8,
    /// Most preempting traffic, in units of 256 bytes. 255 is no limit.
    pub preemption_limit: u8,
    /// Highest LID in the fabric, on an HFI.
    pub max_lid: OpaLid,
    /// Errors on which the port restarts its link.
    pub port_error_action: OpaPortErrorActions,
    /// Port that packets pass straight to, or 0 for none.
    pub pass_through_egress_port: u8,
    #[deku(bits = 7)]
    pub reserved_97: u8,
    /// Directed-route SMPs pass through too.
    #[deku(bits = 1)]
    pub pass_through_dr_control: bool,
    /// Seconds after a wrong M_Key until the protection lapses. 0 is never.
    pub m_key_lease_period: u16,
    #[deku(bits = 9)]
    pub reserved_100: u16,
    /// Buffer units that VL 15 starts with.
    #[deku(bits = 12)]
    pub vl15_init: u16,
    /// Rate at which VL 15 returns credits, as 32 × 2ⁿ.
    #[deku(bits = 5)]
    pub vl15_credit_rate: u8,
    /// A credit return stands for 2ⁿ buffer units.
    #[deku(bits = 3)]
    pub credit_ack: u8,
    /// A buffer unit is 8 × 2ⁿ bytes.
    #[deku(bits = 3)]
    pub buffer_alloc: u8,
    pub reserved_104: u16,
    /// Next port in the same connector.
    pub bundle_next_port: u8,
    /// This port's first lane in the connector.
    pub bundle_lane: u8,
    /// LID of the master SM.
    pub master_sm_lid: OpaLid,
    /// Key that SMPs must carry.
    pub m_key: Key,
    /// Subnet prefix.
    #[layout(hex, sensitive = Prefix)]
    pub gid_prefix: u64,
    /// Largest packet that the neighbour takes on each VL.
    #[deku(bits = 4)]
    #[layout(index = "VL", unused = 0)]
    pub neighbor_mtu: [OpaMtu; 32],
    /// Limits on each VL's transmit queue.
    #[layout(index = "VL", unused = 0)]
    pub transmit_queues: [OpaTransmitQueue; 32],
    /// IPv6 address for managing the node.
    pub ipv6_address: IpAddress,
    /// IPv4 address for managing the node.
    #[layout(hex, means = words::ipv4, sensitive = Ip)]
    pub ipv4_address: u32,
    pub reserved_196: Bytes<12>,
    /// GUID of the node at the other end.
    pub neighbor_node_guid: Guid,
    /// What the port can do.
    #[layout(component = 0)]
    pub capability_mask: OpaPortCapabilities,
    #[layout(component = 64)]
    pub reserved_220: u16,
    /// What else the port can do.
    pub capability_mask3: OpaPortCapabilities3,
    pub reserved_224: u32,
    /// Receive buffer units, dedicated and shared.
    pub overall_buffer_space: u16,
    /// Upper byte of the depth of the replay buffer.
    pub replay_buffer_depth_high: u8,
    /// Upper byte of the replay depth of the wire.
    pub replay_wire_depth_high: u8,
    /// Standard diagnostic code.
    #[deku(bits = 4)]
    pub universal_diag_code: u8,
    /// The vendor's diagnostic code.
    #[deku(bits = 11)]
    pub vendor_diag_code: u16,
    /// More diagnostic codes follow.
    #[deku(bits = 1)]
    pub diag_code_chain: bool,
    /// Lower byte of the depth of the replay buffer.
    pub replay_buffer_depth: u8,
    /// Lower byte of the replay depth of the wire.
    pub replay_wire_depth: u8,
    #[deku(bits = 4)]
    pub reserved_236: u8,
    /// The HFI on this link may manage the fabric.
    #[deku(bits = 1)]
    pub mgmt_allowed: bool,
    /// The neighbour's firmware has not been authenticated.
    #[deku(bits = 1)]
    pub neighbor_fw_authentication_bypass: bool,
    /// Kind of node at the other end.
    #[deku(bits = 2)]
    pub neighbor_node_type: OpaNeighborType,
    #[deku(bits = 4)]
    pub reserved_237: u8,
    /// Largest packet that the port can take.
    #[deku(bits = 4)]
    pub mtu_cap: OpaMtu,
    #[deku(bits = 3)]
    pub reserved_238: u8,
    /// Longest time that the port takes to answer an SMP.
    #[deku(bits = 5)]
    pub resp_time_value: Timeout,
    /// Port on which the SMP arrived.
    pub local_port_num: u8,
    pub reserved_240: u16,
}
