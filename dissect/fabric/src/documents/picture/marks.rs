//! Which nodes and links of the picture are marked, and as what.

use std::collections::BTreeMap;

use hashlink::{LinkedHashMap, LinkedHashSet};
use mad_dissect::Severity;

use super::look::Look;
use crate::model::{Contradiction, Fabric, NodeId, PortId};
use crate::{Finding, Place, words};

/// What to mark as trouble, each with a few words on why.
#[derive(Debug, Clone, Default)]
pub struct Marks {
    pub(super) nodes: BTreeMap<NodeId, Mark>,
    /// By their ends, the lower first.
    pub(super) links: BTreeMap<[PortId; 2], Mark>,
    /// The names of what is marked, by its look and what that means.
    pub(super) legend: LinkedHashMap<(Look, String), LinkedHashSet<String>>,
}

#[derive(Debug, Clone)]
pub(super) struct Mark {
    pub look: Look,
    pub note: String,
}

impl Marks {
    /// The targets of a verdict's errors and warnings. Of effects, only lost links and nodes are
    /// marked, so that the switch which reports a fault does not look faulty.
    pub fn of(findings: &[Finding], fabric: &Fabric) -> Self {
        let mut marks = Self::default();
        let troubles = findings.iter().filter(|finding| finding.severity != Severity::Note);
        // Of several marks the first stays, and that should be a cause's.
        let (causes, effects): (Vec<_>, Vec<_>) = troubles.partition(|it| it.caused_by.is_none());
        for finding in causes.into_iter().chain(effects) {
            match finding.kind {
                "link_down" => marks.links_of(finding, fabric, Look::LinkDown),
                "flapping_link" => marks.links_of(finding, fabric, Look::Flapping),
                "degraded_link" => marks.links_of(finding, fabric, Look::Degraded),
                "link_not_active" => marks.links_of(finding, fabric, Look::Inactive),
                "port_fell" => marks.fallen_ports_of(finding, fabric),
                "switch_down" => marks.nodes_of(finding, fabric, Look::SwitchDown),
                "unreachable" => marks.nodes_of(finding, fabric, Look::Unreachable),
                _ if finding.caused_by.is_none() => marks.targets_of(finding, fabric),
                _ => {}
            }
        }
        marks
    }

    /// What the model itself knows to have gone wrong, where there is no verdict.
    pub fn trouble(fabric: &Fabric) -> Self {
        let mut marks = Self::default();
        for group in fabric.outage_groups() {
            let note = format!("unreachable {}", words::outage_span(fabric, &group));
            group.iter().for_each(|it| marks.node(fabric, it.node, Look::Unreachable, &note));
        }
        for sighting in fabric.contradictions() {
            let note = words::contradiction_kind(&sighting.contradiction).replace('_', " ");
            let note = note.replace("guid", "GUID").replace("lid", "LID");
            for node in sighting.contradiction.nodes() {
                marks.node(fabric, node, Look::NamedNode, &note);
            }
            if let Contradiction::DuplicateGuid { behind: Some(port), .. } = sighting.contradiction
            {
                marks.port(fabric, port, Look::NamedLink, "leads to a duplicate GUID");
            }
        }
        for (ends, state) in fabric.topology().inactive_links() {
            marks.link(fabric, ends, Look::Inactive, &format!("still {state}"));
        }
        for link in fabric.links().iter().flat_map(|links| &links.histories) {
            let (look, note) = match link.falls.count {
                0 => (Look::Fell, "was reset".into()),
                falls => (Look::LinkDown, format!("fell {}", words::count(falls, "time"))),
            };
            marks.port(fabric, link.breaks[0].port, look, &note);
        }
        for node in fabric.refusals().iter().filter_map(|set| words::set_node(fabric, set)) {
            marks.node(fabric, node, Look::NamedNode, "refused a Set");
        }
        marks
    }

    /// For a finding that names both ends of each link.
    fn links_of(&mut self, finding: &Finding, fabric: &Fabric, look: Look) {
        let ends: Vec<_> = ports(finding, fabric).collect();
        let links = match ends[..] {
            // If the cable was moved, these have other peers by now.
            [near, far] => vec![[near, far]],
            _ => ends.iter().filter_map(|&near| Some([near, fabric.last_peer(near)?])).collect(),
        };
        if links.is_empty() {
            self.nodes_of(finding, fabric, Look::NamedNode);
        }
        links.into_iter().for_each(|ends| self.link(fabric, ends, look, &finding.title));
    }

    fn fallen_ports_of(&mut self, finding: &Finding, fabric: &Fabric) {
        for near in ports(finding, fabric) {
            if let Some(far) = fabric.last_peer(near) {
                self.link(fabric, [near, far], Look::Fell, &finding.title);
            }
        }
    }

    fn nodes_of(&mut self, finding: &Finding, fabric: &Fabric, look: Look) {
        for place in &finding.targets {
            match (place.who.node, port(place, fabric)) {
                (_, Some(port)) => self.node_at(fabric, port, look, &finding.title),
                (Some(node), None) => self.node(fabric, node, look, &finding.title),
                (None, None) => {}
            }
        }
    }

    fn targets_of(&mut self, finding: &Finding, fabric: &Fabric) {
        for place in &finding.targets {
            match (place.who.node, port(place, fabric)) {
                (_, Some(port)) => self.port(fabric, port, Look::NamedLink, &finding.title),
                (Some(node), None) => self.node(fabric, node, Look::NamedNode, &finding.title),
                (None, None) => {}
            }
        }
    }

    /// Marks the link of a port or, if that is unknown, its node.
    fn port(&mut self, fabric: &Fabric, near: PortId, look: Look, note: &str) {
        match fabric.last_peer(near) {
            Some(far) => self.link(fabric, [near, far], look, note),
            None => self.node_at(fabric, near, Look::NamedNode, note),
        }
    }

    /// Marks a node for one of its ports, which the legend names.
    fn node_at(&mut self, fabric: &Fabric, port: PortId, look: Look, note: &str) {
        self.mark_node(port.node, look, note, words::port(fabric.topology(), port));
    }

    fn node(&mut self, fabric: &Fabric, node: NodeId, look: Look, note: &str) {
        self.mark_node(node, look, note, fabric.topology().label(node));
    }

    fn mark_node(&mut self, node: NodeId, look: Look, note: &str, name: String) {
        let mark = self.nodes.entry(node).or_insert_with(|| Mark::new(look, note));
        if mark.look == look {
            self.explain(look, note, name);
        }
    }

    fn link(&mut self, fabric: &Fabric, mut ends: [PortId; 2], look: Look, note: &str) {
        ends.sort_unstable();
        let mark = self.links.entry(ends).or_insert_with(|| Mark::new(look, note));
        if mark.look == look {
            self.explain(look, note, words::link(fabric.topology(), ends));
        }
    }

    fn explain(&mut self, look: Look, note: &str, name: String) {
        let meaning = look.style().meaning.unwrap_or(note);
        let entry = self.legend.entry((look, meaning.into()));
        entry.or_insert_with(LinkedHashSet::new).replace(name);
    }
}

impl Mark {
    fn new(look: Look, note: &str) -> Self {
        Self { look, note: note.into() }
    }
}

fn ports(finding: &Finding, fabric: &Fabric) -> impl Iterator<Item = PortId> {
    finding.targets.iter().filter_map(|place| port(place, fabric))
}

fn port(place: &Place, fabric: &Fabric) -> Option<PortId> {
    fabric.topology().port(place.who.node?, place.port?.try_into().ok()?)
}
