//! What a fabric is told besides the packets: names from outside, and the files that the frames are from.

use mad_dissect::Packet;
use mad_dissect::source::Origins;
use mad_dissect::track::{Namer, Names, Seen, Tracked};

use super::Fabric;
use crate::model::{Background, Recalled, Start, Target, TargetRef, TextError, Topology};

impl Fabric {
    /// The fabric that ibnetdiscover printed: nodes, names, links, LIDs and rates. It has no history.
    pub fn from_netdiscover(text: &str) -> Result<Self, TextError> {
        let mut fabric = Self { saw_management: true, ..Self::default() };
        fabric.survey.topology = Topology::from_netdiscover(text)?;
        Ok(fabric)
    }

    /// The same, with names from outside the input.
    #[must_use]
    pub fn with_background(mut self, background: Background) -> Self {
        self.survey.topology.background = background;
        self.survey.topology.mark_namesakes();
        self
    }

    /// The same, for frames that are merged from several files.
    #[must_use]
    pub fn with_origins(self, origins: Origins) -> Self {
        Self { origins, ..self }
    }

    /// Which file each frame is from. Whatever cites a frame does so through these.
    pub fn origins(&self) -> &Origins {
        &self.origins
    }

    /// Who the earlier fabric says was behind `target` at `frame`, as far as the input agrees.
    /// It is a name to show, and no evidence.
    pub fn recall(&self, target: &Target, frame: u64) -> Option<Recalled<'_>> {
        self.topology().recall(target.borrowed(), |part| self.port_behind(&part.into(), frame))
    }

    /// The port by which the last hop of a directed route leaves, going by the same.
    pub(crate) fn recall_exit(&self, target: &Target, frame: u64) -> Option<Recalled<'_>> {
        let (before, exit) = target.split_last()?;
        let Recalled { topology, port } = self.recall(&before, frame)?;
        let passes_on = topology[port.node].is_switch() || before.ports().is_empty();
        Some(Recalled { topology, port: topology.port(port.node, exit).filter(|_| passes_on)? })
    }

    pub(in crate::model) fn into_topology(self) -> Topology {
        self.survey.topology
    }

    /// Whether the end of a recording ends the running sweep: its program has left the fabric as it
    /// is. It says nothing of a sweep in another file that goes on.
    pub(super) fn is_own_end(&self, mark: &Packet) -> bool {
        let sweep = self.sweeps.running();
        !sweep.is_some_and(|sweep| self.origins.goes_on(sweep.end.frame, mark.frame.number))
    }
}

impl Namer for Fabric {
    fn name(&mut self, seen: &Seen, tracked: &Tracked) -> Names {
        self.observe_mad(seen, tracked);
        let topology = self.topology();
        let name = |target| {
            let shown = topology.resolve_ref(target).map(|port| Recalled { topology, port });
            let found =
                shown.or_else(|| topology.recall(target, |part| topology.resolve_ref(part)))?;
            found.topology.name(found.port.node).cloned()
        };
        let requester = Start::requester(seen).map(TargetRef::from).and_then(name);
        let agent = TargetRef::of(seen).and_then(name);
        let (source, destination) =
            if seen.mad.is_response() { (agent, requester) } else { (requester, agent) };
        Names { source, destination }
    }
}
