//! Classic pcap, in either byte order and in each variant that has a magic number of its own.

use nom::Parser;
use nom::bytes::complete::take;
use nom::number::{Endianness, complete as number};

use super::{Parsed, Record, Step, byte_order, check_frame_len, words};
use crate::frame::{LinkType, NANOS_PER_SECOND, Timestamp};
use crate::link::erf;
use crate::source::Cause;

/// What a magic number says of a file. Longer headers only add fields at the end.
#[derive(Clone, Copy)]
struct Variant {
    magic: u32,
    nanos_per_tick: i64,
    file_header_len: usize,
    record_header_len: usize,
}

const MICROSECONDS: Variant = Variant {
    magic: 0xa1b2_c3d4,
    nanos_per_tick: 1000,
    file_header_len: 24,
    record_header_len: 16,
};
const NANOSECONDS: Variant = Variant { magic: 0xa1b2_3c4d, nanos_per_tick: 1, ..MICROSECONDS };

const VARIANTS: [Variant; 5] = [
    MICROSECONDS,
    NANOSECONDS,
    // "Modified" pcap, whose records name an interface.
    Variant { magic: 0xa1b2_cd34, record_header_len: 24, ..MICROSECONDS },
    // Ixia's testers, capturing in software and in hardware.
    Variant { magic: 0x1c00_01ab, file_header_len: 28, ..MICROSECONDS },
    Variant { magic: 0x1c00_01ac, file_header_len: 28, ..NANOSECONDS },
];

#[derive(Default)]
pub(super) struct Pcap(Option<Section>);

/// What a file header says of the records after it.
struct Section {
    variant: Variant,
    order: Endianness,
    link_type: LinkType,
    /// Before version 2.4, a record's two lengths came in either order.
    may_swap_lengths: bool,
}

pub(super) fn recognizes(bytes: &[u8]) -> bool {
    variant(bytes).is_some()
}

fn variant(bytes: &[u8]) -> Option<(Variant, Endianness)> {
    VARIANTS.into_iter().find_map(|variant| Some((variant, byte_order(bytes, variant.magic)?)))
}

impl Pcap {
    #[inline(always)]
    pub fn step(&mut self, bytes: &[u8]) -> Result<Step, Cause> {
        let Some(section) = &self.0 else { return self.start_section(bytes) };
        let Some([seconds, ticks, mut captured_len, mut original_len]) =
            words(section.order, bytes)
        else {
            return Ok(Step::Incomplete);
        };
        // Where `cat` has joined two files, the second's header reads as an empty record.
        if captured_len == 0 && recognizes(bytes) {
            return self.start_section(bytes);
        }
        if section.may_swap_lengths && captured_len > original_len {
            (captured_len, original_len) = (original_len, captured_len);
        }
        check_frame_len(captured_len as usize)?;
        let Variant { record_header_len: start, nanos_per_tick, .. } = section.variant;
        let len = start + captured_len as usize;
        let Some(data) = bytes.get(start..len) else { return Ok(Step::Incomplete) };
        // An ERF header's time wins, as in Wireshark. opapacketcapture relies on that: it swaps
        // the seconds and nanoseconds of the pcap record.
        let time = erf::time(section.link_type, data).unwrap_or(Timestamp(
            i64::from(seconds) * NANOS_PER_SECOND + i64::from(ticks) * nanos_per_tick,
        ));
        let (link_type, evidence) = (section.link_type, erf::evidence(section.link_type, data));
        Ok(Step::Frame(Record { len, data: start..len, time, link_type, original_len, evidence }))
    }

    #[cold]
    fn start_section(&mut self, bytes: &[u8]) -> Result<Step, Cause> {
        let (variant, order) = variant(bytes).ok_or(Cause::NotACapture)?;
        let Some(header) = bytes.get(..variant.file_header_len) else {
            return Ok(Step::Incomplete);
        };
        let (word, half) = (|| number::u32(order), || number::u16(order));
        let fields: Parsed<_> = (word(), (half(), half()), take(12usize), word()).parse(header);
        let (_, (_magic, version, _unused, link_type)) = fields.map_err(|_| Cause::NotACapture)?;
        self.0 = Some(Section {
            variant,
            order,
            // The upper half describes the frame check sequence.
            link_type: LinkType(link_type & 0xffff),
            may_swap_lengths: version < (2, 4),
        });
        Ok(Step::Skip(header.len()))
    }
}
