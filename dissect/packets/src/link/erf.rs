//! The ERF header, which gives an InfiniBand or Omni-Path packet its time and type in a capture.

use mad_codec::Layout;
use mad_codec::link::{Erf, ErfTimestamp, ErfType};

use crate::frame::{LinkType, NANOS_PER_SECOND, Timestamp};
use crate::{Evidence, Vantage};

pub(super) const EXTENSION_LEN: usize = 8;
pub(crate) type Extension = [u8; EXTENSION_LEN];
/// In the first byte of an extension header, whose other bits are its type.
pub(super) const MORE_EXTENSIONS: u8 = 0x80;

/// The extension header that stands for [`Evidence::RECORDED`]. Endace has given its type no meaning.
const RECORDED: Extension = *b"maddump\x01";

/// How those for a frame from a log and from the kernel start. They go on with what was made up.
const LOGGED: [u8; 6] = *b"madlog";
const IN_KERNEL: [u8; 6] = *b"madkrn";

/// What a frame's own ERF headers say of it.
#[inline]
pub(crate) fn evidence(link_type: LinkType, frame: &[u8]) -> Evidence {
    if link_type != LinkType::ERF || Erf::EXTENSION.read(frame) != Some(true) {
        return Evidence::CAPTURED;
    }
    let stated = |extension: Extension| {
        let [start @ .., high, low] = extension;
        let made_up = u16::from_be_bytes([high, low]);
        match start {
            _ if extension == RECORDED => Some(Evidence::RECORDED),
            LOGGED => Some(Evidence::stored(Vantage::Log, made_up)),
            IN_KERNEL => Some(Evidence::stored(Vantage::InKernel, made_up)),
            _ => None,
        }
    };
    extensions(frame).find_map(stated).unwrap_or(Evidence::CAPTURED)
}

/// The extension headers of a record, each without the bit that says whether more follow.
#[inline]
pub(crate) fn extensions(record: &[u8]) -> impl Iterator<Item = Extension> {
    let mut has_more = Erf::EXTENSION.read(record) == Some(true);
    let all = record.get(Erf::LEN..).unwrap_or_default().as_chunks().0.iter().copied();
    all.map_while(move |mut extension: Extension| {
        let is_one = std::mem::replace(&mut has_more, extension[0] & MORE_EXTENSIONS != 0);
        extension[0] &= !MORE_EXTENSIONS;
        is_one.then_some(extension)
    })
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
    insert_extensions(record, &[stating(LOGGED, evidence)]);
}

/// The extension header for a frame that was seen in the kernel.
pub(crate) fn in_kernel(evidence: Evidence) -> Extension {
    stating(IN_KERNEL, evidence)
}

fn stating([a, b, c, d, e, f]: [u8; 6], evidence: Evidence) -> Extension {
    let [high, low] = evidence.made_up().to_be_bytes();
    [a, b, c, d, e, f, high, low]
}

/// Gives a record with no extension header these, and its new length. Says whether that fits.
pub(crate) fn insert_extensions(record: &mut Vec<u8>, extensions: &[Extension]) -> bool {
    record.splice(Erf::LEN..Erf::LEN, extensions.as_flattened().iter().copied());
    for index in 1..extensions.len() {
        record[Erf::LEN + (index - 1) * EXTENSION_LEN] |= MORE_EXTENSIONS;
    }
    let len = u16::try_from(record.len());
    Erf::EXTENSION.write(record, &true)
        && Erf::RECORD_LENGTH.write(record, &len.unwrap_or(u16::MAX))
        && len.is_ok()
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
