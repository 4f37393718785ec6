//! Reads the kernel's trace buffers, whose layouts tracefs describes in text.

use std::ops::Range;

use foldhash::HashMap;

use super::types::CONTINUED;

/// An entry's header has a type of 5 bits, and then the time since the entry before. A type below
/// these three is the length of an event in words, or 0 if the next word has that.
const TYPE_BITS: u32 = 5;
const DELTA_BITS: u32 = 27;
const PADDING: u32 = 29;
const TIME_EXTEND: u32 = 30;
const TIME_STAMP: u32 = 31;
const WORD: usize = 4;

/// The top bits of a page's length say that events were lost before it, and whether their number follows.
const MISSED_EVENTS: u64 = 1 << 31;
const MISSED_STORED: u64 = 1 << 30;

/// Where the fields of a kind of event, or of a page, are.
pub struct Format {
    pub id: u64,
    fields: HashMap<String, Range<usize>>,
}

impl Format {
    /// Reads a `format` file, or `header_page`.
    pub fn parse(text: &str) -> Self {
        let id = text.lines().find_map(|line| line.strip_prefix("ID: ")?.parse().ok());
        let mut fields = HashMap::<String, Range<usize>>::default();
        for (name, range) in text.lines().filter_map(field) {
            match name.rsplit_once(CONTINUED).and_then(|(whole, _)| fields.get_mut(whole)) {
                Some(whole) => whole.end = range.end,
                None => _ = fields.insert(name.into(), range),
            }
        }
        Self { id: id.unwrap_or(0), fields }
    }

    /// The end of the last field.
    pub fn size(&self) -> usize {
        self.fields.values().map(|range| range.end).max().unwrap_or(0)
    }

    pub fn of<'a>(&'a self, bytes: &'a [u8]) -> Record<'a> {
        Record { format: self, bytes }
    }
}

/// Such as `field:u64 mad[32]; offset:16; size:256; signed:0;`.
fn field(line: &str) -> Option<(&str, Range<usize>)> {
    let mut parts = line.split(';').map(str::trim);
    let declaration = parts.next()?.strip_prefix("field:")?;
    let name = declaration.rsplit(' ').next()?.split('[').next()?;
    let mut number = |key| parts.next()?.strip_prefix(key)?.parse::<usize>().ok();
    let (offset, size) = (number("offset:")?, number("size:")?);
    Some((name, offset..offset + size))
}

/// An event or a page. A field that it lacks is empty, or 0.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    format: &'a Format,
    bytes: &'a [u8],
}

impl<'a> Record<'a> {
    pub fn bytes(&self, name: &str) -> &'a [u8] {
        self.format.fields.get(name).and_then(|at| self.bytes.get(at.clone())).unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> u64 {
        match *self.bytes(name) {
            [byte] => byte.into(),
            [a, b] => u16::from_ne_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
            ref wide => wide.try_into().map_or(0, u64::from_ne_bytes),
        }
    }

    /// The field holds the text's length and its place in the event.
    pub fn string(&self, name: &str) -> String {
        let location = self.number(name) as usize;
        let (start, len) = (location & 0xffff, location >> 16);
        let text = self.bytes.get(start..start + len).unwrap_or_default();
        String::from_utf8_lossy(text).trim_end_matches('\0').into()
    }
}

/// The events of one page, each with its time.
pub struct Page<'a> {
    /// Whether newer events took the place of some that came just before this page.
    pub follows_loss: bool,
    pub time: u64,
    entries: &'a [u8],
}

impl<'a> Page<'a> {
    pub fn new(page: Record<'a>) -> Self {
        let commit = page.number("commit");
        let entries = page.bytes("data").get(..(commit % MISSED_STORED) as usize);
        let (follows_loss, time) = (commit & MISSED_EVENTS != 0, page.number("timestamp"));
        Self { follows_loss, time, entries: entries.unwrap_or_default() }
    }

    fn word(&mut self) -> Option<u32> {
        Some(u32::from_ne_bytes(self.entries.split_off(..WORD)?.try_into().ok()?))
    }

    /// What follows a length that counts itself.
    fn counted(&mut self) -> Option<&'a [u8]> {
        let len = (self.word()? as usize).checked_sub(WORD)?;
        self.entries.split_off(..len)
    }
}

impl<'a> Iterator for Page<'a> {
    type Item = (u64, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let header = self.word()?;
            let (kind, delta) = match cfg!(target_endian = "little") {
                true => (header % (1 << TYPE_BITS), u64::from(header >> TYPE_BITS)),
                false => (header >> DELTA_BITS, u64::from(header % (1 << DELTA_BITS))),
            };
            let event = match kind {
                PADDING if delta == 0 => return None,
                // An event that a filter refused.
                PADDING => {
                    self.time += delta;
                    self.counted()?;
                    continue;
                }
                TIME_EXTEND | TIME_STAMP => {
                    let since = if kind == TIME_EXTEND { self.time } else { 0 };
                    self.time = since + (u64::from(self.word()?) << DELTA_BITS | delta);
                    continue;
                }
                0 => self.counted()?,
                words => self.entries.split_off(..words as usize * WORD)?,
            };
            self.time += delta;
            return Some((self.time, event));
        }
    }
}
