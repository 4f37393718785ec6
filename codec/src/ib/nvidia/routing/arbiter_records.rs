//! The SA's records of the enhanced arbiters.

use super::{EnhQosArbiterInfo, EnhSlArbiter, VlArbiter, VlGroupsArbiter};
use crate::declare::*;

registry! {
    SubnAdm;
    0x0050 => EnhQosArbiterInfoRecord.named("EnhQoSArbiterInfoRecord");
    0x0051 => EnhVlGroupsArbiterRecord.named("EnhVLGroupsArbiterRecord");
    0x0052 => EnhVlArbiterRecord.named("EnhVLArbiterRecord");
    0x0053 => EnhSlArbiterRecord.named("EnhSLArbiterRecord");
}

/// What a port's enhanced arbiters can do.
#[deku_layout(bytes = 68)]
pub struct EnhQosArbiterInfoRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub lid: Lid,
    pub reserved_2: u16,
    /// Their capabilities and units.
    #[layout(summary = "")]
    pub enh_qos_arbiter_info: EnhQosArbiterInfo,
}

/// A port's groups of lanes, and their bandwidth.
#[deku_layout(bytes = 68)]
pub struct EnhVlGroupsArbiterRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub lid: Lid,
    /// Port number on a switch.
    #[layout(summary = "port")]
    pub output_port_num: u8,
    /// Says what the rates are. Its bits are not public.
    #[layout(hex)]
    pub rate_bw: u8,
    /// The settings.
    #[layout(summary = "")]
    pub vl_groups_arbiter: VlGroupsArbiter,
}

/// The bandwidth of a port's data lanes.
#[deku_layout(bytes = 68)]
pub struct EnhVlArbiterRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub lid: Lid,
    /// Port number on a switch.
    #[layout(summary = "port")]
    pub output_port_num: u8,
    /// Says what the rates are. Its bits are not public.
    #[layout(hex)]
    pub rate_bw: u8,
    /// The settings.
    #[layout(summary = "")]
    pub vl_arbiter: VlArbiter,
}

/// The bandwidth of a port's service levels.
#[deku_layout(bytes = 68)]
pub struct EnhSlArbiterRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub lid: Lid,
    /// Port number on a switch.
    #[layout(summary = "port")]
    pub output_port_num: u8,
    pub reserved_3: u8,
    /// The settings.
    #[layout(summary = "")]
    pub enh_sl_arbiter: EnhSlArbiter,
}
