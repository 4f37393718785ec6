//! Any pasted text gives packets that dissect, or messages that are safe for a terminal.

use mad_dissect::source::paste;

use super::stages;

/// The input is the text, and also the bytes of a packet.
pub fn run(input: &[u8]) {
    stages::run(paste::open(stages::input(input), None));
    stages::run(paste::open_raw(stages::input(input), None));
}
