//! Where each node of the picture goes.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Marks;
use crate::model::{Fabric, Node, NodeId};
use mad_dissect::fields::text::printable;

pub(super) const MARGIN: i64 = 10;
pub(super) const CHAR_WIDTH: i64 = 7;

const PAGE_WIDTH: i64 = 1080;
const NARROWEST_COLUMN: i64 = 30;
const WIDEST_COLUMN: i64 = 200;
const SWITCH_THICKNESS: i64 = 20;
const TIER_GAP: i64 = 110;
/// Leaves room for the mark of a host's link.
const HOST_GAP: i64 = 44;
const MAX_LABEL: usize = 20;

/// A box, with a label if it is a switch.
pub(super) struct Shape {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
    pub label: Option<String>,
}

impl Shape {
    /// Where a badge hides no label.
    pub fn badge(&self) -> (i64, i64) {
        match self.label {
            Some(_) => (self.x + self.width + 2, self.y),
            None => (self.x + self.width / 2, self.y + self.height / 2),
        }
    }
}

/// The course of a link.
pub(super) struct Line {
    pub path: String,
    pub middle: (i64, i64),
}

#[derive(Default)]
pub(super) struct Layout {
    pub shapes: HashMap<NodeId, Shape>,
    pub width: i64,
    pub height: i64,
}

impl Layout {
    pub fn new(fabric: &Fabric, marks: &Marks) -> Self {
        let mut hosts = hosts_by_switch(fabric, marks);
        let tiers = tiers(fabric);
        let strays = hosts.remove(&None).unwrap_or_default();
        let columns = tiers.iter().map(Vec::len).max().unwrap_or(1) as i64;
        let span = PAGE_WIDTH.clamp(columns * NARROWEST_COLUMN, columns * WIDEST_COLUMN);
        let mut layout = Self { width: span + 2 * MARGIN, height: MARGIN, ..Self::default() };
        for (level, tier) in tiers.iter().enumerate().rev() {
            let members: HashSet<_> = tier.iter().collect();
            let within = |&id: &NodeId| neighbors(fabric, id).any(|peer| members.contains(&peer));
            if level + 1 < tiers.len() {
                layout.height += TIER_GAP;
            } else if tier.iter().any(within) {
                layout.height += TIER_GAP / 2;
            }
            layout.place_tier(fabric, tier, span);
        }
        let (top, leaves) =
            (layout.height + HOST_GAP, tiers.first().map_or(&[][..], Vec::as_slice));
        for (index, &leaf) in leaves.iter().enumerate() {
            let column = span / leaves.len() as i64;
            let middle = MARGIN + span * (2 * index as i64 + 1) / (2 * leaves.len() as i64);
            layout.place_hosts(&hosts.remove(&Some(leaf)).unwrap_or_default(), middle, column, top);
        }
        layout.place_hosts(&strays, MARGIN + span / 2, span, layout.height + HOST_GAP);
        layout.height += MARGIN;
        layout
    }

    pub fn line(&self, a: NodeId, b: NodeId) -> Option<Line> {
        let mut ends = [self.shapes.get(&a)?, self.shapes.get(&b)?];
        ends.sort_by_key(|shape| shape.y);
        let ([upper, lower], [from, to]) = (ends, ends.map(|shape| shape.x + shape.width / 2));
        let (x, y) = ((from + to) / 2, lower.y);
        if upper.y == lower.y {
            let rise = (30 + (from - to).abs() / 4).min(TIER_GAP);
            let path = format!("M{from} {y}Q{x} {} {to} {y}", y - rise);
            return Some(Line { path, middle: (x, y - rise / 2) });
        }
        let top = upper.y + upper.height;
        Some(Line { path: format!("M{from} {top}L{to} {y}"), middle: (x, (top + y) / 2) })
    }

    /// Labels stand upright where they would not fit side by side.
    fn place_tier(&mut self, fabric: &Fabric, tier: &[NodeId], span: i64) {
        let labels: Vec<_> =
            tier.iter().map(|&id| shortened(&fabric.topology().label(id))).collect();
        let longest = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) as i64;
        let (length, count) = (CHAR_WIDTH * longest.max(2) + 10, tier.len() as i64);
        let fits = length + 4 <= span / count;
        let (width, height) =
            if fits { (length, SWITCH_THICKNESS) } else { (SWITCH_THICKNESS, length) };
        for ((&id, label), index) in tier.iter().zip(labels).zip(0..) {
            let x = MARGIN + span * (2 * index + 1) / (2 * count) - width / 2;
            self.shapes.insert(id, Shape { x, y: self.height, width, height, label: Some(label) });
        }
        self.height += height;
    }

    fn place_hosts(&mut self, hosts: &[NodeId], middle: i64, room: i64, top: i64) {
        let pitch = if room >= 4 * NARROWEST_COLUMN { 18 } else { 11 };
        let per_row = ((room - 6) / pitch).min(hosts.len() as i64).max(1);
        let (left, side) = (middle - per_row * pitch / 2 + 1, pitch - 2);
        for (&id, index) in hosts.iter().zip(0..) {
            let (x, y) = (left + index % per_row * pitch, top + index / per_row * pitch);
            self.shapes.insert(id, Shape { x, y, width: side, height: side, label: None });
            self.height = self.height.max(y + side);
        }
    }
}

/// The end of a long label tends to be the same for all, so the start is kept.
fn shortened(label: &str) -> String {
    let label = printable(label);
    if label.chars().count() <= MAX_LABEL {
        return label;
    }
    label.chars().take(MAX_LABEL - 1).chain(['…']).collect()
}

/// The switches that a node is or was last linked to.
fn neighbors(fabric: &Fabric, node: NodeId) -> impl Iterator<Item = NodeId> {
    let peers = fabric.topology().ports(node).filter_map(|(port, _)| fabric.last_peer(port));
    peers.map(|peer| peer.node).filter(|&peer| fabric.topology()[peer].is_switch())
}

/// Each host is under its first switch, in the order of that switch's ports. Those with a marked link
/// come first, so that the mark crosses no other host.
fn hosts_by_switch(fabric: &Fabric, marks: &Marks) -> BTreeMap<Option<NodeId>, Vec<NodeId>> {
    let topology = fabric.topology();
    let marked: HashSet<_> = marks.links.keys().flatten().map(|end| end.node).collect();
    // A stand-in that is cut off has turned out to be a host that was known already.
    let is_host = |node: &Node| !(node.is_switch() || node.is_stand_in() && node.is_cut_off);
    let hosts = topology.nodes().filter(|(_, node)| is_host(node)).map(|(id, _)| {
        let mut peers = topology.ports(id).filter_map(|(port, _)| fabric.last_peer(port));
        (peers.find(|peer| topology[peer.node].is_switch()), id)
    });
    let mut hosts: Vec<_> = hosts.collect();
    hosts.sort_unstable_by_key(|&(port, id)| (!marked.contains(&id), port, id));
    let mut by_switch = BTreeMap::<_, Vec<_>>::new();
    for (port, host) in hosts {
        by_switch.entry(port.map(|port| port.node)).or_default().push(host);
    }
    by_switch
}

/// The switches by their distance from a host, each tier in the order of their names.
fn tiers(fabric: &Fabric) -> Vec<Vec<NodeId>> {
    let levels = fabric.topology().levels(|port| fabric.last_peer(port));
    let mut tiers = vec![Vec::new(); levels.values().max().map_or(1, |top| top + 1)];
    for (id, _) in fabric.topology().nodes().filter(|(_, node)| node.is_switch()) {
        tiers[levels.get(&id).copied().unwrap_or(0)].push(id);
    }
    tiers.retain(|tier| !tier.is_empty());
    for tier in &mut tiers {
        // By length first, which puts sw2 before sw10.
        tier.sort_by_cached_key(|&id| {
            let label = fabric.topology().label(id);
            (label.len(), label)
        });
    }
    tiers
}
