//! Any valid value of any layout encodes and decodes to itself, and so does a MAD that is built.

use std::sync::LazyLock;

use mad_codec::Protocol;
use mad_codec::layout::Table;

use super::choices::Choices;
use super::{builders, queries};

pub static TABLES: LazyLock<Vec<&Table>> = LazyLock::new(super::tables::all);
pub static PROTOCOLS: LazyLock<Vec<Protocol>> = LazyLock::new(|| Protocol::known().collect());

pub const CHECKS: [fn(&mut Choices); 4] =
    [any_layout, builders::any_mad, builders::typed_set, queries::paths];

/// The first byte picks one of the [`CHECKS`], and the rest are its values.
pub fn run(input: &[u8]) {
    let choices = &mut Choices(input);
    choices.one_of(&CHECKS)(choices);
}

fn any_layout(choices: &mut Choices) {
    choices.one_of(&TABLES).cross_check_value(&mut || choices.number(8)).unwrap();
}
