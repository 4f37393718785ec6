//! A sender, a receiver and the dissector's reassembly, on a network that the input controls.

use super::SCHEMA;
use std::time::Duration;

use mad_codec::rmpp::{Receiver, Sender};
use mad_codec::{MAD_LEN, Mad, MadView, Method, Protocol};
use mad_dissect::Timestamp;
use mad_dissect::link::{self, build};
use mad_dissect::track::Seen;
use mad_dissect::track::reassembly::{Limits, Reassembler};

use super::choices::Choices;
use super::stages::assert_is_text;

/// Small enough for a short input to reach.
const LIMITS: Limits = Limits { message_len: 7000, held: 6000, unfinished: 4, over: 4 };

/// The event that puts the input's next [`FORGED_LEN`] bytes on the network as a packet's headers.
pub const FORGE: u8 = 0;
pub const FORGED_LEN: usize = 56;

/// How many bytes of the input come before the events.
pub const SETUP_LEN: usize = 7;

struct Network {
    sender: Sender,
    receiver: Receiver,
    onlooker: Reassembler,
    data: Vec<u8>,
    in_flight: Vec<Vec<u8>>,
    now: Duration,
    /// Whether every packet came from the two ends unchanged.
    is_honest: bool,
}

/// The input sets up a transfer, and then lists what happens to it.
pub fn run(input: &[u8]) {
    let choices = &mut Choices(input);
    let mut network = Network::new(choices);
    while !choices.0.is_empty() {
        network.step(choices);
    }
    network.settle();
}

impl Network {
    fn new(choices: &mut Choices) -> Self {
        use Protocol::*;
        let protocol = choices.one_of(&[SubnAdm, DevMgt, OpenIbSysstat, OpaSubnAdm, OpaPerfAdm]);
        let method = choices.one_of(&[Method::Send, Method::GetMulti, Method::GetTableResp]);
        let data: Vec<_> = (0..choices.below(8192)).map(|at| (at % 251) as u8).collect();
        let mut mad = Mad::new(protocol, method, 0x35);
        mad.data.clone_from(&data);
        let patience = choices.byte();
        let mut sender =
            Sender::new(mad.encode().unwrap()).unwrap().with_retries((patience % 8).into());
        let mut receiver = Receiver::default()
            .with_window(choices.below(70) as u32)
            .with_max_len(64 * usize::from(!choices.byte()));
        if let seconds @ 1.. = u64::from(patience / 8) {
            sender = sender.with_timeout(Duration::from_secs(seconds - 1));
            receiver = receiver.with_timeout(Duration::from_secs(31 - seconds));
        }
        Self {
            sender,
            receiver,
            onlooker: Reassembler::with_limits(LIMITS),
            data,
            in_flight: Vec::new(),
            now: Duration::ZERO,
            is_honest: true,
        }
    }

    fn step(&mut self, choices: &mut Choices) {
        let event = choices.byte() % 16;
        if event == FORGE {
            let mut packet = choices.bytes(FORGED_LEN).to_vec();
            packet.resize(MAD_LEN, 0);
            self.is_honest = false;
            return self.deliver(&packet);
        }
        let argument = choices.byte();
        let chosen = usize::from(argument).checked_rem(self.in_flight.len());
        match (event, chosen) {
            (1, _) => self.now += Duration::from_millis(100) * argument.into(),
            (2, _) if argument & 1 == 0 => self.sender.abort((argument >> 1).into()),
            (2, _) => self.receiver.abort((argument >> 1).into()),
            (3, Some(lost)) => drop(self.in_flight.remove(lost)),
            (4, Some(doubled)) => self.in_flight.push(self.in_flight[doubled].clone()),
            (5, Some(damaged)) => {
                let at = choices.below(64);
                self.in_flight[damaged].get_mut(at).into_iter().for_each(|it| *it = choices.byte());
                self.is_honest = false;
            }
            (6, Some(resized)) => {
                self.in_flight[resized].resize(choices.below(2100), 0);
                self.is_honest = false;
            }
            (7..12, Some(next)) => {
                let packet = self.in_flight.remove(next);
                self.deliver(&packet);
            }
            _ => self.transmit(),
        }
    }

    fn transmit(&mut self) {
        self.in_flight.extend(std::iter::from_fn(|| self.sender.transmit(self.now)));
        self.in_flight.extend(std::iter::from_fn(|| self.receiver.transmit(self.now)));
    }

    fn deliver(&mut self, packet: &[u8]) {
        if MadView::lenient(packet).is_rmpp_control() || !self.is_honest {
            self.sender.handle(packet);
        }
        self.receiver.handle(packet);

        let (time, buffer) = (Timestamp(self.now.as_nanos() as i64), &mut Vec::new());
        let Ok(frame) = build::frame(&build::Envelope::for_mad(packet), time, packet, buffer)
        else {
            return;
        };
        let link = link::parse(&frame);
        let step = Seen::new(SCHEMA.registry(), &frame, &link)
            .and_then(|seen| self.onlooker.observe(&seen));
        assert!(self.onlooker.held() <= LIMITS.held);
        if let Some(message) = step.as_ref().and_then(|step| step.message()) {
            self.check(message);
        }
    }

    /// With no more interference, both ends must come to rest.
    fn settle(mut self) {
        for _ in 0..1000 {
            self.transmit();
            if self.in_flight.is_empty() {
                let deadlines = self.sender.deadline().into_iter().chain(self.receiver.deadline());
                let Some(deadline) = deadlines.min() else { return self.conclude() };
                self.now = self.now.max(deadline);
            }
            std::mem::take(&mut self.in_flight).iter().for_each(|packet| self.deliver(packet));
        }
        panic!("the transfer never ends");
    }

    fn conclude(mut self) {
        let outcome = self.sender.outcome().expect("a sender with no deadline has ended");
        match self.receiver.message() {
            Some(message) => self.check(message),
            None => assert!(outcome.is_err() || !self.is_honest, "the sender is wrongly content"),
        }
        assert_eq!(self.receiver.outcome() == Some(Ok(())), self.receiver.message().is_some());
        for failure in
            [outcome.err(), self.receiver.outcome().and_then(Result::err)].iter().flatten()
        {
            assert_is_text(&failure.to_string());
        }
        for failure in self.onlooker.finish() {
            assert!(failure.missing.is_none_or(|missing| !missing.gaps.is_empty()));
        }
    }

    fn check(&self, message: &[u8]) {
        if self.is_honest {
            assert_eq!(MadView::lenient(message).data(), self.data);
        }
    }
}
