//! Pastes that are damaged or ambiguous.

use super::paste;
use crate::SCHEMA;
use crate::support::{maddump, maddump_with_input};

/// A paste with one change in one line.
fn changed(name: &str, line: usize, from: &str, to: &str) -> String {
    let mut lines: Vec<_> = paste(name).split_inclusive('\n').map(String::from).collect();
    assert!(lines[line - 1].contains(from));
    lines[line - 1] = lines[line - 1].replacen(from, to, 1);
    lines.concat()
}

#[test]
fn a_damaged_dump_is_named_and_the_others_are_still_read() {
    let row = "0040  00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00   ................\n";
    for (text, fault) in [
        (
            changed("smpquery-dd.txt", 31, "0011", "011"),
            r#"line 31: "011" has an odd number of hex digits"#,
        ),
        (changed("smpquery-dd.txt", 31, "0011", "O011"), r#"line 31: "O011" is not hex"#),
        (changed("smpquery-dd.txt", 66, "fcf6", "fcg6"), r#"line 66: "fcg6" is not hex"#),
        (changed("smpquery-dd.txt", 66, "0040", "040"), r#"line 66: "040" has an odd number"#),
        (changed("tcpdump-XX.txt", 4, "0202", "202"), r#"line 4: "202" has an odd number"#),
        (
            changed("tshark-x.txt", 5, row, ""),
            "line 5: the offset is 0x50, but the rows before it end at 0x40",
        ),
        (changed("tshark-x.txt", 19, "83 ac", "83 a"), r#"line 19: "a" has an odd number"#),
        (changed("tcpdump-x.txt", 3, " ffff", "\nffff"), "line 4: this row has no offset"),
    ] {
        let run = maddump_with_input(["decode"], text);
        assert_eq!(run.text().lines().count(), 1, "{fault}");
        let message = run.fails_with(3);
        assert!(message.contains(fault), "{message}");
        assert_eq!(
            message.lines().filter(|line| !line.contains("read as")).count(),
            1,
            "{message}"
        );
    }
}

#[test]
fn nothing_is_guessed() {
    let zeros = "00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00";
    for (text, fault) in [
        ("018101010".into(), "line 1: \"018101010\" has an odd number"),
        (format!("0181{}g{}", "0".repeat(40), "0".repeat(467)), "is not hex"),
        ("{ 0x01, 0x81, 10, 0x01 }".into(), r#""10" has no 0x, so it could be decimal or hex"#),
        (
            format!("01010101{}", "00".repeat(60)),
            "could be the headers of an SMP or a lone attribute",
        ),
        (format!("0010  {zeros}\n0020  {zeros}"), "its first lines are missing"),
        (format!("0000  {zeros}\n*\n"), "line 2: no offset after the *"),
        (
            format!("00000000  {zeros}\n*\nfffffff0\n"),
            "line 3: a * cannot repeat a row past the limit of 256 KiB",
        ),
        ("0000000 8101 0101 0000 0000 0000 0000 0000 3412".into(), "bytes swapped"),
        ("Nothing here but words.\n".into(), "found no hex dump"),
        (String::new(), "found no hex dump"),
    ] {
        let run = maddump_with_input(["decode"], &text);
        assert_eq!(run.text(), "");
        let message = run.fails_with(3);
        assert!(message.contains(fault), "{text}: {message}");
    }
}

#[test]
fn a_wrong_file_is_named() {
    assert!(
        maddump(["decode", "corpus/opensm/sweep.pcap"])
            .fails_with(3)
            .contains("`maddump FILE` a capture")
    );
    assert!(maddump(["decode", "absent.txt"]).fails_with(3).contains("absent.txt: "));
    assert!(maddump(["decode", "absent"]).fails_with(3).contains("neither a file nor hex"));
}

#[test]
fn a_line_over_the_limit_is_refused() {
    use mad_dissect::source::{Event, json, paste};
    let endless = || std::io::repeat(b'0');
    for event in
        [paste::read(endless(), None).next(), json::read(SCHEMA.registry(), endless()).next()]
    {
        let Some(Event::Fault(fault)) = event else { panic!("{event:?}") };
        assert_eq!(fault.to_string(), "line 1: over the limit of 256 MiB");
    }
}

/// Text is damaged by moving pieces of it about, which keeps it close to what the readers accept.
#[test]
fn damaged_text_gives_a_fault_or_frames_that_parse() {
    use mad_dissect::source::{Event, json, paste as reader};
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    let manual = std::fs::read_to_string(crate::support::root().join("docs/json.md")).unwrap();
    let mut texts: Vec<_> =
        manual.lines().filter(|line| line.starts_with('{')).map(String::from).collect();
    let filter = "opa_aggregate || opa_notice || rmpp.data";
    let objects = maddump(["-T", "json", "-Y", filter, "corpus/omni-path/tools.pcap"]).ok();
    texts.extend(objects.lines().step_by(4).map(String::from));
    texts
        .extend(["saquery-dd.txt", "smpquery-dd.txt", "tcpdump-XX.txt", "tshark-x.txt"].map(paste));
    let moves = proptest::collection::vec((any::<[Index; 2]>(), 0..12usize, 0..12usize), 1..4);
    let config = ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(text in select(texts), moves in moves)| {
        let mut text = text.into_bytes();
        for ([from, to], copied, replaced) in moves {
            let (from, to) = (from.index(text.len() + 1), to.index(text.len() + 1));
            let piece: Vec<_> = text[from..].iter().take(copied).copied().collect();
            text.splice(to..text.len().min(to + replaced), piece);
        }
        for event in json::read(SCHEMA.registry(), &text[..]) {
            if let Event::Packet(packet) = event {
                let link = mad_dissect::link::parse(&packet.frame(1));
                prop_assert!(link.damage.is_none() && link.mad(&packet.data).is_some());
            }
        }
        let lines = text.iter().filter(|byte| b"\r\n".contains(byte)).count() as u64 + 1;
        for event in reader::read(&text[..], None) {
            if let Event::Fault(fault) = event {
                prop_assert!((1..=lines).contains(&fault.line), "{fault}");
            }
        }
    });
}
