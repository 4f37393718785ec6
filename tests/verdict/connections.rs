//! Connections that are rejected, or made again and again.

use mad_codec::ib::cm::{CmDrep, CmDreq, CmRej, CmRep, CmReq, CmRtu, RejectReason};
use mad_codec::ib::common::{PortSpace, ServiceId};
use mad_codec::ib::smp::PortState;

use super::Report;
use crate::fabric::script::{self, Script};
use crate::transactions::{Capture, cm};

/// The target's ID for a connection is the sender's plus this.
const REMOTE: u32 = 1000;

fn request(capture: &mut Capture, to: u32, id: u32, port: u16) {
    let service_id = ServiceId::from_port(PortSpace::Tcp, port);
    capture.send(1, to, &cm(CmReq { local_comm_id: id, service_id, ..CmReq::default() }));
}

fn connect(capture: &mut Capture, to: u32, id: u32, port: u16) {
    request(capture, to, id, port);
    let reply = CmRep { local_comm_id: id + REMOTE, remote_comm_id: id, ..CmRep::default() };
    let ready = CmRtu { local_comm_id: id, remote_comm_id: id + REMOTE, ..CmRtu::default() };
    capture.send(to, 1, &cm(reply)).send(1, to, &cm(ready));
}

/// The target closes it.
fn disconnect(capture: &mut Capture, to: u32, id: u32) {
    let request = CmDreq { local_comm_id: id + REMOTE, remote_comm_id: id, ..CmDreq::default() };
    let reply = CmDrep { local_comm_id: id, remote_comm_id: id + REMOTE, ..CmDrep::default() };
    capture.send(to, 1, &cm(request)).send(1, to, &cm(reply));
}

/// In each round, `width` connections open and then close. `goal` gives the round's LID and port.
fn rounds(count: u32, width: u32, pause: i64, goal: fn(u32) -> (u32, u16)) -> Report {
    let mut capture = Capture::new();
    for round in 0..count {
        let (ids, (to, port)) = (round * width + 1..=(round + 1) * width, goal(round));
        ids.clone().for_each(|id| connect(&mut capture, to, id, port));
        ids.for_each(|id| disconnect(&mut capture, to, id));
        capture.wait(pause);
    }
    Report::of(capture.bytes())
}

#[test]
fn ends_that_keep_reconnecting_are_named() {
    for width in [1, 8] {
        let report = rounds(5, width, 10, |_| (2, 4420));
        assert_eq!(report.causes(), ["connection_churn"]);
        assert_eq!(report.targets("connection_churn"), ["LID 1", "LID 2"]);
        assert_eq!(report.finding("connection_churn")["count"], 4);
    }
}

#[test]
fn one_connection_churns_beside_others_that_last() {
    let mut capture = Capture::new();
    (1..=8).for_each(|id| connect(&mut capture, 2, id, 4420));
    for id in 9..15 {
        connect(&mut capture, 2, id, 4420);
        disconnect(&mut capture, 2, id);
    }
    assert_eq!(Report::of(capture.bytes()).causes(), ["connection_churn"]);
}

#[test]
fn churn_that_starts_with_a_fallen_link_is_its_effect() {
    let mut script = Script::small();
    script.sweep_to_switch();
    script.port("0,1", 2, &script::port(0, PortState::Down));
    for id in 1..=5 {
        script.ask("lid 3", cm(CmReq { local_comm_id: id, ..CmReq::default() }));
        let close = CmDreq { local_comm_id: id, remote_comm_id: id + REMOTE, ..CmDreq::default() };
        script.ask("lid 3", cm(close));
    }
    let report = Report::of(script.capture());
    assert_eq!(report.causes(), ["link_down"]);
    assert!(report.effects().contains(&"connection_churn"));
}

#[test]
fn orderly_use_is_no_churn() {
    rounds(1, 100, 0, |_| (2, 4420)).assert_healthy();
    rounds(4, 20, 1, |_| (2, 4420)).assert_healthy();
    rounds(10, 1, 600, |_| (2, 4420)).assert_healthy();
    rounds(10, 1, 1, |round| (2 + round, 4420)).assert_healthy();
    rounds(10, 1, 1, |round| (2, 5000 + round as u16)).assert_healthy();

    let mut overlapping = Capture::new();
    connect(&mut overlapping, 2, 1, 4420);
    for id in 2..20 {
        connect(&mut overlapping, 2, id, 4420);
        disconnect(&mut overlapping, 2, id - 1);
    }
    Report::of(overlapping.bytes()).assert_healthy();
}

fn titles_of_rejects(port: u16, data: &[[u8; 4]]) -> Vec<String> {
    let mut capture = Capture::new();
    for (id, data) in (1..).zip(data) {
        let mut reject =
            CmRej { remote_comm_id: id, reason: RejectReason::ConsumerReject, ..CmRej::default() };
        reject.private_data.0[..4].copy_from_slice(data);
        request(&mut capture, 2, id, port);
        capture.send(2, 1, &cm(reject));
    }
    Report::of(capture.bytes()).findings().iter().map(|it| it["title"].to_string()).collect()
}

#[test]
fn a_reject_of_nvme_has_its_status() {
    let title = Report::of_case("nvme-reject").finding("connection_rejected")["title"].to_string();
    assert!(title.contains("NVMe-oF status 6 (resource not found)"), "{title}");
    let titles = titles_of_rejects(4420, &[[0, 0, 3, 0], [0, 0, 0, 1]]);
    assert!(
        titles[0].contains("invalid queue ID") && titles[1].contains("status 256"),
        "{titles:?}"
    );
}

#[test]
fn other_private_data_is_not_read_as_nvme() {
    for (port, data) in [(7471, [0, 0, 6, 0]), (4420, *b"busy"), (4420, [0; 4])] {
        assert!(!titles_of_rejects(port, &[data])[0].contains("NVMe"));
    }
}
