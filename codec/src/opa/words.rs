//! What Omni-Path's plain numbers mean.

use core::fmt::{Result, Write};
use core::net::Ipv4Addr;

/// Lists the set bits of `mask`, the lowest being number `first`.
fn members(mask: u64, first: u32, out: &mut dyn Write) -> Result {
    let mut numbers = (0..u64::BITS).filter(|bit| mask >> bit & 1 == 1).map(|bit| first + bit);
    match numbers.next() {
        Some(number) => write!(out, "{number}")?,
        None => out.write_str("none")?,
    }
    numbers.try_for_each(|number| write!(out, ",{number}"))
}

/// A bit for each VL or SL.
pub(super) fn bit_list(mask: u64, out: &mut dyn Write) -> Result {
    members(mask, 0, out)
}

pub(super) fn ports(mask: u64, out: &mut dyn Write) -> Result {
    out.write_str("ports ")?;
    members(mask, 0, out)
}

/// A port group cannot hold port 0, so its lowest bit is port 1.
pub(super) fn group_ports(mask: u64, out: &mut dyn Write) -> Result {
    out.write_str("ports ")?;
    members(mask, 1, out)
}

/// A bit for each SL in four bytes, of which the first has SLs 0 to 7.
pub(super) fn sl_bytes(mask: u64, out: &mut dyn Write) -> Result {
    members((mask as u32).swap_bytes().into(), 0, out)
}

pub(super) fn flits(flits: u64, out: &mut dyn Write) -> Result {
    write!(out, "{} bytes", u128::from(flits) * 8)
}

pub(super) fn ipv4(address: u64, out: &mut dyn Write) -> Result {
    write!(out, "{}", Ipv4Addr::from(address as u32))
}

pub(super) fn signed(word: u64, out: &mut dyn Write) -> Result {
    write!(out, "{:+}", word as i32)
}

pub(super) fn length_less_one(length: u64, out: &mut dyn Write) -> Result {
    write!(out, "{} bytes", length.saturating_add(1))
}

pub(super) fn tenths_of_percent(tenths: u64, out: &mut dyn Write) -> Result {
    write!(out, "{}.{}%", tenths / 10, tenths % 10)
}
