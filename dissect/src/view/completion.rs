//! The field names that could finish the word before the cursor.

use crate::SCHEMA;
use mad_dissect::fields::Entry;
use mad_dissect::filter::Filter;
use std::sync::LazyLock;

static FIELDS: LazyLock<Vec<&Entry>> = LazyLock::new(|| SCHEMA.distinct());

#[derive(Default)]
pub struct Completion {
    /// Where the word starts in the filter.
    pub start: usize,
    pub candidates: Vec<&'static Entry>,
    pub choice: usize,
}

impl Completion {
    /// `typed` is the filter up to the cursor.
    pub fn new(typed: &str) -> Self {
        let before = typed.trim_end_matches(is_name_character);
        let word = typed[before.len()..].to_lowercase();
        if word.is_empty() || !expects_field(before) {
            return Self::default();
        }
        // Best first: the name itself, its last part, a start within the same layer, anywhere.
        let rank = |name: &str| match name.strip_prefix(&word) {
            Some("") => Some(0),
            Some(rest) if rest.contains('.') => None,
            Some(_) => Some(1),
            None if name.rsplit('.').next() == Some(&word) => Some(2),
            None => name.contains(&word).then_some(3),
        };
        let mut candidates: Vec<_> =
            FIELDS.iter().copied().filter(|entry| rank(&entry.name).is_some()).collect();
        candidates.sort_by_cached_key(|entry| rank(&entry.name));
        Self { start: before.len(), candidates, choice: 0 }
    }

    pub fn chosen(&self) -> Option<&'static Entry> {
        self.candidates.get(self.choice).copied()
    }

    pub fn move_by(&mut self, rows: isize) {
        let len = self.candidates.len().max(1) as isize;
        self.choice = (self.choice as isize + rows).rem_euclid(len) as usize;
    }
}

/// What the field reference says of a name.
pub fn describe(name: &str) -> Option<&'static str> {
    SCHEMA.entries().find(|entry| entry.name == name).map(|entry| entry.doc)
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.')
}

/// Whether a field name can follow this text. The parser is asked, since it knows of quotes and sets.
fn expects_field(before: &str) -> bool {
    before.trim().is_empty()
        || before.trim_end().ends_with("count(")
        || Filter::compile(&SCHEMA, before)
            .is_err_and(|error| error.message == "expected a field name")
}
