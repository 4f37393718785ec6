//! The documents say what the program does.

use crate::support::{MADDUMP, command, corpus, maddump, root, run};
use std::path::{Path, PathBuf};

/// A command that uses one of these is left to the ignored test.
const OUTSIDE_PROGRAMS: [&str; 4] = ["jq ", "duckdb", "tshark ", "dot "];

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn documents() -> Vec<(PathBuf, String)> {
    let mut paths = files(&root().join("docs"));
    paths.extend([root().join("README.md"), root().join("CHANGELOG.md"), corpus("README.md")]);
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Runs each `console` block in a folder of its own. A `$ ` starts a command, which a `\` or a `|`
/// at the end continues. The other lines must be its output, in which `...` stands for anything.
fn run_examples(outside: bool) -> usize {
    let bin = Path::new(MADDUMP).parent().unwrap().display();
    let path = format!("{bin}:{}", std::env::var("PATH").unwrap());
    let (mut count, mut failures) = (0, Vec::new());
    for (document, text) in documents() {
        let blocks =
            text.split("```console").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0));
        for block in blocks.filter(|block| {
            OUTSIDE_PROGRAMS.iter().any(|program| block.contains(program)) == outside
        }) {
            let folder = tempfile::tempdir().unwrap();
            std::os::unix::fs::symlink(corpus(""), folder.path().join("corpus")).unwrap();
            for example in block.replace("\\\n", " ").replace(" |\n", " | ").split("\n$ ").skip(1) {
                let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
                let output = run(
                    command("bash")
                        .args(["-o", "pipefail", "-c", &format!("exec 2>&1; {line}")])
                        .current_dir(&folder)
                        .env("PATH", &path),
                    b"",
                );
                let pattern = regex::escape(expected.trim_end())
                    .replace(r"\.\.\.", "(?s:.*)")
                    .replace("\n(?s:.*)\n", "\n(?s:.*)");
                let is_shown = regex::Regex::new(&format!("^{pattern}$"))
                    .unwrap()
                    .is_match(output.text().trim_end());
                let may_fail = expected.starts_with("maddump: ") || line.contains("maddump check");
                if !is_shown || (output.status != Some(0) && !may_fail) {
                    failures.push(format!("{}: $ {line}\n{}", document.display(), output.text()));
                }
                count += 1;
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    count
}

#[test]
fn the_examples_print_what_they_show() {
    assert!(run_examples(false) >= 12);
}

#[test]
#[ignore = "needs jq and duckdb"]
fn the_examples_with_other_programs_print_what_they_show() {
    assert!(run_examples(true) >= 2);
}

#[test]
fn links_lead_to_files() {
    let link = regex::Regex::new(r"\]\(([^):#]+)[)#]").unwrap();
    for (document, text) in documents() {
        for target in link.captures_iter(&text) {
            assert!(
                document.with_file_name(&target[1]).exists(),
                "{}: {}",
                document.display(),
                &target[1]
            );
        }
    }
}

#[test]
fn the_manual_lists_the_findings_as_their_checks_describe_them() {
    let manual = std::fs::read_to_string(root().join("docs/findings.md")).unwrap();
    let table =
        manual.split_once("| `kind` | Severity | What happened |\n|---|---|---|\n").unwrap().1;
    let rows = mad_fabric::KINDS
        .iter()
        .map(|kind| format!("| `{}` | {} | {} |", kind.name, kind.severity, kind.description));
    let (listed, described) =
        (table.split("\n\n").next().unwrap(), rows.collect::<Vec<_>>().join("\n"));
    assert!(listed == described, "docs/findings.md should have:\n{described}");
}

#[test]
fn help_completions_and_the_manual_page_come_from_the_arguments() {
    assert!(maddump(["--help"]).ok().contains("Examples:"));
    assert!(maddump(["--help"]).ok().contains("Show keys and raw bytes that may hold one"));
    assert!(maddump(["--version"]).ok().starts_with("maddump 0."));
    assert!(maddump(["completions", "bash"]).ok().contains("topology"));
    assert!(maddump(["man"]).ok().contains(".TH maddump 1"));
    assert!(maddump(["man", "trace"]).ok().contains(r"\-\-at"));
}
