//! Details of the traps about virtual ports.

use crate::declare::*;

/// Details of trap 1144: the manager should read a virtual port again.
#[deku_layout(bytes = 14, name = "vport_change")]
pub struct MlnxVPortChange {
    pub reserved_0: u16,
    /// The physical port.
    #[layout(summary = "at LID")]
    pub lid: Lid,
    #[deku(bits = 15)]
    pub reserved_4: u16,
    /// The change flags are valid.
    #[deku(bits = 1)]
    pub other_local_changes: bool,
    /// The virtual port's capabilities now.
    #[layout(hex)]
    pub capability_mask: u16,
    /// What else has changed.
    #[layout(summary = "", nonzero)]
    pub change_flags: MlnxVPortChanges,
    pub reserved_10: u16,
    /// The virtual port.
    #[layout(summary = "virtual port")]
    pub vport_index: u16,
}

flags! {
    /// Changes that trap 1144 reports besides that of the capability mask.
    pub struct MlnxVPortChanges: u16 {
        /// The virtual node has a new description.
        NODE_DESCRIPTION = 0 => "VNodeDescription",
        /// The port's subnet manager has a new priority.
        SM_PRIORITY = 3 => "SMPriority",
        /// The port's place in its chassis has changed.
        HIERARCHY_INFO = 4 => "HierarchyInfo",
    }
}

/// Details of trap 1146: a virtual port has gone up or down. The trap does not say which.
#[deku_layout(bytes = 4, name = "vport_state_change")]
pub struct MlnxVPortStateChange {
    pub reserved_0: u16,
    /// The physical port.
    #[layout(summary = "at LID")]
    pub lid: Lid,
}

/// Details of traps 1257 and 1258: a packet for a virtual port had the wrong P_Key or Q_Key.
#[deku_layout(bytes = 52, name = "vport_bad_key")]
pub struct MlnxVPortBadKey {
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
    /// Its source GID.
    pub sgid: Gid,
    /// Its destination GID.
    pub dgid: Gid,
    /// The virtual port.
    #[layout(summary = "virtual port")]
    pub vport_index: u16,
}

/// Details of trap 1601: a virtual port broke the policy for tenants.
#[deku_layout(bytes = 35, name = "tenant_violation")]
pub struct MlnxTenantViolation {
    /// The physical port's group.
    #[layout(hex)]
    pub physical_group: u64,
    /// The physical port.
    #[layout(summary = "at")]
    pub physical_guid: Guid,
    /// The virtual port's group.
    #[layout(hex)]
    pub virtual_group: u64,
    /// The virtual port.
    #[layout(summary = "virtual port")]
    pub virtual_guid: Guid,
    /// Its index.
    pub vport_index: u16,
    /// What kind of violation it is.
    #[layout(summary = "type")]
    pub violation: u8,
}
