//! The field tree.

use super::style::{BOLD, failure_mark, failure_style, mark_row, rule};
use crate::view::app::{App, Pane};
use crate::view::details::Field;
use mad_dissect::Buffer;
use mad_dissect::fields::summary;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

const INDENT: usize = 2;

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let (details, has_focus) = (&mut app.details, app.focus == Pane::Tree);
    let Some(packet) = details.packet() else {
        rule(frame, area, has_focus, "Fields", "");
        return;
    };
    // The title repeats the details of the summary line, which a narrow list cuts off.
    let title = Buffer::string(|out| {
        out.push_str(&format!("Frame {}", packet.frame.number));
        summary::part(out, 0, ": ", |out| summary::push_details(&packet, app.line.show_keys, out));
    });
    let (selected, count) = (details.selected, details.fields.len());
    let place = match details.left_out {
        0 => format!("{}/{count}", selected + 1),
        more => format!("{}/{count}, {more} more not shown", selected + 1),
    };
    let area = rule(frame, area, has_focus, &title, &place);
    let window = details.scroll.window(area.height, count, Some(selected..selected + 1));
    let lines: Vec<_> = details.fields[window.clone()].iter().map(line).collect();
    frame.render_widget(Paragraph::new(lines).scroll((0, details.scroll.shift)), area);
    mark_row(frame, area, selected.saturating_sub(window.start), has_focus);
}

fn line(field: &Field) -> Line<'static> {
    let fold = match (field.has_children, field.is_open) {
        (false, _) => ' ',
        (true, false) => '▸',
        (true, true) => '▾',
    };
    let (mark, indent) = (failure_mark(field.is_failure), INDENT * field.depth);
    let is_heading = field.depth == 0 && field.is_open && !field.is_failure;
    let style = if is_heading { BOLD } else { failure_style(field.is_failure) };
    Line::styled(format!("{mark} {:indent$}{fold} {}", "", field.text), style)
}
