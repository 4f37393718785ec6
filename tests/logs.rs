//! Logs as a source. The lines follow the format strings in the sources of the programs that print them.

mod absence;
mod explaining;
mod forms;
mod opensm;
#[cfg(target_os = "linux")]
mod peer;
mod tools;
mod verdicts;

use serde_json::Value;

use crate::support::{corpus, maddump, maddump_with_input};
use crate::verdict::Report;

fn sample(name: &str) -> String {
    let bytes = std::fs::read(corpus("logs").join(name)).unwrap();
    let bytes = if name.ends_with(".zst") { zstd::decode_all(&bytes[..]).unwrap() } else { bytes };
    String::from_utf8(bytes).unwrap()
}

fn packets(log: impl AsRef<[u8]>) -> Vec<Value> {
    maddump_with_input(["-T", "json", "-"], log).json_lines()
}

/// These fields of each event, with `|` between them.
#[track_caller]
fn rows(log: impl AsRef<[u8]>, fields: &str) -> Vec<String> {
    let mut args = vec!["-Tfields".to_owned(), "-Eseparator=|".into(), "-".into()];
    args.extend(fields.split(' ').map(|field| format!("-e{field}")));
    maddump_with_input(args, log).ok().lines().map(String::from).collect()
}

/// OpenSM's log of these messages, each with its thread and level.
fn opensm(messages: &[(u32, u8, &str)]) -> String {
    let line = |(index, (thread, level, text)): (usize, &(u32, u8, &str))| {
        format!("Jan 02 03:04:05 {index:06} [{thread:04X}] 0x{level:02x} -> {text}\n")
    };
    messages.iter().enumerate().map(line).collect()
}

/// The same for errors of one thread.
fn errors(messages: &[&str]) -> String {
    opensm(&Vec::from_iter(messages.iter().map(|&text| (1, 1, text))))
}

#[test]
fn every_command_reads_a_log() {
    let log = "corpus/logs/opensm-D0x20.log.zst";
    assert_eq!(maddump(["-Y", "mad", log]).ok().lines().count(), 497);
    assert!(maddump(["check", log]).ok().contains("497 MADs"));
    assert!(maddump(["trace", log, "h00", "h30"]).ok().contains("sw3"));
    assert!(maddump(["changes", log]).ok().contains("18 links"));
    assert_eq!(maddump(["show", "links", "-T", "csv", log]).ok().lines().count(), 1 + 18);
    let topology = maddump(["topology", log]).ok();
    let count = |start| topology.lines().filter(|line| line.starts_with(start)).count();
    assert_eq!((count("Switch"), count("Ca")), (6, 12));
    for name in ["opensm-smp-dump.log", "ibwarn.log", "kernel.log"] {
        let path = format!("corpus/logs/{name}");
        assert_eq!(maddump(["decode", &path]).ok(), maddump([&path]).ok());
    }
    // Read as a lone attribute, this refusal would look like a success.
    let forced =
        maddump(["decode", "--as", "sl_to_vl_mapping_table", "corpus/logs/opensm-smp-dump.log"]);
    assert!(forced.ok().contains("(0x001c)"));
}

#[test]
fn a_tool_that_dumps_whole_mads_gives_those() {
    let path = "corpus/pastes/smpquery-dd.txt";
    assert_eq!(maddump(["-V", path]).ok(), maddump(["decode", "-V", path]).ok());
}

#[test]
fn decode_still_finds_hex_beside_a_line_of_a_log() {
    let hex = "0104 0181 001c 0000 0000 0000 0000 0007\n0012 0000 0000 0000\n";
    let mail = format!("OpenSM says\n\n{}\nand we captured\n\n{hex}", sample("opensm-errors.log"));
    assert_eq!(
        maddump_with_input(["decode"], mail).stdout,
        maddump_with_input(["decode"], hex).stdout
    );
}

#[test]
fn lines_that_are_not_understood_are_counted() {
    let log = format!("Hello,\n\nwe see this:\n\n{}\nAny idea?\n", sample("opensm-errors.log"));
    let run = maddump_with_input(["-"], log);
    assert!(
        run.stderr.contains("3 of 17 lines were not understood (first line 1)"),
        "{}",
        run.stderr
    );
    assert_eq!(maddump(["corpus/logs/lossy.opensm.log"]).stderr, "");
    let refusal =
        maddump_with_input(["report", "-"], "Nothing here is from any log.\n").fails_with(3);
    assert!(refusal.contains("is text"), "{refusal}");
}

#[test]
fn a_capture_that_is_written_from_a_log_says_the_same() {
    for name in ["opensm-errors.log", "kernel.log", "ibwarn.log", "lossy.opensm.log"] {
        let capture = maddump_with_input(["-w", "-", "-"], sample(name)).stdout;
        assert_eq!(packets(&capture), packets(sample(name)), "{name}");
        assert_eq!(Report::of(&capture).0, Report::of(sample(name)).0, "{name}");
    }
}

#[test]
#[ignore = "needs tshark"]
fn wireshark_opens_it_and_what_editcap_leaves_of_it_claims_nothing() {
    use crate::support::{command, run};
    let capture = maddump(["-w", "-", "corpus/logs/lossy.opensm.log"]).stdout;
    let listing = run(command("tshark").args(["-r", "-"]), &capture).ok();
    assert!(listing.contains("SubnGet(SwitchInfo)") && !listing.contains("Malformed"), "{listing}");
    let edited = run(command("editcap").args(["-", "-"]), &capture).stdout;
    assert_eq!(rows(&edited, "mad.status problems.rule"), ["|damaged"; 14]);
}

#[test]
fn a_scrubbed_log_keeps_its_findings_and_loses_its_names() {
    for (name, secret) in
        [("opensm-errors.log", "node01"), ("lossy.opensm.log", "agg20"), ("kernel.log", "nvme0")]
    {
        let scrubbed = maddump_with_input(["scrub", "-", "-w", "-"], sample(name)).stdout;
        assert!(
            sample(name).contains(secret) && !String::from_utf8_lossy(&scrubbed).contains(secret)
        );
        assert_eq!(Report::of(&scrubbed).causes(), Report::of(sample(name)).causes(), "{name}");
        let fields = "log.line log.event mad.method mad.status mad.tid cm_rej.reason nvme.status";
        assert_eq!(rows(&scrubbed, fields), rows(sample(name), fields));
    }
}

#[test]
fn keys_and_control_characters_in_a_log_are_not_repeated() {
    let log = errors(&[
        "sa_mad_ctrl_rcv_callback: ERR 1A04: Non-Zero MAD SM_Key: 0x1122334455667788 != SM_Key: 0x1122334455667799",
        "smi_rcv_process_get_response: ERR 2F18: Got SM (a\x1b[2Jb) with sm_key 0x1122334455667788 that doesn't match our local sm_key. Ignoring SMInfo",
        "Reporting Security Notice \"Bad M_Key\" from LID 3, GUID 0x0000000000200001, Method 0x1, Attribute 0x15, AttrMod 0x0, M_Key 0x1122334455667788",
    ]);
    for args in [&["-V", "-"][..], &["report", "-"], &["report", "-T", "html", "-"]] {
        let run = maddump_with_input(args, &log);
        assert!(
            run.text().contains("2F18")
                && !run.text().contains("11223344")
                && !run.text().contains('\x1b'),
            "{}",
            run.text()
        );
    }
    assert_eq!(rows(&log, "notice.bad_m_key.m_key")[2], "0x1122334455667788");
}

#[cfg(unix)]
#[test]
fn an_event_is_printed_while_its_pipe_stays_open() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;

    let mut command = crate::support::command(crate::support::MADDUMP);
    let mut child = command.arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    input.write_all(errors(&["ERR 3113: MAD completed in error (IB_TIMEOUT): SubnGet(PortInfo), attr_mod 0x0, TID 0x7"]).as_bytes()).unwrap();
    let mut lines = BufReader::new(output).lines();
    assert!(lines.next().unwrap().unwrap().contains("SubnGet(PortInfo)"));
    // The rest of the same failure, however late, is no second one.
    input
        .write_all(
            errors(&[
                "ERR 3120: Timeout while getting attribute 0x15 (PortInfo); Possible mis-set mkey?",
            ])
            .as_bytes(),
        )
        .unwrap();
    drop(input);
    assert!(lines.next().is_none() && child.wait().unwrap().success());
}
