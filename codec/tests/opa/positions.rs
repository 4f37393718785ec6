//! Where each field lies, against the positions recorded with the corpus.

use crate::members::{recorded_bits, structures, tables};
use mad_codec::layout::{Count, Field, Kind, Meaning, Table};
use std::collections::BTreeSet;
use std::ops::Range;

/// The bits of a path in `members.tsv`, taking entry `index` of each table on the way.
pub fn our_bits(table: &Table, path: &str, index: usize) -> Range<usize> {
    let (path, flag) = path.split_once(':').map_or((path, None), |(path, flag)| (path, Some(flag)));
    let mut bits = 0..0;
    let fields = fields_along(table, path);
    for ((_, field), step) in fields.iter().zip(path.split('.')) {
        let start = bits.start + field.offset;
        bits = match (step.ends_with("[]"), field.count) {
            (true, _) => start + index * stride(field)..start + (index + 1) * stride(field),
            (false, Count::Fixed(entries)) => start..start + entries * field.bits,
            (false, _) => start..start + field.bits,
        };
    }
    let Some(flag) = flag else { return bits };
    let Kind::Number(number) = fields.last().unwrap().1.kind else { panic!("{path} is no number") };
    let Meaning::Flags(names) = number.meaning else { panic!("{path} has no flags") };
    let name = names.iter().find(|name| name.text == flag).unwrap_or_else(|| panic!("no {flag}"));
    let end = bits.end - name.value.trailing_zeros() as usize;
    end - 1..end
}

/// Each field on a path, with the name of the layer that has it.
fn fields_along(mut table: &Table, path: &str) -> Vec<(&'static str, &'static Field)> {
    let steps = path.split([':']).next().unwrap().split('.').map(|step| {
        let (layer, field) = (table.name, table.field(step.trim_end_matches("[]")));
        let field = field.unwrap_or_else(|| panic!("{layer} has no {step}"));
        if let Kind::Struct(embedded) = field.kind {
            table = embedded;
        }
        (layer, field)
    });
    steps.collect()
}

pub fn tail(table: &Table) -> Option<&'static Field> {
    table.fields.last().filter(|field| matches!(field.count, Count::Entries(_) | Count::Bytes(_)))
}

/// Intel declares a nested table of variable length with one entry.
fn stride(field: &Field) -> usize {
    match field.kind {
        Kind::Struct(table) => field.bits + tail(table).map_or(0, stride),
        _ => field.bits,
    }
}

#[test]
fn fields_lie_where_the_corpus_has_them() {
    let mut compared = 0;
    for structure in structures() {
        for (member, index) in
            structure.members.iter().flat_map(|member| [(member, 0), (member, 1)])
        {
            if index == 1 && !member.name.contains("[]") {
                continue;
            }
            let name = member.name.replace("[]", &format!("[{index}]"));
            let Some(recorded) = recorded_bits(structure.name, &name) else { continue };
            let ours = our_bits(structure.table, member.field, index);
            assert_eq!(ours, recorded, "{}.{name}", structure.name);
            compared += 1;
        }
    }
    assert!(compared > 400, "only {compared} members were compared");
}

#[test]
fn every_field_stands_for_a_member_of_intels() {
    let mut paired = BTreeSet::new();
    for structure in structures() {
        let fields = structure.members.iter().map(|m| fields_along(structure.table, m.field));
        paired.extend(fields.flatten().map(|(layer, field)| (layer, field.name)));
    }
    let fields =
        tables().into_iter().filter(|table| table.name.starts_with("opa_")).flat_map(|table| {
            table
                .fields
                .iter()
                .filter(|field| !field.reserved)
                .map(|field| (table.name, field.name))
        });
    let unpaired = fields.filter(|field| !paired.contains(field));
    let unpaired: BTreeSet<_> = unpaired.map(|(layer, name)| format!("{layer}.{name}")).collect();
    assert_eq!(Vec::from_iter(unpaired), UNPAIRED);
}

/// Fields with no member of the same extent. `compositions.rs` has literal bytes for them.
const UNPAIRED: [&str; 12] = [
    "opa_bad_dlid_range.dlid",
    "opa_bad_dlid_range.sc",
    "opa_bad_egress.dlid",
    "opa_bad_egress.egress_port",
    "opa_bad_sc_to_sc.egress_port",
    "opa_bad_sc_to_sc.sc",
    "opa_port_group_table_record.block_num",
    "opa_port_group_table_record.position",
    "opa_switch_port_congestion_setting.ports",
    "opa_switch_relay_error_info.slid",
    "opa_vf_port_counters.xmit_discards",
    "opa_vl_arbitration_table.data",
];
