//! The envelope of every command for a module's management link.

use crate::declare::*;

/// A baseboard command or its answer, both of which are Sends.
#[deku_layout(bytes = 192)]
pub struct BmCommand {
    /// Rises with each command.
    #[layout(summary = "sequence")]
    pub sequence: u16,
    /// Device that sent it.
    #[layout(summary = "from", nonzero)]
    pub source_device: BmDevice,
    /// Bytes of parameters.
    pub parameter_count: u8,
    /// Depend on the command. Those of an answer start with a status.
    pub parameters: Bytes<188>,
}

codes! {
    /// A device on a module's management link.
    pub enum BmDevice: u8 {
        /// The module management entity.
        Mme = 0xe0 => "MME",
        /// The chassis management entity.
        Cme = 0xe8 => "CME",
        /// The baseboard manager.
        Manager = 0xfe => "BM",
    }
}

/// Tells a baseboard command from its answer.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct BmModifier {
    #[deku(bits = 31)]
    pub reserved_0: u32,
    /// This Send is an answer.
    #[deku(bits = 1)]
    #[layout(summary = "response", nonzero)]
    pub response: bool,
}
