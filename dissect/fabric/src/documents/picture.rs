//! The fabric as SVG: switches in tiers, with the hosts of each as small squares below it.
//!
//! It has no style sheet and no script, and takes its colour from the text around it.

mod layout;
mod legend;
mod look;
mod marks;

pub use marks::Marks;

use std::cmp::Reverse;

use foldhash::HashMap;
use maud::{Markup, html};

use super::words;
use crate::model::{Fabric, NodeId};
use layout::{Layout, Shape};
use look::{Look, Style};
use mad_dissect::fields::text::printable;

const FONT_SIZE: i64 = 11;
/// More marks than this of one look are drawn thin and without badges, or they would hide the fabric.
const MAX_BOLD_MARKS: usize = 12;

/// An `svg` element with every node that the capture showed, or `None` if it showed none. A
/// fabric of over 36 leaf switches is wider than a page, so put it in something that scrolls.
pub fn picture(fabric: &Fabric, marks: &Marks) -> Option<Markup> {
    let topology = fabric.topology();
    topology.nodes().next()?;
    let layout = Layout::new(fabric, marks);
    let nodes: Vec<_> =
        topology.nodes().filter_map(|(id, _)| Some((id, layout.shapes.get(&id)?))).collect();
    let switches = topology.nodes().filter(|(_, node)| node.is_switch()).count();
    let caption = format!(
        "{} and {}. Each square is a host, below its switch; point at one for its name.",
        words::count(switches, "switch"),
        words::count(nodes.len() - switches, "host"),
    );
    let styles = styles(marks);
    let (legend, height) = legend::legend(marks, &styles, &caption, layout.height);
    let width = layout.width.max(legend::WIDTH);
    let mut marked_links: Vec<_> = (marks.links.iter())
        .filter_map(|(ends, mark)| Some((ends, mark, layout.line(ends[0].node, ends[1].node)?)))
        .collect();
    marked_links.sort_by_key(|(_, mark, _)| Reverse(mark.look));
    Some(html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="The fabric, with its trouble marked"
            width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="monospace" font-size=(FONT_SIZE) fill="currentColor" {
            (plain_links(fabric, &layout))
            @for (ends, mark, line) in &marked_links {
                @let title = format!("{}: {}", words::link(topology, **ends), mark.note);
                (styles[&mark.look].stroke(&line.path, Some(&printable(&title))))
            }
            @for &(id, shape) in &nodes {
                @let mark = marks.nodes.get(&id).map(|mark| (&styles[&mark.look], &*mark.note));
                (node(fabric, id, shape, mark))
            }
            @for (_, mark, line) in &marked_links { (styles[&mark.look].badge(line.middle)) }
            @for (id, shape) in &nodes {
                @if let Some(mark) = marks.nodes.get(id) { (styles[&mark.look].badge(shape.badge())) }
            }
            (legend)
        }
    })
}

fn styles(marks: &Marks) -> HashMap<Look, Style> {
    let mut counts = HashMap::<_, usize>::default();
    for mark in marks.nodes.values().chain(marks.links.values()) {
        *counts.entry(mark.look).or_default() += 1;
    }
    let styles = counts.into_iter().map(|(look, count)| match look.style() {
        style if count > MAX_BOLD_MARKS => {
            (look, Style { sign: None, width: style.width / 2.0, ..style })
        }
        style => (look, style),
    });
    styles.collect()
}

/// The links between switches.
fn plain_links(fabric: &Fabric, layout: &Layout) -> Markup {
    let topology = fabric.topology();
    let switches = topology.nodes().filter(|(_, node)| node.is_switch());
    let ports = switches.flat_map(|(id, _)| topology.ports(id));
    let lines = ports.filter_map(|(near, port)| {
        let far = port.peer.filter(|&far| near < far && topology[far.node].is_switch())?;
        Some(layout.line(near.node, far.node)?.path)
    });
    let lines: Vec<_> = lines.collect();
    // Many lines must stay a background.
    let width = (6.0 / (lines.len().max(1) as f64).sqrt()).clamp(0.1, 1.0);
    html! {
        path d=(lines.concat()) fill="none" stroke="currentColor" opacity="0.35" stroke-width=(format!("{width:.2}")) {}
    }
}

fn node(fabric: &Fabric, id: NodeId, shape: &Shape, mark: Option<(&Style, &str)>) -> Markup {
    let (topology, (style, note)) = (fabric.topology(), mark.unzip());
    let mut title = topology.label(id);
    title.extend(
        topology.end_ports(id).filter_map(|(_, port)| Some(format!(", LID {}", port.lids?))),
    );
    title.extend(note.map(|note| format!(": {note}")));
    let Shape { x, y, width, height, .. } = *shape;
    let (middle_x, middle_y) = (x + width / 2, y + height / 2);
    let opacity = if shape.label.is_some() || mark.is_some() { "0.12" } else { "0.35" };
    let color = style.map(|style| style.color);
    html! {
        rect x=(x) y=(y) width=(width) height=(height) rx="2" fill=[color] fill-opacity=(opacity)
            stroke=[color] stroke-width=[style.map(|it| it.width)] stroke-dasharray=[style.and_then(|it| it.dashes)] {
            title { (printable(&title)) }
        }
        @if let Some(label) = &shape.label {
            text x=(middle_x) y=(middle_y) text-anchor="middle" dominant-baseline="central" pointer-events="none"
                transform=[(height > width).then(|| format!("rotate(-90 {middle_x} {middle_y})"))] { (label) }
        }
    }
}
