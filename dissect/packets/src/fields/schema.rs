//! The layouts that packets are read with, and the catalogue of every field that they give.

use super::aliases::Derived;
use super::layers::all_groups;
use super::{Group, Spec, Type, txn};
use crate::link;
use mad_codec::ib::cm::nvme;
use mad_codec::json::layers::Role;
use mad_codec::layout::{Count, Field, Format, Kind, Table};
use mad_codec::{Definition, Registry};
use std::sync::OnceLock;

/// The attributes that packets are read with, and every field that those packets can have.
///
/// The default has the standard attributes. A program adds layouts of its own through a
/// [`Registry`], and can then print, filter and encode them like any other.
#[derive(Default)]
pub struct Schema {
    registry: &'static Registry,
    has_second_pass: bool,
    /// Gathered on first use, since a plain listing needs no field by name.
    roots: OnceLock<Vec<Root>>,
}

/// One form of a layer. Its entries too are gathered on first use, since a filter names few layers.
struct Root {
    form: Form,
    entries: OnceLock<Vec<Entry>>,
}

enum Form {
    /// With whether it comes as a list.
    Table(Source, &'static Table, bool),
    Group(&'static Group),
}

/// An added layout has the name of a layer that is no attribute, such as `info` or `log`.
#[derive(Debug, thiserror::Error)]
#[error("the layer name `{}` is taken: give {} another with #[layout(name = \"...\")]", .0.name, .0.title)]
pub struct TakenName(&'static Table);

/// One way in which a packet can have a field. Forms of a layer that share a field each give one.
pub struct Entry {
    /// The name in a filter, such as `port_info.lid`.
    pub name: String,
    /// What the field holds, in words.
    pub doc: &'static str,
    /// The kind of its values.
    pub ty: Type,
    /// Whether JSON has a list here.
    pub is_list: bool,
    /// Bits from the start of the layer or record, and the width. A table gives its first entry's.
    pub position: Option<(usize, usize)>,
    pub(super) route: Route,
}

/// How to get from a packet to a field.
#[derive(Clone)]
pub(super) enum Route {
    /// A whole group, or one of its fields.
    Group(&'static Group, Option<&'static Spec>),
    Table(Source, &'static Table, Vec<Step>),
    /// A field of tshark's that follows from one of ours.
    Derived(Box<Derived>),
}

/// The part of a packet that a table describes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Link,
    /// The link headers as InfiniBand has them, even on Omni-Path.
    InfiniBandLink,
    Header,
    /// The base header as every class has it, without the fields of a directed route.
    PlainBaseHeader,
    Modifier,
    Attribute,
    /// As tshark has it: also where a request or a failure has only zeros in its place.
    AttributeOrZeros,
    Nvme,
}

/// The item `name` that `field` of `table` gives. Padding has no field.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub table: &'static Table,
    pub field: Option<&'static Field>,
    pub name: &'static str,
}

impl Step {
    /// In place of a name, asks for all the field's bytes, whatever they hold.
    pub const ALL_BYTES: &str = "";
}

impl Schema {
    /// The schema of the attributes in `registry`.
    pub const fn new(registry: &'static Registry) -> Self {
        Self { registry, has_second_pass: false, roots: OnceLock::new() }
    }

    /// The same for a pipeline that has [`Outcomes`](crate::pipeline::Outcomes). Only with this
    /// one can a filter or a column name the fields that come from those.
    pub const fn for_second_pass(registry: &'static Registry) -> Self {
        Self { registry, has_second_pass: true, roots: OnceLock::new() }
    }

    /// Checks that filters and JSON can tell each added attribute from the other layers.
    ///
    /// # Errors
    /// For the first that they cannot.
    pub fn check(&self) -> Result<(), TakenName> {
        let is_taken = |table: &&Table| {
            Role::of(Registry::STANDARD, table.name).is_some_and(|role| role != Role::Attribute)
        };
        let mut added = self.registry.added().iter().flat_map(Definition::layouts);
        added.find(is_taken).map(TakenName).map_or(Ok(()), Err)
    }

    /// Whether packets can have the field `name`, as far as the number of passes goes.
    pub(super) fn has_passes_for(&self, name: &str) -> bool {
        self.has_second_pass || !txn::needs_second_pass(name)
    }

    /// Its attributes.
    pub fn registry(&self) -> &'static Registry {
        self.registry
    }

    /// The attributes of every protocol. One that several protocols have comes once for each.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = &'static Definition> {
        self.registry.protocols().into_iter().flat_map(|it| self.registry.attributes(it))
    }

    /// Every layer, followed by its fields. A name comes once for each form of its layer.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries_of(|_| true)
    }

    /// Those of the layers whose names are wanted.
    pub(super) fn entries_of(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = &Entry> {
        let roots = self.roots.get_or_init(|| roots(self)).iter();
        roots
            .filter(move |root| is_wanted(root.name()))
            .flat_map(|root| root.entries(self.registry))
    }

    /// The first entry of each name, with the fields of a layer together.
    pub fn distinct(&self) -> Vec<&Entry> {
        let mut seen = foldhash::HashSet::default();
        let mut entries: Vec<_> =
            self.entries().filter(|entry| seen.insert(entry.name.as_str())).collect();
        let mut layers = foldhash::HashMap::default();
        entries.sort_by_cached_key(|&entry| {
            let next = layers.len();
            *layers.entry(entry.name.split('.').next()).or_insert(next)
        });
        entries
    }
}

/// Each layout that can be a layer. A layer's forms, and its places in a MAD, each come once.
fn roots(schema: &Schema) -> Vec<Root> {
    let mut layers: Vec<(Source, &Table, bool)> = Vec::new();
    layers.extend(link::TABLES.iter().map(|&table| (Source::Link, table, false)));
    layers.extend(mad_codec::header_tables().map(|table| (Source::Header, table, false)));
    for attribute in schema.attributes() {
        let bodies = attribute.layouts();
        layers.extend(bodies.map(|table| (Source::Attribute, table, attribute.repeats())));
        layers.extend(attribute.modifier.map(|table| (Source::Modifier, table, false)));
    }
    layers.extend(nvme::TABLES.iter().map(|&table| (Source::Nvme, table, false)));
    let mut seen = foldhash::HashSet::default();
    layers.retain(|&(source, table, is_list)| {
        seen.insert((source, std::ptr::from_ref(table), is_list))
    });
    let tables =
        layers.into_iter().map(|(source, table, is_list)| Form::Table(source, table, is_list));
    let forms = tables.chain(all_groups().map(Form::Group));
    forms.map(|form| Root { form, entries: OnceLock::new() }).collect()
}

impl Root {
    fn name(&self) -> &'static str {
        match self.form {
            Form::Table(_, table, _) => table.name,
            Form::Group(group) => group.name,
        }
    }

    fn entries(&self, registry: &'static Registry) -> &[Entry] {
        self.entries.get_or_init(|| {
            let mut entries = Vec::new();
            match self.form {
                Form::Group(group) => add_group(group, &mut entries),
                Form::Table(source, root, is_list) => {
                    let mut walk =
                        Walk { registry, source, root, steps: Vec::new(), entries: &mut entries };
                    walk.layout(root, root.doc, 0, is_list);
                    if source == Source::Attribute {
                        walk.padding(root);
                    }
                }
            }
            entries
        })
    }
}

fn add_group(group: &'static Group, entries: &mut Vec<Entry>) {
    let entry = |name, doc, ty, spec: Option<_>| Entry {
        name,
        doc,
        ty,
        is_list: group.repeats && spec.is_none(),
        position: None,
        route: Route::Group(group, spec),
    };
    // A group without a description adds to a layer that has its own entry.
    if !group.doc.is_empty() {
        entries.push(entry(group.name.into(), group.doc, Type::Layer, None));
    }
    for &spec in group.fields {
        let dot = if spec.name.is_empty() { "" } else { "." };
        let name = [group.name, dot, spec.name].concat();
        entries.push(entry(name, spec.doc, spec.ty, Some(spec)));
    }
}

/// Adds the entries of one layer.
struct Walk<'a> {
    registry: &'static Registry,
    source: Source,
    root: &'static Table,
    steps: Vec<Step>,
    entries: &'a mut Vec<Entry>,
}

impl Walk<'_> {
    /// Adds what the steps so far lead to.
    fn add(
        &mut self,
        doc: &'static str,
        ty: Type,
        is_list: bool,
        position: Option<(usize, usize)>,
    ) {
        let mut name = self.root.name.to_owned();
        name.extend(self.steps.iter().flat_map(|step| [".", step.name]));
        let route = Route::Table(self.source, self.root, self.steps.clone());
        self.entries.push(Entry { name, doc, ty, is_list, position, route });
    }

    fn under(&mut self, step: Step, add: impl FnOnce(&mut Self)) {
        self.steps.push(step);
        add(self);
        self.steps.pop();
    }

    fn layout(&mut self, table: &'static Table, doc: &'static str, start: usize, is_list: bool) {
        self.add(doc, Type::Layer, is_list, Some((start, 8 * table.len)));
        for field in table.fields {
            self.field(table, field, start + field.offset);
        }
    }

    fn padding(&mut self, table: &'static Table) {
        let Field { name, doc, .. } = *Field::PADDING;
        let step = Step { table, field: None, name };
        self.under(step, |walk| walk.add(doc, Type::Bytes(Format::Hex), false, None));
    }

    fn field(&mut self, table: &'static Table, field: &'static Field, offset: usize) {
        let step = |name| Step { table, field: Some(field), name };
        let position = (!matches!(field.count, Count::Bytes(_))).then_some((offset, field.bits));
        let is_list = field.count.is_list();
        self.under(step(field.name), |walk| match &field.kind {
            Kind::Number(number) => walk.add(field.doc, Type::Number(number), is_list, position),
            Kind::Bytes(format) => walk.add(field.doc, Type::Bytes(*format), is_list, position),
            Kind::Struct(inner) => walk.layout(inner, field.doc, offset, is_list),
        });
        if let Some(name) = field.bytes_name() {
            let doc = "All the field's bytes, when its readable form leaves some out.";
            self.under(step(name), |walk| walk.add(doc, Type::Bytes(Format::Hex), false, position));
        }
        let Some(choice) = field.choice else { return };
        for (held, is_list) in choice.candidates(self.registry, table) {
            self.under(step(held.name), |walk| {
                walk.layout(held, held.doc, offset, is_list);
                if choice.holds_attributes() {
                    walk.padding(held);
                }
            });
        }
    }
}
