//! Reads and writes messages.

use super::names::Holds;
use super::{Attribute, AttributeId, Message, Payload, Value, command_of};
use alloc::vec::Vec;
use core::fmt;
use nom::bytes::complete::take;
use nom::combinator::map_opt;
use nom::number::Endianness::Native;
use nom::number::complete::{u16, u32};
use nom::{IResult, Offset, Parser};

/// The deepest that attributes may nest.
pub const MAX_DEPTH: usize = 64;

const MESSAGE_HEADER_LEN: usize = 16;
const ATTRIBUTE_HEADER_LEN: usize = 4;
const ALIGNMENT: usize = 4;
const ATTRIBUTE_FLAGS: u16 = 0xe000;
const NETWORK_BYTE_ORDER: u16 = 0x4000;

/// Why a message could not be decoded or encoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The message or attribute that starts at this byte is cut short, or has an impossible length.
    #[error(fmt = bad_length)]
    BadLength {
        /// Bytes from the start of the message, so 0 for the message itself.
        offset: usize,
    },
    /// Attributes nest deeper than [`MAX_DEPTH`].
    #[error("attributes nest more than {MAX_DEPTH} deep")]
    TooDeep,
    /// An attribute or the message is too long for its length field.
    #[error("an attribute or message is too long for netlink")]
    TooLong,
}

fn bad_length(offset: &usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match offset {
        0 => f.write_str("the message's length does not fit the bytes that are there"),
        _ => write!(f, "the length of the attribute at byte {offset} does not fit its message"),
    }
}

impl Message {
    /// Decodes the first message of a datagram, and returns it with the bytes that follow.
    ///
    /// # Errors
    /// If a length is wrong, or attributes nest too deep.
    pub fn decode(bytes: &[u8]) -> Result<(Self, &[u8]), Error> {
        let length = u32(Native).map(|length| length as usize);
        let header = (u16(Native), u16(Native), u32(Native), u32(Native));
        let (rest, ((r#type, flags, sequence, port_id), body)) =
            record(length, MESSAGE_HEADER_LEN, header, bytes)
                .map_err(|_| Error::BadLength { offset: 0 })?;
        let payload = match command_of(r#type) {
            Some(_) => Payload::Attributes(attributes(bytes, body, 1)?),
            None => Payload::Bytes(body.into()),
        };
        Ok((Self { r#type, flags: flags.into(), sequence, port_id, payload }, rest))
    }

    /// The wire form, with zeros for all padding.
    ///
    /// # Errors
    /// If an attribute has more than 65,535 bytes, or attributes nest too deep.
    pub fn encode(&self) -> Result<Vec<u8>, Error> {
        let body = match &self.payload {
            Payload::Attributes(attributes) => &encode_attributes(attributes, 1)?,
            Payload::Bytes(bytes) => bytes,
        };
        let length = u32::try_from(MESSAGE_HEADER_LEN + body.len()).map_err(|_| Error::TooLong)?;
        Ok(padded(&[
            &length.to_ne_bytes(),
            &self.r#type.to_ne_bytes(),
            &self.flags.0.to_ne_bytes(),
            &self.sequence.to_ne_bytes(),
            &self.port_id.to_ne_bytes(),
            body,
        ]))
    }
}

/// A length that counts itself, the rest of a header, a body, and padding that the last may lack.
fn record<'a, H>(
    length: impl Parser<&'a [u8], Output = usize, Error = ()>,
    header_len: usize,
    header: impl Parser<&'a [u8], Output = H, Error = ()>,
    input: &'a [u8],
) -> IResult<&'a [u8], (H, &'a [u8]), ()> {
    let body_len = map_opt(length, |length| length.checked_sub(header_len));
    let (input, (body_len, header)) = (body_len, header).parse(input)?;
    let (input, body) = take(body_len).parse(input)?;
    let padding = body_len.next_multiple_of(ALIGNMENT) - body_len;
    Ok((&input[padding.min(input.len())..], (header, body)))
}

fn attributes(message: &[u8], mut input: &[u8], depth: usize) -> Result<Vec<Attribute>, Error> {
    if depth > MAX_DEPTH {
        return Err(Error::TooDeep);
    }
    let mut all = Vec::new();
    while !input.is_empty() {
        let (rest, (word, body)) =
            record(u16(Native).map(usize::from), ATTRIBUTE_HEADER_LEN, u16(Native), input)
                .map_err(|_| Error::BadLength { offset: message.offset(input) })?;
        let (id, flags) = (AttributeId(word & !ATTRIBUTE_FLAGS), word & ATTRIBUTE_FLAGS);
        let value = match id.holds() {
            _ if flags & NETWORK_BYTE_ORDER != 0 => None,
            Holds::Nested => Some(Value::Nested(attributes(message, body, depth + 1)?)),
            holds => scalar(holds, body),
        };
        all.push(Attribute {
            id,
            flags,
            value: value.unwrap_or_else(|| Value::Bytes(body.into())),
        });
        input = rest;
    }
    Ok(all)
}

/// A number is as wide as it comes, because the kernel does not always keep to its header.
fn scalar(holds: Holds, body: &[u8]) -> Option<Value> {
    Some(match (holds, body.len()) {
        (Holds::Number | Holds::Hex, 1) => Value::U8(body[0]),
        (Holds::Number | Holds::Hex, 4) => Value::U32(u32::from_ne_bytes(*body.first_chunk()?)),
        (Holds::Number | Holds::Hex, 8) => Value::U64(u64::from_ne_bytes(*body.first_chunk()?)),
        (Holds::Signed, 4) => Value::I32(i32::from_ne_bytes(*body.first_chunk()?)),
        (Holds::Signed, 8) => Value::I64(i64::from_ne_bytes(*body.first_chunk()?)),
        (Holds::Text, _) => {
            Value::Text(core::ffi::CStr::from_bytes_with_nul(body).ok()?.to_str().ok()?.into())
        }
        _ => return None,
    })
}

fn encode_attributes(attributes: &[Attribute], depth: usize) -> Result<Vec<u8>, Error> {
    if depth > MAX_DEPTH {
        return Err(Error::TooDeep);
    }
    let mut bytes = Vec::new();
    for Attribute { id, flags, value } in attributes {
        let body: &[u8] = match value {
            Value::U8(number) => &number.to_ne_bytes(),
            Value::U32(number) => &number.to_ne_bytes(),
            Value::U64(number) => &number.to_ne_bytes(),
            Value::I32(number) => &number.to_ne_bytes(),
            Value::I64(number) => &number.to_ne_bytes(),
            Value::Text(text) => &[text.as_bytes(), &[0]].concat(),
            Value::Nested(nested) => &encode_attributes(nested, depth + 1)?,
            Value::Bytes(bytes) => bytes,
        };
        let length =
            u16::try_from(ATTRIBUTE_HEADER_LEN + body.len()).map_err(|_| Error::TooLong)?;
        bytes.extend(padded(&[&length.to_ne_bytes(), &(id.0 | flags).to_ne_bytes(), body]));
    }
    Ok(bytes)
}

fn padded(parts: &[&[u8]]) -> Vec<u8> {
    let mut bytes = parts.concat();
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
    bytes
}
