//! Finds protocols and attributes by the names that people give them.

use mad_codec::layout::Table;
use mad_codec::{Definition, Method, Protocol};

/// Whether two names differ only in case, spaces, hyphens and underscores.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    let bare = |name: &str| name.replace([' ', '_', '-'], "");
    bare(a).eq_ignore_ascii_case(&bare(b))
}

/// The known protocols, with InfiniBand's first.
pub(super) fn protocols() -> impl Iterator<Item = Protocol> {
    let of = |omni_path| Protocol::known().filter(move |known| known.is_omni_path() == omni_path);
    of(false).chain(of(true))
}

/// The layouts of an attribute's response and request.
pub(super) fn layouts(attribute: &Definition) -> impl Iterator<Item = &'static Table> + use<> {
    [attribute.response_layout(), attribute.request_layout()].into_iter().flatten()
}

/// The name of each attribute's layer, some of them more than once.
pub(super) fn layer_names() -> impl Iterator<Item = &'static str> {
    protocols().flat_map(Protocol::attributes).flat_map(layouts).map(|table| table.name)
}

/// The attributes that are shown as `layer`. One that is named after it stands alone.
pub(super) fn shown_as(protocol: Protocol, layer: &str) -> Vec<&'static Definition> {
    let has_layer = |attribute: &&Definition| layouts(attribute).any(|table| table.name == layer);
    let all: Vec<_> = protocol.attributes().filter(has_layer).collect();
    let namesake = all.iter().find(|own| same_name(own.name, layer.trim_start_matches("opa_")));
    namesake.copied().map_or(all, |namesake| vec![namesake])
}

/// The method that a protocol has for everything, if it has only one.
pub(super) fn only_method(protocol: Protocol) -> Option<Method> {
    (protocol == Protocol::CommMgt).then_some(Method::Send)
}

/// A clause that offers the nearest of `names`, if one is near.
pub(super) fn suggestion<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> String {
    const NEAR: f64 = 0.8;
    let wrong: String = wrong.chars().take(64).flat_map(char::to_lowercase).collect();
    let scored = names.map(|name| (strsim::jaro_winkler(&wrong, &name.to_lowercase()), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score >= NEAR => format!("; did you mean {name}?"),
        _ => String::new(),
    }
}
