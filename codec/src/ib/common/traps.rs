//! Details of the notices that report a change.

use crate::declare::*;
use crate::ib::smp::{CapabilityMask, CapabilityMask2};

/// Details of traps 64 to 67: a port or a multicast group has come or gone.
#[deku_layout(bytes = 22)]
pub struct GidChange {
    pub reserved_0: Bytes<6>,
    /// The port or group.
    #[layout(summary = "")]
    pub gid: Gid,
}

/// Details of traps 68 and 69: paths were withdrawn or worked out again.
#[deku_layout(bytes = 9)]
pub struct PathChange {
    /// PathRecord fields that select the paths.
    #[layout(hex)]
    pub component_mask: u64,
    /// Trap 69 will follow when there are new paths.
    #[deku(bits = 1)]
    pub wait_for_repath: bool,
    #[deku(bits = 7)]
    pub reserved_8: u8,
}

/// Details of trap 128: a link of a switch has gone up or down. The trap does not say which.
#[deku_layout(bytes = 2)]
pub struct LinkStateChange {
    /// The switch.
    #[layout(summary = "at LID")]
    pub lid: Lid,
}

/// Details of traps 129 to 131: a port has passed an error threshold.
#[deku_layout(bytes = 5)]
pub struct PortThreshold {
    pub reserved_0: u16,
    /// The node.
    #[layout(summary = "at LID")]
    pub lid: Lid,
    /// The port.
    #[layout(summary = "port")]
    pub port: u8,
}

/// Details of trap 144: something has changed that the subnet manager should read again.
#[deku_layout(bytes = 14)]
pub struct LocalChange {
    pub reserved_0: u16,
    /// The port.
    #[layout(summary = "at LID")]
    pub lid: Lid,
    #[deku(bits = 15)]
    pub reserved_4: u16,
    /// The change flags are valid.
    #[deku(bits = 1)]
    pub other_local_changes: bool,
    /// The port's capabilities now.
    pub capability_mask: CapabilityMask,
    /// What else has changed.
    #[layout(summary = "", nonzero)]
    pub change_flags: ChangeFlags,
    /// The port's further capabilities now.
    pub capability_mask2: CapabilityMask2,
}

flags! {
    /// Changes that trap 144 reports besides that of the capability mask.
    pub struct ChangeFlags: u16 {
        /// The node has a new description.
        NODE_DESCRIPTION = 0 => "NodeDescription",
        /// Other link widths are enabled.
        LINK_WIDTH_ENABLED = 1 => "LinkWidthEnabled",
        /// Other link speeds are enabled.
        LINK_SPEED_ENABLED = 2 => "LinkSpeedEnabled",
        /// The port's subnet manager has a new priority.
        SM_PRIORITY = 3 => "SMPriority",
        /// The port's place in its chassis has changed.
        HIERARCHY_INFO = 4 => "HierarchyInfo",
        /// The second capability mask has changed.
        CAPABILITY_MASK2 = 5 => "CapabilityMask2",
    }
}

/// Details of trap 145: a node has a new system image GUID.
#[deku_layout(bytes = 14)]
pub struct SystemImageChange {
    pub reserved_0: u16,
    /// The node.
    #[layout(summary = "at LID")]
    pub lid: Lid,
    pub reserved_4: u16,
    /// The new GUID.
    #[layout(summary = "to")]
    pub system_image_guid: Guid,
}

/// Details of baseboard trap 260: an event in a module or chassis.
#[deku_layout(bytes = 54)]
pub struct BaseboardEvent {
    /// Length of the event's data.
    pub data_length: u8,
    /// Source of the event.
    #[layout(summary = "")]
    pub trap_type: BaseboardEventType,
    /// Qualifies the type.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub trap_type_modifier: u32,
    /// The event's data.
    pub trap_data: Bytes<49>,
}

codes! {
    /// Source of a baseboard event.
    pub enum BaseboardEventType: u8 {
        /// The module management entity.
        Mme = 0 => "MME",
        /// The module management entity, with a vendor's data.
        OemMme = 1 => "OEM MME",
        /// The chassis management entity is ready to receive.
        CmeRtr = 2 => "CME RTR",
        /// A wake request event.
        Wre = 3 => "WRE",
        /// The chassis management entity.
        Cme = 4 => "CME",
        /// The chassis management entity, with a vendor's data.
        OemCme = 5 => "OEM CME",
    }
}
