//! One packet at a time.

#![allow(missing_docs)]

pub mod fields;
pub mod filter;
pub mod link;
pub mod output;
pub mod scrub;
mod severity;
pub mod source;
mod spelling;
pub mod track;

pub use fields::{Packet, Schema};
pub use severity::Severity;
pub use source::capture::{Frame, LinkType, Timestamp};
pub use spelling::nearest_name;
