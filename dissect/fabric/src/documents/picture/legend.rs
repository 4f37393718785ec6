//! Below the picture: a sample of each mark, with what it means and what has it.

use foldhash::HashMap;
use mad_dissect::fields::text::printable;
use maud::{Markup, html};

use super::Marks;
use super::layout::{CHAR_WIDTH, MARGIN};
use super::look::{Look, Style};
use crate::words;

pub(super) const WIDTH: i64 = 1100;
const LINE: i64 = 22;
const SAMPLE_WIDTH: i64 = 56;
const TEXT_LEFT: i64 = MARGIN + SAMPLE_WIDTH + 10;
const MAX_LINES: usize = 12;
/// The characters of a line, less room for `and 1000 more`.
const ROOM: usize = ((WIDTH - TEXT_LEFT) / CHAR_WIDTH) as usize - 14;

/// The legend from `top` down, and where it ends.
pub(super) fn legend(
    marks: &Marks,
    styles: &HashMap<Look, Style>,
    caption: &str,
    top: i64,
) -> (Markup, i64) {
    let mut entries = Vec::from_iter(&marks.legend);
    // Any number of findings can share a look, and must not push out the lines for the other looks.
    entries.sort_by_key(|((look, _), _)| (look.style().meaning.is_none(), *look));
    let more = entries.len().saturating_sub(MAX_LINES);
    entries.truncate(MAX_LINES);
    entries.sort_by_key(|((look, _), _)| *look);
    let y = |line: usize| top + LINE * (line as i64 + 1);
    let last = entries.len() + usize::from(more > 0);
    let markup = html! {
        g dominant-baseline="central" {
            @for (line, ((look, meaning), names)) in entries.iter().enumerate() {
                (sample(*look, &styles[look], y(line)))
                text x=(TEXT_LEFT) y=(y(line)) {
                    tspan font-weight="bold" { (printable(meaning)) ": " }
                    (printable(&fitting(names.iter().collect(), meaning)))
                }
            }
            @if more > 0 {
                text x=(TEXT_LEFT) y=(y(entries.len())) { "and " (words::count(more, "other kind")) }
            }
            text x=(MARGIN) y=(y(last)) opacity="0.7" { (caption) }
        }
    };
    (markup, y(last) + LINE)
}

fn sample(look: Look, style: &Style, y: i64) -> Markup {
    let middle = MARGIN + SAMPLE_WIDTH / 2;
    let path = if look.is_of_node() {
        format!("M{} {}h36v14h-36z", middle - 18, y - 7)
    } else {
        format!("M{MARGIN} {y}h{SAMPLE_WIDTH}")
    };
    html! { (style.stroke(&path, None)) (style.badge((middle, y))) }
}

/// As many names as fit on a line after `meaning`, and at least one.
fn fitting(names: Vec<&String>, meaning: &str) -> String {
    let mut used = meaning.chars().count();
    let fitting = names.iter().take_while(|name| {
        used += name.chars().count() + 2;
        used <= ROOM
    });
    let fitting = fitting.count().max(1);
    words::list(names.into_iter().cloned(), fitting)
}
