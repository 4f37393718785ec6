//! Registers, configuration space and the vendor classes. The bytes are put where mstflint puts them.

use crate::support::maddump_with_input;

/// A MAD in hex, with each of `parts` at its byte.
pub fn mad(class: u8, method: u8, id: u16, modifier: u32, parts: &[(usize, &str)]) -> String {
    let mut hex = format!("01{class:02x}01{method:02x}{:024x}{id:04x}0000{modifier:08x}", 7);
    hex += &"0".repeat(2 * 232);
    for (at, part) in parts {
        hex.replace_range(2 * at..2 * at + part.len(), part);
    }
    hex + "\n"
}

fn capture(mad: &str) -> Vec<u8> {
    let json = maddump_with_input(["decode", "-T", "json"], mad).ok();
    assert_eq!(maddump_with_input(["encode", "-T", "hex"], &json).ok(), mad);
    maddump_with_input(["encode"], json).stdout
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

pub fn fields(mad: &str, names: &str) -> String {
    let options = names.split(' ').flat_map(|name| ["-e", name]);
    let line = Vec::from_iter(["-T", "fields", "-"].into_iter().chain(options));
    words(&maddump_with_input(line, capture(mad)).ok())
}

/// The summary line, less its number, time and addresses.
pub fn summary(mad: &str) -> String {
    let line = words(&maddump_with_input(["-"], capture(mad)).ok());
    line.split_once("→ ").unwrap().1.split_once(' ').unwrap().1.into()
}

const GET: u8 = 1;
const ANSWER: u8 = 0x81;

/// The two headers of a query, and then a register.
fn with_headers(status: u8, id: u16, register: &str) -> String {
    format!("0804{status:02x}00{id:04x}0101{:016x}18090000{register}", 0)
}

/// An answer with a register, in an SMP and in the two attributes of class 0x0a.
fn in_each_carrier(id: u16, register: &str) -> [String; 3] {
    let headed = with_headers(0, id, register);
    let cut = |bytes: usize| &headed[..headed.len().min(2 * bytes)];
    [
        mad(0x01, ANSWER, 0xff52, 0, &[(64, cut(64))]),
        mad(0x0a, ANSWER, 0xff52, 0, &[(32, cut(224))]),
        mad(0x0a, ANSWER, 0x0051, id.into(), &[(36, &register[..register.len().min(440)])]),
    ]
}

#[test]
fn a_register_has_the_same_fields_in_each_carrier() {
    for mad in in_each_carrier(0x900a, "000000030000ffe6") {
        let line = summary(&mad);
        assert!(line.contains(" MTMP ") && line.ends_with("sensor 3 -3.25 °C"), "{line}");
        let names = "mlnx_register.register_id modifier.register_id mlnx_register.mtmp.sensor";
        assert_eq!(fields(&mad, names), "0x900a 3");
    }
}

#[test]
fn a_filter_takes_a_registers_name() {
    let [smp, ..] = in_each_carrier(0x900a, "");
    let count = |name| {
        let filter = format!("mlnx_register.register_id == {name}");
        maddump_with_input(["-Y", &filter, "-"], capture(&smp)).ok().lines().count()
    };
    assert_eq!((count("MTMP"), count("PDDR")), (1, 0));
}

#[test]
fn a_page_that_its_carrier_cuts_short_has_its_whole_fields() {
    // Port 5's physical counters: 9 symbol errors at byte 16, and 4 falls at byte 200.
    let register = format!("00050012{:040x}{:0360x}{}", 9, 4, "00".repeat(52));
    let names =
        "mlnx_register.ppcnt.physical.symbol_errors mlnx_register.ppcnt.physical.link_downs";
    assert_eq!(
        in_each_carrier(0x5008, &register).map(|it| fields(&it, names)),
        ["9", "9 4", "9 4"]
    );
}

#[test]
fn any_bytes_of_any_page_survive_json() {
    let pages = [0, 1, 3, 6].map(|page| (0x5031, format!("ffffffffffffff{page:02x}")));
    let groups = [0x12, 0x16, 0x22, 0x23].map(|group| (0x5008, format!("ffffff{group:02x}1f")));
    let plain = [0x5004, 0x5006, 0x6002, 0x9001, 0x9007, 0x900a, 0x900d, 0x9014, 0x9020, 0x9021];
    let mut mads = String::new();
    for (id, start) in pages.into_iter().chain(groups).chain(plain.map(|id| (id, String::new()))) {
        let rest = (0..220u32).map(|at| format!("{:02x}", (at * 89 + 7) % 251));
        mads.extend(in_each_carrier(id, &(start + &String::from_iter(rest))));
    }
    let listing = maddump_with_input(["-T", "fields", "-e", "mad.tid", "-"], capture(&mads)).ok();
    assert_eq!(listing.lines().count(), 3 * 18);
}

#[test]
fn a_link_says_why_it_fell() {
    let [smp, ..] = in_each_carrier(0x5031, "00050000000000060000000100000017");
    assert!(
        summary(&smp).ends_with("PDDR query port 5 link down by this end here: cable unplugged")
    );
}

#[test]
fn a_later_block_is_not_read_as_the_start_of_its_register() {
    let second = mad(0x0a, ANSWER, 0x0051, 0x5008, &[(32, "0001000000050012")]);
    assert_eq!(summary(&second), "MellanoxGetResp(RegisterAccess) PPCNT block 1");
    assert_eq!(fields(&second, "mlnx_register.ppcnt.local_port"), "");
}

#[test]
fn a_get_says_which_register_it_wants_even_when_scrubbed() {
    let get = mad(0x01, GET, 0xff52, 0, &[(64, &with_headers(0, 0x5006, "0005"))]);
    assert_eq!(summary(&get), "SubnGet(MlnxRegisterAccess) PAOS query port 5");
    let scrubbed = maddump_with_input(["scrub", "-", "-w", "-"], capture(&get)).stdout;
    assert!(maddump_with_input(["-"], scrubbed).ok().contains("PAOS query port 5"));
}

#[test]
fn a_refusal_is_in_the_summary() {
    let refused = mad(0x01, ANSWER, 0xff52, 0, &[(64, &with_headers(4, 0x9028, ""))]);
    assert!(summary(&refused).ends_with("status unsupported register MFRL query"));
}

#[test]
fn the_mode_chooses_between_words_and_records() {
    let words = "000f0014000001f5ffffffff";
    for (class, id, start, layer, modes) in [
        (0x0a, 0x0050, 32, "mlnx_config_space_access", ["", ""]),
        (0x01, 0xff50, 72, "mlnx_smp_config_space", [".mode_0", ".mode_2"]),
    ] {
        let names = format!("{layer}{}.words {layer}{}.records.data", modes[0], modes[1]);
        let read = |modifier| fields(&mad(class, ANSWER, id, modifier, &[(start, words)]), &names);
        assert!(read(0x0f03_0014).starts_with("0x000f0014,0x000001f5,0xffffffff,0x00000000"));
        assert!(read(0x0081_0000).starts_with("0x000001f5,0x00000000"));
    }
}

#[test]
fn an_attribute_with_no_public_layout_has_its_name() {
    for (class, id, expected) in [
        (0x0b, 0x0023, "SHARPGet(TreeConfig)"),
        (0x09, 0x0010, "NVLinkGet(ReductionInfo)"),
        (0x0a, 0x007c, "MellanoxGet(FastRecoveryCounters)"),
    ] {
        assert_eq!(summary(&mad(class, GET, id, 0, &[])), expected);
    }
}

#[test]
fn a_neighbour_has_its_type_in_the_top_bits() {
    let answer = mad(0x0c, ANSWER, 0x0010, 0, &[(48, "40000009")]);
    assert_eq!(summary(&answer), "NodeToNodeGetResp(NeighborsInfo) entry 1→Switch LID 9");
}
