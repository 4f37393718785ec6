//! What soft-RoCE cannot give. The ports here are made up, so that sysfs has nothing on them.

use mad_codec::ib::sa::PathRecord;
use mad_codec::link::Grh;
use mad_codec::{Gid, Layout, MadHeader, MgmtClass};
use mad_dissect::link::Address;
use mad_dissect::link::build::Framing;
use mad_dissect::probed::Port;

use super::super::ports::{Fabric, Local};
use super::super::probes::Peer;
use super::*;

const HANDLE: u64 = 0x1000;
const THREAD: Thread = (7, None);
const TO_LID_9: Destination = Destination { lids: [(9, 1), (0x12_3456, 2)], sl: 3, gid: None };
const OUT: Way = Way::Out { handle: HANDLE, gid: None, peer: None };

fn mad(bytes: Vec<u8>, way: Way) -> Mad {
    let port = Port { device: "no such device".into(), number: 1 };
    Mad { port, qp: 1, peer_qp: 1, p_key_index: 0, len: bytes.len(), bytes, way }
}

fn query(way: Way) -> Mad {
    mad(mad_codec::Mad::get::<PathRecord>().encode().unwrap(), way)
}

fn from(lid: u32, grh: Option<[u8; Grh::LEN]>) -> Way {
    Way::In { peer: Peer { lid, sl: 0 }, path_bits: 3, grh }
}

/// The framing and the known ends, at a port with the LIDs 16 to 19.
fn travel(mad: &Mad, destination: Option<&Destination>, fabric: Fabric) -> (Framing, String) {
    let local = Local { fabric: Some(fabric), lids: Some((16, 2)), p_key: Some(0x8001) };
    let (envelope, evidence) = envelope::of(mad, destination, local);
    let end = |aspect, address: Address| match evidence.observed(aspect) {
        true => address.to_string(),
        false => "?".into(),
    };
    let source = end(mad_dissect::Aspect::Source, envelope.source);
    let destination = end(mad_dissect::Aspect::Destination, envelope.destination);
    (envelope.framing, format!("{source} > {destination}"))
}

#[test]
fn lids_come_from_the_handle_the_tracepoint_or_the_completion() {
    let ends = |mad, destination| travel(&mad, destination, Fabric::InfiniBand).1;
    assert_eq!(ends(query(OUT), Some(&TO_LID_9)), "17 > 9");
    assert_eq!(ends(query(OUT), None), "? > ?");
    let traced = Way::Out { handle: HANDLE, gid: None, peer: Some(Peer { lid: 5, sl: 0 }) };
    assert_eq!(ends(query(traced), None), "? > 5");
    assert_eq!(ends(query(from(5, None)), None), "5 > 19");
    let mut directed = query(from(0xffff, None));
    assert!(MadHeader::MGMT_CLASS.write(&mut directed.bytes, &MgmtClass::SubnDirected));
    assert_eq!(ends(directed, None), "65535 > 65535");
}

#[test]
fn omni_path_takes_16b_only_for_a_long_lid() {
    let long = travel(&query(OUT), Some(&TO_LID_9), Fabric::OmniPath);
    assert_eq!(long, (Framing::Opa16b, "18 > 1193046".into()));
    assert_eq!(travel(&query(from(5, None)), None, Fabric::OmniPath).0, Framing::Opa9b);
}

#[test]
fn a_received_grh_tells_the_versions_of_roce_apart() {
    let (sgid, dgid) = ("fe80::1".parse::<Gid>().unwrap(), "fe80::2".parse().unwrap());
    let seen = |grh| travel(&query(from(0, Some(grh))), None, Fabric::Ethernet);
    let grh = |next_header| {
        let mut bytes = [0; Grh::LEN];
        Grh { ip_version: 6, next_header, sgid, dgid, ..Grh::default() }
            .encode_into(&mut bytes)
            .unwrap();
        bytes
    };
    assert_eq!(seen(grh(0x1b)), (Framing::RoceV1, "fe80::1 > fe80::2".into()));
    assert_eq!(seen(grh(17)), (Framing::RoceV2, "fe80::1 > fe80::2".into()));

    // An IPv4 header, after stale bytes that look like IPv6's.
    let mut stale = grh(17);
    let ipv4 = hex::decode("45000134000040004011b5b5c0000201c0000202").unwrap();
    stale[20..].copy_from_slice(&ipv4);
    assert_eq!(seen(stale), (Framing::RoceV2, "192.0.2.1 > 192.0.2.2".into()));
}

#[test]
fn a_handle_is_trusted_only_while_no_event_is_missing() {
    let destination = |events: Vec<Event>| {
        let mut framer = Framer::default();
        for (time, event) in (0..).zip(events) {
            framer.frame(event, time, Timestamp(0));
        }
        let frame = framer.frame(Event::Mad(THREAD, query(OUT)), 100, Timestamp(0)).unwrap();
        link::parse(&frame).destination
    };
    let (call, made) =
        (|| Event::AddressCall(THREAD, TO_LID_9), || Event::AddressReturn(THREAD, HANDLE));
    let loss = |until| Event::Loss { count: 1, until };
    assert_eq!(destination(vec![call(), made()]), Some(Address::Lid(9)));
    assert_eq!(destination(vec![loss(1), call(), made()]), Some(Address::Lid(9)));
    assert_eq!(destination(vec![call(), made(), made()]), None);
    assert_eq!(destination(vec![call(), made(), loss(0)]), None);
    assert_eq!(destination(vec![loss(50), call(), made()]), None);
}

#[test]
fn a_mad_ends_at_its_length_and_is_cut_where_the_probe_stopped() {
    let seen = |fetched, len| {
        let mut bytes = vec![0xee; fetched];
        bytes[0] = MadHeader::OPA_VERSION;
        let event = Event::Mad(THREAD, Mad { len, ..mad(bytes, from(5, None)) });
        let mut framer = Framer::default();
        let frame = framer.frame(event, 0, Timestamp(0)).unwrap();
        let link = link::parse(&frame);
        let given = link.mad(frame.data).unwrap().len();
        (given, link.mad_len(), frame.data.len() < frame.original_len as usize)
    };
    assert_eq!(seen(2048, 2048), (2048, 2048, false));
    assert_eq!(seen(2048, 64), (64, 64, false));
    assert_eq!(seen(256, 2048), (256, 2048, true));
}
