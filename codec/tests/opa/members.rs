//! Reads `members.tsv`, which pairs Intel's names with ours, and the corpus's `layouts.tsv`.

use mad_codec::layout::Table;
use mad_codec::{Definition, Protocol, Registry};
use std::ops::Range;

pub const PROTOCOLS: [Protocol; 4] =
    [Protocol::OpaSubn, Protocol::OpaSubnAdm, Protocol::OpaPerf, Protocol::OpaPerfAdm];

/// One of Intel's structures.
pub struct Structure {
    pub name: &'static str,
    pub table: &'static Table,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: &'static str,
    pub field: &'static str,
    /// The structure that it is.
    #[allow(dead_code, reason = "the program's tests share this file")]
    pub embeds: Option<&'static str>,
}

pub fn structures() -> Vec<Structure> {
    let tables = tables();
    let mut structures: Vec<Structure> = Vec::new();
    for line in include_str!("members.tsv").lines().filter(|line| line.contains('\t')) {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["", name, field, ref embeds @ ..] => {
                let member = Member { name, field, embeds: embeds.first().copied() };
                structures.last_mut().unwrap().members.push(member);
            }
            [name, title] => {
                let table = tables.iter().find(|table| table.title == title);
                let table = table.unwrap_or_else(|| panic!("no attribute has {title}"));
                structures.push(Structure { name, table, members: Vec::new() });
            }
            _ => panic!("members.tsv has a bad line: {line}"),
        }
    }
    structures
}

/// Every layout that an Omni-Path MAD's data can have or hold.
pub fn tables() -> Vec<&'static Table> {
    let attributes = PROTOCOLS.into_iter().flat_map(Protocol::attributes);
    Registry::STANDARD.tables_within(attributes.flat_map(Definition::layouts))
}

/// The bits that `layouts.tsv` gives a member, together with any parts that it has.
pub fn recorded_bits(structure: &str, member: &str) -> Option<Range<usize>> {
    let lines = include_str!("../../../corpus/omni-path/layouts.tsv").lines();
    let member = member.trim_end_matches("[*]");
    let parts = lines.filter_map(|line| {
        let rest = line.strip_prefix(structure)?.strip_prefix('\t')?.strip_prefix(member)?;
        let mut columns = rest.starts_with(['\t', '.', '[']).then_some(rest)?.split('\t').skip(1);
        let mut number = || columns.next().unwrap().parse::<usize>().unwrap();
        let (offset, bits) = (number(), number());
        Some(offset..offset + bits)
    });
    parts.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}
