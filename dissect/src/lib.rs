//! The `maddump` program, as a library for its tests. Tools use `mad-codec`, `mad-dissect` and
//! `mad-fabric`.

#![doc(hidden)]
#![allow(missing_docs)]

mod arguments;
pub mod commands;
mod console;
mod input;
mod listing;
#[cfg(recorder)]
mod live;
mod naming;
mod options;
mod reading;
mod replay;
mod saving;
mod signals;
mod two_passes;
pub mod view;
mod watching;

/// The layouts and fields that every command works with.
static SCHEMA: mad_dissect::Schema = mad_dissect::Schema::new(mad_codec::Registry::STANDARD);
