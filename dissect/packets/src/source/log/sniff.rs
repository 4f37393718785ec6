//! Tells a log from a paste of hex.

use super::ibwarn::Tools;
use super::prefix::unquoted;
use super::reader::Reader;
use super::scan;
use crate::Schema;
use crate::source::lines::{Lines, plain};
use crate::source::paste::is_mad_title;
use crate::source::{Error, Input};

/// What a text holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Holds {
    /// Lines of OpenSM or of the kernel.
    Log,
    /// Lines of a diagnostic tool that tell how a request ended.
    ToolLog,
    /// Only a tool's other lines.
    ToolChatter,
    /// The dumps of whole MADs that a tool prints with `-dd`.
    WholeMads,
    /// Hex that is no part of a log's dump. There may be a log around it.
    Hex,
    /// None of these.
    Nothing,
}

/// Reads ahead until the text shows what it holds, or for 128 KiB. The input stays whole.
pub fn holds(schema: &Schema, input: &mut Input) -> Result<Holds, Error> {
    loop {
        let holds = judge(schema, input.peeked());
        let is_open = matches!(holds, Holds::Nothing | Holds::ToolChatter);
        if !is_open || !input.peek().map_err(|error| Error::new(input.name(), error))? {
            return Ok(holds);
        }
    }
}

fn judge(schema: &Schema, text: &[u8]) -> Holds {
    const ENDINGS: [&str; 5] =
        ["dport (", "bad status", "data offs", "Query result", "timeout after"];
    let (mut lines, mut reader) = (Lines::new(text), Reader::new(schema.registry()));
    let mut holds = Holds::Nothing;
    while lines.next_line().is_ok_and(|has_line| has_line) {
        let line = plain(lines.line());
        let (text, is_known) = (unquoted(&line), reader.take(lines.number(), lines.line()));
        holds = match holds {
            _ if !is_known && is_hex(text) => return Holds::Hex,
            Holds::Log => holds,
            _ if is_mad_title(text) => return Holds::WholeMads,
            Holds::ToolLog => holds,
            _ if !is_known => holds,
            _ if !Tools::knows(text) => Holds::Log,
            _ if ENDINGS.iter().any(|words| scan::has(text, words)) => Holds::ToolLog,
            _ => Holds::ToolChatter,
        };
    }
    holds
}

fn is_hex(line: &str) -> bool {
    let digits = line.bytes().filter(u8::is_ascii_hexdigit).count();
    digits >= 16 && 2 * digits >= line.len()
}
