//! The ERF header, which gives an InfiniBand or Omni-Path packet its time and type in a capture.

use mad_codec::Layout;
use mad_codec::link::{Erf, ErfTimestamp, ErfType};

use crate::frame::{LinkType, NANOS_PER_SECOND, Timestamp};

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
