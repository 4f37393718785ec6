//! A log gives the same events however it was passed on.

use super::*;

const LOGS: [&str; 4] = [
    "opensm-errors.log",
    "opensm-smp-dump.log",
    "opensm-sa-dump.log",
    "failover-standby.opensm.log",
];

/// The events without their line numbers.
fn events(log: impl AsRef<[u8]>) -> Vec<Value> {
    let mut events = packets(log);
    events.iter_mut().for_each(|event| _ = event["log"].as_object_mut().unwrap().remove("line"));
    events
}

fn each_line(log: &str, change: impl Fn(&str) -> String) -> String {
    log.lines().map(|line| change(line) + "\n").collect()
}

/// As a mail program does it.
fn wrapped(line: &str) -> String {
    let mut lines = vec![String::new()];
    for word in line.split_inclusive(' ') {
        if lines.last().unwrap().len() + word.len() > 72 {
            lines.push(String::new());
        }
        *lines.last_mut().unwrap() += word;
    }
    lines.join("\n")
}

#[test]
fn prefixes_quoting_and_line_ends_change_nothing() {
    let prefixes = [
        "> ",
        ">> > ",
        "    ",
        "/var/log/opensm.log:",
        "Jan  2 03:04:05 head1 opensm[712]: ",
        "2026-01-02T03:04:05+0000 head1 opensm-launch[712]: ",
        "2026-01-02T03:04:05.000100+01:00 head1 sm[712]: ",
        "Fri 2026-01-02 03:04:05 UTC head1 opensm[712]: ",
        "[  100.000100] head1 opensm[712]: ",
    ];
    for name in LOGS {
        let log = sample(name);
        let expected = events(&log);
        for prefix in prefixes {
            assert_eq!(
                events(each_line(&log, |line| format!("{prefix}{line}"))),
                expected,
                "{name}: {prefix}"
            );
        }
        // grep marks the lines that match with a colon, and those around them with a dash.
        let grepped = |file| {
            let line = |(number, line): (u32, &str)| {
                let mark = if line.contains("ERR") { ':' } else { '-' };
                format!(
                    "{}{number}{mark}{line}\n",
                    if file { format!("sm.log.1{mark}") } else { "".into() }
                )
            };
            (1..).zip(log.lines()).map(line).collect::<String>().into_bytes()
        };
        let utf16 = "\u{feff}".encode_utf16().chain(log.encode_utf16()).flat_map(u16::to_le_bytes);
        let others = [
            log.replace('\n', "\r\n").into_bytes(),
            utf16.collect(),
            log.replace(' ', "\u{a0}").into_bytes(),
            log.replace("0x", "\x1b[1m0x\x1b[0m").into_bytes(),
            log.replacen("->", "\0->", 1).into_bytes(),
            grepped(true),
            grepped(false),
            each_line(&log, |line| line.trim_start().into()).into_bytes(),
            each_line(&log, wrapped).into_bytes(),
            log.replace("\n                        ", "#012#011#011#011")
                .replace("\n\t\t\t", "#012#011")
                .into_bytes(),
            zstd::encode_all(log.as_bytes(), 1).unwrap(),
        ];
        for (index, other) in others.iter().enumerate() {
            assert_eq!(events(other), expected, "{name}: {index}");
        }
    }
}

#[test]
fn an_indented_paste_with_no_headers_keeps_its_events_apart() {
    let log = sample("opensm-errors.log") + &sample("ibwarn.log") + &sample("kernel.log");
    let paste =
        each_line(&log, |line| format!("    {}", line.split_once(" -> ").map_or(line, |it| it.1)));
    let fields = "log.line log.event mad.attr_id mad.status smp.initial_path";
    assert_eq!(rows(paste, fields), rows(&log, fields));
    assert_eq!(rows(log, fields).len(), 7 + 4 + 5);
}

#[test]
fn a_journal_has_other_programs_and_each_state_three_times() {
    let log = "\
Jan 02 03:04:05 head1 systemd[1]: Started OpenSM.
Jan 02 03:04:05 head1 OpenSM[712]: Entering MASTER state
Jan 02 03:04:05 head1 opensm[712]: Entering MASTER state
Jan 02 03:04:05 head1 opensm[712]: Jan 02 03:04:05 000100 [AB00] 0x80 -> Entering MASTER state
Jan 02 03:04:06 head1 opensm[712]: Jan 02 03:04:06 000100 [AB00] 0x01 -> ERR 5411: DR SMP Send completed with error (IB_TIMEOUT) -- dropping
Jan 02 03:04:06 head1 backup[9]: ERR 1234: Method 0x2, TID 0x9
Jan 02 03:04:06 head1 opensm[712]:                         Method 0x1, Attr 0x15, TID 0x3002
Jan 02 03:04:07 head1 kernel: [  9.000001] ib0: multicast join failed for ff12:401b:ffff:0000:0000:0000:ffff:ffff, status -22
Jan 02 03:04:08 head1 OpenSM[712]: SM port is down#012
";
    let expected =
        ["2|master||", "5|unanswered|0x01|0x0000000000003002", "8|refused|0x02|", "9|error||"];
    assert_eq!(rows(log, "log.line log.event mad.method mad.tid"), expected);
    assert!(maddump_with_input(["-"], log).stderr.contains("2 of 9 lines"));
}

#[test]
fn times_are_the_logs_and_have_a_date_only_with_a_year() {
    let log = "\
Dec 31 23:59:59 500000 [AB00] 0x02 -> SUBNET UP
Jan 01 00:00:01 000000 [AB00] 0x80 -> Exiting SM
";
    let expected = ["0.000000000||Dec 31 23:59:59 500000", "1.500000000||Jan 01 00:00:01 000000"];
    assert_eq!(rows(log, "frame.time_relative frame.time_epoch log.time"), expected);
    assert!(maddump_with_input(["-t", "ad", "-"], log).ok().contains("  Dec 31 23:59:59 500000  "));

    for (time, epoch) in [
        ("2026-01-02T03:04:05.25+01:00 head1 kernel:", "1767319445.250000000"),
        ("2026-01-02T03:04:05+0000 head1 kernel:", "1767323045.000000000"),
        ("[Fri Jan  2 03:04:05 2026]", "1767323045.000000000"),
        ("1767323045.000100 head1 kernel:", "1767323045.000100000"),
        ("[  100.000100]", ""),
    ] {
        assert_eq!(
            rows(format!("{time} scsi host3:   REJ reason 0x8\n"), "frame.time_epoch"),
            [epoch]
        );
    }
    assert_eq!(rows(sample("ibwarn.log"), "frame.time_relative log.time")[0], "|");
}

#[test]
fn a_dump_that_is_cut_gives_the_rows_that_it_has() {
    let log = sample("opensm-smp-dump.log");
    let cut = &log[..log.find("attr_mod").unwrap()];
    assert_eq!(
        rows(cut, "mad.attr_id mad.status mad.attr_mod smp.initial_path"),
        ["0x0017|0x001c||"]
    );
}
