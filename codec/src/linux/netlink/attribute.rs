//! Attributes, and what their values mean.

use super::AttributeId;
use super::names::Holds;
use crate::ib::smp::{NodeType, PortPhysicalState, PortState};
use crate::linux::DriverId;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::net::SocketAddr;

/// One attribute. It is shown as its value, in words where it has any.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attribute {
    /// What it is.
    pub id: AttributeId,
    /// The flags that share a word with the ID, in their places, such as `NLA_F_NESTED`.
    pub flags: u16,
    /// What it holds.
    pub value: Value,
}

/// What an attribute holds. One of an unknown type, or in an unexpected form, has `Bytes`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// An 8-bit number.
    U8(u8),
    /// A 32-bit number.
    U32(u32),
    /// A 64-bit number.
    U64(u64),
    /// A signed 32-bit number.
    I32(i32),
    /// A signed 64-bit number.
    I64(i64),
    /// A string, without its final NUL.
    Text(String),
    /// More attributes.
    Nested(Vec<Attribute>),
    /// Anything else.
    Bytes(Vec<u8>),
}

/// One of the pairs with which a driver describes an object. It is shown as its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct DriverValue<'a> {
    /// The driver's name for it.
    pub key: &'a str,
    /// Whether its print type asks for hex.
    pub is_hex: bool,
    /// The value.
    pub value: &'a Value,
}

impl Attribute {
    /// An attribute with no flags.
    pub fn new(id: AttributeId, value: Value) -> Self {
        Self { id, flags: 0, value }
    }

    /// The pairs in a `DRIVER` or `DRIVER_ENTRY` attribute, if it holds those and only padding
    /// besides. Each is a string, perhaps a print type, and a value.
    pub fn driver_values(&self) -> Option<Vec<DriverValue<'_>>> {
        use AttributeId as Id;
        const PRINT_HEX: Value = Value::U8(1);
        let (Id::DRIVER | Id::DRIVER_ENTRY, Value::Nested(nested)) = (self.id, &self.value) else {
            return None;
        };
        let mut attributes = nested.iter().filter(|attribute| attribute.id != Id::PAD).peekable();
        let mut pairs = Vec::new();
        while let Some(key) = attributes.next() {
            let (Id::DRIVER_STRING, Value::Text(key)) = (key.id, &key.value) else { return None };
            let print_type = attributes.next_if(|next| next.id == Id::DRIVER_PRINT_TYPE);
            let is_hex = print_type.is_some_and(|print_type| print_type.value == PRINT_HEX);
            let value = attributes.next().filter(|next| !matches!(next.value, Value::Nested(_)))?;
            pairs.push(DriverValue { key, is_hex, value: &value.value });
        }
        Some(pairs)
    }

    /// The IPv4 or IPv6 address and port of an attribute that holds a socket address.
    pub fn socket_address(&self) -> Option<SocketAddr> {
        const AF_INET: u16 = 2;
        const AF_INET6: u16 = 10;
        let (Holds::SocketAddress, Value::Bytes(bytes)) = (self.id.holds(), &self.value) else {
            return None;
        };
        let (family, rest) = bytes.split_first_chunk()?;
        let (port, rest) = rest.split_first_chunk()?;
        let address = match u16::from_ne_bytes(*family) {
            AF_INET => (*rest.first_chunk::<4>()?).into(),
            // The flow label comes first.
            AF_INET6 => (*rest.get(4..)?.first_chunk::<16>()?).into(),
            _ => return None,
        };
        Some(SocketAddr::new(address, u16::from_be_bytes(*port)))
    }

    fn words(&self) -> Option<String> {
        Some(match self.id {
            AttributeId::PORT_STATE => self.value.code::<u8, PortState>()?.to_string(),
            AttributeId::PORT_PHYS_STATE => self.value.code::<u8, PortPhysicalState>()?.to_string(),
            AttributeId::DEV_NODE_TYPE => self.value.code::<u8, NodeType>()?.to_string(),
            AttributeId::UVERBS_DRIVER_ID => self.value.code::<u32, DriverId>()?.to_string(),
            _ => self.socket_address()?.to_string(),
        })
    }
}

impl Value {
    /// The value of an unsigned number of any width.
    pub fn unsigned(&self) -> Option<u64> {
        match *self {
            Self::U8(number) => Some(number.into()),
            Self::U32(number) => Some(number.into()),
            Self::U64(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn code<Raw: TryFrom<u64>, Code: From<Raw>>(&self) -> Option<Code> {
        Raw::try_from(self.unsigned()?).ok().map(Code::from)
    }

    fn write(&self, is_hex: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut number = |number: &(dyn Number + '_)| match is_hex {
            true => write!(f, "{number:#x}"),
            false => write!(f, "{number}"),
        };
        match self {
            Self::U8(value) => number(value),
            Self::U32(value) => number(value),
            Self::U64(value) => number(value),
            Self::I32(value) => number(value),
            Self::I64(value) => number(value),
            Self::Text(text) => f.write_str(text),
            Self::Nested(nested) => write!(f, "{} attributes", nested.len()),
            Self::Bytes(bytes) => bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
        }
    }
}

trait Number: fmt::Display + fmt::LowerHex {}

impl<T: fmt::Display + fmt::LowerHex> Number for T {}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.words(), self.id.holds(), &self.value) {
            (Some(words), ..) => f.write_str(&words),
            (None, Holds::Hex, Value::U64(wide)) => write!(f, "{wide:#018x}"),
            (None, holds, value) => value.write(holds == Holds::Hex, f),
        }
    }
}

impl fmt::Display for DriverValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.write(self.is_hex, f)
    }
}
