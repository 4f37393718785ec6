//! `-w`, `encode`, `scrub` and the hiding of keys, for packets in tunnels.

use super::*;
use mad_dissect::scrub::Scrubber;

const MIRRORED: &[u8] = include_bytes!("mirrored.pcap");

fn encoded(capture: &[u8]) -> Vec<u8> {
    let run = maddump_with_input(["encode"], maddump_with_input(["-T", "json", "-"], capture).ok());
    assert_eq!((run.status, &*run.stderr), (Some(0), ""));
    run.stdout
}

pub(super) fn scrubbed(capture: &[u8]) -> Vec<u8> {
    let run = maddump_with_input(["scrub", "-", "-w", "-"], capture);
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    run.stdout
}

#[test]
fn a_copy_keeps_its_tunnels() {
    for capture in [&wrapped(FULL_GRE, true, &rejected())[..], MIRRORED] {
        let copy = maddump_with_input(["-Y", "tunnel", "-w", "-", "-"], capture).stdout;
        assert_eq!(frames_in(&copy), frames_in(capture));
    }
}

#[test]
fn encode_builds_the_tunnels_again() {
    let mut captures: Vec<_> =
        combinations().iter().map(|(form, is_v6, frames)| wrapped(*form, *is_v6, frames)).collect();
    captures.push(capture([ERSPAN_2.wrap(&VXLAN.wrap(&rejected()[0], true), false)]));
    captures.push(MIRRORED.into());
    for capture in captures {
        // A routed packet gains an Ethernet header, and the ICRC covers IP fields that JSON lacks.
        let made_up = ["frame", "erf", "eth", "crc"];
        let again = packets(&encoded(&capture));
        assert!(again.iter().all(|packet| packet["problems"].is_null()));
        assert_eq!(without(&made_up, again), without(&made_up, packets(&capture)));
    }
}

#[test]
fn encode_says_what_is_wrong_with_a_tunnel() {
    let deep = json!(vec![json!({"kind": "gre"}); MAX_TUNNELS + 1]);
    let mistakes = [
        (json!({"session": 1}), "tunnel[0]: needs a kind"),
        (json!({"kind": "ipip"}), "tunnel[0].kind: expected one of gre"),
        (json!({"kind": "vxlan", "session": 1}), "tunnel[0].session: no such field"),
        (json!({"kind": "erspan2", "session": 1024}), "10 bits"),
        (json!({"kind": "vxlan", "dst_port": 4791}), "one of [4789, 8472]"),
        (json!({"kind": "gre", "src": "::1", "dst": "10.0.0.1"}), "different versions"),
        (json!({"kind": "ib_mirror"}), "carries only InfiniBand"),
        (deep, "over the limit"),
    ];
    for (tunnel, words) in mistakes {
        let packet = json!({"tunnel": tunnel, "ip": {}, "cm_dreq": {}}).to_string();
        let run = maddump_with_input(["encode"], packet);
        assert!(run.status != Some(0) && run.stderr.contains(words), "{}", run.stderr);
    }
}

#[test]
fn scrub_leaves_nothing_of_the_outer_addresses() {
    for (form, is_v6, frames) in combinations() {
        let frames = frames.iter().map(|inner| {
            [VXLAN.wrap(&[form.wrap(inner, is_v6), vec![DYE; 4]].concat(), !is_v6), vec![DYE; 4]]
                .concat()
        });
        let original = capture(frames);
        let mut scrubber = Scrubber::with_secret(crate::SCHEMA.registry(), [1; 16]);
        let mut after = Vec::new();
        for data in frames_in(&original) {
            let keep = |frame: &Frame| {
                after.push(frame.data.to_vec());
                Ok(())
            };
            scrubber.push(&frame(LinkType::ETHERNET, &data), keep).unwrap();
        }
        assert!(after.iter().all(|data| !data.windows(3).any(|bytes| bytes == [DYE; 3])));

        let (before, after) = (packets(&original), packets(&capture(after)));
        assert_eq!(before.len(), after.len());
        for (before, after) in before.iter().zip(&after) {
            for name in ["kind", "vlan", "session", "vni", "sequence", "mirrored_vlan"] {
                assert_eq!(before["tunnel"][1][name], after["tunnel"][1][name]);
            }
            assert_eq!(after["tunnel"][0]["eth_src"], after["tunnel"][1]["eth_src"]);
            assert_eq!((&after["txn"], &after["problems"]), (&before["txn"], &Value::Null));
            assert!(before["ip"].is_null() || before["ip"] != after["ip"]);
        }
    }
}

fn scrubbed_frame(frame: &Frame) -> Option<Vec<u8>> {
    let (mut scrubber, mut out) = (Scrubber::with_secret(crate::SCHEMA.registry(), [1; 16]), None);
    let mut keep = |frame: &Frame| {
        out = Some(frame.data.to_vec());
        Ok(())
    };
    scrubber.push(frame, &mut keep).unwrap();
    scrubber.finish(keep).unwrap();
    out
}

#[test]
fn scrub_takes_a_tunnel_behind_a_cooked_header() {
    let outer = ERSPAN_2.wrap(&rejected()[0], false);
    let cooked = [&hex::decode("0000000100060200dbdbdbdbdbdb").unwrap(), &outer[12..]].concat();
    let after = scrubbed_frame(&frame(LinkType::LINUX_SLL, &cooked)).unwrap();
    assert!(!after.windows(3).any(|bytes| bytes == [DYE; 3]));
    assert_eq!(after[14..], scrubbed_frame(&frame(LinkType::ETHERNET, &outer)).unwrap()[12..]);
}

#[test]
fn scrub_makes_the_outer_vcrc_anew() {
    let with_key = |key: u64| {
        let packet =
            json!({"tunnel": {"kind": "ib_mirror"}, "smp": {"m_key": key}, "node_info": {}});
        let mut data =
            frames_in(&maddump_with_input(["encode"], packet.to_string()).stdout).remove(0);
        let end = data.len() - 2;
        data[28..32].fill(DYE);
        let vcrc = mad_codec::link::vcrc(&data[16..end]);
        data[end..].copy_from_slice(&vcrc);
        data
    };
    let after = scrubbed_frame(&frame(LinkType::ERF, &with_key(0xdbdb_dbdb))).unwrap();
    let (covered, vcrc) = after[16..].split_last_chunk().unwrap();
    assert_eq!(*vcrc, mad_codec::link::vcrc(covered));
    assert!(!after.windows(3).any(|bytes| bytes == [DYE; 3]));
    assert_eq!(
        without(&["crc"], packets(&scrubbed(MIRRORED))),
        without(&["crc"], packets(MIRRORED))
    );
}

#[test]
fn a_tunnel_with_any_byte_damaged_or_cut_is_scrubbed_as_it_reads() {
    let ethernet = FORMS
        .map(|form| (LinkType::ETHERNET, form.wrap(&VXLAN.wrap(&rejected()[0], false), false)));
    for (link_type, data) in
        ethernet.into_iter().chain([(LinkType::ERF, frames_in(MIRRORED).remove(0))])
    {
        let changed =
            (0..180).flat_map(|at| [0, 0x46, 0xff].map(|byte| (at, byte))).map(|(at, byte)| {
                let mut data = data.clone();
                data[at] = byte;
                data
            });
        for data in changed.chain((0..data.len()).map(|len| data[..len].into())) {
            let reading = |data: &[u8]| {
                let link = link::parse(&frame(link_type, data));
                let kinds: Vec<_> = link.tunnels(data).map(|tunnel| tunnel.kind).collect();
                (link.content == Content::Mad).then_some((
                    kinds,
                    link.mad_len(),
                    link.damage.is_some(),
                ))
            };
            let after = scrubbed_frame(&frame(link_type, &data));
            assert_eq!(
                after.map(|data| reading(&data).unwrap()),
                reading(&data),
                "{}",
                hex::encode(&data)
            );
        }
    }
}

#[test]
fn an_outer_checksum_gives_no_key_away() {
    for (kind, link) in [("vxlan", "ip"), ("ib_mirror", "lrh")] {
        let hidden = |key: u64| {
            let packet = json!({"tunnel": {"kind": kind}, link: {}, "sa": {"sm_key": key}, "path_record": [{}]});
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, maddump_with_input(["encode"], packet.to_string()).stdout)
                .unwrap();
            let mut shown = Vec::new();
            for_each_frame(file.path(), |frame| {
                let (link, tracked) = (link::parse(&frame), Default::default());
                let packet = mad_dissect::fields::Packet::new(
                    crate::SCHEMA.registry(),
                    frame,
                    &link,
                    &tracked,
                );
                shown = frame.data.to_vec();
                mad_dissect::fields::hidden::in_frame(&packet)
                    .into_iter()
                    .for_each(|range| shown[range].fill(0));
            });
            shown
        };
        assert_eq!(hidden(0x1122_3344), hidden(0x5566_7789));
    }
}
