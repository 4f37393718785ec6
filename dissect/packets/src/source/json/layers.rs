//! Sorts the members of a packet's object by what becomes of them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use mad_codec::header_tables;

use super::Problem;
use super::node::{Node, Object};
use crate::link;
use crate::source::catalog;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Worked out from the rest, and so ignored.
    Derived,
    /// The time, or a header outside the MAD.
    Frame,
    Header,
    Modifier,
    Attribute,
}

static ROLES: LazyLock<BTreeMap<&str, Role>> = LazyLock::new(|| {
    let derived =
        ["crc", "info", "txn", "reassembly", "problems"].map(|name| (name, Role::Derived));
    let frame = ["frame", "eth", "vlan", "ip", "udp"]
        .into_iter()
        .chain(link::TABLES.iter().map(|table| table.name));
    (catalog::layer_names().map(|name| (name, Role::Attribute)))
        .chain(header_tables().map(|table| (table.name, Role::Header)))
        .chain(frame.map(|name| (name, Role::Frame)))
        .chain(derived)
        .chain([("modifier", Role::Modifier)])
        .collect()
});

fn role(name: &str) -> Option<Role> {
    ROLES.get(name).copied().or(name.starts_with("netlink").then_some(Role::Derived))
}

pub(super) struct Layers<'a> {
    objects: Vec<(&'a str, Role, Object<'a>)>,
    /// An object, or a list of records or blocks.
    pub attribute: Option<(&'a str, &'a Node<'a>)>,
}

impl<'a> Layers<'a> {
    pub fn sort(packet: Object<'a>) -> Result<Self, Problem> {
        const MAX_LAYERS: usize = 64;
        if packet.iter().count() > MAX_LAYERS {
            return Err(Problem::new(format!(
                "a packet cannot have more than {MAX_LAYERS} layers"
            )));
        }
        packet.check_keys(|name| {
            let unknown =
                || format!("no such layer{}", catalog::suggestion(name, ROLES.keys().copied()));
            role(name).is_none().then(unknown)
        })?;
        let mut layers = Self { objects: Vec::new(), attribute: None };
        // jq's `{mad, smp}` gives null for a layer that a packet lacks.
        for (name, node) in packet.iter().filter(|(_, node)| !matches!(node, Node::Null)) {
            match (role(name), layers.attribute) {
                (Some(Role::Derived) | None, _) => {}
                (Some(Role::Attribute), None) => layers.attribute = Some((name, node)),
                (Some(Role::Attribute), Some((first, _))) => {
                    return Err(Problem::new(format!(
                        "a MAD has one attribute, and this has {first}"
                    ))
                    .under(name));
                }
                (Some(role), _) => {
                    let object = node.object().map_err(|problem| problem.under(name))?;
                    layers.objects.push((name, role, object));
                }
            }
        }
        // Beside a segment's own bytes, the records are those of the whole transfer.
        if layers.get("rmpp").has("data") {
            layers.attribute = None;
        }
        Ok(layers)
    }

    /// False for a captured frame of some other kind.
    pub fn has_mad(&self) -> bool {
        self.attribute.is_some()
            || self.names(Role::Header).next().is_some()
            || !self.get("frame").has("number")
    }

    pub fn has(&self, name: &str) -> bool {
        self.objects.iter().any(|&(own, ..)| own == name)
    }

    /// A layer that is left out has no fields.
    pub fn get(&self, name: &str) -> Object<'a> {
        self.objects
            .iter()
            .find(|&&(own, ..)| own == name)
            .map(|&(.., object)| object)
            .unwrap_or_default()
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
