//! Mistakes in JSON.

use alloc::string::{String, ToString};
use alloc::{boxed::Box, format, vec::Vec};
use core::fmt;

/// What is wrong with a value, and the path to it.
#[derive(Debug)]
pub struct Problem {
    /// Each step starts with `.` or `[`.
    path: String,
    text: String,
    misspelled: Option<Box<(String, Vec<&'static str>)>>,
}

impl Problem {
    pub fn new(text: impl ToString) -> Self {
        Self { path: String::new(), text: text.to_string(), misspelled: None }
    }

    /// Notes that `wrong` may be a misspelling of one of `names`.
    pub fn among(self, wrong: &str, names: impl IntoIterator<Item = &'static str>) -> Self {
        Self { misspelled: Some(Box::new((wrong.into(), names.into_iter().collect()))), ..self }
    }

    /// What [`among`](Self::among) noted, from which a program can offer the nearest name.
    pub fn misspelled(&self) -> Option<&(String, Vec<&'static str>)> {
        self.misspelled.as_deref()
    }

    /// A problem with one field of a layer.
    pub fn with(layer: &str, field: &str, text: impl ToString) -> Self {
        Self::new(text).under(field).under(layer)
    }

    /// The same problem, seen from the object in which it has this key.
    pub fn under(self, key: &str) -> Self {
        let is_plain = (1..64).contains(&key.len())
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let key = if is_plain { key.into() } else { quoted(key) };
        Self { path: format!(".{key}{}", self.path), ..self }
    }

    /// The same problem, seen from the list in which it has this index.
    pub fn at(self, index: usize) -> Self {
        Self { path: format!("[{index}]{}", self.path), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.strip_prefix('.') {
            Some(path) => write!(f, "{path}: {}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

/// The start of `text`, in quotes and safe for a terminal.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
