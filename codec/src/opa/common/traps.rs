//! The details of each generic notice.

use crate::Method;
use crate::declare::*;
use crate::opa::smp::{OpaPortCapabilities, OpaPortCapabilities3};

/// Traps 64 to 67: a port or multicast group has come or gone.
#[deku_layout(bytes = 16)]
pub struct OpaGidChange {
    /// The port or group.
    #[layout(summary = "")]
    pub gid: Gid,
}

/// Traps 128 and 2048: the state or width of at least one link of a switch has changed.
#[deku_layout(bytes = 4)]
pub struct OpaLinkChange {
    /// The switch.
    #[layout(summary = "at LID")]
    pub lid: OpaLid,
}

/// Traps 129 to 131: a port's errors have passed a threshold.
#[deku_layout(bytes = 5)]
pub struct OpaPortThreshold {
    /// The node.
    #[layout(summary = "at LID")]
    pub lid: OpaLid,
    /// The port.
    #[layout(summary)]
    pub port: u8,
}

flags! {
    /// Settings of a port that have changed without the SM.
    pub struct OpaChangeFlags: u16 {
        /// The node's description.
        NODE_DESCRIPTION = 0 => "NodeDescription",
        /// The enabled widths.
        LINK_WIDTH_ENABLED = 1 => "LinkWidthEnabled",
        /// The enabled speeds.
        LINK_SPEED_ENABLED = 2 => "LinkSpeedEnabled",
        /// The widths that the link may fall back to.
        LINK_WIDTH_DOWNGRADE_ENABLED = 3 => "LinkWidthDowngradeEnabled",
    }
}

/// Trap 144: a port's capabilities or settings have changed.
#[deku_layout(bytes = 14)]
pub struct OpaLocalChange {
    /// The port.
    #[layout(summary = "at LID")]
    pub lid: OpaLid,
    /// Its capabilities now.
    pub capability_mask: OpaPortCapabilities,
    pub reserved_8: u16,
    /// Its Omni-Path capabilities now.
    pub capability_mask3: OpaPortCapabilities3,
    /// What else has changed.
    #[layout(summary = "", nonzero)]
    pub change_flags: OpaChangeFlags,
}

/// Trap 145: a node's system image GUID has changed.
#[deku_layout(bytes = 12)]
pub struct OpaSystemImageChange {
    /// The new GUID.
    #[layout(summary = "to")]
    pub system_image_guid: Guid,
    /// The node.
    #[layout(summary = "at LID")]
    pub lid: OpaLid,
}

/// Trap 256: an SMP had the wrong M_Key.
#[deku_layout(bytes = 54)]
pub struct OpaBadMKey {
    /// Source of the SMP.
    #[layout(summary = "from LID")]
    pub lid: OpaLid,
    /// Its directed-route source LID.
    pub dr_slid: OpaLid,
    /// Its method.
    #[layout(summary = "")]
    pub method: Method,
    /// It came by directed route.
    #[deku(bits = 1)]
    pub dr_notice: bool,
    /// Its route is longer than the return path here.
    #[deku(bits = 1)]
    pub dr_path_truncated: bool,
    /// Hops in the return path.
    #[deku(bits = 6)]
    pub dr_hop_count: u8,
    /// Its attribute.
    #[layout(summary = "attribute", hex)]
    pub attr_id: u16,
    /// Its attribute modifier.
    #[layout(hex)]
    pub attr_mod: u32,
    /// The M_Key that it carried.
    pub m_key: Key,
    /// The way back to its sender.
    #[layout(harmless)]
    pub dr_return_path: Bytes<30>,
}

/// Traps 257 and 258: a packet had the wrong P_Key or Q_Key.
#[deku_layout(bytes = 56)]
pub struct OpaBadKey {
    /// Source LID of the packet.
    #[layout(summary = "from LID")]
    pub slid: OpaLid,
    /// Its destination LID.
    #[layout(summary = "to LID")]
    pub dlid: OpaLid,
    /// The key that it carried.
    #[layout(summary, hex)]
    pub key: u32,
    /// Its SL.
    #[deku(bits = 5)]
    pub sl: u8,
    #[deku(bits = 27)]
    pub reserved_12: u32,
    /// Its source GID.
    pub sgid: Gid,
    /// Its destination GID.
    pub dgid: Gid,
    pub reserved_48: u8,
    /// Its source QP.
    #[deku(bits = 24)]
    pub source_qp: Qpn,
    pub reserved_52: u8,
    /// Its destination QP.
    #[deku(bits = 24)]
    pub dest_qp: Qpn,
}

flags! {
    /// Fields of trap 259 that the switch has filled in.
    pub struct OpaBadPKeyFields: u16 {
        /// The destination GID.
        DGID = 8 => "DGID",
        /// The source GID.
        SGID = 9 => "SGID",
        /// The destination QP.
        DEST_QP = 10 => "DestQP",
        /// The source QP.
        SOURCE_QP = 11 => "SourceQP",
        /// The SL.
        SL = 12 => "SL",
        /// The P_Key.
        P_KEY = 13 => "P_Key",
        /// The destination LID.
        DLID = 14 => "DLID",
        /// The source LID.
        SLID = 15 => "SLID",
    }
}

/// Trap 259: a switch's external port refused a packet's P_Key.
#[deku_layout(bytes = 56)]
pub struct OpaSwitchBadPKey {
    /// Which of the other fields are filled in.
    pub data_valid: OpaBadPKeyFields,
    /// The P_Key that the packet carried.
    #[layout(summary = "key")]
    pub p_key: PKey,
    /// Its source LID.
    #[layout(summary = "from LID")]
    pub slid: OpaLid,
    /// Its destination LID.
    #[layout(summary = "to LID")]
    pub dlid: OpaLid,
    /// Its SL.
    #[deku(bits = 5)]
    pub sl: u8,
    #[deku(bits = 27)]
    pub reserved_12: u32,
    /// Its source GID.
    pub sgid: Gid,
    /// Its destination GID.
    pub dgid: Gid,
    /// Its source QP.
    #[deku(bits = 24)]
    pub source_qp: Qpn,
    pub reserved_51: u8,
    /// Its destination QP.
    #[deku(bits = 24)]
    pub dest_qp: Qpn,
    pub reserved_55: u8,
}
