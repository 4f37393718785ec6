//! The `maddump` program. [`main_with`] runs it with attributes of your own. For anything else, tools
//! use `mad-codec`, `mad-dissect` and `mad-fabric`.

mod arguments;
#[doc(hidden)]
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
#[doc(hidden)]
pub mod view;
mod watching;

use mad_codec::Registry;
use mad_dissect::Schema;
use std::process::ExitCode;
use std::sync::{LazyLock, OnceLock};

static REGISTRY: OnceLock<&Registry> = OnceLock::new();

/// The layouts and fields that every command works with.
static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::new(REGISTRY.get_or_init(Default::default)));

/// Runs maddump on this process's arguments. Every command knows the attributes of `registry`.
/// `examples/private_class.rs` is a whole program.
///
/// # Panics
/// If it is called twice.
pub fn main_with(registry: &'static Registry) -> ExitCode {
    REGISTRY.set(registry).expect("maddump runs once in a process");
    match SCHEMA.check() {
        Ok(()) => commands::main(),
        Err(error) => console::conclude(Err(console::Usage::new(error).into())),
    }
}
