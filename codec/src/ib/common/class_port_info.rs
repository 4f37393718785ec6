//! What a port supports of a class, and where its requests and traps go.

use super::{ClassCapabilities, ClassCapabilities2};
use crate::declare::*;

/// Capabilities of a class's agent or manager. A redirect carries it too, whatever was asked for.
#[deku_layout(bytes = 72)]
pub struct ClassPortInfo {
    /// Highest version of the MAD format that is supported.
    pub base_version: u8,
    /// Highest version of the class that is supported.
    #[layout(summary = "version")]
    pub class_version: u8,
    /// What is supported. The class defines the high byte.
    #[layout(summary = "", nonzero)]
    pub capability_mask: ClassCapabilities,
    /// More capabilities, which the class defines.
    #[deku(bits = 27)]
    pub capability_mask2: ClassCapabilities2,
    /// Longest time from a request to its response.
    #[deku(bits = 5)]
    pub resp_time_value: Timeout,
    /// GID to send requests to, or zero if they need no GRH.
    pub redirect_gid: Gid,
    /// Traffic class for redirected requests.
    pub redirect_tc: u8,
    /// Service level for redirected requests.
    #[deku(bits = 4)]
    pub redirect_sl: u8,
    /// Flow label for redirected requests.
    #[deku(bits = 20)]
    #[layout(hex)]
    pub redirect_fl: u32,
    /// LID to send requests to.
    #[layout(summary = "redirect to LID", nonzero)]
    pub redirect_lid: Lid,
    /// Partition for redirected requests.
    pub redirect_p_key: PKey,
    pub reserved_32: u8,
    /// Queue pair to send requests to.
    #[deku(bits = 24)]
    pub redirect_qp: Qpn,
    /// Q_Key for redirected requests.
    pub redirect_q_key: QKey,
    /// GID to send traps to, or zero if they need no GRH.
    pub trap_gid: Gid,
    /// Traffic class for traps.
    pub trap_tc: u8,
    /// Service level for traps.
    #[deku(bits = 4)]
    pub trap_sl: u8,
    /// Flow label for traps.
    #[deku(bits = 20)]
    #[layout(hex)]
    pub trap_fl: u32,
    /// LID to send traps to.
    #[layout(summary = "traps to LID", nonzero)]
    pub trap_lid: Lid,
    /// Partition for traps.
    pub trap_p_key: PKey,
    /// Hop limit for traps.
    pub trap_hl: u8,
    /// Queue pair to send traps to.
    #[deku(bits = 24)]
    pub trap_qp: Qpn,
    /// Q_Key for traps.
    pub trap_q_key: QKey,
}
