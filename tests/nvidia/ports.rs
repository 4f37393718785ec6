//! What nodes and ports say of themselves. The bytes are those that the setters and constants of
//! NVIDIA's `ib_types.h` make, compiled with GCC.

use mad_codec::ib::common::Rate;
use mad_codec::ib::nvidia::{MlnxCapabilities0, MlnxCapabilities1, MlnxCapabilities2};
use mad_codec::ib::sa::{PathRecord, Selector};
use mad_codec::opa::common::OpaLinkSpeeds;
use mad_codec::{Mad, Method, Protocol, Query};

use crate::support::{capture_of, maddump_with_input};

fn answer(id: u16, modifier: u32, hex: &str) -> Vec<u8> {
    let mad = Mad::new(Protocol::Subn, Method::GetResp, id).with_modifier(modifier);
    let mut bytes = mad.encode().unwrap();
    for (at, byte) in (0..hex.len()).step_by(2).zip(&mut bytes[64..]) {
        *byte = u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    }
    bytes
}

#[track_caller]
fn assert_shown(mad: &[u8], words: &[&str]) {
    let tree = maddump_with_input(["-V", "-"], capture_of([mad])).ok();
    let lines: Vec<_> =
        tree.lines().map(|it| Vec::from_iter(it.split_whitespace()).join(" ")).collect();
    for word in words {
        let has_all = |line: &String| word.split(" … ").all(|part| line.contains(part));
        assert!(lines.iter().any(has_all), "no `{word}` in {tree}");
    }
}

#[test]
fn codes_and_bits_have_their_names() {
    assert_shown(
        &answer(0xffb1, 0, "4800002800000000001e00000000000000009501"),
        &[
            "(MlnxVPortInfo) Active reregister LID 30 0x0000000000009501",
            "1... = VendorClass",
            "1. .... = SM",
        ],
    );
    let port = format!("10000000000008{}060200{}83", "00".repeat(10), "00".repeat(27));
    assert_shown(
        &answer(0xff90, 1, &port),
        &["recovered health contain and drain Ethernet gateway", "Diagnostics", "DualMKey"],
    );
    assert_shown(
        &answer(0xff92, 0, "0000001500000309"),
        &["(MlnxExtendedSwitchInfo) upgrade Requested Turbo Path 5", "request_delay … 777"],
    );
    assert_shown(
        &answer(
            0xff72,
            0x8000_0203,
            "000000000000000000000021000000000000030c000000000000000000000014",
        ),
        &[
            "defaults symbol profile 3 … action initialize thresholds error",
            "exponent … 12",
            "200 ms",
        ],
    );
    assert_shown(&answer(0xff73, 0, "007003"), &["profiles 2→7,5→3"]);
    assert_shown(&answer(0xff91, 0, ""), &["(MlnxExtendedNodeInfo)"]);
    assert_shown(&answer(0xffb5, 0, ""), &["(MlnxVPortGUIDInfo)"]);
}

#[test]
fn the_second_block_of_port_states_starts_at_port_128() {
    assert_shown(&answer(0x34, 0, "0410"), &["port 1→Active,2→Down"]);
    assert_shown(&answer(0x34, 0x8001, "0410"), &["port 129→Active,130→Down"]);
}

#[test]
fn the_modifier_picks_the_part_of_general_info() {
    let data = "0000800000200000000001";
    assert_shown(&answer(0xff17, 4, data), &["Virtualization CreditWatchdog ChassisInfo"]);
    let parts = |modifier| {
        let capture = capture_of([answer(0xff17, modifier, data)]);
        let packet = maddump_with_input(["-T", "json", "-"], capture).json_lines().remove(0);
        let keys = packet["mlnx_smp_general_info"].as_object().unwrap().keys();
        keys.filter(|&key| key != "data").cloned().collect::<String>()
    };
    let expected =
        ["mlnx_mgir_hardware", "mlnx_mgir_firmware", "mlnx_mgir_driver", "", "mlnx_capabilities"];
    assert_eq!([0, 1, 2, 3, 4].map(parts), expected);
}

#[test]
fn the_capabilities_with_names_are_those_of_the_header() {
    let text = |bit: u32| match bit / 32 {
        0 => MlnxCapabilities0(1 << bit).to_string(),
        1 => MlnxCapabilities1(1 << (bit % 32)).to_string(),
        _ => MlnxCapabilities2(1 << (bit % 32)).to_string(),
    };
    let named = Vec::from_iter((0..96).filter(|&bit| !text(bit).starts_with("0x")));
    let later = [18, 24, 25, 30, 44, 45, 48, 49, 51, 52, 53, 55, 56, 57, 59, 61, 63];
    let last = [64, 66, 67, 68, 72, 74, 76, 77, 81];
    assert_eq!(named, Vec::from_iter((0..=16).chain(later).chain(last)));
}

#[test]
fn scrub_hides_serial_numbers_and_guids_and_keeps_states() {
    let mads = [
        answer(0xff18, 0, "000000004d543234313258"),
        answer(0xffb1, 0, "4400000000000000001e00000002c90300a1b2c3"),
    ];
    let listing = |capture| maddump_with_input(["-"], capture).ok();
    let scrubbed = maddump_with_input(["scrub", "-", "-w", "-"], capture_of(&mads)).stdout;
    let (before, after) = (listing(capture_of(&mads)), listing(scrubbed));
    for secret in ["MT2412X", "a1b2c3"] {
        assert!(before.contains(secret) && !after.contains(secret), "{before}{after}");
    }
    assert!(after.contains("Active LID 30"), "{after}");
}

#[test]
fn the_newest_rates_have_names_and_a_rank() {
    assert_eq!([25, 26].map(|code| Rate::from(code).to_string()), ["1600 Gb/s", "2400 Gb/s"]);
    let faster = Query::new().with(PathRecord::RATE_SELECTOR, Selector::GreaterThan);
    let faster = faster.with(PathRecord::RATE, Rate::from(25));
    let matches =
        |code| faster.matches(&PathRecord { rate: Rate::from(code), ..Default::default() });
    assert_eq!([24, 25, 26].map(matches), [false, false, true]);
    // From Linux's `opa_port_info.h`.
    assert_eq!([4, 8].map(|bit| OpaLinkSpeeds(bit).to_string()), ["50G", "100G"]);
}

#[test]
fn the_additional_status_comes_from_the_header_or_from_a_log() {
    let field = |input: &[u8]| {
        maddump_with_input(["-T", "fields", "-e", "mad.additional_status", "-"], input).ok()
    };
    let mut mad = answer(0x11, 0, "");
    mad[18..20].copy_from_slice(&[0x12, 0x34]);
    assert_eq!(field(&capture_of([mad])), "0x1234\n");

    let log = |more: &str| {
        let start = "Jan 02 03:04:08 000100 [0000AB00] 0x01 -> log_rcv_cb_error: ERR 3111:";
        let error = format!("{start} Received MAD with error status = 0xC{more}\n");
        error + "\t\t\tSubnGetResp(NodeInfo), attr_mod 0x0, TID 0x3001\n"
    };
    assert_eq!(field(log(", additional status 0x21,").as_bytes()), "0x0021\n");
    assert_eq!(field(log("").as_bytes()), "\n");
}

#[test]
fn scrub_keeps_the_additional_status_only_with_an_error() {
    let scrubbed = |status| {
        let mut mad = answer(0x11, 0, "");
        (mad[5], mad[19]) = (status, 0x21);
        let capture = maddump_with_input(["scrub", "-", "-w", "-"], capture_of([mad])).stdout;
        maddump_with_input(["-T", "fields", "-e", "mad.additional_status", "-"], capture).ok()
    };
    assert_eq!([0x0c, 0].map(scrubbed), ["0x0021\n", "0x0000\n"]);
}
