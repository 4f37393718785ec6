//! The SA has no path between two ports.

use foldhash::HashMap;
use hashlink::LinkedHashMap;
use mad_codec::ib::sa::PathRecord;
use mad_codec::layout::View;
use mad_codec::{Guid, Lid, PKey};

use super::*;
use crate::model::delivery::{End, PathQuery, answered_records, is_path_answer};
use crate::model::{Fabric, Target, VirtualPort};

const MAX_QUERIES: usize = 16_384;

#[derive(Default)]
pub struct NoPath {
    answers: u64,
    empty: LinkedHashMap<PathQuery, Empty>,
    left_out: Frames,
    /// The ports at the ends of the paths that the SA did give.
    guids: HashMap<Lid, Guid>,
}

/// The empty answers to one query.
#[derive(Default)]
struct Empty {
    frames: Frames,
    last_frame: u64,
    asker: Option<Party>,
    /// Whether the SA gave such a path after the last of them.
    is_mended: bool,
}

/// Why there is no path, as far as the capture shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reason {
    /// This earlier finding.
    Lost(usize),
    BothLimited,
    NoSharedPartition,
    Unknown,
    /// The capture shows nothing of the fabric, so an end may not exist.
    MaybeNoPort,
}

/// One end, and what the capture knows of it.
struct Endpoint {
    who: Who,
    port: Option<PortId>,
    exists: bool,
    /// A virtual port has a P_Key table of its own, which no open source lays out.
    is_virtual: bool,
}

type Pair<'a> = ([Endpoint; 2], &'a Empty);

impl Check for NoPath {
    const KIND: Kind = Kind {
        name: "no_path",
        severity: "error; warning if the capture cannot show that both ports exist",
        description: "A query for any path between two ports came back empty, and no later one found a path.",
        examines: "path lookup",
        needs: "PathRecord queries and their answers",
    };

    fn packet(&mut self, packet: &Packet) {
        answered_records::<PathRecord>(packet, |path| _ = self.add_path(path));
    }

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Answered(answer) = ending
            && is_path_answer(&answer.seen.mad)
            && answer.is_selected
            && let Some(request) = answer.request
        {
            self.answers += 1;
            let Some(query) = PathQuery::found_nothing(answer) else { return };
            if self.empty.len() == MAX_QUERIES && !self.empty.contains_key(&query) {
                self.left_out.add(Moment::of(&answer.seen.frame));
                return;
            }
            let empty = self.empty.entry(query).or_insert_with(Empty::default);
            empty.frames.add(Moment::of(&answer.seen.frame));
            empty.asker = answer.parties.party(request.requester).copied();
            (empty.last_frame, empty.is_mended) = (answer.seen.frame.number, false);
        }
    }

    fn examined(&self, _: &Context) -> u64 {
        self.answers
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let lids = self.guids.iter().map(|(&lid, &guid)| (guid, lid)).collect();
        let directory = Directory { fabric: context.fabric, guids: &self.guids, lids };
        let is_discovered = context.fabric.topology().links().next().is_some();
        let mut groups = LinkedHashMap::<_, Vec<Pair>>::new();
        for (query, empty) in &self.empty {
            let ends = query.ends.map(|end| directory.look_up(end, empty));
            let reason = match cause(&ends, empty, context) {
                Some(cause) => Reason::Lost(cause),
                None if empty.is_mended => continue,
                None if ends.iter().all(|end| end.exists) => {
                    by_partitions(query, &ends, context.fabric).unwrap_or(Reason::Unknown)
                }
                None if is_discovered => continue,
                None => Reason::MaybeNoPort,
            };
            groups.entry(reason).or_insert_with(Vec::new).push((ends, empty));
        }
        let findings = groups.iter().map(|(&reason, pairs)| finding(reason, pairs));
        let left_out = (self.left_out.count > 0).then(|| {
            let answers = count(self.left_out.count, "empty answer");
            let title = format!("{answers} to more path queries than a report tells apart");
            Finding::new(
                Warning,
                title,
                [Place { frames: self.left_out.clone(), ..Place::default() }],
            )
        });
        findings.chain(left_out).collect()
    }
}

impl NoPath {
    fn add_path(&mut self, path: View) -> Option<()> {
        let source = (path.get(PathRecord::SLID)?, path.get(PathRecord::SGID)?.guid());
        let destination = (path.get(PathRecord::DLID)?, path.get(PathRecord::DGID)?.guid());
        self.guids.extend([source, destination].into_iter().filter(|(_, guid)| guid.0 != 0));
        if self.empty.is_empty() {
            return None;
        }
        let names = |(lid, guid)| [End::Lid(lid), End::Guid(guid)];
        let pairs =
            names(source).into_iter().flat_map(|from| names(destination).map(|to| [from, to]));
        let partitions = [None, Some(path.get(PathRecord::P_KEY)?.partition())];
        for query in
            pairs.flat_map(|ends| partitions.map(|partition| PathQuery { ends, partition }))
        {
            if let Some(empty) = self.empty.get_mut(&query) {
                empty.is_mended = true;
            }
        }
        Some(())
    }
}

/// Knows ports from the fabric and from paths.
struct Directory<'a> {
    fabric: &'a Fabric,
    guids: &'a HashMap<Lid, Guid>,
    lids: HashMap<Guid, Lid>,
}

impl Directory<'_> {
    fn look_up(&self, end: End, empty: &Empty) -> Endpoint {
        let (fabric, topology) = (self.fabric, self.fabric.topology());
        let (lid, guid, address) = match end {
            End::Lid(lid) => (Some(lid), self.guids.get(&lid).copied(), format!("LID {}", lid.0)),
            End::Guid(guid) => (self.lids.get(&guid).copied(), Some(guid), format!("GUID {guid}")),
        };
        let target = lid.map(|lid| Target::lid(lid.0.into()));
        let by_lid = target.and_then(|target| fabric.port_behind(&target, empty.frames.first()));
        let by_guid = guid.and_then(|guid| topology.port_with_guid(guid));
        let port = if matches!(end, End::Lid(_)) { by_lid.or(by_guid) } else { by_guid.or(by_lid) };
        let mut who = port.map(|port| Who::node(fabric, port.node)).unwrap_or_default();
        // On the wire, only a path gives the GUID of the capturing host.
        if matches!(end, End::Lid(_)) && port.is_none_or(|port| topology[port.node].is_stand_in()) {
            who.name = guid.map(|guid| guid.to_string()).or(who.name);
        }
        if port.is_none() {
            let by_lid = || Some(fabric.recall(&target?, empty.frames.first())?.label());
            who.name = guid.map_or_else(by_lid, |guid| topology.label_of_guid(guid)).or(who.name);
        }
        let is_asker = target.is_some_and(|target| empty.asker == Some(Party::Port(target)));
        let was_in_a_path = lid.zip(guid).is_some();
        let virtual_port = self.virtual_port(end, port);
        let exists = match virtual_port {
            Some(it) => self.was_active(it, end, empty).unwrap_or(was_in_a_path),
            None => port.is_some() || was_in_a_path,
        };
        let (exists, is_virtual) = (exists || is_asker, virtual_port.is_some());
        Endpoint { who: Who { address: Some(address), ..who }, port, exists, is_virtual }
    }

    /// The virtual port that an end names. `port` is where the end was at the time.
    fn virtual_port(&self, end: End, port: Option<PortId>) -> Option<&VirtualPort> {
        let topology = self.fabric.topology();
        match end {
            End::Guid(guid) => topology.virtual_port_with_guid(guid),
            End::Lid(Lid(lid)) => (topology.last_virtual_holder(lid.into()))
                .filter(|_| port.is_none_or(|port| !topology[port].has_lid(lid.into()))),
        }
    }

    /// The SA is right to have no path to a virtual port that is not Active.
    fn was_active(&self, port: &VirtualPort, end: End, empty: &Empty) -> Option<bool> {
        let lid = if let End::Lid(Lid(lid)) = end { Some(lid.into()) } else { None };
        let at = |frame| self.fabric.topology().was_active(port, lid, frame);
        at(empty.frames.first()).max(at(empty.last_frame))
    }
}

/// The finding that accounts for the first and the last of the answers.
fn cause(ends: &[Endpoint; 2], empty: &Empty, context: &Context) -> Option<usize> {
    let at = |frame| ends.iter().find_map(|end| context.cause_at(end.port?, frame));
    at(empty.last_frame).and(at(empty.frames.first()))
}

/// Two ports can talk in a partition that both are in, and one of them as a full member.
fn by_partitions(query: &PathQuery, ends: &[Endpoint; 2], fabric: &Fabric) -> Option<Reason> {
    let is_asked = |key: &PKey| query.partition.is_none_or(|asked| asked == key.partition());
    let memberships = |end: &Endpoint| {
        let mut is_full = HashMap::<_, bool>::default();
        for key in
            fabric.p_keys(end.port.filter(|_| !end.is_virtual)?)?.into_iter().filter(is_asked)
        {
            *is_full.entry(key.partition()).or_default() |= key.is_full_member();
        }
        Some(is_full)
    };
    let (ours, theirs) = (memberships(&ends[0])?, memberships(&ends[1])?);
    let shared =
        ours.iter().filter_map(|(partition, is_full)| Some(is_full | theirs.get(partition)?));
    match shared.max() {
        None => Some(Reason::NoSharedPartition),
        Some(false) => Some(Reason::BothLimited),
        Some(true) => None,
    }
}

fn finding(reason: Reason, pairs: &[Pair]) -> Finding {
    let (mut frames, mut places) = (Frames::default(), LinkedHashMap::new());
    let mut distinct = foldhash::HashSet::default();
    for ([from, to], empty) in pairs {
        frames.merge(&empty.frames);
        let is_new = distinct.insert([&from.who.address, &to.who.address]);
        for (end, way, other) in [(from, "to", to), (to, "from", from)] {
            let new = || (Place { who: end.who.clone(), ..Place::default() }, Vec::new());
            let (place, others) = places.entry(&end.who.address).or_insert_with(new);
            place.frames.merge(&empty.frames);
            others.extend(is_new.then(|| format!("{way} {}", other.who)));
        }
    }
    let title = match (distinct.len(), &pairs[0].0) {
        (1, [from, to]) => format!("the SA has no path from {} to {}", from.who, to.who),
        (pairs, _) => format!("the SA has no path for {pairs} pairs of ports"),
    };
    let places = places.into_iter().map(|(_, (place, others))| {
        place.noting((distinct.len() > 1).then(|| words::list(others.into_iter(), 3)))
    });
    let severity = if reason == Reason::MaybeNoPort { Warning } else { Error };
    let cause = if let Reason::Lost(cause) = reason { Some(cause) } else { None };
    Finding::new(severity, title, places).happened(frames).caused_by(cause).explain(meaning(reason))
}

fn meaning(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::Lost(_) => return None,
        Reason::BothLimited => {
            "By their last P_Key tables, both are limited members of the partition. One of the two must be a full member."
        }
        Reason::NoSharedPartition => {
            "By their last P_Key tables, they are not both in a partition that the query allows."
        }
        Reason::Unknown => {
            "The capture does not show why. Check the partitions of both ports and of the asker, and the routes between them."
        }
        Reason::MaybeNoPort => {
            "The capture does not show why. Check that both ports are up, and then their partitions and the routes between them."
        }
    })
}
