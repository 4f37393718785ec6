//! Finds every layout.

use mad_codec::Registry;
use mad_codec::layout::Table;

/// The tables of MADs and of link headers, and all that they embed or can hold.
pub fn all() -> Vec<&'static Table> {
    let roots =
        Registry::STANDARD.tables().into_iter().chain(mad_dissect::link::TABLES.iter().copied());
    Registry::STANDARD.tables_within(roots)
}
