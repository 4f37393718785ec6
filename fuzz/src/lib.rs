//! The bodies of the fuzz targets. Each `run` takes any bytes, and panics at a finding.
//! The ordinary tests include this file, and call them on stable Rust.

mod builders;
pub mod capture;
pub mod filter;
pub mod json;
pub mod log;
pub mod names;
pub mod netlink;
pub mod paste;
mod queries;
pub mod rmpp;
pub mod round_trip;
pub mod seeds;
pub mod stages;
pub mod structured;
mod tables;
pub mod values;

/// The body of a target.
pub type Run = fn(&[u8]);

/// Each target, by the name that cargo-fuzz knows.
pub const TARGETS: [(&str, Run); 11] = [
    ("capture", capture::run),
    ("filter", filter::run),
    ("json", json::run),
    ("log", log::run),
    ("names", names::run),
    ("netlink", netlink::run),
    ("paste", paste::run),
    ("rmpp", rmpp::run),
    ("round_trip", round_trip::run),
    ("structured", structured::run),
    ("values", values::run),
];

static SCHEMA: mad_dissect::Schema = mad_dissect::Schema::new(mad_codec::Registry::STANDARD);
