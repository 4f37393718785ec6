//! Any valid value of any layout encodes and decodes to itself, and so does a MAD that is built.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use mad_codec::Mad;
use mad_codec::layout::{Table, View};

use super::{builders, queries, round_trip};

pub static TABLES: LazyLock<Vec<&Table>> = LazyLock::new(super::tables::all);

pub const CHECKS: [fn(&mut Unstructured) -> Result<()>; 5] =
    [any_layout, builders::any_mad, builders::typed_set, queries::paths, any_packet];

/// The first byte picks one of the [`CHECKS`], and the rest are its values. Input that has run out
/// gives zeros, so there are always enough.
pub fn run(input: &[u8]) {
    let input = &mut Unstructured::new(input);
    input.choose(&CHECKS).and_then(|check| check(input)).unwrap();
}

fn any_layout(input: &mut Unstructured) -> Result<()> {
    let table = input.choose(&TABLES)?;
    let bytes = table.arbitrary_bytes(input)?;
    let view = View::at(table, &bytes, 0);
    assert_eq!((view.needed(), view.cross_check()), (bytes.len(), Ok(())));
    Ok(())
}

fn any_packet(input: &mut Unstructured) -> Result<()> {
    let mad: Mad = input.arbitrary()?;
    round_trip::run(&mad.encode().unwrap());
    let json = serde_json::to_string(&mad).unwrap();
    assert_eq!(serde_json::from_str::<Mad>(&json).expect(&json), mad, "{json}");
    Ok(())
}
