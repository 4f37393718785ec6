//! Field names and their JSON types are a promise. `names.tsv` lists those that have been released.

use crate::SCHEMA;
use crate::support::{captures, maddump, root};
use mad_codec::layout::{Field, Kind, Table};
use mad_dissect::fields::Type;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Each name's JSON type, with `[]` after that of a list.
fn promised() -> BTreeMap<String, String> {
    let fields = maddump(["fields", "-T", "json"]).json_lines();
    let text = |field: &Value, key| field[key].as_str().unwrap().to_owned();
    fields
        .iter()
        .map(|field| {
            (
                text(field, "name"),
                text(field, "json_type") + if field["list"] == true { "[]" } else { "" },
            )
        })
        .collect()
}

/// Whether a line names reserved bits that have gained a meaning, and that `encode` still takes.
fn is_retired(line: &str) -> bool {
    let mut path = line.split('\t').next().unwrap().rsplit('.');
    let (name, owner) = (path.next().unwrap(), path.next());
    let tables = mad_codec::Registry::STANDARD.tables();
    // An embedded layout goes by the name of the field that holds it.
    let is_owner = |table: &Table| {
        let embeds = |field: &Field| matches!(field.kind, Kind::Struct(own) if own == table);
        let mut fields = tables.iter().flat_map(|it| it.fields);
        owner == Some(table.name) || fields.any(|it| owner == Some(it.name) && embeds(it))
    };
    tables.iter().any(|table| table.retired.iter().any(|it| it.name == name) && is_owner(table))
}

#[test]
fn no_released_name_is_lost_or_changes_type() {
    let path = root().join("tests/names.tsv");
    let now: BTreeSet<_> = promised().iter().map(|(name, ty)| format!("{name}\t{ty}\n")).collect();
    let released: BTreeSet<_> =
        std::fs::read_to_string(&path).unwrap().split_inclusive('\n').map(String::from).collect();
    let lost: Vec<_> = released.difference(&now).filter(|line| !is_retired(line)).collect();
    assert!(lost.is_empty(), "these were released, and must keep working: {lost:?}");
    if std::env::var_os("ADD_NAMES").is_some() {
        return std::fs::write(path, String::from_iter(now.union(&released).cloned())).unwrap();
    }
    let new: Vec<_> = now.difference(&released).collect();
    assert!(new.is_empty(), "run this test with ADD_NAMES=1 to promise {new:?}");
}

#[test]
fn a_name_has_one_type_in_every_form_of_its_layer() {
    let mut types = BTreeMap::new();
    for entry in SCHEMA.entries() {
        let ty = (matches!(entry.ty, Type::Layer), entry.ty.is_json_number(), entry.is_list);
        assert_eq!(*types.entry(&entry.name).or_insert(ty), ty, "{}", entry.name);
    }
}

#[test]
fn every_path_in_the_corpus_has_its_listed_type() {
    fn check(path: &str, value: &Value, suffix: &str, promised: &BTreeMap<String, String>) {
        let ty = match value {
            Value::Array(entries) => {
                return entries.iter().for_each(|entry| check(path, entry, "[]", promised));
            }
            Value::Object(members) => {
                members.iter().for_each(|(name, member)| {
                    check(&format!("{path}.{name}"), member, "", promised)
                });
                "object"
            }
            Value::Number(_) => "number",
            _ => "string",
        };
        assert_eq!(promised.get(path), Some(&format!("{ty}{suffix}")), "{path}");
    }
    let promised = promised();
    let options = ["--all", "--names", "-T", "json"].map(Into::into);
    for packet in maddump(options.into_iter().chain(captures())).json_lines() {
        packet
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(layer, value)| check(layer, value, "", &promised));
    }
}
