//! The device messages of RDMA netlink, which the `rdma` tool exchanges with the kernel.
//!
//! ```
//! use mad_codec::linux::netlink::{Attribute, AttributeId, Command, Message, Value};
//!
//! let index = Attribute::new(AttributeId::DEV_INDEX, Value::U32(2));
//! let bytes = Message::request(Command::PortGet, vec![index]).encode()?;
//!
//! let (message, rest) = Message::decode(&bytes)?;
//! assert_eq!((message.command(), rest.len()), (Some(Command::PortGet), 0));
//! assert_eq!(message.get(AttributeId::DEV_INDEX), Some(&Value::U32(2)));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod attribute;
mod names;
mod wire;

pub use attribute::{Attribute, DriverValue, Value};
pub use names::{AttributeId, Command};
pub use wire::{Error, MAX_DEPTH};

use super::DriverId;
use crate::declare::*;

flags! {
    /// The `NLM_F_*` flags. From bit 8 up their meaning depends on the message.
    pub struct Flags: u16 {
        /// A request to the kernel.
        REQUEST = 0,
        /// One of several answers, which a [`Message::DONE`] ends.
        MULTI = 1,
        /// Asks for a [`Message::ERROR`] on success too.
        ACK = 2,
        /// Asks for the request back.
        ECHO = 3,
        /// What was being listed changed meanwhile.
        DUMP_INTR = 4,
        /// The list was filtered as asked.
        DUMP_FILTERED = 5,
    }
}

impl Flags {
    /// In a request, asks for every object.
    pub const DUMP: Self = Self(0x300);
}

/// One netlink message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    /// A client and its command, or one of netlink's own types.
    pub r#type: u16,
    /// Flags.
    pub flags: Flags,
    /// A number that the answers repeat.
    pub sequence: u32,
    /// The socket of the program.
    pub port_id: u32,
    /// What follows the header.
    pub payload: Payload,
}

/// What follows the header of a message.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Payload {
    /// The attributes of a device message.
    Attributes(Vec<Attribute>),
    /// The bytes of any other.
    Bytes(Vec<u8>),
}

const COMMAND_BITS: u16 = 10;
const DEVICE_CLIENT: u16 = 5;

fn command_of(r#type: u16) -> Option<Command> {
    (r#type >> COMMAND_BITS == DEVICE_CLIENT).then(|| (r#type % (1 << COMMAND_BITS)).into())
}

impl Message {
    /// The type of the message that reports an error or, with error 0, success.
    pub const ERROR: u16 = 2;

    /// The type of the message that ends a list.
    pub const DONE: u16 = 3;

    /// A request that asks to be acknowledged.
    pub fn request(command: Command, attributes: Vec<Attribute>) -> Self {
        Self {
            r#type: DEVICE_CLIENT << COMMAND_BITS | u16::from(command),
            flags: Flags::REQUEST | Flags::ACK,
            sequence: 0,
            port_id: 0,
            payload: Payload::Attributes(attributes),
        }
    }

    /// The command, if this is a device message.
    pub fn command(&self) -> Option<Command> {
        command_of(self.r#type)
    }

    /// The outcome that an ERROR or DONE message gives: 0, or a negative `errno`.
    pub fn error(&self) -> Option<i32> {
        match (&self.payload, self.r#type) {
            (Payload::Bytes(bytes), Self::ERROR | Self::DONE) => {
                bytes.first_chunk().copied().map(i32::from_ne_bytes)
            }
            _ => None,
        }
    }

    /// The attributes that are not inside others.
    pub fn attributes(&self) -> &[Attribute] {
        match &self.payload {
            Payload::Attributes(attributes) => attributes,
            Payload::Bytes(_) => &[],
        }
    }

    /// The value of the first of the [`attributes`](Self::attributes) with this ID.
    pub fn get(&self, id: AttributeId) -> Option<&Value> {
        self.attributes().iter().find(|attribute| attribute.id == id).map(|found| &found.value)
    }

    /// The device's driver, if the message says.
    pub fn driver(&self) -> Option<DriverId> {
        self.get(AttributeId::UVERBS_DRIVER_ID)?.code::<u32, _>()
    }
}
