//! The same bytes, as each tool prints them and as people pass them on.

use super::{mads, paste};
use crate::support::{self, maddump, maddump_with_input};
use mad_dissect::source::{Event, paste as reader};

/// A NodeInfo, whose data looks like the start of an SMP, and a description that looks like hex.
fn samples() -> Vec<Vec<u8>> {
    let json = r#"
        {"mad":{"method":"GetResp"},"node_info":{"base_version":1,"class_version":1,"node_type":1,"num_ports":1}}
        {"mad":{"method":"GetResp"},"node_description":{"description":"00 11 22 33 44 5 deadbeefdeadbeef|ab # cd */ {=> 0000: 12"}}
        {"mad":{"method":"GetResp"},"node_description":{"description":"0123456789abcdef00"}}"#;
    let lines = maddump_with_input(["encode", "-T", "hex"], json).ok();
    let mut mads: Vec<_> = lines.lines().map(|line| hex::decode(line).unwrap()).collect();
    mads[2].truncate(82);
    mads
}

#[track_caller]
fn read(text: impl AsRef<[u8]>) -> Vec<Vec<u8>> {
    let text = text.as_ref();
    let mad = |event| match event {
        Event::Packet(packet) => {
            Some(mad_dissect::link::parse(&packet.frame(1)).mad(&packet.data).unwrap().to_vec())
        }
        Event::Note(_) => None,
        Event::Fault(fault) => panic!("{fault}\n{}", String::from_utf8_lossy(text)),
    };
    reader::read(text, None).filter_map(mad).collect()
}

fn rows(bytes: &[u8], width: usize, row: impl Fn(usize, &[u8]) -> String) -> String {
    bytes.chunks(width).enumerate().map(|(index, bytes)| row(index * width, bytes) + "\n").collect()
}

fn groups(bytes: &[u8], len: usize, before: &str, between: &str) -> String {
    bytes
        .chunks(len)
        .map(|group| format!("{before}{}", hex::encode(group)))
        .collect::<Vec<_>>()
        .join(between)
}

fn ascii(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte.into() } else { '.' }).collect()
}

fn forms(mad: &[u8]) -> Vec<String> {
    let literals = |row: &[u8]| row.iter().map(|byte| format!("{byte:#x},")).collect::<String>();
    vec![
        hex::encode(mad) + "\n",
        hex::encode_upper(mad) + "\n",
        format!("0x{}\n", hex::encode(mad)),
        format!("mad: {}\n", groups(mad, 1, "", ":")),
        format!("{:02x?}\n", mad),
        format!("data = b'{}'\n", groups(mad, 1, "\\x", "")),
        rows(mad, 30, |_, row| hex::encode(row)),
        rows(mad, 16, |_, row| groups(row, 1, "", " ")),
        rows(mad, 32, |_, row| groups(row, 4, "0x", " ")),
        rows(mad, 64, |_, row| groups(row, 8, "", "\t")),
        rows(mad, 16, |_, row| {
            format!("Dec 25 10:00:00 host prog[1234]: {}", groups(row, 2, "", " "))
        }),
        format!(
            "uint8_t mad[64] = {{\n{}}};\n",
            rows(mad, 12, |_, row| groups(row, 1, "0x", ", ") + ",")
        ),
        format!("u8 mad[] = {{ {} }};\n", literals(mad).replace("0x0,", "0, ")),
        format!(
            "{{\n{}}}\n",
            rows(mad, 8, |at, row| format!("/* {at:04x} */ {} // 12", literals(row)))
        ),
        rows(mad, 16, |at, row| {
            format!("{at:08x}: {:39}  {}", groups(row, 2, "", " "), ascii(row))
        }),
        rows(mad, 16, |at, row| {
            format!("{at:04x}  {:47}   {}", groups(row, 1, "", " "), ascii(row))
        }),
        rows(mad, 16, |at, row| {
            format!("{at:08x}  {:48}  |{}|", groups(row, 1, "", " "), ascii(row))
        }),
        rows(mad, 16, |at, row| {
            format!(
                "[  12.345678] ib_mad: {at:08x}: {:47}  {}",
                groups(row, 1, "", " "),
                ascii(row)
            )
        }),
        rows(mad, 8, |at, row| {
            format!("{:#x} <mad+{at}>:\t{}", 0x60_1040 + at, groups(row, 1, "0x", "\t"))
        }),
    ]
}

/// What mail, chat and editors do to text.
fn manglings(text: &str) -> Vec<Vec<u8>> {
    let each_line =
        |prefix: &str| text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
    let squeezed =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
    let mut all = [
        text.into(),
        text.trim_end().into(),
        each_line("    "),
        each_line("\t"),
        each_line("> "),
        each_line(">> > "),
        each_line("\x1b[32m"),
        squeezed.collect(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n"),
        text.replace(' ', "\u{a0}"),
        format!("\u{feff}{text}"),
        format!("Hi Ed,\n\nOn 2024-12-25 12:00:00 I got this from 0x0002c90300001234:\n\n```\n{text}```\n\nThanks\n-- \nEd\n"),
    ]
    .map(String::into_bytes)
    .to_vec();
    all.push(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect());
    all.push([b"\0Gr\xfc\xdfe\n", text.as_bytes()].concat());
    all
}

#[test]
fn every_form_gives_the_same_bytes() {
    for mad in samples() {
        for text in forms(&mad).iter().flat_map(|form| manglings(form)) {
            assert!(read(&text) == [&*mad], "{}", String::from_utf8_lossy(&text));
        }
    }
}

#[test]
fn several_mads_are_told_apart() {
    let samples = samples();
    let forms: Vec<_> = samples.iter().map(|mad| forms(mad)).collect();
    for form in 0..forms[0].len() {
        for between in ["", "\n"] {
            let text = forms.iter().map(|forms| &*forms[form]).collect::<Vec<_>>().join(between);
            assert!(read(&text) == samples, "{text}");
        }
    }
}

#[test]
fn real_pastes_survive_mail() {
    for (name, count) in [
        ("smpquery-dd.txt", 2),
        ("perfquery-dd.txt", 4),
        ("saquery-dd.txt", 2),
        ("tcpdump-x.txt", 2),
        ("tcpdump-XX.txt", 2),
        ("tshark-x.txt", 2),
    ] {
        let expected = read(paste(name));
        assert_eq!(expected.len(), count);
        for text in manglings(&paste(name)) {
            assert!(read(&text) == expected, "{}", String::from_utf8_lossy(&text));
        }
    }
}

#[test]
fn a_star_repeats_the_row_before() {
    let text = "\
00000000  01 04 01 01 00 00 00 00  00 00 00 00 00 00 00 07  |................|
00000010  00 12 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |................|
00000020  41 41 41 41 41 41 41 41  41 41 41 41 41 41 41 41  |AAAAAAAAAAAAAAAA|
*
00000100
";
    assert_eq!(read(text)[0][31..], [&[0][..], &[b'A'; 224]].concat());
}

#[test]
fn an_unlabelled_umad_header_of_either_size_gives_the_peer() {
    for len in [56, 64] {
        let mut header = vec![0; len];
        (header[16], header[29]) = (1, 9);
        let text = hex::encode([header, samples().remove(0)].concat());
        assert_eq!(
            maddump(["decode", "-T", "fields", "-e", "lrh.slid", "-e", "mad.length", &text]).ok(),
            "9\t256\n"
        );
    }
}

fn corpus_mads(path: &str) -> Vec<String> {
    let mads = support::mads_in(path.strip_prefix("corpus/").unwrap());
    assert!(!mads.is_empty(), "{path}");
    mads.iter().map(hex::encode).collect()
}

const CAPTURES: [&str; 4] = [
    "corpus/kernel/cm-rping-vlan.pcap",
    "corpus/kernel/cm-rping-any-sll2.pcap",
    "corpus/kernel/rmpp-sa-gettable.pcap",
    "corpus/omni-path/tools.pcap",
];

#[test]
fn what_maddump_itself_prints_is_read() {
    for path in CAPTURES {
        let expected = corpus_mads(path);
        assert!(mads(&[], maddump(["-x", "--all", path]).ok()) == expected, "{path}");
        assert!(mads(&[], expected.join("\n")) == expected, "{path}");
    }
}

#[test]
#[ignore = "needs tshark"]
fn what_tshark_prints_is_read() {
    for path in CAPTURES.into_iter().chain(["corpus/opensm/diags.pcap"]) {
        let text =
            support::run(support::command("tshark").args(["-r", path, "-P", "-x"]), &[]).ok();
        assert!(mads(&[], text) == corpus_mads(path), "{path}");
    }
}

#[test]
#[ignore = "needs xxd, hexdump and od"]
fn what_the_dump_tools_print_is_read() {
    let dump = |command: &str, bytes: &[u8]| {
        let words: Vec<_> = command.split(' ').collect();
        support::run(support::command(words[0]).args(&words[1..]), bytes).ok()
    };
    let samples = samples();
    let commands = [
        "xxd",
        "xxd -a -u",
        "xxd -g1 -c8",
        "xxd -g4 -c32",
        "xxd -p",
        "xxd -i",
        "hexdump -C",
        "od -tx1",
        "od -Ax -tx1z",
    ];
    for command in commands {
        for mad in &samples {
            assert!(read(dump(command, mad)) == [&**mad], "{command}");
        }
        assert!(read(dump(command, &samples.concat())) == samples, "{command}");
    }
    for command in ["hexdump", "od -x", "xxd -e"] {
        let message = maddump_with_input(["decode"], dump(command, &samples[1])).fails_with(3);
        assert!(message.contains("bytes swapped"), "{command}: {message}");
    }
}

#[test]
fn a_remark_may_follow_a_text_column() {
    for name in ["tshark-x.txt", "tcpdump-XX.txt"] {
        assert_eq!(read(paste(name).replace("..\n", "..  <-- 00 here\n")), read(paste(name)));
    }
}
