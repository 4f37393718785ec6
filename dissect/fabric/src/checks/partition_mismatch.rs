//! Partitions that a host is in, and its switch port keeps it out of.

use foldhash::HashSet;
use mad_codec::PKey;

use super::*;
use crate::model::PhaseKind;
use crate::model::partitions::KeyTable;

const MAX_KEYS_IN_NOTE: usize = 8;

#[derive(Default)]
pub struct PartitionMismatch;

impl Check for PartitionMismatch {
    const KIND: Kind = Kind {
        name: "partition_mismatch",
        severity: "error",
        description: "A host has a P_Key that is missing at its switch port, and that port enforces partitions.",
        examines: "P_Key table",
        needs: "the P_Key tables of hosts and of their switch ports, as from a first sweep",
    };

    fn examined(&self, context: &Context) -> u64 {
        2 * pairs(context).count() as u64
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let (fabric, topology) = (context.fabric, context.fabric.topology());
        let enforced =
            pairs(context).filter(|it| topology[it.ends[1]].enforces_partitions == Some(true));
        let links = enforced.filter_map(|Pair { ends, tables: [host, switch] }| {
            let missing = Some(missing(host, switch)).filter(|keys| !keys.is_empty())?;
            let keys = words::list(missing.iter().map(PKey::to_string), MAX_KEYS_IN_NOTE);
            Some((
                ends,
                host.changed.max(switch.changed),
                Some(format!("the switch port lacks {keys}")),
            ))
        });
        let links = Vec::from_iter(links);
        let title = match &links[..] {
            [] => return Vec::new(),
            [([host, switch], ..)] => format!(
                "{} lacks a P_Key of {}",
                words::port(topology, *switch),
                topology.label(host.node)
            ),
            all => format!("{} switch ports lack a P_Key of their hosts", all.len()),
        };
        let advice = "The switch drops the host's packets in that partition. Have the manager sweep again, and check that the port has room for all the keys.";
        vec![Finding::of_links(Error, title, fabric, links).explain([advice])]
    }
}

/// A host's port, and then the switch port that it is on.
struct Pair<'a> {
    ends: [PortId; 2],
    tables: [&'a KeyTable; 2],
}

/// The active links whose two tables are known, and are from one state of the fabric.
fn pairs<'a>(context: &'a Context) -> impl Iterator<Item = Pair<'a>> {
    let (fabric, topology) = (context.fabric, context.fabric.topology());
    let is_at_rest = context.nodes() > 0 && !fabric.is_writing(PhaseKind::Partitions);
    let ports = topology.switches().flat_map(|switch| topology.ports(switch));
    ports.filter_map(move |(port, details)| {
        let partitions = fabric.partitions().filter(|_| is_at_rest)?;
        let host = topology.active_peer(port).filter(|peer| !topology[peer.node].is_switch())?;
        let (own, outer) =
            (partitions.of_end_port(host)?, partitions.of_switch_port(topology, port)?);
        // A manager reads a host's table again when its link is back, but may know the switch's.
        let fell = topology.last_fall(host);
        let is_current = own.confirmed.at.frame > fell
            && (outer.confirmed.was_set || outer.confirmed.at.frame > fell)
            && (own.confirmed.was_set || outer.confirmed.holds_at(own.confirmed.at));
        (is_current && details.enforces_partitions.is_some())
            .then_some(Pair { ends: [host, port], tables: [own, outer] })
    })
}

/// A full key at the switch port lets a limited one pass too.
fn missing(host: &KeyTable, switch: &KeyTable) -> Vec<PKey> {
    let allowed =
        HashSet::from_iter(switch.keys().map(|key| (key.partition(), key.is_full_member())));
    let is_allowed = |key: &PKey| {
        [key.is_full_member(), true]
            .iter()
            .any(|&is_full| allowed.contains(&(key.partition(), is_full)))
    };
    host.keys().filter(|key| !is_allowed(key)).collect()
}
