//! A sender, a receiver and the dissector's reassembly, on a network that the input controls.

use super::SCHEMA;
use std::time::Duration;

use arbitrary::{Result, Unstructured};
use mad_codec::rmpp::{Receiver, Sender};
use mad_codec::{MAD_LEN, Mad, MadView, Method, Protocol};
use mad_dissect::Timestamp;
use mad_dissect::link::{self, build};
use mad_dissect::track::Seen;
use mad_dissect::track::reassembly::{Limits, Reassembler};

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
    let input = &mut Unstructured::new(input);
    let mut network = Network::new(input).unwrap();
    while !input.is_empty() {
        network.step(input).unwrap();
    }
    network.settle();
}

impl Network {
    fn new(input: &mut Unstructured) -> Result<Self> {
        use Protocol::*;
        let protocol = *input.choose(&[SubnAdm, DevMgt, OpenIbSysstat, OpaSubnAdm, OpaPerfAdm])?;
        let method = *input.choose(&[Method::Send, Method::GetMulti, Method::GetTableResp])?;
        let data: Vec<_> = (0..input.choose_index(8192)?).map(|at| (at % 251) as u8).collect();
        let mut mad = Mad::new(protocol, method, 0x35);
        mad.data.clone_from(&data);
        let patience = input.arbitrary::<u8>()?;
        let mut sender =
            Sender::new(mad.encode().unwrap()).unwrap().with_retries((patience % 8).into());
        let mut receiver = Receiver::default()
            .with_window(input.int_in_range(0..=69)?)
            .with_max_len(64 * usize::from(!input.arbitrary::<u8>()?));
        if let seconds @ 1.. = u64::from(patience / 8) {
            sender = sender.with_timeout(Duration::from_secs(seconds - 1));
            receiver = receiver.with_timeout(Duration::from_secs(31 - seconds));
        }
        Ok(Self {
            sender,
            receiver,
            onlooker: Reassembler::with_limits(LIMITS),
            data,
            in_flight: Vec::new(),
            now: Duration::ZERO,
            is_honest: true,
        })
    }

    fn step(&mut self, input: &mut Unstructured) -> Result<()> {
        let event = input.arbitrary::<u8>()? % 16;
        if event == FORGE {
            let mut packet = [0; MAD_LEN];
            input.fill_buffer(&mut packet[..FORGED_LEN])?;
            self.is_honest = false;
            self.deliver(&packet);
            return Ok(());
        }
        let argument = input.arbitrary::<u8>()?;
        let chosen = usize::from(argument).checked_rem(self.in_flight.len());
        match (event, chosen) {
            (1, _) => self.now += Duration::from_millis(100) * argument.into(),
            (2, _) if argument & 1 == 0 => self.sender.abort((argument >> 1).into()),
            (2, _) => self.receiver.abort((argument >> 1).into()),
            (3, Some(lost)) => drop(self.in_flight.remove(lost)),
            (4, Some(doubled)) => self.in_flight.push(self.in_flight[doubled].clone()),
            (5, Some(damaged)) => {
                let at = input.choose_index(64)?;
                if let Some(byte) = self.in_flight[damaged].get_mut(at) {
                    *byte = input.arbitrary()?;
                }
                self.is_honest = false;
            }
            (6, Some(resized)) => {
                self.in_flight[resized].resize(input.choose_index(2100)?, 0);
                self.is_honest = false;
            }
            (7..12, Some(next)) => {
                let packet = self.in_flight.remove(next);
                self.deliver(&packet);
            }
            _ => self.transmit(),
        }
        Ok(())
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
