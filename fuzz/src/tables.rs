//! Finds every layout.

use mad_codec::Protocol;
use mad_codec::layout::{Kind, Table};

/// The headers, attributes and modifiers, and all that they embed or can hold.
pub fn all() -> Vec<&'static Table> {
    let attributes = Protocol::known().flat_map(Protocol::attributes);
    let layouts = attributes.flat_map(|it| [it.layout(true), it.layout(false), it.modifier]);
    let headers = mad_codec::header_tables().chain(maddump::link::TABLES.iter().copied());
    let mut found = Vec::new();
    headers.chain(layouts.flatten()).for_each(|table| add(table, &mut found));
    found
}

/// Adds `table` and those within it.
pub fn add(table: &'static Table, found: &mut Vec<&'static Table>) {
    if found.contains(&table) {
        return;
    }
    found.push(table);
    for field in table.fields {
        if let Kind::Struct(embedded) = field.kind {
            add(embedded, found);
        }
        for (held, _) in field.choice.iter().flat_map(|choice| choice.candidates(table)) {
            add(held, found);
        }
    }
}
