//! ERF records, as a file of their own and inside the other containers.

use mad_codec::Layout;
use mad_codec::link::{Erf, ErfTimestamp, ErfType};

use super::frame::NANOS_PER_SECOND;
use super::{Cause, LinkType, Record, Step, Timestamp};

/// An ERF file has no magic number, so its first header must be one that could carry a MAD.
pub(super) fn recognizes(bytes: &[u8]) -> bool {
    Erf::decode(bytes).is_ok_and(|header| {
        !matches!(header.record_type, ErfType::Other(_))
            && usize::from(header.record_length) >= Erf::LEN
            && (header.wire_length > 0 || header.record_type == ErfType::Pad)
    })
}

/// Stronger evidence than [`recognizes`]: the first record leads to another.
pub(super) fn starts_with_two_records(bytes: &[u8]) -> bool {
    let second = Erf::RECORD_LENGTH.read(bytes).and_then(|len| bytes.get(usize::from(len)..));
    recognizes(bytes) && second.is_some_and(recognizes)
}

pub(super) fn step(bytes: &[u8]) -> Result<Step, Cause> {
    let Ok(header) = Erf::decode(bytes) else { return Ok(Step::Incomplete) };
    let len = usize::from(header.record_length);
    if len < Erf::LEN {
        return Err(Cause::Malformed(format!(
            "an ERF record of {len} bytes is shorter than its header"
        )));
    }
    Ok(match header.record_type {
        _ if bytes.len() < len => Step::Incomplete,
        // Wireshark gives these no frame number.
        ErfType::Pad => Step::Skip(len),
        _ => Step::Frame(Record {
            len,
            data: 0..len,
            time: time(LinkType::ERF, bytes).unwrap_or_default(),
            link_type: LinkType::ERF,
            original_len: len.max(Erf::LEN + usize::from(header.wire_length)) as u32,
        }),
    })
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
