//! The P_Key tables of ports, from SMPs and from the SA's records.

use std::collections::BTreeMap;

use foldhash::HashMap;
use mad_codec::ib::sa::PKeyTableRecord;
use mad_codec::ib::smp::{PKeyTable, PKeyTableModifier};
use mad_codec::layout::View;
use mad_codec::opa::sa::OpaPKeyTableRecord;
use mad_codec::opa::smp::{OpaPartitionTable, OpaPartitionTableModifier};
use mad_codec::{Layout, PKey};

use super::facts::Attribute;
use super::{Moment, PortId, Stamp, Topology};

const BLOCK_LEN: usize = 32;

/// The most blocks and keys together that are kept.
const MAX_SIZE: usize = 1 << 20;

#[derive(Debug, Default)]
pub(crate) struct Partitions {
    tables: HashMap<Owner, KeyTable>,
    size: usize,
    pub left_out: u64,
}

/// Whose table it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Owner {
    Port(PortId),
    /// A record gave this LID and port number, and the node is unknown.
    Lid(u32, u8),
}

/// The blocks of a port's table that the capture has shown.
#[derive(Debug, Default)]
pub(crate) struct KeyTable {
    /// Without their free entries.
    blocks: BTreeMap<u16, Box<[PKey]>>,
    pub confirmed: Stamp,
    /// When a block last changed, or was first seen.
    pub changed: Moment,
}

impl KeyTable {
    pub fn keys(&self) -> impl Iterator<Item = PKey> {
        self.blocks.values().flatten().copied()
    }

    /// Whether the first so many entries are all known.
    fn is_known_up_to(&self, capacity: u16) -> bool {
        let blocks = capacity.div_ceil(BLOCK_LEN as u16);
        self.blocks.range(..blocks).count() == usize::from(blocks)
    }
}

impl Partitions {
    /// The table of an end port, if the capture shows the start of it.
    pub fn of_end_port(&self, port: PortId) -> Option<&KeyTable> {
        self.table(port, 1)
    }

    /// The table of an external port of a switch, if the capture shows all of it.
    pub fn of_switch_port(&self, topology: &Topology, port: PortId) -> Option<&KeyTable> {
        self.table(port, topology[port.node].key_capacity.filter(|&capacity| capacity > 0)?)
    }

    /// Past the limit, any table may be out of date.
    fn table(&self, port: PortId, capacity: u16) -> Option<&KeyTable> {
        let table = self.tables.get(&Owner::Port(port)).filter(|_| self.left_out == 0);
        table.filter(|table| table.is_known_up_to(capacity))
    }

    pub fn tables(&self) -> impl Iterator<Item = (Owner, &KeyTable)> {
        self.tables.iter().map(|(&owner, table)| (owner, table))
    }

    #[inline]
    pub(super) fn take_attribute(
        &mut self,
        topology: &Topology,
        place: PortId,
        attribute: &Attribute,
        stamp: Stamp,
    ) -> Option<()> {
        let (view, word) = (attribute.view, attribute.modifier.to_be_bytes());
        let (number, block) = match view.table() {
            table if table == PKeyTable::TABLE => {
                (PKeyTableModifier::PORT.read(&word)?, PKeyTableModifier::BLOCK.read(&word)?)
            }
            table if table == OpaPartitionTable::TABLE => (
                OpaPartitionTableModifier::PORT.read(&word)?,
                OpaPartitionTableModifier::BLOCK.read(&word)?,
            ),
            _ => return None,
        };
        self.store(Owner::Port(meant_port(topology, place, number)?), block, view, stamp)
    }

    pub(super) fn take_record(
        &mut self,
        topology: &Topology,
        record: View,
        at: Moment,
    ) -> Option<()> {
        let lid = record.get(PKeyTableRecord::LID).map(|lid| lid.0.into());
        let lid = lid.or(record.get(OpaPKeyTableRecord::LID).map(|lid| lid.0))?;
        let number =
            record.get(PKeyTableRecord::PORT_NUM).or(record.get(OpaPKeyTableRecord::PORT_NUM))?;
        let block =
            record.get(PKeyTableRecord::BLOCK_NUM).or(record.get(OpaPKeyTableRecord::BLOCK_NUM))?;
        let owner =
            port_with_lid(topology, lid, number).map_or(Owner::Lid(lid, number), Owner::Port);
        let keys = record.items().flat_map(|item| item.views()).next()?;
        self.store(owner, block, keys, Stamp { at, was_set: false })
    }

    /// Gives the tables of records to the ports that have since proved to have their LIDs.
    pub(super) fn place_records(&mut self, topology: &Topology) {
        for (owner, table) in std::mem::take(&mut self.tables) {
            let Owner::Lid(lid, number) = owner else {
                self.tables.insert(owner, table);
                continue;
            };
            let owner = port_with_lid(topology, lid, number).map_or(owner, Owner::Port);
            self.tables.entry(owner).or_insert(table);
        }
    }

    fn store(&mut self, owner: Owner, number: u16, block: View, stamp: Stamp) -> Option<()> {
        let keys: [PKey; BLOCK_LEN] =
            block.get(PKeyTable::P_KEYS).or(block.get(OpaPartitionTable::P_KEYS))?;
        let keys = keys.into_iter().filter(|key| key.partition() != 0);
        if self.size > MAX_SIZE {
            self.left_out += 1;
            return None;
        }
        let table = self.tables.entry(owner).or_default();
        table.confirmed.renew(stamp);
        if table.blocks.get(&number).is_none_or(|known| keys.clone().ne(known.iter().copied())) {
            table.changed = stamp.at;
            self.size += 1 + keys.clone().count();
            self.size -= table.blocks.insert(number, keys.collect()).map_or(0, |old| 1 + old.len());
        }
        Some(())
    }
}

/// An adapter ignores the number, and answers for the port that was asked.
fn meant_port(topology: &Topology, asked: PortId, number: u8) -> Option<PortId> {
    if topology[asked.node].is_switch() { topology.port(asked.node, number) } else { Some(asked) }
}

fn port_with_lid(topology: &Topology, lid: u32, number: u8) -> Option<PortId> {
    meant_port(topology, topology.holder(lid)?, number)
}
