//! The filter bar at the top, and the status line at the bottom.

use super::style::{ACCENT, BOLD, FAILURE, QUIET, SELECTED, failure_style};
use crate::view::app::{App, Pane};
use crate::view::completion::{self, Completion};
use crate::view::index::State;
use crate::view::prompt::{Prompt, Question, one_line};
use crate::view::scroll::Scroll;
use crate::view::task::Task;
use mad_dissect::fields::text::printable;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Clear, LineGauge, Paragraph};

const HINT: &str = "? keys  f filter  / search  p problem  r response  c follow  q quit";
const GAUGE_WIDTH: u16 = 28;
const MAX_CANDIDATES: u16 = 8;
const MAX_MESSAGE_LINES: u16 = 3;

pub fn draw_filter(app: &App, frame: &mut Frame, bar: Rect, below: Rect) {
    let Some(prompt) = app.prompt.as_ref().filter(|it| it.question == Question::Filter) else {
        let text = match app.list.query.text.as_str() {
            "" => Span::styled("none", QUIET),
            text => Span::styled(one_line(text), ACCENT),
        };
        let label = Span::styled(Question::Filter.label(), BOLD);
        return frame.render_widget(Line::from_iter([label, text]), bar);
    };
    let cut = draw_prompt(prompt, frame, bar);
    if !prompt.completion.candidates.is_empty() {
        draw_candidates(&prompt.completion, frame, below);
    } else if let Some(mistake) = &prompt.mistake {
        let text = prompt.input.value();
        let [start, end] = [mistake.span.start, mistake.span.end]
            .map(|at| Span::raw(&text[..at]).width().saturating_sub(cut).min(bar.width.into()));
        let indent = prompt.question.label().len() + start;
        let carets = format!("{:indent$}{}", "", "^".repeat((end - start).max(1)));
        let mut lines = vec![Line::styled(carets, FAILURE)];
        lines.extend(wrapped(&mistake.message, FAILURE, below.width));
        draw_drop_down(lines, frame, below);
    }
}

/// Draws the label, the text and the cursor. Says how many columns of the text are cut off on the left.
fn draw_prompt(prompt: &Prompt, frame: &mut Frame, area: Rect) -> usize {
    let label = prompt.question.label();
    let [left, right] = area.layout(&Layout::horizontal([Length(label.len() as u16), Fill(1)]));
    frame.render_widget(Span::styled(label, ACCENT.bold()), left);
    let cut = prompt.input.visual_scroll(right.width.saturating_sub(1).into());
    let mut column = 0;
    let shown = prompt.input.value().trim_start_matches(|character: char| {
        let is_cut = column < cut;
        column += Span::raw(&*character.encode_utf8(&mut [0; 4])).width();
        is_cut
    });
    frame.render_widget(Span::raw(shown), right);
    let cursor = prompt.input.visual_cursor().saturating_sub(cut).min(right.width.into());
    frame.set_cursor_position((right.x + cursor as u16, right.y));
    cut
}

fn draw_candidates(completion: &Completion, frame: &mut Frame, area: Rect) {
    let Completion { candidates, choice, .. } = completion;
    let window =
        Scroll::default().window(MAX_CANDIDATES, candidates.len(), Some(*choice..choice + 1));
    let width = candidates[window.clone()].iter().map(|entry| entry.name.len()).max().unwrap_or(0);
    let lines = window.map(|row| {
        let entry = candidates[row];
        let style = if row == *choice { SELECTED } else { Style::new() };
        let name = Span::styled(format!(" {:width$} ", entry.name), style);
        Line::from_iter([name, Span::styled(format!(" {}", entry.doc), QUIET)])
    });
    draw_drop_down(lines.collect(), frame, area);
}

/// Covers the top of the panes.
fn draw_drop_down(lines: Vec<Line>, frame: &mut Frame, area: Rect) {
    let area = Rect { height: area.height.min(lines.len() as u16 + 1), ..area };
    frame.render_widget(Clear, area);
    let block = Block::new().borders(Borders::BOTTOM).border_style(ACCENT);
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

/// The last line, and above it the reason for any damage.
pub struct Status {
    /// What is too long or too lasting for the last line.
    above: Vec<Line<'static>>,
    last: Line<'static>,
    progress: Option<(&'static str, Option<f64>)>,
}

impl Status {
    pub fn new(app: &App, width: u16) -> Self {
        let progress = progress(app);
        let damage = app.damage().map(|reason| {
            // The rule above the list names the capture.
            let reason = reason.strip_prefix(&format!("{}: ", app.index.name)).unwrap_or(reason);
            wrapped(&format!("! {}", printable(reason)), FAILURE, width)
        });
        let mut above = damage.unwrap_or_default();
        let last = match (&app.message, app.details.field()) {
            (Some(message), _) => {
                let width = width.saturating_sub(progress.map_or(0, |_| GAUGE_WIDTH + 1));
                let mut lines = wrapped(&message.text, failure_style(message.is_failure), width);
                let last = lines.pop();
                above.extend(lines);
                last.unwrap_or_default()
            }
            _ if app.shows_help => Line::default(),
            _ if app.prompt.is_some() => {
                Line::styled("Enter applies  Esc cancels  Tab completes  ↓ ↑ choose", QUIET)
            }
            _ if app.index.is_pending() && app.task.as_ref().is_some_and(Task::seeks_problem) => {
                Line::raw("waiting for the findings; Esc cancels")
            }
            (None, Some(field)) if app.focus != Pane::List => Line::from_iter([
                Span::styled(field.name.clone(), ACCENT),
                Span::raw("  "),
                Span::raw(completion::describe(&field.name).unwrap_or_default()),
            ]),
            _ => app.finding().map_or(Line::styled(HINT, QUIET), Line::raw),
        };
        Self { above, last, progress }
    }

    pub fn height(&self) -> u16 {
        self.above.len() as u16 + 1
    }

    pub fn draw(self, app: &App, frame: &mut Frame, area: Rect) {
        let [above, last] = area.layout(&Layout::vertical([Fill(1), Length(1)]));
        frame.render_widget(Paragraph::new(self.above), above);
        let width = match self.progress {
            Some((_, Some(_))) => GAUGE_WIDTH,
            Some((label, None)) => label.len() as u16,
            None => 0,
        };
        let layout = Layout::horizontal([Fill(1), Length(width)]).spacing(width.min(1));
        let [left, right] = last.layout(&layout);
        match app.prompt.as_ref().filter(|prompt| prompt.question != Question::Filter) {
            Some(prompt) => _ = draw_prompt(prompt, frame, left),
            None => frame.render_widget(self.last, left),
        }
        match self.progress {
            Some((label, Some(share))) => {
                let share = share.clamp(0.0, 1.0);
                let gauge = LineGauge::default().ratio(share).filled_style(ACCENT);
                let gauge = gauge.filled_symbol("█").unfilled_symbol("░");
                frame.render_widget(gauge.label(format!("{label} {:2.0}%", 100.0 * share)), right);
            }
            Some((label, None)) => frame.render_widget(Span::styled(label, ACCENT), right),
            None => {}
        }
    }
}

/// What is being waited for, and how much of it is done if that is known.
fn progress(app: &App) -> Option<(&'static str, Option<f64>)> {
    let total = app.index.spool.len();
    let of_packets = |(label, done)| (label, Some(done as f64 / total.max(1) as f64));
    let filtering = (app.list.scanned() < total).then(|| ("filtering", app.list.scanned()));
    let work = app.task.as_ref().and_then(|task| task.progress()).or(filtering).map(of_packets);
    match app.index.state {
        State::Reading(share) => Some(("indexing", Some(share))),
        State::Live => work.or(Some(("live", None))),
        State::Whole | State::Damaged(_) => work,
    }
}

/// Breaks a message between words, so that its height is known before the layout.
fn wrapped(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    let mut lines: Vec<Line> = Vec::new();
    for word in text.split_inclusive(' ') {
        let needed = Span::raw(word.trim_end()).width();
        match lines.last_mut().filter(|line| line.width() + needed <= width.into()) {
            Some(line) => line.push_span(word.to_owned()),
            None => lines.push(Line::styled(word.to_owned(), style)),
        }
    }
    lines.truncate(MAX_MESSAGE_LINES.into());
    lines
}
