//! Every capture of the corpus, before and after. What is sensitive is judged here by a field's
//! name, since the scrubber goes by its type.

use super::{each_frame, mads_of, scrubbed_by, scrubber};
use crate::SCHEMA;
use crate::support::{captures, command, for_each_frame, maddump_with_input, run};
use mad_dissect::link::{self, Content};
use mad_dissect::output::Writer;
use mad_dissect::scrub::Scrubber;
use regex::Regex;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::LazyLock;

struct Case {
    name: String,
    /// Only the frames with a MAD, so that the numbers agree.
    before: Vec<u8>,
    after: Vec<u8>,
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let case = |path: std::path::PathBuf| {
        let mut writer = Writer::new(Vec::new());
        for_each_frame(&path, |frame| {
            if link::parse(&frame).content == Content::Mad {
                writer.write(&frame).unwrap();
            }
        });
        let after = scrubbed_by(scrubber(), &std::fs::read(&path).unwrap());
        Case { name: path.display().to_string(), before: writer.finish().unwrap(), after }
    };
    captures().into_iter().map(case).filter(|case| !mads_of(&case.before).is_empty()).collect()
});

fn json_of(arguments: &[&str], capture: &[u8]) -> Vec<Value> {
    let run = maddump_with_input([arguments, &["-T", "json", "-"]].concat(), capture);
    run.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Marks a frame whose data is an earlier MAD's, in which any eight bytes may pass for a GUID.
const SMP_GET: &str = " SubnGet";

/// A kind of value, and its bytes.
type Secret = (&'static str, Vec<u8>);

/// The sensitive values of a capture, by frame and path.
fn secrets(capture: &[u8]) -> BTreeMap<String, Secret> {
    fn collect(place: String, name: &str, value: &Value, found: &mut BTreeMap<String, Secret>) {
        match value {
            Value::Object(fields) => (fields.iter())
                .filter(|(name, _)| !["txn", "reassembly", "problems"].contains(&name.as_str()))
                .for_each(|(name, value)| collect(format!("{place}.{name}"), name, value, found)),
            Value::Array(entries) => (0..)
                .zip(entries)
                .for_each(|(at, value)| collect(format!("{place}[{at}]"), name, value, found)),
            Value::String(text) => found.extend(secret(name, text).map(|it| (place, it))),
            _ => {}
        }
    }
    let mut found = BTreeMap::new();
    for (number, frame) in (1..).zip(json_of(&[], capture)) {
        let is_get = frame["mad"]["method"] == 1 && frame["smp"].is_object();
        collect(format!("{number}{}", if is_get { SMP_GET } else { "" }), "", &frame, &mut found);
    }
    found
}

fn secret(name: &str, text: &str) -> Option<Secret> {
    static NAMES: LazyLock<[(&str, Regex); 6]> = LazyLock::new(|| {
        [
            ("key", "_key$"),
            ("guid", "guids?$"),
            ("address", "gids?$|_ip$|_address$|^src$|^dst$"),
            ("name", "_name$|description$|^host$|^serial_number$|^id_string$"),
            ("private", "^private_data$|^additional_info$"),
            ("stale", "^padding$|^trailing$|^reserved|_bytes$"),
        ]
        .map(|(kind, names)| (kind, Regex::new(names).unwrap()))
    });
    let kind = NAMES.iter().find(|(_, names)| names.is_match(name))?.0;
    let (kind, bytes) = match (kind, text.parse().map(|ip: IpAddr| ip.to_canonical())) {
        ("name", _) => (kind, text.into()),
        ("address", Ok(IpAddr::V4(ip))) => (kind, ip.octets().into()),
        ("address", Ok(IpAddr::V6(ip))) => match ip.segments() {
            [0, 0, 0, 0, 0, 0, 0, 1] | [0xff12, 0x401b, _, 0, 0, 0, 0xffff, 0xffff] => return None,
            [0xff00..=0xffff, _, _, 0, 0, 0, 0, ..=0xff] => return None,
            [0xff00..=0xffff, ..] => ("group", ip.octets().into()),
            _ => ("guid", ip.octets()[8..].into()),
        },
        _ => (kind, hex::decode(text.trim_start_matches("0x").replace(':', "")).ok()?),
    };
    let is_plain = [0, 0xff].iter().any(|plain| bytes.iter().all(|byte| byte == plain));
    (!is_plain && bytes != [127, 0, 0, 1]).then_some((kind, bytes))
}

/// Returns how many values it looked for. One that is nearly all zeros also occurs by chance.
fn assert_gone(name: &str, secrets: &BTreeMap<String, Secret>, capture: &[u8]) -> usize {
    let is_telling = |bytes: &&Vec<u8>| bytes.iter().filter(|&&byte| byte != 0).count() >= 4;
    let meant =
        secrets.iter().filter(|(place, _)| !place.contains(SMP_GET) || place.contains(".smp."));
    // Stale bytes often repeat fields that are harmless, and stay where they belong.
    let meant = meant.filter(|(_, (kind, _))| *kind != "stale");
    let values: BTreeSet<_> = meant.map(|(_, (_, bytes))| bytes).filter(is_telling).collect();
    for value in &values {
        assert_eq!(memchr::memmem::find(capture, value), None, "{name}: {}", hex::encode(value));
    }
    values.len()
}

#[test]
fn no_value_survives_and_each_has_one_stand_in_of_its_own() {
    let (mut sought, mut paired) = (0, 0);
    for Case { name, before, after } in &*CASES {
        let (old, new) = (secrets(before), secrets(after));
        sought += assert_gone(name, &old, after);
        // The simulator's GUIDs are mostly zeros, and their stand-ins are not.
        sought += assert_gone(
            name,
            &new,
            &scrubbed_by(Scrubber::with_secret(SCHEMA.registry(), [2; 16]), after),
        );

        let originals: BTreeSet<_> = old.values().collect();
        let (mut forth, mut back) = (BTreeMap::new(), BTreeMap::new());
        for (place, stand_in) in &new {
            assert!(
                !matches!(stand_in.0, "private" | "stale") && !originals.contains(stand_in),
                "{name}: {place}"
            );
            let original = old.get(place).unwrap_or_else(|| panic!("{name}: {place} is new"));
            assert_eq!(*forth.entry(original).or_insert(stand_in), stand_in, "{name}: {place}");
            assert_eq!(*back.entry(stand_in).or_insert(original), original, "{name}: {place}");
        }
        paired += forth.len();
    }
    assert!(sought > 500 && paired > 500, "{sought} {paired}");
}

/// Checks that `essence` is the same before and after, and returns how much of it there was.
fn assert_same(essence: impl Fn(&[u8]) -> Vec<Value>) -> usize {
    let compare = |Case { name, before, after }: &Case| {
        let expected = essence(before);
        assert_eq!(essence(after), expected, "{name}");
        expected.len()
    };
    CASES.iter().map(compare).sum()
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[test]
fn report_finds_the_same() {
    let findings = assert_same(|capture| {
        let report = &json_of(&["report"], capture)[0];
        let essence = |it: &Value| json!([it["kind"], it["severity"], it["count"], it["frames"]]);
        let mut findings: Vec<_> = entries(&report["findings"]).map(essence).collect();
        findings.sort_by_key(Value::to_string);
        findings
    });
    assert!(findings > 20);
}

#[test]
fn check_finds_the_same_and_each_crc_keeps_its_verdict() {
    assert_same(|capture| {
        let essence = |it: &Value| json!([it["frame"], it["severity"], it["rule"]]);
        json_of(&["check"], capture).iter().map(essence).collect()
    });
    let frames = assert_same(|capture| {
        let mut verdicts = Vec::new();
        each_frame(capture, |frame| {
            let link = link::parse(&frame);
            let crcs = [link.icrc(frame.data), link.vcrc(frame.data)];
            let verdict =
                |crc: link::Crc| (crc.found != crc.computed && crc.found != 0, crc.found == 0);
            verdicts.push(json!([frame.time.0, link.mad_len(), crcs.map(|crc| crc.map(verdict))]));
        });
        verdicts
    });
    assert!(frames > 1000);
}

#[test]
fn the_topology_has_the_same_shape() {
    // Each GUID and name becomes its place in the order of first appearance.
    let identity = Regex::new(r#""(0x[0-9a-f]{16})"|"name":"[^"]+""#).unwrap();
    assert_same(|capture| {
        let mut seen = BTreeMap::new();
        let text = json_of(&["topology"], capture)[0].to_string();
        let shape = identity.replace_all(&text, |found: &regex::Captures| {
            let next = seen.len();
            seen.entry(found[0].to_owned()).or_insert(next).to_string()
        });
        vec![shape.into()]
    });
}

#[test]
#[ignore = "needs tshark"]
fn tshark_reads_the_same_frames_and_finds_no_wrong_checksum() {
    let fields =
        "frame.protocols infiniband.mad.transactionid ip.checksum.status udp.checksum.status";
    let read = |capture: &[u8]| {
        let mut tshark = command("tshark");
        tshark
            .args("-r - -o ip.check_checksum:TRUE -o udp.check_checksum:TRUE -T fields".split(' '));
        run(tshark.args(fields.split(' ').flat_map(|field| ["-e", field])), capture).ok()
    };
    let mut good_checksums = 0;
    for Case { name, before, after } in &*CASES {
        let (before, after) = (read(before), read(after));
        assert_eq!(before.lines().count(), after.lines().count(), "{name}");
        for (old, new) in before.lines().zip(after.lines()) {
            let [old, new] = [old, new].map(|line| line.split('\t').collect::<Vec<_>>());
            assert!(old[..2] == new[..2] && !new[2..].contains(&"0"), "{name}: {old:?} {new:?}");
            good_checksums += new[2..].iter().filter(|&&status| status == "1").count();
        }
    }
    assert!(good_checksums > 20, "{good_checksums}");
}
