//! Attributes.

pub(crate) const REGISTRIES: &[crate::declare::Registry] = &[];
