//! The members of each multicast group.

use serde_json::Value;

use super::{Table, node_cells_or, port_cells, word};
use crate::Diagnosis;
use crate::model::NodeId;

const COLUMNS: &[&str] =
    &["mgid", "mlid", "p_key", "node", "node_guid", "port", "lid", "port_guid", "join_state"];

pub(super) fn table(diagnosis: &Diagnosis, is_wanted: impl Fn(Option<NodeId>) -> bool) -> Table {
    let (topology, forgotten) = (diagnosis.fabric.topology(), diagnosis.managers.forgotten_until());
    let groups = diagnosis.fabric.multicast().into_iter().flat_map(|it| it.groups.since(forgotten));
    let (mut rows, mut has_members) = (Vec::new(), false);
    for (mgid, group) in groups {
        let mut members = Vec::from_iter(group.members(topology, forgotten).map(Some));
        has_members |= !members.is_empty();
        // A group with no known member has a row all the same.
        members.extend(members.is_empty().then_some(None));
        for member in members {
            let port = member.and_then(|(guid, _)| topology.port_with_guid(guid));
            let group = [mgid.to_string(), format!("{:#x}", group.mlid), group.p_key.to_string()];
            let node = port.map(|port| port.node);
            let named = node_cells_or(topology, node, || topology.recall_guid(member?.0));
            let cells = group.map(Value::from).into_iter().chain(named);
            let cells = cells.chain(port_cells(topology, port).into_iter().skip(2));
            let cells =
                cells.chain([word(member.map(|it| it.0)), word(member.map(|it| it.1.state))]);
            rows.extend(is_wanted(node).then(|| cells.collect()));
        }
    }
    let needs = (!has_members).then_some(
        "MCMemberRecords with their ports, as from joins or from saquery -m with the SA's key",
    );
    Table { name: "groups", columns: COLUMNS, rows, needs, ..Table::default() }
}
