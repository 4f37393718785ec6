//! `topology`, `changes` and `trace`.

mod adaptive;
mod contradictions;
pub mod fat_tree;
mod flapping;
mod history;
mod model;
mod omni_path;
mod peers;
mod recordings;
pub mod script;

use serde_json::Value;

/// The events of one kind, out of `changes -T json`.
fn events<'a>(lines: &'a [Value], name: &str) -> Vec<&'a Value> {
    lines.iter().filter(|line| line["event"] == name).collect()
}

/// The sorted names of the nodes that the events of one kind are about.
fn named<'a>(lines: &'a [Value], name: &str) -> Vec<&'a str> {
    let names =
        events(lines, name).into_iter().map(|event| event["node"]["name"].as_str().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names
}

/// The record of each node in ibnetdiscover's format, in an order that does not depend on discovery.
pub fn records(text: &str) -> Vec<&str> {
    let records = text.split("\n\n").map(str::trim).filter(|record| record.starts_with("vendid"));
    let mut records: Vec<_> = records.collect();
    assert!(!records.is_empty(), "{text}");
    records.sort_unstable();
    records
}
