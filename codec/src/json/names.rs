//! Finds protocols and attributes by the names that people give them.

use crate::layout::is_spelled;
use crate::{Definition, Method, Protocol, Registry};
use alloc::{vec, vec::Vec};

/// The registry's protocols, with InfiniBand's first.
pub fn protocols(registry: &Registry) -> impl Iterator<Item = Protocol> {
    let mut protocols = registry.protocols();
    protocols.sort_by_key(|protocol| protocol.is_omni_path());
    protocols.into_iter()
}

/// The attributes of all [`protocols`], some of them more than once.
pub fn attributes(registry: &Registry) -> impl Iterator<Item = &'static Definition> {
    protocols(registry).flat_map(|protocol| registry.attributes(protocol))
}

/// The name of each attribute's layer, some of them more than once.
pub fn layers(registry: &Registry) -> impl Iterator<Item = &'static str> {
    attributes(registry).flat_map(Definition::layouts).map(|table| table.name)
}

/// The attributes that are shown as `layer`. If one of them is named after it, only that one.
pub fn shown_as(registry: &Registry, protocol: Protocol, layer: &str) -> Vec<&'static Definition> {
    let has_layer = |attribute: &&Definition| attribute.layouts().any(|table| table.name == layer);
    let all: Vec<_> = registry.attributes(protocol).filter(has_layer).collect();
    let namesake = all.iter().find(|own| is_spelled(own.name, layer.trim_start_matches("opa_")));
    namesake.copied().map_or(all, |namesake| vec![namesake])
}

/// The method that a protocol has for everything, if it has only one.
pub fn only_method(protocol: Protocol) -> Option<Method> {
    (protocol == Protocol::CommMgt).then_some(Method::Send)
}
