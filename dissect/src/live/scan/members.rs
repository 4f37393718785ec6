//! Asks the SA whether the hosts that a multicast tree leaves out have joined its group.
//!
//! The SA lists members only to those who have its key, but says of one port whether it is one.

use std::cmp::Reverse;
use std::thread;
use std::time::Duration;

use foldhash::HashSet;
use mad_codec::ib::sa::{JoinState, McMemberRecord};
use mad_codec::ib::smp::MulticastForwardingTable;
use mad_codec::{Gid, Lid, Query};
use mad_umad::Address;

use super::discovery::{Agent, Exit};
use super::interview::{Interview, Question};
use super::tables::{self, FIRST_MULTICAST_LID, GROUPS_PER_BLOCK, PORTS_PER_POSITION};

/// Each costs a request for nearly every host. The groups that all hosts need, such as IPoIB's
/// broadcast group, are the largest, and a manager makes them first. So they are in the first block.
const MAX_GROUPS: usize = 8;

/// A member can be left out only of a group that has others.
const WITNESSES: usize = 4;

/// A manager has this long to write the tables after a join.
const ROUTING_TIME: Duration = Duration::from_secs(1);

struct Tree {
    mlid: Lid,
    exits: HashSet<Exit>,
}

/// Reads the first block of each multicast table, and asks about its largest groups.
pub fn probe(interview: &mut Interview, agents: &[Agent]) -> anyhow::Result<()> {
    let mut trees = first_trees(interview, agents)?;
    trees.sort_by_key(|tree| Reverse(tree.exits.len()));
    trees.truncate(MAX_GROUPS);
    let can_send = agents.first().is_some_and(Agent::passes_data);
    let Some(sa) = interview.port().manager().ok().filter(|_| can_send) else { return Ok(()) };

    let mut is_any_left_out = false;
    let questions = trees.iter().flat_map(|tree| questions_about(tree, agents, sa));
    interview.ask("multicast", questions, |is_in_tree, _| {
        is_any_left_out |= !is_in_tree;
        Ok(Vec::new())
    })?;
    // It may have joined a moment ago.
    if is_any_left_out {
        thread::sleep(ROUTING_TIME);
        first_trees(interview, agents)?;
    }
    Ok(())
}

fn first_trees(interview: &mut Interview, agents: &[Agent]) -> anyhow::Result<Vec<Tree>> {
    let mlids = (FIRST_MULTICAST_LID..).take(GROUPS_PER_BLOCK.into()).map(Lid);
    let mut trees = Vec::from_iter(mlids.map(|mlid| Tree { mlid, exits: HashSet::default() }));
    let questions = agents.iter().enumerate().flat_map(|(agent, switch)| {
        let blocks = tables::multicast_blocks(switch, 0..1).into_iter();
        blocks.map(move |(position, question)| question.tagged((agent, position)))
    });
    interview.ask("multicast", questions, |(agent, position), response| {
        let masks = response.attribute().map(|it: MulticastForwardingTable| it.port_masks);
        for (tree, mask) in trees.iter_mut().zip(masks.unwrap_or_default()) {
            let bits = (0..PORTS_PER_POSITION).filter(|bit| mask >> bit & 1 != 0);
            tree.exits
                .extend(bits.map(|bit| Exit { agent, port: position * PORTS_PER_POSITION + bit }));
        }
        Ok(Vec::new())
    })?;
    trees.retain(|tree| !tree.exits.is_empty());
    Ok(trees)
}

/// Each is tagged with whether the tree leads to its host.
fn questions_about<'a>(
    tree: &'a Tree,
    agents: &'a [Agent],
    sa: Address,
) -> impl Iterator<Item = Question<bool>> + 'a {
    let is_in_tree = |host: &Agent| host.behind.is_some_and(|exit| tree.exits.contains(&exit));
    let hosts = agents.iter().filter(|agent| !agent.is_switch() && agent.passes_data());
    let inside = hosts.clone().filter(move |host| is_in_tree(host)).take(WITNESSES);
    inside.chain(hosts.filter(move |host| !is_in_tree(host))).filter_map(move |host| {
        let query = Query::new()
            .with(McMemberRecord::MLID, tree.mlid)
            .with(
                McMemberRecord::PORT_GID,
                Gid::new(host.own_port()?.gid_prefix, host.node.port_guid),
            )
            .with(McMemberRecord::JOIN_STATE, JoinState::FULL_MEMBER);
        Some(Question::get_record(sa, query)?.tagged(is_in_tree(host)))
    })
}
