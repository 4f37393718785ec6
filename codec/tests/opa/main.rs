//! Omni-Path's layouts against Intel's headers and tshark. `docs/coverage-omni-path.md` says what
//! each comparison shows.

mod compositions;
mod constants;
mod headers;
mod members;
mod positions;
mod tshark;

use std::path::{Path, PathBuf};
use std::process::Command;

/// The output of an outside program, which must succeed.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("opa-{name}"))
}
