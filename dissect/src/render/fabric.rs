//! The fabric as text, DOT, JSON and SVG.

pub mod changes;
pub mod comparison;
mod dot;
mod json;
mod netdiscover;
mod picture;
pub mod trace;
pub mod words;

pub use dot::dot;
pub use json::topology_json;
pub use netdiscover::netdiscover;
pub use picture::{Marks, picture};

use crate::describe::text::escaped;

/// Appends a line, in which text from the wire stays text.
fn push_line(out: &mut String, line: impl std::fmt::Display) {
    escaped(out, |out| _ = std::fmt::Write::write_fmt(out, format_args!("{line}")));
    out.push('\n');
}
