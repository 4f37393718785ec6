//! Works out which kind of MAD an object describes, from whatever it says.

use crate::layout::{Kind, Layout, Table, is_spelled};
use crate::{
    DirectedSmpHeader, MAD_LEN, MadHeader, Method, MgmtClass, Oui, Protocol, SmpHeader,
    VendorHeader,
};
use alloc::{format, vec, vec::Vec};

use super::layers::{Layers, Role};
use super::node::Node;
use super::{Problem, fields, names, value};

/// The fields that decide which headers and which layout the rest of a MAD has.
#[derive(Debug, Clone, Copy)]
pub struct Identity {
    pub protocol: Protocol,
    pub base_version: u8,
    pub class: MgmtClass,
    pub method: Method,
    pub attr_id: u16,
}

impl Identity {
    pub fn of(layers: &Layers) -> Result<Self, Problem> {
        let given = |name, protocol| number(layers, MadHeader::TABLE, name, protocol);
        let base_version = given("base_version", None)?.map(|version| version as u8);
        // `mad.mgmt_class` takes a class, or the name of a protocol, such as `OpaPerf`.
        let (class, named) = match given("mgmt_class", None) {
            Ok(code) => (code.map(|code| MgmtClass::from(code as u8)), None),
            Err(problem) => (None, Some(protocol_named(layers).ok_or(problem)?)),
        };
        let oui = number(layers, VendorHeader::TABLE, "oui", None)?.map(|oui| Oui(oui as u32));
        let versions = likely_versions(layers, base_version);
        let protocol = match (named, class) {
            (Some(protocol), _) => protocol,
            (None, Some(class)) => protocol_of_class(layers, &versions, class, oui),
            (None, None) => protocol_of_layers(layers, &versions)?,
        };
        let class = class.unwrap_or_else(|| match protocol.class() {
            MgmtClass::Subn if is_directed(layers) => MgmtClass::SubnDirected,
            other => other,
        });
        let method = match given("method", None)? {
            Some(method) => (method as u8).into(),
            None if protocol.has_records()
                && layers.attribute.is_some_and(|(_, node)| node.one_or_more().len() != 1) =>
            {
                Method::GetTableResp
            }
            None => names::only_method(protocol).unwrap_or(Method::Get),
        };
        let attr_id = match (given("attr_id", Some(protocol))?, layers.attribute) {
            (Some(id), _) => id as u16,
            (None, Some((layer, _))) => attribute_shown_as(layers, protocol, layer)
                .map_err(|problem| problem.under(layer))?,
            (None, None) => 0,
        };
        let base_version = base_version.unwrap_or(protocol.base_version());
        Ok(Self { protocol, base_version, class, method, attr_id })
    }
}

/// A number in a header, if it is given.
pub fn number(
    layers: &Layers,
    table: &'static Table,
    name: &str,
    protocol: Option<Protocol>,
) -> Result<Option<u64>, Problem> {
    let Some(Kind::Number(number)) = table.field(name).map(|field| field.kind) else {
        return Ok(None);
    };
    layers.read(table.name, name, |node| value::number(node, &number, &layers.scope(protocol)))
}

fn protocol_named(layers: &Layers) -> Option<Protocol> {
    let name = layers.get("mad").get("mgmt_class")?.text().ok()?;
    names::protocols(layers.registry).find(|protocol| is_spelled(protocol.name(), name))
}

/// The base versions to try, in order.
fn likely_versions(layers: &Layers, given: Option<u8>) -> Vec<u8> {
    match given {
        Some(version) => vec![version],
        None if layers.names(Role::Frame).any(|name| name.starts_with("opa_")) => {
            vec![MadHeader::OPA_VERSION, MadHeader::IB_VERSION]
        }
        None => vec![MadHeader::IB_VERSION, MadHeader::OPA_VERSION],
    }
}

fn protocol_of_class(
    layers: &Layers,
    versions: &[u8],
    class: MgmtClass,
    oui: Option<Oui>,
) -> Protocol {
    let likeliest = Protocol::of(versions[0], class, oui.unwrap_or_default());
    if versions.len() == 1 && (oui.is_some() || !class.is_vendor_with_oui()) {
        return likeliest;
    }
    let registered = names::protocols(layers.registry).filter_map(Protocol::oui);
    let ouis = oui.map_or([Oui(0)].into_iter().chain(registered).collect(), |it| vec![it]);
    let mut candidates = versions
        .iter()
        .flat_map(|&version| ouis.iter().map(move |&oui| Protocol::of(version, class, oui)));
    candidates.find(|&protocol| fits(protocol, layers)).unwrap_or(likeliest)
}

/// The one protocol that has all the layers, of the first version that has any.
fn protocol_of_layers(layers: &Layers, versions: &[u8]) -> Result<Protocol, Problem> {
    // A MAD this short ends before its class.
    if matches!(layers.get("mad").get("length"), Some(Node::Unsigned(0 | 1))) {
        return Ok(Protocol::Other(0));
    }
    for &version in versions {
        let mut found = layers.registry.protocols();
        found.retain(|&known| known.base_version() == version && fits(known, layers));
        if let [first, second, ..] = found[..] {
            let why =
                format!("left out, and the rest could be of {first}, {second} or another class");
            return Err(Problem::with("mad", "mgmt_class", why));
        }
        if let [only] = found[..] {
            return Ok(only);
        }
    }
    Err(no_class(layers))
}

fn no_class(layers: &Layers) -> Problem {
    let registry = layers.registry;
    if let Some(Node::Text(name)) = layers.get("mad").get("attr_id")
        && names::protocols(registry).all(|it| registry.attribute_named(it, name).is_none())
    {
        let known = names::attributes(registry).map(|known| known.name);
        return Problem::with("mad", "attr_id", "no class has this attribute").among(name, known);
    }
    Problem::with("mad", "mgmt_class", "left out, and no class has all the layers that are given")
}

/// Whether the protocol has every header and attribute that is named.
fn fits(protocol: Protocol, layers: &Layers) -> bool {
    let mut blank = [0; MAD_LEN];
    _ = MadHeader::BASE_VERSION.write(&mut blank, &protocol.base_version());
    _ = MadHeader::MGMT_CLASS.write(&mut blank, &protocol.class());
    let has_header =
        |name| layers.registry.view(&blank).headers().any(|header| header.table().name == name);
    let attribute = match number(layers, MadHeader::TABLE, "attr_id", Some(protocol)) {
        Ok(id) => id.is_none_or(|id| {
            layers.get("mad").has("mgmt_class")
                || layers.registry.attribute(protocol, id as u16).is_some()
        }),
        Err(_) => false,
    };
    attribute
        && layers.names(Role::Header).all(has_header)
        && layers
            .attribute
            .is_none_or(|(layer, _)| !names::shown_as(layers.registry, protocol, layer).is_empty())
}

/// Whether a field is given that only a directed-route SMP has.
fn is_directed(layers: &Layers) -> bool {
    let mut route = ["smp", "opa_smp"].into_iter().flat_map(|layer| layers.get(layer).iter());
    ["direction", "hop_pointer", "hop_count"].iter().any(|name| layers.get("mad").has(name))
        || route.any(|(key, _)| {
            fields::has_key(layers.registry, DirectedSmpHeader::TABLE, key)
                && !fields::has_key(layers.registry, SmpHeader::TABLE, key)
        })
}

fn attribute_shown_as(layers: &Layers, protocol: Protocol, layer: &str) -> Result<u16, Problem> {
    match names::shown_as(layers.registry, protocol, layer)[..] {
        [only] => Ok(only.id),
        [] => Err(Problem::new(format!("{protocol} has no such attribute"))),
        [first, second, ..] => Err(Problem::new(format!(
            "several attributes have this layout, such as {} and {}: give mad.attr_id",
            first.name, second.name
        ))),
    }
}
