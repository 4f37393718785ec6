//! Times that the wire gives as an exponent.

use crate::number;
use core::fmt;
use core::time::Duration;

number! {
    /// A time of 4.096 µs × 2ⁿ, stored as n.
    ///
    /// ```
    /// assert_eq!(mad_codec::Timeout(18).duration().as_millis(), 1073);
    /// ```
    pub struct Timeout(u8): Decimal, means(|exponent, out| write_duration(Timeout(exponent as u8).duration(), out));
}

impl Timeout {
    /// The time, or about 584 years if it is longer than that.
    pub const fn duration(self) -> Duration {
        Duration::from_nanos(2u64.saturating_pow(self.0 as u32).saturating_mul(4096))
    }
}

/// Writes a time to three figures or so, such as `149µs` or `1.07s`.
///
/// # Errors
/// If `out` fails.
#[inline]
pub fn write_duration(time: Duration, out: &mut (impl fmt::Write + ?Sized)) -> fmt::Result {
    let nanos = u64::try_from(time.as_nanos()).unwrap_or(u64::MAX);
    let (unit, hundredths) = match nanos {
        0..1_000 => return write!(out, "{nanos}ns"),
        1_000..1_000_000 => ("µs", nanos / 10),
        1_000_000..1_000_000_000 => ("ms", nanos / 10_000),
        _ => ("s", nanos / 10_000_000),
    };
    // Most summary lines have a latency, and `write!` is slow.
    let digit = |place| b'0' + (hundredths / place % 10) as u8;
    let figures = match hundredths {
        100_000.. => return write!(out, "{}{unit}", hundredths / 100),
        10_000.. => &[digit(10_000), digit(1_000), digit(100)][..],
        1_000.. => &[digit(1_000), digit(100), b'.', digit(10)],
        _ => &[digit(100), b'.', digit(10), digit(1)],
    };
    figures.iter().try_for_each(|&figure| out.write_char(figure.into()))?;
    out.write_str(unit)
}
