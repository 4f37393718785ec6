//! The key of class 0x0a.

use crate::declare::*;

/// The key that protects a node's settings in class 0x0a.
#[deku_layout(bytes = 14)]
pub struct MlnxVendorKeyInfo {
    /// Key that requests must carry.
    pub vs_key: Key,
    /// The key's protection is on.
    #[deku(bits = 1)]
    #[layout(summary = "protected", nonzero)]
    pub protect_bit: bool,
    #[deku(bits = 15)]
    pub reserved_8: u16,
    /// How long the protection lasts.
    pub lease_period: u16,
    /// MADs received with a wrong key.
    #[layout(error_counter)]
    pub vs_key_violations: u16,
}
