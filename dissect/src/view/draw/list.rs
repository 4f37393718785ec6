//! The packet list. It has the parts of the listing's line, in columns as narrow as they can be.

use super::style::{QUIET, failure_mark, failure_style, mark_row, rule};
use crate::view::app::{App, Pane};
use crate::view::summary::Summary;
use mad_dissect::fields::text::{count, printable};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;
use std::io;
use std::path::Path;

/// In a narrower list, the time would push out the details.
const MIN_WIDTH_FOR_TIME: u16 = 100;

fn line(
    summary: &Summary,
    has_finding: bool,
    widths: [usize; 4],
    shows_time: bool,
) -> Line<'static> {
    let Summary { columns: [number, time, ends, operation], details, has_problem } = summary;
    let [number_width, time_width, ends_width, operation_width] = widths;
    let time = if shows_time { format!("{time:>time_width$}  ") } else { String::new() };
    let has_problem = *has_problem || has_finding;
    let mark = failure_mark(has_problem);
    let text = format!(
        "{mark} {number:>number_width$}  {time}{ends:ends_width$}  \
         {operation:operation_width$}  {details}"
    );
    Line::styled(text, failure_style(has_problem))
}

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) -> io::Result<()> {
    let has_focus = app.focus == Pane::List;
    let name = Path::new(&app.index.name).file_name().unwrap_or_default().to_string_lossy();
    let area = rule(frame, area, has_focus, &printable(&name), &place(app));
    if !app.has_chosen_time {
        app.shows_time = area.width >= MIN_WIDTH_FOR_TIME;
    }
    let (rows, cursor) = (app.list.row_count(), app.list.cursor_row());
    if rows == 0 {
        frame.render_widget(Line::styled(why_empty(app), QUIET), area);
        return Ok(());
    }
    let window = app.list.scroll.window(area.height, rows, cursor.map(|row| row..row + 1));
    let positions: Vec<_> = window.clone().map(|row| app.list.position_of(row)).collect();
    app.summaries.retain(|position, _| positions.contains(position));
    for &position in &positions {
        if !app.summaries.contains_key(&position) {
            let summary =
                app.index.spool.with_packet(position, |it| Summary::new(&app.line, it))?;
            app.summaries.insert(position, summary);
        }
    }
    let summaries = positions.iter().map(|position| &app.summaries[position]);
    let widths = std::array::from_fn(|column| {
        summaries.clone().map(|it| it.columns[column].chars().count()).max().unwrap_or(0)
    });
    let lines = summaries.zip(&positions).map(|(summary, &position)| {
        let has_finding = app.index.findings.point_to(app.index.spool.frame_number(position));
        line(summary, has_finding, widths, app.shows_time)
    });
    let lines: Vec<_> = lines.collect();
    frame.render_widget(Paragraph::new(lines).scroll((0, app.list.scroll.shift)), area);
    if let Some(row) = cursor.and_then(|row| row.checked_sub(window.start)) {
        mark_row(frame, area, row, has_focus);
    }
    Ok(())
}

fn place(app: &App) -> String {
    let (matches, total) = (app.list.match_count(), count(app.index.spool.len(), "packet"));
    match app.list.query.filter {
        None => total,
        Some(_) if app.list.is_outside_filter() => format!("{matches} of {total}, not this one"),
        Some(_) => format!("{matches} of {total}"),
    }
}

fn why_empty(app: &App) -> &'static str {
    let total = app.index.spool.len();
    match (app.index.has_ended() && app.list.scanned() == total, total) {
        (false, _) => "  No packets so far.",
        (true, 0) => "  No packets.",
        (true, _) => "  No packet matches the filter. Esc takes it back.",
    }
}
