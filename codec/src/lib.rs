//! A bit-exact codec for the Management Datagrams (MADs) of InfiniBand, RoCE and Omni-Path.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod declare;
mod error;
mod header;
pub mod ib;
pub mod layout;
pub mod link;
pub mod linux;
mod message;
pub mod opa;
mod protocol;
mod registry;
pub mod rmpp;
mod types;

pub use error::{DecodeError, EncodeError, ParseError};
pub use header::*;
pub use layout::Layout;
pub use message::*;
pub use protocol::Protocol;
pub use registry::{Attribute, Definition};
pub use types::*;
