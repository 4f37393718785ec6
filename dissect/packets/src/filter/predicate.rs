//! A compiled clause, such as `lrh.dlid == 3`, and how it is applied to a packet.

use super::pattern::Pattern;
use super::syntax::Comparison;
use crate::fields::{Datum, Packet, Selector};
use mad_codec::layout::{Format, Number};
use std::cmp::Ordering;
use std::net::IpAddr;
use std::ops::RangeInclusive;

/// The type of `count(field)`.
pub(super) const COUNT: &Number = &Number::decimal(64);

pub(super) struct Predicate {
    pub operand: Operand,
    /// Whether every occurrence must pass, rather than any. A field that is absent passes neither.
    pub every: bool,
    pub condition: Condition,
}

pub(super) struct Operand {
    pub selector: Selector,
    pub counted: bool,
    pub slice: Option<(usize, usize)>,
    /// Whether a slice that runs past the end has no bytes, rather than being absent.
    pub overrun_is_empty: bool,
    pub mask: Option<u64>,
}

pub(super) enum Condition {
    Present,
    Compare(Comparison, Constant),
    CompareField(Comparison, Selector),
    In {
        negated: bool,
        members: Vec<Member>,
    },
    /// What a comparison or a set becomes for a field that is a number.
    Within {
        negated: bool,
        ranges: Vec<RangeInclusive<u64>>,
    },
    Contains(Vec<u8>),
    Matches(Pattern),
}

pub(super) enum Member {
    /// Both ends belong to it.
    Range(Constant, Constant),
    Attribute(&'static str),
}

#[derive(Clone)]
pub(super) enum Constant {
    Integer(i128),
    Bytes(Vec<u8>),
}

/// A value in the form in which it is ordered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Integer(i128),
    Bytes(&'a [u8]),
}

impl Constant {
    fn key(&self) -> Key<'_> {
        match self {
            Self::Integer(value) => Key::Integer(*value),
            Self::Bytes(bytes) => Key::Bytes(bytes),
        }
    }
}

/// The bytes that a comparison looks at: text up to its NUL, and a mask without its leading zeros.
pub(super) fn significant(format: Format, bytes: &[u8]) -> &[u8] {
    match format {
        Format::Text => bytes.split(|&byte| byte == 0).next().unwrap_or_default(),
        Format::PortMask => &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..],
        _ => bytes,
    }
}

#[inline]
fn with_key<T>(value: Datum, take: impl FnOnce(Key) -> T) -> T {
    match value {
        Datum::Layer => take(Key::Integer(1)),
        Datum::Number(_, value) => take(Key::Integer(value.into())),
        Datum::Seconds(nanos) | Datum::Time(nanos) => take(Key::Integer(nanos.into())),
        Datum::Bytes(format, bytes) => take(Key::Bytes(significant(format, bytes))),
        Datum::Text(text) => take(Key::Bytes(text.as_bytes())),
        Datum::Ip(IpAddr::V4(address)) => take(Key::Bytes(&address.to_ipv6_mapped().octets())),
        Datum::Ip(IpAddr::V6(address)) => take(Key::Bytes(&address.octets())),
        Datum::Mac(address) => take(Key::Bytes(&address)),
    }
}

impl Predicate {
    pub fn holds(&self, packet: &Packet) -> bool {
        let (mut any, mut all) = (false, true);
        let mut note = |passes: bool| (any, all) = (any | passes, all & passes);
        match (&self.condition, &self.operand) {
            (Condition::Within { negated, ranges }, Operand { selector, mask, .. }) => selector
                .for_each(
                    packet,
                    #[inline(always)]
                    |value| {
                        let Datum::Number(_, value) = value else { return };
                        let value = value & mask.unwrap_or(u64::MAX);
                        note(*negated != ranges.iter().any(|range| range.contains(&value)));
                    },
                ),
            (_, operand) => operand.for_each(packet, &mut |value| note(self.passes(packet, value))),
        }
        any && (all || !self.every)
    }

    #[inline(never)]
    fn passes(&self, packet: &Packet, value: Datum) -> bool {
        with_key(value, |key| match (&self.condition, key) {
            (Condition::Present, _) => true,
            (Condition::Compare(comparison, constant), _) => {
                comparison.accepts(key.cmp(&constant.key()))
            }
            (Condition::CompareField(comparison, other), _) => {
                let (mut any, mut all) = (false, true);
                other.for_each(packet, |other| {
                    let passes = with_key(other, |other| comparison.accepts(key.cmp(&other)));
                    (any, all) = (any | passes, all & passes);
                });
                any && (all || !self.every)
            }
            (Condition::In { negated, members }, _) => {
                *negated != members.iter().any(|member| member.has(packet, key))
            }
            (Condition::Contains(part), Key::Bytes(bytes)) => {
                memchr::memmem::find(bytes, part).is_some()
            }
            (Condition::Matches(regex), Key::Bytes(bytes)) => match value {
                Datum::Bytes(Format::Hex | Format::Key | Format::Text, _)
                | Datum::Text(_)
                | Datum::Mac(_) => regex.is_match(bytes),
                // A route or an address is matched as it is shown.
                _ => regex.is_match(value.to_string().as_bytes()),
            },
            (Condition::Contains(_) | Condition::Matches(_), Key::Integer(_)) => false,
            (Condition::Within { .. }, _) => false,
        })
    }
}

impl Condition {
    /// The same for a field that is a number: as ranges, if it has only numbers to compare with.
    pub fn for_number(self) -> Self {
        let integer = |constant: &Constant| match *constant {
            Constant::Integer(value) => u64::try_from(value).ok(),
            Constant::Bytes(_) => None,
        };
        let within = match &self {
            Self::In { negated, members } => {
                let range = |member: &Member| match member {
                    Member::Range(first, last) => Some(integer(first)?..=integer(last)?),
                    Member::Attribute(_) => None,
                };
                members.iter().map(range).collect::<Option<_>>().map(|ranges| (*negated, ranges))
            }
            Self::Compare(comparison, constant) => integer(constant).map(|bound| {
                let below = bound.checked_sub(1).map(|last| (Ordering::Less, 0..=last));
                let above = bound.checked_add(1).map(|first| (Ordering::Greater, first..=u64::MAX));
                let parts =
                    [below, Some((Ordering::Equal, bound..=bound)), above].into_iter().flatten();
                (
                    false,
                    parts
                        .filter(|(order, _)| comparison.accepts(*order))
                        .map(|(_, it)| it)
                        .collect(),
                )
            }),
            _ => None,
        };
        within.map_or(self, |(negated, ranges)| Self::Within { negated, ranges })
    }
}

impl Operand {
    #[inline(never)]
    fn for_each(&self, packet: &Packet, mut visit: &mut dyn FnMut(Datum)) {
        let mask = self.mask.unwrap_or(u64::MAX);
        if self.counted {
            let count = self.selector.count(packet);
            // tshark gives no count for a field that is absent.
            if count == 0 && self.selector.tshark.is_some() {
                return;
            }
            return visit(Datum::Number(COUNT, count & mask));
        }
        self.selector.for_each(packet, |value| match (value, self.slice) {
            (Datum::Number(number, value), _) => visit(Datum::Number(number, value & mask)),
            (Datum::Bytes(_, bytes), Some(slice)) => self.visit_slice(bytes, slice, &mut visit),
            (Datum::Text(text), Some(slice)) => {
                self.visit_slice(text.as_bytes(), slice, &mut visit)
            }
            (Datum::Mac(address), Some(slice)) => self.visit_slice(&address, slice, &mut visit),
            _ => visit(value),
        });
    }

    fn visit_slice(
        &self,
        bytes: &[u8],
        (start, len): (usize, usize),
        mut visit: impl FnMut(Datum),
    ) {
        let rest = bytes.get(start..).unwrap_or_default();
        let part = if len == usize::MAX { rest } else { rest.get(..len).unwrap_or_default() };
        if self.overrun_is_empty || !part.is_empty() {
            visit(Datum::Bytes(Format::Hex, part));
        }
    }
}

impl Member {
    fn has(&self, packet: &Packet, key: Key) -> bool {
        match self {
            Self::Range(first, last) => first.key() <= key && key <= last.key(),
            Self::Attribute(name) => packet
                .mad
                .and_then(|mad| mad.definition())
                .is_some_and(|attribute| attribute.name.eq_ignore_ascii_case(name)),
        }
    }
}

impl Comparison {
    fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::AnyEqual | Self::AllEqual => order.is_eq(),
            Self::AnyUnequal | Self::AllUnequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }
}
