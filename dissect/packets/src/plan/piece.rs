//! How a template writes one field.

use std::ops::Range;

use mad_codec::layout::{Scope, Table, View, Window, is_zero};

use super::recalled::Recalled;
use super::{FixedBytes, SmallNumbers};
use crate::buffer::{Buffer, Literal};
use crate::fields::text::{self, MAX_DIGITS};

/// Room for the longest text around a number, and for the number.
const ROOM: usize = 96;

/// Up to `N` bytes of a piece's text are copied as one cell.
#[repr(u8)]
pub(crate) enum Piece<const N: usize> {
    Decimal(Window, Surround<N>),
    /// With the count of its digits.
    Hex(Window, Surround<N>, usize),
    /// The whole text for a number that is zero.
    Zero(Window, Literal<N>),
    Written(Window, Box<WriteNumber>),
    /// The whole text for bytes that are zero.
    ZeroBytes(FixedBytes, Literal<N>),
    /// The entries of a table, between two texts.
    Table(SmallNumbers, Literal<N>, &'static str),
    /// The ports of a route, between two texts.
    Route(Range<usize>, Literal<N>, Literal<2>),
    Embedded(Box<Embedded<N>>),
    /// It may run templates of its own, so [`Template`](super::Template) writes it by itself.
    Recalled(Recalled),
    Walked,
}

/// A layout of mere numbers within another, such as a time.
pub(crate) struct Embedded<const N: usize> {
    pub(super) table: &'static Table,
    pub(super) start: usize,
    pub(super) heading: Literal<N>,
    pub(super) members: Box<[Piece<N>]>,
    pub(super) close: fn(&mut Buffer),
}

type WriteNumber = dyn Fn(u64, &Scope, &mut Buffer) + Send + Sync;

/// What stands before and after the digits of a number.
pub(crate) struct Surround<const N: usize> {
    before: [u8; N],
    before_len: usize,
    after: [u8; 2],
    after_len: usize,
}

impl<const N: usize> Piece<N> {
    /// Writes nothing, and returns `None`, if this field of `view` is for the walker.
    #[inline(always)]
    pub(super) fn write(&self, view: &View, out: &mut Buffer) -> Option<()> {
        match self {
            Self::Decimal(window, text) => text.push_decimal(window.load(view)?, out),
            Self::Hex(window, text, count) => {
                let value = window.load(view)?;
                text.push_around(
                    out,
                    #[inline(always)]
                    |room| text::write_hex(room, value, *count),
                );
            }
            Self::Zero(window, text) => (window.load(view)? == 0).then(|| text.push_to(out))?,
            Self::Written(window, write) => write(window.load(view)?, view.scope(), out),
            Self::ZeroBytes(bytes, text) => bytes.are_zero(view).then(|| text.push_to(out))?,
            Self::Table(numbers, before, after) => {
                let bytes = numbers.bytes(view)?;
                before.push_to(out);
                numbers.push(bytes, out);
                out.push_str(after);
            }
            Self::Route(bytes, before, after) => {
                let all =
                    view.room().get(bytes.clone()).filter(|_| view.given().mask().is_none())?;
                let (ports, unused) =
                    all.split_at_checked(1 + usize::from(view.scope().hop_count))?;
                is_zero(unused).then(|| before.push_to(out))?;
                text::push_bytes(out, ports);
                after.push_to(out);
            }
            Self::Embedded(embedded) => embedded.write(view, out)?,
            Self::Recalled(_) | Self::Walked => return None,
        }
        Some(())
    }
}

impl<const N: usize> Embedded<N> {
    #[inline(never)]
    fn write(&self, outer: &View, out: &mut Buffer) -> Option<()> {
        let bytes = outer.room().get(..self.start + self.table.len)?;
        let (view, start) =
            (View::at(self.table, bytes, self.start).with_given(outer.given()), out.len());
        self.heading.push_to(out);
        if self.members.iter().any(|member| member.write(&view, out).is_none()) {
            out.truncate(start);
            return None;
        }
        (self.close)(out);
        Some(())
    }
}

impl<const N: usize> Surround<N> {
    /// `None` if either is too long.
    pub fn new(before: &str, after: &str) -> Option<Self> {
        fn cell<const LEN: usize>(text: &str) -> Option<[u8; LEN]> {
            let mut cell = [0; LEN];
            cell.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
            Some(cell)
        }
        let (before_len, after_len) = (Some(before.len()).filter(|&len| len < N)?, after.len());
        Some(Self { before: cell(before)?, before_len, after: cell(after)?, after_len })
    }

    #[inline(always)]
    pub fn push_decimal(&self, value: u64, out: &mut Buffer) {
        self.push_around(
            out,
            #[inline(always)]
            |room| text::write_decimal(room, value),
        );
    }

    #[inline(always)]
    fn push_around(&self, out: &mut Buffer, digits: impl FnOnce(&mut [u8; MAX_DIGITS]) -> usize) {
        const { assert!(N.is_power_of_two() && N + MAX_DIGITS + 2 <= ROOM) };
        out.fill(
            #[inline(always)]
            |room: &mut [u8; ROOM]| {
                room[..N].copy_from_slice(&self.before);
                // The remainder changes nothing, but shows the compiler that there is room.
                let start = self.before_len % N;
                let end = start + room[start..].first_chunk_mut().map_or(0, digits);
                room[end..end + 2].copy_from_slice(&self.after);
                end + self.after_len
            },
        );
    }
}
