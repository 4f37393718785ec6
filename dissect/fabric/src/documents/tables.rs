//! The state of a fabric as tables, in text, JSON and CSV.

mod counters;
mod groups;
mod links;
mod managers;
mod partitions;
mod routes;

use std::fmt::Write;

use mad_dissect::Buffer;
use mad_dissect::fields::text::printable;
use mad_dissect::output::columns::Dialect;
use mad_dissect::output::json;
use mad_dissect::source::Origins;
use serde_json::{Value, json};

use super::json::cited;
use crate::Diagnosis;
use crate::model::{NodeId, PortId, Recalled, Topology};

/// What a table is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// Both ends of each link, with its state and rate.
    Links,
    /// The subnet managers.
    Managers,
    /// The error and wait counters that are not zero.
    Counters,
    /// How many LIDs leave by each port or, for one switch, its forwarding table.
    Routes,
    /// The members of each partition.
    Partitions,
    /// The members of each multicast group.
    Groups,
}

/// Rows of cells, in which null stands for what the capture does not show.
#[derive(Default)]
pub struct Table {
    name: &'static str,
    columns: &'static [&'static str],
    rows: Vec<Vec<Value>>,
    /// The text form, where another tool has made one familiar.
    own_text: Option<String>,
    /// The traffic that would reveal the table, or the rest of it.
    needs: Option<&'static str>,
    /// Something else that a reader should know.
    remark: Option<String>,
    origins: Origins,
}

impl Table {
    /// With `only`, the table has just the rows about that node.
    pub fn new(subject: Subject, diagnosis: &Diagnosis, only: Option<NodeId>) -> Self {
        let is_wanted = |node: Option<NodeId>| only.is_none() || node == only;
        let topology = diagnosis.fabric.topology();
        let table = match (subject, only) {
            (Subject::Links, _) => links::table(&diagnosis.fabric, only),
            (Subject::Managers, _) => managers::table(diagnosis, is_wanted),
            (Subject::Counters, _) => counters::table(diagnosis, is_wanted),
            (Subject::Routes, None) => routes::by_port(&diagnosis.fabric),
            (Subject::Routes, Some(switch)) => routes::of_switch(topology, switch),
            (Subject::Partitions, _) => partitions::table(&diagnosis.fabric, is_wanted),
            (Subject::Groups, _) => groups::table(diagnosis, is_wanted),
        };
        Self { origins: diagnosis.fabric.origins().clone(), ..table }
    }

    /// What the text and CSV do not say: which traffic is missing, and any remark.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let (name, all) = (self.name, if self.rows.is_empty() { "" } else { " in full" });
        let needs = self
            .needs
            .map(|it| format!("the capture does not show the {name}{all}; that takes {it}"));
        needs.into_iter().chain(self.remark.clone())
    }

    /// Aligned columns. A node has a name there, and so its GUID is left out.
    pub fn text(&self) -> String {
        if self.own_text.is_some() || self.rows.is_empty() {
            return self.own_text.clone().unwrap_or_default();
        }
        let shown = (0..self.columns.len()).filter(|&it| !self.columns[it].ends_with("node_guid"));
        let columns = Vec::from_iter(shown.map(|column| {
            let cells = || self.rows.iter().map(move |row| &row[column]);
            let heading = self.columns[column].to_owned();
            let texts = Vec::from_iter(
                [heading].into_iter().chain(cells().map(|it| self.text_of(column, it, "?"))),
            );
            let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
            (texts, width, cells().any(Value::is_number))
        }));
        let mut out = String::new();
        for row in 0..=self.rows.len() {
            for &(ref texts, width, is_numeric) in &columns {
                _ = match is_numeric {
                    true => write!(out, "{:>width$}  ", texts[row]),
                    false => write!(out, "{:width$}  ", texts[row]),
                };
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
        out
    }

    /// One object, on one line. `frame` is the last that was read.
    pub fn json(&self, frame: u64) -> String {
        let object =
            |row: &Vec<Value>| Value::from_iter(self.columns.iter().copied().zip(row.clone()));
        let rows = Value::from_iter(self.rows.iter().map(object));
        let Self { name, needs, remark, .. } = self;
        let table = json!({ "table": name, "frame": frame, "rows": rows, "needs": needs, "remark": remark });
        json::printable(format!("{}\n", cited(table, &self.origins)))
    }

    /// With a header, and safe to open in a spreadsheet.
    pub fn csv(&self) -> String {
        let (dialect, mut out) = (Dialect::csv(), Buffer::default());
        out.extend([&self.columns.join(","), "\n"]);
        for row in &self.rows {
            for (index, cell) in row.iter().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                dialect.push_cell(&mut out, |out| {
                    out.push_str(&self.text_of(index, cell, ""));
                    cell.is_string() || self.cites_files(index)
                });
            }
            out.push('\n');
        }
        out.as_str().into()
    }

    /// Text from the wire stays text.
    fn text_of(&self, column: usize, cell: &Value, unknown: &str) -> String {
        match (cell, cell.as_u64()) {
            (Value::Null, _) => unknown.into(),
            (Value::String(text), _) => printable(text),
            (_, Some(frame)) if self.cites_files(column) => printable(&self.origins.cite(frame)),
            (other, _) => other.to_string(),
        }
    }

    fn cites_files(&self, column: usize) -> bool {
        !self.origins.files().is_empty() && self.columns[column].ends_with("_frame")
    }
}

/// A value as a cell, in the words that it prints.
fn word(value: Option<impl ToString>) -> Value {
    value.map(|value| value.to_string()).into()
}

/// The cells `node`, `node_guid`, `port` and `lid`.
fn port_cells(topology: &Topology, port: Option<PortId>) -> [Value; 4] {
    let Some(port) = port else { return Default::default() };
    let [name, guid] = node_cells(topology, Some(port.node));
    let lid = topology[topology.end_port(port)].lids.map(|lids| lids.base);
    [name, guid, port.number.into(), lid.into()]
}

/// The cells `node` and `node_guid`.
fn node_cells(topology: &Topology, node: Option<NodeId>) -> [Value; 2] {
    let guid = node.filter(|&node| !topology[node].is_stand_in()).map(|node| topology[node].guid);
    [node.map(|node| topology.label(node)).into(), word(guid)]
}

/// The same or, for a node that the input does not identify, those of the earlier fabric.
fn node_cells_or<'a>(
    topology: &Topology,
    node: Option<NodeId>,
    recall: impl FnOnce() -> Option<Recalled<'a>>,
) -> [Value; 2] {
    match node.is_none().then(recall).flatten() {
        Some(it) => node_cells(it.topology, Some(it.port.node)),
        None => node_cells(topology, node),
    }
}
