//! Which packets the list marks, and the key for the next problem stops at.

use crate::commands::SCHEMA;
use mad_dissect::fields::{Packet, summary};
use mad_dissect::filter::Filter;
use std::sync::LazyLock;

/// What is worth a look besides a failure. A resend is the only trace that a lost MAD leaves.
const SIGNS: &str = "problems.severity in {fault, warning} || txn.retry \
                     || reassembly.resent || reassembly.missing";

pub fn is_trouble(packet: &Packet) -> bool {
    static FILTER: LazyLock<Filter> = LazyLock::new(|| {
        Filter::compile(&SCHEMA, SIGNS).expect("the signs name fields that exist")
    });
    summary::is_failure(packet) || FILTER.matches(packet)
}
