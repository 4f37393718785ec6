//! Two ends that keep disconnecting and reconnecting.

use foldhash::HashMap;
use hashlink::LinkedHashMap;
use mad_codec::Protocol;
use mad_codec::ib::cm::CmReq;
use mad_codec::ib::common::ServiceId;
use mad_dissect::track::Seen;
use mad_dissect::track::connections::ConnectionState;

use super::error_status::cause_for;
use super::*;
use crate::model::rows::{Id, Rows};

/// Fewer may be a person who tries a program a few times.
const MIN_RECONNECTS: u64 = 4;
/// A connection that comes later than this after the last one closed is a new use.
const MAX_PAUSE_NANOS: i64 = 60_000_000_000;
const MAX_PAIRS: usize = 32_768;

/// Only the newest connection of each pair is followed, so many that open together count as one.
#[derive(Default)]
pub struct ConnectionChurn {
    pairs: Rows<Pair, MAX_PAIRS>,
    /// The pair of each such connection that is not closed, by its first frame.
    newest: HashMap<u64, Id>,
    /// The attempts of pairs that there was no room for.
    left_out: Frames,
}

/// The connections from one end to one service of another.
struct Pair {
    ends: [Party; 2],
    service: ServiceId,
    /// The first frame of the newest.
    newest: u64,
    /// When that was closed.
    closed: Option<Moment>,
    reconnects: Frames,
    /// The frame that closed a connection before the first of those.
    first_break: u64,
}

impl Check for ConnectionChurn {
    const KIND: Kind = Kind {
        name: "connection_churn",
        severity: "warning",
        description: "Four times or more, one end connected to the same service of another within a minute after their newest connection was closed.",
        examines: "connection attempt",
        needs: "CM traffic",
    };

    fn packet(&mut self, packet: &Packet) {
        if packet.mad.as_ref().is_some_and(|mad| mad.protocol() == Protocol::CommMgt)
            && let Some(connection) = packet.tracked.txn.as_ref().and_then(|txn| txn.connection())
            && let Some(seen) = packet.seen()
        {
            match connection.state {
                ConnectionState::Requested if connection.first_frame == seen.frame.number => {
                    self.open(&seen, packet.is_selected);
                }
                ConnectionState::Closing | ConnectionState::Closed => {
                    if let Some(pair) =
                        self.pairs.get_mut(self.newest.remove(&connection.first_frame))
                    {
                        pair.closed = Some(Moment::of(&seen.frame));
                    }
                }
                _ => {}
            }
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.connection_attempts()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut groups = LinkedHashMap::<_, Vec<_>>::new();
        for pair in self.pairs.rows.iter().filter(|pair| pair.reconnects.count >= MIN_RECONNECTS) {
            let cause = pair.ends.iter().find_map(|end| cause_for(end, pair.first_break, context));
            groups.entry((pair.service, cause)).or_insert_with(Vec::new).push(pair);
        }
        let findings =
            groups.iter().map(|(&(_, cause), pairs)| finding(pairs, context).caused_by(cause));
        let left_out = (self.left_out.count > 0).then(|| {
            let attempts = count(self.left_out.count, "connection attempt");
            let place = Place { frames: self.left_out.clone(), ..Place::default() };
            Finding::new(
                Note,
                format!("there was no room to look for churn in {attempts}"),
                [place],
            )
        });
        findings.chain(left_out).collect()
    }
}

impl ConnectionChurn {
    fn open(&mut self, seen: &Seen, is_selected: bool) -> Option<()> {
        let service = seen.mad.placed_attribute()?.views().next()?.get(CmReq::SERVICE_ID)?;
        let (ends, now) =
            ([Party::requester(seen)?, Party::target(seen)?], Moment::of(&seen.frame));
        let id = self.pairs.id((ends, service), || Pair {
            ends: ends.map(PartyRef::owned),
            service,
            newest: 0,
            closed: None,
            reconnects: Frames::default(),
            first_break: 0,
        });
        let Some(id) = id else { return is_selected.then(|| self.left_out.add(now)) };
        let pair = self.pairs.get_mut(Some(id))?;
        self.newest.remove(&std::mem::replace(&mut pair.newest, now.frame));
        self.newest.insert(now.frame, id);
        let closed = pair.closed.take().filter(|&closed| now.since(closed) <= MAX_PAUSE_NANOS)?;
        if pair.reconnects.count == 0 {
            pair.first_break = closed.frame;
        }
        is_selected.then(|| pair.reconnects.add(now))
    }
}

fn finding(pairs: &[&Pair], context: &Context) -> Finding {
    let who = |pair: &Pair| {
        pair.ends.map(|end| Who::party(context.fabric, &end, pair.reconnects.first()))
    };
    let (mut frames, mut places) = (Frames::default(), Vec::new());
    for pair in pairs {
        frames.merge(&pair.reconnects);
        let [from, to] = who(pair);
        let notes = [format!("to {to}"), format!("from {from}")];
        places.extend([from, to].into_iter().zip(notes).map(|(who, note)| {
            Place { who, frames: pair.reconnects.clone(), ..Place::default() }.noting(note)
        }));
    }
    let ends = match (pairs.len(), who(pairs[0])) {
        (1, [from, to]) => format!("{from} and {to}"),
        (pairs, _) => format!("{pairs} pairs of ends"),
    };
    let service = match pairs[0].service.port() {
        Some((space, port)) => format!("{space} port {port}"),
        None => format!("service {:#x}", pairs[0].service.0),
    };
    let title = format!("{ends} disconnected and reconnected {} times, on {service}", frames.count);
    Finding::new(Warning, title, places).happened(frames).explain([
        "Unless the program makes short connections on purpose, something keeps breaking them. The CM does not say what: look in the logs of both ends.",
    ])
}
