//! Finds the counters in an attribute, by the marks in its layout.

use std::ptr;
use std::sync::Arc;

use foldhash::HashMap;
use mad_codec::ib::pm::{CounterSelect, CounterSelect2, PortCounters, PortCountersExtended};
use mad_codec::layout::{Field, Kind, Table, Value, View};
use mad_codec::{Body, MadView, Protocol};
use mad_dissect::track::offers::STALE_COUNTS;

use super::VIOLATIONS;

/// What layouts call the port that their counters belong to.
const PORT_FIELDS: [&str; 3] = ["port_select", "port_number", "port"];

/// What they call the time spent waiting to send, and the data sent.
pub const WAIT: &str = "port_xmit_wait";
pub const SENT: &str = "port_xmit_data";
const QP1_DROPPED: &str = "qp1_dropped";

/// The counters of one port in one answer.
pub struct Block<'a> {
    pub table: &'static Table,
    pub port: Option<u64>,
    /// The [`counters_of`] the table, as far as the answer goes.
    pub values: &'a [(&'static Field, u64)],
    pub counts_violations: bool,
}

/// The fields of a layout whose readings are kept.
pub fn counters_of(table: &'static Table) -> impl Iterator<Item = &'static Field> {
    let is_counter = |field: &&Field| field.error_counter || [WAIT, SENT].contains(&field.name);
    table.fields.iter().filter(is_counter).filter(|field| !field.count.is_list())
}

/// Whether a layout has an error counter anywhere in it.
fn has_errors(table: &Table) -> bool {
    table.fields.iter().any(|field| field.error_counter || nests_errors(field))
}

fn nests_errors(field: &Field) -> bool {
    matches!(field.kind, Kind::Struct(inner) if has_errors(inner))
}

/// What a layout has of interest, so that its fields are searched only once.
struct Outline {
    has_errors: bool,
    counts_violations: bool,
    port: Option<&'static Field>,
    counters: Vec<&'static Field>,
    nested: Arc<[&'static Field]>,
}

impl Outline {
    fn of(table: &'static Table) -> Self {
        Self {
            has_errors: has_errors(table),
            counts_violations: counters_of(table).any(|field| VIOLATIONS.contains(&field.name)),
            port: PORT_FIELDS.iter().find_map(|name| table.field(name)),
            counters: counters_of(table).collect(),
            nested: table.fields.iter().filter(|field| nests_errors(field)).collect(),
        }
    }

    fn port(&self, view: &View) -> Option<u64> {
        number(view, self.port?)
    }
}

/// By the address of the table.
#[derive(Default)]
struct Outlines(HashMap<usize, Outline>);

impl Outlines {
    #[inline]
    fn of(&mut self, table: &'static Table) -> &Outline {
        self.0.entry(ptr::from_ref(table).addr()).or_insert_with(|| Outline::of(table))
    }
}

#[derive(Default)]
pub struct Layouts {
    outlines: Outlines,
    values: Vec<(&'static Field, u64)>,
}

impl Layouts {
    #[inline]
    pub fn for_each_block(&mut self, mad: &MadView, visit: &mut dyn FnMut(&Block)) {
        // An administrator gives copies of other ports' counters.
        let own = (mad.definition())
            .filter(|it| !it.is_record() && mad.protocol() != Protocol::OpaPerfAdm);
        let layout = own.and_then(|it| it.response_layout());
        if !layout.is_some_and(|table| self.outlines.of(table).has_errors) {
            return;
        }
        let Body::Attribute(item) = mad.body() else { return };
        let first_port = mad.modifier().and_then(|it| self.outlines.of(it.table()).port(&it));
        for (index, view) in (0..).zip(item.views()) {
            self.walk(view, first_port.map(|port| port + index), visit);
        }
    }

    fn walk(&mut self, view: View, port: Option<u64>, visit: &mut dyn FnMut(&Block)) {
        let (table, outline) = (view.table(), self.outlines.of(view.table()));
        let (port, counts_violations) = (outline.port(&view).or(port), outline.counts_violations);
        self.values.clear();
        (self.values)
            .extend(outline.counters.iter().map_while(|&it| Some((it, number(&view, it)?))));
        if !self.values.is_empty() {
            visit(&Block { table, port, values: &self.values, counts_violations });
        }
        if outline.nested.is_empty() {
            return;
        }
        for item in Arc::clone(&outline.nested).iter().filter_map(|field| view.item(field)) {
            for inner in item.views() {
                // The entries of a list can be told apart only by their ports.
                if !item.field.count.is_list() || self.outlines.of(inner.table()).port.is_some() {
                    self.walk(inner, port, visit);
                }
            }
        }
    }
}

fn number(view: &View, field: &'static Field) -> Option<u64> {
    match view.item(field)?.value {
        Value::Number(_, count) if field.error_counter && STALE_COUNTS.contains(&count) => Some(0),
        Value::Number(_, value) => Some(value),
        _ => None,
    }
}

/// The error counters that a Set selects by the low bits of a mask, a bit for each in order.
fn selectable_errors(table: &'static Table) -> impl Iterator<Item = &'static Field> {
    counters_of(table).filter(|field| field.error_counter && field.name != QP1_DROPPED)
}

/// Whether a Set is known to clear a counter. Any other clear shows as a fall.
pub fn clears(set: &View, field: &Field) -> bool {
    let bit = selectable_errors(set.table()).position(|it| ptr::eq(it, field));
    let has_bit = |mask: u32| bit.is_some_and(|bit| mask >> bit & 1 != 0);
    if let Ok(PortCounters { counter_select: first, counter_select2: second, .. }) = set.decode() {
        return match field.name {
            SENT => first.contains(CounterSelect::PORT_XMIT_DATA),
            WAIT => second.contains(CounterSelect2::PORT_XMIT_WAIT),
            QP1_DROPPED => second.contains(CounterSelect2::QP1_DROPPED),
            _ => has_bit(first.0.into()),
        };
    }
    set.decode().is_ok_and(|set: PortCountersExtended| match field.name {
        SENT => set.counter_select & 1 != 0,
        // Its bit follows those of the twelve error counters.
        WAIT => set.counter_select2 & 1 << 12 != 0,
        _ => has_bit(set.counter_select2),
    })
}

/// Whether a Set is known to clear all the usual error counters.
pub fn clears_errors(set: &View) -> bool {
    selectable_errors(set.table()).all(|field| clears(set, field))
}
