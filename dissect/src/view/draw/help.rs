//! The list of keys.

use super::style::{ACCENT, BOLD, rule};
use crate::view::keys::SECTIONS;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

const COLUMN_WIDTH: u16 = 39;

pub fn draw(frame: &mut Frame, area: Rect) {
    let area = rule(frame, area, true, "Keys", "any key goes back").inner(Margin::new(1, 1));
    let columns = Layout::horizontal([Constraint::Max(COLUMN_WIDTH); SECTIONS.len()]).split(area);
    for ((heading, bindings), &column) in SECTIONS.into_iter().zip(columns.iter()) {
        let width = bindings.iter().map(|it| it.label.chars().count()).max().unwrap_or(0);
        let mut lines = vec![Line::styled(heading, BOLD)];
        lines.extend(bindings.iter().map(|binding| {
            let label = Span::styled(format!("{:width$}  ", binding.label), ACCENT);
            Line::from_iter([label, binding.meaning.into()])
        }));
        frame.render_widget(Paragraph::new(lines), column);
    }
}
