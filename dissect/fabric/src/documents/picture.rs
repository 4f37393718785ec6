//! The fabric as SVG: switches in tiers, with the hosts of each as small squares below it.
//!
//! It has no style sheet and no script, and takes its colour from the text around it.

mod layout;

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::words;
use crate::model::{Contradiction, Fabric, NodeId, PortId};
use layout::{CHAR_WIDTH, Layout, MARGIN, Shape};
use mad_dissect::fields::text::printable;

const TROUBLE: &str = "#e03131";
const FONT_SIZE: i64 = 11;
const LEGEND_LINE: i64 = 17;
const LEGEND_WIDTH: i64 = 900;
const MAX_LEGEND_LINES: usize = 12;

/// What to mark as trouble, each with a few words on why.
#[derive(Debug, Clone, Default)]
pub struct Marks {
    nodes: BTreeMap<NodeId, String>,
    ports: BTreeMap<PortId, String>,
}

impl Marks {
    /// What the model itself knows to have gone wrong.
    pub fn trouble(fabric: &Fabric) -> Self {
        let mut marks = Self::default();
        for group in fabric.outage_groups() {
            let note = format!("unreachable {}", words::outage_span(&group));
            group.iter().for_each(|outage| marks.node(outage.node, &note));
        }
        for sighting in fabric.contradictions() {
            let note = words::contradiction_kind(&sighting.contradiction).replace('_', " ");
            let note = note.replace("guid", "GUID").replace("lid", "LID");
            sighting.contradiction.nodes().into_iter().for_each(|node| marks.node(node, &note));
            if let Contradiction::DuplicateGuid { behind: Some(port), .. } = sighting.contradiction
            {
                marks.link(port, "leads to a duplicate GUID");
            }
        }
        for link in fabric.links().iter().flat_map(|links| &links.histories) {
            marks.link(
                link.breaks[0].port,
                if link.falls.count == 0 { "was reset" } else { "fell" },
            );
        }
        for ([port, _], state) in fabric.topology().inactive_links() {
            marks.link(port, format!("still {state}"));
        }
        for node in fabric.refusals().iter().filter_map(|set| words::set_node(fabric, set)) {
            marks.node(node, "refused a Set");
        }
        marks
    }

    /// Marks a node. Of several notes, the first stays.
    pub fn node(&mut self, node: NodeId, note: impl Into<String>) {
        self.nodes.entry(node).or_insert_with(|| note.into());
    }

    /// Marks the link of a port. Of several notes, the first stays.
    pub fn link(&mut self, port: PortId, note: impl Into<String>) {
        self.ports.entry(port).or_insert_with(|| note.into());
    }
}

/// An `svg` element with every node that the capture showed, or `None` if it showed none. A
/// fabric of over 36 leaf switches is wider than a page, so put it in something that scrolls.
pub fn picture(fabric: &Fabric, marks: &Marks) -> Option<Markup> {
    let topology = fabric.topology();
    topology.nodes().next()?;
    let layout = Layout::new(fabric);
    let legend = legend(fabric, marks);
    let width = layout.width.max(LEGEND_WIDTH);
    let height = layout.height + LEGEND_LINE * (legend.len() as i64 + 1) + MARGIN;
    let legend_y = |line: usize| layout.height + LEGEND_LINE * (line as i64 + 1);
    let switches = topology.nodes().filter(|(_, node)| node.is_switch()).count();
    let hosts = words::count(topology.nodes().len() - switches, "host");
    let caption = format!(
        "{} and {hosts}. Each square is a host, below its switch; point at one for its name.",
        words::count(switches, "switch")
    );
    Some(html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="The fabric, with trouble in red"
            width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="monospace" font-size=(FONT_SIZE) fill="currentColor" {
            (links(fabric, &layout, marks))
            @for (id, _) in topology.nodes() { (node(fabric, id, &layout.shapes[&id], marks)) }
            text x=(MARGIN) y=(legend_y(0)) opacity="0.7" { (caption) }
            @for (line, text) in legend.iter().enumerate() {
                text x=(MARGIN) y=(legend_y(line + 1)) { tspan fill=(TROUBLE) { "■ " } (text) }
            }
        }
    })
}

fn links(fabric: &Fabric, layout: &Layout, marks: &Marks) -> Markup {
    let topology = fabric.topology();
    let (mut plain, mut plain_count, mut marked) = (String::new(), 0_u32, Vec::new());
    for (near, port) in topology.nodes().flat_map(|(id, _)| topology.ports(id)) {
        let Some(far) = fabric.last_peer(near).filter(|&far| near < far) else { continue };
        let line = || layout.line(near.node, far.node);
        if let Some(note) = marks.ports.get(&near).or(marks.ports.get(&far)) {
            let title = format!("{}: {note}", words::link(topology, [near, far]));
            marked.push((line(), port.peer.is_none(), printable(&title)));
        } else if port.peer.is_some()
            && [near, far].iter().all(|end| topology[end.node].is_switch())
        {
            plain += &line();
            plain_count += 1;
        }
    }
    // Many lines must stay a background.
    let width = (6.0 / f64::from(plain_count.max(1)).sqrt()).clamp(0.1, 1.0);
    html! {
        path d=(plain) fill="none" stroke="currentColor" opacity="0.35" stroke-width=(format!("{width:.2}")) {}
        @for (line, is_gone, title) in marked {
            path d=(line) fill="none" stroke=(TROUBLE) stroke-width="2" stroke-dasharray=[is_gone.then_some("4 3")] {
                title { (title) }
            }
        }
    }
}

fn node(fabric: &Fabric, id: NodeId, shape: &Shape, marks: &Marks) -> Markup {
    let (topology, note) = (fabric.topology(), marks.nodes.get(&id));
    let mut title = topology.label(id);
    title.extend(
        topology.end_ports(id).filter_map(|(_, port)| Some(format!(", LID {}", port.lids?))),
    );
    title.extend(note.map(|note| format!(": {note}")));
    let Shape { x, y, width, height, .. } = *shape;
    let (middle_x, middle_y) = (x + width / 2, y + height / 2);
    let opacity = if shape.label.is_some() { "0.12" } else { "0.35" };
    html! {
        rect x=(x) y=(y) width=(width) height=(height) rx="2"
            fill=[note.map(|_| TROUBLE)] fill-opacity=[note.is_none().then_some(opacity)] {
            title { (printable(&title)) }
        }
        @if let Some(label) = &shape.label {
            text x=(middle_x) y=(middle_y) text-anchor="middle" dominant-baseline="central" pointer-events="none"
                fill=[note.map(|_| "#fff")]
                transform=[(height > width).then(|| format!("rotate(-90 {middle_x} {middle_y})"))] { (label) }
        }
    }
}

/// A line for each note, with what it applies to.
fn legend(fabric: &Fabric, marks: &Marks) -> Vec<String> {
    let topology = fabric.topology();
    let mut by_note = BTreeMap::<_, Vec<_>>::new();
    for (&node, note) in &marks.nodes {
        by_note.entry((false, note)).or_default().push(topology.label(node));
    }
    for (&port, note) in &marks.ports {
        by_note.entry((true, note)).or_default().push(words::port(topology, port));
    }
    let (room, more) =
        ((LEGEND_WIDTH / CHAR_WIDTH) as usize - 16, by_note.len().saturating_sub(MAX_LEGEND_LINES));
    let lines = by_note.into_iter().take(MAX_LEGEND_LINES).map(|((_, note), names)| {
        let mut used = note.len();
        let fitting = names.iter().take_while(|name| {
            used += name.len() + 2;
            used <= room
        });
        let fitting = fitting.count().max(1);
        printable(&format!("{note}: {}", words::list(names.into_iter(), fitting)))
    });
    lines.chain((more > 0).then(|| format!("and {}", words::count(more, "other kind")))).collect()
}
