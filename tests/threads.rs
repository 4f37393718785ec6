//! A long file is read by several threads, and a pipe by one. Both must give the same.

use crate::support::{corpus, maddump, maddump_with_input};
use tempfile::NamedTempFile;

/// Joined files, which are several batches long for every command.
fn long_capture() -> Vec<u8> {
    std::fs::read(corpus("opensm/faults.pcap")).unwrap().repeat(6)
}

fn file_of(capture: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, capture).unwrap();
    file
}

/// The output for a file, once it has been found equal to that for a pipe.
fn output(args: &[&str], capture: &[u8], status: i32) -> Vec<u8> {
    let file = file_of(capture);
    let path = file.path().to_str().unwrap();
    let runs = [
        maddump(args.iter().chain(&[path])),
        maddump_with_input(args.iter().chain(&["-"]), capture),
    ];
    let [threads, one] = runs.each_ref().map(|run| {
        assert_eq!(run.status, Some(status), "{args:?}: {}", run.stderr);
        let text = format!("{}{}", String::from_utf8_lossy(&run.stdout), run.stderr);
        text.replace(path, "-").replace("standard input", "-")
    });
    assert!(!one.is_empty() && threads == one, "{args:?} differs");
    let [run, _] = runs;
    run.stdout
}

fn lines(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

#[test]
fn every_command_gives_the_output_of_one_thread() {
    let capture = long_capture();
    for args in [
        &["-T", "fields", "-e", "frame.number", "-e", "txn.request_frame"][..],
        &["-Y", "port_info", "-w", "-"],
        &["report", "-T", "json"],
        &["report", "--by", "mad.method"],
        &["report", "-Y", "frame.number in {300, 4000}"],
        &["check"],
        &["topology"],
        &["changes"],
    ] {
        output(args, &capture, 0);
    }
}

#[test]
fn a_count_or_a_last_frame_ends_the_run_within_a_batch_and_before_any_damage() {
    let mut capture = long_capture();
    capture.pop();
    assert_eq!(lines(&output(&["-c", "3001"], &capture, 0)), 3001);
    let saved = output(&["-c", "3001", "-w", "-"], &capture, 0);
    assert_eq!(maddump_with_input(["-"], &saved).ok().lines().count(), 3001);
    output(&["topology", "--at", "3001"], &capture, 0);
}

#[test]
fn every_frame_before_damage_is_listed() {
    let mut capture = long_capture();
    let whole = lines(&output(&[], &capture, 0));
    assert_eq!(whole, 6 * maddump([corpus("opensm/faults.pcap")]).ok().lines().count());
    capture.pop();
    assert_eq!(lines(&output(&[], &capture, 3)), whole - 1);
}
