//! Error counters that rose between two readings.

use std::ptr;

use foldhash::HashMap;
use mad_codec::layout::{Field, Kind, Table, Value, View};
use mad_codec::{Body, MadView};

use super::rows::{Id, Rows};

/// The most sets of counters, each of one port, that are remembered.
const MAX_READINGS: usize = 262_144;

/// What layouts call the port that their counters belong to.
const PORT_FIELDS: [&str; 3] = ["port_select", "port_number", "port"];

/// A counter that is higher than when it was last read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rise {
    pub field: &'static Field,
    pub port: Option<u64>,
    pub from: u64,
    pub to: u64,
}

/// Whether a layout has an error counter anywhere in it.
fn has_counters(table: &Table) -> bool {
    let nests = |field: &Field| matches!(field.kind, Kind::Struct(inner) if has_counters(inner));
    table.fields.iter().any(|field| field.error_counter || nests(field))
}

#[derive(Debug, Default)]
pub(super) struct Counters {
    /// Each has its counters in order, up to the last that is not zero.
    readings: Rows<Option<Box<[u64]>>, MAX_READINGS>,
    values: Vec<(&'static Field, u64)>,
    has_counters: HashMap<*const Table, bool>,
}

impl Counters {
    /// Readings that there was no room for.
    pub fn dropped(&self) -> u64 {
        self.readings.overflowed()
    }

    /// Takes a successful response from `target`.
    pub fn observe(&mut self, target: Id, mad: &MadView, rose: &mut dyn FnMut(Rise)) {
        // A record is the SA's copy of some other port's counters.
        let layout = mad.definition().filter(|it| !it.is_record()).and_then(|it| it.layout(true));
        let counts = |table| {
            *self.has_counters.entry(ptr::from_ref(table)).or_insert_with(|| has_counters(table))
        };
        if !layout.is_some_and(counts) {
            return;
        }
        let Body::Attribute(item) = mad.body() else { return };
        let first_port = mad.modifier().and_then(|modifier| port_of(&modifier));
        for (block, view) in (0..).zip(item.views()) {
            self.read(target, view, first_port.map(|port| port + block), rose);
        }
    }

    fn read(&mut self, target: Id, view: View, port: Option<u64>, rose: &mut dyn FnMut(Rise)) {
        let port = port_of(&view).or(port);
        self.values.clear();
        let mut ports = Vec::new();
        collect(view, &mut self.values, &mut ports);
        if !self.values.is_empty() {
            // A mask selects the lanes that a reading has, so only readings of one size compare.
            let key = (target, view.table().name, port, self.values.len());
            if let Some(last) = self.readings.row(key, || None) {
                compare(last, &self.values, port, rose);
            }
        }
        ports.into_iter().for_each(|inner| self.read(target, inner, port, rose));
    }
}

fn port_of(view: &View) -> Option<u64> {
    match view.item(PORT_FIELDS.iter().find_map(|name| view.table().field(name))?)?.value {
        Value::Number(_, port) => Some(port),
        _ => None,
    }
}

/// Gathers the counters of one port, and sets aside the layouts that are about a port of their own.
fn collect<'a>(view: View<'a>, values: &mut Vec<(&'static Field, u64)>, ports: &mut Vec<View<'a>>) {
    let holds_counters =
        |field: &&Field| field.error_counter || matches!(field.kind, Kind::Struct(_));
    for item in
        view.table().fields.iter().filter(holds_counters).filter_map(|field| view.item(field))
    {
        let mut take = |value| match value {
            Value::Number(_, count) => values.push((item.field, count)),
            Value::Struct(inner) if port_of(&inner).is_some() => ports.push(inner),
            Value::Struct(inner) => collect(inner, values, ports),
            _ => {}
        };
        match item.value {
            Value::List(list) => list.iter().for_each(|entry| take(entry.value)),
            value => take(value),
        }
    }
}

fn compare(
    last: &mut Option<Box<[u64]>>,
    values: &[(&'static Field, u64)],
    port: Option<u64>,
    rose: &mut dyn FnMut(Rise),
) {
    if let Some(last) = last {
        let before = last.iter().copied().chain(std::iter::repeat(0));
        for (&(field, to), from) in values.iter().zip(before).filter(|&(&(_, to), from)| to > from)
        {
            rose(Rise { field, port, from, to });
        }
    }
    let used = values.iter().rposition(|&(_, count)| count != 0).map_or(0, |index| index + 1);
    *last = Some(values[..used].iter().map(|&(_, count)| count).collect());
}
