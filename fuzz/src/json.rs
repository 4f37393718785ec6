//! Any JSON gives packets that dissect, or messages that are safe for a terminal.

use mad_dissect::source::json;

use super::{SCHEMA, stages};

/// The input is the text.
pub fn run(input: &[u8]) {
    stages::run(json::open(&SCHEMA, stages::input(input)));
}
