//! The MADs of a capture in the corpus, found with no help from the code under test.

use std::fs;

pub fn read(name: &str) -> Vec<u8> {
    fs::read(format!("{}/../corpus/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn text(name: &str) -> String {
    String::from_utf8(read(name)).unwrap()
}

/// The 256 bytes at `offset` in each frame of a little-endian pcap file that is long enough.
pub fn mads(name: &str, offset: usize) -> Vec<Vec<u8>> {
    frames(name).iter().filter_map(|frame| frame.get(offset..offset + 256)).map(Vec::from).collect()
}

pub fn frames(name: &str) -> Vec<Vec<u8>> {
    let file = read(name);
    let (mut rest, mut frames) = (&file[24..], Vec::new());
    while let Some((header, after)) = rest.split_first_chunk::<16>() {
        let frame;
        (frame, rest) = after.split_at(u32::from_le_bytes(header[8..12].try_into().unwrap()) as _);
        frames.push(frame.into());
    }
    frames
}
