//! Details of the traps about wrong keys, and about senders that did what they may not.

use crate::declare::*;
use crate::{Method, MgmtClass};

/// Details of trap 1300: a request to the SA had the wrong key.
#[deku_layout(bytes = 38, name = "bad_sa_key")]
pub struct MlnxBadSaKey {
    /// Source of the request.
    #[layout(summary = "from LID")]
    pub slid: Lid,
    /// Its attribute.
    #[layout(hex, summary = "attribute")]
    pub attr_id: u16,
    /// Its method.
    #[layout(summary = "")]
    pub method: Method,
    pub reserved_5: u8,
    /// Its source GID.
    pub sgid: Gid,
    /// The physical port that sent it.
    pub port_guid: Guid,
    /// The key that it carried.
    pub sa_key: Key,
}

/// Details of trap 1301: a request to the SA gave a GID that is not its sender's.
#[deku_layout(bytes = 30, name = "forged_gid")]
pub struct MlnxForgedGid {
    /// Source of the request.
    #[layout(summary = "from LID")]
    pub slid: Lid,
    /// Its attribute.
    #[layout(hex, summary = "attribute")]
    pub attr_id: u16,
    /// Its method.
    #[layout(summary = "")]
    pub method: Method,
    pub reserved_5: u8,
    /// The GID that it gave.
    #[layout(summary = "as")]
    pub sgid: Gid,
    /// The physical port that sent it.
    pub port_guid: Guid,
}

/// Details of trap 1302: a port asked the SA more often than it may.
#[deku_layout(bytes = 30, name = "sa_rate_limit")]
pub struct MlnxSaRateLimit {
    pub reserved_0: Bytes<6>,
    /// Source of the requests.
    #[layout(summary = "from")]
    pub sgid: Gid,
    /// The physical port that sent them.
    pub port_guid: Guid,
}

/// Details of traps 1303 to 1305: a port asked for more groups, services or subscriptions than it
/// may have.
#[deku_layout(bytes = 46, name = "sa_quota")]
pub struct MlnxSaQuota {
    pub reserved_0: Bytes<6>,
    /// Source of the request.
    #[layout(summary = "from")]
    pub sgid: Gid,
    /// The physical port that sent it.
    pub port_guid: Guid,
    /// The port that it was about.
    #[layout(summary = "for")]
    pub target_guid: Guid,
    /// The physical port of that one.
    pub target_port_guid: Guid,
}

/// The directed route to the port that a trap is about.
#[deku_layout(bytes = 25)]
pub struct MlnxTrapRoute {
    /// The route is valid.
    #[deku(bits = 1)]
    pub dr_notice: bool,
    /// It is longer than there is room for.
    #[deku(bits = 1)]
    pub dr_path_truncated: bool,
    /// Its hops.
    #[deku(bits = 6)]
    pub dr_hop_count: u8,
    /// Its ports, one to a byte.
    #[layout(harmless)]
    pub dr_initial_path: Bytes<24>,
}

/// Details of traps 1306 and 1307: a subnet manager runs on a port that may not have one.
#[deku_layout(bytes = 44, name = "forbidden_manager")]
pub struct MlnxForbiddenManager {
    pub reserved_0: u16,
    /// The manager's LID.
    #[layout(summary = "at LID")]
    pub lid: Lid,
    pub reserved_4: u32,
    /// Its port.
    #[layout(summary = "GUID")]
    pub port_guid: Guid,
    #[deku(bits = 24)]
    pub reserved_16: u32,
    /// The way to it.
    pub route: MlnxTrapRoute,
}

/// Details of trap 1308: an answer to the manager had the wrong M_Key.
#[deku_layout(bytes = 52, name = "bad_m_key")]
pub struct MlnxBadMKeyInAnswer {
    pub reserved_0: u16,
    /// Source of the answer.
    #[layout(summary = "from LID")]
    pub lid: Lid,
    /// Its attribute.
    #[layout(hex, summary = "attribute")]
    pub attr_id: u16,
    pub reserved_6: u8,
    /// Its method.
    #[layout(summary = "")]
    pub method: Method,
    /// The port that sent it.
    pub port_guid: Guid,
    #[deku(bits = 24)]
    pub reserved_16: u32,
    /// The way to that port.
    pub route: MlnxTrapRoute,
    /// The key that it carried.
    pub m_key: Key,
}

/// Details of trap 1309: another manager answered with the wrong SM_Key.
#[deku_layout(bytes = 52, name = "bad_sm_key")]
pub struct MlnxBadSmKey {
    pub reserved_0: u16,
    /// Source of the answer.
    #[layout(summary = "from LID")]
    pub lid: Lid,
    pub reserved_4: u32,
    /// The port that sent it.
    pub port_guid: Guid,
    #[deku(bits = 24)]
    pub reserved_16: u32,
    /// The way to that port.
    pub route: MlnxTrapRoute,
    /// The key that it carried.
    pub sm_key: Key,
}

/// Details of trap 1318: a port met a packet that is not allowed there.
#[deku_layout(bytes = 50, name = "forbidden_packet")]
pub struct MlnxForbiddenPacket {
    /// The later fields that are filled in.
    pub data_valid: MlnxPacketFields,
    /// Source of the packet.
    pub slid: Lid,
    /// Its destination.
    pub dlid: Lid,
    #[deku(bits = 28)]
    pub reserved_6: u32,
    /// Why it is not allowed.
    #[deku(bits = 4)]
    pub reason: u8,
    pub reserved_10: u8,
    /// Its source queue pair.
    #[deku(bits = 24)]
    pub source_qp: Qpn,
    /// Hops of its directed route.
    pub hop_count: u8,
    /// Its destination queue pair.
    #[deku(bits = 24)]
    pub dest_qp: Qpn,
    /// The ports of that route.
    #[layout(index = "hop")]
    pub dr_path: [u16; 16],
}

flags! {
    /// The fields of trap 1318 that are filled in.
    pub struct MlnxPacketFields: u16 {
        /// The source.
        SLID = 0 => "SLID",
        /// The destination.
        DLID = 1 => "DLID",
        /// The reason.
        REASON = 2 => "Reason",
        /// The source queue pair.
        SOURCE_QP = 4 => "SourceQP",
        /// The destination queue pair.
        DEST_QP = 5 => "DestQP",
        /// The directed route.
        DR_PATH = 6 => "DRPath",
    }
}

/// Details of trap 1600: a congestion control or vendor MAD had the wrong key.
#[deku_layout(bytes = 38, name = "bad_class_key")]
pub struct MlnxBadClassKey {
    /// Source of the MAD.
    #[layout(summary = "from LID")]
    pub slid: Lid,
    /// Its attribute.
    #[layout(hex, summary = "attribute")]
    pub attr_id: u16,
    /// Its method.
    #[layout(summary = "")]
    pub method: Method,
    /// Its class.
    #[layout(summary = "class")]
    pub mgmt_class: MgmtClass,
    /// Its source GID.
    pub sgid: Gid,
    /// The physical port that sent it.
    pub port_guid: Guid,
    /// The key that it carried.
    pub key: Key,
}

/// Details of trap 0 of classes 0x0a and 0x0c: a MAD had the wrong key.
#[deku_layout(bytes = 38, name = "bad_key")]
pub struct MlnxBadVendorKey {
    /// Source of the MAD.
    #[layout(summary = "from LID")]
    pub slid: Lid,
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
    /// Its destination queue pair.
    #[deku(bits = 24)]
    pub qp: Qpn,
    /// The key that it carried.
    pub key: Key,
    /// Its source GID, if it had a GRH.
    pub sgid: Gid,
}
