//! Ports that spend much of their time waiting for credits.
//!
//! How long a tick of PortXmitWait is depends on the device. It is at least the time for a byte on
//! each lane, in which a 4x port sends one unit of PortXmitData. So ticks against data give the
//! least share of its busy time that a port has waited, at any speed. Omni-Path's fabric manager
//! rates congestion by the same ratio.

use std::cmp::Reverse;

use hashlink::LinkedHashMap;

use super::counter_rose::shared::{SUM_ADVICE, cause_of_rise, names, place, ports};
use super::*;
use crate::model::counters::{PortCounters, Series};

/// The smallest rise that OpenSM's performance manager logs by default.
const MIN_TICKS: u64 = 65_535;
/// Below this, a port is so nearly idle that its share of waiting does not matter.
const MIN_TICKS_PER_SECOND: f64 = 1e6;
const MIN_SHARE: f64 = 0.1;
/// Where the data sent is unknown. A 4x port could have sent 400 MB or more in these ticks.
const MANY_TICKS_PER_SECOND: f64 = 1e8;

#[derive(Default)]
pub struct Congestion;

impl Check for Congestion {
    const KIND: Kind = Kind {
        name: "congestion",
        severity: "warning; note if no ClassPortInfo shows that the port has the counter",
        description: "PortXmitWait rose by a million ticks a second, and by a tenth of the ticks and the data sent together. If the data sent is unknown, it takes 100 million ticks a second.",
        examines: "wait counter",
        needs: "two readings of a port's PortXmitWait, and the ClassPortInfo that offers it",
    };

    fn examined(&self, context: &Context) -> u64 {
        let waits = ports(context).iter().filter_map(|port| port.wait.as_deref());
        waits.filter(|wait| wait.is_compared() && !wait.is_assumed).count() as u64
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let stalls = ports(context)
            .iter()
            .filter_map(|port| Some(Stall { port, wait: port.wait.as_deref()? }));
        let mut stalls = Vec::from_iter(stalls.filter(Stall::matters));
        stalls.sort_by_key(|stall| Reverse(stall.wait.risen));
        // Congestion spreads back towards the senders, so many ports may tell of one bottleneck.
        let mut groups = LinkedHashMap::<_, Vec<_>>::new();
        for stall in stalls {
            let key = (cause_of_rise(stall.port, stall.wait, context), stall.wait.is_assumed);
            groups.entry(key).or_insert_with(Vec::new).push(stall);
        }
        let findings = groups.into_iter().map(|((cause, is_assumed), stalls)| {
            finding(&stalls, is_assumed, context).caused_by(cause)
        });
        findings.collect()
    }
}

struct Stall<'a> {
    port: &'a PortCounters,
    wait: &'a Series,
}

impl Stall<'_> {
    /// The time between the readings, if the input has times.
    fn nanos(&self) -> Option<i64> {
        Some(self.wait.nanos()).filter(|&nanos| nanos > 0)
    }

    fn share(&self) -> Option<f64> {
        let ticks = self.wait.risen as f64;
        Some(ticks / (ticks + self.port.sent? as f64))
    }

    fn matters(&self) -> bool {
        let rate = self.nanos().map(|nanos| self.wait.risen as f64 * 1e9 / nanos as f64);
        let is_much = match self.share() {
            Some(share) => share >= MIN_SHARE && rate.is_none_or(|it| it >= MIN_TICKS_PER_SECOND),
            None => rate.is_some_and(|it| it >= MANY_TICKS_PER_SECOND),
        };
        self.wait.risen >= MIN_TICKS && is_much
    }

    fn in_words(&self) -> String {
        let mut text = format!("waited {} ticks", self.wait.risen);
        text.extend(self.nanos().map(|nanos| format!(" in {}", words::duration(nanos))));
        text.extend(self.share().map(|share| {
            format!(", roughly {}% or more of the time that it had data", (100.0 * share).floor())
        }));
        text
    }
}

fn finding(stalls: &[Stall], is_assumed: bool, context: &Context) -> Finding {
    let ports = names(stalls.iter().map(|stall| stall.port), context);
    let (severity, verb) = if is_assumed { (Note, "may have waited") } else { (Warning, "waited") };
    let places =
        stalls.iter().map(|it| place(it.port, it.wait.rises.clone(), it.in_words(), context));
    let meaning = "A port waits when the far end of its link has no room. Follow the waiting ports downstream to the slow host or the overloaded link.";
    let doubt = "The capture has no ClassPortInfo to show that these bytes are PortXmitWait.";
    let has_sum = stalls.iter().any(|stall| stall.port.number.is_none());
    Finding::new(severity, format!("{ports} {verb} long for credits"), places)
        .explain([meaning])
        .explain(is_assumed.then_some(doubt))
        .explain(has_sum.then_some(SUM_ADVICE))
}
