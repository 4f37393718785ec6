//! Draws `docs/view.svg` from the viewer's screen. `INSTA_UPDATE=always` writes it, as it does the
//! snapshots.

use super::viewer::Viewer;
use crate::support::root;
use maud::{Markup, html};
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use std::fs;

const CELL_WIDTH: usize = 8;
const CELL_HEIGHT: usize = 18;
const BASELINE: usize = 13;
const MARGIN: usize = 12;
const BACKGROUND: &str = "#16181d";

#[test]
fn the_picture_shows_what_the_viewer_does() {
    let mut viewer = Viewer::open("opensm/diags.pcap", &["--color=always"]);
    viewer.resize(132, 32).press("fmad.method in {Get, GetResp}\n");
    viewer.press(":41\n:48\n\t/node_guid\n");
    let picture = svg(viewer.buffer()).into_string().replace("</g>", "</g>\n") + "\n";
    let path = root().join("docs/view.svg");
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(&path, &picture).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == picture, "INSTA_UPDATE=always redraws it");
}

fn svg(screen: &Buffer) -> Markup {
    let (columns, rows) = (usize::from(screen.area.width), usize::from(screen.area.height));
    let (width, height) = (columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } font-size="13.3"
            font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" {
            title { "maddump view: a packet list above a field tree and the bytes in hex" }
            rect width=(width) height=(height) rx="8" fill=(BACKGROUND) {}
            @for (row, cells) in screen.content.chunks(columns).enumerate() {
                g transform={ "translate(" (MARGIN) " " (MARGIN + row * CELL_HEIGHT) ")" } {
                    (line(cells))
                }
            }
        }
    }
}

fn line(cells: &[Cell]) -> Markup {
    let alike = |left: &Cell, right: &Cell| {
        left.style() == right.style() && rule_height(left) == rule_height(right)
    };
    let mut column = 0;
    let runs = cells.chunk_by(alike).map(|cells| {
        column += cells.len();
        run(column - cells.len(), cells)
    });
    html! { @for run in runs { (run) } }
}

/// Each character is placed, and rules are drawn, so that the columns line up in any font.
fn run(start: usize, cells: &[Cell]) -> Markup {
    let has = |modifier| cells[0].modifier.contains(modifier);
    let ink = match cells[0].fg {
        Color::Red => "#ff7b72",
        Color::Cyan => "#56c8d8",
        _ if has(Modifier::DIM) => "#8b919c",
        _ => "#d8dbe2",
    };
    let bar = |y, height| {
        let (x, width) = (start * CELL_WIDTH, cells.len() * CELL_WIDTH);
        html! { rect x=(x) y=(y) width=(width) height=(height) fill=(ink) {} }
    };
    let printed = (start..).zip(cells).filter(|(_, cell)| cell.symbol() != " ");
    let (places, text): (Vec<_>, String) =
        printed.map(|(column, cell)| ((column * CELL_WIDTH).to_string(), cell.symbol())).unzip();
    html! {
        @if has(Modifier::REVERSED) { (bar(0, CELL_HEIGHT)) }
        @if has(Modifier::UNDERLINED) { (bar(CELL_HEIGHT - 2, 1)) }
        @if let Some(height) = rule_height(&cells[0]) {
            (bar(CELL_HEIGHT / 2, height))
        } @else if !text.is_empty() {
            text x=(places.join(" ")) y=(BASELINE) font-weight=[has(Modifier::BOLD).then_some("bold")]
                fill=(if has(Modifier::REVERSED) { BACKGROUND } else { ink }) { (text) }
        }
    }
}

fn rule_height(cell: &Cell) -> Option<usize> {
    ["─", "━"].iter().position(|&rule| rule == cell.symbol()).map(|weight| weight + 1)
}
