//! InfiniBand attributes, in a module for each management class.
//!
//! RoCE uses the same layouts, in practice those of [`cm`].

pub mod bm;
pub mod cc;
pub mod cm;
pub mod common;
pub mod dm;
#[cfg(feature = "vendor")]
pub mod nvidia;
pub mod pm;
pub mod sa;
pub mod smp;
pub mod snmp;
pub mod vendor;

use crate::Definition;

pub(crate) static DEFINITIONS: &[&[Definition]] = &[
    common::DEFINITIONS,
    smp::DEFINITIONS,
    sa::DEFINITIONS,
    pm::DEFINITIONS,
    cm::DEFINITIONS,
    cc::DEFINITIONS,
    dm::DEFINITIONS,
    bm::DEFINITIONS,
    snmp::DEFINITIONS,
    vendor::ping::DEFINITIONS,
    vendor::sysstat::DEFINITIONS,
];
