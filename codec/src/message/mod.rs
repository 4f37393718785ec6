//! A whole MAD: owned and typed, or borrowed and read on demand.

mod body;
mod build;
mod framing;
mod mad;
mod matching;
mod query;
mod records;
mod round_trip;
mod view;

pub use body::Body;
pub use framing::{ClassHeader, header_tables};
pub use mad::Mad;
pub use query::Query;
pub use view::MadView;

/// Size of an InfiniBand or RoCE MAD.
pub const MAD_LEN: usize = 256;

/// The most bytes that an Omni-Path MAD has.
pub const OPA_MAD_LEN: usize = 2048;
