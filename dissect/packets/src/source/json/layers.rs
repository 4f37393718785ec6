//! Sorts the members of a packet's object by what becomes of them.

use std::collections::BTreeMap;

use mad_codec::layout::Scope;
use mad_codec::{Protocol, Registry, header_tables};

use super::Problem;
use super::node::{Node, Object};
use crate::link;
use crate::source::names;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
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

/// The role of every layer that a packet can have.
#[derive(Default)]
pub(super) struct Roles {
    registry: &'static Registry,
    by_name: BTreeMap<&'static str, Role>,
}

impl Roles {
    pub fn new(registry: &'static Registry) -> Self {
        let derived = ["crc", "info", "txn", "log", "reassembly", "problems"]
            .map(|name| (name, Role::Derived));
        let frame = ["frame", "eth", "vlan", "ip", "udp"]
            .into_iter()
            .chain(link::TABLES.iter().map(|table| table.name));
        let by_name = (names::layers(registry).map(|name| (name, Role::Attribute)))
            .chain(header_tables().map(|table| (table.name, Role::Header)))
            .chain(frame.map(|name| (name, Role::Frame)))
            .chain(derived)
            .chain([("modifier", Role::Modifier), ("nvme", Role::Nvme), ("tunnel", Role::Tunnel)])
            .collect();
        Self { registry, by_name }
    }

    fn of(&self, name: &str) -> Option<Role> {
        self.by_name.get(name).copied().or(name.starts_with("netlink").then_some(Role::Derived))
    }
}

pub(super) struct Layers<'a> {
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
    pub fn sort(roles: &Roles, packet: Object<'a>) -> Result<Self, Problem> {
        const MAX_LAYERS: usize = 64;
        if packet.iter().count() > MAX_LAYERS {
            return Err(Problem::new(format!(
                "a packet cannot have more than {MAX_LAYERS} layers"
            )));
        }
        let hint = |name: &str| names::suggestion(name, roles.by_name.keys().copied());
        let unknown = |name: &str| format!("no such layer{}", hint(name));
        packet.check_keys(|name| roles.of(name).is_none().then(|| unknown(name)))?;
        let mut layers = Self {
            registry: roles.registry,
            objects: Vec::new(),
            attribute: None,
            reassembled: None,
            tunnels: None,
        };
        // jq's `{mad, smp}` gives null for a layer that a packet lacks.
        for (name, node) in packet.iter().filter(|(_, node)| !matches!(node, Node::Null)) {
            let Some(role) = roles.of(name) else { continue };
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
