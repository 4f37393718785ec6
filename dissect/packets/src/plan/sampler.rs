//! Chooses and makes the piece for one field.

use mad_codec::layout::{Count, Field, Format, Kind, Meaning, Radix, Slot, Table, View};

use super::piece::{Embedded, Piece, Surround};
use super::recalled::Recalled;
use super::{FixedBytes, Template};
use crate::buffer::{Buffer, Literal};
use crate::fields::keys::is_always_shown;

/// A format's walker, for one field of a view.
pub(crate) type Walker<'a> = &'a dyn Fn(&View, &'static Field, &mut Buffer);

/// Makes the piece for one field, by having the walker write a sample of it.
pub(crate) struct Sampler<'a> {
    pub table: &'static Table,
    pub field: &'static Field,
    pub(super) walker: Walker<'a>,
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
        let is_number = |field: &'static Field| {
            Slot::of(table, field).is_some_and(|it| matches!(it.number().meaning, Meaning::None))
        };
        let suits = table.fields.iter().all(|field| is_always_shown(field) && is_number(field));
        (suits && is_always_shown(self.field) && table.summarised.is_empty()).then_some(table)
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
