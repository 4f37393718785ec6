//! The codec's RMPP sender and receiver, each in the place of the Linux kernel in its captures.

use std::fs;
use std::time::Duration;

use mad_codec::rmpp::{self, Failure, Receiver, Sender};
use mad_codec::{MadView, RmppStatus, RmppType};
use mad_dissect::link;
use serde_json::Value;

use crate::support::{corpus, for_each_frame};

/// The MADs of a kernel capture, with their times from its start.
pub fn packets(name: &str) -> Vec<(Duration, Vec<u8>)> {
    let (mut packets, mut start) = (Vec::new(), None);
    for_each_frame(&corpus(&format!("kernel/rmpp-{name}.pcap")), |frame| {
        let time = Duration::from_nanos(frame.time.0.abs_diff(*start.get_or_insert(frame.time.0)));
        packets.push((time, link::parse(&frame).mad(frame.data).unwrap().to_vec()));
    });
    packets
}

/// The payload of this size that the programs sent in a vendor class.
pub fn vendor_payload(len: usize) -> Vec<u8> {
    (0..len).map(|at| ((at + len) % 251) as u8).collect()
}

fn is_type(packet: &[u8], r#type: RmppType) -> bool {
    MadView::lenient(packet).rmpp().is_some_and(|header| header.r#type == r#type)
}

fn is_first(packet: &[u8]) -> bool {
    is_type(packet, RmppType::Data) && MadView::lenient(packet).rmpp().unwrap().first
}

/// The messages that programs gave the kernel to split, as their log has them.
fn logged_messages(name: &str) -> Vec<Vec<u8>> {
    let log = fs::read_to_string(corpus(&format!("kernel/rmpp-{name}.jsonl"))).unwrap();
    let events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let sends = events.filter(|event| event["event"] == "send").filter_map(|event| {
        let headers = hex::decode(event["header"].as_str().unwrap()).unwrap();
        let payload = vendor_payload(event["payload_len"].as_u64().unwrap() as usize);
        let is_message = is_type(&headers, RmppType::Data);
        is_message.then(|| [headers, payload].concat())
    });
    sends.collect()
}

/// The packets of the transfer that `first` starts: those with its TID and either form of its method.
fn transfer_of<'a>(
    first: &'a [u8],
    packets: &'a [(Duration, Vec<u8>)],
) -> impl Iterator<Item = (Duration, &'a [u8], bool)> {
    let own = MadView::lenient(first);
    packets.iter().filter_map(move |(time, packet)| {
        let mad = MadView::lenient(packet);
        let is_senders = mad.method() == own.method();
        let is_related =
            mad.tid() == own.tid() && (is_senders || mad.method() == own.method().flipped());
        (is_related && mad.rmpp().is_some()).then_some((*time, &packet[..], is_senders))
    })
}

fn first_segments(packets: &[(Duration, Vec<u8>)]) -> Vec<&[u8]> {
    let mut firsts: Vec<_> =
        packets.iter().map(|(_, packet)| &packet[..]).filter(|it| is_first(it)).collect();
    firsts.dedup();
    firsts
}

/// Gives a sender the captured answers at their times, and requires each packet that the kernel sent.
fn send_like_the_kernel(capture: &str, log: &str) -> Vec<Sender> {
    let (packets, messages) = (packets(capture), logged_messages(log));
    let firsts = first_segments(&packets);
    assert_eq!(firsts.len(), messages.len());
    let senders = firsts.into_iter().zip(messages).map(|(first, mut message)| {
        // The kernel fills in the upper half of the TID.
        message[8..12].copy_from_slice(&first[8..12]);
        let mut sender = Sender::new(message).unwrap();
        let mut is_overtaken = false;
        for (now, packet, is_senders) in transfer_of(first, &packets) {
            if !is_senders {
                assert!(sender.handle(packet));
                is_overtaken = sender.outcome() == Some(Ok(()));
            } else if !(is_overtaken && is_type(packet, RmppType::Data)) {
                assert_eq!(sender.transmit(now).as_deref(), Some(packet), "{capture} at {now:?}");
            }
        }
        sender
    });
    senders.collect()
}

/// Gives a receiver the captured segments, and requires the kernel's answers and no others.
fn receive_like_the_kernel(capture: &str) -> Vec<Receiver> {
    let packets = packets(capture);
    let receivers = first_segments(&packets).into_iter().map(|first| {
        let (mut receiver, mut ours, mut kernels) = (Receiver::new(), Vec::new(), Vec::new());
        for (now, packet, is_senders) in transfer_of(first, &packets) {
            if is_senders {
                receiver.handle(packet);
            } else {
                kernels.push(packet.to_vec());
            }
            ours.extend(receiver.transmit(now));
        }
        assert_eq!(ours, kernels, "{capture}");
        receiver
    });
    receivers.collect()
}

const WHOLE_TRANSFERS: [&str; 4] =
    ["vendor-sizes", "vendor-100000", "vendor-getresp", "vendor-double-sided"];

#[test]
fn the_sender_sends_what_the_kernel_did() {
    let lossy = [("user-window3", "user-window3"), ("loss-data-at-sender", "loss-data")];
    for (capture, log) in WHOLE_TRANSFERS.map(|name| (name, name)).into_iter().chain(lossy) {
        for mut sender in send_like_the_kernel(capture, log) {
            assert_eq!((sender.outcome(), sender.transmit(Duration::MAX)), (Some(Ok(())), None));
        }
    }
}

#[test]
fn the_sender_gives_up_where_the_kernel_did() {
    use RmppStatus::*;
    let failures = |capture, log| -> Vec<_> {
        let senders = send_like_the_kernel(capture, log);
        senders.iter().map(|sender| sender.outcome().unwrap().unwrap_err()).collect()
    };
    let local = [WindowTooSmall, SegmentTooBig, BadStatus, UnsupportedVersion, BadType];
    let peer = [ResourcesExhausted, Unspecified];
    let expected = [&local.map(Failure::Local)[..], &peer.map(Failure::Peer)].concat();
    assert_eq!(failures("abort-badack", "abort-badack"), expected);
    assert_eq!(failures("abort-t2l-at-sender", "abort-t2l"), [Failure::Peer(TotalTimeTooLong)]);

    let mut unanswered = send_like_the_kernel("noack", "noack").remove(0);
    let abort = unanswered.transmit(unanswered.deadline().unwrap()).unwrap();
    assert_eq!(MadView::lenient(&abort).rmpp().unwrap().status, TooManyRetries);
}

#[test]
fn the_receiver_answers_as_the_kernel_did() {
    let lossy = ("loss-data-at-receiver", "loss-data");
    for (capture, log) in WHOLE_TRANSFERS.map(|name| (name, name)).into_iter().chain([lossy]) {
        let data = |message: &[u8]| MadView::lenient(message).data().to_vec();
        let receivers = receive_like_the_kernel(capture);
        let received: Vec<_> = receivers.iter().map(|it| data(it.message().unwrap())).collect();
        let sent: Vec<_> = logged_messages(log).iter().map(|message| data(message)).collect();
        assert_eq!(received, sent);
    }
    let timed_out = receive_like_the_kernel("abort-t2l-at-receiver").remove(0);
    assert_eq!(timed_out.outcome(), Some(Err(Failure::Local(RmppStatus::TotalTimeTooLong))));
}

#[test]
fn sa_tables_are_joined_and_split_as_the_kernel_did() {
    let receivers = receive_like_the_kernel("sa-gettable");
    let tables: Vec<_> = receivers.into_iter().filter_map(Receiver::into_message).collect();
    let records: Vec<_> =
        tables.iter().map(|table| MadView::lenient(table).data().len() / 64).collect();
    assert_eq!(records, [0, 1, 3, 4, 25, 300]);

    let ours: Vec<_> = tables.iter().flat_map(|table| rmpp::segments(table).unwrap()).collect();
    let kernels = packets("sa-gettable").into_iter().map(|(_, packet)| packet);
    assert_eq!(ours, kernels.filter(|packet| is_type(packet, RmppType::Data)).collect::<Vec<_>>());
}
