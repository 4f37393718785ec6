//! pcapng, with any number of sections and interfaces.
//!
//! `pcap_file` refuses a whole file for one odd option or reserved field, so it is used only to
//! write. Here nothing is looked at that a frame does not need.

use nom::Parser;
use nom::number::{Endianness, complete as number};
use pcap_file::pcapng::blocks::{
    ENHANCED_PACKET_BLOCK, INTERFACE_DESCRIPTION_BLOCK, PACKET_BLOCK, SECTION_HEADER_BLOCK,
    SIMPLE_PACKET_BLOCK,
};

use super::interface::Interface;
use super::{Parsed, Record, Step, byte_order, check_frame_len, words};
use crate::Timestamp;
use crate::link::erf;
use crate::source::Cause;

/// A block is held whole, and so is the list of a section's interfaces.
const MAX_BLOCK_MIB: usize = 16;
const MAX_INTERFACES: usize = 65_536;

/// The type and the length come before a block's body, and the length again after it.
const BODY_OFFSET: usize = 8;
const TRAILER_LEN: usize = 4;
const EMPTY_BLOCK_LEN: usize = BODY_OFFSET + TRAILER_LEN;

/// The body of a section header has this number, a version, a length, and then options.
const BYTE_ORDER_MAGIC: u32 = 0x1a2b_3c4d;
const MAJOR_VERSION: u16 = 1;

/// The section that is being read.
pub(super) struct PcapNg {
    order: Endianness,
    /// Whether the section header has no options, and so names no program as its writer.
    is_anonymous: bool,
    interfaces: Vec<Interface>,
}

pub(super) fn recognizes(bytes: &[u8]) -> bool {
    // The block type alone is also four line ends.
    starts_section(bytes) && (bytes.len() < EMPTY_BLOCK_LEN || section_order(bytes).is_some())
}

/// This block type reads the same in both byte orders.
fn starts_section(bytes: &[u8]) -> bool {
    bytes.starts_with(&SECTION_HEADER_BLOCK.to_be_bytes())
}

fn section_order(block: &[u8]) -> Option<Endianness> {
    byte_order(block.get(BODY_OFFSET..)?, BYTE_ORDER_MAGIC)
}

impl Default for PcapNg {
    fn default() -> Self {
        Self { order: Endianness::Little, is_anonymous: false, interfaces: Vec::new() }
    }
}

impl PcapNg {
    #[inline(always)]
    pub fn step(&mut self, bytes: &[u8]) -> Result<Step, Cause> {
        if bytes.len() < EMPTY_BLOCK_LEN {
            return Ok(Step::Incomplete);
        }
        if starts_section(bytes) {
            self.order = section_order(bytes)
                .ok_or_else(|| Cause::Malformed("a section header gives no byte order".into()))?;
        }
        let Some((block_type, body)) = block(self.order, bytes)? else {
            return Ok(Step::Incomplete);
        };
        match block_type {
            ENHANCED_PACKET_BLOCK | PACKET_BLOCK | SIMPLE_PACKET_BLOCK => {
                return self.packet(block_type, body).map(Step::Frame);
            }
            SECTION_HEADER_BLOCK => self.start_section(body)?,
            INTERFACE_DESCRIPTION_BLOCK => self.add_interface(body)?,
            _ => {}
        }
        Ok(Step::Skip(EMPTY_BLOCK_LEN + body.len()))
    }

    #[cold]
    fn start_section(&mut self, body: &[u8]) -> Result<(), Cause> {
        let half = || number::u16(self.order);
        let fixed: Parsed<_> =
            (number::u32(self.order), half(), half(), number::i64(self.order)).parse(body);
        let (options, (_magic, major, minor, _len)) =
            fixed.map_err(|_| Cause::Malformed("the section header is too short".into()))?;
        if major != MAJOR_VERSION {
            return Err(Cause::Malformed(format!("pcapng version {major}.{minor} is not known")));
        }
        self.is_anonymous = options.is_empty();
        self.interfaces.clear();
        Ok(())
    }

    #[cold]
    fn add_interface(&mut self, body: &[u8]) -> Result<(), Cause> {
        if self.interfaces.len() == MAX_INTERFACES {
            return Err(Cause::Malformed(format!(
                "the interfaces of a section are over the limit of {MAX_INTERFACES}"
            )));
        }
        self.interfaces.push(Interface::parse(self.order, body)?);
        Ok(())
    }

    #[inline(always)]
    fn packet(&self, block_type: u32, body: &[u8]) -> Result<Record, Cause> {
        let too_short = || Cause::Malformed("the block is too short for its packet".into());
        let (header, rest) = packet_header(block_type, self.order, body).ok_or_else(too_short)?;
        let id = header.interface;
        let interface = self.interfaces.get(id as usize).ok_or_else(|| {
            Cause::Malformed(format!(
                "the packet is from interface {id}, which has not been described"
            ))
        })?;
        let captured_len = header.captured_len.unwrap_or(match interface.snap_len {
            0 => header.original_len,
            snap_len => header.original_len.min(snap_len),
        }) as usize;
        check_frame_len(captured_len)?;
        let data = rest.get(..captured_len).ok_or_else(too_short)?;

        // `decode -w` of maddump 0.1.0 gave the block of a pasted ERF record a time of zero.
        let is_given = |time: &Timestamp| time.0 != 0 || !self.is_anonymous;
        let block_time = header.ticks.map(|ticks| interface.time(ticks)).filter(is_given);
        let time = block_time.or_else(|| erf::time(interface.link_type, data)).unwrap_or_default();
        let start = BODY_OFFSET + body.len() - rest.len();
        Ok(Record {
            len: EMPTY_BLOCK_LEN + body.len(),
            data: start..start + captured_len,
            time,
            link_type: interface.link_type,
            original_len: header.original_len,
            evidence: interface
                .evidence
                .unwrap_or_else(|| erf::evidence(interface.link_type, data)),
        })
    }
}

/// The type and the body of the first block, once it has arrived in full.
#[inline(always)]
fn block(order: Endianness, bytes: &[u8]) -> Result<Option<(u32, &[u8])>, Cause> {
    let Some([block_type, claimed]) = words(order, bytes) else { return Ok(None) };
    // Some writers leave the padding out of the lengths, and Wireshark allows for it.
    let padded = |len: u32| u64::from(len).next_multiple_of(4);
    if padded(claimed) > (MAX_BLOCK_MIB as u64) << 20 {
        return Err(Cause::Malformed(format!(
            "claims a block of {claimed} bytes, over the limit of {MAX_BLOCK_MIB} MiB"
        )));
    }
    let len = padded(claimed) as usize;
    if len < EMPTY_BLOCK_LEN {
        return Err(Cause::Malformed(format!(
            "a block of {claimed} bytes is shorter than its header"
        )));
    }
    let trailer = bytes.get(len - TRAILER_LEN..).unwrap_or_default();
    let Some([repeated]) = words(order, trailer) else { return Ok(None) };
    if padded(repeated) != padded(claimed) {
        return Err(Cause::Malformed(format!(
            "a block gives its length as {claimed} at its start and {repeated} at its end"
        )));
    }
    Ok(Some((block_type, &bytes[BODY_OFFSET..len - TRAILER_LEN])))
}

/// The fixed part of any of the three packet blocks.
#[derive(Default)]
struct PacketHeader {
    interface: u32,
    ticks: Option<u64>,
    captured_len: Option<u32>,
    original_len: u32,
}

/// Returns the header, and the rest of the body.
#[inline(always)]
fn packet_header(block_type: u32, order: Endianness, body: &[u8]) -> Option<(PacketHeader, &[u8])> {
    if block_type == SIMPLE_PACKET_BLOCK {
        let fixed @ [original_len] = words(order, body)?;
        let header = PacketHeader { original_len, ..Default::default() };
        return Some((header, &body[size_of_val(&fixed)..]));
    }
    let fixed @ [first, high, low, captured_len, original_len] = words(order, body)?;
    // The obsolete block has a count of drops in the second half of this word.
    let interface = match (block_type, order) {
        (PACKET_BLOCK, Endianness::Big) => first >> 16,
        (PACKET_BLOCK, _) => first & 0xffff,
        _ => first,
    };
    let ticks = Some(u64::from(high) << 32 | u64::from(low));
    let header = PacketHeader { interface, ticks, captured_len: Some(captured_len), original_len };
    Some((header, &body[size_of_val(&fixed)..]))
}
