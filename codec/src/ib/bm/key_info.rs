//! Protection of the baseboard agent.

use crate::declare::*;

/// The key that protects a node's baseboard management.
#[deku_layout(bytes = 14)]
pub struct BKeyInfo {
    /// Key that requests must carry, or 0 for none.
    pub b_key: Key,
    /// A Get needs the key too.
    #[deku(bits = 1)]
    #[layout(summary = "protected", nonzero)]
    pub b_key_protect_bit: bool,
    #[deku(bits = 15)]
    pub reserved_8: u16,
    /// Seconds after a wrong key for which protection lasts, or 0 for ever.
    pub b_key_lease_period: u16,
    /// MADs received with a wrong key.
    #[layout(error_counter)]
    pub b_key_violations: u16,
}
