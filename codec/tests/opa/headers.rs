//! Sizes, offsets and widths against Intel's headers, as GCC lays them out.

use crate::members::{Structure, structures};
use crate::positions::{our_bits, tail};
use crate::{run, scratch};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

/// A directory with further headers under `iba/`. Debian does not install the PM's.
const MORE_HEADERS: &str = "OPA_FF_INCLUDE";

/// Layouts that are only the start of Intel's structure.
const PREFIXES: [&str; 3] = ["OpaQsfp", "OpaQsfpDd", "OpaPreemptionMatrix"];

/// A C compiler that finds `probe.h` and libopamgt-dev's headers.
pub fn compiler() -> Command {
    let mut gcc = Command::new("gcc");
    gcc.args([
        "-w",
        "-I/usr/include/opamgt",
        concat!("-I", env!("CARGO_MANIFEST_DIR"), "/tests/opa"),
    ]);
    if let Some(directory) = std::env::var_os(MORE_HEADERS) {
        gcc.arg("-idirafter")
            .arg(&directory)
            .arg("-idirafter")
            .arg(Path::new(&directory).join("iba"));
    }
    gcc
}

fn is_in_pm_header(structure: &Structure) -> bool {
    ["PORT_STATUS", "PORT_COUNTERS_R", "ERROR_INFO"]
        .iter()
        .any(|part| structure.name.contains(part))
}

/// Each line of C, and the bits that it should print.
fn probes(structure: &Structure) -> Vec<(String, Range<usize>)> {
    let Structure { name, table, members } = structure;
    let mut probes = Vec::new();
    if tail(table).is_none() && !PREFIXES.contains(&table.title) {
        probes.push((format!("WHOLE({name})"), 0..8 * table.len));
    }
    for member in members {
        for index in 0..=usize::from(member.name.contains("[]")) {
            let path = member.name.replace("[]", &format!("[{index}]"));
            let line = match path.strip_suffix("[*]") {
                Some(array) => format!("ARRAY({name}, {array})"),
                None => format!("MEMBER({name}, {path})"),
            };
            probes.push((line, our_bits(table, member.field, index)));
        }
    }
    probes
}

#[test]
#[ignore = "needs gcc and libopamgt-dev"]
fn fields_lie_where_intels_headers_have_them() {
    let has_pm_header = std::env::var_os(MORE_HEADERS).is_some();
    let mut structures = structures();
    structures.retain(|structure| has_pm_header || !is_in_pm_header(structure));
    let (lines, ours): (Vec<_>, Vec<_>) = structures.iter().flat_map(probes).unzip();

    let (source, program) = (scratch("probe.c"), scratch("probe"));
    let text = format!("#include <probe.h>\nint main(void) {{\n{}\n}}\n", lines.join("\n"));
    std::fs::write(&source, text).unwrap();
    run(compiler().arg(source).arg("-o").arg(&program));
    let printed = run(&mut Command::new(program));

    assert_eq!(printed.lines().count(), lines.len());
    for ((line, ours), theirs) in lines.iter().zip(ours).zip(printed.lines()) {
        assert_eq!(format!("{} {}", ours.start, ours.len()), theirs, "{line}");
    }
    println!("{} positions in {} structures", lines.len(), structures.len());
}
