//! What a pcapng file says of an interface: its link type, how to read its packets' times, and what
//! of them maddump made up.

use nom::Parser;
use nom::bytes::complete::take;
use nom::number::{Endianness, complete as number};

use super::Parsed;
use crate::Evidence;
use crate::frame::{LinkType, NANOS_PER_SECOND, Timestamp};
use crate::source::Cause;

const END_OF_OPTIONS: u16 = 0;
const DESCRIPTION: u16 = 3;
const TIME_RESOLUTION: u16 = 9;
const TIME_OFFSET: u16 = 14;

/// In a resolution, this bit makes the rest an exponent of 2 and not of 10.
const BINARY: u8 = 0x80;
const MICROSECONDS: u8 = 6;

pub(super) struct Interface {
    pub link_type: LinkType,
    /// Zero for no limit.
    pub snap_len: u32,
    pub evidence: Option<Evidence>,
    ticks_per_second: u64,
    /// Spares each packet a division, where a tick is a whole number of nanoseconds.
    nanos_per_tick: Option<u64>,
    offset_seconds: i64,
}

impl Interface {
    /// Reads the body of an Interface Description Block.
    ///
    /// As in Wireshark, an option is passed over if it has the wrong length or repeats another.
    pub fn parse(order: Endianness, body: &[u8]) -> Result<Self, Cause> {
        let too_short =
            |_| Cause::Malformed("an interface's description overruns its block".into());
        let fixed: Parsed<_> = (number::u16(order), take(2usize), number::u32(order)).parse(body);
        let (mut options, (link_type, _reserved, snap_len)) = fixed.map_err(too_short)?;

        let (mut resolution, mut offset, mut evidence) = (None, None, None);
        while !options.is_empty() {
            let (rest, (code, value)) = option(order, options).map_err(too_short)?;
            match (code, value) {
                (END_OF_OPTIONS, _) => break,
                (DESCRIPTION, _) => {
                    evidence = evidence.or_else(|| Evidence::parse(str::from_utf8(value).ok()?));
                }
                (TIME_RESOLUTION, &[byte]) => resolution = resolution.or(Some(byte)),
                (TIME_OFFSET, _) if value.len() == size_of::<i64>() => {
                    let (_, seconds) = number::i64(order)(value).map_err(too_short)?;
                    offset = offset.or(Some(seconds));
                }
                _ => {}
            }
            options = rest;
        }

        let ticks_per_second = ticks_per_second(resolution.unwrap_or(MICROSECONDS))?;
        let second = NANOS_PER_SECOND as u64;
        Ok(Self {
            link_type: LinkType(link_type.into()),
            snap_len,
            evidence,
            ticks_per_second,
            nanos_per_tick: second
                .is_multiple_of(ticks_per_second)
                .then(|| second / ticks_per_second),
            offset_seconds: offset.unwrap_or(0),
        })
    }

    /// The time of a packet, rounded down to a nanosecond.
    #[inline]
    pub fn time(&self, ticks: u64) -> Timestamp {
        let (ticks, second) = (i128::from(ticks), i128::from(NANOS_PER_SECOND));
        let nanos = match self.nanos_per_tick {
            Some(nanos_per_tick) => ticks * i128::from(nanos_per_tick),
            None => ticks * second / i128::from(self.ticks_per_second),
        };
        let since_epoch = nanos + i128::from(self.offset_seconds) * second;
        Timestamp(since_epoch.clamp(0, i64::MAX.into()) as i64)
    }
}

/// The code and the value of an option.
fn option(order: Endianness, bytes: &[u8]) -> Parsed<'_, (u16, &[u8])> {
    let (rest, (code, len)) = (number::u16(order), number::u16(order)).parse(bytes)?;
    let len = usize::from(len);
    take(len.next_multiple_of(4)).map(|padded: &[u8]| (code, &padded[..len])).parse(rest)
}

fn ticks_per_second(resolution: u8) -> Result<u64, Cause> {
    let base: u64 = if resolution & BINARY == 0 { 10 } else { 2 };
    let exponent = resolution & !BINARY;
    base.checked_pow(exponent.into()).ok_or_else(|| {
        Cause::Malformed(format!(
            "an interface counts time in units of {base}^-{exponent} s, too fine to reach a second"
        ))
    })
}
