//! Why a filter was refused, and where in its text.

use crate::fields::text::{is_control, printable};
use nom::Offset;
use std::fmt;
use std::ops::Range;

/// The most characters that are quoted on each side of a mistake.
const CONTEXT: usize = 60;

/// What is wrong with `at`, which is a part of the filter's text.
pub(super) struct Mistake<'a> {
    pub at: &'a str,
    pub message: String,
}

impl<'a> Mistake<'a> {
    pub fn new(at: &'a str, message: impl ToString) -> Self {
        Self { at, message: message.to_string() }
    }
}

/// Why a filter was refused. It is shown as the reason, the filter, and a caret under the mistake.
#[derive(Debug)]
pub struct Error {
    /// The reason alone, which is safe for a terminal.
    pub message: String,
    /// The bytes of the filter that are at fault.
    pub span: Range<usize>,
    filter: String,
}

impl Error {
    pub(super) fn new(filter: &str, mistake: Mistake) -> Self {
        let start = filter.offset(mistake.at);
        Self {
            message: printable(&mistake.message),
            span: start..start + mistake.at.len(),
            filter: filter.into(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, from) = self.filter.split_at(self.span.start);
        let skipped = before.chars().count().saturating_sub(CONTEXT);
        let indent = before.chars().count() - skipped;
        let quoted = before.chars().skip(skipped).chain(from.chars().take(CONTEXT));
        let quoted: String =
            quoted.map(|character| if is_control(character) { ' ' } else { character }).collect();
        let carets = "^".repeat(self.filter[self.span.clone()].chars().count().clamp(1, CONTEXT));
        write!(f, "bad filter: {}\n    {quoted}\n    {:indent$}{carets}", self.message, "")
    }
}

impl std::error::Error for Error {}
