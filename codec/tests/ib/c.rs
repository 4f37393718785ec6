//! Runs small C programs against the system's headers and libraries.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Compiles `source` under a name that no other test uses, and gives the command that runs it.
pub fn compile(name: &str, source: &str, flags: &[&str]) -> Command {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("ib-{name}"));
    let file = program.with_extension("c");
    fs::write(&file, source).unwrap();
    let mut cc = Command::new("cc");
    output(cc.arg("-I/usr/include/infiniband").arg(file).arg("-o").arg(&program).args(flags));
    Command::new(program)
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The values of integer expressions that use `headers`.
pub fn evaluate(name: &str, headers: &[&str], expressions: &[String]) -> Vec<u64> {
    let print = |value| format!("printf(\"%llu\\n\", (unsigned long long)({value}));\n");
    let body: String = expressions.iter().map(print).collect();
    let headers = ["stddef.h", "stdio.h"].iter().chain(headers);
    let includes: String = headers.map(|header| format!("#include <{header}>\n")).collect();
    let source = format!("{includes}int main(void) {{\n{body}}}\n");
    output(&mut compile(name, &source, &[])).lines().map(|line| line.parse().unwrap()).collect()
}
