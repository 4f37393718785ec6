//! Bytes in hex, through hexyl.

use crate::fields::text::{push_hex_digits, push_spaces};
use crate::{Buffer, Packet};
use hexyl::{BorderStyle, COLOR_OFFSET, COLOR_RESET, CharacterTable, PrinterBuilder};
use std::fmt::Write;
use std::sync::LazyLock;

/// The bytes on each line.
pub const LINE_LEN: usize = 16;

/// How hexyl shows one byte.
struct Look {
    color: String,
    digits: [u8; 2],
    character: [u8; 1],
}

/// The look of each byte value. A hexyl printer takes far longer to build than a packet takes to
/// print, and cannot start again, so it runs once, on a line of each value.
static LOOKS: LazyLock<Vec<Look>> = LazyLock::new(|| {
    let lines: Vec<u8> = (0..=u8::MAX).flat_map(|byte| [byte; LINE_LEN]).collect();
    let look = |line: &str| {
        let first = line.split_whitespace().nth(1)?;
        let (color, digits) = first.split_at(first.len() - 2);
        let character = *line.trim_end().strip_suffix(COLOR_RESET)?.as_bytes().last_chunk()?;
        Some(Look { color: color.into(), digits: *digits.as_bytes().first_chunk()?, character })
    };
    hexyl(&lines, true).lines().map(|line| look(line).expect("hexyl prints 16 bytes")).collect()
});

/// That of a byte which a log does not give.
static UNKNOWN: LazyLock<Look> =
    LazyLock::new(|| Look { color: LOOKS[0].color.clone(), digits: *b"??", character: *b"?" });

fn hexyl(bytes: &[u8], color: bool) -> String {
    let mut printed = Vec::new();
    PrinterBuilder::new(&mut printed)
        .show_color(color)
        .show_position_panel(false)
        .with_border_style(BorderStyle::None)
        .character_table(CharacterTable::Ascii)
        .enable_squeezing(false)
        .build()
        .print_all(bytes)
        .expect("neither a slice nor a vector fails");
    String::from_utf8_lossy(&printed).into()
}

/// Appends the frame, and the message that it completes.
pub fn push_packet(packet: &Packet, color: bool, out: &mut Buffer) {
    let start = packet.bare_mad().map_or(0, |_| packet.link.mad_offset());
    let bytes = packet.bare_mad().unwrap_or(packet.frame.data);
    match packet.link.is_logged() {
        true => push_given(bytes, |offset| packet.gives_byte(start + offset), color, out),
        false => push_bytes(bytes, color, out),
    }
    if let Some(message) = packet.reassembled() {
        _ = writeln!(out, "Reassembled message ({} bytes):", message.bytes().len());
        push_bytes(message.bytes(), color, out);
    }
}

/// Appends a line for every 16 bytes: the offset, then two panels of digits and two of characters.
pub fn push_bytes(bytes: &[u8], color: bool, out: &mut Buffer) {
    push_given(bytes, |_| true, color, out);
}

/// The same, with question marks for the bytes at the offsets that are not given.
#[inline]
pub fn push_given(bytes: &[u8], is_given: impl Fn(usize) -> bool, color: bool, out: &mut Buffer) {
    let (looks, unknown) = (&*LOOKS, &*UNKNOWN);
    for (index, line) in bytes.chunks(LINE_LEN).enumerate() {
        let look = |at: usize| match is_given(index * LINE_LEN + at) {
            true => &looks[usize::from(line[at])],
            false => unknown,
        };
        let offset = (index * LINE_LEN) as u64;
        push_hex_digits(out, offset, (offset.max(0xffff).ilog2() / 4 + 1) as usize);
        out.extend([" ", if color { &COLOR_OFFSET } else { "" }]);
        let middle = line.len().min(LINE_LEN / 2);
        for half in [0..middle, middle..line.len()] {
            push_panel(half.map(look), " ", |look| &look.digits, color, out);
            out.push(' ');
        }
        for half in [0..middle, middle..line.len()] {
            push_panel(half.map(look), "", |look| &look.character, color, out);
        }
        out.trim_end();
        out.push('\n');
        out.pass_on();
    }
}

/// Appends the `text` of up to eight bytes, each after `gap`, and fills the rest with spaces.
#[inline(always)]
fn push_panel<const N: usize>(
    looks: impl ExactSizeIterator<Item = &'static Look>,
    gap: &str,
    text: fn(&Look) -> &[u8; N],
    color: bool,
    out: &mut Buffer,
) {
    let (len, mut current) = (looks.len(), "");
    for look in looks {
        out.push_str(gap);
        if color && std::mem::replace(&mut current, &look.color) != look.color {
            out.push_str(current);
        }
        out.push_cell(text(look), N);
    }
    push_spaces(out, (LINE_LEN / 2 - len) * (gap.len() + N));
    out.extend([if color { COLOR_RESET } else { "" }, " "]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_those_of_hexyl_for_every_byte_and_length() {
        let all: Vec<u8> =
            (0..=u8::MAX).chain((0..=u8::MAX).map(|it| it.wrapping_mul(77))).collect();
        for (len, color) in (1..=40).chain([all.len()]).flat_map(|it| [(it, false), (it, true)]) {
            let bytes = &all[all.len() - len..];
            let ours = Buffer::string(|out| push_bytes(bytes, color, out));
            let theirs = hexyl(bytes, color);
            let ours: Vec<_> = ours.lines().map(|line| &line["0000".len()..]).collect();
            assert_eq!(ours, Vec::from_iter(theirs.lines().map(str::trim_end)));
        }
    }
}
