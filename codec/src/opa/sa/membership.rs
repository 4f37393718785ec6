//! What clients register with the SA: multicast members, services and subscriptions.

use crate::declare::*;
use crate::ib::common::ServiceId;
use crate::ib::sa::{JoinState, MulticastScope, Selector};
use crate::opa::common::{OpaInformInfo, OpaMtu, OpaRate};

/// A port's membership of a multicast group.
#[deku_layout(bytes = 56)]
pub struct OpaMcMemberRecord {
    /// GID of the group.
    #[layout(summary = "")]
    pub mgid: Gid,
    /// GID of the member.
    pub port_gid: Gid,
    /// Q_Key of the group.
    pub q_key: QKey,
    pub reserved_36: u16,
    /// How to compare the MTU.
    #[deku(bits = 2)]
    pub mtu_selector: Selector,
    /// Largest payload of a packet.
    #[deku(bits = 6)]
    pub mtu: OpaMtu,
    /// Traffic class of the group.
    pub tclass: u8,
    /// Partition of the group.
    pub p_key: PKey,
    /// How to compare the rate.
    #[deku(bits = 2)]
    pub rate_selector: Selector,
    /// Data rate.
    #[deku(bits = 6)]
    pub rate: OpaRate,
    /// How to compare the packet lifetime.
    #[deku(bits = 2)]
    pub packet_life_time_selector: Selector,
    /// Longest time that a packet spends on the way.
    #[deku(bits = 6)]
    pub packet_life_time: Timeout,
    /// SL of the group.
    #[deku(bits = 5)]
    pub sl: u8,
    #[deku(bits = 19)]
    pub reserved_44: u32,
    /// Most routers that a packet may cross.
    pub hop_limit: u8,
    /// Scope of the group's GID.
    #[deku(bits = 4)]
    pub scope: MulticastScope,
    /// Kinds of membership.
    #[deku(bits = 4)]
    #[layout(summary = "", component = 17)]
    pub join_state: JoinState,
    /// Another port made the join for the member.
    #[deku(bits = 1)]
    pub proxy_join: bool,
    #[deku(bits = 23)]
    #[layout(components = 0)]
    pub reserved_49: u32,
    /// LID of the group.
    #[layout(summary = "MLID", nonzero)]
    pub mlid: OpaLid,
}

/// A service that a port offers.
#[deku_layout(bytes = 184)]
pub struct OpaServiceRecord {
    /// ID of the service.
    #[layout(summary = "ID")]
    pub service_id: ServiceId,
    /// LID of the port.
    #[layout(summary = "LID")]
    pub service_lid: OpaLid,
    /// Partition in which it is offered.
    pub service_p_key: PKey,
    pub reserved_14: u16,
    /// GID of the port.
    pub service_gid: Gid,
    /// Seconds until the record lapses. All ones is never.
    pub service_lease: u32,
    pub reserved_36: u32,
    /// Key that a client needs to change the record.
    pub service_key: ServiceKey,
    /// Name of the service.
    #[layout(summary = "")]
    pub service_name: Text<64>,
    /// Bytes that the service defines.
    #[layout(components = 16, unused = 0, sensitive = Opaque)]
    pub service_data8: [u8; 16],
    /// 16-bit words that the service defines.
    #[layout(components = 8, unused = 0, sensitive = Opaque)]
    pub service_data16: [u16; 8],
    /// 32-bit words that the service defines.
    #[layout(components = 4, unused = 0, sensitive = Opaque)]
    pub service_data32: [u32; 4],
    /// 64-bit words that the service defines.
    #[layout(hex, components = 2, unused = 0, sensitive = Opaque)]
    pub service_data64: [u64; 2],
}

/// A subscription to notices.
#[deku_layout(bytes = 48)]
pub struct OpaInformInfoRecord {
    /// LID of the subscriber.
    #[layout(summary = "LID")]
    pub subscriber_lid: OpaLid,
    /// Tells one subscriber's records apart.
    pub enumeration: u16,
    pub reserved_6: u16,
    /// The subscription.
    #[layout(summary = "")]
    pub inform_info: OpaInformInfo,
}
