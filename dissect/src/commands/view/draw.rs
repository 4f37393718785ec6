//! Lays out the screen. Nothing depends on colour alone: a failure has a `!`, and a selection is in
//! reverse video or underlined.

mod bars;
mod help;
mod hex;
mod list;
mod tree;

pub(super) use list::Summaries;

use super::app::{App, Pane, SPOOL_FAILURE};
use anyhow::Context;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Borders};

/// From this width on, the tree and the bytes stand side by side.
const WIDE: u16 = 132;

const FAILURE: Style = Style::new().red().bold();
const ACCENT: Style = Style::new().cyan();
const BOLD: Style = Style::new().bold();
const QUIET: Style = Style::new().dim();
const SELECTED: Style = Style::new().reversed();

impl App {
    pub fn draw(&mut self, frame: &mut Frame) -> anyhow::Result<()> {
        self.has_changed = false;
        self.prompt.iter_mut().for_each(|prompt| _ = prompt.review());
        let status = bars::Status::new(self, frame.area().width);
        let [bar, body, bottom] =
            frame.area().layout(&Layout::vertical([Length(1), Fill(1), Length(status.height())]));
        if self.shows_help {
            help::draw(frame, body);
        } else {
            for (pane, area) in self.panes(body) {
                match pane {
                    Pane::List => list::draw(self, frame, area).context(SPOOL_FAILURE)?,
                    Pane::Tree => tree::draw(self, frame, area),
                    Pane::Hex => hex::draw(self, frame, area),
                }
            }
        }
        status.draw(self, frame, bottom);
        bars::draw_filter(self, frame, bar, body);
        if !self.has_color {
            frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
        }
        Ok(())
    }

    fn panes(&self, body: Rect) -> Vec<(Pane, Rect)> {
        if self.is_zoomed {
            return vec![(self.focus, body)];
        }
        let [list, rest] = body.layout(&Layout::vertical([Percentage(38), Fill(1)]));
        let [tree, hex] = rest.layout(&if body.width >= WIDE {
            Layout::horizontal([Fill(1), Length(hex::WIDTH)]).spacing(1)
        } else {
            Layout::vertical([Fill(2), Fill(1)])
        });
        vec![(Pane::List, list), (Pane::Tree, tree), (Pane::Hex, hex)]
    }
}

/// Draws the rule above a pane, which is heavy if it has the keys, and gives the area below.
fn rule(frame: &mut Frame, area: Rect, has_focus: bool, title: &str, place: &str) -> Rect {
    let (line, style) = if has_focus {
        (BorderType::Thick, ACCENT.bold())
    } else {
        (BorderType::Plain, Style::new())
    };
    let stroke = line.to_border_set().horizontal_top;
    let mut block = Block::new().borders(Borders::TOP).border_type(line).border_style(style);
    let place = if place.is_empty() { String::new() } else { format!(" {place} {stroke}") };
    let room = usize::from(area.width).saturating_sub(place.chars().count() + 5);
    let title = match title.char_indices().nth(room) {
        Some((end, _)) => format!("{stroke} {}… ", &title[..end]),
        None => format!("{stroke} {title} "),
    };
    block = block.title(title).title(Line::from(place).right_aligned());
    let inner = block.inner(area);
    frame.render_widget(block, area);
    inner
}

/// Marks the selected row of a pane.
fn mark_row(frame: &mut Frame, area: Rect, row: usize, has_focus: bool) {
    if let Some(row) = area.rows().nth(row) {
        frame.buffer_mut().set_style(row, if has_focus { SELECTED } else { BOLD.underlined() });
    }
}

fn failure_style(is_failure: bool) -> Style {
    if is_failure { FAILURE } else { Style::new() }
}

fn failure_mark(is_failure: bool) -> char {
    if is_failure { '!' } else { ' ' }
}
