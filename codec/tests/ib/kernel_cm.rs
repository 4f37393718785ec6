//! Linux's connection messages, against what the programs at both ends were told.

use crate::fields::Fields;
use crate::recorded;
use mad_codec::MadView;
use mad_codec::ib::cm::*;
use mad_codec::ib::common::PortSpace;

/// Ethernet, IPv4, UDP, BTH and DETH.
const MAD_OFFSET: usize = 14 + 20 + 8 + 12 + 8;

fn message(capture: &str, name: &str) -> Vec<u8> {
    let mut mads = recorded::mads(&format!("kernel/{capture}.pcap"), MAD_OFFSET).into_iter();
    let named =
        |mad: &Vec<u8>| MadView::lenient(mad).definition().is_some_and(|it| it.name == name);
    mads.find(named).unwrap_or_else(|| panic!("no {name} in {capture}"))
}

fn decoded<L: mad_codec::Layout>(capture: &str, name: &str) -> L {
    MadView::new(&message(capture, name)).unwrap().attribute().unwrap()
}

/// One line of a log, whose JSON is flat and has no escapes.
struct Event(String);

impl Event {
    fn find(capture: &str, end: &str, event: &str) -> Self {
        let start = format!(r#"{{"end":"{end}","event":"RDMA_CM_EVENT_{event}""#);
        let log = recorded::text(&format!("kernel/{capture}.jsonl"));
        Self(log.lines().find(|line| line.starts_with(&start)).expect(event).into())
    }

    fn text(&self, key: &str) -> &str {
        let (_, after) = self.0.split_once(&format!("\"{key}\":")).expect(key);
        after.split([',', '}']).next().unwrap().trim_matches('"')
    }

    fn assert_numbers(&self, ours: &Fields<'_>, pairs: &[(&str, &str)]) {
        for (key, path) in pairs {
            assert_eq!(ours.number(path).to_string(), self.text(key), "{path}");
        }
    }

    fn assert_private_data(&self, ours: &Fields<'_>) {
        let mut theirs = self.text("private").as_bytes().to_vec();
        theirs.resize(self.text("private_len").parse().unwrap(), 0);
        assert_eq!(ours.words("private_data"), hex::encode(theirs));
    }
}

/// An event has the receiver's point of view, so these two are swapped.
const BOTH_WAYS: &[(&str, &str)] = &[
    ("responder_resources", "initiator_depth"),
    ("initiator_depth", "responder_resources"),
    ("rnr_retry_count", "rnr_retry_count"),
    ("event_qpn", "local_qpn"),
];

#[test]
fn a_req_is_what_the_server_was_told() {
    for capture in ["cm-private-v4", "cm-mra", "cm-rej-consumer"] {
        let event = Event::find(capture, "server", "CONNECT_REQUEST");
        let mad = message(capture, "REQ");
        let ours = Fields::of(&mad);
        event.assert_numbers(&ours, BOTH_WAYS);
        event.assert_numbers(
            &ours,
            &[("retry_count", "retry_count"), ("dst_port", "ip_header.source_port")],
        );
        event.assert_private_data(&ours);
        assert_eq!(ours.words("service_id"), format!("TCP port {}", event.text("src_port")));
    }
}

#[test]
fn a_req_has_the_addresses_of_its_ip_packet() {
    let mad = message("cm-private-v4", "REQ");
    let ours = Fields::of(&mad);
    assert_eq!(ours.words("ip_header.source_ip"), "192.0.2.1");
    assert_eq!(ours.words("ip_header.dest_ip"), "192.0.2.2");
    assert_eq!(ours.words("primary_path.local_gid"), "::ffff:192.0.2.1");
    // Linux derives it from the two ports.
    assert_eq!(ours.number("primary_path.flow_label"), 0x2fd04);
}

#[test]
fn a_rep_is_what_the_client_was_told() {
    for capture in ["cm-private-v4", "cm-mra"] {
        let event = Event::find(capture, "client", "ESTABLISHED");
        let mad = message(capture, "REP");
        event.assert_numbers(&Fields::of(&mad), BOTH_WAYS);
        event.assert_private_data(&Fields::of(&mad));
    }
}

#[test]
fn a_rej_is_what_the_client_was_told() {
    for (capture, reason) in [
        ("cm-rej-consumer", RejectReason::ConsumerReject),
        ("cm-rej-nolistener-v4", RejectReason::InvalidServiceId),
    ] {
        let event = Event::find(capture, "client", "REJECTED");
        let mad = message(capture, "REJ");
        event.assert_numbers(&Fields::of(&mad), &[("status", "reason")]);
        event.assert_private_data(&Fields::of(&mad));
        assert_eq!(decoded::<CmRej>(capture, "REJ").reason, reason);
    }
}

#[test]
fn an_mra_answers_its_req() {
    let (req, mra): (CmReq, CmMra) = (decoded("cm-mra", "REQ"), decoded("cm-mra", "MRA"));
    assert_eq!((mra.remote_comm_id, mra.message_mraed), (req.local_comm_id, CmMessage::Req));
    assert_eq!(mra.local_comm_id, decoded::<CmRep>("cm-mra", "REP").local_comm_id);
}

#[test]
fn a_sidr_rep_answers_its_request() {
    for (capture, status) in [
        ("cm-sidr-v4", SidrStatus::Success),
        ("cm-sidr-nolistener", SidrStatus::UnsupportedServiceId),
    ] {
        let req: CmSidrReq = decoded(capture, "SIDR_REQ");
        let rep: CmSidrRep = decoded(capture, "SIDR_REP");
        assert_eq!((rep.request_id, rep.status), (req.request_id, status));
        assert_eq!(req.service_id.port().unwrap().0, PortSpace::Udp);
        assert_eq!(Fields::of(&message(capture, "SIDR_REQ")).number("ip_header.ip_version"), 4);
    }
    // RDMA_UDP_QKEY
    assert_eq!(decoded::<CmSidrRep>("cm-sidr-v4", "SIDR_REP").q_key.0, 0x0123_4567);
}
