//! Sorts the members of a packet's object by what becomes of them.

use alloc::{collections::BTreeSet, format, vec::Vec};

use crate::layout::Scope;
use crate::{Definition, Protocol, Registry, header_tables};

use super::Problem;
use super::node::{Node, Object};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Worked out from the rest, and so not written.
    Derived,
    /// The time, or a header outside the MAD.
    Frame,
    Tunnel,
    Header,
    Modifier,
    /// Another reading of the private data.
    Nvme,
    Attribute,
}

/// The layers that are neither a MAD's header nor an attribute.
const OTHER_LAYERS: &[(Role, &[&str])] = &[
    (Role::Frame, &["frame", "erf", "eth", "vlan", "ip", "udp", "lrh", "grh", "bth", "deth"]),
    (Role::Frame, &["opa_snoop", "opa_pbc", "opa_rhf", "opa_9b", "opa_16b", "opa_fm"]),
    (Role::Derived, &["crc", "info", "txn", "log", "reassembly", "problems"]),
    (Role::Modifier, &["modifier"]),
    (Role::Nvme, &["nvme"]),
    (Role::Tunnel, &["tunnel"]),
];

impl Role {
    /// The role of a layer, if a packet can have it.
    pub fn of(registry: &Registry, layer: &str) -> Option<Self> {
        let found = Self::all(registry).find(|&(name, _)| name == layer);
        found.map(|(_, role)| role).or(layer.starts_with("netlink").then_some(Self::Derived))
    }

    fn all(registry: &Registry) -> impl Iterator<Item = (&'static str, Self)> {
        let others = OTHER_LAYERS.iter();
        let attributes = registry.definitions().flat_map(Definition::layouts);
        (others.flat_map(|&(role, names)| names.iter().map(move |&name| (name, role))))
            .chain(header_tables().map(|table| (table.name, Self::Header)))
            .chain(attributes.map(|table| (table.name, Self::Attribute)))
    }
}

pub struct Layers<'a> {
    pub registry: &'static Registry,
    objects: Vec<(&'a str, Role, Object<'a>)>,
    /// An object, or a list of records or blocks.
    pub attribute: Option<(&'a str, &'a Node<'a>)>,
    /// The same beside a segment's own bytes, where it is that of the whole transfer.
    pub reassembled: Option<(&'a str, &'a Node<'a>)>,
    /// An object, or a list of them.
    pub tunnels: Option<&'a Node<'a>>,
}

impl<'a> Layers<'a> {
    pub fn sort(registry: &'static Registry, packet: Object<'a>) -> Result<Self, Problem> {
        const MAX_LAYERS: usize = 64;
        if packet.iter().count() > MAX_LAYERS {
            return Err(Problem::new(format!(
                "a packet cannot have more than {MAX_LAYERS} layers"
            )));
        }
        let known = || Role::all(registry).map(|(name, _)| name).collect::<BTreeSet<_>>();
        let unknown = |name: &str| Problem::new("no such layer").among(name, known());
        packet.check_keys(|name| Role::of(registry, name).is_none().then(|| unknown(name)))?;
        let mut layers = Self {
            registry,
            objects: Vec::new(),
            attribute: None,
            reassembled: None,
            tunnels: None,
        };
        // jq's `{mad, smp}` gives null for a layer that a packet lacks.
        for (name, node) in packet.iter().filter(|(_, node)| !matches!(node, Node::Null)) {
            let Some(role) = Role::of(registry, name) else { continue };
            match role {
                Role::Attribute => {
                    if let Some((first, _)) = layers.attribute.replace((name, node)) {
                        let why = format!("a MAD has one attribute, and this has {first}");
                        return Err(Problem::new(why).under(name));
                    }
                }
                Role::Tunnel => layers.tunnels = Some(node),
                Role::Derived if !matches!(node, Node::Object(_)) => {}
                _ => {
                    let object = node.object().map_err(|problem| problem.under(name))?;
                    layers.objects.push((name, role, object));
                }
            }
        }
        if layers.get("rmpp").has("data") {
            layers.reassembled = layers.attribute.take();
        }
        Ok(layers)
    }

    /// False for a captured frame of some other kind.
    pub fn has_mad(&self) -> bool {
        self.attribute.is_some()
            || self.names(Role::Header).next().is_some()
            || !self.get("frame").has("number")
    }

    /// What is known of the fields of a MAD before any of it is written.
    pub fn scope(&self, protocol: Option<Protocol>) -> Scope {
        let mut scope = Scope::default();
        (scope.registry, scope.protocol) = (self.registry, protocol);
        scope
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// A layer that is left out has no fields.
    pub fn get(&self, name: &str) -> Object<'a> {
        self.find(name).unwrap_or_default()
    }

    fn find(&self, name: &str) -> Option<Object<'a>> {
        self.objects.iter().find(|&&(own, ..)| own == name).map(|&(.., object)| object)
    }

    /// Reads one field of a layer, if it is there.
    pub fn read<T>(
        &self,
        layer: &str,
        field: &str,
        read: impl FnOnce(&'a Node<'a>) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get(layer).read(field, read).map_err(|problem| problem.under(layer))
    }

    pub fn names(&self, role: Role) -> impl Iterator<Item = &'a str> {
        self.objects.iter().filter(move |&&(_, own, _)| own == role).map(|&(name, ..)| name)
    }
}
