//! Where the rows of a tree go.

use std::fmt::Write;

use anstyle::Style;

use super::Row;
use crate::Buffer;
use crate::fields::text::{MAX_SPACES, push_spaces};
use crate::output::{FAILURE, HEADING};

const INDENT: usize = 4;

#[inline(always)]
pub(super) fn indent(depth: usize, out: &mut Buffer) {
    push_spaces(out, INDENT * depth);
}

/// A row is [begun](Self::begin), written to [`text`](Self::text) and [ended](Self::end).
pub(super) trait Rows<'b> {
    /// Whether only the text matters, so that rows need not come one by one.
    const IS_TEXT: bool;

    fn text(&mut self) -> &mut Buffer<'b>;

    fn begin(&mut self, depth: usize, is_failure: bool);

    /// `row` lacks its text, and the start of its name, which is `parent`.
    fn end(&mut self, parent: &str, row: Row<'_>);
}

/// Writes each row in place, as a line.
pub(super) struct Printed<'a, 'b> {
    pub out: &'a mut Buffer<'b>,
    pub color: bool,
}

impl Printed<'_, '_> {
    #[inline(always)]
    fn style(&self, depth: usize, is_failure: bool) -> Option<Style> {
        ((is_failure || depth == 0) && self.color).then_some(if is_failure {
            FAILURE
        } else {
            HEADING
        })
    }
}

impl<'b> Rows<'b> for Printed<'_, 'b> {
    const IS_TEXT: bool = true;

    #[inline(always)]
    fn text(&mut self) -> &mut Buffer<'b> {
        self.out
    }

    #[inline(always)]
    fn begin(&mut self, depth: usize, is_failure: bool) {
        if depth > 0 {
            indent(depth, self.out);
        }
        self.style(depth, is_failure).inspect(|style| _ = write!(self.out, "{style}"));
    }

    #[inline(always)]
    fn end(&mut self, _: &str, row: Row<'_>) {
        self.style(row.depth, row.is_failure).inspect(|style| _ = write!(self.out, "{style:#}"));
        self.out.push('\n');
    }
}

/// Hands each row to a function.
pub(super) struct Visited<'a> {
    visit: &'a mut dyn FnMut(Row<'_>),
    text: Buffer<'static>,
    name: String,
}

impl<'a> Visited<'a> {
    pub fn new(visit: &'a mut dyn FnMut(Row<'_>)) -> Self {
        Self { visit, text: Buffer::default(), name: String::new() }
    }
}

impl Rows<'static> for Visited<'_> {
    const IS_TEXT: bool = false;

    fn text(&mut self) -> &mut Buffer<'static> {
        &mut self.text
    }

    fn begin(&mut self, depth: usize, _: bool) {
        indent(depth, &mut self.text);
    }

    fn end(&mut self, parent: &str, row: Row<'_>) {
        self.name.clear();
        self.name.extend([parent, row.name]);
        let text = &self.text.as_str()[(INDENT * row.depth).min(MAX_SPACES)..];
        (self.visit)(Row { text, name: &self.name, ..row });
        self.text.clear();
    }
}
