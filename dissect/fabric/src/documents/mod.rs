//! The models and the sightings as text, JSON, DOT, SVG and HTML. A document judges nothing.

pub mod changes;
pub mod comparison;
mod dot;
mod json;
mod netdiscover;
mod picture;
pub mod report;
pub mod trace;

pub use dot::dot;
pub use json::topology_json;
pub use netdiscover::netdiscover;
pub use picture::{Marks, picture};

use crate::words;
use mad_dissect::fields::text::escaped;

/// Appends a line, in which text from the wire stays text.
fn push_line(out: &mut String, line: impl std::fmt::Display) {
    escaped(out, |out| _ = std::fmt::Write::write_fmt(out, format_args!("{line}")));
    out.push('\n');
}
