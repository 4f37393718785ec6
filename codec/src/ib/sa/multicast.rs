//! Membership of multicast groups.

use super::Selector;
use crate::declare::*;
use crate::ib::common::{Mtu, Rate};

/// A port's membership of a multicast group. A Set joins or creates the group, and a Delete leaves
/// it.
#[deku_layout(bytes = 52)]
pub struct McMemberRecord {
    /// GID of the group.
    #[layout(summary = "")]
    pub mgid: Gid,
    /// GID of the member.
    #[layout(summary = "port", nonzero)]
    pub port_gid: Gid,
    /// Q_Key of the group's packets.
    pub q_key: QKey,
    /// LID of the group.
    #[layout(hex, summary = "MLID", nonzero)]
    pub mlid: Lid,
    /// How the MTU is compared.
    #[deku(bits = 2)]
    pub mtu_selector: Selector,
    /// Largest payload of the group's packets.
    #[deku(bits = 6)]
    pub mtu: Mtu,
    /// Traffic class for the GRH.
    pub tclass: u8,
    /// Partition of the group.
    pub p_key: PKey,
    /// How the rate is compared.
    #[deku(bits = 2)]
    pub rate_selector: Selector,
    /// Rate that every member must be capable of.
    #[deku(bits = 6)]
    pub rate: Rate,
    /// How the lifetime is compared.
    #[deku(bits = 2)]
    pub packet_life_time_selector: Selector,
    /// Longest time that a packet takes to reach a member.
    #[deku(bits = 6)]
    pub packet_life_time: Timeout,
    /// Service level of the group's packets.
    #[deku(bits = 4)]
    pub sl: u8,
    /// Flow label for the GRH.
    #[deku(bits = 20)]
    #[layout(hex)]
    pub flow_label: u32,
    /// Hop limit for the GRH.
    pub hop_limit: u8,
    /// How far the group reaches.
    #[deku(bits = 4)]
    pub scope: MulticastScope,
    /// Kinds of membership.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub join_state: JoinState,
    /// Another port joined on the member's behalf.
    #[deku(bits = 1)]
    pub proxy_join: bool,
    #[deku(bits = 23)]
    pub reserved_49: u32,
}

flags! {
    /// Kinds of membership of a multicast group.
    pub struct JoinState: u8 {
        /// Sends and receives, and keeps the group alive.
        FULL_MEMBER = 0 => "FullMember",
        /// Sends and receives.
        NON_MEMBER = 1 => "NonMember",
        /// Only sends.
        SEND_ONLY_NON_MEMBER = 2 => "SendOnlyNonMember",
        /// Only sends, and keeps the group alive.
        SEND_ONLY_FULL_MEMBER = 3 => "SendOnlyFullMember",
    }
}

codes! {
    /// How far a multicast group reaches.
    pub enum MulticastScope: u8 {
        /// One subnet.
        LinkLocal = 0x2,
        /// One site.
        SiteLocal = 0x5,
        /// One organisation.
        OrganizationLocal = 0x8,
        /// Everywhere.
        Global = 0xe,
    }
}
