//! Splits text into numbered lines of bounded length.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::{MAX_LINE_LEN, Remark};

/// Lines that end with LF, CRLF or CR, from UTF-8 or from whatever a byte order mark names.
pub(super) struct Lines<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: Vec<u8>,
    number: u64,
    after_cr: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        let reader = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(input));
        Self { reader, line: Vec::new(), number: 0, after_cr: false }
    }

    /// The current line, without its end.
    pub fn line(&self) -> &[u8] {
        &self.line
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// Moves to the next line, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool, Remark> {
        self.next_line().map_err(|error| Remark::new(0, error))
    }

    /// The same, but a caller may try again after an error that came between two lines.
    pub fn next_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        let has_line = self.fill_line()?;
        self.number += 1;
        Ok(has_line)
    }

    fn fill_line(&mut self) -> io::Result<bool> {
        loop {
            let ready = match self.reader.fill_buf() {
                Ok([]) => return Ok(!self.line.is_empty()),
                Ok(ready) => ready,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            if std::mem::take(&mut self.after_cr) && ready[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', ready);
            let len = end.unwrap_or(ready.len());
            if self.line.len() + len > MAX_LINE_LEN {
                let why = format!("over the limit of {} MiB", MAX_LINE_LEN >> 20);
                return Err(io::Error::other(Remark::new(self.number + 1, why).to_string()));
            }
            self.line.extend_from_slice(&ready[..len]);
            self.after_cr = ready.get(len) == Some(&b'\r');
            self.reader.consume(len + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

/// A line without colours or other controls, and with plain spaces.
pub(super) fn plain(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    let mut line = String::with_capacity(text.len());
    for symbol in anstream::adapter::strip_str(&text).flat_map(str::chars) {
        match symbol {
            // A tab or one of hexyl's rules is a gap between columns.
            '\t' | '│' | '┊' => line.push_str("  "),
            '\u{200b}' | '\u{feff}' => {}
            _ if symbol.is_whitespace() => line.push(' '),
            _ => line.push(symbol),
        }
    }
    line
}
