//! How two fabrics differ. Nodes are matched by GUID, and only what both captures reveal is compared.

use hashlink::LinkedHashMap;
use mad_codec::layout::Field;
use mad_dissect::fields::text::is_control;

use super::difference::differing;
use super::settings::Settings;
use super::{Fabric, FieldChange, Keys, Node, NodeId, Port, PortId, Rerouting, Topology};

/// Of each field.
const MAX_INSTANCES: usize = 1 << 12;

/// The nodes at which one field has other values in the later fabric.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disparity {
    /// The attribute's name.
    pub attribute: &'static str,
    /// The field's name.
    pub field: &'static str,
    /// How many values differ.
    pub count: u64,
    /// The first of them: the node in the later fabric, its port or block in words, and the values.
    pub instances: Vec<(NodeId, String, FieldChange)>,
}

/// The differences between two fabrics. IDs are those of the later one, unless stated.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// Nodes of the earlier fabric alone, by its IDs.
    pub nodes_gone: Vec<NodeId>,
    /// Nodes of the later fabric alone.
    pub nodes_new: Vec<NodeId>,
    /// Links of the earlier fabric alone, by its IDs.
    pub links_gone: Vec<[PortId; 2]>,
    /// Links of the later fabric alone.
    pub links_new: Vec<[PortId; 2]>,
    /// Fields with other values.
    pub disparities: Vec<Disparity>,
    /// Entries of forwarding tables.
    pub rerouting: Rerouting,
}

/// Reads a field of the first port, to compare it with that of the second.
type Reading = fn(&Port, &Port) -> Option<String>;

/// The fields of PortInfo that the topology has, in plainer form and from SA records too.
const PORT_FIELDS: [(&str, Reading); 4] = [
    ("guid", |port, _| Some(port.guid?.to_string())),
    ("lid", |port, _| Some(port.lids?.base.to_string())),
    ("port_state", |port, _| Some(port.state?.to_string())),
    ("rate", |port, other| {
        // FDR10 looks like QDR to one who does not ask for it.
        let is_told = port.rate != other.rate || port.fdr10.and(other.fdr10).is_some();
        Some(if is_told { port.rate() } else { port.rate }?.to_string())
    }),
];

#[derive(Default)]
struct Disparities(LinkedHashMap<(&'static str, &'static str), Disparity>);

impl Disparities {
    fn add(
        &mut self,
        (attribute, field): (&'static str, &'static str),
        instance: impl FnOnce() -> (NodeId, String, FieldChange),
    ) {
        if !self.0.contains_key(&(attribute, field)) {
            let disparity = Disparity { attribute, field, count: 0, instances: Vec::new() };
            self.0.insert((attribute, field), disparity);
        }
        let disparity = &mut self.0[&(attribute, field)];
        disparity.count += 1;
        if disparity.instances.len() < MAX_INSTANCES {
            disparity.instances.push(instance());
        }
    }

    fn add_values(
        &mut self,
        name: (&'static str, &'static str),
        (node, selector): (NodeId, impl FnOnce() -> String),
        values: [Option<String>; 2],
    ) {
        if let [old @ Some(_), Some(new)] = values
            && old.as_ref() != Some(&new)
        {
            self.add(name, || {
                (node, selector(), FieldChange { field: name.1.to_owned(), old, new })
            });
        }
    }
}

impl Comparison {
    /// How `later` differs from `earlier`. Most fields need [`Model::Settings`](super::Model) in both.
    pub fn of(earlier: &Fabric, later: &Fabric, keys: Keys) -> Self {
        let (old, new) = (earlier.topology(), later.topology());
        let settings = earlier.settings().zip(later.settings());
        let mut comparison = Self {
            nodes_gone: old.nodes_not_in(new),
            nodes_new: new.nodes_not_in(old),
            links_gone: old.links_not_in(new),
            links_new: new.links_not_in(old),
            ..Self::default()
        };
        let mut disparities = Disparities::default();
        for (id, node) in new.present_nodes() {
            let Some(earlier) = new.counterpart(id, old) else { continue };
            compare_nodes([(old, earlier), (new, id)], &mut disparities);
            if let Some((old, new)) = settings {
                compare_settings([(old, earlier), (new, id)], keys, &mut disparities);
            }
            for (number, block) in &node.forwarding.blocks {
                if let Some(before) = old[earlier].forwarding.blocks.get(number) {
                    comparison.rerouting.add(id, *number, before, block);
                }
            }
        }
        comparison.disparities =
            disparities.0.into_iter().map(|(_, disparity)| disparity).collect();
        comparison
    }

    /// Whether the two agree in all that both reveal.
    pub fn is_empty(&self) -> bool {
        [&self.nodes_gone, &self.nodes_new].iter().all(|nodes| nodes.is_empty())
            && [&self.links_gone, &self.links_new].iter().all(|links| links.is_empty())
            && self.disparities.is_empty()
            && self.rerouting.is_empty()
    }
}

fn compare_settings(
    [(earlier, old), (later, new)]: [(&Settings, NodeId); 2],
    keys: Keys,
    out: &mut Disparities,
) {
    for key in later.keys(new) {
        let values = [earlier.get(old, key), later.get(new, key)];
        let [Some(before), Some(after)] = values else { continue };
        let Some(definition) = key.definition().filter(|_| before != after) else { continue };
        let Some(after) = key.view(after).filter(|_| !definition.name.ends_with("Log")) else {
            continue;
        };
        for field in differing(key.view(before), None, after) {
            if is_setting(field.new.field) {
                let name = (definition.name, field.new.name);
                out.add(name, || (new, key.selector(), field.in_words(keys)));
            }
        }
    }
}

/// Leaves out counters, what depends on the asker, and what [`PORT_FIELDS`] has.
fn is_setting(field: &Field) -> bool {
    let is_rate = field.name.starts_with("link_") && field.name.contains("_active");
    !field.error_counter
        && !is_rate
        && !["local_port_num", "port_state_change", "lid", "port_state"].contains(&field.name)
}

fn compare_nodes(pair: [(&Topology, NodeId); 2], out: &mut Disparities) {
    let (nodes, id) = (pair.map(|(topology, id)| &topology[id]), pair[1].1);
    let mut add = |name, values| out.add_values(name, (id, String::new), values);
    if !is_printed_form(pair[0], nodes[1]) && !is_printed_form(pair[1], nodes[0]) {
        let descriptions = nodes.map(|node| node.description.as_deref().map(Into::into));
        add(("NodeDescription", "description"), descriptions);
    }
    let known = nodes.map(|node| Some(node).filter(|node| !node.is_stand_in()));
    add(("NodeInfo", "node_type"), known.map(|node| Some(node?.kind.to_string())));
    add(("NodeInfo", "num_ports"), known.map(|node| Some(node?.port_count().to_string())));
    // A text has no revision, and may leave out the other two. The model then has zero.
    let given = |read: fn(&Node) -> u64| {
        [0, 1].map(|side| known[side].map(read).filter(|&it| it != 0 || !pair[side].0.is_from_text))
    };
    let hex = |digits: usize| move |value: Option<u64>| Some(format!("0x{:0digits$x}", value?));
    add(("NodeInfo", "system_image_guid"), given(|node| node.system_guid.0).map(hex(16)));
    add(("NodeInfo", "device_id"), given(|node| node.device_id.into()).map(hex(4)));
    add(("NodeInfo", "revision"), given(|node| node.revision.into()).map(hex(8)));
    for (number, (old, new)) in nodes[0].ports.iter().zip(&nodes[1].ports).enumerate() {
        for (field, read) in PORT_FIELDS {
            let selector = || format!("port {number}");
            out.add_values(("PortInfo", field), (id, selector), [read(old, new), read(new, old)]);
        }
    }
}

/// Whether a node is from a text, and has the name that this would give to `other`.
fn is_printed_form((topology, id): (&Topology, NodeId), other: &Node) -> bool {
    let (node, Some(own)) = (&topology[id], other.description.as_deref()) else { return false };
    let Some(printed) = node.description.as_deref().filter(|_| topology.is_from_text) else {
        return false;
    };
    // ibnetdiscover prints a space for each byte that is not plain ASCII, and `topology` a `_` for
    // what the format cannot hold.
    let words =
        |name| str::split(name, |it: char| !it.is_ascii_graphic()).filter(|it| !it.is_empty());
    let is_unfit = |it| is_control(it) || matches!(it, '"' | char::REPLACEMENT_CHARACTER);
    (words(printed).eq(words(own)) && printed.is_ascii())
        || printed == own.replace(is_unfit, "_")
        || topology.background.mapped_name(node.guid).is_some_and(|name| **name == *printed.trim())
}

impl Topology {
    /// The same node in another fabric.
    pub(super) fn twin(&self, node: NodeId, other: &Self) -> Option<NodeId> {
        other.node_with_guid(self[node].guid).or_else(|| self.by_place(node, other))
    }

    fn counterpart(&self, node: NodeId, other: &Self) -> Option<NodeId> {
        self.twin(node, other).filter(|&twin| !other[twin].is_cut_off)
    }

    /// The host of a wire capture has no GUID, so it is taken for the host on the same link.
    fn by_place(&self, node: NodeId, other: &Self) -> Option<NodeId> {
        self.end_ports(node).find_map(|(_, port)| {
            let far = port.peer?;
            let far = other.port(other.node_with_guid(self[far.node].guid)?, far.number)?;
            let twin = other[far].peer?.node;
            let is_nameless = self[node].is_stand_in() || other[twin].is_stand_in();
            let is_elsewhere = self.node_with_guid(other[twin].guid).is_some();
            (is_nameless && !is_elsewhere && !other[twin].is_switch()).then_some(twin)
        })
    }

    fn nodes_not_in(&self, other: &Self) -> Vec<NodeId> {
        let nodes = self.present_nodes().map(|(id, _)| id);
        nodes.filter(|&id| self.counterpart(id, other).is_none()).collect()
    }

    fn links_not_in(&self, other: &Self) -> Vec<[PortId; 2]> {
        let twin = |port: PortId| other.port(self.counterpart(port.node, other)?, port.number);
        let is_in_other = |&[a, b]: &[PortId; 2]| {
            twin(a).zip(twin(b)).is_some_and(|(a, b)| other[a].peer == Some(b))
        };
        self.links().filter(|link| !is_in_other(link)).collect()
    }
}
