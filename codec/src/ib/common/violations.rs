//! Details of the notices that report a wrong key.

use crate::Method;
use crate::declare::*;

/// Details of trap 256: an SMP had the wrong M_Key.
#[deku_layout(bytes = 54)]
pub struct BadMKey {
    pub reserved_0: u16,
    /// Source of the SMP.
    #[layout(summary = "from LID")]
    pub lid: Lid,
    /// Its directed-route source LID.
    pub dr_slid: Lid,
    /// Its method.
    #[layout(summary = "")]
    pub method: Method,
    pub reserved_7: u8,
    /// Its attribute.
    #[layout(hex, summary = "attribute")]
    pub attr_id: u16,
    /// Its attribute modifier.
    #[layout(hex)]
    pub attr_mod: u32,
    /// The key that it carried.
    pub m_key: Key,
    pub reserved_22: u8,
    /// The SMP was directed-route, and the fields for that are valid.
    #[deku(bits = 1)]
    pub dr_notice: bool,
    /// Its return path is longer than there is room for.
    #[deku(bits = 1)]
    pub dr_path_truncated: bool,
    /// Hops in its return path.
    #[deku(bits = 6)]
    pub dr_hop_count: u8,
    /// Its return path, a port to a byte.
    #[layout(harmless)]
    pub dr_return_path: Bytes<30>,
}

/// Details of traps 257 and 258: a packet had the wrong P_Key or Q_Key.
#[deku_layout(bytes = 50)]
pub struct BadKey {
    pub reserved_0: u16,
    /// Source of the packet.
    #[layout(summary = "from LID")]
    pub slid: Lid,
    /// Its destination.
    #[layout(summary = "to LID")]
    pub dlid: Lid,
    /// The key that it carried.
    #[layout(hex, summary = "key")]
    pub key: u32,
    /// Its service level.
    #[deku(bits = 4)]
    pub sl: u8,
    #[deku(bits = 4)]
    pub reserved_10: u8,
    /// Its source queue pair.
    #[deku(bits = 24)]
    pub source_qp: Qpn,
    pub reserved_14: u8,
    /// Its destination queue pair.
    #[deku(bits = 24)]
    pub dest_qp: Qpn,
    /// Its source GID, if it had a GRH.
    pub sgid: Gid,
    /// Its destination GID, if it had a GRH.
    pub dgid: Gid,
}

/// Details of trap 259: a switch port met a packet with the wrong P_Key.
#[deku_layout(bytes = 51)]
pub struct SwitchBadPKey {
    /// A bit for each later field that the switch filled in.
    #[layout(hex)]
    pub data_valid: u16,
    /// Source of the packet.
    #[layout(summary = "from LID")]
    pub slid: Lid,
    /// Its destination.
    #[layout(summary = "to LID")]
    pub dlid: Lid,
    /// The key that it carried.
    #[layout(summary = "P_Key")]
    pub p_key: PKey,
    /// Its service level.
    #[deku(bits = 4)]
    pub sl: u8,
    #[deku(bits = 4)]
    pub reserved_8: u8,
    /// Its source queue pair.
    #[deku(bits = 24)]
    pub source_qp: Qpn,
    pub reserved_12: u8,
    /// Its destination queue pair.
    #[deku(bits = 24)]
    pub dest_qp: Qpn,
    /// Its source GID, if it had a GRH.
    pub sgid: Gid,
    /// Its destination GID, if it had a GRH.
    pub dgid: Gid,
    /// The switch.
    #[layout(summary = "at LID")]
    pub switch_lid: Lid,
    /// The switch's port.
    #[layout(summary = "port")]
    pub port: u8,
}

/// Details of baseboard trap 259: a MAD had the wrong B_Key.
#[deku_layout(bytes = 38)]
pub struct BadBKey {
    /// Source of the MAD.
    #[layout(summary = "from LID")]
    pub lid: Lid,
    /// Its method.
    #[layout(summary = "")]
    pub method: Method,
    pub reserved_3: u8,
    /// Its attribute.
    #[layout(hex, summary = "attribute")]
    pub attr_id: u16,
    /// Its attribute modifier.
    #[layout(hex)]
    pub attr_mod: u32,
    pub reserved_10: u8,
    /// Its source queue pair.
    #[deku(bits = 24)]
    pub qp: Qpn,
    /// The key that it carried.
    pub b_key: Key,
    /// Its source GID, if it had a GRH.
    pub gid: Gid,
}

/// Details of congestion control trap 0: a MAD had the wrong CC_Key.
#[deku_layout(bytes = 40)]
pub struct BadCcKey {
    /// Source of the MAD.
    #[layout(summary = "bad CC_Key from LID")]
    pub lid: Lid,
    /// Its method.
    #[layout(summary = "")]
    pub method: Method,
    pub reserved_3: u8,
    /// Its attribute.
    #[layout(hex, summary = "attribute")]
    pub attr_id: u16,
    pub reserved_6: u16,
    /// Its attribute modifier.
    #[layout(hex)]
    pub attr_mod: u32,
    pub reserved_12: u8,
    /// Its destination queue pair.
    #[deku(bits = 24)]
    pub qp: Qpn,
    /// The key that it carried.
    pub cc_key: Key,
    /// Its source GID, if it had a GRH.
    pub gid: Gid,
}
