//! The inside of the `maddump` program, as a library for its tests and fuzzers.
//!
//! Nothing here is a promised API: it changes without notice. Tools should use `mad-codec`, or the
//! program's JSON.

#![doc(hidden)]
#![allow(missing_docs)]

pub mod capture;
pub mod commands;
pub mod describe;
pub mod filter;
pub mod input;
pub mod link;
pub mod render;
pub mod scrub;
pub mod track;
