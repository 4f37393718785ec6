//! The field reference.

use crate::fields::{Entry, Schema, Selector, Type};
use mad_codec::layout::Meaning;
use serde_json::{Value, json};

/// A longer name pushes its own line over, and not all the others.
const MAX_NAME_WIDTH: usize = 48;

/// A line for each entry, in aligned columns.
pub fn text(entries: &[&Entry]) -> String {
    let width = entries.iter().map(|entry| entry.name.len()).max().unwrap_or(0).min(MAX_NAME_WIDTH);
    let line = |entry: &&Entry| {
        let ty = format!("{}{}", entry.ty.name(), if entry.is_list { "[]" } else { "" });
        let position =
            entry.position.map(|(offset, bits)| format!("{}.{}:{bits}", offset / 8, offset % 8));
        format!(
            "{:width$}  {ty:8}  {:10}  {}\n",
            entry.name,
            position.unwrap_or_default(),
            entry.doc
        )
    };
    entries.iter().map(line).collect()
}

/// A line of JSON for each entry.
pub fn json(entries: &[&Entry]) -> String {
    entries.iter().map(|entry| format!("{}\n", object(entry))).collect()
}

/// A line for each of these names of tshark's, with the fields that it is read from.
pub fn tshark_text(schema: &Schema, names: &[&str]) -> String {
    let width = names.iter().map(|name| name.len()).max().unwrap_or(0).min(MAX_NAME_WIDTH);
    let line = |(name, ty, fields): (&str, &str, Vec<&str>)| {
        format!("{name:width$}  {ty:8}  {}", fields.join(" ")).trim_end().to_owned() + "\n"
    };
    tshark_rows(schema, names).map(line).collect()
}

/// A line of JSON for each of them.
pub fn tshark_json(schema: &Schema, names: &[&str]) -> String {
    let object = |(name, ty, fields)| json!({"name": name, "type": ty, "read_from": fields});
    tshark_rows(schema, names).map(|row| format!("{}\n", object(row))).collect()
}

fn tshark_rows<'a>(
    schema: &'a Schema,
    names: &[&'a str],
) -> impl Iterator<Item = (&'a str, &'static str, Vec<&'a str>)> {
    names.iter().filter_map(|&name| {
        Some((name, Selector::new(schema, name).ok()?.ty.name(), schema.behind_tshark_name(name)))
    })
}

fn object(entry: &Entry) -> Value {
    let json_type = match entry.ty {
        Type::Layer => "object",
        ty if ty.is_json_number() => "number",
        _ => "string",
    };
    let mut object = json!({"name": entry.name, "type": entry.ty.name(), "json_type": json_type, "list": entry.is_list});
    if let Some((offset, bits)) = entry.position {
        object["bit_offset"] = offset.into();
        object["bits"] = bits.into();
    }
    object["doc"] = entry.doc.into();
    if let Type::Number(number) = entry.ty
        && let Meaning::Names(names) | Meaning::Flags(names) = number.meaning
    {
        let key = if matches!(number.meaning, Meaning::Flags(_)) { "flags" } else { "values" };
        object[key] = names
            .iter()
            .map(|name| json!({"value": name.value, "name": name.ident, "text": name.text}))
            .collect();
    }
    object
}
