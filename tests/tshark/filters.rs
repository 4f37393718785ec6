//! A filter that both programs accept selects the same frames, and a name has the same values.

mod generate;
mod sample;

use super::{canonical, tshark};
use crate::SCHEMA;
use crate::support::{self, command, run};
use generate::{Field, Generator};
use mad_dissect::fields::{Packet, Selector, tshark_names};
use mad_dissect::filter::Filter;
use mad_dissect::link;
use mad_dissect::track::Tracker;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const SEED: u64 = 1;
const FILTERS: usize = 4000;

/// Names that both programs have, and why they are not compared.
const LEFT_OUT: &[(&str, &str)] = &[
    ("smp", "tshark's is the Session Multiplex Protocol"),
    ("snmp", "tshark's is SNMP over UDP, not the management class"),
];

/// Each of tshark's fields and protocols, with its type.
fn their_names() -> BTreeMap<String, String> {
    let listing = run(command("tshark").args(["-G", "fields"]), b"").ok();
    let rows = listing.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    rows.map(|row| (row[2].into(), row.get(3).unwrap_or(&"FT_PROTOCOL").to_string())).collect()
}

/// The names that both programs have, with the values that tshark finds in `capture`.
fn shared_fields(capture: &Path) -> Vec<Field> {
    let theirs = their_names();
    let ours = SCHEMA.entries().iter().map(|entry| entry.name.as_str()).chain(tshark_names());
    let mut shared: BTreeSet<_> = ours.filter(|&name| theirs.contains_key(name)).collect();
    shared.retain(|name| LEFT_OUT.iter().all(|(other, _why)| other != name));
    let mut args = vec!["-Tfields".to_owned()];
    args.extend(shared.iter().map(|name| format!("-e{name}")));
    let table = tshark(capture, &args);
    let field = |(column, name): (usize, &str)| Field {
        name: name.into(),
        ty: theirs[name].clone(),
        cells: table.lines().map(|row| row.split('\t').nth(column).unwrap().into()).collect(),
    };
    shared.into_iter().enumerate().map(field).collect()
}

/// The frames that each filter selects, unless it is refused. sharkd is tshark's engine as a
/// server, so it starts once for them all.
fn their_answers(capture: &Path, filters: &[&str]) -> Vec<Option<Vec<u64>>> {
    let load = ("load", json!({"file": capture}));
    let queries = filters
        .iter()
        .map(|filter| ("frames", json!({"filter": filter, "column0": "frame.number:0"})));
    let requests = (1..).zip([load].into_iter().chain(queries)).map(|(id, (method, params))| {
        format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    });
    let output = run(command("sharkd").arg("-"), requests.collect::<String>().as_bytes()).ok();
    let replies = serde_json::Deserializer::from_str(&output).into_iter::<Value>().skip(1);
    let answers = replies.map(|reply| {
        let reply = reply.unwrap();
        Some(reply["result"].as_array()?.iter().map(|row| row["num"].as_u64().unwrap()).collect())
    });
    answers.collect()
}

fn our_answers(capture: &Path, filters: &[Filter]) -> Vec<Vec<u64>> {
    let (mut answers, mut tracker) = (vec![Vec::new(); filters.len()], Tracker::default());
    support::for_each_frame(capture, |frame| {
        let link = link::parse(&frame);
        let tracked = tracker.observe(&frame, &link);
        let packet = Packet::new(SCHEMA.registry(), frame, &link, &tracked);
        for (filter, answer) in filters.iter().zip(&mut answers) {
            answer.extend(filter.matches(&packet).then_some(frame.number));
        }
    });
    answers
}

#[test]
#[ignore = "needs tshark"]
fn generated_filters_select_the_same_frames() {
    let (capture, frames) = sample::capture();
    let fields = shared_fields(capture.path());
    let mut generator = Generator::new(SEED, &fields, &frames);
    let mut texts: Vec<_> = fields.iter().map(|field| field.name.clone()).collect();
    texts.resize_with(FILTERS, || generator.filter());
    let (texts, filters): (Vec<_>, Vec<_>) = texts
        .iter()
        .filter_map(|text| Some((text.as_str(), Filter::compile(&SCHEMA, text).ok()?)))
        .unzip();
    let theirs = their_answers(capture.path(), &texts);
    assert_eq!(theirs.len(), texts.len());

    let (mut telling, mut differences) = (0, Vec::new());
    for ((text, theirs), ours) in
        texts.iter().zip(theirs).zip(our_answers(capture.path(), &filters))
    {
        let Some(theirs) = theirs else { continue };
        telling += usize::from((1..frames.len()).contains(&theirs.len()));
        let (theirs, ours) = (BTreeSet::from_iter(theirs), BTreeSet::from_iter(ours));
        if let Some(frame) = theirs.symmetric_difference(&ours).next() {
            let program = if ours.contains(frame) { "maddump" } else { "tshark" };
            differences.push(format!("only {program} selects frame {frame}: {text}"));
        }
    }
    println!("{telling} filters select some but not all of {} frames", frames.len());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(telling > FILTERS / 2);
}

#[test]
#[ignore = "needs tshark"]
fn shared_names_have_the_same_values() {
    let (capture, _) = sample::capture();
    let mut fields = shared_fields(capture.path());
    for Field { name, cells, .. } in &fields {
        assert!(
            Selector::new(&SCHEMA, name).unwrap().tshark.is_some(),
            "{name} is not among the aliases"
        );
        assert!(cells.iter().any(|cell| !cell.is_empty()), "the sample has no {name}");
    }
    fields.retain(|field| !field.is_layer());
    let mut program = command(support::MADDUMP);
    program.arg(capture.path()).args(["--all", "-Tfields"]);
    program.args(fields.iter().map(|field| format!("-e{}", field.name)));
    let table = run(&mut program, b"").ok();
    assert_eq!(table.lines().count(), fields[0].cells.len());
    let values = |cell: &str| -> Vec<_> { cell.split_terminator(',').map(canonical).collect() };
    for (index, row) in table.lines().enumerate() {
        for (field, ours) in fields.iter().zip(row.split('\t')) {
            let (name, frame) = (&field.name, index + 1);
            assert_eq!(values(ours), values(&field.cells[index]), "{name} in frame {frame}");
        }
    }
}

#[test]
#[ignore = "needs tshark"]
fn no_name_of_tsharks_is_taken_for_bytes() {
    let is_hex = |name: &String| name.chars().all(|it| it.is_ascii_hexdigit() || ".-".contains(it));
    let names: Vec<_> = their_names().into_keys().filter(is_hex).collect();
    assert!(names.contains(&"ff".into()));
    for name in names {
        assert!(Filter::compile(&SCHEMA, &format!("frame contains {name}")).is_err(), "{name}");
    }
}
