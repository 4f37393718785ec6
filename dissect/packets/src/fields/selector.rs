//! Finds the values of one named field in a packet.

use super::header_number::HeaderNumber;
use super::schema::{Route, Source, Step};
use super::{
    Datum, Group, Packet, Schema, Scope, Sink, Spec, Type, aliases, frame, mad, tshark, tunnel,
};
use crate::nearest_name;
use mad_codec::layout::{Format, Item, Table, Value, View};
use mad_codec::{Layout, MadHeader};
use std::ops::Range;

/// Before a name, asks for the field as JSON and the tree have it, whatever tshark means by the name.
pub const OWN_PREFIX: &str = "maddump.";

/// The groups that need only a packet's own bytes and the times before it, apart from its names.
static UNTRACKED_GROUPS: [&Group; 10] = [
    &frame::FRAME,
    &frame::ETH,
    &frame::VLAN,
    &frame::IP,
    &frame::UDP,
    &tunnel::TUNNEL,
    &mad::MAD,
    &mad::RMPP,
    &tshark::FIELDS,
    &tshark::COLUMNS,
];

/// The most characters of a name that a message repeats.
const MAX_QUOTED: usize = 128;

/// A field or layer, looked up once.
#[derive(Clone)]
pub struct Selector {
    /// The kind of its values.
    pub ty: Type,
    /// For a name of tshark's, the packets in which tshark has it.
    pub tshark: Option<Scope>,
    pub(super) routes: Vec<Route>,
    /// In place of the routes, if each leads to a number of a header.
    numbers: Option<Box<[HeaderNumber]>>,
}

/// A name that no field has, or that of a field which cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct UnknownField {
    message: String,
    is_no_name: bool,
}

impl Selector {
    /// Looks up one of tshark's names, or else one of maddump's.
    pub fn new(schema: &Schema, name: &str) -> Result<Self, UnknownField> {
        let own_name = name.strip_prefix(OWN_PREFIX).unwrap_or(name);
        if !schema.has_passes_for(own_name) {
            let why = "needs a second pass; add -2, as in `maddump -2 FILE`";
            return Err(UnknownField::refused(name, why));
        }
        let own = || Self::own(schema, own_name);
        aliases::resolve(schema, name).or_else(own).ok_or_else(|| UnknownField::new(schema, name))
    }

    /// What `frame` stands for where a filter needs bytes.
    pub(crate) fn frame_bytes() -> Self {
        let routes = vec![Route::Group(&tshark::FIELDS, Some(&tshark::FRAME_BYTES))];
        Self::by_routes(tshark::FRAME_BYTES.ty, Some(Scope::Any), routes)
    }

    pub(super) fn by_routes(ty: Type, tshark: Option<Scope>, routes: Vec<Route>) -> Self {
        Self { ty, tshark, numbers: routes.iter().map(HeaderNumber::of).collect(), routes }
    }

    pub(super) fn own(schema: &Schema, name: &str) -> Option<Self> {
        let entries = schema.entries_of(|layer| name.starts_with(layer));
        let entries: Vec<_> = entries.filter(|entry| entry.name == name).collect();
        // Forms of a layer may differ in a field's width, and a value must fit only one of them.
        let width = |ty: &Type| if let Type::Number(number) = ty { number.bits } else { 0 };
        let ty = entries.iter().rev().map(|entry| entry.ty).max_by_key(width)?;
        Some(Self::by_routes(ty, None, entries.iter().map(|entry| entry.route.clone()).collect()))
    }

    /// Whether it reads the name of a node, which a packet has only if a [`Namer`](crate::track::Namer) ran.
    pub fn reads_names(&self) -> bool {
        let is_name = |spec| frame::NAMES.iter().any(|&name| std::ptr::eq(name, spec));
        self.routes
            .iter()
            .any(|route| matches!(route, Route::Group(_, Some(spec)) if is_name(*spec)))
    }

    /// Whether it reads what only [tracking](crate::track) gives: a transaction, a transfer, a
    /// reassembled attribute or a name.
    pub fn reads_tracked(&self) -> bool {
        let reads = |route: &Route| match route {
            Route::Table(source, ..) => {
                matches!(source, Source::Attribute | Source::AttributeOrZeros | Source::Nvme)
            }
            Route::Group(group, _) => !UNTRACKED_GROUPS.iter().any(|&it| std::ptr::eq(it, *group)),
            Route::Derived(derived) => derived.fields().any(Self::reads_tracked),
        };
        self.reads_names() || self.routes.iter().any(reads)
    }

    /// Visits each occurrence, in order.
    #[inline(always)]
    pub fn for_each(&self, packet: &Packet, mut visit: impl FnMut(Datum<'_>)) {
        if !self.is_in_scope(packet) {
            return;
        }
        let Some(numbers) = &self.numbers else { return self.follow_routes(packet, &mut visit) };
        for number in numbers {
            if let Some(value) = number.read(packet) {
                visit(Datum::Number(number.number(), value));
            }
        }
    }

    /// The plan of its number, if no packet has more than one. That holds within its
    /// [scope](Self::is_in_scope).
    #[inline(always)]
    pub(crate) fn only_number(&self) -> Option<&HeaderNumber> {
        if let Some([number]) = self.numbers.as_deref() { Some(number) } else { None }
    }

    /// Whether tshark has the field in such a packet, or the name is not tshark's.
    #[inline(always)]
    pub(crate) fn is_in_scope(&self, packet: &Packet) -> bool {
        self.tshark.is_none_or(|scope| scope.has(packet))
    }

    /// How many occurrences there are.
    pub(crate) fn count(&self, packet: &Packet) -> u64 {
        let mut count = 0;
        self.for_each(packet, |_| count += 1);
        count
    }

    fn follow_routes(&self, packet: &Packet, visit: &mut dyn FnMut(Datum<'_>)) {
        for route in &self.routes {
            match route {
                Route::Group(group, spec) => {
                    group.emit_only(
                        *spec,
                        packet,
                        &mut Pick { is_field: spec.is_some(), entry_seen: false, visit },
                    );
                }
                Route::Table(source, table, steps) => {
                    from_source(packet, *source, table, steps, visit)
                }
                Route::Derived(derived) => derived.for_each(packet, visit),
            }
        }
    }
}

#[inline]
fn from_source(
    packet: &Packet,
    source: Source,
    table: &'static Table,
    steps: &[Step],
    visit: &mut dyn FnMut(Datum<'_>),
) {
    let enter = |view: View| {
        if view.table() == table && (!packet.link.is_logged() || view.items().next().is_some()) {
            descend(&view, steps, visit);
        }
    };
    let is_observed = |header: &View| {
        let field = steps.first().map(|step| step.name);
        header.table() == table
            && packet.observed_header(header)
            && field.is_none_or(|name| packet.frame.evidence.observed_link_field(name))
    };
    match (source, &packet.mad) {
        (Source::Link, _) => {
            packet.link.layers(packet.frame.data).filter(is_observed).for_each(enter)
        }
        (Source::InfiniBandLink, _) => {
            packet.link.infiniband_layers(packet.frame.data).filter(is_observed).for_each(enter)
        }
        (_, None) => {}
        (Source::Header, Some(mad)) => mad.header(table).into_iter().for_each(enter),
        (Source::PlainBaseHeader, Some(mad)) => {
            descend(&MadHeader::view(mad.bytes()).with_given(mad.given()), steps, visit)
        }
        (Source::Nvme, _) => packet.nvme().into_iter().for_each(enter),
        (Source::Modifier, Some(mad)) => mad.modifier().into_iter().for_each(enter),
        (Source::Attribute | Source::AttributeOrZeros, Some(mad)) => {
            // Most packets hold another attribute, so rule those out before locating the data.
            let own = mad.layout();
            if own == Some(table) || mad.status().is_redirect() {
                let has_zeros = source == Source::AttributeOrZeros && !mad.is_table();
                let zeros = || mad.placed_attribute().filter(|_| has_zeros);
                packet
                    .attribute()
                    .or_else(zeros)
                    .into_iter()
                    .flat_map(|item| item.views())
                    .for_each(enter);
            }
        }
    }
}

#[inline]
fn descend(view: &View, steps: &[Step], visit: &mut dyn FnMut(Datum<'_>)) {
    let Some((step, rest)) = steps.split_first() else { return visit(Datum::Layer) };
    if step.table != view.table() {
        return;
    }

    match step.field {
        None => view.padding().iter().for_each(|item| occurrences(&item.value, rest, visit)),
        Some(field) if field.choice.is_none() && step.name == field.name => {
            match &view.item(field) {
                Some(Item { value: Value::Number(number, value), .. }) => {
                    visit(Datum::Number(number, *value))
                }
                Some(item) => occurrences(&item.value, rest, visit),
                None => {}
            }
        }
        Some(field) if step.name == Step::ALL_BYTES => {
            let bytes = |item: Item| view.room().get(field.offset / 8..)?.get(..item.bits / 8);
            view.item(field).and_then(bytes).inspect(|it| visit(Datum::Bytes(Format::Hex, it)));
        }
        Some(field) => view
            .items_of(field)
            .filter(|item| item.name == step.name)
            .for_each(|item| occurrences(&item.value, rest, visit)),
    }
}

fn occurrences(value: &Value, rest: &[Step], visit: &mut dyn FnMut(Datum<'_>)) {
    match value {
        Value::Struct(view) => descend(view, rest, visit),
        Value::List(list) => list.iter().for_each(|entry| occurrences(&entry.value, rest, visit)),
        _ => visit((*value).into()),
    }
}

/// Passes on one field of a group or else the presence of each entry.
struct Pick<'a> {
    is_field: bool,
    entry_seen: bool,
    visit: &'a mut dyn FnMut(Datum<'_>),
}

impl Sink for Pick<'_> {
    fn next_entry(&mut self) {
        self.entry_seen = false;
    }

    fn wants(&self, _: &'static Spec) -> bool {
        self.is_field || !self.entry_seen
    }

    fn field(&mut self, spec: &'static Spec, value: Datum<'_>, _: Option<Range<usize>>) {
        if self.wants(spec) {
            self.entry_seen = true;
            (self.visit)(if self.is_field { value } else { Datum::Layer });
        }
    }
}

impl UnknownField {
    fn new(schema: &Schema, name: &str) -> Self {
        if let Some(why) = aliases::refusal(name) {
            return Self::refused(name, why);
        }
        let mut names: Vec<&str> = schema.entries().map(|entry| &*entry.name).collect();
        aliases::names().for_each(|alias| names.push(alias));
        let hint = match nearest_name(name, names) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`maddump fields` lists them".into(),
        };
        Self {
            message: format!("no field is named `{name:.MAX_QUOTED$}`; {hint}"),
            is_no_name: true,
        }
    }

    fn refused(name: &str, why: &str) -> Self {
        Self { message: format!("`{name:.MAX_QUOTED$}` {why}"), is_no_name: false }
    }

    /// Whether the text is no name of a field, and so may be something else.
    pub(crate) fn is_no_name(&self) -> bool {
        self.is_no_name
    }
}
