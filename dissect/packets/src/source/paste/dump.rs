//! Gathers the rows of a paste into dumps.

use super::heading::Heading;
use super::row::{self, Line, Row, Style};
use crate::MAX_FRAME_LEN;
use crate::source::{MAX_MESSAGE_LEN, Remark};

/// The most rows in one dump.
const MAX_ROWS: usize = MAX_MESSAGE_LEN / 16;

/// Rows of hex that no other text interrupts. They may hold several packets.
#[derive(Debug, Default)]
pub(super) struct Dump {
    pub line: u64,
    pub heading: Heading,
    pub bytes: Vec<u8>,
    /// Where each later row starts, unless offsets say that it continues the one before.
    pub seams: Vec<Seam>,
    /// The hex followed other words on its lines, and may be any table that a tool printed.
    pub is_incidental: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Seam {
    pub at: usize,
    pub line: u64,
    pub after_blank: bool,
}

/// A dump that further rows may continue.
#[derive(Default)]
struct Open {
    dump: Dump,
    style: Style,
    first_offset: u64,
    last_row_len: usize,
    /// The line of a `*` that waits for the next offset.
    repeat: Option<u64>,
    /// Once there is one, rows are only skipped.
    fault: Option<Remark>,
}

#[derive(Default)]
pub(super) struct Gatherer {
    open: Option<Open>,
    heading: Heading,
    after_blank: bool,
    /// The text is a debug log, so it also has the tool's own output.
    is_log: bool,
}

impl Gatherer {
    /// Takes a line, and returns the dump that it ends.
    pub fn push(&mut self, number: u64, line: &str) -> Option<Result<Dump, Remark>> {
        let kind = match row::classify(line, self.open.as_ref().map(|open| open.style)) {
            Line::Broken(_)
                if self.is_log
                    && line.find(' ') != Some("0000".len())
                    && !self.is_mid_log_dump() =>
            {
                Line::Text
            }
            kind => kind,
        };
        let after_blank = std::mem::replace(&mut self.after_blank, matches!(kind, Line::Blank));
        match kind {
            Line::Blank => None,
            Line::Text => {
                self.heading.read(line);
                self.is_log |= self.heading.label.is_some();
                self.finish()
            }
            Line::Repeat => {
                self.open.as_mut()?.repeat = Some(number);
                None
            }
            Line::Broken(why) => {
                self.heading.label = None;
                self.open.get_or_insert_default().fault.get_or_insert(Remark::new(number, why));
                None
            }
            Line::Row(row) => {
                let continues =
                    self.open.as_ref().is_some_and(|open| open.takes(&row, after_blank));
                let ended = if continues { None } else { self.finish() };
                let heading = self.heading;
                self.heading.label = None;
                let open = self.open.get_or_insert_with(|| Open::new(number, heading, &row));
                if open.fault.is_none() {
                    let seam = Seam { at: open.dump.bytes.len(), line: number, after_blank };
                    open.fault = open.append(row, seam).err().map(|why| Remark::new(number, why));
                }
                ended
            }
        }
    }

    /// Ends the dump in progress, and returns it.
    pub fn finish(&mut self) -> Option<Result<Dump, Remark>> {
        let Open { dump, repeat, fault, .. } = self.open.take()?;
        let endless = repeat
            .map(|line| Remark::new(line, "no offset after the * says how much it stands for"));
        match fault.or(endless) {
            Some(fault) => Some(Err(fault)),
            None => (!dump.bytes.is_empty()).then_some(Ok(dump)),
        }
    }

    fn is_mid_log_dump(&self) -> bool {
        self.open.as_ref().is_some_and(|open| {
            open.dump.heading.label.is_some() && open.dump.bytes.len() < mad_codec::MAD_LEN
        })
    }
}

impl Open {
    fn new(line: u64, heading: Heading, row: &Row) -> Self {
        let is_incidental = row.style.prefix_len > 0 && heading.label.is_none();
        let dump = Dump { line, heading, is_incidental, ..Dump::default() };
        Self { dump, style: row.style, first_offset: row.offset.unwrap_or(0), ..Self::default() }
    }

    fn takes(&self, row: &Row, after_blank: bool) -> bool {
        match row.offset {
            _ if row.opens => false,
            Some(offset) if self.fault.is_some() => offset != 0,
            Some(offset) => {
                self.style.offset_width > 0 && offset != self.first_offset && offset != 0
            }
            None if self.fault.is_some() => !after_blank,
            // A bare row straight after rows with offsets is one that mail has wrapped.
            None => self.style.offset_width == 0 || !after_blank,
        }
    }

    fn append(&mut self, row: Row, seam: Seam) -> Result<(), String> {
        match row.offset {
            Some(offset) => self.reach(offset)?,
            None if self.style.offset_width > 0 => {
                return Err(
                    "this row has no offset, unlike those before it: was a line wrapped?".into()
                );
            }
            None if seam.at > 0 => self.dump.seams.push(seam),
            // The line that opens an array may have no bytes to show the style.
            None => self.style = row.style,
        }
        if self.dump.bytes.len() + row.bytes.len() > MAX_MESSAGE_LEN
            || self.dump.seams.len() > MAX_ROWS
        {
            let limit = MAX_MESSAGE_LEN >> 20;
            return Err(format!("the dump is over the limit of {limit} MiB or {MAX_ROWS} rows"));
        }
        self.last_row_len = row.bytes.len();
        self.dump.bytes.extend(row.bytes);
        Ok(())
    }

    /// Checks an offset against the bytes so far, after filling in what a `*` stands for.
    fn reach(&mut self, offset: u64) -> Result<(), String> {
        let bytes = &mut self.dump.bytes;
        let expected = self.first_offset.wrapping_add(bytes.len() as u64);
        let missing = offset.wrapping_sub(expected);
        if self.repeat.take().is_some() && missing.checked_rem(self.last_row_len as u64) == Some(0)
        {
            if missing.saturating_add(bytes.len() as u64) > MAX_FRAME_LEN as u64 {
                let limit = MAX_FRAME_LEN >> 10;
                return Err(format!("a * cannot repeat a row past the limit of {limit} KiB"));
            }
            for _ in 0..missing as usize / self.last_row_len {
                bytes.extend_from_within(bytes.len() - self.last_row_len..);
            }
        } else if missing != 0 {
            return Err(format!(
                "the offset is {offset:#x}, but the rows before it end at {expected:#x}: a line or a byte is missing or extra"
            ));
        }
        Ok(())
    }
}
