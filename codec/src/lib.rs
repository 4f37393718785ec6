//! A bit-exact codec for the Management Datagrams (MADs) of InfiniBand, RoCE and Omni-Path. It does
//! no I/O, has no `unsafe`, and needs only `alloc`.
//!
//! | To | Use |
//! |---|---|
//! | Build, decode or change a MAD | [`Mad`], and [`Query`] for the SA |
//! | Read one in place, with no allocation | [`MadView`] |
//! | Name an attribute or its fields | [`ib`], [`opa`] |
//! | Look attributes up, or add your own | [`Registry`], and the [`Layout`](macro@Layout) derive |
//! | Walk the fields of any layout | [`layout`] |
//! | Send or receive a long message | [`rmpp`] |
//! | Talk to `/dev/infiniband/umad*` | [`linux`] |
//! | Read or write link headers and CRCs | [`link`] |
//!
//! Whatever decodes encodes to the same bytes, with its reserved bits, unknown values, unknown
//! attributes and trailing bytes. No bytes make decoding panic, and a value that is too wide for its
//! field is an error.
//!
//! # A Get along a directed route
//!
//! ```
//! use mad_codec::Mad;
//! use mad_codec::ib::smp::NodeInfo;
//!
//! let request = Mad::get::<NodeInfo>().along("0,1,5".parse()?).with_tid(7);
//!
//! let mut buffer = [0; mad_codec::MAD_LEN];
//! let len = request.encode_into(&mut buffer)?;
//! assert_eq!(buffer[..len], request.encode()?);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # A query to the SA
//!
//! ```
//! use mad_codec::ib::sa::PathRecord;
//! use mad_codec::{Lid, MadView, Method, Query};
//!
//! let query = Query::new().with(PathRecord::SLID, Lid(1)).with(PathRecord::DLID, Lid(3));
//! let bytes = query.request(Method::GetTable)?.encode()?;
//!
//! assert_eq!(MadView::new(&bytes)?.component_mask(), Some(0x30));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # The response to a request
//!
//! ```
//! use mad_codec::ib::smp::{NodeInfo, NodeType};
//! use mad_codec::{Attribute, Guid, Mad, Method, StatusCode};
//!
//! # let received = Mad::get::<NodeInfo>().encode()?;
//! let request = Mad::decode(&received)?;
//! let response = match (request.header.method, request.header.attr_id) {
//!     (Method::Get, NodeInfo::ID) => request.response().with_body(&NodeInfo {
//!         node_type: NodeType::Switch,
//!         node_guid: Guid(0x0002_c903_0000_1234),
//!         num_ports: 36,
//!         ..NodeInfo::default()
//!     })?,
//!     _ => request.response().with_status(StatusCode::UnsupportedAttribute),
//! };
//!
//! response.check_status()?;
//! assert_eq!(response.attribute::<NodeInfo>()?.num_ports, 36);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # Features
//!
//! `omni-path`, `vendor` and `netlink` are on by default. Without one, its attributes are unknown ones
//! that keep their bytes. `arbitrary` gives valid values to fuzzers. `serde` has the shape of
//! maddump's JSON and, like that, **every key in full**. [`impl_serde!`] and [`impl_arbitrary!`] extend
//! the two to layouts of your own.
//!
//! # Later versions
//!
//! A program that follows these pages and the manual keeps working. We break one only where users
//! gain, and `CHANGELOG.md` then gives the step to upgrade. Anything else can change, such as hidden
//! items and the text of errors. Bytes that one release encoded decode whole in every later one.
//!
//! Enums of codes and [`Protocol`] gain variants, so match a code that has no name by its number.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
// The derive's output names this crate in the same way here as elsewhere.
extern crate self as mad_codec;

mod debug;
mod declare;
mod definition;
mod display;
mod error;
mod header;
pub mod ib;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod json;
pub mod layout;
pub mod link;
pub mod linux;
mod message;
#[cfg(feature = "omni-path")]
pub mod opa;
mod optional;
mod protocol;
mod registry;
pub mod rmpp;
mod types;
#[cfg(feature = "arbitrary")]
#[doc(hidden)]
pub mod valid_values;

pub use definition::{Attribute, Definition};
pub use error::{DecodeError, EncodeError, ParseError, StatusError};
pub use header::*;
pub use layout::Layout;
pub use message::*;
pub use protocol::Protocol;
pub use registry::Registry;
pub use types::*;

#[cfg(doctest)]
#[doc = include_str!("../manual/library.md")]
#[doc = include_str!("../manual/derive.md")]
struct ManualExamples;
