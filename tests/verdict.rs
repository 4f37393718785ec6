//! What `report` concludes. Each finding has a case where it must fire, and a near miss.

mod cases;
mod connections;
mod counters;
mod credit_loops;
mod documents;
mod evidence;
mod keys;
mod links;
mod managers;
pub mod multicast;
pub mod partitions;
mod paths;
mod routes;
mod silence;
mod vendor_traps;
mod viewpoints;

use serde_json::Value;

use crate::support::{maddump_with_input, root};

/// The report on a capture, from `-T json`.
pub struct Report(pub Value);

impl Report {
    pub fn of(capture: impl AsRef<[u8]>) -> Self {
        Self(maddump_with_input(["report", "-T", "json", "-"], capture).json_lines().remove(0))
    }

    pub fn of_case(name: &str) -> Self {
        Self::of(case(name))
    }

    pub fn findings(&self) -> &[Value] {
        self.0["findings"].as_array().unwrap()
    }

    /// The kinds of the errors and warnings that have no cause, in order.
    pub fn causes(&self) -> Vec<&str> {
        let is_cause = |it: &&Value| it["caused_by"].is_null() && it["severity"] != "note";
        self.findings().iter().filter(is_cause).map(kind).collect()
    }

    /// The kinds of the findings beneath the first, in order.
    pub fn effects(&self) -> Vec<&str> {
        self.findings().iter().filter(|it| it["caused_by"] == 1).map(kind).collect()
    }

    #[track_caller]
    pub fn finding(&self, name: &str) -> &Value {
        let found = self.findings().iter().find(|it| kind(it) == name);
        found.unwrap_or_else(|| panic!("no {name} in {:#?}", self.findings()))
    }

    /// The sorted targets of the first finding of a kind, as in `leaf00[6]` or `LID 3`.
    #[track_caller]
    pub fn targets(&self, name: &str) -> Vec<String> {
        let targets = self.finding(name)["targets"].as_array().unwrap().iter().map(|it| {
            let who = it["name"].as_str().or(it["address"].as_str()).unwrap_or_default();
            it["port"].as_u64().map_or(who.into(), |port| format!("{who}[{port}]"))
        });
        let mut targets = Vec::from_iter(targets);
        targets.sort();
        targets
    }

    /// `passed`, `failed` or `no_data`.
    pub fn outcome(&self, name: &str) -> &str {
        let mut checks = self.0["checks"].as_array().unwrap().iter();
        checks.find(|it| kind(it) == name).unwrap()["outcome"].as_str().unwrap()
    }

    #[track_caller]
    pub fn assert_healthy(&self) {
        assert!(self.0["healthy"] == true, "{}: {:#?}", self.0["verdict"], self.findings());
    }
}

fn kind(entry: &Value) -> &str {
    entry["kind"].as_str().unwrap()
}

/// A capture of `tests/verdict/cases`, by its name without the extensions.
pub fn case(name: &str) -> Vec<u8> {
    let files = root().join("tests/verdict/cases").read_dir().unwrap().map(|it| it.unwrap());
    let mut files =
        files.filter(|it| it.file_name().to_string_lossy().starts_with(&format!("{name}.")));
    let path = files.next().unwrap_or_else(|| panic!("no case {name}")).path();
    let bytes = std::fs::read(&path).unwrap();
    match path.extension().unwrap().to_str().unwrap() {
        "zst" => zstd::decode_all(&bytes[..]).unwrap(),
        "jsonl" => maddump_with_input(["encode", "-w", "-"], bytes).stdout,
        _ => bytes,
    }
}
