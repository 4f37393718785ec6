//! The counters that are not zero, with the worst ports first.

use std::cmp::Reverse;

use serde_json::Value;

use super::{Table, node_cells_or};
use crate::Diagnosis;
use crate::model::counters::{ALL_PORTS, PortCounters, Series};
use crate::model::parties::Party;
use crate::model::{Fabric, NodeId};
use crate::words::count;

const COLUMNS: &[&str] = &[
    "node",
    "node_guid",
    "port",
    "lid",
    "counter",
    "value",
    "rise",
    "seconds",
    "readings",
    "saturated",
];

pub(super) fn table(diagnosis: &Diagnosis, is_wanted: impl Fn(Option<NodeId>) -> bool) -> Table {
    let all = diagnosis.counters.ports(&diagnosis.fabric, &diagnosis.requests.parties);
    let mut ports = Vec::from_iter(all.iter().filter(|port| is_wanted(port.node)));
    ports.sort_by_key(|port| Reverse([badness(&port.errors), badness(port.wait.as_deref())]));
    let rows = ports.iter().flat_map(|port| {
        let mut series = Vec::from_iter(&port.errors);
        series.sort_by_key(|&it| Reverse(badness([it])));
        series.extend(port.wait.as_deref().filter(|wait| wait.highest.value > 0));
        series.into_iter().map(|series| row(&diagnosis.fabric, port, series))
    });
    let rows = Vec::from_iter(rows);
    let remark = (rows.is_empty() && !ports.is_empty()).then(|| {
        format!("no errors and no waits in the counters of {}", count(ports.len(), "port"))
    });
    let needs = ports.is_empty().then_some("PortCounters, as from ibqueryerrors or perfquery");
    Table { name: "counters", columns: COLUMNS, rows, needs, remark, ..Table::default() }
}

/// What rises now matters more than what was counted long ago.
fn badness<'a>(series: impl IntoIterator<Item = &'a Series>) -> (u64, u64) {
    series.into_iter().fold((0, 0), |(risen, value): (u64, u64), it| {
        (risen.saturating_add(it.risen), value.saturating_add(it.last.value))
    })
}

fn row(fabric: &Fabric, port: &PortCounters, series: &Series) -> Vec<Value> {
    let [node, guid] =
        node_cells_or(fabric.topology(), port.node, || port.party.recall(fabric, port.frame));
    let lid = if let Party::Port(target) = port.party { target.as_lid() } else { None };
    let is_compared = series.is_compared();
    vec![
        node,
        guid,
        port.number.unwrap_or(ALL_PORTS).into(),
        lid.into(),
        series.field.name.into(),
        series.last.value.into(),
        is_compared.then_some(series.risen).into(),
        is_compared.then_some((series.nanos() / 1_000_000) as f64 / 1e3).into(),
        series.readings.into(),
        series.is_saturated().into(),
    ]
}
