//! The multicast forwarding tables of InfiniBand switches.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use mad_codec::Layout;
use mad_codec::ib::sa::MulticastForwardingTableRecord as Record;
use mad_codec::ib::smp::{MulticastForwardingTable, MulticastModifier};
use mad_codec::layout::View;

use super::tree::{Branching, Round, Tree};
use crate::model::facts::Attribute;
use crate::model::{Moment, NodeId, Stamp, Topology};

const FIRST_MLID: u32 = 0xc000;
const BLOCK_LEN: usize = 32;
const PORTS_PER_MASK: u8 = 16;
const MAX_BLOCKS: usize = 1 << 18;

#[derive(Debug, Default)]
pub(crate) struct Tables {
    /// By the number of the block, the switch, and which 16 of its ports the masks are for.
    blocks: BTreeMap<u16, BTreeMap<(NodeId, u8), Block>>,
    /// By the number of the block, the latest round of writes to it.
    rounds: HashMap<u16, Round>,
    size: usize,
    pub left_out: u64,
}

#[derive(Debug, Default)]
struct Block {
    masks: [u16; BLOCK_LEN],
    confirmed: Stamp,
}

impl Tables {
    #[inline]
    pub(in crate::model) fn take_attribute(
        &mut self,
        switch: NodeId,
        attribute: &Attribute,
        stamp: Stamp,
    ) -> Option<()> {
        if attribute.view.table() != MulticastForwardingTable::TABLE {
            return None;
        }
        let word = attribute.modifier.to_be_bytes();
        let place = (switch, MulticastModifier::POSITION.read(&word)?);
        self.store(MulticastModifier::BLOCK.read(&word)?, place, attribute.view, stamp)
    }

    pub(in crate::model) fn take_record(
        &mut self,
        topology: &Topology,
        record: View,
        at: Moment,
    ) -> Option<()> {
        let switch = topology.holder(record.get(Record::LID)?.0.into())?.node;
        let masks = record.items().flat_map(|item| item.views()).next()?;
        let (place, stamp) =
            ((switch, record.get(Record::POSITION)?), Stamp { at, was_set: false });
        self.store(record.get(Record::BLOCK_NUM)?, place, masks, stamp)
    }

    fn store(&mut self, number: u16, place: (NodeId, u8), masks: View, stamp: Stamp) -> Option<()> {
        let masks = masks.get(MulticastForwardingTable::PORT_MASKS)?;
        if self.size > MAX_BLOCKS {
            self.left_out += 1;
            return None;
        }
        let block = self.blocks.entry(number).or_default().entry(place).or_insert_with(|| {
            self.size += 1;
            Block::default()
        });
        // A round writes each switch once, so a second write begins the next.
        let round = self.rounds.entry(number).or_default();
        if stamp.was_set && block.confirmed.at.frame >= round.start {
            *round = Round { start: stamp.at.frame, writes: 0 };
        }
        round.writes += u64::from(stamp.was_set);
        block.masks = masks;
        block.confirmed.renew(stamp);
        Some(())
    }

    /// The MLIDs that some switch sends somewhere.
    pub fn mlids(&self) -> BTreeSet<u32> {
        let used = self.blocks.iter().flat_map(|(&number, blocks)| {
            let is_used = |&entry: &usize| blocks.values().any(|block| block.masks[entry] != 0);
            let first = FIRST_MLID + u32::from(number) * BLOCK_LEN as u32;
            (0..BLOCK_LEN).filter(is_used).map(move |entry| first + entry as u32)
        });
        used.collect()
    }

    /// The entries for an MLID, of each switch whose masks for all ports are known.
    pub fn tree<'a>(&self, topology: &'a Topology, mlid: u32) -> Option<Tree<'a>> {
        let index = mlid.checked_sub(FIRST_MLID)? as usize;
        let number = (index / BLOCK_LEN).try_into().ok()?;
        let (blocks, round) =
            (Vec::from_iter(self.blocks.get(&number)?), *self.rounds.get(&number)?);
        let switches = blocks.chunk_by(|a, b| a.0.0 == b.0.0).filter_map(|blocks| {
            let id = blocks[0].0.0;
            let switch = Some(&topology[id]).filter(|it| it.is_switch() && !it.is_cut_off)?;
            let last = switch.port_count() / PORTS_PER_MASK;
            let blocks = blocks.get(..=last.into()).filter(|it| it[it.len() - 1].0.1 == last)?;
            let top = u32::from(switch.forwarding.multicast_top);
            let has_port = |&number: &u8| {
                let masks = blocks[usize::from(number / PORTS_PER_MASK)].1.masks;
                masks[index % BLOCK_LEN] >> (number % PORTS_PER_MASK) & 1 != 0
                    && (top == 0 || mlid <= top)
            };
            let exits = switch.port_numbers().filter(has_port).collect();
            let confirmed = blocks.iter().map(|it| it.1.confirmed).min_by_key(|it| it.at)?;
            Some((id, Branching { exits, confirmed }))
        });
        Some(Tree { topology, round, switches: switches.collect() })
            .filter(|it| !it.switches.is_empty())
    }
}
