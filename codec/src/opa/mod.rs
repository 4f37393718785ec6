//! Omni-Path attributes, which travel in MADs of base version 0x80.
//!
//! Base version 1 shares the fabric and keeps the layouts of [`crate::ib`].

pub mod common;
pub mod pa;
pub mod pm;
pub mod sa;
pub mod smp;
mod words;

use crate::declare::*;

pub(crate) const REGISTRIES: &[Registry] =
    &[common::REGISTRY, smp::REGISTRY, sa::REGISTRY, pm::REGISTRY, pa::REGISTRY];
