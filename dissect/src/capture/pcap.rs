//! Classic pcap, in either byte order and time resolution.

use pcap_file::pcap::{PcapParseError, PcapParser, PcapTsResolution};

use super::frame::NANOS_PER_SECOND;
use super::{Cause, Frame, LinkType, MAX_FRAME_LEN, Record, Step, Timestamp, check_frame_len};

const MICROSECOND_MAGIC: u32 = 0xa1b2_c3d4;
const NANOSECOND_MAGIC: u32 = 0xa1b2_3c4d;
const FILE_HEADER_LEN: usize = 24;
const RECORD_HEADER_LEN: usize = 16;

#[derive(Default)]
pub(super) struct Pcap(Option<Section>);

/// What a file header says of the records after it.
struct Section {
    parser: PcapParser,
    link_type: LinkType,
    nanos_per_tick: i64,
}

pub(super) fn recognizes(bytes: &[u8]) -> bool {
    const MAGICS: [u32; 2] = [MICROSECOND_MAGIC, NANOSECOND_MAGIC];
    bytes.first_chunk().is_some_and(|&magic| {
        MAGICS.contains(&u32::from_le_bytes(magic)) || MAGICS.contains(&u32::from_be_bytes(magic))
    })
}

impl Pcap {
    #[inline(always)]
    pub fn step(&mut self, bytes: &[u8]) -> Result<Step, Cause> {
        let Some(section) = &self.0 else { return self.start_section(bytes) };
        // The raw reader accepts lengths and times that Wireshark accepts and the other refuses.
        let packet = match section.parser.next_raw_packet(bytes) {
            Ok((_, packet)) => packet,
            Err(PcapParseError::IncompleteBuffer(needed, _)) => {
                return check_frame_len(needed).map(|()| Step::Incomplete);
            }
            Err(error) => return Err(Cause::malformed(error)),
        };
        // Where `cat` has joined two files, the second's header reads as an empty record.
        if packet.incl_len == 0 && recognizes(bytes) {
            return self.start_section(bytes);
        }
        check_frame_len(packet.data.len())?;
        let len = RECORD_HEADER_LEN + packet.data.len();
        Ok(Step::Frame(Record {
            len,
            data: RECORD_HEADER_LEN..len,
            time: Timestamp(
                i64::from(packet.ts_sec) * NANOS_PER_SECOND
                    + i64::from(packet.ts_frac) * section.nanos_per_tick,
            ),
            link_type: section.link_type,
            original_len: packet.orig_len,
        }))
    }

    #[cold]
    fn start_section(&mut self, bytes: &[u8]) -> Result<Step, Cause> {
        let parser = match PcapParser::new(bytes) {
            Ok((_, parser)) => parser,
            Err(PcapParseError::IncompleteBuffer(..)) => return Ok(Step::Incomplete),
            Err(error) => return Err(Cause::malformed(error)),
        };
        let header = parser.header();
        self.0 = Some(Section {
            parser,
            // The upper half describes the frame check sequence.
            link_type: LinkType(u32::from(header.datalink) & 0xffff),
            nanos_per_tick: match header.ts_resolution {
                PcapTsResolution::MicroSecond => 1000,
                PcapTsResolution::NanoSecond => 1,
            },
        });
        Ok(Step::Skip(FILE_HEADER_LEN))
    }
}

/// The header of a little-endian file with times in nanoseconds.
pub(super) fn file_header(link_type: LinkType) -> Vec<u8> {
    let version = 4 << 16 | 2;
    [NANOSECOND_MAGIC, version, 0, 0, MAX_FRAME_LEN as u32, link_type.0]
        .map(u32::to_le_bytes)
        .concat()
}

/// Appends a record for a file that starts with [`file_header`].
pub(super) fn push_record(out: &mut Vec<u8>, frame: &Frame) {
    let time = frame.time.to_duration();
    let header =
        [time.as_secs() as u32, time.subsec_nanos(), frame.data.len() as u32, frame.original_len];
    out.extend(header.map(u32::to_le_bytes).as_flattened());
    out.extend_from_slice(frame.data);
}
