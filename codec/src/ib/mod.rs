//! InfiniBand attributes, in a module for each management class.
//!
//! RoCE uses the same layouts, in practice those of [`cm`].

pub mod bm;
pub mod cc;
pub mod cm;
pub mod common;
pub mod dm;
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
    nvidia::routing::DEFINITIONS,
    nvidia::routing::arbiter_records::DEFINITIONS,
    nvidia::ports::DEFINITIONS,
    nvidia::management::DEFINITIONS,
    nvidia::management::vendor_class::DEFINITIONS,
    nvidia::management::node_to_node::DEFINITIONS,
    nvidia::management::nvlink::DEFINITIONS,
    nvidia::management::sharp::DEFINITIONS,
    nvidia::congestion::DEFINITIONS,
];
