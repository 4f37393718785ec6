//! InfiniBand attributes, in a module for each management class.
//!
//! RoCE uses the same layouts, in practice those of [`cm`].

pub mod bm;
pub mod cc;
pub mod cm;
pub mod common;
pub mod dm;
pub mod pm;
pub mod sa;
pub mod smp;
pub mod snmp;
pub mod vendor;

use crate::declare::*;

pub(crate) const REGISTRIES: &[Registry] = &[
    common::REGISTRY,
    smp::REGISTRY,
    sa::REGISTRY,
    pm::REGISTRY,
    cm::REGISTRY,
    cc::REGISTRY,
    dm::REGISTRY,
    bm::REGISTRY,
    snmp::REGISTRY,
    vendor::mellanox::REGISTRY,
    vendor::ping::REGISTRY,
    vendor::sysstat::REGISTRY,
];
