//! Captures: pcap, pcapng and ERF.

pub(super) mod erf;
mod interface;
mod pcap;
mod pcapng;
mod reader;

use std::ops::Range;

use nom::number::Endianness;

use super::{Cause, Kind, compression};
use crate::{Evidence, LinkType, MAX_FRAME_LEN, Timestamp};
use reader::{Container, Reader};

pub(super) const PCAP: Kind = Kind {
    recognizes: pcap::recognizes,
    open: |_, input| Ok(Box::new(Reader::new(input, Container::Pcap(Default::default())))),
};

pub(super) const PCAPNG: Kind = Kind {
    recognizes: pcapng::recognizes,
    open: |_, input| Ok(Box::new(Reader::new(input, Container::PcapNg(Default::default())))),
};

pub(super) const ERF: Kind = Kind {
    recognizes: |head| erf::recognizes(head) && compression::other_packing(head).is_none(),
    open: |_, input| Ok(Box::new(Reader::new(input, Container::Erf))),
};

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
    evidence: Evidence,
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

/// The first `N` words of `bytes`. Each frame has some, and nom's parsers take ten times as long.
#[inline(always)]
fn words<const N: usize>(order: Endianness, bytes: &[u8]) -> Option<[u32; N]> {
    let words: &[[u8; 4]; N] = bytes.as_chunks().0.first_chunk()?;
    Some(match order {
        Endianness::Big => words.map(u32::from_be_bytes),
        _ => words.map(u32::from_le_bytes),
    })
}

#[inline(always)]
fn check_frame_len(len: usize) -> Result<(), Cause> {
    if len > MAX_FRAME_LEN { Err(Cause::FrameTooLong(len)) } else { Ok(()) }
}
