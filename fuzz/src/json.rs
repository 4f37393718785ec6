//! Any JSON gives packets that dissect, or messages that are safe for a terminal.

use super::SCHEMA;
use mad_dissect::source::json;

use super::stages::Stages;

/// The input is the text.
pub fn run(input: &[u8]) {
    Stages::default().events(json::read(SCHEMA.registry(), input));
}
