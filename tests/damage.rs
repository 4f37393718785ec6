//! Every command on damaged input and on output that cannot be written.
//!
//! `MUTATIONS=3000 cargo test --release --test program damage::` is the long run.

use crate::support::{
    MADDUMP, Run, capture_of, captures, command, corpus, maddump, maddump_with_input, mads_in, run,
};
use mad_codec::ib::smp::NodeDescription;
use mad_codec::{Attribute, Mad};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;

/// The commands that read a capture. `@` stands for it.
const READERS: &[&str] = &[
    "@",
    "--all -V -x --names @",
    "-T json @",
    "-T csv @",
    "-Y mad.status!=0||path_record.dlid>3 -w /dev/null @",
    "report @",
    "report -T json @",
    "report -T html @",
    "check @",
    "topology @",
    "topology -T dot @",
    "changes @",
    "trace @ 1 14",
];

fn arguments<'a>(line: &'a str, input: &'a Path) -> impl Iterator<Item = &'a str> {
    line.split(' ').map(|word| if word == "@" { input.to_str().unwrap() } else { word })
}

/// Runs the program with 2 GiB of address space and 30 seconds of processor time.
fn capped(line: &str, input: &Path, redirection: &str) -> Run {
    let script = format!("ulimit -v 2097152; ulimit -t 30; exec \"$0\" \"$@\" {redirection}");
    run(command("sh").args(["-c", &script, MADDUMP]).args(arguments(line, input)), b"")
}

/// Overwrites some bytes of one of `originals`, and perhaps cuts it short.
fn mutations(originals: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), Just(0), Just(0xff)];
    let changes = prop::collection::vec((any::<prop::sample::Index>(), byte), 1..40);
    (
        prop::sample::select(originals),
        changes,
        prop::option::weighted(0.3, any::<prop::sample::Index>()),
    )
        .prop_map(|(mut bytes, changes, cut)| {
            for (index, byte) in changes {
                *index.get_mut(&mut bytes) = byte;
            }
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
            bytes
        })
}

fn survive(originals: Vec<Vec<u8>>, lines: &[&str]) {
    let cases = std::env::var("MUTATIONS").map_or(12, |count| count.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let productive = RefCell::new(HashSet::new());
    let verdict =
        TestRunner::new(config).run(&mutations(originals).prop_map(hex::encode), |bytes| {
            std::fs::write(&file, hex::decode(bytes)?)?;
            for line in lines {
                let run = capped(line, file.path(), "");
                prop_assert!(
                    matches!(run.status, Some(0..=3)) && !run.stderr.contains("panicked"),
                    "{line}: {:?} {}",
                    run.status,
                    run.stderr
                );
                prop_assert!(
                    run.status != Some(3) || run.stderr.contains("maddump: "),
                    "{line} failed without a reason"
                );
                prop_assert!(
                    !run.stdout.contains(&0x1b) || line.contains("-w -"),
                    "{line} printed an escape"
                );
                if run.status == Some(0) || !run.stdout.is_empty() {
                    productive.borrow_mut().insert(line);
                }
            }
            Ok(())
        });
    verdict.unwrap();
    // A command that refuses every input proves nothing. Few captures have the ports of `trace`.
    for line in lines.iter().filter(|line| !line.starts_with("trace")) {
        assert!(productive.borrow().contains(line), "{line} refused every input");
    }
}

#[test]
fn no_damaged_capture_brings_a_command_down() {
    const LONGEST: usize = 40_000;
    let starts = captures()
        .into_iter()
        .map(|path| std::fs::read(path).unwrap().into_iter().take(LONGEST).collect());
    survive(starts.collect(), READERS);
}

#[test]
fn no_damaged_text_brings_decode_or_encode_down() {
    let pastes = corpus("pastes")
        .read_dir()
        .unwrap()
        .map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
    survive(pastes.collect(), &["decode -V @"]);
    let json = ["opensm/diags", "kernel/cm-mra", "omni-path/tools"]
        .map(|name| maddump(["-T", "json", "-c", "4", &format!("corpus/{name}.pcap")]).stdout);
    survive(json.into(), &["encode @ -w -"]);
}

#[test]
fn an_input_that_cannot_be_read_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("empty"), "").unwrap();
    for (name, cause) in [("missing", "No such file"), (".", "directory"), ("empty", "empty")] {
        let path = folder.path().join(name);
        for line in READERS.iter().chain(&["decode @", "encode @ -w /dev/null"]) {
            let message = maddump(arguments(line, &path)).fails_with(3);
            assert!(
                message.contains(cause) && message.contains(folder.path().to_str().unwrap()),
                "{line}: {message}"
            );
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    let printers = READERS.iter().filter(|line| !line.contains("-w")).chain(&[
        "fields",
        "explain mad.status 1",
        "-w /dev/full @",
        "-w - @",
    ]);
    for line in printers {
        let message = capped(line, &corpus("opensm/sweep.pcap"), ">/dev/full").fails_with(3);
        assert!(message.contains("No space left"), "{line}: {message}");
    }
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    for line in READERS.iter().chain(&["fields", "-w - @"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(MADDUMP)
            .args(arguments(line, &corpus("opensm/sweep.pcap")))
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8_lossy(&output.stderr)),
            (Some(0), "".into()),
            "{line}"
        );
    }
}

#[test]
fn a_file_cut_within_a_record_gives_all_before_it() {
    let capture = std::fs::read(corpus("opensm/diags.pcap")).unwrap();
    let run = maddump_with_input(["-"], &capture[..24 + 10 * 322 + 100]);
    assert_eq!(run.text().lines().count(), 10);
    assert!(run.fails_with(3).contains("record 11 at byte 3244"));
}

#[test]
fn a_short_attribute_shows_its_whole_fields_and_a_problem() {
    let capture = capture_of([&mads_in("opensm/diags.pcap")[3][..64 + 20]]);
    let packet = &maddump_with_input(["-T", "json", "-"], &capture).json_lines()[0];
    assert_eq!(packet["port_info"]["lid"], 5);
    assert!(packet["port_info"].get("capability_mask").is_none());
    assert!(packet["problems"].to_string().contains("needs 64 bytes, and has 20"), "{packet}");
}

#[test]
fn a_capture_with_no_mads_says_what_it_holds() {
    let run = maddump(["corpus/kernel/nl-dev.pcap"]);
    assert!(
        run.stderr.contains("no MADs") && run.stderr.contains("RDMA netlink"),
        "{}",
        run.stderr
    );
    assert_eq!(run.ok(), "");
}

#[test]
fn no_command_lets_a_node_description_steer_a_terminal_or_a_page() {
    let name = "<b>\u{9b}\u{202e}\u{ffff}\x1b";
    let mads =
        mads_in("opensm/faults.pcap").into_iter().map(|bytes| match Mad::decode(&bytes).unwrap() {
            mad if mad.header.method.is_response() && mad.header.attr_id == NodeDescription::ID => {
                mad.with_data(name).unwrap().encode().unwrap()
            }
            _ => bytes,
        });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, capture_of(mads)).unwrap();
    let others = [
        "topology -T json @",
        "topology -T svg @",
        "changes -T json @",
        "changes -T json corpus/opensm/sweep.pcap @",
        "trace -T json @ 1 14",
    ];
    for line in READERS.iter().chain(&others) {
        let run = maddump(arguments(line, file.path()));
        assert!(run.status == Some(0) || line.starts_with("check"), "{line}: {}", run.stderr);
        assert!(!run.text().contains(['\u{9b}', '\u{202e}', '\u{ffff}', '\x1b']), "{line}");
        if line.contains("html") || line.contains("svg") {
            assert!(run.text().contains("&lt;b&gt;") && !run.text().contains("<b>\\"), "{line}");
        } else if line.starts_with("topology") || line.contains("--names") {
            assert!(run.text().contains("<b>"), "{line} does not show the name at all");
        }
    }
}

#[test]
fn a_table_with_fewer_records_than_its_length_is_encoded_with_a_warning() {
    let mut packet =
        maddump(["-T", "json", "-Y", "frame.number == 279", "corpus/opensm/diags.pcap"])
            .json_lines()
            .remove(0);
    packet["path_record"] = serde_json::json!([]);
    let run = maddump_with_input(["encode", "-T", "hex"], packet.to_string());
    assert!(run.stderr.contains("delete rmpp.payload_length"), "{}", run.stderr);
}

#[test]
fn a_capture_with_no_fabric_has_an_empty_one_in_json() {
    let fabric = &maddump(["topology", "-T", "json", "corpus/kernel/cm-mra.pcap"]).json_lines()[0];
    assert_eq!(fabric["nodes"], serde_json::json!([]));
}
