//! Tells a log from a paste of hex, by whichever shows itself first.

use super::ibwarn::Tools;
use super::prefix::{Header, Prefix, unquoted};
use super::{kernel, opensm, scan};
use crate::source::lines::Lines;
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
    /// The dumps of whole MADs that a tool prints with `-dd`.
    WholeMads,
    /// Hex with no title, or nothing that is known.
    Other,
}

/// Reads ahead until the text shows what it holds, or for 128 KiB. The input stays whole.
pub fn holds(input: &mut Input) -> Result<Holds, Error> {
    loop {
        let mut lines = Lines::new(input.peeked());
        while let Ok(true) = lines.advance() {
            if let Some(holds) = shown_by(unquoted(&String::from_utf8_lossy(lines.line()))) {
                return Ok(holds);
            }
        }
        if !input.peek().map_err(|error| Error::new(&input.label.name, error))? {
            return Ok(Holds::Other);
        }
    }
}

fn shown_by(line: &str) -> Option<Holds> {
    let text = Prefix::split(line).1.trim_start();
    let tells_the_end = ["dport (", "bad status", "data offs", "Query result", "timeout after"];
    if Header::find(line).is_some() || opensm::is_bare_message(text) || kernel::knows(text) {
        Some(Holds::Log)
    } else if is_mad_title(line) {
        Some(Holds::WholeMads)
    } else if Tools::knows(text) {
        tells_the_end.iter().any(|words| scan::has(text, words)).then_some(Holds::ToolLog)
    } else {
        // Whoever types hex into a terminal waits for the answer.
        let digits = text.bytes().filter(u8::is_ascii_hexdigit).count();
        (digits >= 16 && 2 * digits >= text.len()).then_some(Holds::Other)
    }
}
