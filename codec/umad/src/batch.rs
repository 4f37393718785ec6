//! Many requests in flight.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use mad_codec::{Mad, MadView};

use crate::client::Prepared;
use crate::{Address, Client, Error, Message, Target};

/// The kernel says nothing of a send that fails other than by a timeout, nor does ibsim of one that
/// a program ignores. So a request is also given up this long after its last retry should have been.
const GRACE: Duration = Duration::from_secs(1);

/// What is added for a request of several segments, whose transfer comes before the wait for its
/// response. A Linux receiver gives up after as long.
const TRANSFER_TIME: Duration = Duration::from_secs(40);

/// Requests that are sent [a few at a time](crate::Options::max_in_flight), and answered in any order.
/// More can be added at any time, so an answer can lead to further requests.
///
/// ```no_run
/// use mad_codec::ib::smp::NodeDescription;
/// use mad_codec::{Lid, Mad};
/// use mad_umad::{Client, Port};
///
/// let mut client = Client::open(Port::find(None, None)?)?;
/// let mut batch = client.batch();
/// for lid in (1..=100).map(Lid) {
///     batch.push(lid, Mad::get::<NodeDescription>(), lid);
/// }
/// while let Some((lid, answer)) = batch.next_answer() {
///     match answer {
///         Ok(response) => println!("{lid} {}", response.attribute::<NodeDescription>()?.description),
///         Err(error) => println!("{lid} {error}"),
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Batch<'a, T> {
    client: &'a mut Client,
    waiting: VecDeque<(Target, Mad, T)>,
    in_flight: Vec<InFlight<T>>,
    watcher: Option<Watcher<'a>>,
}

type Watcher<'a> = Box<dyn FnMut(Traffic, &Address, &[u8]) + 'a>;

/// What a [`Batch`] tells its watcher of a MAD.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Traffic {
    /// The request went to the kernel, whose own retries are not told.
    Sent,
    /// The response came.
    Received,
    /// The request was given up.
    TimedOut,
}

struct InFlight<T> {
    request: Prepared,
    tag: T,
    sent: Instant,
    lifetime: Duration,
}

impl<T> InFlight<T> {
    fn time_left(&self) -> Duration {
        self.lifetime.saturating_sub(self.sent.elapsed())
    }

    fn is_ended_by(&self, message: &Message) -> bool {
        // The kernel owns the upper half of the TID.
        let mad = MadView::lenient(&message.bytes);
        mad.tid() as u32 == self.request.tid && (message.has_timed_out || mad.is_response())
    }
}

impl<'a, T> Batch<'a, T> {
    pub(crate) fn new(client: &'a mut Client) -> Self {
        Self { client, waiting: VecDeque::new(), in_flight: Vec::new(), watcher: None }
    }

    /// Has `watcher` called with the peer and the bytes of each MAD, as it comes or goes.
    #[must_use]
    pub fn watched_by(self, watcher: impl FnMut(Traffic, &Address, &[u8]) + 'a) -> Self {
        Self { watcher: Some(Box::new(watcher)), ..self }
    }

    /// Adds a request. Its answer comes back with `tag`. Only [`next_answer`](Self::next_answer) sends.
    pub fn push(&mut self, target: impl Into<Target>, request: Mad, tag: T) {
        self.waiting.push_back((target.into(), request, tag));
    }

    /// Whether a further request could be sent at once. Pushing only while this holds keeps a long run
    /// of requests out of memory.
    pub fn has_room(&self) -> bool {
        self.waiting.len() + self.in_flight.len() < self.window()
    }

    /// Waits until some request has ended, and returns its tag with what [`Client::ask`] would. It is
    /// `None` once no request is left.
    pub fn next_answer(&mut self) -> Option<(T, Result<Mad, Error>)> {
        while self.in_flight.len() < self.window()
            && let Some((target, request, tag)) = self.waiting.pop_front()
        {
            let is_long = request.uses_rmpp();
            match self.send(target, request) {
                Ok(request) => {
                    let (sent, lifetime) = (Instant::now(), self.lifetime(is_long));
                    self.in_flight.push(InFlight { request, tag, sent, lifetime });
                }
                Err(error) => return Some((tag, Err(error))),
            }
        }
        let (position, outcome) = self.wait()?;
        let InFlight { request, tag, .. } = self.in_flight.remove(position);
        Some((tag, outcome.and_then(|response| self.conclude(&request, response))))
    }

    fn window(&self) -> usize {
        self.client.options.max_in_flight.max(1)
    }

    fn lifetime(&self, is_long: bool) -> Duration {
        let patience = self.client.options.patience;
        let waits = patience.timeout.saturating_mul(patience.retries.saturating_add(1));
        waits.saturating_add(if is_long { TRANSFER_TIME } else { GRACE })
    }

    fn send(&mut self, target: Target, request: Mad) -> Result<Prepared, Error> {
        let request = self.client.prepare(target, request)?;
        let patience = self.client.options.patience;
        self.client.device.send(request.agent, &request.peer, &request.bytes, patience)?;
        self.tell(Traffic::Sent, &request.peer, &request.bytes);
        Ok(request)
    }

    /// The position of the next request to end, and its response if it has one.
    fn wait(&mut self) -> Option<(usize, Result<Option<Message>, Error>)> {
        loop {
            let times_left = self.in_flight.iter().map(InFlight::time_left);
            let (time_left, first_due) = times_left.zip(0..).min()?;
            let message = match self.client.device.receive(time_left) {
                Ok(Some(message)) => message,
                silence_or_error => return Some((first_due, silence_or_error)),
            };
            // Any other message is about a request that was given up.
            if let Some(position) = self.in_flight.iter().position(|it| it.is_ended_by(&message)) {
                return Some((position, Ok(Some(message).filter(|it| !it.has_timed_out))));
            }
        }
    }

    fn conclude(&mut self, request: &Prepared, response: Option<Message>) -> Result<Mad, Error> {
        let Some(response) = response else {
            self.tell(Traffic::TimedOut, &request.peer, &request.bytes);
            let mad = MadView::lenient(&request.bytes);
            let request = match mad.route() {
                Some(_) => mad.to_string(),
                None => format!("{mad}, sent to {}", Target::from(request.peer)),
            };
            return Err(Error::Timeout { request });
        };
        self.tell(Traffic::Received, &response.peer, &response.bytes);
        let response = Mad::decode(&response.bytes)?;
        response.check_status()?;
        Ok(response)
    }

    fn tell(&mut self, traffic: Traffic, peer: &Address, mad: &[u8]) {
        if let Some(watcher) = &mut self.watcher {
            watcher(traffic, peer, mad);
        }
    }
}
