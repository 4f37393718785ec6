//! Two ports claim one address.

use super::*;
use crate::model::Contradiction::{
    DuplicateGuid, DuplicateLid, DuplicatePortGuid, DuplicateVirtualLid,
};
use crate::model::Sighting;

#[derive(Default)]
pub struct DuplicateAddress;

impl Check for DuplicateAddress {
    const KIND: Kind = Kind {
        name: "duplicate_address",
        severity: "error",
        description: "Two ports have one LID or GUID.",
        examines: "node",
        needs: "a sweep or a discovery",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.nodes()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let guids = context
            .contradictions(|it| matches!(it, DuplicateGuid { .. } | DuplicatePortGuid { .. }));
        let lids = context
            .contradictions(|it| matches!(it, DuplicateLid { .. } | DuplicateVirtualLid { .. }));
        [("duplicate GUID", guids), ("duplicate LID", lids)]
            .into_iter()
            .filter(|(_, sightings)| !sightings.is_empty())
            .map(|(noun, sightings)| finding(noun, sightings, context))
            .collect()
    }
}

fn finding(noun: &str, sightings: Vec<(&Sighting, String)>, context: &Context) -> Finding {
    let (fabric, title) = (context.fabric, count(sightings.len(), noun));
    let (mut frames, mut places, mut effects) = (Frames::default(), Vec::new(), Vec::new());
    for (&Sighting { at, contradiction, .. }, words) in sightings {
        frames.add(at);
        let mut note = Some(words);
        let mut add = |place: Place| places.push(place.noting(note.take()));
        match contradiction {
            DuplicateLid { ports, .. } | DuplicatePortGuid { ports, .. } => {
                ports.iter().for_each(|&port| add(Place::at_port(fabric, port, Frames::at(at))));
            }
            DuplicateVirtualLid { ports: [first, second], .. } => {
                let ports =
                    [Some(first), (second != first).then_some(second)].into_iter().flatten();
                ports.for_each(|port| add(Place::at_port(fabric, port, Frames::at(at))));
            }
            DuplicateGuid { node, behind } => {
                add(Place::at_node(fabric, node, Frames::at(at)));
                behind.inspect(|&port| add(Place::at_port(fabric, port, Frames::at(at))));
                effects.extend(behind.map(Effect::PortTrouble));
            }
            _ => {}
        }
        effects.extend(contradiction.nodes().into_iter().map(Effect::Lost));
        if !matches!(contradiction, DuplicateLid { .. }) {
            effects.extend(contradiction.nodes().into_iter().map(Effect::Duplicated));
        }
    }
    Finding::new(Error, title, places).happened(frames).causing(effects, 0..=u64::MAX)
}
