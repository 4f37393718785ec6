//! The look that the panes share. Nothing depends on colour alone: a failure has a `!`, and a
//! selection is in reverse video or underlined.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Borders};

pub const FAILURE: Style = Style::new().red().bold();
pub const ACCENT: Style = Style::new().cyan();
pub const BOLD: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dim();
pub const SELECTED: Style = Style::new().reversed();

/// Draws the rule above a pane, in a heavy line if the pane has the focus. Returns the area below.
pub fn rule(frame: &mut Frame, area: Rect, has_focus: bool, title: &str, place: &str) -> Rect {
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
pub fn mark_row(frame: &mut Frame, area: Rect, row: usize, has_focus: bool) {
    if let Some(row) = area.rows().nth(row) {
        frame.buffer_mut().set_style(row, if has_focus { SELECTED } else { BOLD.underlined() });
    }
}

pub fn failure_style(is_failure: bool) -> Style {
    if is_failure { FAILURE } else { Style::new() }
}

pub fn failure_mark(is_failure: bool) -> char {
    if is_failure { '!' } else { ' ' }
}
