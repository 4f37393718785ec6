//! Follows the MADs of a capture in order: pairs requests with responses, joins RMPP segments and
//! keeps the state of CM connections.

pub mod connections;
pub mod offers;
mod operation;
pub mod reassembly;
mod sequencer;
pub mod transactions;

use crate::link::Link;
use crate::{Frame, Timestamp};
use mad_codec::{Layout, MadHeader, MadView, Registry};
use reassembly::{Failure, Reassembler, Reassembly};
use std::sync::Arc;
use transactions::{Role, Transactions};

pub use operation::Operation;
pub use sequencer::Sequencer;
pub(crate) use transactions::Fingerprint;
pub use transactions::Txn;

/// One MAD that has at least its base header.
#[derive(Debug, Clone, Copy)]
pub struct Seen<'a> {
    /// The frame that holds it.
    pub frame: Frame<'a>,
    /// What the frame's link headers say.
    pub link: &'a Link,
    /// The MAD.
    pub mad: MadView<'a>,
}

impl<'a> Seen<'a> {
    /// The frame's MAD, read with the attributes of `registry`.
    #[inline]
    pub fn new(registry: &'static Registry, frame: &Frame<'a>, link: &'a Link) -> Option<Self> {
        Self::of(*frame, link, link.view(registry, frame.data)?)
    }

    #[inline(always)]
    pub(crate) fn of(frame: Frame<'a>, link: &'a Link, mad: MadView<'a>) -> Option<Self> {
        (mad.bytes().len() >= MadHeader::LEN).then_some(Self { frame, link, mad })
    }
}

/// The descriptions of the nodes at a packet's two ends, as they came from the wire.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names {
    /// The sender's.
    pub source: Option<Arc<str>>,
    /// The receiver's.
    pub destination: Option<Arc<str>>,
}

/// Learns from the MADs of a capture what its nodes are called.
pub trait Namer: Send {
    /// Takes the next MAD, and names its two ends as far as they are known.
    fn name(&mut self, seen: &Seen, tracked: &Tracked) -> Names;
}

/// What the frames before one say about it. It is owned, so that any thread can describe the frame.
#[derive(Debug, Clone, Default)]
pub struct Tracked {
    /// The time of the capture's first frame.
    pub first_time: Timestamp,
    /// The time of the frame before, or its own for the first.
    pub previous_time: Timestamp,
    /// Its place in an RMPP transfer, if it has an active RMPP header.
    pub reassembly: Option<Reassembly>,
    /// Its place in a transaction, if it has a MAD.
    pub txn: Option<Txn>,
    /// Its two ends, if the tracker has a [`Namer`].
    pub names: Names,
    /// The optional counters of its performance agent.
    pub offer: offers::Offer,
}

/// Follows one capture. It must see every frame, in order. The default knows the standard attributes.
#[derive(Default)]
pub struct Tracker {
    registry: &'static Registry,
    /// The RMPP transfers so far.
    pub reassembler: Reassembler,
    transactions: Transactions,
    namer: Option<Box<dyn Namer>>,
    offers: offers::Offers,
    first_and_previous_time: Option<(Timestamp, Timestamp)>,
}

impl Tracker {
    /// A tracker that reads MADs with the attributes of `registry`.
    pub fn new(registry: &'static Registry) -> Self {
        Self { registry, ..Self::default() }
    }

    /// The same tracker, which also fills in [`Tracked::names`].
    #[must_use]
    pub fn with_namer(self, namer: impl Namer + 'static) -> Self {
        Self { namer: Some(Box::new(namer)), ..self }
    }

    /// Takes the next frame, and says what the earlier ones mean for it.
    pub fn observe(&mut self, frame: &Frame, link: &Link) -> Tracked {
        let (mut tracked, seen) = (Tracked::default(), Seen::new(self.registry, frame, link));
        let fingerprint = seen.as_ref().map(Fingerprint::of);
        self.observe_into(frame.time, seen.as_ref().zip(fingerprint.as_ref()), &mut tracked);
        tracked
    }

    /// Gets ready for a MAD of the next batch, after another thread has had the tracker.
    #[inline]
    pub(crate) fn prefetch(&self, fingerprint: &Fingerprint) {
        self.transactions.prefetch(fingerprint);
    }

    /// Overwrites a `Tracked` where it lies, which saves a slow copy.
    #[inline(always)]
    pub(crate) fn observe_into(
        &mut self,
        time: Timestamp,
        mad: Option<(&Seen, &Fingerprint)>,
        tracked: &mut Tracked,
    ) {
        let (first_time, previous_time) = self.first_and_previous_time.unwrap_or((time, time));
        self.first_and_previous_time = Some((first_time, time));
        match mad {
            Some((seen, fingerprint)) => {
                (tracked.first_time, tracked.previous_time) = (first_time, previous_time);
                self.observe_mad(seen, fingerprint, tracked)
            }
            None => *tracked = Tracked { first_time, previous_time, ..Tracked::default() },
        }
    }

    #[inline(never)]
    fn observe_mad(&mut self, seen: &Seen, fingerprint: &Fingerprint, tracked: &mut Tracked) {
        let (reassembler, reassembly) = (&mut self.reassembler, &mut tracked.reassembly);
        let txn = tracked.txn.insert(Txn::alone(Role::Request, seen));
        self.transactions.observe(seen, fingerprint, reassembler, reassembly, txn);
        // A log with no TIDs tells a request and its response in one line, and so at one time.
        if !seen.mad.given().has(MadHeader::TID) {
            txn.forget_latency();
        }
        tracked.offer = self.offers.observe(seen);
        if let Some(namer) = &mut self.namer {
            tracked.names = Names::default();
            tracked.names = namer.name(seen, tracked);
        }
    }

    /// What a listing says on standard error at the end of the capture: state that was evicted,
    /// and transfers that are unfinished.
    pub fn closing_notes(&mut self) -> Vec<String> {
        const MAX_TRANSFERS: usize = 10;
        let unfinished = self.reassembler.finish();
        let describe =
            |it: &Failure| format!("RMPP transfer from frame {}: {it}", it.progress.first_frame);
        let mut notes: Vec<_> = unfinished.iter().take(MAX_TRANSFERS).map(describe).collect();
        if let more @ 1.. = unfinished.len() - notes.len() {
            notes.push(format!("and {more} more such transfers, which `maddump report` groups"));
        }
        if let evicted @ 1.. = self.reassembler.evicted() {
            notes.push(format!("{evicted} unfinished RMPP transfers were dropped to save memory"));
        }
        if let evicted @ 1.. = self.transactions.evicted() {
            notes.push(format!(
                "{evicted} waiting requests or connections were forgotten to save memory"
            ));
        }
        notes
    }
}
