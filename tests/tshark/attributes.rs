//! Every attribute that tshark decodes, on seeded random bytes.

use super::{Fields, canonical, maddump, names, tshark};
use mad_codec::Protocol::{self, CommMgt, Perf, Subn, SubnAdm};
use mad_codec::{Mad, MadView, Method};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

/// A field of one bit is misplaced unseen once in 2 to this power runs.
const ROUNDS: usize = 24;

/// An attribute, and the bytes of it that are not random, each with its offset.
type Case = (Protocol, u16, Vec<(usize, Vec<u8>)>);

fn cases() -> Vec<Case> {
    let random: [(_, &[u16]); 4] = [
        (Subn, &[0x11, 0x12, 0x14, 0x15, 0x18, 0x19, 0x1a, 0x1b, 0x1c, 0x20, 0x30, 0x31]),
        (SubnAdm, &[0x01, 0x03, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18, 0x20, 0x30, 0x33]),
        (SubnAdm, &[0x35, 0x36, 0x38, 0x39, 0xf3]),
        (Perf, &[0x01, 0x12, 0x1d]),
    ];
    let mut cases = Vec::new();
    for (protocol, ids) in
        random.into_iter().chain([(CommMgt, &[0x10, 0x12, 0x13, 0x14, 0x15, 0x16][..])])
    {
        cases.extend(ids.iter().map(|&id| (protocol, id, Vec::new())));
    }
    // Trap 259 is missing, because tshark takes each one for a malformed packet.
    for trap in [64u16, 65, 66, 67, 68, 69, 128, 129, 130, 131, 144, 145, 256, 257, 258] {
        cases.push((Subn, 0x02, vec![(0, vec![0x83]), (4, trap.to_be_bytes().into())]));
    }
    let text =
        |at| (at, b"a text that fills the field ".iter().copied().cycle().take(64).collect());
    cases.extend([
        (Subn, 0x10, vec![text(0)]),
        (SubnAdm, 0x11, vec![text(44)]),
        (SubnAdm, 0x31, vec![text(48)]),
        (SubnAdm, 0x3b, vec![text(16)]),
        (SubnAdm, 0x3a, vec![(15, vec![2, 3])]),
        // A TCP port, and an IP header for IPv6.
        (CommMgt, 0x10, vec![(8, vec![0, 0, 0, 0, 1, 6]), (140, vec![3, 0x60])]),
    ]);
    cases
}

/// A pcap record as ibdump writes it, with zeros for the CRCs.
fn record((protocol, id, fixed): &Case, random: &mut TestRng) -> Vec<u8> {
    let method = if *protocol == CommMgt { Method::Send } else { Method::GetResp };
    let mut mad = Mad::new(*protocol, method, *id).encode().unwrap();
    let data = MadView::lenient(&mad).data_range();
    let data = &mut mad[data];
    random.fill_bytes(data);
    fixed.iter().for_each(|(at, bytes)| data[*at..][..bytes.len()].copy_from_slice(bytes));

    let pcap = "00000000 00000000 32010000 32010000";
    let erf = "0000000000000000 15 04 0132 0000 0122";
    let link = match protocol {
        Subn => "f002 0001 0048 0002  6400ffff 00000000 00000000  00000000 00000000",
        _ => "0002 0001 0048 0002  6400ffff 00000001 00000000  80010000 00000001",
    };
    [hex::decode([pcap, erf, link].concat().replace(' ', "")).unwrap(), mad, vec![0; 6]].concat()
}

/// The values of each compared field, in each packet of tshark's PDML.
fn their_fields(pdml: &str) -> Vec<BTreeMap<&str, Vec<String>>> {
    let field = Regex::new(r#"name="infiniband\.([^"]*)".* show="([^"]*)""#).unwrap();
    let packets = pdml.split("<packet>").skip(1).map(|packet| {
        let mut fields = BTreeMap::<_, Vec<_>>::new();
        let wanted = |line: &&str| {
            let name = line.split('"').nth(1).and_then(|name| name.strip_prefix("infiniband."));
            name.is_some_and(names::is_compared)
        };
        for found in packet.lines().filter(wanted).filter_map(|line| field.captures(line)) {
            let (_, [name, value]) = found.extract();
            fields.entry(name).or_default().push(canonical(value));
        }
        fields
    });
    packets.collect()
}

/// The attribute's fields, which follow those of the headers.
fn attribute(mut fields: Fields) -> Fields {
    const HEADERS: &[&str] =
        &["frame", "erf", "lrh", "bth", "deth", "mad", "modifier", "rmpp", "smp", "sa", "txn"];
    fields.retain(|(path, _)| !HEADERS.contains(&path.split('.').next().unwrap()));
    fields
}

/// Each of the [`cases`], in [`ROUNDS`] frames.
pub fn random_capture() -> tempfile::NamedTempFile {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut file = hex::decode("d4c3b2a1020004000000000000000000ffff0000c5000000").unwrap();
    file.extend(
        cases().iter().flat_map(|case| [case; ROUNDS]).flat_map(|it| record(it, &mut random)),
    );
    let capture = tempfile::NamedTempFile::new().unwrap();
    fs::write(&capture, file).unwrap();
    capture
}

#[test]
#[ignore = "needs tshark"]
fn attributes_agree_on_random_bytes() {
    let (cases, capture) = (cases(), random_capture());
    let frames = || cases.iter().flat_map(|case| [case; ROUNDS]);
    let pdml = tshark(capture.path(), &["-Tpdml", "-Jinfiniband"]);
    let (ours, theirs) = (maddump(capture.path()), their_fields(&pdml));
    assert_eq!((ours.len(), theirs.len()), (frames().count(), frames().count()));

    let (mut compared, mut faults) = (BTreeSet::new(), BTreeMap::new());
    for (((protocol, id, _), ours), theirs) in frames().zip(ours).zip(theirs) {
        assert!(!theirs.is_empty(), "tshark shows nothing of {protocol:?} {id:#x}");
        let ours = attribute(ours);
        for (name, theirs) in theirs {
            let path = names::our_path(&ours, name);
            let values = ours.iter().filter(|(own, _)| Some(own.as_str()) == path);
            // tshark shows only 16 of the 32 multicast masks.
            let limit = if name == "multicastforwardingtable.portmask" { 16 } else { usize::MAX };
            let values: Vec<_> = values.map(|(_, value)| value.clone()).take(limit).collect();
            if values != theirs {
                faults.insert(name, format!("{name} in {id:#x} is {theirs:?}, not {values:?}"));
            }
            compared.extend(path.map(String::from));
        }
    }
    assert!(faults.is_empty(), "{}", faults.into_values().collect::<Vec<_>>().join("\n"));
    assert!(compared.len() >= 468, "only {} fields were compared", compared.len());
}
