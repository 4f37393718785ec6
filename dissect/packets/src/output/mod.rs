//! The render stage: a description into a line, a tree, hex, JSON or columns, and a command's
//! result into text.
//!
//! Each packet's text is appended to a buffer that the caller keeps. Only the tree allocates
//! for every packet, to hold the name of the current field.

pub mod columns;
pub mod fields;
pub mod hex;
pub mod json;
pub mod line;
mod printer;
pub mod problems;
pub mod tree;

pub use printer::{Form, Printer};

use anstyle::{AnsiColor, Style};
use std::fmt::Write;

/// How anything that went wrong is shown.
pub const FAILURE: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const HEADING: Style = Style::new().bold();

/// Lets `write` append text, in `style` if there is one.
#[inline]
pub fn styled(out: &mut String, style: Option<Style>, write: impl FnOnce(&mut String)) {
    let Some(style) = style else { return write(out) };
    _ = write!(out, "{style}");
    write(out);
    _ = write!(out, "{style:#}");
}
