//! The blocks that make up an agent's tables.

use std::ops::Range;

use mad_codec::ib::smp::{
    CapabilityMask, LinearForwardingTable, MulticastForwardingTable, MulticastModifier, PKeyTable,
    PKeyTableModifier, SlToVlMappingTable, SlToVlModifier,
};

use super::discovery::Agent;
use super::interview::Question;

pub const FIRST_MULTICAST_LID: u16 = 0xc000;
const LIDS_PER_BLOCK: u16 = 64;
pub const GROUPS_PER_BLOCK: u16 = 32;
pub const PORTS_PER_POSITION: u8 = 16;
const KEYS_PER_BLOCK: u16 = 32;

pub fn routes(agent: &Agent) -> Vec<Question> {
    let Some(switch) = &agent.switch else { return Vec::new() };
    let in_use = switch.linear_fdb_top.0.min(FIRST_MULTICAST_LID - 1) + 1;
    let blocks = 0..in_use.min(switch.linear_fdb_cap).div_ceil(LIDS_PER_BLOCK);
    blocks.map(|block| Question::get::<LinearForwardingTable>(agent.route, block.into())).collect()
}

/// The first block is read along with the members of its groups.
pub fn later_multicast(agent: &Agent) -> Vec<Question> {
    multicast_blocks(agent, 1..u16::MAX).into_iter().map(|(_, question)| question).collect()
}

/// Those of `blocks` that are in use, each with the position that says which 16 ports it is about.
pub fn multicast_blocks(agent: &Agent, blocks: Range<u16>) -> Vec<(u8, Question)> {
    let Some(switch) = &agent.switch else { return Vec::new() };
    // A switch that has no top gives 0, and one with no group the LID before the first.
    let in_use = switch.multicast_fdb_top.0.checked_sub(FIRST_MULTICAST_LID - 1);
    let groups = in_use.unwrap_or(u16::MAX).min(switch.multicast_fdb_cap);
    let positions = 0..=agent.node.num_ports / PORTS_PER_POSITION;
    pairs(blocks.start..blocks.end.min(groups.div_ceil(GROUPS_PER_BLOCK)), positions)
        .filter_map(|(block, position)| {
            let at = MulticastModifier { position, block, ..Default::default() };
            Some((position, Question::get_block::<MulticastForwardingTable>(agent.route, &at)?))
        })
        .collect()
}

/// The agent's own table, and those by which a switch filters at its linked ports.
pub fn partitions(agent: &Agent) -> Vec<Question> {
    let blocks = |keys: u16| 0..keys.div_ceil(KEYS_PER_BLOCK);
    let enforced = agent.switch.as_ref().map_or(0, |switch| switch.partition_enforcement_cap);
    pairs([0], blocks(agent.node.partition_cap))
        .chain(pairs(agent.linked_ports(), blocks(enforced)))
        .filter_map(|(port, block)| {
            let at = PKeyTableModifier { port, block, ..Default::default() };
            Question::get_block::<PKeyTable>(agent.route, &at)
        })
        .collect()
}

/// A switch has a table for each way through it. A host has one, or none if it has only one lane.
pub fn lanes(agent: &Agent) -> Vec<Question> {
    let has_table =
        agent.own_port().is_some_and(|it| it.capability_mask.contains(CapabilityMask::SL_MAPPING));
    let ways = match agent.is_switch() {
        true => pairs(agent.linked_ports(), agent.linked_ports()).filter(|(a, b)| a != b).collect(),
        false => Vec::from_iter(has_table.then_some((0, 0))),
    };
    ways.into_iter()
        .filter_map(|(input_port, output_port)| {
            let at = SlToVlModifier { input_port, output_port, ..Default::default() };
            Question::get_block::<SlToVlMappingTable>(agent.route, &at)
        })
        .collect()
}

fn pairs<A: Copy, B>(
    outer: impl IntoIterator<Item = A>,
    inner: impl Iterator<Item = B> + Clone,
) -> impl Iterator<Item = (A, B)> {
    outer.into_iter().flat_map(move |one| inner.clone().map(move |other| (one, other)))
}
