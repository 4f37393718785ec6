//! The link stage: each framing, damage, the CRCs and building frames.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use mad_codec::layout::{Layout, View};
use mad_codec::link::{Opa9b, Opa9bBth, Opa16b, Opa16bBth, OpaPbc, OpaRhf, Opcode};
use mad_dissect::link::build::{self, Envelope, Framing, GlobalRoute};
use mad_dissect::link::{self, Address, Content, Link};
use mad_dissect::output::Writer;
use mad_dissect::{Frame, LinkType, Timestamp};
use proptest::prelude::*;

use crate::support::{corpus, for_each_frame};

fn frames(path: &Path) -> Vec<(LinkType, Vec<u8>)> {
    let mut frames = Vec::new();
    for_each_frame(path, |frame| frames.push((frame.link_type, frame.data.to_vec())));
    frames
}

fn first(name: &str) -> Vec<u8> {
    frames(&corpus(name)).swap_remove(0).1
}

fn parse(link_type: LinkType, data: &[u8]) -> Link {
    link::parse(&Frame {
        number: 1,
        time: Timestamp(0),
        link_type,
        original_len: data.len() as u32,
        data,
        evidence: Default::default(),
    })
}

fn unhex(text: &str) -> Vec<u8> {
    hex::decode(text.replace(' ', "")).unwrap()
}

fn layers(link: &Link, data: &[u8]) -> String {
    link.layers(data).map(|view| view.table().name).collect::<Vec<_>>().join(" ")
}

fn icrc_holds(link: &Link, data: &[u8]) -> Option<bool> {
    link.icrc(data).map(|crc| crc.found == crc.computed)
}

fn vcrc_holds(link: &Link, data: &[u8]) -> Option<bool> {
    link.vcrc(data).map(|crc| crc.found == crc.computed)
}

#[test]
fn real_captures_have_tsharks_counts_and_valid_crcs() {
    for (name, mads, others) in [
        ("opensm/sweep.pcap", 626, 0),
        ("kernel/cm-rping-v4.pcap", 5, 12),
        ("kernel/cm-rping-v6.pcap", 5, 12),
        ("kernel/cm-rping-vlan.pcap", 5, 12),
        ("kernel/cm-rping-any-sll2.pcap", 10, 24),
        ("kernel/cm-sidr-v4.pcap", 2, 2),
        ("kernel/rmpp-sa-gettable.pcap", 125, 0),
    ] {
        let mut counts = (0, 0);
        for (link_type, data) in frames(&corpus(name)) {
            let link = parse(link_type, &data);
            assert_eq!((link.damage, icrc_holds(&link, &data)), (None, Some(true)), "{name}");
            assert_eq!(
                vcrc_holds(&link, &data),
                (link_type == LinkType::ERF).then_some(true),
                "{name}"
            );
            match (link.content, link.mad(&data)) {
                (Content::Mad, Some(mad)) if mad.len() == 256 && mad[0] == 1 => counts.0 += 1,
                (Content::Data(_), None) => counts.1 += 1,
                other => panic!("{name}: {other:?}"),
            }
        }
        assert_eq!(counts, (mads, others), "{name}");
    }
}

#[test]
fn roce_v2_gives_its_addresses_and_their_places() {
    let data = first("kernel/cm-rej-nolistener-v4.pcap");
    let link = parse(LinkType::ETHERNET, &data);
    assert_eq!(
        format!("{} {}", link.source.unwrap(), link.destination.unwrap()),
        "192.0.2.1 192.0.2.2"
    );
    assert_eq!((link.source_qp, link.dest_qp, link.mad_offset()), (Some(1), Some(1), 62));
    assert_eq!(layers(&link, &data), "bth deth");
    let icrc = link.icrc(&data).unwrap();
    assert_eq!((icrc.found, icrc.range), (0xf86f_d81d, 318..322));

    let network = link.network(&data);
    assert_eq!(
        network.eth_source.map(|mac| (mac.value, mac.range)),
        Some(([2, 0, 0, 0, 0, 1], 6..12))
    );
    assert_eq!(network.ip_destination.unwrap().range, 30..34);
    assert_eq!(network.udp_dest_port.map(|port| (port.value, port.range)), Some((4791, 36..38)));
}

#[test]
fn roce_v2_under_each_link_header() {
    let frame = first("kernel/cm-rej-nolistener-v4.pcap");
    let (packet, mad) = (&frame[14..], &frame[62..318]);
    let macs = "020000000002 020000000001";
    for (link_type, header, vlan) in [
        (LinkType::RAW_IP, "".into(), None),
        (LinkType::IPV4, "".into(), None),
        (LinkType::ETHERNET, format!("{macs} 88a8 6064 8100 00c8 0800"), Some(100)),
        (LinkType::LINUX_SLL, "0000 0001 0006 0200000000010000 8100 0007 0800".into(), Some(7)),
        (LinkType::LINUX_SLL, "0000 0304 0006 0000000000000000 0800".into(), None),
        (LinkType::ERF, format!("0000000000000000 02 04 0158 0000 0146 0000 {macs} 0800"), None),
        (LinkType::ERF, "0000000000000000 16 04 0148 0000 0134".to_string(), None),
    ] {
        // The last four bytes stand for a frame check sequence or padding.
        let data = [&unhex(&header), packet, &[9; 4]].concat();
        let link = parse(link_type, &data);
        assert_eq!(
            (link.mad(&data), icrc_holds(&link, &data)),
            (Some(mad), Some(true)),
            "{header}"
        );
        assert_eq!(link.network(&data).vlan_id.map(|id| id.value), vlan);
    }
}

#[test]
fn infiniband_bare_and_with_erf_extensions_and_padding() {
    let frame = first("opensm/sweep.pcap");
    let (packet, mad) = (&frame[16..], &frame[44..300]);
    let link = parse(LinkType::INFINIBAND, packet);
    assert_eq!((link.mad(packet), link.source), (Some(mad), Some(Address::Lid(0xffff))));
    assert_eq!(link.vcrc(packet).unwrap().found, 0x83ac);

    let header = "0000000000000000 95 04 0148 0000 0120 9100000000000000 1000000000000000";
    let data = [&unhex(header), &packet[..288], &[0; 8]].concat();
    let link = parse(LinkType::ERF, &data);
    assert_eq!((link.mad(&data), layers(&link, &data).as_str()), (Some(mad), "erf lrh bth deth"));
    assert_eq!((icrc_holds(&link, &data), vcrc_holds(&link, &data)), (Some(true), None));
}

/// A GRH, BTH, DETH, four bytes and an ICRC that zlib computed with the variant fields set to ones.
const GLOBAL: &str = "6ab12345 001c 1b 07 fe800000000000000000000000000001 fe800000000000000000000000000002 \
                      64 00 ffff 40 000001 00000005 80010000 00000001 01020304 9380460c";

#[test]
fn a_grh_on_infiniband_and_roce_v1() {
    for (link_type, header, expected, source) in [
        (LinkType::INFINIBAND, "3003 0002 0013 0001", "lrh grh bth deth", "1"),
        (LinkType::ETHERNET, "020000000002 020000000001 8915", "grh bth deth", "fe80::1"),
    ] {
        let data = unhex(&format!("{header}{GLOBAL}"));
        let link = parse(link_type, &data);
        assert_eq!(
            (link.mad(&data), icrc_holds(&link, &data)),
            (Some(&[1, 2, 3, 4][..]), Some(true))
        );
        assert_eq!(
            (layers(&link, &data), link.source.unwrap().to_string()),
            (expected.into(), source.into())
        );
    }
}

#[test]
fn the_icrc_ignores_only_what_may_change_on_the_way() {
    let frame = first("opensm/sweep.pcap");
    let ignored: Vec<_> = (0..28 * 8)
        .filter(|bit| {
            let mut packet = frame[16..].to_vec();
            packet[bit / 8] ^= 0x80 >> (bit % 8);
            let link = parse(LinkType::INFINIBAND, &packet);
            assert_ne!(vcrc_holds(&link, &packet), Some(true));
            icrc_holds(&link, &packet) == Some(true)
        })
        .collect();
    assert_eq!(ignored, (0..4).chain(96..104).collect::<Vec<_>>());
}

#[test]
fn omni_path_mads_and_headers_match_the_tables() {
    let frames = frames(&corpus("omni-path/tools.pcap"));
    let table = |name| fs::read_to_string(corpus(name)).unwrap();
    let (extents, values) =
        (table("omni-path/tools.frames.tsv"), table("omni-path/tools.values.tsv"));
    let rows = |text| str::lines(text).skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let values: HashMap<_, u64> =
        rows(&values).filter_map(|row| Some(((row[0], row[1]), row[2].parse().ok()?))).collect();
    assert_eq!(frames.len(), 200);
    for ((link_type, data), row) in frames.iter().zip(rows(&extents)) {
        let link = parse(*link_type, data);
        let extent = (link.mad_offset() - 16, link.mad(data).unwrap().len(), link.damage);
        assert_eq!(extent, (row[5].parse().unwrap(), row[6].parse().unwrap(), None), "{row:?}");

        let value = |name: &'static str| values.get(&(row[0], name)).copied();
        let is_9b = row[4] == "9B";
        let lid = |short, low, high| {
            if is_9b { value(short) } else { Some(value(high)? << 20 | value(low)?) }
        };
        let source =
            lid("IB_LRH.SrcLID", "STL_16B_HDR.u2.s.SLID_19_0", "STL_16B_HDR.u3.s.SLID_23_20");
        let destination =
            lid("IB_LRH.DestLID", "STL_16B_HDR.u1.s.DLID_19_0", "STL_16B_HDR.u3.s.DLID_23_20");
        assert_eq!(
            [link.source, link.destination],
            [source, destination].map(|lid| Some(Address::Lid(lid? as u32)))
        );

        let control =
            View::at(if row[3] == "out" { OpaPbc::TABLE } else { OpaRhf::TABLE }, data, 24);
        if row[3] == "out" {
            assert_eq!(
                control.get(OpaPbc::LENGTH).map(u64::from),
                value("WFR_SnC_HDR.u.PBC.s.pbclengthdws")
            );
            assert_eq!(
                control.get(OpaPbc::INSERT_HCRC).map(u64::from),
                value("WFR_SnC_HDR.u.PBC.s.pbcinserthcrc")
            );
        } else {
            assert_eq!(
                control.get(OpaRhf::LENGTH).map(u64::from),
                value("WFR_SnC_HDR.u.RHF.s.pktlen")
            );
        }
        let layer = |index| link.layers(data).nth(index).unwrap();
        if is_9b {
            assert_eq!(layer(3).get(Opa9b::SL).map(u64::from), value("IB_LRH.l.ServiceLevel"));
            assert_eq!(layer(4).get(Opa9bBth::PSN).map(u64::from), value("IB_BTH.Psn.s.PSN"));
        } else {
            assert_eq!(layer(3).get(Opa16b::SC).map(u64::from), value("STL_16B_HDR.u1.s.SC"));
            assert_eq!(
                layer(3).get(Opa16b::P_KEY).map(|key| key.0.into()),
                value("STL_16B_HDR.Pkey")
            );
            assert_eq!(layer(3).get(Opa16b::ENTROPY).map(u64::from), value("STL_16B_HDR.Entropy"));
        }
        if row[4] == "16B-BTH" {
            assert_eq!(layer(4).get(Opa16bBth::PSN).map(u64::from), value("STL_16B_BTH.Psn.s.PSN"));
        }
    }
}

#[test]
fn what_is_not_a_mad_is_named() {
    let macs = "020000000002 020000000001";
    let ip = |rest| {
        format!("{macs} 0800 4500001c 0000 {rest} 0000 c0000201 c0000202 0035 0035 0008 0000")
    };
    for (link_type, data, expected) in [
        (1, format!("{macs} 0806"), "ARP"),
        (1, format!("{macs} 1234"), "EtherType 0x1234"),
        (1, ip("0000 4006"), "TCP"),
        (1, ip("0000 4011"), "UDP"),
        (1, ip("2000 4011"), "IP fragment"),
        (247, "0002 0002 0007 0001 11 00 ffff 00 000001 00000000".into(), "RC Acknowledge"),
        (
            247,
            "0002 0002 0008 0001 64 00 ffff 00 000048 00000000 80010000 00000049".into(),
            "UD Send Only",
        ),
        (247, "0000 0002 0007 0001".into(), "raw packet"),
        (197, "0000000000000000 19 04 0018 0000 0006 000000000000".into(), "ERF InfiniBand link"),
        (253, "0004 0338 0000 0000000000000000 0000".into(), "netlink family 0"),
        (105, "".into(), "link type 105 (IEEE802_11)"),
        (9999, "".into(), "link type 9999"),
    ] {
        let link = parse(LinkType(link_type), &unhex(&data));
        assert_eq!((link.content.to_string().as_str(), link.damage), (expected, None));
    }
    let content = parse(LinkType::NETLINK, &first("kernel/nl-dev.pcap")).content;
    assert_eq!(content, Content::Netlink { offset: 16 });
    assert_eq!(Content::Data(Opcode::from(0xc0)).to_string(), "opcode 0xc0");
}

#[test]
fn damage_keeps_the_layers_before_it() {
    let frame = first("opensm/sweep.pcap");
    for (len, expected_layers, mad_len, expected) in [
        (10, "", None, "ERF header at byte 0 is cut short: 10 of 16 bytes"),
        (30, "erf lrh", None, "BTH at byte 24 is cut by the snap length: 6 of 12 bytes"),
        (40, "erf lrh bth", Some(0), "DETH at byte 36 is cut by the snap length: 4 of 8 bytes"),
        (
            128,
            "erf lrh bth deth",
            Some(84),
            "MAD at byte 44 is cut by the snap length: 84 of 256 bytes",
        ),
    ] {
        let data = &frame[..len];
        let link = parse(LinkType::ERF, data);
        assert_eq!(
            (layers(&link, data).as_str(), link.mad(data).map(<[u8]>::len)),
            (expected_layers, mad_len)
        );
        assert_eq!((link.damage.unwrap().to_string().as_str(), link.icrc(data)), (expected, None));
    }
    let mut packet = frame[16..].to_vec();
    packet[5] = 2;
    let link = parse(LinkType::INFINIBAND, &packet);
    let expected = "LRH at byte 0 gives a length of 8 bytes, where the headers and trailer take 32";
    assert_eq!(link.damage.unwrap().to_string(), expected);
    assert_eq!(link.mad(&packet), Some(&packet[28..]));
}

fn envelopes(mad: &[u8]) -> Vec<Envelope> {
    let ip = |text: &str| Address::Ip(text.parse().unwrap());
    let gid = |text: &str| text.parse().unwrap();
    let route = GlobalRoute { hop_limit: 1, ..GlobalRoute::new(gid("fe80::1"), gid("fe80::2")) };
    let (three, four) = (Address::Lid(3), Address::Lid(4));
    [
        (Framing::InfiniBand, three, four, None),
        (Framing::InfiniBand, three, four, Some(route)),
        (Framing::RoceV1, Address::Gid(route.sgid), Address::Gid(route.dgid), None),
        (Framing::RoceV2, ip("192.0.2.1"), ip("192.0.2.2"), None),
        (Framing::RoceV2, ip("2001:db8::1"), ip("2001:db8::2"), None),
        (Framing::Opa9b, three, four, None),
        (Framing::Opa9b, three, four, Some(route)),
        (Framing::Opa16b, Address::Lid(0xab_cdef), four, None),
        (Framing::Opa16b, three, Address::Lid(0x12_3456), Some(route)),
    ]
    .into_iter()
    .enumerate()
    .map(|(index, (framing, source, destination, route))| Envelope {
        framing,
        source,
        destination,
        route,
        received: index % 2 == 0,
        ..Envelope::for_mad(mad)
    })
    .collect()
}

#[test]
fn the_natural_envelope_rebuilds_an_ibdump_frame() {
    let expected = first("opensm/sweep.pcap");
    let (mad, mut buffer) = (&expected[44..300], Vec::new());
    let frame = build::frame(&Envelope::for_mad(mad), Timestamp(0), mad, &mut buffer).unwrap();
    assert_eq!((frame.link_type, &frame.data[8..]), (LinkType::ERF, &expected[8..]));
}

#[test]
fn what_does_not_fit_a_framing_is_refused() {
    let natural = Envelope::for_mad(&[]);
    let error = |envelope, len| {
        build::frame(&envelope, Timestamp(0), &vec![0; len], &mut Vec::new())
            .unwrap_err()
            .to_string()
    };
    assert!(error(natural, 8157).contains("8157 bytes"));
    assert!(error(Envelope { source: Address::Lid(0x10000), ..natural }, 256).contains("65536"));
    assert!(error(Envelope { framing: Framing::RoceV2, ..natural }, 256).contains("RoCEv2"));
    assert!(error(Envelope { sl: 16, ..natural }, 256).contains("sl"));
    assert!(error(Envelope { source_qp: 7, dest_qp: 8, ..natural }, 256).contains("QP 7"));
}

#[test]
#[ignore = "needs tshark"]
fn wireshark_finds_the_mad_in_built_frames() {
    let mad = first("kernel/cm-rej-nolistener-v4.pcap")[62..318].to_vec();
    let (mut writer, mut buffer) = (Writer::new(Vec::new()), Vec::new());
    // Wireshark does not read 16B packets, and takes any MAD after a 9B header and a GRH for Omni-Path's.
    let mut envelopes = envelopes(&mad);
    envelopes.truncate(6);
    for envelope in &envelopes {
        writer.write(&build::frame(envelope, Timestamp(0), &mad, &mut buffer).unwrap()).unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, writer.finish().unwrap()).unwrap();
    let arguments = [
        "-oip.check_checksum:true",
        "-oudp.ignore_ipv6_zero_checksum:true",
        "-Tfields",
        "-einfiniband.cm.req",
        "-e_ws.expert",
        "-r",
    ];
    let output = Command::new("tshark").args(arguments).arg(file.path()).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "0xc88c9b02\t\n".repeat(envelopes.len()));
}

fn samples() -> Vec<(LinkType, Vec<u8>)> {
    let mad = [1; 40];
    let built = envelopes(&mad).into_iter().map(|envelope| {
        let mut buffer = Vec::new();
        (build::frame(&envelope, Timestamp(0), &mad, &mut buffer).unwrap().link_type, buffer)
    });
    built.chain([(LinkType::LINUX_SLL2, first("kernel/cm-rping-any-sll2.pcap"))]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_built_frame_gives_its_mad_back(mad in prop::collection::vec(any::<u8>(), 0..300)) {
        for envelope in envelopes(&mad) {
            let mut buffer = Vec::new();
            let frame = build::frame(&envelope, Timestamp(0), &mad, &mut buffer).unwrap();
            let link = link::parse(&frame);
            prop_assert_eq!((link.mad(frame.data), link.damage), (Some(&mad[..]), None));
            prop_assert_eq!((link.source, link.destination), (Some(envelope.source), Some(envelope.destination)));
            prop_assert_eq!((link.source_qp, link.dest_qp), (Some(envelope.source_qp), Some(envelope.dest_qp)));
            let is_omni_path = matches!(envelope.framing, Framing::Opa9b | Framing::Opa16b);
            prop_assert_eq!(icrc_holds(&link, frame.data), (!is_omni_path).then_some(true));
            prop_assert_eq!(vcrc_holds(&link, frame.data), (envelope.framing == Framing::InfiniBand).then_some(true));
        }
    }

    #[test]
    fn a_damaged_frame_is_read_within_its_bytes(
        (link_type, mut data) in prop::sample::select(samples()),
        changes in prop::collection::vec((0..100usize, any::<u8>()), 0..4),
    ) {
        for (index, byte) in changes {
            let len = data.len();
            data[index % len] = byte;
        }
        for len in 0..=data.len() {
            let data = &data[..len];
            let link = parse(link_type, data);
            prop_assert!(link.mad_offset() <= len);
            prop_assert_eq!(link.mad(data).is_some(), link.content == Content::Mad);
            prop_assert!(link.damage.is_some() || link.mad(data).is_none_or(|mad| mad.len() == link.mad_len()));
            prop_assert!(link.icrc(data).into_iter().chain(link.vcrc(data)).all(|crc| crc.range.end <= len));
            prop_assert!(link.network(data).udp_dest_port.is_none_or(|port| port.range.end <= len));
        }
    }
}
