//! Class 0x0c, in which switches notify their neighbours, and a manager gives them the keys for that.

use crate::declare::*;
use crate::ib::smp::NodeType;

registry! {
    NodeToNode;
    0x000f => MlnxNodeKeyInfo.named("NodeKeyInfo");
    0x0010 => MlnxNeighborsInfo.named("NeighborsInfo");
}

/// The key that protects a node's settings in class 0x0c.
#[deku_layout(bytes = 16)]
pub struct MlnxNodeKeyInfo {
    /// Key that a manager's requests must carry.
    pub manager_key: Key,
    /// The key's protection is on.
    #[deku(bits = 1)]
    #[layout(summary = "protected", nonzero)]
    pub protect_bit: bool,
    #[deku(bits = 15)]
    pub reserved_8: u16,
    /// How long the protection lasts.
    pub lease_period: u16,
    /// MADs received with a wrong manager's key.
    #[layout(error_counter)]
    pub manager_key_violations: u16,
    /// MADs received from neighbours with a wrong key.
    #[layout(error_counter)]
    pub node_key_violations: u16,
}

/// The nodes behind a block of a switch's ports.
#[deku_layout(bytes = 224)]
pub struct MlnxNeighborsInfo {
    /// The node behind each port.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub neighbors: [MlnxNeighbor; 14],
}

/// The node behind one port.
#[deku_layout(bytes = 16)]
pub struct MlnxNeighbor {
    /// What kind of node it is.
    #[deku(bits = 3)]
    #[layout(summary = "")]
    pub node_type: NodeType,
    #[deku(bits = 13)]
    pub reserved_0: u16,
    /// Its LID.
    #[layout(summary = "LID")]
    pub lid: Lid,
    pub reserved_4: u32,
    /// The key that MADs to it must carry.
    pub node_key: Key,
}
