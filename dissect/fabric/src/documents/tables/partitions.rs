//! The members of each partition.

use std::collections::BTreeMap;

use super::{Table, node_cells_or, port_cells};
use crate::model::partitions::Owner;
use crate::model::{Fabric, NodeId};

const COLUMNS: &[&str] = &["partition", "membership", "node", "node_guid", "port", "lid"];

pub(super) fn table(fabric: &Fabric, is_wanted: impl Fn(Option<NodeId>) -> bool) -> Table {
    let topology = fabric.topology();
    // The keys of a switch's external ports make no members.
    let is_member = |owner: Owner| match owner {
        Owner::Port(port) => {
            topology.end_port(port) == port
                && !topology[port.node].is_cut_off
                && is_wanted(Some(port.node))
        }
        Owner::Lid(..) => is_wanted(None),
    };
    let tables = fabric.partitions().into_iter().flat_map(|partitions| partitions.tables());
    let tables: BTreeMap<_, _> = tables.filter(|&(owner, _)| is_member(owner)).collect();
    let mut members = BTreeMap::<_, [bool; 2]>::new();
    for (&owner, table) in &tables {
        let name = match owner {
            Owner::Port(port) => Some(topology.label(port.node)),
            Owner::Lid(..) => None,
        };
        for key in table.keys() {
            let kinds = members.entry((key.partition(), name.clone(), owner)).or_default();
            kinds[usize::from(key.is_full_member())] = true;
        }
    }
    let rows = members.into_iter().map(|((partition, _, owner), kinds)| {
        let membership = match kinds {
            [true, true] => "both",
            [false, true] => "full",
            _ => "limited",
        };
        let member = match owner {
            Owner::Port(port) => port_cells(topology, Some(port)),
            Owner::Lid(lid, port) => {
                let [node, guid] = node_cells_or(topology, None, || topology.recall_lid(lid));
                [node, guid, port.into(), lid.into()]
            }
        };
        [format!("{partition:#06x}").into(), membership.into()].into_iter().chain(member).collect()
    });
    let nodes = topology.present_nodes().filter(|&(id, _)| is_wanted(Some(id)));
    let ends = nodes.flat_map(|(id, _)| topology.end_ports(id));
    let mut in_use = ends.filter(|(_, port)| port.lids.is_some_and(|lids| lids.base != 0));
    let is_partial =
        tables.is_empty() || in_use.any(|(id, _)| !tables.contains_key(&Owner::Port(id)));
    Table {
        name: "partitions",
        columns: COLUMNS,
        rows: rows.collect(),
        needs: is_partial.then_some(
            "P_Key tables, as from a manager's first sweep, smpquery pkeys or saquery PKTR",
        ),
        ..Table::default()
    }
}
