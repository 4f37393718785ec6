//! The capture stage: containers, pipes, damage and output files.

mod compression;
mod oddities;
mod time;

use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::process::Command;

use mad_dissect::output::{OutputFile, Writer};
use mad_dissect::source::{Cause, Error, Frames};
use mad_dissect::{Frame, LinkType, MAX_FRAME_LEN, Timestamp};
use proptest::prelude::*;

use crate::SCHEMA;
use crate::support::corpus;
use mad_dissect::source::{self, Block, Progress, Source};

/// Time, link type, original length and bytes.
type Owned = (i64, u32, u32, Vec<u8>);

fn drain(source: Result<Box<dyn Source>, Error>) -> (Vec<Owned>, Option<Error>) {
    let mut frames = Vec::new();
    let result = source.map(Frames::new).and_then(|mut reader| {
        while let Some(frame) = reader.next_frame()? {
            frames.push((frame.time.0, frame.link_type.0, frame.original_len, frame.data.to_vec()));
            assert_eq!(frame.number, frames.len() as u64);
        }
        Ok(())
    });
    (frames, result.err())
}

fn read(bytes: &[u8]) -> (Vec<Owned>, Option<Error>) {
    drain(source::read(&SCHEMA, "test", Cursor::new(bytes.to_vec())))
}

fn frames(bytes: &[u8]) -> Vec<Owned> {
    let (frames, error) = read(bytes);
    assert!(error.is_none(), "{error:?}");
    frames
}

fn message(bytes: &[u8]) -> String {
    read(bytes).1.expect("an error").to_string()
}

fn unhex(text: &str) -> Vec<u8> {
    hex::decode(text.replace([' ', '\n'], "")).unwrap()
}

fn sweep() -> Vec<u8> {
    fs::read(corpus("opensm/sweep.pcap")).unwrap()
}

fn written(frames: &[Owned]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new());
    for &(time, link_type, original_len, ref data) in frames {
        let frame = Frame {
            number: 0,
            time: Timestamp(time),
            link_type: LinkType(link_type),
            original_len,
            data,
            evidence: Default::default(),
        };
        writer.write(&frame).unwrap();
    }
    writer.finish().unwrap()
}

const PCAP: &str = "d4c3b2a1 0200 0400 00000000 00000000 ffff0000 01000000";

const SECTION: &str = "0a0d0d0a 1c000000 4d3c2b1a 0100 0000 ffffffffffffffff 1c000000";

/// A little-endian section with two interfaces and each kind of packet block, then a big-endian one.
fn pcapng() -> Vec<u8> {
    unhex(&format!(
        "{SECTION}
         01000000 14000000 0100 0000 02000000 14000000
         01000000 2c000000 f700 0000 00000000 0900 0100 09000000 0e00 0800 0a00000000000000 00000000 2c000000
         ad0b0000 10000000 01020304 10000000
         06000000 30000000 01000000 01000000 05000000 03000000 09000000 aabbcc00 0100 0100 ff000000 00000000 30000000
         02000000 24000000 0000 0700 00000000 02000000 01000000 01000000 dd000000 24000000
         03000000 14000000 04000000 eeff0000 14000000
         0a0d0d0a 0000001c 1a2b3c4d 0001 0000 ffffffffffffffff 0000001c
         00000001 00000014 0065 0000 00000000 00000014
         00000006 00000024 00000000 00000000 00000003 00000001 00000000 11000000 00000024
         00000002 00000024 0000 0007 00000000 00000004 00000001 00000001 22000000 00000024"
    ))
}

#[test]
fn pcap_in_each_byte_order_and_resolution() {
    let big =
        "0002 0004 00000000 00000000 00000000 10000001 00000002 00000003 00000001 00000005 aa";
    let little =
        "0200 0400 00000000 00000000 00000000 01000010 02000000 03000000 01000000 05000000 aa";
    for (magic, rest, nanos) in [
        ("a1b2c3d4", big, 3000),
        ("a1b23c4d", big, 3),
        ("d4c3b2a1", little, 3000),
        ("4d3cb2a1", little, 3),
    ] {
        assert_eq!(
            frames(&unhex(&format!("{magic}{rest}"))),
            [(2_000_000_000 + nanos, 1, 5, vec![0xaa])]
        );
    }
}

#[test]
fn pcapng_with_several_sections_and_interfaces() {
    let expected = [
        (10_000_000_000 + (1 << 32) + 5, 247, 9, vec![0xaa, 0xbb, 0xcc]),
        (2000, 1, 1, vec![0xdd]),
        (0, 1, 4, vec![0xee, 0xff]),
        (3000, 101, 0, vec![0x11]),
        (4000, 101, 1, vec![0x22]),
    ];
    assert_eq!(frames(&pcapng()), expected);
}

#[test]
fn erf_file_skips_pad_records() {
    let record = "00000080 07000000 15 04 0018 0000 0002 aabb000000000000";
    let file = unhex(&format!("{record} 0000000000000000 30 04 0010 0000 0000 {record}"));
    let expected = (7_500_000_000, 197, 24, unhex(record));
    assert_eq!(frames(&file), [expected.clone(), expected]);

    for name in ["opensm/sweep.pcap", "omni-path/tools.pcap"] {
        let in_pcap = drain(source::open(&SCHEMA, corpus(name))).0;
        let records: Vec<u8> = in_pcap.iter().flat_map(|frame| frame.3.clone()).collect();
        assert_eq!(frames(&records), in_pcap);
    }
}

#[test]
fn omni_path_time_is_that_of_the_erf_header() {
    let (frames, _) = drain(source::open(&SCHEMA, corpus("omni-path/tools.pcap")));
    let table = fs::read_to_string(corpus("omni-path/tools.frames.tsv")).unwrap();
    let expected = table.lines().skip(1).map(|row| {
        let column = |index| row.split('\t').nth(index).unwrap().parse::<i64>().unwrap();
        column(1) * 1_000_000_000 + column(2)
    });
    assert_eq!(
        frames.iter().map(|frame| frame.0).collect::<Vec<_>>(),
        expected.collect::<Vec<_>>()
    );
}

#[test]
fn files_joined_by_cat() {
    assert_eq!(frames(&sweep().repeat(2)), [frames(&sweep()), frames(&sweep())].concat());
}

/// Gives a byte at a time, and fails where a pipe would wait.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(&mut buffer[..1])? {
            0 => Err(io::Error::other("would wait")),
            len => Ok(len),
        }
    }
}

#[test]
fn a_pipe_yields_each_frame_before_it_waits() {
    for bytes in [sweep()[..24 + 3 * 322].to_vec(), pcapng()] {
        let reader = source::read(&SCHEMA, "pipe", Trickle(Cursor::new(bytes.clone())));
        assert!(reader.as_ref().unwrap().progress().is_live());
        let (arrived, error) = drain(reader);
        assert_eq!(arrived, frames(&bytes));
        assert!(error.unwrap().to_string().ends_with("would wait"));
    }
}

#[test]
fn a_file_reports_its_progress() {
    let mut reader = source::open(&SCHEMA, corpus("opensm/sweep.pcap")).unwrap();
    while reader.read(&mut Block::new(4096)).unwrap() {}
    let len = sweep().len() as u64;
    assert_eq!(reader.progress(), Progress { read: len, total: Some(len) });
}

#[test]
fn a_cut_file_yields_the_records_before_the_cut() {
    let file = sweep();
    for len in 24..24 + 2 * 322 {
        let (before, error) = read(&file[..len]);
        assert_eq!((before.len(), error.is_some()), ((len - 24) / 322, (len - 24) % 322 != 0));
    }
    assert_eq!(
        message(&file[..400]),
        "test: record 2 at byte 346: cut short: the capture ends 54 bytes into this record"
    );
    assert_eq!(
        message(&file[..10]),
        "test: cut short: the capture ends 10 bytes into its file header"
    );
}

#[test]
fn what_is_not_a_capture_is_named() {
    assert_eq!(message(b""), "test: is empty");
    for text in [
        &b"hi"[..],
        b"0000  01 81 01 01 00 00 00 00 00 00\n",
        b"\xff\xfe0\x001\x00 \x008\x001\x00",
        b"\n\r\r\nnot a section",
    ] {
        assert!(message(text).contains("`maddump decode`"), "{text:?}");
    }
    for binary in [&[0; 100][..], b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0"] {
        assert!(message(binary).contains("is not a capture"), "{binary:?}");
    }
    let error = |name| source::open(&SCHEMA, corpus(name)).err().unwrap();
    assert!(matches!(error("opensm").cause(), Cause::Directory));
    assert!(error("absent.pcap").to_string().contains("absent.pcap: No such file"));
}

#[test]
fn limits_are_refused_from_the_header_alone() {
    let mut largest = unhex(&format!("{PCAP} 00000000 00000000 00000400 00000400"));
    largest.resize(largest.len() + MAX_FRAME_LEN, 0);
    assert_eq!(frames(&largest)[0].3.len(), MAX_FRAME_LEN);
    assert_eq!(
        message(&unhex(&format!("{PCAP} 00000000 00000000 01000400 01000400"))),
        "test: record 1 at byte 24: claims a frame of 262145 bytes, over the limit of 256 KiB"
    );
    assert!(
        message(&unhex(&format!("{SECTION} 06000000 00000070 00000000")))
            .ends_with("limit of 16 MiB")
    );
    let interfaces = "01000000 14000000 0100 0000 00000000 14000000".repeat(65_537);
    assert!(message(&unhex(&format!("{SECTION}{interfaces}"))).ends_with("limit of 65536"));
}

#[test]
fn a_packet_from_an_undescribed_interface_is_damage() {
    let packet = "06000000 20000000 00000000 00000000 00000000 00000000 00000000 20000000";
    assert!(
        message(&unhex(&format!("{SECTION}{packet}")))
            .contains("record 1 at byte 28: the packet is from interface 0")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_changed_byte_never_costs_an_earlier_frame(index in 0..pcapng().len(), byte: u8) {
        let mut file = pcapng();
        let before = read(&file[..index]).0;
        file[index] = byte;
        prop_assert!(read(&file).0.starts_with(&before));
    }
}

fn mixed_frames() -> Vec<Owned> {
    let first = |name| drain(source::open(&SCHEMA, corpus(name))).0.swap_remove(0);
    vec![
        first("opensm/sweep.pcap"),
        first("kernel/cm-mra.pcap"),
        first("omni-path/tools.pcap"),
        first("opensm/diags.pcap"),
    ]
}

/// The first frame of the sweep, less its ERF header.
fn bare_infiniband() -> Owned {
    (1_700_000_000_123_456_789, 247, 290, sweep()[56..346].to_vec())
}

#[test]
fn written_frames_read_back_unchanged() {
    assert_eq!(frames(&written(&mixed_frames())), mixed_frames());
    assert_eq!(frames(&written(&[])), []);

    let bare = bare_infiniband();
    let (time, link_type, original_len, data) =
        frames(&written(std::slice::from_ref(&bare))).remove(0);
    assert_eq!((time, link_type, original_len), (bare.0, 197, 306));
    assert_eq!(data[8..], sweep()[48..346]);
}

#[test]
#[ignore = "needs tshark"]
fn wireshark_reads_what_is_written() {
    let directory = tempfile::tempdir().unwrap();
    let tshark = |frames: &[Owned]| {
        let path = directory.path().join("out.pcapng");
        fs::write(&path, written(frames)).unwrap();
        let fields = [
            "-Tfields",
            "-eframe.time_epoch",
            "-einfiniband.mad.attributeid",
            "-eopa.mad.attributeid",
            "-r",
        ];
        let output = Command::new("tshark").args(fields).arg(path).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(tshark(&[]), "");
    let frames = [mixed_frames(), vec![bare_infiniband()]].concat();
    let listing = tshark(&frames);
    assert_eq!(listing.lines().count(), frames.len());
    for (line, (time, ..)) in listing.lines().zip(frames) {
        let time = format!("{}.{:09}\t", time / 1_000_000_000, time % 1_000_000_000);
        assert!(line.starts_with(&time) && line.contains("\t0x00"), "{line}");
    }
}

#[test]
#[ignore = "needs tshark"]
fn wiresharks_own_containers_give_the_same_packets() {
    let directory = tempfile::tempdir().unwrap();
    let packets = |frames: Vec<Owned>| -> Vec<_> {
        let mads = frames.iter().filter_map(|(time, link_type, original_len, data)| {
            let frame = Frame {
                number: 0,
                time: Timestamp(*time),
                link_type: LinkType(*link_type),
                original_len: *original_len,
                data,
                evidence: Default::default(),
            };
            Some((*time, mad_dissect::link::parse(&frame).mad(data)?.to_vec()))
        });
        mads.collect()
    };
    for name in ["opensm/discover.pcap", "kernel/cm-rping-v6.pcap", "omni-path/tools.pcap"] {
        for format in ["pcapng", "nsecpcap"] {
            let path = directory.path().join(format);
            let status = Command::new("editcap")
                .args(["-F", format])
                .arg(corpus(name))
                .arg(&path)
                .status()
                .unwrap();
            assert!(status.success());
            let expected = packets(frames(&fs::read(corpus(name)).unwrap()));
            assert!(
                !expected.is_empty() && packets(frames(&fs::read(path).unwrap())) == expected,
                "{name} as {format}"
            );
        }
    }
}

#[test]
fn an_output_appears_whole_or_not_at_all() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out");
    fs::write(&path, "old").unwrap();
    let start = || {
        let mut output = OutputFile::create(&path, &[]).unwrap();
        output.write_all(b"new").and_then(|()| output.flush()).unwrap();
        output
    };
    drop(start());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    start().commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");

    let error =
        OutputFile::create(&directory.path().join("absent/out"), &[]).err().unwrap().to_string();
    assert!(error.contains("absent/out: No such file") && !error.contains(".maddump-"), "{error}");
}

#[cfg(unix)]
#[test]
fn an_output_respects_inputs_links_permissions_and_fifos() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    let directory = tempfile::tempdir().unwrap();
    let [file, soft, hard, fifo] =
        ["file", "soft", "hard", "fifo"].map(|name| directory.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &soft).unwrap();
    fs::hard_link(&file, &hard).unwrap();
    for name in [&file, &soft, &hard] {
        let error = OutputFile::create(name, std::slice::from_ref(&file)).err().unwrap();
        assert!(error.to_string().contains("is also an input"));
    }
    let write = |path: &Path| {
        let mut output = OutputFile::create(path, &[]).unwrap();
        output.write_all(b"new").unwrap();
        output.commit().unwrap();
    };
    write(&soft);
    assert!(soft.is_symlink());
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    std::thread::scope(|scope| {
        scope.spawn(|| write(&fifo));
        assert_eq!(fs::read(&fifo).unwrap(), b"new");
    });
    assert!(fifo.metadata().unwrap().file_type().is_fifo());
}
