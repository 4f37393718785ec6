//! An adapter's programmable algorithms. Each lies in one of 16 slots.

use crate::declare::*;

/// Turns an algorithm on or off, or lists those that there are.
#[deku_layout(bytes = 192)]
pub struct MlnxAlgorithmConfig {
    /// Turns the algorithm on.
    #[deku(bits = 1)]
    #[layout(summary = "enable")]
    pub enable: bool,
    /// The algorithm is on.
    #[deku(bits = 1)]
    #[layout(summary = "running", nonzero)]
    pub running: bool,
    /// Turns its trace on.
    #[deku(bits = 1)]
    #[layout(summary = "trace", nonzero)]
    pub trace: bool,
    /// Turns its counters on.
    #[deku(bits = 1)]
    #[layout(summary = "counters", nonzero)]
    pub counters: bool,
    #[deku(bits = 28)]
    pub reserved_0: u32,
    /// A bit for each service level that is meant.
    #[layout(hex, summary = "SLs")]
    pub sl_select_mask: u16,
    /// Bytes of the content that are in use.
    pub content_length: u8,
    /// What the content is.
    pub content_type: MlnxAlgorithmContent,
    pub reserved_8: Bytes<8>,
    /// The content, laid out according to its type.
    #[layout(holds = CONTENT)]
    pub content: Bytes<176>,
}

const CONTENT: Choice =
    Choice::layouts(&[MlnxAlgorithmText::TABLE, MlnxAlgorithmList::TABLE], |config| {
        match config.get(MlnxAlgorithmConfig::CONTENT_TYPE)? {
            MlnxAlgorithmContent::Text => Some(MlnxAlgorithmText::TABLE),
            MlnxAlgorithmContent::Table => Some(MlnxAlgorithmList::TABLE),
            _ => None,
        }
    });

codes! {
    /// What follows the fixed fields of an algorithm's attribute.
    pub enum MlnxAlgorithmContent: u8 {
        /// Nothing.
        Nothing = 0 => "none",
        /// A description.
        Text = 1 => "text",
        /// A list of algorithms or of parameters.
        Table = 2 => "table",
    }
}

/// What an algorithm says of itself.
#[deku_layout(bytes = 176, name = "description")]
pub struct MlnxAlgorithmText {
    /// The description.
    #[layout(summary = "")]
    pub text: Text<176>,
}

/// The algorithms that an adapter has.
#[deku_layout(bytes = 176, name = "algorithms")]
pub struct MlnxAlgorithmList {
    /// The algorithm in each slot.
    #[layout(summary = "", index = "slot", unused = 0)]
    pub slots: [MlnxAlgorithm; 16],
    pub reserved_64: Bytes<112>,
}

/// One algorithm.
#[deku_layout(bytes = 4)]
pub struct MlnxAlgorithm {
    /// Which it is.
    #[layout(summary = "ID")]
    pub algorithm_id: u16,
    /// Its major version.
    pub major: u8,
    /// Its minor version.
    pub minor: u8,
}

/// The parameters of an algorithm.
#[deku_layout(bytes = 192)]
pub struct MlnxAlgorithmParameters {
    pub reserved_0: u32,
    /// A bit for each service level that has them.
    #[layout(hex, summary = "SLs")]
    pub sl_mask: u16,
    /// Bytes of the parameters that are in use.
    #[layout(summary = "bytes")]
    pub content_length: u8,
    /// Whether there are parameters.
    pub content_type: MlnxAlgorithmContent,
    pub reserved_8: Bytes<8>,
    /// The parameters. The algorithm says what they mean.
    #[layout(index = "parameter")]
    pub parameters: [u32; 44],
}
