//! The subnet managers, the master first.

use std::cmp::Reverse;

use super::{Table, node_cells_or, port_cells, word};
use crate::Diagnosis;
use crate::model::NodeId;

const COLUMNS: &[&str] = &[
    "node",
    "node_guid",
    "port",
    "lid",
    "guid",
    "priority",
    "state",
    "master",
    "answering",
    "last_frame",
];

pub(super) fn table(diagnosis: &Diagnosis, is_wanted: impl Fn(Option<NodeId>) -> bool) -> Table {
    let managers = &diagnosis.managers;
    let all = managers.masters().into_iter().zip(&managers.all);
    let mut wanted = Vec::from_iter(all.filter(|(_, it)| is_wanted(it.port.map(|port| port.node))));
    wanted.sort_by_key(|&(is_master, it)| Reverse((is_master, it.standing.map(|it| it.0))));
    let rows = wanted.iter().map(|&(is_master, manager)| {
        let (fabric, topology) = (&diagnosis.fabric, diagnosis.fabric.topology());
        let [_, _, port, mut lid] = port_cells(topology, manager.port);
        let [node, guid] =
            node_cells_or(topology, manager.port.map(|port| port.node), || match manager.guid {
                Some(guid) => topology.recall_guid(guid),
                None => fabric.recall(&manager.address?, fabric.last_moment().frame),
            });
        if lid.is_null() {
            lid = manager.address.and_then(|address| address.as_lid()).into();
        }
        let is_silent = manager.silences.last().is_some_and(|silence| silence.until.is_none());
        let is_answering = (is_silent || manager.last_active.is_some()).then_some(!is_silent);
        vec![
            node,
            guid,
            port,
            lid,
            word(manager.guid),
            manager.standing.map(|(priority, _)| priority).into(),
            word(manager.standing.map(|(_, state)| state)),
            is_master.into(),
            is_answering.into(),
            manager.last_active.map(|at| at.frame).into(),
        ]
    });
    let is_partial = managers.all.is_empty() || wanted.iter().any(|(_, it)| it.standing.is_none());
    Table {
        name: "managers",
        columns: COLUMNS,
        rows: rows.collect(),
        needs: is_partial.then_some("SMInfo, as from sminfo or a standby manager's polls"),
        ..Table::default()
    }
}
