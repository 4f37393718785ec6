//! Sets: each request kept until its response, and the record of what it wrote.

use hashlink::LinkedHashMap;
use mad_codec::ib::smp::SmInfo;
use mad_codec::{Attribute as _, Guid, MadView, OPA_MAD_LEN, Status};
use mad_dissect::track::Seen;

use super::difference::{Versions, differing};
use super::facts::Attribute;
use super::managers::{SmInfoFields, has_arrived};
use super::settings::Key;
use super::{FieldChange, Keys, Moment, NodeId, PortId, Start, Target, TargetRef, Topology};

const MAX_AWAITED: usize = 1 << 13;

/// What a list of records may take.
pub(super) const MAX_RECORD_BYTES: usize = 64 << 20;

/// A Set that awaits its response.
#[derive(Debug)]
pub(super) struct SetRequest {
    pub frame: u64,
    pub sender: Start,
    bytes: Vec<u8>,
}

impl SetRequest {
    pub fn mad(&self) -> MadView<'_> {
        MadView::lenient(&self.bytes)
    }
}

#[derive(Debug, Default)]
pub(super) struct AwaitedSets {
    by_frame: LinkedHashMap<u64, SetRequest>,
    spare: Vec<Vec<u8>>,
}

impl AwaitedSets {
    pub fn add(&mut self, seen: &Seen) {
        if self.by_frame.len() == MAX_AWAITED {
            let oldest = self.by_frame.pop_front().map(|(_, request)| request);
            self.recycle(oldest);
        }
        let is_command = seen.mad.attr_id() == SmInfo::ID && has_arrived(&seen.mad);
        let sender = Start::requester(seen).filter(|_| !is_command).unwrap_or(Start::Remote);
        let (frame, mut bytes) = (seen.frame.number, self.spare.pop().unwrap_or_default());
        bytes.clear();
        let mad = seen.mad.bytes();
        bytes.extend_from_slice(mad.get(..OPA_MAD_LEN).unwrap_or(mad));
        self.by_frame.insert(frame, SetRequest { frame, sender, bytes });
    }

    pub fn is_empty(&self) -> bool {
        self.by_frame.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &SetRequest> {
        self.by_frame.values()
    }

    pub fn take(&mut self, frame: u64) -> Option<SetRequest> {
        self.by_frame.remove(&frame)
    }

    pub fn recycle(&mut self, request: Option<SetRequest>) {
        self.spare.extend(request.map(|request| request.bytes));
    }
}

/// A Set at its response, before the model has taken that in.
pub(super) struct AnsweredSet<'a> {
    pub request: &'a SetRequest,
    pub at: Moment,
    pub status: Status,
    pub target: TargetRef<'a>,
    pub place: Option<PortId>,
    pub topology: &'a Topology,
}

impl AnsweredSet<'_> {
    pub fn record(&self, old: Option<&[u8]>, new: &Attribute) -> SetRecord {
        let (request, sender) = (self.request.mad(), self.request.sender);
        let sender_guid = SmInfoFields::of(&request).map(|info| info.guid);
        // The route of a command from another manager starts at that one, and ends here.
        let (target, place) = match sender_guid.is_some() && has_arrived(&request) {
            true => (Start::Local.into(), self.topology.local_port()),
            false => (self.target.into(), self.place),
        };
        SetRecord {
            at: self.at,
            request_frame: self.request.frame,
            sender,
            sender_guid,
            target,
            node: place.map(|place| place.node),
            attribute: new.definition.name,
            status: self.status,
            key: Key::of(self.topology, place, new),
            old: old.map(Box::from),
            asked: None,
            new: new.view.bytes().into(),
        }
    }
}

/// One attribute of one Set.
#[derive(Debug, Clone)]
pub struct SetRecord {
    /// The response.
    pub at: Moment,
    /// The request's frame.
    pub request_frame: u64,
    /// Who sent it.
    pub sender: Start,
    /// The GUID of that port, which a manager gives in a Set of SMInfo.
    pub sender_guid: Option<Guid>,
    /// Where it went.
    pub target: Target,
    /// The node there, if it was known by then.
    pub node: Option<NodeId>,
    /// The attribute's name.
    pub attribute: &'static str,
    /// The response's status.
    pub status: Status,
    key: Key,
    old: Option<Box<[u8]>>,
    /// What was asked for, if it is not `new`.
    pub(super) asked: Option<Box<[u8]>>,
    new: Box<[u8]>,
}

impl SetRecord {
    /// Which port or block it is about, such as `input port 35, output port 0`. It may be empty.
    pub fn selector(&self) -> String {
        self.key.selector()
    }

    /// What it altered or, if it was refused, tried to. If the capture does not reveal the earlier
    /// value, these are the fields that are not zero.
    pub fn changes(&self, keys: Keys) -> Vec<FieldChange> {
        self.versions().flat_map(|field| field.in_detail(keys)).collect()
    }

    pub(super) fn versions(&self) -> impl Iterator<Item = Versions<'_>> {
        let view = |bytes| self.key.view(bytes);
        let (old, new) = (self.old.as_deref().and_then(view), view(&self.new));
        let asked = self.asked.as_deref().map_or(new, view);
        new.into_iter().flat_map(move |new| differing(old, asked, new))
    }

    pub(super) fn size(&self) -> usize {
        size_of::<Self>() + 3 * self.new.len()
    }
}
