//! What the SA is asked about paths, and what it answers.

use mad_codec::ib::sa::{PathRecord, Selector};
use mad_codec::layout::View;
use mad_codec::{Attribute, Gid, Guid, Lid, MadView, Method, Protocol, Query, SaStatus};
use mad_dissect::Packet;
use mad_dissect::track::reassembly::Reassembly;

use crate::model::Lids;
use crate::model::requests::Answer;

/// One end of a path, as a query names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    Lid(Lid),
    /// The lower half of a GID.
    Guid(Guid),
}

impl End {
    /// `None` for a wildcard or a multicast group.
    fn of(gid: Option<Gid>, lid: Option<Lid>) -> Option<Self> {
        match gid {
            Some(gid) if std::net::Ipv6Addr::from(gid).is_multicast() => None,
            Some(gid) if gid.guid().0 != 0 => Some(Self::Guid(gid.guid())),
            _ => lid.filter(|lid| Lids::is_unicast(lid.0.into())).map(Self::Lid),
        }
    }
}

/// A query for any path from one port to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PathQuery {
    pub ends: [End; 2],
    /// The partition that the path must be in. Linux always names one.
    pub partition: Option<u16>,
}

impl PathQuery {
    /// The query to which this answer has no path.
    #[inline]
    pub fn found_nothing(answer: &Answer) -> Option<Self> {
        let (mad, frame) = (&answer.seen.mad, &answer.seen.frame);
        let is_empty_table = || {
            mad.is_table()
                && mad.status().is_success()
                && frame.data.len() >= frame.original_len as usize
                && mad.placed_attribute().is_some_and(|table| table.views().next().is_none())
        };
        let is_empty =
            is_path_answer(mad) && (mad.status() == SaStatus::NoRecords.into() || is_empty_table());
        answer.request.filter(|_| is_empty)?.mad.read(Self::of)
    }

    fn of(request: &MadView) -> Option<Self> {
        let query = Query::<PathRecord>::from_request(request).ok()?;
        let source = End::of(query.get(PathRecord::SGID), query.get(PathRecord::SLID))?;
        let destination = End::of(query.get(PathRecord::DGID), query.get(PathRecord::DLID))?;
        let partition = query.get(PathRecord::P_KEY).map(|key| key.partition());
        (!is_choosy(&query)).then_some(Self { ends: [source, destination], partition })
    }
}

/// Whether a query rules out some of the paths that there may be.
fn is_choosy(query: &Query<PathRecord>) -> bool {
    let compared = [
        (query.get(PathRecord::MTU).is_some(), PathRecord::MTU_SELECTOR),
        (query.get(PathRecord::RATE).is_some(), PathRecord::RATE_SELECTOR),
        (query.get(PathRecord::PACKET_LIFE_TIME).is_some(), PathRecord::PACKET_LIFE_TIME_SELECTOR),
    ];
    compared.into_iter().any(|(is_given, how)| is_given && query.get(how) != Some(Selector::Best))
        || query.get(PathRecord::SL).is_some()
        || query.get(PathRecord::RAW_TRAFFIC) == Some(true)
        || query.get(PathRecord::NUMB_PATH) == Some(0)
}

#[inline]
pub fn is_path_answer(mad: &MadView) -> bool {
    mad.attr_id() == PathRecord::ID
        && matches!(mad.protocol(), Protocol::SubnAdm | Protocol::OpaSubnAdm)
        && matches!(mad.method(), Method::GetResp | Method::GetTableResp)
}

/// Visits the records of type `R` in the SA's answer, at the packet that completes it.
#[inline]
pub fn answered_records<R: Attribute>(packet: &Packet, visit: impl FnMut(View)) {
    if let Some(mad) = packet.mad.as_ref().filter(|mad| mad.attr_id() == R::ID)
        && matches!(mad.protocol(), Protocol::SubnAdm | Protocol::OpaSubnAdm)
        && matches!(mad.method(), Method::GetResp | Method::GetTableResp)
        && mad.status().is_success()
    {
        let message = packet.tracked.reassembly.as_ref().and_then(Reassembly::message);
        let message = message.map_or(*mad, |bytes| mad.registry().view(bytes));
        message.placed_attribute().into_iter().flat_map(|records| records.views()).for_each(visit);
    }
}
