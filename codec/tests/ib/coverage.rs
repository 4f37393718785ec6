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
