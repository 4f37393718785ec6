//! The coverage pages keep up with the registry.

use mad_codec::ib::bm::BmCommand;
use mad_codec::{Layout, Protocol};

#[test]
fn every_layout_has_a_row() {
    let page = concat!(
        include_str!("../../../docs/coverage.md"),
        include_str!("../../../docs/coverage-nvidia.md")
    );
    for protocol in Protocol::known().filter(|protocol| !protocol.is_omni_path()) {
        for attribute in protocol.attributes() {
            // The baseboard commands share one row.
            if attribute.response_layout().is_some_and(|table| table != BmCommand::TABLE) {
                let id = format!("{:04x}", attribute.id);
                let is_its_row = |row: &str| row.contains(&id) && row.contains(attribute.name);
                assert!(page.lines().any(is_its_row), "{protocol:?} {id} {}", attribute.name);
            }
        }
    }
}

#[test]
fn the_counts_are_the_registrys() {
    let mut seen = std::collections::HashSet::new();
    // Standard, NVIDIA's and other vendors': those with a layout, and those with only a name.
    let mut counts = [[0; 2]; 3];
    for protocol in Protocol::known().filter(|protocol| !protocol.is_omni_path()) {
        for attribute in protocol.attributes().filter(|it| seen.insert(std::ptr::from_ref(*it))) {
            let owner = match (attribute.protocol.map(|own| u8::from(own.class())), attribute.id) {
                (Some(0x30..=0x4f), _) | (Some(0x04), 0xff00..) => 2,
                (Some(0x09..=0x0f), _) | (_, 0xff00..) => 1,
                _ => 0,
            };
            let is_named_only = attribute.response_layout().is_none() && !attribute.is_empty;
            counts[owner][usize::from(is_named_only)] += 1;
        }
    }
    let page = include_str!("../../../docs/coverage.md");
    let rows = ["The standard's", "NVIDIA's", "Other vendors'"].iter().zip(counts);
    let rows = rows.map(|(owner, [laid_out, named])| format!("| {owner} | {laid_out} | {named} |"));
    let rows = Vec::from_iter(rows);
    assert!(rows.iter().all(|row| page.contains(row)), "{rows:#?}");
}
