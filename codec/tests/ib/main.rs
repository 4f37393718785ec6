//! The InfiniBand layouts against values that this crate did not produce.

mod c;
mod component_masks;
mod coverage;
mod diags;
mod fields;
mod kernel_cm;
mod libibmad;
mod literal;
mod meanings;
mod names;
mod opensm;
mod peer_names;
mod recorded;
