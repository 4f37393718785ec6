//! Refuses the values that would make one of tshark's names select other frames than it does there.

use super::error::Mistake;
use super::literal::Dialect;
use super::predicate::{Constant, Operand};
use super::syntax::{Comparison, Literal, Relation};
use crate::fields::{Schema, Scope, Selector, Type};
use mad_codec::layout::Format;

/// The names in `tshark -G protocols` and `tshark -G fields` that can also be read as bytes.
const HEX_NAMES: &[&str] = &["dc", "dc.dc", "e100", "e164", "e212", "fc", "fc00", "fefd", "ff"];

const MAC_LEN: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Equal,
    Ordered,
    Contained,
}

pub(super) fn check<'a>(
    schema: &Schema,
    operand: &Operand,
    ty: Type,
    relation: &Relation<'a>,
) -> Result<(), Mistake<'a>> {
    use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let check = |value: Literal<'a>, usage| match reason(schema, operand, ty, value, usage) {
        Some(reason) => Err(value.mistake(reason)),
        None => Ok(()),
    };
    match *relation {
        Relation::Compare(Less | LessOrEqual | Greater | GreaterOrEqual, value) => {
            check(value, Usage::Ordered)
        }
        Relation::Compare(_, value) => check(value, Usage::Equal),
        Relation::In { ref members, .. } => members.iter().try_for_each(|member| match *member {
            (value, None) => check(value, Usage::Equal),
            (low, Some(high)) => check(low, Usage::Ordered).and(check(high, Usage::Ordered)),
        }),
        Relation::Contains(value) => check(value, Usage::Contained),
        Relation::Matches(_) => Ok(()),
    }
}

fn reason(
    schema: &Schema,
    operand: &Operand,
    ty: Type,
    value: Literal,
    usage: Usage,
) -> Option<String> {
    let text = value.0;
    if matches!(ty, Type::Ip) {
        let is_ipv6 = operand.selector.tshark == Some(Scope::Ipv6);
        return (is_ipv6 != text.contains(':') && Selector::new(schema, text).is_err())
            .then(|| "as in tshark, `ip` has IPv4 addresses and `ipv6` has IPv6 addresses".into());
    }
    let (Type::Bytes(Format::Hex) | Type::Mac, Ok(Constant::Bytes(bytes))) =
        (ty, value.constant(ty, Dialect::Tshark))
    else {
        return None;
    };
    let binary = text.strip_prefix("0b").or(text.strip_prefix("0B")).filter(|bits| bits.len() == 8);
    if let Some(byte) = binary.and_then(|bits| u8::from_str_radix(bits, 2).ok()) {
        return Some(format!(
            "tshark reads this as one byte; write {byte:#04x}, or bytes with colons"
        ));
    }
    if HEX_NAMES.contains(&text) {
        return Some(format!(
            "tshark reads this as the name of a protocol; write :{text} for bytes"
        ));
    }
    let reason = match usage {
        Usage::Contained if bytes.is_empty() => "expected at least one byte",
        Usage::Contained => return None,
        _ if matches!(ty, Type::Mac) => match bytes.len() {
            MAC_LEN => return None,
            _ => "expected a MAC address; a slice such as [0:3] takes part of one",
        },
        // tshark puts shorter bytes before longer ones, whatever they hold.
        Usage::Ordered if operand.slice.is_none_or(|(_, len)| len != bytes.len()) => {
            "bytes can only be ordered against a slice of the same length"
        }
        Usage::Ordered | Usage::Equal => return None,
    };
    Some(reason.into())
}
