//! A whole capture goes through every stage and renderer.

use super::SCHEMA;
use std::io::Cursor;

use mad_dissect::scrub::Scrubber;
use mad_dissect::source::Frames;

use super::stages::{MAX_FRAMES, Stages};

/// The input is a file.
pub fn run(input: &[u8]) {
    let Ok(mut reader) = Reader::new("input", Cursor::new(input.to_vec())) else { return };
    let mut stages = Stages::default();
    let mut scrubber = Scrubber::with_secret(SCHEMA.registry(), [0; 16]);
    for _ in 0..MAX_FRAMES {
        let Ok(Some(frame)) = reader.next_frame() else { break };
        stages.frame(&frame);
        scrubber.push(&frame, |_| Ok(())).unwrap();
    }
    stages.finish();
    scrubber.finish(|_| Ok(())).unwrap();
}
