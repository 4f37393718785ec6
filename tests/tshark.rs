//! maddump against Wireshark's dissector, with the known mistakes of that as exceptions.

mod aliases;
mod attributes;
mod columns;
mod filters;
mod headers;
mod names;

use crate::support;
use serde_json::Value;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::net::Ipv6Addr;
use std::path::Path;

/// A frame's fields in order, each as a name and a value in [`canonical`] form.
type Fields = Vec<(String, String)>;

fn tshark(capture: &Path, args: &[impl AsRef<OsStr>]) -> String {
    support::run(support::command("tshark").arg("-nr").arg(capture).args(args), &[]).ok()
}

/// Each of tshark's fields and protocols, with its type.
fn their_names() -> BTreeMap<String, String> {
    let listing = support::run(support::command("tshark").args(["-G", "fields"]), b"").ok();
    let rows = listing.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    rows.map(|row| (row[2].into(), row.get(3).unwrap_or(&"FT_PROTOCOL").to_string())).collect()
}

/// Each MAD's fields by JSON path. The entries of a list share a path.
fn maddump(capture: &Path) -> Vec<Fields> {
    fn flatten(path: &str, value: &Value, fields: &mut Fields) {
        match value {
            Value::Object(parts) => parts.iter().for_each(|(name, part)| {
                flatten(format!("{path}.{name}").trim_start_matches('.'), part, fields);
            }),
            Value::Array(entries) => entries.iter().for_each(|entry| flatten(path, entry, fields)),
            Value::String(text) => fields.push((path.into(), canonical(text))),
            Value::Bool(set) => fields.push((path.into(), canonical(&u8::from(*set).to_string()))),
            number => fields.push((path.into(), canonical(&number.to_string()))),
        }
    }
    let json = support::maddump([capture, Path::new("-Tjson")]).json_lines();
    let frames = json.iter().map(|frame| {
        let mut fields = Fields::new();
        flatten("", frame, &mut fields);
        fields
    });
    frames.collect()
}

/// Numbers, GIDs and bytes as hex with no leading zeros, however either program writes them.
fn canonical(text: &str) -> String {
    let hex = if let Ok(number) = text.parse::<u64>() {
        format!("{number:x}")
    } else if let Ok(gid) = text.parse::<Ipv6Addr>() {
        format!("{:x}", gid.to_bits())
    } else {
        text.trim_start_matches("0x").replace(':', "")
    };
    hex.trim_start_matches('0').into()
}
