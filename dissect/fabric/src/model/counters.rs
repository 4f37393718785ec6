//! Error counters that rose between two readings.

use std::ptr;
use std::sync::Arc;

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

/// What a layout has of interest, so that its fields are searched only once.
#[derive(Debug)]
struct Outline {
    has_counters: bool,
    port: Option<&'static Field>,
    /// Its counters, and the layouts within it.
    fields: Arc<[&'static Field]>,
}

impl Outline {
    fn of(table: &Table) -> Self {
        let may_count =
            |field: &&Field| field.error_counter || matches!(field.kind, Kind::Struct(_));
        Self {
            has_counters: has_counters(table),
            port: PORT_FIELDS.iter().find_map(|name| table.field(name)),
            fields: table.fields.iter().filter(may_count).collect(),
        }
    }
}

/// By the address of the table.
#[derive(Debug, Default)]
struct Outlines(HashMap<usize, Outline>);

impl Outlines {
    #[inline]
    fn of(&mut self, table: &'static Table) -> &Outline {
        self.0.entry(ptr::from_ref(table).addr()).or_insert_with(|| Outline::of(table))
    }

    fn port(&mut self, view: &View) -> Option<u64> {
        match view.item(self.of(view.table()).port?)?.value {
            Value::Number(_, port) => Some(port),
            _ => None,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Counters {
    /// Each has its counters in order, up to the last that is not zero.
    readings: Rows<Option<Box<[u64]>>, MAX_READINGS>,
    values: Vec<(&'static Field, u64)>,
    outlines: Outlines,
    /// How many readings had an earlier one.
    pub compared: u64,
}

impl Counters {
    /// Readings that there was no room for.
    pub fn dropped(&self) -> u64 {
        self.readings.overflowed()
    }

    /// Takes a successful response from `target`.
    pub fn observe(&mut self, target: Id, mad: &MadView, rose: &mut dyn FnMut(Rise)) {
        // A record is the SA's copy of some other port's counters.
        let layout =
            mad.definition().filter(|it| !it.is_record()).and_then(|it| it.response_layout());
        if !layout.is_some_and(|table| self.outlines.of(table).has_counters) {
            return;
        }
        let Body::Attribute(item) = mad.body() else { return };
        let first_port = mad.modifier().and_then(|modifier| self.outlines.port(&modifier));
        for (block, view) in (0..).zip(item.views()) {
            self.read(target, view, first_port.map(|port| port + block), rose);
        }
    }

    fn read(&mut self, target: Id, view: View, port: Option<u64>, rose: &mut dyn FnMut(Rise)) {
        let port = self.outlines.port(&view).or(port);
        self.values.clear();
        let mut ports = Vec::new();
        self.collect(view, &mut ports);
        if !self.values.is_empty() {
            // A mask selects the lanes that a reading has, so only readings of one size compare.
            let key = (target, view.table().name, port, self.values.len());
            if let Some(last) = self.readings.row(key, || None) {
                self.compared += u64::from(last.is_some());
                compare(last, &self.values, port, rose);
            }
        }
        ports.into_iter().for_each(|inner| self.read(target, inner, port, rose));
    }

    /// Gathers the counters of one port, and sets aside the layouts that are about a port of their own.
    fn collect<'a>(&mut self, view: View<'a>, ports: &mut Vec<View<'a>>) {
        for &field in Arc::clone(&self.outlines.of(view.table()).fields).iter() {
            let mut take = |value| match value {
                Value::Number(_, count) => self.values.push((field, count)),
                Value::Struct(inner) if self.outlines.port(&inner).is_some() => ports.push(inner),
                Value::Struct(inner) => self.collect(inner, ports),
                _ => {}
            };
            match view.item(field).map(|item| item.value) {
                Some(Value::List(list)) => list.iter().for_each(|entry| take(entry.value)),
                value => value.into_iter().for_each(take),
            }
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
