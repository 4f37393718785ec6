//! What a node of NVIDIA's has beyond NodeInfo and SwitchInfo.

use crate::declare::*;

/// A node's other interfaces, its anycast LIDs and its planes.
#[deku_layout(bytes = 64)]
pub struct MlnxExtendedNodeInfo {
    /// Number of out-of-band interfaces.
    pub num_oob: u8,
    /// Number of PCIe interfaces.
    pub num_pcie: u8,
    /// Kind of SL-to-VL mapping in use.
    #[layout(hex)]
    pub sl_to_vl_active: u8,
    /// Kinds of SL-to-VL mapping that it has.
    #[layout(hex)]
    pub sl_to_vl_cap: u8,
    pub reserved_4: Bytes<9>,
    /// Top of its table of anycast LIDs.
    pub anycast_lid_top: u8,
    /// Capacity of that table.
    pub anycast_lid_cap: u8,
    /// Kind of node, in NVIDIA's own numbering.
    #[layout(summary = "type", nonzero)]
    pub extended_node_type: u8,
    /// Its planes may differ from each other.
    #[deku(bits = 1)]
    #[layout(summary = "asymmetric", nonzero)]
    pub multiplane_asymmetry: bool,
    /// Its links train again by themselves.
    #[deku(bits = 1)]
    #[layout(summary = "retrains", nonzero)]
    pub link_auto_retrain: bool,
    #[deku(bits = 22)]
    pub reserved_16: u32,
    /// Most planes that the chip can have.
    #[layout(summary = "planes", nonzero)]
    pub asic_max_planes: u8,
    pub reserved_20: Bytes<44>,
}

/// A switch's Turbo Path settings, and its upgrade while in service.
#[deku_layout(bytes = 16)]
pub struct MlnxExtendedSwitchInfo {
    #[deku(bits = 26)]
    pub reserved_0: u32,
    /// How far an upgrade in service has come. The low bit asks for one, and the high bit approves it.
    #[deku(bits = 2)]
    #[layout(summary = "upgrade")]
    pub upgrade_state: MlnxUpgradeState,
    /// The switch has Turbo Path.
    #[deku(bits = 1)]
    pub turbo_path_cap: bool,
    /// Setting of Turbo Path.
    #[deku(bits = 3)]
    #[layout(summary = "Turbo Path", nonzero)]
    pub turbo_path_enable: u8,
    #[deku(bits = 4)]
    pub reserved_4: u8,
    /// It has `request_delay`.
    #[deku(bits = 1)]
    pub request_delay_cap: bool,
    /// It has `set_threshold`.
    #[deku(bits = 1)]
    pub set_threshold_cap: bool,
    /// It has `reset_threshold`.
    #[deku(bits = 1)]
    pub reset_threshold_cap: bool,
    /// It has `request_window`.
    #[deku(bits = 1)]
    pub request_window_cap: bool,
    #[deku(bits = 14)]
    pub reserved_5: u16,
    /// Delay of Turbo Path's requests.
    #[deku(bits = 10)]
    pub request_delay: u16,
    #[deku(bits = 6)]
    pub reserved_8: u8,
    /// Level at which its trigger is set.
    #[deku(bits = 10)]
    pub set_threshold: u16,
    #[deku(bits = 6)]
    pub reserved_10: u8,
    /// Level at which its trigger is reset.
    #[deku(bits = 10)]
    pub reset_threshold: u16,
    #[deku(bits = 22)]
    pub reserved_12: u32,
    /// Window of the trigger for a request.
    #[deku(bits = 10)]
    pub request_window: u16,
}

codes! {
    /// How far the upgrade of a switch in service has come.
    pub enum MlnxUpgradeState: u8 {
        /// None is asked for.
        Idle = 0,
        /// One is asked for.
        Requested = 1,
        /// One is approved that nobody asked for.
        Error = 2,
        /// It may go ahead.
        Approved = 3,
    }
}

/// The chassis that holds a node.
#[deku_layout(bytes = 20)]
pub struct MlnxChassisInfo {
    pub reserved_0: u32,
    /// Serial number of the chassis.
    #[layout(summary = "")]
    pub chassis_id: Text<16>,
}

/// State of the fabric manager.
#[deku_layout(bytes = 24)]
pub struct MlnxFabricManagerInfo {
    pub reserved_0: Bytes<7>,
    /// What it is doing.
    #[layout(summary = "")]
    pub state: MlnxManagerState,
    /// When it last started, in seconds since 1970.
    pub last_restart: u64,
    /// Seconds since then.
    #[layout(summary)]
    pub uptime: u64,
}

codes! {
    /// What a fabric manager is doing.
    pub enum MlnxManagerState: u8 {
        /// It has not said.
        Undefined = 0,
        /// It is not running.
        Offline = 1,
        /// It waits.
        Standby = 2,
        /// It has set the fabric up.
        Configured = 3,
        /// It ran out of time.
        Timeout = 4,
        /// It has failed.
        Error = 5,
    }
}
