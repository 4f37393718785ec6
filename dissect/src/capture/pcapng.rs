//! pcapng, with any number of sections and interfaces.

use nom::Parser;
use nom::number::{Endianness, complete as number};
use pcap_file::pcapng::blocks::{
    ENHANCED_PACKET_BLOCK, INTERFACE_DESCRIPTION_BLOCK, PACKET_BLOCK, SECTION_HEADER_BLOCK,
    SIMPLE_PACKET_BLOCK,
};
use pcap_file::pcapng::{PcapNgParseError, PcapNgParser, PcapNgState, RawBlock};

use super::{Cause, LinkType, Record, Step, Timestamp, check_frame_len};

/// A block is held whole, and so are the interface descriptions of a section.
const MAX_BLOCK_MIB: usize = 16;
const MAX_INTERFACES_MIB: usize = 1;
const MIB: usize = 1 << 20;

/// The type and the length come before a block's body.
const BODY_OFFSET: usize = 8;

#[derive(Default)]
pub(super) struct PcapNg {
    parser: Option<Box<PcapNgParser>>,
    interface_bytes: usize,
}

pub(super) fn recognizes(bytes: &[u8]) -> bool {
    // The block type alone is also four line ends.
    bytes.starts_with(&SECTION_HEADER_BLOCK.to_be_bytes())
        && matches!(
            bytes.get(8..12),
            None | Some([0x1a, 0x2b, 0x3c, 0x4d] | [0x4d, 0x3c, 0x2b, 0x1a])
        )
}

impl PcapNg {
    pub fn step(&mut self, bytes: &[u8]) -> Result<Step, Cause> {
        let Some(parser) = &mut self.parser else {
            return PcapNgParser::new(bytes).map_or_else(stopped, |(rest, parser)| {
                self.parser = Some(Box::new(parser));
                Ok(Step::Skip(bytes.len() - rest.len()))
            });
        };
        let block = match parser.next_raw_block(bytes) {
            Ok((_, block)) => block,
            Err(error) => return stopped(error),
        };
        let len = block.initial_len as usize;
        match block.type_ {
            ENHANCED_PACKET_BLOCK | PACKET_BLOCK | SIMPLE_PACKET_BLOCK => {
                return packet(parser.state(), &block).map(Step::Frame);
            }
            SECTION_HEADER_BLOCK => self.interface_bytes = 0,
            INTERFACE_DESCRIPTION_BLOCK => self.interface_bytes += len,
            _ => {}
        }
        if self.interface_bytes > MAX_INTERFACES_MIB * MIB {
            return Err(Cause::Malformed(format!(
                "the descriptions of interfaces are over the limit of {MAX_INTERFACES_MIB} MiB"
            )));
        }
        Ok(Step::Skip(len))
    }
}

fn stopped(error: PcapNgParseError) -> Result<Step, Cause> {
    match error {
        PcapNgParseError::IncompleteBuffer(needed, _) if needed > MAX_BLOCK_MIB * MIB => {
            let len = needed + BODY_OFFSET;
            Err(Cause::Malformed(format!(
                "claims a block of {len} bytes, over the limit of {MAX_BLOCK_MIB} MiB"
            )))
        }
        PcapNgParseError::IncompleteBuffer(..) => Ok(Step::Incomplete),
        error => Err(Cause::malformed(error)),
    }
}

/// The fixed part of any of the three packet blocks.
#[derive(Default)]
struct PacketHeader {
    interface: u32,
    /// The upper and lower words.
    time: Option<(u32, u32)>,
    captured_len: Option<u32>,
    original_len: u32,
}

/// The library's own reader allocates for a packet's options, and refuses the packet if one is odd.
fn packet_header(
    block_type: u32,
    order: Endianness,
    body: &[u8],
) -> nom::IResult<&[u8], PacketHeader, ()> {
    let (word, half) = (|| number::u32(order), || number::u16(order));
    let (rest, interface) = match block_type {
        SIMPLE_PACKET_BLOCK => {
            return word()
                .map(|original_len| PacketHeader { original_len, ..Default::default() })
                .parse(body);
        }
        PACKET_BLOCK => (half(), half()).map(|(interface, _drops)| interface.into()).parse(body)?,
        _ => word().parse(body)?,
    };
    let (rest, (time, captured_len, original_len)) =
        ((word(), word()), word(), word()).parse(rest)?;
    Ok((
        rest,
        PacketHeader {
            interface,
            time: Some(time),
            captured_len: Some(captured_len),
            original_len,
        },
    ))
}

fn packet(state: &PcapNgState, block: &RawBlock) -> Result<Record, Cause> {
    let order = match state.endianness() {
        pcap_file::Endianness::Big => Endianness::Big,
        pcap_file::Endianness::Little => Endianness::Little,
    };
    let too_short = || Cause::Malformed("the block is too short for its packet".into());
    let (rest, header) = packet_header(block.type_, order, &block.body).map_err(|_| too_short())?;
    let id = header.interface;
    let interface = state.interfaces().get(id as usize).ok_or_else(|| {
        Cause::Malformed(format!("the packet is from interface {id}, which has not been described"))
    })?;
    let captured_len = header.captured_len.unwrap_or(match interface.snaplen {
        0 => header.original_len,
        snap_len => header.original_len.min(snap_len),
    }) as usize;
    check_frame_len(captured_len)?;
    if captured_len > rest.len() {
        return Err(too_short());
    }
    let time = header.time.and_then(|(high, low)| state.decode_timestamp(id, high, low).ok());
    let start = BODY_OFFSET + block.body.len() - rest.len();
    Ok(Record {
        len: block.initial_len as usize,
        data: start..start + captured_len,
        time: time.map(Timestamp::from_duration).unwrap_or_default(),
        link_type: LinkType(interface.linktype.into()),
        original_len: header.original_len,
    })
}
