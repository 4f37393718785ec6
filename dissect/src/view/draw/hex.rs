//! The bytes of the frame or the reassembled message, with those of the selected field marked.

use super::style::{ACCENT, QUIET, rule};
use crate::view::app::{App, Pane};
use mad_dissect::Buffer;
use mad_dissect::fields::{Origin, Packet};
use mad_dissect::output::hex::{self, LINE_LEN};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use std::ops::Range;

/// The width of a line with an offset of up to six digits.
pub const WIDTH: u16 = 76;

/// The digits of the offset that [`hex::push_bytes`] starts a line with.
const OFFSET_DIGITS: usize = 4;
const MARKED: Style = ACCENT.reversed();

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let (details, has_focus) = (&mut app.details, app.focus == Pane::Hex);
    let mut scroll = std::mem::take(&mut details.hex_scroll);
    let Some((packet, field)) = details.packet().zip(details.field()) else {
        rule(frame, area, has_focus, "Bytes", "");
        return;
    };
    let unplaced =
        if field.name.starts_with("reassembly") { Origin::Message } else { Origin::Frame(0) };
    let (origin, marked) = field.bytes.clone().unwrap_or((unplaced, 0..0));
    let (origin, what, bytes) = match (origin, packet.reassembled()) {
        (Origin::Message, Some(message)) => (origin, "Reassembled message", message.bytes()),
        // What follows a logged MAD is shown as the fields of `log`.
        _ if packet.logged().is_some() => {
            let end = packet.link.mad_offset() + packet.link.mad_len();
            (Origin::Frame(0), "Frame", packet.frame.data.get(..end).unwrap_or_default())
        }
        _ => (Origin::Frame(0), "Frame", packet.frame.data),
    };
    let place = match marked.len() {
        0 => String::new(),
        len => format!("{len} at {:#06x}", marked.start),
    };
    let area = rule(frame, area, has_focus, &format!("{what}, {} bytes", bytes.len()), &place);

    let wanted = marked.start / LINE_LEN..marked.end.div_ceil(LINE_LEN);
    let wanted = (!marked.is_empty() && !details.is_hex_detached).then_some(wanted);
    let window = scroll.window(area.height, bytes.len().div_ceil(LINE_LEN), wanted);
    // A long table may have thousands of keys, so those in view are picked out first.
    let (first, end) = (window.start * LINE_LEN, window.end * LINE_LEN);
    let secrets: Vec<_> = (details.secrets.iter())
        .filter(|(place, range)| *place == origin && range.start < end && first < range.end)
        .collect();
    let is_secret = |offset| secrets.iter().any(|(_, range)| range.contains(&offset));
    let digits = format!("{:x}", bytes.len()).len().max(OFFSET_DIGITS);
    let chunks = bytes.chunks(LINE_LEN).enumerate().skip(window.start).take(window.len());
    let lines: Vec<_> = chunks
        .map(|(row, chunk)| line(row * LINE_LEN, digits, chunk, &marked, is_secret, &packet))
        .collect();
    frame.render_widget(Paragraph::new(lines).scroll((0, scroll.shift)), area);
    details.hex_scroll = scroll;
}

fn line(
    start: usize,
    digits: usize,
    bytes: &[u8],
    marked: &Range<usize>,
    is_secret: impl Fn(usize) -> bool,
    packet: &Packet,
) -> Line<'static> {
    let is_given = |index| packet.gives_byte(start + index);
    let text = Buffer::string(|out| hex::push_given(bytes, is_given, false, out));
    let mut cells: Vec<_> = text.trim_end().chars().map(|cell| (cell, Style::new())).collect();
    cells.resize(character_column(LINE_LEN), (' ', Style::new()));
    for (index, offset) in (start..start + bytes.len()).enumerate() {
        let (pair, character) = (pair_column(index), character_column(index));
        if is_secret(offset) && packet.gives_byte(offset) {
            [pair, pair + 1, character].into_iter().for_each(|column| cells[column].0 = '*');
        }
        if marked.contains(&offset) {
            let joins_next = index + 1 < bytes.len() && marked.contains(&(offset + 1));
            let end = if joins_next { pair_column(index + 1) } else { pair + 2 };
            (pair..end).chain([character]).for_each(|column| cells[column].1 = MARKED);
        }
    }
    let runs = cells[OFFSET_DIGITS..].chunk_by(|left, right| left.1 == right.1);
    let spans =
        runs.map(|run| Span::styled(String::from_iter(run.iter().map(|it| it.0)), run[0].1));
    [Span::styled(format!("{start:0digits$x}"), QUIET)].into_iter().chain(spans).collect()
}

/// Where a line has the two digits of a byte. Each half of the line is a panel of its own.
fn pair_column(index: usize) -> usize {
    OFFSET_DIGITS + 2 + 3 * index + if index < LINE_LEN / 2 { 0 } else { 2 }
}

fn character_column(index: usize) -> usize {
    pair_column(LINE_LEN) + 1 + index + usize::from(index >= LINE_LEN / 2)
}
