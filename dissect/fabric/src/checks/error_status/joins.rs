//! Why the SA refused to let a port join a multicast group.

use foldhash::HashMap;
use mad_codec::ib::common::{Mtu, Rate};
use mad_codec::ib::sa::{JoinState, McMemberRecord as Member};
use mad_codec::ib::smp::PortInfo;
use mad_codec::layout::View;
use mad_codec::{Gid, Layout, Method, PKey, QKey, Query, SaStatus, Status};
use mad_dissect::Packet;

use crate::model::delivery::answered_records;
use crate::model::kept::Kept;
use crate::model::{Fabric, PortId};

/// A subnet has no more multicast LIDs. A join of a group beyond these gets advice without values.
const MAX_GROUPS: usize = 16_384;

/// What OpenSM requires of a join that has to create its group. Any join needs the first three.
const NEEDED_TO_CREATE: [&str; 8] =
    ["mgid", "port_gid", "join_state", "q_key", "tclass", "p_key", "flow_label", "sl"];

/// The groups that the SA has told of.
#[derive(Default)]
pub struct Groups(HashMap<Gid, Group>);

#[derive(Clone, Copy)]
struct Group {
    first_frame: u64,
    rate: Rate,
    mtu: Mtu,
    p_key: PKey,
    q_key: QKey,
}

impl Groups {
    #[inline]
    pub fn observe(&mut self, packet: &Packet) {
        answered_records::<Member>(packet, |record| _ = self.add(record, packet.frame.number));
    }

    fn add(&mut self, record: View, first_frame: u64) -> Option<()> {
        let group = Group {
            first_frame,
            rate: record.get(Member::RATE)?,
            mtu: record.get(Member::MTU)?,
            p_key: record.get(Member::P_KEY)?,
            q_key: record.get(Member::Q_KEY)?,
        };
        let mgid = record.get(Member::MGID).filter(|_| self.0.len() < MAX_GROUPS)?;
        self.0.entry(mgid).or_insert(group);
        Some(())
    }

    fn of(&self, join: &Join) -> Option<&Group> {
        self.0.get(&join.query.get(Member::MGID)?).filter(|group| group.first_frame < join.frame)
    }
}

/// A request to join a group.
pub struct Join {
    query: Query<Member>,
    frame: u64,
}

impl Join {
    pub fn of(request: &Kept) -> Option<Self> {
        request.read(|mad| {
            // A log may give the group or the mask, or neither.
            let is_join = mad.method() == Method::Set && mad.component_mask().is_some();
            let query = Query::from_request(mad).ok().filter(|_| is_join)?;
            Some(Self { query, frame: request.at.frame })
        })
    }

    /// A mere sender cannot create a group, so it is refused whenever nobody listens.
    pub fn finds_no_listener(&self, groups: &Groups) -> bool {
        self.query.get(Member::JOIN_STATE) == Some(JoinState::SEND_ONLY_NON_MEMBER)
            && groups.of(self).is_none()
    }

    pub fn port(&self, fabric: &Fabric) -> Option<PortId> {
        fabric.topology().port_with_guid(self.query.get(Member::PORT_GID)?.guid())
    }

    pub fn advice(&self, status: Status, groups: &Groups, fabric: &Fabric) -> Vec<String> {
        let is_invalid = status == SaStatus::RequestInvalid.into();
        if !is_invalid && status != SaStatus::InsufficientComponents.into() {
            return Vec::new();
        }
        // Before 3.3.10, OpenSM called this an invalid request.
        if let Some(lack) = self.lack(&NEEDED_TO_CREATE[..3]) {
            return vec![format!("This is no whole join: {lack}.")];
        }
        let cannot_create = self.lack(&NEEDED_TO_CREATE).map(|lack| {
            format!("If the group does not exist yet, this join cannot create it: {lack}.")
        });
        match groups.of(self) {
            _ if !is_invalid => Vec::from_iter(cannot_create),
            Some(group) => self.compare(group, fabric),
            None if self.finds_no_listener(groups) => {
                vec!["A port that only sends cannot join a group that has no members.".into()]
            }
            None => {
                let likely = "OpenSM says this if the port's rate or MTU is below the group's, if the port is not in the group's partition, or if the join asks for other values than the group has.";
                let unlikely =
                    cannot_create.map(|it| it + " But OpenSM's status for that is 0x0600.");
                [Some(likely.into()), self.link(fabric), unlikely].into_iter().flatten().collect()
            }
        }
    }

    fn lack(&self, needed: &[&str]) -> Option<String> {
        let (mask, mut missing) = (self.query.component_mask(), Vec::new());
        Member::TABLE.for_each_component(&mut |component| {
            if needed.contains(&component.field.name) && component.mask & mask == 0 {
                missing.push(component.field.name);
            }
        });
        (!missing.is_empty())
            .then(|| format!("its ComponentMask {mask:#x} lacks {}", missing.join(", ")))
    }

    fn compare(&self, group: &Group, fabric: &Fabric) -> Vec<String> {
        let Group { first_frame, rate, mtu, p_key, q_key } = group;
        let first_frame = fabric.origins().cite(*first_frame);
        let exists = format!(
            "The group exists, with rate {rate}, MTU {mtu}, P_Key {p_key} and Q_Key {q_key} (frame {first_frame})."
        );
        // A virtual port has a P_Key table of its own.
        let guid = self.query.get(Member::PORT_GID).map(|gid| gid.guid());
        let is_virtual = guid.and_then(|it| fabric.topology().virtual_port_with_guid(it)).is_some();
        let conflict = (self.port(fabric).and_then(|port| shortfall(port, is_virtual, group, fabric)))
            .or_else(|| self.other_wish(group))
            .unwrap_or("Check that the port's rate and MTU are at least the group's, and that it is in the group's partition.");
        [Some(exists), self.link(fabric), Some(conflict.into())].into_iter().flatten().collect()
    }

    /// What the join asks for and the group does not have.
    fn other_wish(&self, group: &Group) -> Option<&'static str> {
        let query = &self.query;
        let record = Member { rate: group.rate, mtu: group.mtu, ..Member::default() };
        let mtu = query
            .get(Member::MTU_SELECTOR)
            .zip(query.get(Member::MTU))
            .map(|(how, mtu)| Query::new().with(Member::MTU_SELECTOR, how).with(Member::MTU, mtu));
        let rate =
            query.get(Member::RATE_SELECTOR).zip(query.get(Member::RATE)).map(|(how, rate)| {
                Query::new().with(Member::RATE_SELECTOR, how).with(Member::RATE, rate)
            });
        Some(if mtu.is_some_and(|wish| !wish.matches(&record)) {
            "The join asks for another MTU."
        } else if rate.is_some_and(|wish| !wish.matches(&record)) {
            "The join asks for another rate."
        } else if query.get(Member::Q_KEY).is_some_and(|key| key != group.q_key) {
            "The join asks for another Q_Key."
        } else {
            return None;
        })
    }

    fn link(&self, fabric: &Fabric) -> Option<String> {
        let port = self.port(fabric)?;
        let (name, rate) =
            (crate::words::port(fabric.topology(), port), fabric.topology().rate(port)?);
        let mtu = link_mtu(port, fabric).map(|mtu| format!(", with MTU {mtu}")).unwrap_or_default();
        let gbps = f64::from(rate.mbps()?) / 1000.0;
        Some(format!("{name} was last seen at {rate} ({gbps} Gb/s){mtu}."))
    }
}

/// What the group needs and the port does not have.
fn shortfall(
    port: PortId,
    is_virtual: bool,
    group: &Group,
    fabric: &Fabric,
) -> Option<&'static str> {
    let rates = fabric.topology().rate(port).and_then(|rate| rate.mbps()).zip(group.rate.mbps());
    let is_other_partition = |key: &PKey| key.partition() != group.p_key.partition();
    Some(if rates.is_some_and(|(rate, needed)| rate < needed) {
        "The port's rate is below the group's."
    } else if link_mtu(port, fabric).is_some_and(|mtu| mtu < group.mtu) {
        "The port's MTU is below the group's."
    } else if !is_virtual
        && fabric.p_keys(port).is_some_and(|keys| keys.iter().all(is_other_partition))
    {
        "By its last P_Key table, the port is not in the group's partition."
    } else {
        return None;
    })
}

fn link_mtu(port: PortId, fabric: &Fabric) -> Option<Mtu> {
    fabric.port_info(port)?.get(PortInfo::NEIGHBOR_MTU).filter(|mtu| !matches!(mtu, Mtu::Other(_)))
}
