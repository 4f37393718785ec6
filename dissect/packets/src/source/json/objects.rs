//! Finds where each packet's object starts and ends, within the limits, before any of it is parsed.

use std::io::Read;

use super::node::Node;
use crate::source::lines::Lines;
use crate::source::{MAX_LINE_LEN, Remark, quoted};

const MAX_DEPTH: usize = 64;

/// Bounds the memory of a parsed object. What `-T json` writes reaches the limit on length first.
const MAX_VALUES: usize = MAX_LINE_LEN / 16;

/// Objects one to a line, spread over lines as jq prints them, or in one list.
pub(super) struct Objects<R> {
    lines: Lines<R>,
    /// How much of the current line has been taken.
    column: usize,
    /// The line of the `[` around the objects.
    list: Option<u64>,
    text: Vec<u8>,
}

impl<R: Read> Objects<R> {
    pub fn new(input: R) -> Self {
        Self { lines: Lines::new(input), column: 0, list: None, text: Vec::new() }
    }

    /// The next object, and the line on which it starts.
    pub fn next(&mut self) -> Result<Option<(u64, Node<'_>)>, Remark> {
        if !self.find_start()? {
            return Ok(None);
        }
        let (line, column) = (self.lines.number(), self.column);
        self.take_object(line)?;
        let node = serde_json::from_slice(&self.text).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let column = error.column() + if error.line() == 1 { column } else { 0 };
            let later = error.line().saturating_sub(1) as u64;
            let start =
                if later > 0 { format!(", in the object from line {line}") } else { String::new() };
            Remark::new(line + later, format!("not JSON at column {column}: {cause}{start}"))
        })?;
        Ok(Some((line, node)))
    }

    fn find_start(&mut self) -> Result<bool, Remark> {
        loop {
            match (self.lines.line().get(self.column).copied(), self.list) {
                (Some(b'{'), _) => return Ok(true),
                (Some(b'['), None) => self.list = Some(self.lines.number()),
                (Some(b']'), Some(_)) => self.list = None,
                (Some(b' ' | b'\t' | b','), _) => {}
                (Some(_), _) => {
                    let found = quoted(&String::from_utf8_lossy(&self.lines.line()[self.column..]));
                    let why = format!("expected a JSON object, found {found}");
                    return Err(Remark::new(self.lines.number(), why));
                }
                (None, _) if self.next_line()? => continue,
                (None, Some(line)) => {
                    return Err(Remark::new(line, "the list that starts here never ends"));
                }
                (None, None) => return Ok(false),
            }
            self.column += 1;
        }
    }

    /// Copies up to the matching brace, or to where the parser is sure to find a mistake.
    fn take_object(&mut self, line: u64) -> Result<(), Remark> {
        let over = |limit: String| {
            Err(Remark::new(line, format!("the object is over the limit of {limit}")))
        };
        let (mut depth, mut values) = (0, 0);
        self.text.clear();
        loop {
            let rest = &self.lines.line()[self.column..];
            let (mut in_string, mut escaped, mut len) = (false, false, 0);
            for &byte in rest {
                len += 1;
                match byte {
                    _ if escaped => escaped = false,
                    b'\\' => escaped = in_string,
                    b'"' => in_string = !in_string,
                    _ if in_string => {}
                    b'{' | b'[' if depth == MAX_DEPTH => {
                        return over(format!("{MAX_DEPTH} levels"));
                    }
                    b'{' | b'[' => (depth, values) = (depth + 1, values + 1),
                    b'}' | b']' => depth -= 1,
                    b',' => values += 1,
                    _ => {}
                }
                if depth == 0 {
                    break;
                }
            }
            if self.text.len() + len > MAX_LINE_LEN || values > MAX_VALUES {
                return over(format!("{} MiB or {MAX_VALUES} values", MAX_LINE_LEN >> 20));
            }
            self.text.extend_from_slice(&rest[..len]);
            self.column += len;
            if depth == 0 || in_string || !self.next_line()? {
                return Ok(());
            }
            self.text.push(b'\n');
        }
    }

    fn next_line(&mut self) -> Result<bool, Remark> {
        self.column = 0;
        self.lines.advance()
    }
}
