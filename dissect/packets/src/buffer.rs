//! The text that an output is building.

use std::{fmt, mem};

/// By how much a buffer grows beyond what it needs. All that room is filled at once.
const MIN_GROWTH: usize = 128;
const MAX_GROWTH: usize = 64 * 1024;

/// How much text is gathered before it is passed on. More would not stay in a core's cache.
pub(crate) const PIECE_LEN: usize = 256 * 1024;

/// Text that grows at its end, like a `String`.
///
/// Output is made of very short pieces. A buffer keeps room after its text, so that it can store a
/// piece as a cell of constant size and then count only the bytes in use. That takes no call to
/// `memcpy`, and no check of UTF-8.
///
/// ```
/// use mad_dissect::Buffer;
///
/// assert_eq!(Buffer::string(|out| out.extend(["1", " → ", "7"])), "1 → 7");
/// ```
#[derive(Default)]
pub struct Buffer<'a> {
    /// The text, and then the room.
    bytes: Vec<u8>,
    len: usize,
    outlet: Option<Outlet<'a>>,
}

/// Where a [`Buffer`] passes its text on to, so that long text is never held whole.
type Outlet<'a> = &'a mut dyn FnMut(&[u8]);

impl Buffer<'_> {
    /// The text that `write` makes.
    pub fn string(write: impl FnOnce(&mut Buffer)) -> String {
        let mut out = Buffer::default();
        write(&mut out);
        out.as_str().into()
    }

    /// Its length in bytes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no text.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The text, as UTF-8.
    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// The text, which this has to check.
    #[inline]
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).expect("text is cut only between characters")
    }

    /// Drops the text.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends a character.
    #[inline(always)]
    pub fn push(&mut self, character: char) {
        match u8::try_from(character) {
            Ok(byte @ ..0x80) => self.push_cell(&[byte], 1),
            _ => self.push_str(character.encode_utf8(&mut [0; 4])),
        }
    }

    /// Appends text.
    #[inline(always)]
    pub fn push_str(&mut self, text: &str) {
        self.push_cell(text.as_bytes(), text.len());
    }

    /// Appends each of `texts`.
    #[inline(always)]
    pub fn extend<const N: usize>(&mut self, texts: [&str; N]) {
        texts.into_iter().for_each(|text| self.push_str(text));
    }

    /// Says that the text so far is final. A [`Format`](crate::output::Format) calls this between
    /// the parts of a packet that may be long. An earlier [`len`](Self::len) then means nothing.
    #[inline(always)]
    pub fn pass_on(&mut self) {
        if self.len >= PIECE_LEN
            && let Some(outlet) = &mut self.outlet
        {
            outlet(&self.bytes[..mem::take(&mut self.len)]);
        }
    }

    /// Lets `write` append text that is not passed on meanwhile.
    #[inline]
    pub(crate) fn hold(&mut self, write: impl FnOnce(&mut Self)) {
        let outlet = self.outlet.take();
        write(self);
        self.outlet = outlet;
    }

    /// Appends the first `used` bytes of `cell`, which must be UTF-8.
    #[inline(always)]
    pub(crate) fn push_cell(&mut self, cell: &[u8], used: usize) {
        let start = self.end();
        match self.bytes.get_mut(start..start + cell.len()) {
            Some(room) => room.copy_from_slice(cell),
            None => self.grow(cell.len()).copy_from_slice(cell),
        }
        self.len = start + used;
    }

    /// Lets `write` fill in `N` bytes of room, and keeps as many as it says.
    #[inline(always)]
    pub(crate) fn fill<const N: usize>(&mut self, write: impl FnOnce(&mut [u8; N]) -> usize) {
        let start = self.end();
        let room = match self.bytes.get_mut(start..start + N) {
            Some(room) => room,
            None => self.grow(N),
        };
        self.len = start + write(room.try_into().expect("the room has that length"));
    }

    /// The length, in a form that shows the compiler that adding to it cannot overflow.
    #[inline(always)]
    fn end(&self) -> usize {
        self.len & isize::MAX as usize
    }

    /// Returns the next `len` bytes of room.
    #[cold]
    fn grow(&mut self, len: usize) -> &mut [u8] {
        let needed = self.len + len;
        self.bytes.resize(needed + needed.clamp(MIN_GROWTH, MAX_GROWTH), 0);
        &mut self.bytes[self.len..needed]
    }

    /// Goes back to an earlier [`len`](Self::len).
    #[inline(always)]
    pub(crate) fn truncate(&mut self, len: usize) {
        debug_assert!(len <= self.len);
        self.len = len;
    }

    /// The text from an earlier [`len`](Self::len) on.
    #[inline(always)]
    pub(crate) fn since(&self, start: usize) -> &[u8] {
        &self.bytes[start..self.len]
    }

    /// Removes that text, and returns it.
    pub(crate) fn split_off(&mut self, start: usize) -> String {
        let text = String::from_utf8_lossy(self.since(start)).into();
        self.truncate(start);
        text
    }

    /// How many characters that text has.
    #[inline(always)]
    pub(crate) fn width_since(&self, start: usize) -> usize {
        const SHORT: usize = 32;
        // A test of constant length is the quickest, even if it takes in some of the room.
        let is_ascii = |cell: &[u8; SHORT]| cell.iter().fold(0, |all, byte| all | byte) < 0x80;
        match self.len - start {
            len @ ..=SHORT if self.bytes[start..].first_chunk().is_some_and(is_ascii) => len,
            _ => self.since(start).iter().filter(|byte| !matches!(byte, 0x80..0xc0)).count(),
        }
    }

    /// Removes the white space at the end.
    #[inline(always)]
    pub(crate) fn trim_end(&mut self) {
        self.len = self.as_bytes().trim_ascii_end().len();
    }
}

impl fmt::Write for Buffer<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }

    #[inline(always)]
    fn write_char(&mut self, character: char) -> fmt::Result {
        self.push(character);
        Ok(())
    }
}

/// The memory of a [`Buffer`] that passes its text on. Unlike that, it can go to another thread.
#[derive(Default)]
pub(crate) struct Streamer {
    bytes: Vec<u8>,
    len: usize,
}

impl Streamer {
    /// Lets `write` make a new text, of which `outlet` takes the start if it gets long.
    pub fn stream(&mut self, outlet: Outlet, write: impl FnOnce(&mut Buffer)) {
        let mut buffer = Buffer { bytes: mem::take(self).bytes, len: 0, outlet: Some(outlet) };
        write(&mut buffer);
        (self.bytes, self.len) = (buffer.bytes, buffer.len);
    }

    /// What the outlet has not taken.
    pub fn rest(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// Text that a plan has made ahead. Up to `N` bytes of it are appended as one cell.
pub(crate) struct Literal<const N: usize> {
    cell: [u8; N],
    text: Box<str>,
}

impl<const N: usize> From<String> for Literal<N> {
    fn from(text: String) -> Self {
        let cell = std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0));
        Self { cell, text: text.into() }
    }
}

impl<const N: usize> Literal<N> {
    pub fn new(write: impl FnOnce(&mut Buffer)) -> Self {
        Buffer::string(write).into()
    }

    #[inline(always)]
    pub fn push_to(&self, out: &mut Buffer) {
        match self.text.len() {
            len if len <= N => out.push_cell(&self.cell, len),
            _ => self.push_long(out),
        }
    }

    #[inline(never)]
    fn push_long(&self, out: &mut Buffer) {
        out.push_str(&self.text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_its_text_whether_or_not_that_fits_the_cell() {
        let texts = ["", "a", "abcd", "abc→", "abcde"];
        let literals = texts.map(|text| Literal::<4>::new(|out| out.push_str(text)));
        let pushed = Buffer::string(|out| literals.iter().for_each(|it| it.push_to(out)));
        assert_eq!(pushed, texts.concat());
    }

    #[test]
    fn width_counts_characters_and_none_of_the_room() {
        let mut out = Buffer::default();
        for text in ["→".repeat(40), "0,1,5".into(), "1 → 7".into(), "x".repeat(40) + "é"] {
            out.clear();
            out.extend(["µ", &text]);
            assert_eq!(out.width_since("µ".len()), text.chars().count());
        }
    }

    #[test]
    fn long_text_is_passed_on_in_order_unless_it_is_held() {
        let (mut out, mut pieces) = (Streamer::default(), Vec::new());
        let stretched = |text: &str| {
            String::from_iter(text.chars().map(|it| it.to_string().repeat(PIECE_LEN / 3 + 1)))
        };
        let take = &mut |piece: &[u8]| pieces.push(String::from_utf8(piece.into()).unwrap());
        let part = |out: &mut Buffer, text| {
            out.push_str(&stretched(text));
            out.pass_on();
        };
        out.stream(take, |out| {
            ["ab", "cd", "e"].into_iter().for_each(|text| part(out, text));
            out.hold(|out| part(out, "fgh"));
            ["i", "j"].into_iter().for_each(|text| part(out, text));
        });
        assert!(
            pieces == ["abcd", "efghi"].map(stretched) && out.rest() == stretched("j").as_bytes()
        );
    }
}
