//! The last value seen of each attribute of each node, against which a Set is compared.

use std::cell::Cell;

use foldhash::HashMap;
use mad_codec::ib::smp::{NodeDescription, NodeInfo, SmInfo};
use mad_codec::layout::{Value, View};
use mad_codec::{Attribute as _, Definition, Protocol};

use super::facts::{self, Attribute};
use super::{NodeId, PortId, Topology};

/// What all values may take, with their keys.
const MAX_BYTES: usize = 256 << 20;

/// What a slot and its entry in the index take, at their emptiest.
const ENTRY_BYTES: usize = 64;

const PROTOCOLS: [Protocol; 3] = [Protocol::Subn, Protocol::OpaSubn, Protocol::Congestion];

/// Which of a node's attributes a value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    protocol: u8,
    id: u16,
    /// An adapter has most attributes once for each port, and takes the one that the MAD arrives at.
    port: u8,
    modifier: u32,
}

impl Key {
    pub fn of(topology: &Topology, place: Option<PortId>, attribute: &Attribute) -> Self {
        let protocol = PROTOCOLS.iter().position(|&protocol| protocol == attribute.protocol);
        let (id, modifier) = (attribute.definition.id, attribute.modifier);
        let key = Self { protocol: protocol.unwrap_or(0) as u8, id, port: 0, modifier };
        match place.map_or(0, |place| topology.end_port(place).number) {
            port if !facts::is_per_port(attribute.view) => Self { port, ..key },
            port if modifier == 0 => Self { modifier: port.into(), ..key },
            _ => key,
        }
    }

    pub fn definition(self) -> Option<&'static Definition> {
        PROTOCOLS[usize::from(self.protocol)].attribute(self.id)
    }

    pub fn view(self, bytes: &[u8]) -> Option<View<'_>> {
        let (definition, protocol) = (self.definition()?, PROTOCOLS[usize::from(self.protocol)]);
        let scope = definition.scope(mad_codec::Registry::STANDARD, protocol, self.modifier);
        Some(View::at(definition.response_layout()?, bytes, 0).within(scope))
    }

    /// The modifier in words, such as `input port 35, output port 0`.
    pub fn selector(self) -> String {
        let word = self.modifier.to_be_bytes();
        let modifier = self.definition().and_then(|definition| definition.modifier);
        let items = modifier.into_iter().flat_map(|table| View::at(table, &word, 0).items());
        let parts = items.filter_map(|item| {
            let (summary, Value::Number(number, value)) = (item.field.summary?, item.value) else {
                return None;
            };
            let label = summary.label;
            match number.name(value) {
                _ if value == 0 && (summary.nonzero || item.name == "count") => None,
                _ if value == 0 && self.port != 0 && label.ends_with("port") => None,
                _ if number.bits == 1 => Some(label.to_owned()),
                Some(name) => Some(format!("{label} {name}").trim_start().to_owned()),
                None if label.is_empty() => Some(format!("{} {value}", item.name)),
                None => Some(format!("{label} {value}")),
            }
        });
        let port = (self.port != 0).then(|| format!("port {}", self.port));
        let is_opaque = modifier.is_none() && self.modifier != 0;
        let whole = is_opaque.then(|| format!("modifier {:#x}", self.modifier));
        port.into_iter().chain(parts).chain(whole).collect::<Vec<_>>().join(", ")
    }
}

/// The bits of an attribute's modifier with which a Set also writes the values of other keys.
fn flags_for_all(definition: &Definition) -> u32 {
    let Some(table) = definition.modifier else { return 0 };
    let is_flag = |bit: &u32| {
        let word = bit.to_be_bytes();
        let mut flags = table.fields.iter().filter(|field| field.name.starts_with("all"));
        flags.any(|flag| {
            View::at(table, &word, 0).item(flag).is_some_and(|item| !item.value.is_zero())
        })
    };
    (0..u32::BITS).map(|position| 1 << position).filter(is_flag).sum()
}

#[derive(Debug, Clone, Copy)]
struct Slot {
    key: Key,
    start: u32,
    len: u16,
    /// The node's count of Sets for all when this was stored, or `FOR_ALL`.
    generation: u16,
}

const FOR_ALL: u16 = u16::MAX;
/// The generation of a value whose successor had no room.
const LOST: u16 = FOR_ALL - 1;

#[derive(Debug, Default)]
struct Values {
    /// In the order in which they were first seen.
    slots: Vec<Slot>,
    index: HashMap<Key, u32>,
    /// The slot that was found last.
    latest: Cell<u32>,
    bytes: Vec<u8>,
    /// How many Sets for all ports or blocks have altered each attribute.
    generations: Vec<(u16, u16)>,
}

impl Values {
    fn generation(&self, id: u16) -> u16 {
        self.generations.iter().find(|(known, _)| *known == id).map_or(0, |&(_, count)| count)
    }

    /// Sweeps repeat their order, so the index, which is seldom in the cache, is the last resort.
    #[inline]
    fn position(&self, key: Key) -> Option<usize> {
        let has_key = |&at: &u32| self.slots.get(at as usize).is_some_and(|slot| slot.key == key);
        let near = [self.latest.get(), self.latest.get() + 1].into_iter().find(has_key);
        self.latest.set(near.or_else(|| self.index.get(&key).copied())?);
        Some(self.latest.get() as usize)
    }

    #[inline]
    fn get(&self, key: Key) -> Option<&[u8]> {
        let slot = &self.slots[self.position(key)?];
        let is_current = [FOR_ALL, self.generation(key.id)].contains(&slot.generation);
        is_current.then(|| &self.bytes[slot.start as usize..][..slot.len.into()])
    }

    fn outdate(&mut self, id: u16) {
        let next = (self.generation(id) + 1) % LOST;
        self.generations.retain(|&(known, _)| known != id);
        self.generations.push((id, next));
    }
}

#[derive(Debug, Default)]
pub(super) struct Settings {
    by_node: Vec<Values>,
    /// By protocol and attribute.
    flags_for_all: HashMap<(u8, u16), u32>,
    size: usize,
    pub left_out: u64,
}

impl Settings {
    pub fn get(&self, node: NodeId, key: Key) -> Option<&[u8]> {
        self.by_node.get(node.index())?.get(key)
    }

    /// The keys of a node's values, in order.
    pub fn keys(&self, node: NodeId) -> Vec<Key> {
        let values = self.by_node.get(node.index());
        let mut keys: Vec<_> =
            values.iter().flat_map(|values| values.slots.iter().map(|slot| slot.key)).collect();
        keys.sort_unstable();
        keys
    }

    /// Returns `false` if there is no room.
    fn store(&mut self, node: NodeId, key: Key, attribute: &Attribute) -> bool {
        if self.by_node.len() <= node.index() {
            self.by_node.resize_with(node.index() + 1, Values::default);
        }
        let (values, new) = (&mut self.by_node[node.index()], attribute.view.bytes());
        if values.get(key) == Some(new) {
            return true;
        }
        let mut generation = values.generation(key.id);
        let flags = self.flags_for_all.entry((key.protocol, key.id));
        if key.modifier & *flags.or_insert_with(|| flags_for_all(attribute.definition)) != 0 {
            values.outdate(key.id);
            generation = FOR_ALL;
        }
        let known = values.position(key).map(|position| &mut values.slots[position]);
        let size = self.size + ENTRY_BYTES + new.len();
        let len = u16::try_from(new.len()).ok().filter(|_| size <= MAX_BYTES);
        let start = values.bytes.len() as u32;
        match (known, len.map(|len| Slot { key, start, len, generation })) {
            (Some(known), _) if new.len() == usize::from(known.len) => {
                known.generation = generation;
                values.bytes[known.start as usize..][..new.len()].copy_from_slice(new);
                return true;
            }
            (known, None) => {
                known.into_iter().for_each(|known| known.generation = LOST);
                return false;
            }
            (Some(known), Some(slot)) => *known = slot,
            (None, Some(slot)) => {
                values.index.insert(key, values.slots.len() as u32);
                values.slots.push(slot);
            }
        }
        self.size = size;
        values.bytes.extend_from_slice(new);
        true
    }

    /// The attribute as the node last gave it.
    pub fn recall<'a>(
        &'a self,
        topology: &'a Topology,
        place: PortId,
        attribute: &Attribute,
    ) -> Option<&'a [u8]> {
        if attribute.is_forwarding_table() {
            let block = topology[place.node].forwarding.blocks.get(&attribute.index())?;
            return Some(&block.ports);
        }
        self.get(place.node, Key::of(topology, Some(place), attribute))
    }

    pub fn remember(&mut self, topology: &Topology, place: PortId, attribute: &Attribute) {
        // The topology has the first two, and a Set of SMInfo describes its sender.
        let is_no_setting = attribute.protocol != Protocol::Congestion
            && [NodeInfo::ID, NodeDescription::ID, SmInfo::ID].contains(&attribute.definition.id);
        if is_no_setting || attribute.is_forwarding_table() {
            return;
        }
        let key = Key::of(topology, Some(place), attribute);
        self.left_out += u64::from(!self.store(place.node, key, attribute));
    }
}
