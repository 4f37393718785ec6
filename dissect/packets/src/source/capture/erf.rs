//! A file of ERF records, with no container around them.

use mad_codec::Layout;
use mad_codec::link::{Erf, ErfType};

use super::{Record, Step};
use crate::LinkType;
use crate::link::erf::{evidence, time};
use crate::source::Cause;

/// An ERF file has no magic number, so its first header must be one that could carry a MAD.
pub(super) fn recognizes(bytes: &[u8]) -> bool {
    Erf::decode(bytes).is_ok_and(|header| {
        !matches!(header.record_type, ErfType::Other(_))
            && usize::from(header.record_length) >= Erf::LEN
            && (header.wire_length > 0 || header.record_type == ErfType::Pad)
    })
}

/// Stronger evidence than [`recognizes`]: the first record leads to another.
pub fn starts_with_two_records(bytes: &[u8]) -> bool {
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
            evidence: evidence(LinkType::ERF, &bytes[..len]),
        }),
    })
}
