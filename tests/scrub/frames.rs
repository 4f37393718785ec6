//! The headers around a MAD, and frames that are snapped or damaged.

use super::{DYE, each_frame, has_dye, scrubbed_by, scrubber};
use crate::support::{capture_of, corpus, maddump_with_input};
use etherparse::{IpHeaders, Ipv4Header, Ipv6RawExtHeader, PacketBuilder};
use mad_codec::ib::smp::PortInfo;
use mad_codec::link::Erf;
use mad_codec::{Key, Layout, Mad};
use mad_dissect::link::{self, Content};
use mad_dissect::{Frame, LinkType, Timestamp};

fn frame(link_type: LinkType, data: &[u8]) -> Frame<'_> {
    Frame {
        number: 1,
        time: Timestamp(0),
        link_type,
        original_len: data.len() as u32,
        data,
        evidence: Default::default(),
    }
}

fn scrubbed(frame: &Frame) -> Option<Vec<u8>> {
    let (mut scrubber, mut out) = (scrubber(), None);
    let mut keep = |frame: &Frame| {
        out = Some(frame.data.to_vec());
        Ok(())
    };
    scrubber.push(frame, &mut keep).unwrap();
    scrubber.finish(keep).unwrap();
    out
}

/// An ERF record of a PortInfo with this M_Key.
fn record(key: u8) -> Vec<u8> {
    let port = PortInfo { m_key: Key(u64::from_be_bytes([key; 8])), ..Default::default() };
    let mad = Mad::get::<PortInfo>().response().with_body(&port).unwrap();
    let mut record = Vec::new();
    each_frame(&capture_of([mad.encode().unwrap()]), |frame| record = frame.data.into());
    record
}

#[test]
fn erf_extension_headers_and_padding_go() {
    let plain = record(DYE);
    let erf = Erf::decode(&plain).unwrap();
    let erf = Erf { extension: true, record_length: erf.record_length + 22, ..erf };
    let extensions = [[DYE; 8], [0x11, DYE, DYE, DYE, DYE, DYE, DYE, DYE]].concat();
    let long = [&erf.encode().unwrap(), &extensions, &plain[Erf::LEN..], &[DYE; 6]].concat();
    let expected = scrubbed(&frame(LinkType::ERF, &plain)).unwrap();
    assert_eq!(scrubbed(&frame(LinkType::ERF, &long)), Some(expected));
}

#[test]
fn a_wrong_crc_stays_wrong_and_tells_nothing() {
    let with_crcs = |byte: u8| {
        let mut record = record(DYE);
        record.iter_mut().rev().take(6).for_each(|crc| *crc = byte);
        scrubbed(&frame(LinkType::ERF, &record)).unwrap()
    };
    let wrong = with_crcs(0x11);
    assert_eq!(wrong, with_crcs(0x22));
    let link = link::parse(&frame(LinkType::ERF, &wrong));
    for crc in [link.icrc(&wrong).unwrap(), link.vcrc(&wrong).unwrap()] {
        assert!(crc.found != crc.computed && crc.found != 0);
    }
    assert!(with_crcs(0).ends_with(&[0; 6]));
}

#[test]
fn a_key_that_is_cut_anywhere_goes() {
    let record = record(DYE);
    let whole = scrubbed(&frame(LinkType::ERF, &record)).unwrap();
    let mut kept = 0;
    for len in 0..record.len() {
        let snapped = Frame { data: &record[..len], ..frame(LinkType::ERF, &record) };
        let Some(bytes) = scrubbed(&snapped) else { continue };
        assert!(bytes.iter().zip(&whole).all(|(&byte, &whole)| byte == whole || byte == 0));
        assert_eq!(bytes.len(), len);
        kept += 1;
    }
    assert!(kept > 256);
}

#[test]
fn a_frame_with_any_byte_damaged_is_still_read_as_it_was() {
    let capture = std::fs::read(corpus("synthetic/framings.pcapng")).unwrap();
    each_frame(&capture, |original| {
        let changes =
            (0..original.data.len().min(110)).flat_map(|at| [(at, 0), (at, 0x46), (at, 0xff)]);
        for (at, byte) in changes {
            let mut data = original.data.to_vec();
            data[at] = byte;
            let damaged = Frame { data: &data, ..original };
            let link = link::parse(&damaged);
            let after = scrubbed(&damaged).map(|data| {
                let link = link::parse(&Frame { data: &data, ..original });
                (link.content, link.mad_len(), link.damage.is_some())
            });
            let before = (link.content, link.mad_len(), link.damage.is_some());
            let expected = (link.content == Content::Mad).then_some(before);
            assert_eq!(after, expected, "frame {}, byte {at}", original.number);
        }
    });
}

#[test]
fn ip_options_extension_headers_and_ethernet_trailers_go_and_checksums_hold() {
    let record = record(DYE);
    let transport = &record[Erf::LEN + mad_codec::link::Lrh::LEN..record.len() - 2];
    let ipv4 = Ipv4Header {
        source: [DYE; 4],
        destination: [10, DYE, DYE, DYE],
        options: [DYE; 8].into(),
        ..Default::default()
    };
    let ipv6 = etherparse::Ipv6Header { source: [DYE; 16], ..Default::default() };
    let options = Ipv6RawExtHeader::new_raw(etherparse::IpNumber::UDP, &[DYE; 14]).ok();
    let options = etherparse::Ipv6Extensions { hop_by_hop_options: options, ..Default::default() };
    for ip in [IpHeaders::Ipv4(ipv4, Default::default()), IpHeaders::Ipv6(ipv6, options)] {
        let mut data = Vec::new();
        let builder = PacketBuilder::ethernet2([DYE; 6], [2, 0, 0, DYE, DYE, DYE]).ip(ip);
        builder.udp(49152, 4791).write(&mut data, transport).unwrap();
        data.extend([DYE; 4]);
        let after = scrubbed(&frame(LinkType::ETHERNET, &data)).unwrap();
        assert!(!has_dye(&after));
        let headers = etherparse::PacketHeaders::from_ethernet_slice(&after).unwrap();
        let (udp, payload) = (headers.transport.unwrap().udp().unwrap(), headers.payload.slice());
        let expected = match headers.net.unwrap() {
            etherparse::NetHeaders::Ipv4(ip, _) => {
                assert_eq!(ip.header_checksum, ip.calc_header_checksum());
                udp.calc_checksum_ipv4(&ip, payload)
            }
            net => udp.calc_checksum_ipv6(net.ipv6_ref().unwrap().0, payload),
        };
        assert_eq!(Ok(udp.checksum), expected);
    }
}

#[test]
fn an_address_has_one_stand_in_in_headers_gids_and_guids() {
    let json = r#"{"eth":{"src":"04:11:22:33:44:55"},"ip":{"src":"10.1.2.3","dst":"10.1.2.4"},
        "mad":{"method":"GetResp"},
        "path_record":[{"sgid":"::ffff:10.1.2.3","dgid":"fe80::611:22ff:fe33:4455"}]}"#;
    let capture = scrubbed_by(scrubber(), &maddump_with_input(["encode"], json).stdout);
    let frame = &maddump_with_input(["-T", "json", "-"], capture).json_lines()[0];
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let (ip, path) = (text(&frame["ip"]["src"]), &frame["path_record"][0]);
    assert!(ip != "10.1.2.3" && text(&path["sgid"]) == format!("::ffff:{ip}"));
    let mac = hex::decode(text(&frame["eth"]["src"]).replace(':', "")).unwrap();
    let gid: mad_codec::Gid = text(&path["dgid"]).parse().unwrap();
    assert_ne!(mac[3..], [0x33, 0x44, 0x55]);
    assert_eq!(gid.0[8..], [mac[0] ^ 2, mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]]);
}
