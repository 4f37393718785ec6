//! Reads one JSON value as a number or as bytes.

use crate::ParseError;
use crate::layout::{Format, Meaning, Number, Scope, is_spelled};
use alloc::{format, string::ToString, vec::Vec};

use super::node::Node;
use super::{Problem, quoted};

/// A number, `true` or `false` for one bit, or a string with digits or names.
pub fn number(node: &Node, number: &Number, scope: &Scope) -> Result<u64, Problem> {
    match *node {
        Node::Unsigned(value) if value <= number.max() => Ok(value),
        Node::Unsigned(value) => {
            Err(Problem::new(ParseError::TooWide { value, bits: number.bits }))
        }
        Node::Bool(value) if number.bits == 1 => Ok(value.into()),
        Node::Text(ref text) => number.parse_decimal_first(text).or_else(|error| match error {
            ParseError::Expected(_) => {
                named(text, number, scope).ok_or_else(|| unnamed(text, number, scope, error))
            }
            _ => Err(Problem::new(error)),
        }),
        _ => Err(node.is_not(&format!("a whole number from 0 to {}", number.max()))),
    }
}

/// A warning, if other tools mean something other than `value` by the digits that it was read from.
pub fn doubt(node: &Node, number: &Number, value: u64) -> Option<Problem> {
    let Node::Text(text) = node else { return None };
    let other = number.printed(text).filter(|&other| other != value)?;
    let other = number.name(other).map_or_else(|| format!("{other:#x}"), ToString::to_string);
    Some(Problem::new(format!("{} is the number {value}, and not {other}", quoted(text))))
}

/// A number with no meaning that fits in `bits`.
pub fn plain(node: &Node, bits: usize) -> Result<u64, Problem> {
    number(node, &Number::decimal(bits), &Scope::default())
}

/// The names that depend on the MAD: an attribute, or the components of a record.
fn named(text: &str, number: &Number, scope: &Scope) -> Option<u64> {
    match number.meaning {
        Meaning::Attribute => {
            Some(scope.registry.attribute_named(scope.protocol?, text)?.id.into())
        }
        Meaning::Components => text.split('|').try_fold(0, |mask, name| {
            let mut found = None;
            scope.attribute?.request_layout()?.for_each_component(&mut |component| {
                if is_spelled(&component.to_string(), name) {
                    found = Some(mask | component.mask);
                }
            });
            found
        }),
        _ => None,
    }
}

fn unnamed(text: &str, number: &Number, scope: &Scope, error: ParseError) -> Problem {
    let problem = Problem::new(format!("{error}, found {}", quoted(text)));
    match (number.meaning, scope.protocol) {
        (Meaning::Names(names) | Meaning::Flags(names), _) => {
            problem.among(text, names.iter().map(|name| name.text))
        }
        (Meaning::Attribute, Some(protocol)) => {
            let known = scope.registry.attributes(protocol).map(|attribute| attribute.name);
            Problem::new(format!("{protocol} has no attribute {}", quoted(text))).among(text, known)
        }
        _ => problem,
    }
}

pub fn bytes(node: &Node, format: Format) -> Result<Vec<u8>, Problem> {
    format.parse(node.text()?).map_err(|error| Problem::new(format!("{error}, found {node}")))
}

pub fn hex(node: &Node) -> Result<Vec<u8>, Problem> {
    bytes(node, Format::Hex)
}

/// Sets all of `field`. What is too short for it gets zeros.
pub fn fill(field: &mut [u8], bytes: &[u8], format: Format) -> Result<(), Problem> {
    let spare = spare(field, bytes)?;
    field.fill(0);
    let start = if format == Format::PortMask { spare } else { 0 };
    field[start..][..bytes.len()].copy_from_slice(bytes);
    Ok(())
}

/// Writes hex so that it ends where `room` does.
pub fn put_at_end(room: &mut [u8], node: &Node) -> Result<(), Problem> {
    let bytes = hex(node)?;
    let start = spare(room, &bytes)?;
    room[start..].copy_from_slice(&bytes);
    Ok(())
}

/// How many bytes of `room` are left over.
pub fn spare(room: &[u8], bytes: &[u8]) -> Result<usize, Problem> {
    let (len, max) = (bytes.len(), room.len());
    max.checked_sub(len).ok_or_else(|| Problem::new(ParseError::TooLong { len, max }))
}
