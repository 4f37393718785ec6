//! What maddump made up is never shown as seen.

use serde_json::{Value, json};

use crate::support::{corpus, maddump, maddump_with_input, mads_in};

const CAPTURE: &str = "corpus/opensm/sweep.pcap";

/// A request and its response, as lines of hex.
fn bare_paste() -> String {
    let mads = mads_in("recorded/counters.pcap");
    let exchange = mads.iter().filter(|mad| mad[1] == 4).take(2);
    exchange.map(|mad| faster_hex::hex_string(mad) + "\n\n").collect()
}

fn run(args: &str, input: impl AsRef<[u8]>) -> String {
    maddump_with_input(args.split(' '), input).ok()
}

fn written(args: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let run = maddump_with_input(args.split(' ').chain(["-w", "-"]), input);
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    run.stdout
}

fn objects(json: &str) -> Vec<Value> {
    json.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What the options print for a paste, which must not change once it is saved.
fn shown(options: &str, paste: &str) -> String {
    let direct = run(&format!("decode {options}"), paste);
    assert_eq!(run(&format!("- {options}"), written("decode", paste)), direct);
    direct
}

#[test]
fn a_bare_paste_has_no_time_and_no_link_headers() {
    let paste = bare_paste();
    let packets = objects(&shown("-T json", &paste));
    for (packet, number) in packets.iter().zip(1..) {
        assert_eq!(packet["frame"], json!({ "number": number }));
        assert_eq!(packet["crc"], json!({"icrc_status": "computed", "vcrc_status": "computed"}));
        assert!(["erf", "lrh", "bth", "deth"].iter().all(|layer| packet.get(layer).is_none()));
    }
    assert_eq!(
        packets[1]["txn"],
        json!({"role": "response", "first_frame": 1, "request_frame": 1})
    );

    let tree = shown("-V -t ad", &paste);
    assert!(tree.contains("[#1]"), "{tree}");
    for word in ["0ns", "1970", "frame.time", "latency", "correct", "lrh", "bth", "→"] {
        assert!(!tree.contains(word), "{word} in {tree}");
    }
    let filter = "lrh||lrh.dlid==0||infiniband.bth.destqp||erf||frame.len||frame.time_relative==0\
                  ||txn.latency<1||crc.icrc||crc.icrc_status==\"correct\"";
    assert_eq!(shown(&format!("-Y {filter}"), &paste), "");
    assert!(shown("-x", &paste).lines().nth(1).unwrap().starts_with("0000  01 04 01 01"));
}

#[test]
fn the_address_that_a_log_gives_is_shown_alone() {
    let paste = format!("ibwarn: [7] umad_set_addr: umad 0x1 dlid 12 dqp 1 sl 0\n{}", bare_paste());
    let packets = objects(&shown("-T json", &paste));
    assert_eq!(
        [&packets[0]["lrh"], &packets[1]["lrh"]],
        [&json!({"dlid": 12}), &json!({"slid": 12})]
    );
    assert_eq!(
        shown("-T fields -e lrh.slid -e infiniband.lrh.dlid -e lrh.vl", &paste),
        "\t12\t\n12\t\t\n"
    );
    let tree = shown("-V", &paste);
    assert!(tree.contains("? → 12") && tree.contains("lrh.dlid: 12") && !tree.contains("lrh.vl"));
}

#[test]
fn a_paste_of_whole_frames_keeps_what_they_had() {
    let fields = "-T fields -e frame.time_epoch -e lrh.vl -e txn.latency -e crc.icrc_status";
    let expected = maddump(format!("{CAPTURE} -c 2 {fields}").split(' ')).ok();
    assert!(expected.ends_with("\tcorrect\n"), "{expected}");
    let saved = written("decode --as erf", maddump([CAPTURE, "-c", "2", "-x"]).ok());
    assert_eq!(run(&format!("- {fields}"), saved), expected);
}

#[test]
fn tcpdumps_time_of_day_gives_a_latency_but_no_date() {
    let paste = std::fs::read_to_string(corpus("pastes/tcpdump-x.txt")).unwrap();
    let fields = shown("-T fields -e frame.time_epoch -e txn.latency", &paste);
    assert_eq!(fields, "\t\n\t0.010147000\n");
    let listing = shown("-t ad", &paste);
    assert_eq!(listing.split_whitespace().nth(1), paste.split(' ').next());
}

#[test]
fn a_crc_from_encode_is_not_checked_but_damage_to_it_is_found() {
    let mut encoded = written("encode", maddump([CAPTURE, "-c", "2", "-T", "json"]).ok());
    for capture in [&encoded, &written("-", &encoded), &written("scrub -", &encoded)] {
        let totals = run("check -", capture);
        assert!(totals.contains("2 MADs and 0 CRCs; maddump itself computed 4 CRCs"), "{totals}");
    }
    // The last frame's unused bytes, before its CRCs and the end of its block.
    let index = encoded.len() - 20;
    encoded[index] ^= 1;
    assert_eq!(run("- -T fields -e crc.icrc_status", &encoded), "computed\nwrong\n");
}

#[test]
fn encode_has_a_time_only_where_it_is_given_one() {
    let json = r#"{"node_info":{}} {"frame":{"time_epoch":"5.5"},"node_info":{}} {"node_info":{}}"#;
    let times = run("- -T fields -e frame.time_epoch", written("encode", json));
    assert_eq!(times, "\n5.500000000\n\n");
}

#[test]
fn the_report_on_a_paste_has_no_times() {
    let saved = written("decode", bare_paste());
    let text = run("report -", &saved);
    assert!(!text.contains("0ns") && !text.contains("Where the time went"), "{text}");
    let report = &objects(&run("report -T json -", &saved))[0];
    assert_eq!((&report["duration"], &report["statistics"]["max"]), (&Value::Null, &Value::Null));
}
