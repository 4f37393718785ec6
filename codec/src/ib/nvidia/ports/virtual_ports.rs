//! Virtual ports, with which the functions of one adapter each appear as a port of their own.
//!
//! No open source says which bits of the modifier select a virtual port or a block of them.

use crate::declare::*;
use crate::ib::smp::PortState;

/// Whether a physical port has virtual ports, and how many.
#[deku_layout(bytes = 63)]
pub struct MlnxVirtualizationInfo {
    /// Most virtual ports that the port can have.
    #[layout(summary = "capacity")]
    pub vport_cap: u16,
    /// Highest index of those that are enabled.
    #[layout(summary = "top")]
    pub vport_index_top: u16,
    /// The port offers virtual ports to the manager.
    #[deku(bits = 1)]
    #[layout(summary = "enabled", nonzero)]
    pub enabled: bool,
    /// Asks the clients of all virtual ports to register with the SA again.
    #[deku(bits = 1)]
    #[layout(summary = "reregister", nonzero)]
    pub client_reregister: bool,
    /// One of the virtual ports has changed its state.
    #[deku(bits = 1)]
    #[layout(summary = "state changed", nonzero)]
    pub vport_state_change: bool,
    #[deku(bits = 13)]
    pub reserved_4: u16,
    /// Revision of virtualization that the agent implements.
    pub revision: u8,
    /// Optional features.
    #[layout(hex)]
    pub capability_mask: u8,
    pub reserved_8: Bytes<55>,
}

/// State and addresses of one virtual port.
#[deku_layout(bytes = 64, name = "mlnx_vport_info")]
pub struct MlnxVPortInfo {
    /// Logical state.
    #[deku(bits = 4)]
    #[layout(summary = "")]
    pub vport_state: PortState,
    /// Asks its clients to register with the SA again.
    #[deku(bits = 1)]
    #[layout(summary = "reregister", nonzero)]
    pub client_reregister: bool,
    /// It needs a LID of its own, and does not share one.
    #[deku(bits = 1)]
    pub lid_required: bool,
    #[deku(bits = 2)]
    pub reserved_0: u8,
    /// Entries in its table of GUIDs.
    pub guid_cap: u8,
    /// What runs behind it.
    pub capability_mask: MlnxVPortCapabilities,
    /// Packets that it received with a wrong P_Key.
    pub p_key_violations: u16,
    /// Packets that it received with a wrong Q_Key.
    pub q_key_violations: u16,
    /// The LID that the manager gave it.
    #[layout(summary = "LID", nonzero)]
    pub vport_lid: Lid,
    /// Index of the virtual port whose LID it shares, if it needs none of its own.
    pub lid_by_vport_index: u16,
    /// Its GUID.
    #[layout(summary = "", nonzero)]
    pub port_guid: Guid,
    /// Its profile.
    #[layout(hex, sensitive = Opaque)]
    pub port_profile: u64,
    pub reserved_28: Bytes<36>,
}

flags! {
    /// What runs behind a virtual port.
    pub struct MlnxVPortCapabilities: u16 {
        /// A communication manager.
        COMMUNICATION_MANAGEMENT = 0 => "CM",
        /// An agent for tunnelled SNMP.
        SNMP_TUNNELING = 1 => "SNMP",
        /// An agent for device management.
        DEVICE_MANAGEMENT = 2 => "DevMgt",
        /// An agent of a vendor's class.
        VENDOR_CLASS = 3 => "VendorClass",
        /// An agent for boot management.
        BOOT_MANAGEMENT = 4 => "BootMgt",
        /// A subnet manager.
        SM = 5,
        /// A subnet manager that is turned off.
        SM_DISABLED = 6 => "SMDisabled",
    }
}

/// The virtual node to which a virtual port belongs.
#[deku_layout(bytes = 64, name = "mlnx_vnode_info")]
pub struct MlnxVNodeInfo {
    /// Entries in its P_Key table.
    pub partition_cap: u16,
    /// Its port at which the request arrived.
    #[layout(summary = "via port")]
    pub local_port_num: u8,
    /// Virtual ports that it has.
    pub num_ports: u8,
    /// Its GUID.
    #[layout(summary = "")]
    pub vnode_guid: Guid,
    pub reserved_12: Bytes<52>,
}

/// The states of a block of virtual ports.
#[deku_layout(bytes = 64, name = "mlnx_vport_state")]
pub struct MlnxVPortState {
    /// Logical state of each, in the order of their indexes.
    #[deku(bits = 4)]
    #[layout(summary = "", index = "entry", unused = 0)]
    pub states: [PortState; 128],
}
