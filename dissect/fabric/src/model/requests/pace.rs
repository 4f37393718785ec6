//! Tells when a request has been overtaken by too many later ones to be merely slow.

use mad_codec::Protocol;

/// However orderly the answers have been so far, a few may overtake one.
const MIN_LEAD: u64 = 8;

/// A slow request may fall this many times as far behind as any answered one did.
const MARGIN: u64 = 2;

/// A request's place among those of its class.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ticket {
    queue: usize,
    number: u64,
}

/// The order of the requests to agents, which answer at once. The SA and the CM may take their time.
#[derive(Default)]
pub(super) struct Pace([Queue; 2]);

#[derive(Default)]
struct Queue {
    sent: u64,
    last_answered: u64,
    /// The furthest that a request had fallen behind when its answer came.
    longest_lead: u64,
}

impl Pace {
    pub fn send(&mut self, protocol: Protocol) -> Option<Ticket> {
        let queue = match protocol {
            Protocol::Subn | Protocol::OpaSubn => 0,
            Protocol::Perf | Protocol::OpaPerf => 1,
            _ => return None,
        };
        self.0[queue].sent += 1;
        Some(Ticket { queue, number: self.0[queue].sent })
    }

    /// Takes the answer to a request that was sent once.
    pub fn answer(&mut self, Ticket { queue, number }: Ticket) {
        let queue = &mut self.0[queue];
        queue.longest_lead = queue.longest_lead.max(queue.last_answered.saturating_sub(number));
        queue.last_answered = queue.last_answered.max(number);
    }

    pub fn is_overtaken(&self, Ticket { queue, number }: Ticket) -> bool {
        let Queue { last_answered, longest_lead, .. } = self.0[queue];
        last_answered.saturating_sub(number) >= MIN_LEAD + MARGIN * longest_lead
    }
}
