//! The ERF header, which gives an InfiniBand or Omni-Path packet its time and type in a capture.

use mad_codec::Layout;
use mad_codec::link::{Erf, ErfTimestamp, ErfType};

use crate::Evidence;
use crate::frame::{LinkType, NANOS_PER_SECOND, Timestamp};

pub(super) const EXTENSION_LEN: usize = 8;
/// In the first byte of an extension header, whose other bits are its type.
pub(super) const MORE_EXTENSIONS: u8 = 0x80;

/// The extension header that stands for [`Evidence::RECORDED`]. Endace has given its type no meaning.
const RECORDED: [u8; EXTENSION_LEN] = *b"maddump\x01";

/// How the one for a log's frame starts. It goes on with what was made up.
const LOGGED: &[u8] = b"madlog";

/// What a frame's own ERF headers say of it.
#[inline]
pub(crate) fn evidence(link_type: LinkType, frame: &[u8]) -> Evidence {
    if link_type != LinkType::ERF || Erf::EXTENSION.read(frame) != Some(true) {
        return Evidence::CAPTURED;
    }
    for mut extension in frame.get(Erf::LEN..).unwrap_or_default().as_chunks().0.iter().copied() {
        let is_last = extension[0] & MORE_EXTENSIONS == 0;
        extension[0] &= !MORE_EXTENSIONS;
        if extension == RECORDED {
            return Evidence::RECORDED;
        } else if let Some(&[high, low]) = extension.strip_prefix(LOGGED) {
            return Evidence::logged(u16::from_be_bytes([high, low]));
        } else if is_last {
            break;
        }
    }
    Evidence::CAPTURED
}

/// The headers that say that an ERF record was recorded, and the rest of the record.
/// None if it has extension headers already, or no room for one.
pub(crate) fn as_recorded(record: &[u8]) -> Option<([u8; Erf::LEN + EXTENSION_LEN], &[u8])> {
    let header = Erf::decode(record).ok().filter(|header| !header.extension)?;
    let record_length = header.record_length.checked_add(EXTENSION_LEN as u16)?;
    let mut headers = [0; Erf::LEN + EXTENSION_LEN];
    Erf { extension: true, record_length, ..header }.encode_into(&mut headers).ok()?;
    headers[Erf::LEN..].copy_from_slice(&RECORDED);
    Some((headers, &record[Erf::LEN..]))
}

/// Has a record with no extension header say that it is from a log, and take in what was appended to it.
pub(crate) fn mark_as_logged(record: &mut Vec<u8>, evidence: Evidence) {
    let extension = LOGGED.iter().copied().chain(evidence.made_up().to_be_bytes());
    record.splice(Erf::LEN..Erf::LEN, extension);
    let len = record.len().try_into().unwrap_or(u16::MAX);
    _ = Erf::EXTENSION.write(record, &true) && Erf::RECORD_LENGTH.write(record, &len);
}

/// The time in a frame's ERF header, if it has one, to the nearest nanosecond.
#[inline]
pub(crate) fn time(link_type: LinkType, frame: &[u8]) -> Option<Timestamp> {
    if link_type != LinkType::ERF {
        return None;
    }
    let ErfTimestamp { seconds, fraction } = Erf::TIMESTAMP.read(frame)?;
    let nanos = (i64::from(fraction) * NANOS_PER_SECOND + (1 << 31)) >> 32;
    Some(Timestamp(i64::from(seconds) * NANOS_PER_SECOND + nanos))
}

/// Appends the header of a record that holds `captured_len` bytes of a packet, unless they are too many.
pub(crate) fn push_header(
    out: &mut Vec<u8>,
    time: Timestamp,
    record_type: ErfType,
    captured_len: usize,
    wire_len: usize,
) -> Option<()> {
    let time = time.to_duration();
    let header = Erf {
        timestamp: ErfTimestamp {
            seconds: time.as_secs().try_into().unwrap_or(u32::MAX),
            fraction: (u64::from(time.subsec_nanos()) << 32).div_ceil(NANOS_PER_SECOND as u64)
                as u32,
        },
        record_type,
        varying_length: true,
        record_length: (Erf::LEN + captured_len).try_into().ok()?,
        wire_length: wire_len.try_into().ok()?,
        ..Erf::default()
    };
    let mut bytes = [0; Erf::LEN];
    header.encode_into(&mut bytes).ok()?;
    out.extend(bytes);
    Some(())
}
