//! Quotes a cell that needs it, and keeps a spreadsheet from running it as a formula.

use super::Dialect;
use crate::buffer::{Buffer, Streamer};

/// What has to be known of a cell before its first byte is written.
#[derive(Default)]
struct Survey {
    has_text: bool,
    /// Its first character that is not white space.
    first: Option<char>,
    is_ambiguous: bool,
    /// The end of the text so far, in which a separator may have begun.
    tail: Vec<u8>,
}

impl Survey {
    fn add(&mut self, piece: &[u8], separator: &str) {
        self.has_text |= !piece.is_empty();
        let first = || String::from_utf8_lossy(piece).trim_start().chars().next();
        self.first = self.first.or_else(first);
        self.tail.extend(piece);
        // Spreadsheets also split at semicolons, which would let a formula start within a cell.
        self.is_ambiguous |= memchr::memchr3(b'"', b',', b';', piece).is_some()
            || memchr::memmem::find(&self.tail, separator.as_bytes()).is_some();
        self.tail.drain(..self.tail.len().saturating_sub(separator.len()));
    }
}

impl Dialect {
    /// Appends the text that `write` makes as one cell. `write` says whether that is free text.
    pub fn push_cell(&self, out: &mut Buffer, write: impl FnOnce(&mut Buffer) -> bool) {
        let (start, mut is_free_text) = (out.len(), false);
        out.hold(|out| is_free_text = write(out));
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'.';
        let is_safe = |cell: &[u8]| {
            cell.iter().all(is_plain) && !self.separator.bytes().all(|it| is_plain(&it))
        };
        if self.quote.is_none() && is_safe(out.since(start)) {
            return;
        }
        let (cell, mut survey) = (out.split_off(start), Survey::default());
        survey.add(cell.as_bytes(), &self.separator);
        self.push_surveyed(&survey, is_free_text, out, |take| take(cell.as_bytes()));
    }

    /// The same for a cell that may be too long to hold, and is therefore written twice.
    pub(super) fn push_long_cell(&self, out: &mut Buffer, write: impl Fn(&mut Buffer) -> bool) {
        let in_pieces = |take: &mut dyn FnMut(&[u8])| {
            let (mut streamer, mut is_free_text) = (Streamer::default(), false);
            streamer.stream(take, |out| is_free_text = write(out));
            take(streamer.rest());
            is_free_text
        };
        let mut survey = Survey::default();
        let is_free_text = in_pieces(&mut |piece| survey.add(piece, &self.separator));
        self.push_surveyed(&survey, is_free_text, out, |take| _ = in_pieces(take));
    }

    fn push_surveyed(
        &self,
        survey: &Survey,
        is_free_text: bool,
        out: &mut Buffer,
        give_pieces: impl FnOnce(&mut dyn FnMut(&[u8])),
    ) {
        if !survey.has_text {
            return;
        }
        let quote = self.quote.or(survey.is_ambiguous.then_some('"'));
        let push = |text: &str, out: &mut Buffer| {
            for character in text.chars() {
                out.push(character);
                quote.filter(|&quote| quote == character).inspect(|&quote| out.push(quote));
                out.pass_on();
            }
        };
        quote.inspect(|&quote| out.push(quote));
        if self.spreadsheet && is_free_text && matches!(survey.first, Some('=' | '+' | '-' | '@')) {
            push("'", out);
        }
        give_pieces(&mut |piece| push(&String::from_utf8_lossy(piece), out));
        quote.inspect(|&quote| out.push(quote));
    }
}
