//! Lays out the screen.

mod bars;
mod help;
mod hex;
mod list;
mod style;
mod tree;

use super::app::{App, Pane, SPOOL_FAILURE};
use anyhow::Context;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Color;

/// From this width on, the tree and the bytes stand side by side.
const WIDE: u16 = 132;

impl App {
    pub fn draw(&mut self, frame: &mut Frame) -> anyhow::Result<()> {
        self.has_changed = false;
        if let Some(prompt) = &mut self.prompt {
            prompt.review();
        }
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
