//! How a template writes one field.

use std::ops::Range;

use mad_codec::layout::{
    Count, Field, Format, Kind, Meaning, Radix, Scope, Slot, Table, View, Window, is_zero,
};

use super::recalled::Recalled;
use super::{FixedBytes, SmallNumbers, Template};
use crate::buffer::{Buffer, Literal};
use crate::fields::keys::may_hold_key;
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
    table: &'static Table,
    start: usize,
    heading: Literal<N>,
    members: Box<[Piece<N>]>,
    close: fn(&mut Buffer),
}

type WriteNumber = dyn Fn(u64, &Scope, &mut Buffer) + Send + Sync;

/// A format's walker, for one field of a view.
pub(crate) type Walker<'a> = &'a dyn Fn(&View, &'static Field, &mut Buffer);

/// What stands before and after the digits of a number.
pub(crate) struct Surround<const N: usize> {
    before: [u8; N],
    before_len: usize,
    after: [u8; 2],
    after_len: usize,
}

/// Makes the piece for one field, by having the walker write a sample of it.
pub(crate) struct Sampler<'a> {
    pub table: &'static Table,
    pub field: &'static Field,
    pub(super) walker: Walker<'a>,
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

impl Sampler<'_> {
    /// The field's slot, if it is one number.
    pub fn slot(&self) -> Option<Slot> {
        Slot::of(self.table, self.field)
    }

    /// For a number whose text differs only in its digits.
    pub fn digits<const N: usize>(&self, slot: Slot, radix: Radix) -> Piece<N> {
        let (sample, count) = (self.text(), slot.number().bits.div_ceil(4));
        let zero = "0".repeat(if radix == Radix::Hex { count } else { 1 });
        match sample.rsplit_once(&zero).and_then(|(before, after)| Surround::new(before, after)) {
            Some(text) if radix == Radix::Hex => Piece::Hex(slot.window(), text, count),
            Some(text) => Piece::Decimal(slot.window(), text),
            None => Piece::Walked,
        }
    }

    /// For a number of which only a zero is sure to be shown, and always in the same way.
    pub fn zero<const N: usize>(&self, slot: Slot) -> Piece<N> {
        Piece::Zero(slot.window(), self.text().into())
    }

    /// For a string of bytes.
    pub fn bytes<const N: usize>(&self) -> Piece<N> {
        let field = self.field;
        if let Some(bytes) = FixedBytes::of(field) {
            return Piece::ZeroBytes(bytes, self.text().into());
        }
        if !matches!((field.kind, field.count), (Kind::Bytes(Format::Route), Count::One)) {
            return Piece::Walked;
        }
        let bytes = field.offset / 8..(field.offset + field.bits) / 8;
        self.text().rsplit_once('0').map_or(Piece::Walked, |(before, after)| {
            Piece::Route(bytes, String::from(before).into(), String::from(after).into())
        })
    }

    /// For a table, which `write` writes as the walker does.
    pub fn table<const N: usize>(
        &self,
        write: impl Fn(&View, &mut Buffer) + Send + Sync + 'static,
    ) -> Piece<N> {
        Recalled::new(self.field, Box::new(write)).map_or(Piece::Walked, Piece::Recalled)
    }

    /// The layout that the field embeds, if that has only plain numbers and no summary.
    pub fn embedded_numbers(&self) -> Option<&'static Table> {
        let (Kind::Struct(table), Count::One) = (self.field.kind, self.field.count) else {
            return None;
        };
        let is_plain = |field: &Field| !field.reserved && !may_hold_key(field, field.name);
        let is_number = |field: &'static Field| {
            Slot::of(table, field).is_some_and(|it| matches!(it.number().meaning, Meaning::None))
        };
        let suits = table.fields.iter().all(|field| is_plain(field) && is_number(field));
        (suits && is_plain(self.field) && table.summarised.is_empty()).then_some(table)
    }

    /// For that layout, whose `members` stand between `heading` and what `close` writes.
    pub fn embedded<const N: usize>(
        &self,
        table: &'static Table,
        heading: Literal<N>,
        members: Template<N>,
        close: fn(&mut Buffer),
    ) -> Piece<N> {
        let (start, members) = (self.field.offset / 8, members.into_pieces());
        Piece::Embedded(Box::new(Embedded { table, start, heading, members, close }))
    }

    /// What the walker writes if the field is zero.
    fn text(&self) -> String {
        let zeros = vec![0; self.table.len];
        Buffer::string(|out| (self.walker)(&View::at(self.table, &zeros, 0), self.field, out))
    }
}
