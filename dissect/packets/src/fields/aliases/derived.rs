//! Names of tshark's that have a part of one of our fields, or have it in only some packets.

use crate::fields::{Datum, Packet, Selector, Type};
use mad_codec::layout::{Format, Number};
use std::net::Ipv4Addr;

const BIT: &Number = &Number::decimal(1);

/// How tshark's value follows from ours.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Same,
    /// All the field's bytes, however we read them.
    Bytes,
    /// The last so many of those.
    LastBytes(usize),
    /// The last four of them, as an address.
    Ipv4,
    /// The first so many bytes of a 64-bit number.
    FirstBytes(usize),
    /// Whether this bit is set.
    Flag(u64),
    /// As many of the result's low bits as the number has.
    Part(&'static Number, fn(u64) -> u64),
    /// The bits of all the fields, side by side.
    Joined(&'static Number),
    /// Every other entry of a table.
    EveryOther {
        first: usize,
    },
}

/// Whether a field has a value between these two. A layer that is present has the value 1.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub field: &'static str,
    pub values: (u64, u64),
    /// Whether it has to, or must not.
    pub is_met: bool,
}

/// A field of tshark's that is worked out from ours.
#[derive(Clone)]
pub(in crate::fields) struct Derived {
    pub from: Selector,
    pub(super) form: Form,
    /// With the field that it names.
    pub(super) condition: Option<(Condition, Selector)>,
}

impl Form {
    /// Whether it starts from the field's bytes, and not from its value.
    pub fn reads_bytes(self) -> bool {
        matches!(self, Self::Bytes | Self::LastBytes(_) | Self::Ipv4)
    }

    pub fn ty(self, ours: Type) -> Type {
        match self {
            Self::Same | Self::EveryOther { .. } => ours,
            Self::Bytes | Self::LastBytes(_) | Self::FirstBytes(_) => Type::Bytes(Format::Hex),
            Self::Ipv4 => Type::Ip,
            Self::Flag(_) => Type::Number(BIT),
            Self::Part(number, _) | Self::Joined(number) => Type::Number(number),
        }
    }
}

impl Derived {
    /// Those that it reads.
    pub fn fields(&self) -> impl Iterator<Item = &Selector> {
        [&self.from].into_iter().chain(self.condition.as_ref().map(|(_, field)| field))
    }

    #[inline(never)]
    pub fn for_each(&self, packet: &Packet, visit: &mut dyn FnMut(Datum<'_>)) {
        if !self.applies_to(packet) {
            return;
        }
        let (mut count, mut joined) = (0, 0);
        self.from.for_each(packet, |ours| {
            match (self.form, ours) {
                (Form::LastBytes(len), Datum::Bytes(format, bytes)) => {
                    visit(Datum::Bytes(format, &bytes[bytes.len().saturating_sub(len)..]))
                }
                (Form::Ipv4, Datum::Bytes(_, &[.., a, b, c, d])) => {
                    visit(Datum::Ip(Ipv4Addr::new(a, b, c, d).into()))
                }
                (Form::FirstBytes(len), Datum::Number(_, value)) => {
                    visit(Datum::Bytes(Format::Hex, &value.to_be_bytes()[..len]))
                }
                (Form::Flag(bit), Datum::Number(_, value)) => {
                    visit(Datum::Number(BIT, (value & bit != 0).into()))
                }
                (Form::Part(number, part), Datum::Number(_, value)) => {
                    visit(Datum::Number(number, part(value) & number.max()))
                }
                (Form::Joined(_), Datum::Number(number, value)) => {
                    joined = joined << number.bits | value
                }
                (Form::EveryOther { first }, _) if count % 2 != first => {}
                _ => visit(ours),
            }
            count += 1;
        });
        if let (Form::Joined(number), 1..) = (self.form, count) {
            visit(Datum::Number(number, joined));
        }
    }

    fn applies_to(&self, packet: &Packet) -> bool {
        let Some((Condition { values: (low, high), is_met, .. }, field)) = &self.condition else {
            return true;
        };
        let mut is_between = false;
        field.for_each(packet, |value| {
            let value = if let Datum::Number(_, value) = value { value } else { 1 };
            is_between |= (*low..=*high).contains(&value);
        });
        is_between == *is_met
    }
}
