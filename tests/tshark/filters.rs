//! A filter that both programs accept selects the same frames, and a name has the same values.

mod generate;
mod sample;

use super::{canonical, their_names, tshark};
use crate::SCHEMA;
use crate::support::{self, command, run};
use generate::{Field, Generator};
use mad_dissect::fields::{Packet, Selector, Type, tshark_names};
use mad_dissect::filter::Filter;
use mad_dissect::link;
use mad_dissect::track::Tracker;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

const SEED: u64 = 1;
const FILTERS: usize = 4000;

/// Names that both programs have, and why they are not compared.
const LEFT_OUT: &[(&str, &str)] = &[
    ("smp", "tshark's is the Session Multiplex Protocol"),
    ("snmp", "tshark's is SNMP over UDP, not the management class"),
    ("nvme", "tshark's is NVMe's commands, not the private data of a CM message"),
    ("log", "tshark's is an unrelated protocol, not what a log says of an event"),
    ("frame.time", "it has a comma, and the test of the columns compares it"),
    ("frame.time_delta_displayed", "it is only for -e"),
];

/// The names that both programs have, with the values that tshark finds in `capture`.
fn shared_fields(capture: &Path) -> Vec<Field> {
    let theirs = their_names();
    let ours = SCHEMA.entries().map(|entry| entry.name.as_str()).chain(tshark_names());
    let mut shared: BTreeSet<_> = ours.filter(|&name| theirs.contains_key(name)).collect();
    shared.retain(|name| LEFT_OUT.iter().all(|(other, _why)| other != name));
    // `aliases` compares these. Here they serve only as far as they have the same values.
    let is_in_body = |name: &str| {
        let headers = ["lrh", "grh", "bth", "deth", "mad"];
        let family = name.strip_prefix("infiniband.").and_then(|rest| rest.split('.').next());
        family.is_some_and(|it| !headers.contains(&it))
    };
    let mut args = vec!["-Tfields".to_owned()];
    args.extend(shared.iter().map(|name| format!("-e{name}")));
    let table = tshark(capture, &args);
    let our_table = run(command(support::MADDUMP).arg(capture).arg("--all").args(args), b"").ok();
    let (table, our_table) = (cells(&table), cells(&our_table));
    assert_eq!(table.len(), our_table.len());
    let field = |(column, name): (usize, &str)| Field {
        name: name.into(),
        ty: theirs[name].clone(),
        is_layer: matches!(Selector::new(&SCHEMA, name).unwrap().ty, Type::Layer),
        cells: table.iter().map(|row| row[column].into()).collect(),
        our_cells: our_table.iter().map(|row| row[column].into()).collect(),
    };
    let serves = |field: &Field| {
        field.is_shown() && field.ty != "FT_STRING" && first_difference(field).is_none()
    };
    let fields = shared.into_iter().enumerate().map(field);
    fields.filter(|field| !is_in_body(&field.name) || serves(field)).collect()
}

fn cells(table: &str) -> Vec<Vec<&str>> {
    table.lines().map(|row| row.split('\t').collect()).collect()
}

/// The index of the first frame in which the programs give the field other values.
fn first_difference(field: &Field) -> Option<usize> {
    let values = |cell: &str| -> Vec<_> { cell.split_terminator(',').map(canonical).collect() };
    field.cells.iter().zip(&field.our_cells).position(|(theirs, ours)| match field.is_layer {
        true => {
            theirs.matches(',').count() != ours.matches(',').count()
                || theirs.is_empty() != ours.is_empty()
        }
        false => values(theirs) != values(ours),
    })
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
    for field @ Field { name, cells, our_cells, .. } in &shared_fields(capture.path()) {
        assert!(
            Selector::new(&SCHEMA, name).unwrap().tshark.is_some(),
            "{name} is not among the aliases"
        );
        assert!(field.is_shown(), "the sample has no {name}");
        if let Some(index) = first_difference(field).filter(|_| !field.is_layer) {
            panic!("{name} in frame {} is {}, not {}", index + 1, cells[index], our_cells[index]);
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
