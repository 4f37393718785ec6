//! The RMPP sender and receiver against each other, and against peers that break the rules.
//! The program's tests hold them against the Linux kernel's traffic.

use mad_codec::rmpp::{
    self, Arrival, Assembly, Failure, Receiver, SegmentError, Sender, SplitError,
};
use mad_codec::{
    Layout, Mad, MadHeader, MadView, Method, Protocol, RmppHeader, RmppStatus, RmppType,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::time::Duration;

const START: Duration = Duration::ZERO;

const PROTOCOLS: [Protocol; 5] = [
    Protocol::SubnAdm,
    Protocol::DevMgt,
    Protocol::OpenIbSysstat,
    Protocol::OpaSubnAdm,
    Protocol::OpaPerfAdm,
];

/// A message as a program writes it to the kernel: only the Active flag is set.
fn message(protocol: Protocol, method: Method, len: usize) -> Vec<u8> {
    let mut mad = Mad::new(protocol, method, 0x77).with_tid(0x1234);
    mad.rmpp = Some(RmppHeader { active: true, ..RmppHeader::default() });
    mad.data = (0..len).map(|at| (at % 251) as u8).collect();
    mad.encode().unwrap()
}

fn table(len: usize) -> Vec<u8> {
    message(Protocol::SubnAdm, Method::GetTableResp, len)
}

fn split(message: &[u8]) -> Vec<Vec<u8>> {
    rmpp::segments(message).unwrap().collect()
}

fn header(packet: &[u8]) -> RmppHeader {
    MadView::new(packet).unwrap().rmpp().unwrap()
}

fn edited(packet: &[u8], edit: impl FnOnce(&mut RmppHeader)) -> Vec<u8> {
    let (mut packet, mut header) = (packet.to_vec(), header(packet));
    edit(&mut header);
    header.encode_into(&mut packet[MadHeader::LEN..]).unwrap();
    packet
}

fn data(message: &[u8]) -> &[u8] {
    &message[MadView::lenient(message).data_offset()..]
}

fn insert(assembly: &mut Assembly, packet: &[u8]) -> Result<Arrival, SegmentError> {
    assembly.insert(&MadView::lenient(packet))
}

/// Each segment's size and PayloadLength.
fn sizes(message: &[u8]) -> Vec<(usize, u32)> {
    split(message).iter().map(|segment| (segment.len(), header(segment).payload_length)).collect()
}

#[test]
fn omni_path_segments_have_the_sizes_of_intels_manager() {
    let sizes = |len| sizes(&message(Protocol::OpaSubnAdm, Method::GetTableResp, len));
    assert_eq!(sizes(0), [(56, 20)]);
    assert_eq!(sizes(1992), [(2048, 2012)]);
    assert_eq!(sizes(4000), [(2048, 4060), (2048, 0), (2048, 36)]);
}

#[test]
fn a_padded_lone_segment_splits_into_itself() {
    let lone = split(&table(64));
    assert_eq!(split(&lone[0]), lone);
}

#[test]
fn a_pa_table_that_linux_joined_splits_into_the_segments_it_came_from() {
    let segments = split(&message(Protocol::OpaPerfAdm, Method::GetTableResp, 5000));
    let mut joined = segments[0].clone();
    joined.extend(&segments[1][40..]);
    joined.extend(&segments[2][40..36 + header(&segments[2]).payload_length as usize]);
    assert_eq!(split(&joined), segments);
}

#[test]
fn only_a_message_of_an_rmpp_class_splits() {
    let error = |bytes: &[u8]| rmpp::segments(bytes).unwrap_err();
    assert_eq!(
        error(&Mad::new(Protocol::Perf, Method::Get, 1).encode().unwrap()),
        SplitError::NoRmpp
    );
    assert_eq!(error(&table(0)[..50]).to_string(), "sa at byte 36 needs 20 bytes, and has 14");
    assert_eq!(error(&edited(&table(0), |rmpp| rmpp.r#type = RmppType::Ack)), SplitError::Control);
}

#[test]
fn an_assembly_says_what_is_missing() {
    let (segments, mut assembly) = (split(&table(2000)), Assembly::default());
    let mut missing_after = |number: usize| {
        assert_eq!(insert(&mut assembly, &segments[number - 1]), Ok(Arrival::New));
        (assembly.missing().collect::<Vec<_>>(), assembly.expected())
    };
    assert_eq!(missing_after(4), (vec![1..=3], None));
    assert_eq!(missing_after(6), (vec![1..=3, 5..=5], None));
    assert_eq!(missing_after(1), (vec![2..=3, 5..=5, 7..=10], Some(10)));
    assert_eq!(missing_after(10), (vec![2..=3, 5..=5, 7..=9], Some(10)));
}

#[test]
fn an_assembly_refuses_what_cannot_belong() {
    let (segments, mut assembly) = (split(&table(500)), Assembly::default());
    insert(&mut assembly, &segments[2]).unwrap();
    let mut insert = |packet: &[u8]| insert(&mut assembly, packet);
    let renumbered = |number| edited(&segments[1], |rmpp| rmpp.segment_number = number);
    let vendor = split(&message(Protocol::OpenIbPing, Method::Send, 500));
    assert_eq!(insert(&renumbered(0)), Err(SegmentError::NotData));
    assert_eq!(insert(&renumbered(u32::MAX)), Err(SegmentError::PastLast));
    assert_eq!(insert(&edited(&segments[1], |rmpp| rmpp.last = true)), Err(SegmentError::PastLast));
    assert_eq!(insert(&segments[1][..255]), Err(SegmentError::WrongSize));
    assert_eq!(insert(&vendor[1]), Err(SegmentError::OtherClass));
    assert_eq!(insert(&segments[2]), Ok(Arrival::Duplicate));
    assert_eq!(insert(&renumbered(3)), Ok(Arrival::Conflict));
}

/// The status with which a receiver ends after these packets.
fn refusal(mut receiver: Receiver, packets: &[&[u8]]) -> (RmppType, RmppStatus) {
    packets.iter().for_each(|packet| assert!(receiver.handle(packet)));
    let reply = header(&receiver.transmit(START).unwrap());
    assert_eq!(receiver.outcome(), Some(Err(Failure::Local(reply.status))));
    assert_eq!((receiver.message(), receiver.deadline()), (None, None));
    (reply.r#type, reply.status)
}

#[test]
fn a_receiver_aborts_a_sender_that_breaks_the_rules() {
    let segments = split(&table(300));
    let (first, last) = (&segments[0], &segments[1]);
    let aborts = |packets: &[&[u8]], status| {
        assert_eq!(refusal(Receiver::new(), packets), (RmppType::Abort, status));
    };
    aborts(&[&edited(first, |rmpp| rmpp.version = 2)], RmppStatus::UnsupportedVersion);
    aborts(&[&edited(first, |rmpp| rmpp.first = false)], RmppStatus::BadSegment);
    aborts(&[&edited(first, |rmpp| rmpp.status = 1.into())], RmppStatus::BadStatus);
    aborts(&[first, &edited(last, |rmpp| rmpp.first = true)], RmppStatus::BadSegment);
    aborts(&[first, &edited(last, |rmpp| rmpp.r#type = 9.into())], RmppStatus::BadType);
    aborts(&[first, &edited(last, |rmpp| rmpp.last = false)], RmppStatus::BadLength);
    for length in [0, 119, 221] {
        aborts(&[first, &edited(last, |rmpp| rmpp.payload_length = length)], RmppStatus::BadLength);
    }
}

#[test]
fn a_receiver_stops_at_its_limit_whether_or_not_the_length_is_claimed() {
    let segments = split(&table(500));
    let stop = (RmppType::Stop, RmppStatus::ResourcesExhausted);
    let claiming = |length| edited(&segments[0], |rmpp| rmpp.payload_length = length);
    assert_eq!(refusal(Receiver::new(), &[&claiming(u32::MAX)]), stop);
    assert_eq!(refusal(Receiver::new().with_max_len(399), &[&claiming(0), &segments[1]]), stop);

    let mut exact = Receiver::new().with_max_len(500);
    segments.iter().for_each(|segment| assert!(exact.handle(segment)));
    assert_eq!(exact.outcome(), Some(Ok(())));
}

#[test]
fn each_end_learns_that_the_other_gave_up() {
    let started = || {
        let (mut sender, mut receiver) = (Sender::new(table(500)).unwrap(), Receiver::new());
        receiver.handle(&sender.transmit(START).unwrap());
        (sender, receiver)
    };
    let (mut sender, mut receiver) = started();
    sender.abort(RmppStatus::Unspecified);
    assert!(receiver.handle(&sender.transmit(START).unwrap()));
    assert_eq!(receiver.outcome(), Some(Err(Failure::Peer(RmppStatus::Unspecified))));
    assert_eq!(receiver.transmit(START), None);

    let (mut sender, mut receiver) = started();
    receiver.abort(RmppStatus::ResourcesExhausted);
    assert!(sender.handle(&receiver.transmit(START).unwrap()));
    assert_eq!(sender.outcome(), Some(Err(Failure::Peer(RmppStatus::ResourcesExhausted))));
    assert_eq!(sender.transmit(START), None);
}

#[test]
fn packets_of_other_transfers_are_left_alone() {
    let other = Mad::decode(&table(500)).unwrap().with_tid(0x9999).encode().unwrap();
    let (mut sender, mut receiver) = (Sender::new(other).unwrap(), Receiver::new());
    let segments = split(&table(500));
    assert!(!receiver.handle(&segments[1]), "a transfer starts at its first segment");
    assert!(receiver.handle(&segments[0]));
    assert!(!receiver.handle(&sender.transmit(START).unwrap()));
    assert!(!sender.handle(&receiver.transmit(START).unwrap()));
    assert_eq!(sender.transmit(START), None);
}

#[test]
fn a_response_stands_for_the_final_ack() {
    let mut sender = Sender::new(message(Protocol::SubnAdm, Method::GetMulti, 10)).unwrap();
    sender.transmit(START).unwrap();
    assert!(!sender.handle(&split(&message(Protocol::SubnAdm, Method::GetMultiResp, 10))[0]));
    assert_eq!((sender.outcome(), sender.deadline()), (Some(Ok(())), None));
}

#[test]
fn a_window_that_stays_shut_is_probed() {
    let (mut sender, mut receiver) = (Sender::new(table(500)).unwrap(), Receiver::new());
    let first = sender.transmit(START).unwrap();
    receiver.handle(&first);
    sender.handle(&edited(&receiver.transmit(START).unwrap(), |ack| ack.payload_length = 1));
    assert_eq!(sender.transmit(START), None);
    assert_eq!(sender.transmit(sender.deadline().unwrap()), Some(first));
}

/// The delay in milliseconds of each copy of a packet that arrives: none for a loss.
type Fate = Vec<u64>;

/// Runs both ends over a network that treats the first packets as `fates` say, and the rest well.
fn exchange(sender: &mut Sender, receiver: &mut Receiver, fates: Vec<Fate>) {
    let (mut fates, mut now, mut in_flight) = (fates.into_iter(), START, Vec::new());
    loop {
        let segments = std::iter::from_fn(|| sender.transmit(now)).map(|packet| (true, packet));
        let replies = std::iter::from_fn(|| receiver.transmit(now)).map(|packet| (false, packet));
        for (forward, packet) in segments.chain(replies) {
            for delay in fates.next().unwrap_or(vec![1]) {
                in_flight.push((now + Duration::from_millis(delay), forward, packet.clone()));
            }
        }
        let arrivals = in_flight.iter().map(|(time, ..)| *time);
        let Some(next) = arrivals.chain(sender.deadline()).chain(receiver.deadline()).min() else {
            return;
        };
        now = next;
        for (_, forward, packet) in in_flight.extract_if(.., |(time, ..)| *time <= now) {
            _ = if forward { receiver.handle(&packet) } else { sender.handle(&packet) };
        }
    }
}

fn messages() -> impl Strategy<Value = Vec<u8>> {
    let methods = prop::sample::select(&[Method::Send, Method::Set, Method::GetResp][..]);
    let lengths = prop_oneof![0..6000_usize, (0..4_usize).prop_map(|n| n * 1992), Just(400)];
    (prop::sample::select(&PROTOCOLS[..]), methods, lengths)
        .prop_map(|(protocol, method, len)| message(protocol, method, len))
}

fn fates() -> impl Strategy<Value = Vec<Fate>> {
    let delay = prop_oneof![4 => 0..20_u64, 1 => 0..5000_u64];
    prop::collection::vec(prop::collection::vec(delay, 0..3), 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_patient_sender_gets_through_loss_duplication_and_reordering(
        message in messages(), window in 1..9_u32, fates in fates(),
    ) {
        let mut sender = Sender::new(&*message).unwrap().with_retries(u32::MAX);
        let mut receiver = Receiver::new().with_window(window).with_timeout(Duration::MAX);
        exchange(&mut sender, &mut receiver, fates);
        prop_assert_eq!(sender.outcome(), Some(Ok(())));
        let received = receiver.into_message().unwrap();
        prop_assert_eq!(MadView::lenient(&received).data(), data(&message));
        prop_assert_eq!(split(&received), split(&message));
    }

    #[test]
    fn an_impatient_sender_ends_and_claims_no_false_success(
        message in messages(), window in 1..9_u32, fates in fates(),
    ) {
        let mut sender = Sender::new(&*message).unwrap().with_retries(1);
        let mut receiver = Receiver::new().with_window(window).with_timeout(Duration::from_secs(5));
        exchange(&mut sender, &mut receiver, fates);
        match receiver.message() {
            Some(received) => prop_assert_eq!(data(received), data(&message)),
            None => prop_assert!(matches!(sender.outcome(), Some(Err(_)))),
        }
        prop_assert!(sender.outcome().is_some());
    }
}
