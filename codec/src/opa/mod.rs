//! Omni-Path attributes, which travel in MADs of base version 0x80.
//!
//! Base version 1 shares the fabric and keeps the layouts of [`crate::ib`].

pub mod common;
pub mod pa;
pub mod pm;
pub mod sa;
pub mod smp;
mod words;

use crate::Definition;

pub(crate) static DEFINITIONS: &[&[Definition]] =
    &[common::DEFINITIONS, smp::DEFINITIONS, sa::DEFINITIONS, pm::DEFINITIONS, pa::DEFINITIONS];
