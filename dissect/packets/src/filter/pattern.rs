//! The regular expression of `matches`.

use super::error::Mistake;
use super::syntax::Literal;
use regex::bytes::{Regex, RegexBuilder};
use std::sync::LazyLock;

/// The most memory that one compiled regular expression may take.
const MAX_SIZE: usize = 1 << 20;

pub(super) struct Pattern {
    regex: Regex,
    /// In tshark's PCRE, `$` also matches before a newline that ends the subject.
    ends_before_newline: bool,
}

impl Pattern {
    /// `is_tshark` says that the field is one of tshark's, which must match as it does there.
    pub fn new(value: Literal<'_>, is_text: bool, is_tshark: bool) -> Result<Self, Mistake<'_>> {
        // To tshark, `"\b"` is a backspace. Elsewhere a word boundary is what people mean.
        let is_pcre = is_tshark && !is_text;
        let bytes = value.bytes_keeping(if is_pcre { &[] } else { &['b'] });
        let source = if is_text { String::from_utf8_lossy(&bytes).into() } else { ascii(&bytes) };
        if let Some(part) = is_pcre.then(|| unlike_pcre(&source)).flatten() {
            return Err(
                value.mistake(format!("tshark gives `{part}` a meaning that maddump lacks"))
            );
        }
        let regex = RegexBuilder::new(&source)
            .case_insensitive(true)
            .unicode(is_text)
            .size_limit(MAX_SIZE)
            .build();
        // The library's message ends with the cause, after its own copy of the pattern.
        let regex = regex.map_err(|error| {
            let message = error.to_string();
            let cause = message.lines().last().unwrap_or_default();
            value.mistake(cause.replace("error: ", "bad regular expression: "))
        })?;
        Ok(Self { regex, ends_before_newline: is_pcre && source.contains('$') })
    }

    pub fn is_match(&self, bytes: &[u8]) -> bool {
        let line = bytes.strip_suffix(b"\n").filter(|_| self.ends_before_newline);
        self.regex.is_match(bytes) || line.is_some_and(|line| self.regex.is_match(line))
    }
}

/// A pattern for bytes need not be UTF-8, and the library takes nothing else.
fn ascii(pattern: &[u8]) -> String {
    let (mut text, mut is_escaped) = (String::new(), false);
    for &byte in pattern {
        match byte {
            ..0x80 => text.push(byte.into()),
            _ if is_escaped => text += &format!("x{byte:02x}"),
            _ => text += &format!("\\x{byte:02x}"),
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text
}

/// The first part of a pattern that the library and PCRE both accept, with different meanings.
fn unlike_pcre(pattern: &str) -> Option<&str> {
    // Each alternative without a group steps over something harmless.
    static PARTS: LazyLock<regex::Regex> = LazyLock::new(|| {
        let parts = r"(?sx)
              ( \\[<>vz] | \\b\{ )              # escapes
            | \\x\{\w*\} | \\.
            | ( [*+?}]\+ | \{[\d,]*\s )         # possessive and spaced repetitions
            | ( \(\?[a-zA-Z-]*[Rx] )            # flags
            | \[\^?\]? (?: \[:\^?[a-z]+:\] | ( \\[<>v] | \[ | && | -- | ~~ ) | \\. | [^\]] )* \]
        ";
        regex::Regex::new(parts).expect("the pattern is valid")
    });
    let part = PARTS.captures_iter(pattern).find_map(|parts| parts.iter().skip(1).flatten().next());
    part.map(|part| part.as_str())
}
