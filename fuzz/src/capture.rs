//! A whole capture goes through every stage and renderer.

use std::io::Cursor;

use mad_dissect::source;

use super::{SCHEMA, stages};

/// The input is a file.
pub fn run(input: &[u8]) {
    if let Ok(source) = source::read(&SCHEMA, "input", Cursor::new(input.to_vec())) {
        stages::run(source);
    }
}
