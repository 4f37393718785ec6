//! NVIDIA's layouts against the sizes and offsets that GCC gives their sources.
//!
//! Each `.tsv` file in this folder has a line for a layout, then an indented line for each field:
//!
//! ```text
//! Rust type <tab> size in bytes
//! <tab> field <tab> first bit <tab> width in bits
//! ```
//!
//! Bit 0 is the top bit of the first byte. A table's width is that of all its entries, or of one if
//! their number varies. Further columns, and lines that start with `#`, are notes.

use mad_codec::Registry;
use mad_codec::layout::{Count, Field, Table};
use std::fs;

/// Layouts with no C structure. The tests in `../ib` hold them to libibmad and to `vendstat`.
const CHECKED_ELSEWHERE: &[&str] = &[
    "MlnxConfigCounterGroup",
    "MlnxConfigRecord",
    "MlnxConfigSpaceAccess",
    "MlnxConfigSpaceModifier",
    "MlnxCounterGroupInfo",
    "MlnxExtendedPortInfo",
    "MlnxExtendedVersions",
    "MlnxGeneralInfo",
    "MlnxGroupSelect",
    "MlnxSoftwareVersion",
];

struct Expected {
    table: &'static Table,
    bytes: usize,
    /// The name, first bit and width of each field.
    fields: Vec<(String, usize, usize)>,
}

fn expected() -> Vec<Expected> {
    let tables = Registry::STANDARD.tables();
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nvidia")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let mut layouts: Vec<Expected> = Vec::new();
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "tsv")) {
        let text = fs::read_to_string(&path).unwrap();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let number = |text: &str| text.parse().unwrap_or_else(|_| panic!("{path:?}: {line}"));
            match line.split('\t').collect::<Vec<_>>()[..] {
                ["", name, offset, bits, ..] => {
                    let field = (name.into(), number(offset), number(bits));
                    layouts.last_mut().unwrap().fields.push(field);
                }
                [title, bytes, ..] => {
                    let table = tables.iter().find(|table| table.title == title);
                    let table = table.unwrap_or_else(|| panic!("no attribute has {title}"));
                    layouts.push(Expected { table, bytes: number(bytes), fields: Vec::new() });
                }
                _ => panic!("{path:?}: {line}"),
            }
        }
    }
    layouts
}

fn width(field: &Field) -> usize {
    match field.count {
        Count::Fixed(entries) => entries * field.bits,
        _ => field.bits,
    }
}

#[test]
fn sizes_and_offsets_are_the_compilers() {
    for Expected { table, bytes, fields } in expected() {
        let title = table.title;
        // A layout may fill its MAD with reserved bytes that the source leaves out.
        let is_filler = |field: &Field| field.reserved || field.offset + width(field) <= 8 * bytes;
        let is_filled = table.len > bytes && table.fields.iter().all(is_filler);
        assert!(table.len == bytes || is_filled, "{title} has {} bytes, not {bytes}", table.len);
        for (name, offset, bits) in fields {
            let field = table.field(&name).unwrap_or_else(|| panic!("{title} has no {name}"));
            assert_eq!((field.offset, width(field)), (offset, bits), "{title}.{name}");
        }
    }
}

#[test]
fn every_field_of_every_layout_has_its_row() {
    let expected = expected();
    let is_vendors = |table: &&Table| table.title.starts_with("Mlnx");
    let vendors = Registry::STANDARD.tables().into_iter().filter(is_vendors);
    let mut missing = Vec::new();
    for table in vendors.chain(expected.iter().map(|it| it.table)) {
        let rows: Vec<_> = expected.iter().filter(|it| it.table == table).collect();
        if rows.is_empty() && CHECKED_ELSEWHERE.contains(&table.title) {
            continue;
        }
        for field in table.fields.iter().filter(|field| !field.reserved) {
            if !rows.iter().flat_map(|it| &it.fields).any(|(name, ..)| name == field.name) {
                missing.push(format!("{}.{}", table.title, field.name));
            }
        }
    }
    assert!(missing.is_empty(), "no row for {missing:?}");
}
