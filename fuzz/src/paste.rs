//! Any pasted text gives packets that dissect, or messages that are safe for a terminal.

use mad_dissect::source::paste;

use super::stages::Stages;

/// The input is the text, and also the bytes of a packet.
pub fn run(input: &[u8]) {
    Stages::default().events(paste::read(input, None));
    Stages::default().events(paste::read_raw(input, None));
}
