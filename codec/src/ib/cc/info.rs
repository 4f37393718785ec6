//! What every congestion control agent has.

use crate::declare::*;

/// Capabilities of a node's congestion control.
#[deku_layout(bytes = 3)]
pub struct CongestionInfo {
    /// What the node supports.
    #[layout(summary = "", nonzero)]
    pub congestion_info: CongestionCapabilities,
    /// Blocks of 64 entries in an adapter's congestion control table.
    #[layout(summary = "table blocks")]
    pub control_table_cap: u8,
}

flags! {
    /// What a node supports of congestion control.
    pub struct CongestionCapabilities: u16 {
        /// A switch can withhold credits.
        CREDIT_STARVATION = 0 => "CreditStarvation",
    }
}

/// The key that protects a node's congestion settings.
#[deku_layout(bytes = 14)]
pub struct CongestionKeyInfo {
    /// Key that requests must carry, or 0 for none.
    pub cc_key: Key,
    /// A Get needs the key too.
    #[deku(bits = 1)]
    #[layout(summary = "protected", nonzero)]
    pub cc_key_protect_bit: bool,
    #[deku(bits = 15)]
    pub reserved_8: u16,
    /// Seconds after a wrong key for which protection lasts, or 0 for ever.
    pub cc_key_lease_period: u16,
    /// MADs received with a wrong key.
    #[layout(error_counter)]
    pub cc_key_violations: u16,
}

/// The clock by which a node dates its congestion log.
#[deku_layout(bytes = 4)]
pub struct TimeStamp {
    /// The time now.
    #[layout(summary = "")]
    pub time_stamp: u32,
}
