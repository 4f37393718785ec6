//! The capture stage: a file or pipe into frames, and frames back into a file.

mod block;
mod compression;
mod erf;
mod error;
mod frame;
mod interface;
mod output;
mod pcap;
mod pcapng;
mod reader;
mod recording;
mod writer;

pub use block::Block;
pub(crate) use erf::{push_header as push_erf_header, time as erf_time};
pub use error::{Cause, Error};
pub use frame::{Frame, LinkType, Timestamp};
pub use output::Output;
pub use reader::Reader;
pub use recording::Recording;
pub use writer::Writer;

use std::ops::Range;

use nom::number::Endianness;

/// The largest frame that is read, which is also the limit of libpcap and Wireshark.
pub const MAX_FRAME_LEN: usize = 256 * 1024;

/// What a container finds at the start of the bytes not yet read.
enum Step {
    /// The record has not arrived in full.
    Incomplete,
    /// A record of this length that holds no frame.
    Skip(usize),
    Frame(Record),
}

/// A record that holds a frame.
struct Record {
    len: usize,
    /// Where the frame lies in the record.
    data: Range<usize>,
    time: Timestamp,
    link_type: LinkType,
    original_len: u32,
}

type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

/// The byte order in which `bytes` start with `magic`, if they do.
fn byte_order(bytes: &[u8], magic: u32) -> Option<Endianness> {
    match bytes {
        _ if bytes.starts_with(&magic.to_le_bytes()) => Some(Endianness::Little),
        _ if bytes.starts_with(&magic.to_be_bytes()) => Some(Endianness::Big),
        _ => None,
    }
}

fn check_frame_len(len: usize) -> Result<(), Cause> {
    if len > MAX_FRAME_LEN { Err(Cause::FrameTooLong(len)) } else { Ok(()) }
}
