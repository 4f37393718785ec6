//! Attribute modifiers that several classes use.

use crate::declare::*;

/// Selects a port.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct PortModifier {
    #[deku(bits = 24)]
    pub reserved_0: u32,
    /// Port number.
    #[layout(summary = "port")]
    pub port: u8,
}

/// Selects one block of a table that is too long for a MAD.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct BlockModifier {
    /// Block of the table, from 0.
    #[layout(summary = "block", block)]
    pub block: u32,
}
