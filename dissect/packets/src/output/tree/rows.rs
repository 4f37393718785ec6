//! Where the rows of a tree go.

use super::Row;
use crate::fields::text::push_spaces;
use crate::output::{FAILURE, HEADING, styled};

const INDENT: usize = 4;

pub(super) trait Rows {
    fn begin(&mut self, depth: usize);

    /// The buffer to which the row's text is appended.
    fn text(&mut self) -> &mut String;

    /// `row` lacks its text, and the start of its name, which is `parent`.
    fn end(&mut self, parent: &str, row: Row<'_>);
}

/// Writes each row in place, as an indented line.
pub(super) struct Printed<'a> {
    out: &'a mut String,
    color: bool,
    start: usize,
}

impl<'a> Printed<'a> {
    pub fn new(color: bool, out: &'a mut String) -> Self {
        Self { out, color, start: 0 }
    }

    #[cold]
    fn colour(&mut self, is_failure: bool) {
        let text = self.out.split_off(self.start);
        styled(self.out, Some(if is_failure { FAILURE } else { HEADING }), |out| {
            out.push_str(&text)
        });
    }
}

impl Rows for Printed<'_> {
    #[inline(always)]
    fn begin(&mut self, depth: usize) {
        push_spaces(self.out, INDENT * depth);
        self.start = self.out.len();
    }

    #[inline(always)]
    fn text(&mut self) -> &mut String {
        self.out
    }

    #[inline(always)]
    fn end(&mut self, _: &str, row: Row<'_>) {
        if self.color && (row.is_failure || row.depth == 0) {
            self.colour(row.is_failure);
        }
        self.out.push('\n');
    }
}

/// Hands each row to a function.
pub(super) struct Visited<'a> {
    visit: &'a mut dyn FnMut(Row<'_>),
    text: String,
    name: String,
}

impl<'a> Visited<'a> {
    pub fn new(visit: &'a mut dyn FnMut(Row<'_>)) -> Self {
        Self { visit, text: String::new(), name: String::new() }
    }
}

impl Rows for Visited<'_> {
    fn begin(&mut self, _: usize) {
        self.text.clear();
    }

    fn text(&mut self) -> &mut String {
        &mut self.text
    }

    fn end(&mut self, parent: &str, row: Row<'_>) {
        self.name.clear();
        self.name.extend([parent, row.name]);
        (self.visit)(Row { text: &self.text, name: &self.name, ..row });
    }
}
