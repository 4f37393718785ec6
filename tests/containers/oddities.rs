//! Unusual pcap and pcapng files that Wireshark opens.

use super::time::{times, tshark_times};
use super::{SECTION, frames, message, unhex};

/// A little-endian block. Its lengths leave the padding out, unless `body` includes it.
fn block(block_type: u32, body: &str) -> Vec<u8> {
    let mut body = unhex(body);
    let len = (body.len() as u32 + 12).to_le_bytes();
    body.resize(body.len().next_multiple_of(4), 0);
    [&block_type.to_le_bytes()[..], &len, &body, &len].concat()
}

fn section(version_and_options: [&str; 2]) -> Vec<u8> {
    let [version, options] = version_and_options;
    block(0x0a0d_0d0a, &format!("4d3c2b1a {version} ffffffffffffffff {options}"))
}

fn ethernet(options: &str) -> Vec<u8> {
    block(1, &format!("0100 0000 00000000 {options}"))
}

/// One byte, at 2³² + 2³¹ ticks.
const PACKET: &str = "00000000 01000000 00000080 01000000 01000000 aa";

fn packet() -> Vec<u8> {
    block(6, &format!("{PACKET} 000000"))
}

fn with_interface_options(options: &str) -> Vec<u8> {
    [unhex(SECTION), ethernet(options), packet()].concat()
}

/// Files of one packet, each with the time that tshark shows.
fn cases() -> Vec<(&'static str, Vec<u8>, &'static str)> {
    const IN_MICROSECONDS: &str = "6442.450944000";
    const IN_NANOSECONDS: &str = "6.442450944";
    let options = [
        ("seconds", "0900 0100 80000000", "6442450944.000000000"),
        ("2^-10 s", "0900 0100 8a000000", "6291456.000000000"),
        ("2^-30 s", "0900 0100 9e000000", "6.000000000"),
        ("2^-32 s", "0900 0100 a0000000", "1.500000000"),
        ("2^-40 s", "0900 0100 a8000000", "0.005859375"),
        ("10^-10 s", "0900 0100 0a000000", "0.644245094"),
        ("picoseconds", "0900 0100 0c000000", "0.006442450"),
        ("two resolutions", "0900 0100 09000000 0900 0100 03000000", IN_NANOSECONDS),
        ("a long resolution", "0900 0400 09000000", IN_MICROSECONDS),
        ("a short offset", "0e00 0400 09000000", IN_MICROSECONDS),
        ("a short speed", "0800 0400 01000000 0900 0100 09000000", IN_NANOSECONDS),
        ("a short address", "0600 0200 01020000 0900 0100 09000000", IN_NANOSECONDS),
        ("a name in Latin-1", "0200 0200 72e90000 0900 0100 09000000", IN_NANOSECONDS),
        ("an unknown option", "7777 0300 01020300 0900 0100 09000000", IN_NANOSECONDS),
        ("an option after the end", "0000 0000 0900 0100 09000000", IN_MICROSECONDS),
        ("an end with a value", "0000 0400 00000000", IN_MICROSECONDS),
    ]
    .map(|(name, options, time)| (name, with_interface_options(options), time));

    let blocks = [
        ("version 1.2", [section(["0100 0200", ""]), ethernet(""), packet()]),
        (
            "a comment in Latin-1",
            [section(["0100 0000", "0100 0100 e9000000"]), ethernet(""), packet()],
        ),
        ("a reserved field", [unhex(SECTION), block(1, "0100 ffff 00000000"), packet()]),
        ("lengths without the padding", [unhex(SECTION), ethernet(""), block(6, PACKET)]),
    ]
    .map(|(name, blocks)| (name, blocks.concat(), IN_MICROSECONDS));

    let pcap = |magic_and_version, more_header, original_first: bool, more_record| {
        let lengths = if original_first { "05000000 01000000" } else { "01000000 05000000" };
        let record = format!("02000000 03000000 {lengths} {more_record} aa");
        let header = format!("{magic_and_version} 00000000 00000000 ffff0000 01000000");
        unhex(&format!("{header} {more_header} {record}"))
    };
    let classic = [
        ("modified", pcap("34cdb2a1 0200 0400", "", false, "01000000 0008 00 00"), "2.000003000"),
        ("Ixia, software", pcap("ab01001c 0200 0400", "11000000", false, ""), "2.000003000"),
        ("Ixia, hardware", pcap("ac01001c 0200 0400", "11000000", false, ""), "2.000000003"),
        ("pcap 2.2", pcap("d4c3b2a1 0200 0200", "", true, ""), "2.000003000"),
        ("pcap 2.3", pcap("d4c3b2a1 0200 0300", "", false, ""), "2.000003000"),
        ("pcap 2.5", pcap("d4c3b2a1 0200 0500", "", false, ""), "2.000003000"),
    ];
    options.into_iter().chain(blocks).chain(classic).collect()
}

#[test]
fn each_gives_its_packet_and_time() {
    for (name, file, time) in cases() {
        assert_eq!(times(&file), [time], "{name}");
        assert_eq!(frames(&file)[0].3, [0xaa], "{name}");
    }
}

#[test]
#[ignore = "needs tshark"]
fn the_expected_times_are_tsharks() {
    // tshark 4.0 takes this one's nanoseconds for microseconds, and later versions do not.
    for (name, file, time) in cases().into_iter().filter(|case| case.0 != "Ixia, hardware") {
        assert_eq!(tshark_times(&file), [time], "{name}");
    }
}

#[test]
fn odd_files_of_infiniband_packets_are_read() {
    assert_eq!(times(include_bytes!("latin1-option.pcapng")), ["4294.967296000"]);
    assert_eq!(times(include_bytes!("tsresol-2p32.pcapng")), ["1.000000000"]);
}

/// A picosecond clock needs an offset, because 64 bits of it last 213 days. tshark 4.0 ignores one.
#[test]
fn an_offset_in_seconds_is_added() {
    for (options, time) in [
        ("0900 0100 0c000000 0e00 0800 00f1536500000000", "1700000000.006442450"),
        ("0e00 0800 feffffffffffffff", "6440.450944000"),
        ("0e00 0800 0000000000000080", "0.000000000"),
        ("0e00 0800 ffffffffffffff7f", "9223372036.854775807"),
    ] {
        assert_eq!(times(&with_interface_options(options)), [time]);
    }
}

#[test]
fn what_would_be_misread_is_refused() {
    let after_a_section = |blocks| unhex(&format!("{SECTION} {blocks}"));
    for (file, cause) in [
        (with_interface_options("0900 0100 14000000"), "units of 10^-20 s"),
        (with_interface_options("0900 0100 c0000000"), "units of 2^-64 s"),
        (with_interface_options("0200 0900 61626364"), "overruns its block"),
        (section(["0200 0000", ""]), "version 2.0"),
        (after_a_section("05000000 08000000 08000000"), "shorter than its header"),
        (after_a_section("05000000 0c000000 10000000"), "12 at its start and 16 at its end"),
    ] {
        assert!(message(&file).contains(cause), "{}", message(&file));
    }
}
