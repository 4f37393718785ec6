//! Follows CM connections by their communication IDs.

use foldhash::fast::RandomState;
use hashlink::LinkedHashMap;
use mad_codec::ib::cm::{self, *};
use mad_codec::layout::Accessor;
use mad_codec::{Attribute, MadView, Method, Protocol};
use serde::{Deserialize, Serialize};

use super::Seen;
use crate::link::Address;

/// The most connections that are followed. Past this the one that has been quiet longest is forgotten.
const MAX_CONNECTIONS: usize = 65_536;

/// A CM connection, or an attempt at one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Connection {
    /// The frame of its first message, which identifies it.
    pub first_frame: u64,
    /// How far it has come.
    pub state: ConnectionState,
    /// Whether its REQ was for NVMe over Fabrics.
    pub is_nvme: bool,
}

/// How far a connection has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ConnectionState {
    /// A REQ waits for its answer.
    Requested,
    /// A REP waits for its RTU.
    Accepted,
    /// Both ends are ready.
    Established,
    /// One end refused.
    Rejected,
    /// One end gave up waiting, and said so in a REJ.
    TimedOut,
    /// A DREQ waits for its DREP.
    Closing,
    /// A DREP has ended it.
    Closed,
}

impl ConnectionState {
    /// The state in a word or two.
    pub fn name(self) -> &'static str {
        match self {
            Self::Requested => "requested",
            Self::Accepted => "accepted",
            Self::Established => "established",
            Self::Rejected => "rejected",
            Self::TimedOut => "timed out",
            Self::Closing => "closing",
            Self::Closed => "closed",
        }
    }

    fn is_final(self) -> bool {
        matches!(self, Self::Rejected | Self::TimedOut | Self::Closed)
    }

    fn after(self, message: &CmMessage) -> Self {
        match (message.step, self) {
            (_, state) if state.is_final() => state,
            (Step::Rej, _) if message.is_timeout => Self::TimedOut,
            (Step::Rej, _) => Self::Rejected,
            (Step::Rep, Self::Requested) => Self::Accepted,
            (Step::Rtu | Step::Lap | Step::Apr, Self::Requested | Self::Accepted) => {
                Self::Established
            }
            (Step::Dreq, _) => Self::Closing,
            (Step::Drep, _) => Self::Closed,
            (_, state) => state,
        }
    }
}

/// The kind of a CM message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Req,
    Mra,
    Rej,
    Rep,
    Rtu,
    Dreq,
    Drep,
    SidrReq,
    SidrRep,
    Lap,
    Apr,
}

/// Which end sent a message, as the sender of another sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Whose {
    Own,
    Peers,
}

/// What pairing needs of a CM message. Local and remote are as its sender sees them, and an ID that
/// the message lacks is 0.
#[derive(Debug, Clone, Copy)]
pub(super) struct CmMessage {
    pub step: Step,
    pub local_id: u32,
    pub remote_id: u32,
    /// What an MRA or REJ says that it is about.
    about: Option<cm::CmMessage>,
    pub is_timeout: bool,
}

impl CmMessage {
    #[inline]
    pub fn of(mad: &MadView) -> Option<Self> {
        let is_cm = mad.protocol() == Protocol::CommMgt && mad.method() == Method::Send;
        is_cm.then(|| Self::read(mad.attr_id(), mad.data()))?
    }

    fn read(attr_id: u16, data: &[u8]) -> Option<Self> {
        fn ids<L>(
            data: &[u8],
            local: Accessor<L, u32>,
            remote: Accessor<L, u32>,
        ) -> Option<(u32, u32)> {
            local.read(data).zip(remote.read(data))
        }
        let (step, (local_id, remote_id)) = match attr_id {
            CmReq::ID => (Step::Req, (CmReq::LOCAL_COMM_ID.read(data)?, 0)),
            CmMra::ID => (Step::Mra, ids(data, CmMra::LOCAL_COMM_ID, CmMra::REMOTE_COMM_ID)?),
            CmRej::ID => (Step::Rej, ids(data, CmRej::LOCAL_COMM_ID, CmRej::REMOTE_COMM_ID)?),
            CmRep::ID => (Step::Rep, ids(data, CmRep::LOCAL_COMM_ID, CmRep::REMOTE_COMM_ID)?),
            CmRtu::ID => (Step::Rtu, ids(data, CmRtu::LOCAL_COMM_ID, CmRtu::REMOTE_COMM_ID)?),
            CmDreq::ID => (Step::Dreq, ids(data, CmDreq::LOCAL_COMM_ID, CmDreq::REMOTE_COMM_ID)?),
            CmDrep::ID => (Step::Drep, ids(data, CmDrep::LOCAL_COMM_ID, CmDrep::REMOTE_COMM_ID)?),
            CmLap::ID => (Step::Lap, ids(data, CmLap::LOCAL_COMM_ID, CmLap::REMOTE_COMM_ID)?),
            CmApr::ID => (Step::Apr, ids(data, CmApr::LOCAL_COMM_ID, CmApr::REMOTE_COMM_ID)?),
            CmSidrReq::ID => (Step::SidrReq, (CmSidrReq::REQUEST_ID.read(data)?, 0)),
            CmSidrRep::ID => (Step::SidrRep, (0, CmSidrRep::REQUEST_ID.read(data)?)),
            _ => return None,
        };
        let about = match step {
            Step::Mra => CmMra::MESSAGE_MRAED.read(data),
            Step::Rej => CmRej::MESSAGE_REJECTED.read(data),
            _ => None,
        };
        let is_timeout =
            step == Step::Rej && CmRej::REASON.read(data) == Some(RejectReason::Timeout);
        Some(Self { step, local_id, remote_id, about, is_timeout })
    }

    /// The peer's messages that this can answer, the likeliest first.
    pub fn answers(&self) -> &'static [Step] {
        match (self.step, self.about) {
            (Step::Mra | Step::Rej, Some(cm::CmMessage::Req)) | (Step::Rep, _) => &[Step::Req],
            (Step::Mra | Step::Rej, Some(cm::CmMessage::Rep)) | (Step::Rtu, _) => &[Step::Rep],
            (Step::Rej, _) => &[Step::Rep, Step::Req],
            (Step::Mra | Step::Apr, _) => &[Step::Lap],
            (Step::Drep, _) => &[Step::Dreq],
            (Step::SidrRep, _) => &[Step::SidrReq],
            (Step::Req | Step::Dreq | Step::Lap | Step::SidrReq, _) => &[],
        }
    }

    /// The messages that need no answer after this one. Either it proves that they had one, or Linux
    /// cancels them when it sends or receives this.
    pub fn settles(&self) -> &'static [(Whose, Step)] {
        use Step::{Dreq, Lap, Rep, Req};
        use Whose::{Own, Peers};
        match (self.step, self.about) {
            (Step::Rtu, _) | (Step::Mra, Some(cm::CmMessage::Rep)) => &[(Own, Req)],
            (Step::Rej, _) => &[(Own, Req), (Own, Rep), (Peers, Dreq), (Peers, Lap)],
            (Lap | Step::Apr, _) => &[(Own, Rep), (Peers, Rep), (Own, Req), (Peers, Req)],
            (Dreq, _) => &[
                (Peers, Dreq),
                (Own, Rep),
                (Peers, Rep),
                (Own, Req),
                (Peers, Req),
                (Own, Lap),
                (Peers, Lap),
            ],
            (Step::Drep, _) => &[(Own, Dreq), (Own, Rep), (Own, Req), (Own, Lap)],
            _ => &[],
        }
    }
}

/// A port and its communication ID.
type End = (Option<Address>, u32);

#[derive(Debug)]
struct Followed {
    connection: Connection,
    /// The other end's ID, or 0 until it has given one.
    peer_id: u32,
}

/// Connections, each under the end that sent the REQ or, if that is not known, spoke first.
#[derive(Debug, Default)]
pub(crate) struct Connections {
    followed: LinkedHashMap<End, Followed, RandomState>,
    evicted: u64,
}

impl Connections {
    pub fn evicted(&self) -> u64 {
        self.evicted
    }

    /// The ID that the other end has given to the sender's connection, or 0.
    pub(super) fn peer_id(&self, seen: &Seen, message: &CmMessage) -> u32 {
        self.followed.get(&(seen.link.source, message.local_id)).map_or(0, |it| it.peer_id)
    }

    /// The connection of any MAD, for a reader that pairs no requests with responses.
    pub fn follow(&mut self, seen: &Seen) -> Option<Connection> {
        self.observe(seen, &CmMessage::of(&seen.mad)?, false)
    }

    /// The connection as this message leaves it. SIDR makes none. A REQ starts a new one unless it
    /// `is_known`.
    pub(super) fn observe(
        &mut self,
        seen: &Seen,
        message: &CmMessage,
        is_known: bool,
    ) -> Option<Connection> {
        if matches!(message.step, Step::SidrReq | Step::SidrRep) {
            return None;
        }
        let sender = (seen.link.source, message.local_id);
        let receiver = (seen.link.destination, message.remote_id);
        let is_new = message.step == Step::Req && !is_known;
        let known =
            [(receiver, sender.1), (sender, receiver.1)].into_iter().find(|&(end, peer_id)| {
                let agrees =
                    |it: &Followed| it.peer_id == 0 || peer_id == 0 || it.peer_id == peer_id;
                !is_new && self.followed.get(&end).is_some_and(agrees)
            });
        let (end, peer_id) = known.unwrap_or_else(|| {
            let (first_frame, state) = (seen.frame.number, ConnectionState::Requested);
            let connection = Connection { first_frame, state, is_nvme: false };
            let is_passive = sender.1 == 0 || message.answers() == [Step::Req];
            let (end, peer_id) =
                if is_passive { (receiver, sender.1) } else { (sender, receiver.1) };
            self.insert(end, Followed { connection, peer_id });
            (end, peer_id)
        });
        let followed = self.followed.to_back(&end)?;
        followed.peer_id = followed.peer_id.max(peer_id);
        followed.connection.state = followed.connection.state.after(message);
        followed.connection.is_nvme |= message.step == Step::Req && nvme::opens(&seen.mad);
        Some(followed.connection)
    }

    fn insert(&mut self, end: End, followed: Followed) {
        self.followed.insert(end, followed);
        if self.followed.len() > MAX_CONNECTIONS
            && self.followed.pop_front().is_some_and(|(_, it)| !it.connection.state.is_final())
        {
            self.evicted += 1;
        }
    }
}
