//! How subnet managers find each other and choose a master.

use crate::declare::*;

/// State of a subnet manager.
#[deku_layout(bytes = 21)]
pub struct SmInfo {
    /// GUID of the manager's port.
    #[layout(summary = "GUID")]
    pub guid: Guid,
    /// Key that other managers must know.
    pub sm_key: Key,
    /// Rises as the manager works, which shows a standby that it is alive.
    pub act_count: u32,
    /// The highest becomes master.
    #[deku(bits = 4)]
    #[layout(summary = "priority")]
    pub priority: u8,
    /// State in the election.
    #[deku(bits = 4)]
    #[layout(summary = "")]
    pub sm_state: SmState,
}

codes! {
    /// State of a subnet manager in the election.
    pub enum SmState: u8 {
        /// Takes no part.
        NotActive = 0,
        /// Looks for other managers.
        Discovering = 1,
        /// Polls the master, ready to take over.
        Standby = 2,
        /// Manages the subnet.
        Master = 3,
    }
}

/// What a Set of SMInfo tells the other manager to do.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct SmInfoModifier {
    /// The command, or 0 in a Get.
    #[layout(summary = "", nonzero)]
    pub control: SmControl,
}

codes! {
    /// A command from one subnet manager to another.
    pub enum SmControl: u32 {
        /// Become master in the sender's place.
        Handover = 1,
        /// The sender has accepted a handover.
        Acknowledge = 2,
        /// Go from standby to not active.
        Disable = 3,
        /// Go from not active to standby.
        Standby = 4,
        /// Go from standby to discovering.
        Discover = 5,
    }
}
