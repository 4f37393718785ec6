//! What the models of a fabric know. One that was not chosen knows nothing.

use hashlink::LinkedHashMap;
use mad_codec::PKey;

use super::Fabric;
use crate::model::multicast::Multicast;
use crate::model::partitions::Partitions;
use crate::model::settings::Settings;
use crate::model::{
    End, Event, History, Links, Moment, Outage, PhaseKind, PortId, SetRecord, Sighting, Sweep,
    Target, Topology, Window,
};

impl Fabric {
    /// The nodes, links, LIDs and forwarding tables.
    pub fn topology(&self) -> &Topology {
        &self.survey.topology
    }

    /// What the model did not believe.
    pub fn contradictions(&self) -> &[Sighting] {
        &self.survey.contradictions.list
    }

    /// The spells for which a node was unreachable.
    pub fn outages(&self) -> &[Outage] {
        &self.reach.outages
    }

    /// The outages, grouped where they have one cause and begin and end in the same sweeps.
    pub fn outage_groups(&self) -> Vec<Vec<&Outage>> {
        let mut groups = LinkedHashMap::<_, Vec<_>>::new();
        for outage in self.outages() {
            let since = self.history.section(outage.since.frame);
            let until = outage.until.map(|until| self.history.section(until.frame));
            groups.entry((since, outage.cause, until)).or_insert_with(Vec::new).push(outage);
        }
        let mut groups: Vec<_> = groups.into_iter().map(|(_, group)| group).collect();
        groups.sort_by_key(|group| group[0].since);
        groups.iter_mut().for_each(|group| group.sort_by_key(|outage| outage.lid));
        groups
    }

    /// After how many sweeps reach was not judged, because they came faster than that could be done.
    pub fn unjudged_sweeps(&self) -> u64 {
        self.reach.skipped
    }

    /// The sweep that was, or may have been, still at work when the capture ended.
    pub fn unfinished_sweep(&self) -> Option<&Sweep> {
        self.unfinished.as_ref()
    }

    /// Whether the capture ends in a sweep that has yet to make some links Active.
    pub fn is_coming_up(&self) -> bool {
        self.unfinished.is_some() && self.topology().inactive_links().next().is_some()
    }

    /// Whether tables of this kind were being written when the capture ended, or a write got no
    /// answer. The known ones then need not fit together.
    pub fn is_writing(&self, kind: PhaseKind) -> bool {
        self.unfinished_phase == Some(kind) || self.awaits_answer(kind)
    }

    /// Whether a Set of this kind has had no answer.
    pub fn awaits_answer(&self, kind: PhaseKind) -> bool {
        self.unanswered_phases.contains(&kind)
    }

    /// Whether any of its management traffic is Omni-Path's.
    pub fn is_omni_path(&self) -> bool {
        self.is_omni_path
    }

    /// The sweeps.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// [`Model::Events`](super::Model::Events), in the order in which they came to light.
    pub fn events(&self) -> &[Event] {
        self.events.as_ref().map_or(&[], |events| &events.list)
    }

    /// [`Model::Links`](super::Model::Links).
    pub fn links(&self) -> Option<&Links> {
        self.links.as_ref()
    }

    /// [`Model::Refusals`](super::Model::Refusals), in the order of their responses.
    pub fn refusals(&self) -> &[SetRecord] {
        self.refusals.as_ref().map_or(&[], |refusals| &refusals.list)
    }

    /// [`Model::Sets`](super::Model::Sets), in the order of their responses.
    pub fn sets(&self) -> &[SetRecord] {
        self.alterations.as_ref().and_then(|sets| sets.records.as_deref()).unwrap_or_default()
    }

    pub(crate) fn partitions(&self) -> Option<&Partitions> {
        self.partitions.as_ref()
    }

    /// The keys of an end port, if the capture shows the start of its table.
    pub(crate) fn p_keys(&self, port: PortId) -> Option<Vec<PKey>> {
        Some(self.partitions()?.of_end_port(port)?.keys().collect())
    }

    pub(crate) fn multicast(&self) -> Option<&Multicast> {
        self.multicast.as_ref()
    }

    pub(in crate::model) fn settings(&self) -> Option<&Settings> {
        self.settings.as_ref()
    }

    /// The port behind `target` at `frame`. If the frames up to there do not reveal it, later ones do.
    pub fn port_behind(&self, target: &Target, frame: u64) -> Option<PortId> {
        self.survey.hindsight.port_behind(target, frame)
    }

    /// The port to which this one's link leads, or last led.
    pub fn last_peer(&self, port: PortId) -> Option<PortId> {
        self.survey.hindsight.last_peer(port)
    }

    /// How far the directed route of the request at `frame` worked: the exit port of the last node
    /// on it that answered in the same sweep or, if none did, at any time until then.
    pub fn last_answering(&self, target: &Target, frame: u64) -> Option<PortId> {
        let within =
            |frames| self.survey.hindsight.last_answering(self.topology(), (target, frame), frames);
        within(self.history.span_around(frame).unwrap_or(frame..=frame))
            .or_else(|| within(0..=frame))
    }

    /// The known ports by which the request at `frame` had to leave each node on its way. The way to
    /// a LID is that of the last forwarding tables.
    pub fn exits_to(&self, target: &Target, frame: u64) -> Vec<PortId> {
        let topology = self.topology();
        match target.as_lid().zip(topology.vantage()) {
            Some((lid, from)) => {
                topology.trace(from, lid).hops.iter().map(|hop| hop.exit).collect()
            }
            None => {
                let mut exits = Vec::from_iter(
                    self.survey.hindsight.exits_backwards(topology, (target, frame)),
                );
                exits.reverse();
                exits
            }
        }
    }

    /// The port by which the last forwarding tables send a request to a LID, or its answer, into a
    /// link whose far end is not known.
    pub(crate) fn unknown_link_to(&self, target: &Target) -> Option<PortId> {
        let (topology, lid) = (self.topology(), target.as_lid()?);
        let (from, to) = (topology.vantage()?, topology.holder(lid)?);
        let unknown_link = |from, lid| match topology.trace(from, lid).end {
            End::UnknownLink(exit) => Some(exit),
            _ => None,
        };
        unknown_link(from, lid).or_else(|| unknown_link(to, topology[from].lids?.base))
    }

    /// The part of the history that is asked about.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The last MAD.
    pub fn last_moment(&self) -> Moment {
        self.survey.now
    }

    /// Whether there was any SMP, or any SA record that describes the fabric.
    pub fn saw_management(&self) -> bool {
        self.saw_management
    }

    /// How many facts and entries were past a limit of some model.
    pub fn left_out(&self) -> u64 {
        let optional = [
            self.settings.as_ref().map(|it| it.left_out),
            self.refusals.as_ref().map(|it| it.left_out),
            self.events.as_ref().map(|it| it.left_out),
            self.alterations.as_ref().map(|it| it.left_out),
            self.partitions.as_ref().map(|it| it.left_out),
            self.multicast.as_ref().map(|it| it.tables.left_out + it.groups.left_out),
        ];
        let survey = self.survey.left_out + self.survey.contradictions.left_out;
        survey
            + self.reach.left_out
            + self.history.left_out
            + optional.iter().flatten().sum::<u64>()
    }
}
