//! Gets that ask the SA whether one port is in a group.
//!
//! To anyone without its key, the SA answers with the group alone and leaves out the port. So only
//! the request says whom the answer is about.

use std::collections::BTreeMap;

use mad_codec::ib::sa::{JoinState, McMemberRecord};
use mad_codec::{Attribute, Guid, MadView, Method, Protocol, Query};

/// The most that await their answer. The oldest gives way.
const MAX_AWAITED: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Probe {
    pub port: Guid,
    pub state: JoinState,
}

impl Probe {
    #[inline]
    pub fn of(request: &MadView) -> Option<Self> {
        let operation = (request.protocol(), request.method(), request.attr_id());
        (operation == (Protocol::SubnAdm, Method::Get, McMemberRecord::ID)).then_some(())?;
        let query = Query::<McMemberRecord>::from_request(request).ok()?;
        let port = query.get(McMemberRecord::PORT_GID)?.guid();
        Some(Self { port, state: query.get(McMemberRecord::JOIN_STATE)? })
    }
}

/// By the frame of the request.
#[derive(Debug, Default)]
pub(crate) struct Probes(BTreeMap<u64, Probe>);

impl Probes {
    pub fn add(&mut self, frame: u64, probe: Probe) {
        if self.0.len() == MAX_AWAITED {
            self.0.pop_first();
        }
        self.0.insert(frame, probe);
    }

    pub fn take(&mut self, frame: u64) -> Option<Probe> {
        self.0.remove(&frame)
    }
}
