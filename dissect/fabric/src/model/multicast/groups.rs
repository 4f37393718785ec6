//! The groups and their members, from the SA's answers to joins, leaves and queries.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use mad_codec::ib::sa::{JoinState, McMemberRecord};
use mad_codec::layout::View;
use mad_codec::opa::sa::OpaMcMemberRecord;
use mad_codec::{Guid, Method, PKey};

use super::probes::{Probe, Probes};
use crate::model::{Moment, Topology};

/// The most groups and members together that are kept.
const MAX_SIZE: usize = 1 << 18;

#[derive(Debug, Default)]
pub(crate) struct Groups {
    by_mgid: BTreeMap<Ipv6Addr, Group>,
    pub(in crate::model) probes: Probes,
    size: usize,
    pub left_out: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Group {
    pub mlid: u32,
    pub p_key: PKey,
    /// The request by which a port last joined or left. The tables may follow before the answer.
    pub changed: u64,
    confirmed: u64,
    /// Whether an answer to a query had it, so that it may have members who are not known.
    was_listed: bool,
    /// By the GUID of the port.
    members: BTreeMap<Guid, Member>,
}

#[derive(Debug, Default)]
pub(crate) struct Member {
    pub state: JoinState,
    /// The answer to its latest join, if the capture has one.
    pub joined: Option<Moment>,
    pub confirmed: Moment,
    /// What it has asked to give up.
    leaving: Option<JoinState>,
}

impl Member {
    pub fn receives(&self) -> bool {
        self.state.contains(JoinState::FULL_MEMBER) || self.state.contains(JoinState::NON_MEMBER)
    }

    /// A group ends when its last such member leaves.
    pub fn keeps_group_alive(&self) -> bool {
        self.state.contains(JoinState::FULL_MEMBER)
            || self.state.contains(JoinState::SEND_ONLY_FULL_MEMBER)
    }
}

impl Group {
    /// The SA drops a port that falls, be it virtual, and forgets all up to the frame `forgotten`.
    pub fn members<'a>(
        &'a self,
        topology: &'a Topology,
        forgotten: u64,
    ) -> impl Iterator<Item = (Guid, &'a Member)> {
        self.members.iter().map(|(&guid, member)| (guid, member)).filter(move |&(guid, member)| {
            let port = topology.port_with_guid(guid);
            let virtual_fall = topology.virtual_port_with_guid(guid).map_or(0, |it| it.fell);
            member.confirmed.frame > virtual_fall
                && member.confirmed.frame
                    > port.map_or(0, |port| topology.last_fall(port)).max(forgotten)
                && !port.is_some_and(|port| topology[port.node].is_cut_off)
        })
    }
}

/// What both families' records have.
struct Record {
    mgid: Ipv6Addr,
    port: Guid,
    mlid: u32,
    p_key: PKey,
    state: JoinState,
}

impl Record {
    fn read(view: View) -> Option<Self> {
        macro_rules! field {
            ($name:ident) => {
                view.get(McMemberRecord::$name).or(view.get(OpaMcMemberRecord::$name))?
            };
        }
        let mlid = view.get(McMemberRecord::MLID).map(|lid| lid.0.into());
        Some(Self {
            mgid: field!(MGID).into(),
            port: field!(PORT_GID).guid(),
            mlid: mlid.or(view.get(OpaMcMemberRecord::MLID).map(|lid| lid.0))?,
            p_key: field!(P_KEY),
            state: field!(JOIN_STATE),
        })
    }
}

impl Groups {
    /// Those that the SA has spoken of after the frame `forgotten`, in the order of their MGIDs.
    pub fn since(&self, forgotten: u64) -> impl Iterator<Item = (Ipv6Addr, &Group)> {
        let groups = self.by_mgid.iter().filter(move |(_, group)| group.confirmed > forgotten);
        groups.map(|(&mgid, group)| (mgid, group))
    }

    /// `asked` is the frame of the request.
    pub(in crate::model) fn take_record(
        &mut self,
        method: Method,
        record: View,
        asked: u64,
        at: Moment,
    ) {
        let Some(record) = Record::read(record).filter(|it| it.mgid.is_multicast()) else { return };
        match method {
            Method::Delete => _ = self.ask_to_leave(&record),
            Method::DeleteResp => _ = self.leave(&record, asked),
            Method::GetResp => match self.probes.take(asked) {
                Some(Probe { port, state }) => {
                    self.confirm(&Record { port, state, ..record }, None, at);
                }
                None => self.confirm(&record, Some(asked), at),
            },
            Method::GetTableResp => self.confirm(&record, None, at),
            _ => {}
        }
    }

    /// `join` is the frame of the request, if that may have been a join and not a mere query.
    fn confirm(&mut self, record: &Record, join: Option<u64>, at: Moment) {
        if self.size > MAX_SIZE {
            self.left_out += 1;
            return;
        }
        let group = self.by_mgid.entry(record.mgid).or_insert_with(|| {
            self.size += 1;
            Group::default()
        });
        // With another MLID, it was made anew.
        if std::mem::replace(&mut group.mlid, record.mlid) != record.mlid {
            self.size -= std::mem::take(&mut group.members).len();
        }
        (group.p_key, group.confirmed) = (record.p_key, at.frame);
        // To a query without the SA's key, OpenSM gives the group and no member.
        let is_member = record.port.0 != 0 && record.state.0 != 0;
        group.was_listed |= !is_member || join.is_none();
        if !is_member {
            return;
        }
        let member = group.members.entry(record.port).or_insert_with(|| {
            self.size += 1;
            Member::default()
        });
        member.confirmed = at;
        if let Some(asked) = join {
            (member.state.0, member.joined) = (member.state.0 | record.state.0, Some(at));
            group.changed = group.changed.max(asked);
        } else {
            member.state = record.state;
        }
    }

    fn ask_to_leave(&mut self, record: &Record) -> Option<()> {
        let member = self.by_mgid.get_mut(&record.mgid)?.members.get_mut(&record.port)?;
        member.leaving = Some(record.state);
        Some(())
    }

    /// OpenSM's answer has the state that is left, so only the request says what was given up.
    fn leave(&mut self, record: &Record, asked: u64) -> Option<()> {
        let group = self.by_mgid.get_mut(&record.mgid)?;
        group.changed = group.changed.max(asked);
        let member = group.members.get_mut(&record.port)?;
        member.state.0 &= !member.leaving.take().unwrap_or(member.state).0;
        if member.state.0 == 0 {
            group.members.remove(&record.port);
            self.size -= 1;
        }
        if group.members.is_empty() && !group.was_listed {
            self.by_mgid.remove(&record.mgid);
            self.size -= 1;
        }
        Some(())
    }
}
