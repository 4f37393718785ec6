//! Details of the traps about the manager's own work: its files, routers, routing and upgrades.

use crate::declare::*;

/// Details of trap 1313: the LIDs for routing between subnets could not be given out.
#[deku_layout(bytes = 18, name = "router_lid_error")]
pub struct MlnxRouterLidError {
    /// What is wrong.
    #[layout(summary = "fault")]
    pub fault: MlnxRouterLidFault,
    /// The ratio by which router LIDs are compressed.
    pub compression_ratio: u8,
    /// The first router LID of all subnets.
    pub global_first: u32,
    /// The last of them.
    pub global_last: u32,
    /// The first router LID of this subnet.
    pub local_first: u32,
    /// The last of them.
    pub local_last: u32,
}

codes! {
    /// Why router LIDs could not be given out.
    pub enum MlnxRouterLidFault: u8 {
        /// The subnets have different ranges.
        Inconsistent = 2 => "subnets disagree on the range",
        /// The range of all subnets is not valid.
        BadGlobalRange = 3 => "bad global range",
        /// The range of this subnet is not valid.
        BadLocalRange = 4 => "bad local range",
        /// More LIDs are needed than there are.
        TooFew = 5 => "too few LIDs",
    }
}

/// Details of trap 1315: the file of the planned cabling could not be used.
#[deku_layout(bytes = 1, name = "bad_topology_file")]
pub struct MlnxBadTopologyFile {
    /// What is wrong.
    #[layout(summary = "")]
    pub fault: MlnxTopologyFileFault,
}

codes! {
    /// Why the file of the planned cabling could not be used.
    pub enum MlnxTopologyFileFault: u8 {
        /// It cannot be opened.
        Unreadable = 0 => "cannot be opened",
        /// It cannot be parsed.
        BadSyntax = 1 => "bad syntax",
        /// It failed a check.
        Invalid = 2 => "not valid",
    }
}

/// Details of trap 1319: an upgrade of a running switch has reached another state.
#[deku_layout(bytes = 2, name = "upgrade_state")]
pub struct MlnxUpgradeProgress {
    pub reserved_0: u8,
    /// The state now.
    #[layout(summary = "state")]
    pub state: u8,
}

/// Details of traps 1605 and 1606: the routing engine has stopped using a node, or uses it again.
#[deku_layout(bytes = 8, name = "routing_action")]
pub struct MlnxRoutingAction {
    /// The node.
    #[layout(summary = "")]
    pub guid: Guid,
}

/// Details of traps 1609 and 1610: a switch was isolated for an upgrade, or is back.
#[deku_layout(bytes = 9, name = "upgrade_action")]
pub struct MlnxUpgradeAction {
    /// The switch.
    #[layout(summary = "")]
    pub guid: Guid,
    /// How far the step has come.
    #[layout(summary = "state")]
    pub state: u8,
}
