//! The rows of a layout, written out ahead as far as they are the same in every packet.

use super::diagram;
use super::rows::{Printed, indent};
use super::walk::Walk;
use crate::Buffer;
use crate::buffer::Literal;
use crate::fields::keys::is_always_shown;
use crate::fields::text::{explain, push_number};
use crate::plan::{Piece, Plans, Sampler, Surround, Template};
use mad_codec::layout::{Field, Kind, Meaning, Name, Number, Scope, Slot, Table, View};

/// A set of flags this wide gets a row for each flag.
const MIN_LISTED_FLAG_BITS: usize = 16;

/// What the entries of a table are called if they have no label of their own.
pub(super) const ENTRY: &str = "entry";

/// Most rows are shorter.
const CELL_LEN: usize = 64;

pub(super) type RowText = Literal<CELL_LEN>;

/// The row of a layer.
pub(super) type Heading = Literal<96>;

/// Where the rows of some fields stand.
#[derive(Clone)]
pub(super) struct Place {
    /// The start of their full names, which ends with a dot.
    pub parent: String,
    pub depth: usize,
    pub short_names: bool,
}

/// The rows of one layout, in one place.
pub(super) struct Plan {
    pub place: Place,
    pub template: Template<CELL_LEN>,
    /// One for each field, and a last one for the padding.
    pub steps: Box<[Step]>,
}

/// What the walker needs for one field.
pub(super) struct Step {
    pub field: &'static Field,
    pub entries: Option<EntryRows>,
    /// Those of the layouts that the field embeds or holds, and then of those that it lists.
    pub inner: [Plans<Plan, 1>; 2],
}

/// The template for each entry in a table of numbers: its label and number, and then its value.
pub(super) struct EntryRows(Surround<32>);

impl Place {
    /// That of the layers.
    pub fn top(short_names: bool) -> Self {
        Self { parent: String::new(), depth: 0, short_names }
    }

    /// That of the members of `name`, whose own row stands at `depth`.
    pub fn inside(&self, name: &str, depth: usize) -> Self {
        Self { parent: [&self.parent, name, "."].concat(), depth: depth + 1, ..*self }
    }

    #[inline(always)]
    pub fn push_label(&self, name: &str, out: &mut Buffer) {
        out.extend([if self.short_names { "" } else { &self.parent }, name]);
    }
}

impl Plan {
    pub fn new(table: &'static Table, place: Place) -> Self {
        let walker = |view: &View, field, out: &mut Buffer| {
            Step::new(field, &place).walk(view, &place, out);
        };
        let fields = table.fields.iter().chain([Field::PADDING]);
        Self {
            template: Template::new(table, &walker, |sampler| piece(&sampler, &place)),
            steps: fields.map(|field| Step::new(field, &place)).collect(),
            place,
        }
    }
}

impl Step {
    fn new(field: &'static Field, place: &Place) -> Self {
        let is_plain = matches!(&field.kind, Kind::Number(number) if is_plain(field, number));
        let label = Buffer::string(|out| {
            indent(place.depth + 1, out);
            out.extend([field.index.map_or(ENTRY, |index| index.label), " "]);
        });
        let entries = Surround::new(&label, ": ").filter(|_| is_plain).map(EntryRows);
        Self { field, entries, inner: [const { Plans::new() }; 2] }
    }

    /// Has the walker write the field's rows as mere text.
    fn walk(&self, view: &View, place: &Place, out: &mut Buffer) {
        Walk::new(Printed { out, color: false }, false).field(view, self, place);
    }
}

impl EntryRows {
    #[inline(always)]
    pub fn push(&self, entry: u64, number: &Number, raw: u64, scope: &Scope, out: &mut Buffer) {
        self.0.push_decimal(entry, out);
        push_value(number, raw, scope, out);
        out.push('\n');
    }
}

pub(super) fn heading(name: &str, doc: &str) -> Heading {
    Literal::new(|out| out.extend([name, ": ", headline(doc)]))
}

/// The first sentence of a description, without its full stop.
pub(super) fn headline(doc: &str) -> &str {
    doc.split_once(". ").map_or(doc.strip_suffix('.').unwrap_or(doc), |(first, _)| first)
}

/// Whether every value of a number is shown, and in one row.
fn is_plain(field: &Field, number: &Number) -> bool {
    is_always_shown(field) && listed_flags(number).is_none()
}

fn piece(sampler: &Sampler, place: &Place) -> Piece<CELL_LEN> {
    let Some(slot) = sampler.slot() else { return compound_piece(sampler, place) };
    let (field, number) = (sampler.field, slot.number());
    match number.meaning {
        Meaning::Status => sampler.zero(slot),
        Meaning::None | Meaning::Flags(_) if !is_plain(field, number) => sampler.zero(slot),
        _ if !is_plain(field, number) => Piece::Walked,
        Meaning::None if !diagram::is_drawn(field.offset, field.bits) => {
            sampler.digits(slot, number.radix)
        }
        _ => explained(field, slot, place),
    }
}

fn compound_piece(sampler: &Sampler, place: &Place) -> Piece<CELL_LEN> {
    let field = sampler.field;
    if let Some(table) = sampler.embedded_numbers() {
        let heading = RowText::new(|out| {
            indent(place.depth, out);
            place.push_label(field.name, out);
            out.push('\n');
        });
        let members = Plan::new(table, place.inside(field.name, place.depth)).template;
        sampler.embedded(table, heading, members, |_| {})
    } else if field.count.is_list() {
        let (step, place) = (Step::new(field, place), place.clone());
        sampler.table(move |view, out| step.walk(view, &place, out))
    } else {
        sampler.bytes()
    }
}

/// A row with a meaning or a diagram.
fn explained(field: &'static Field, slot: Slot, place: &Place) -> Piece<CELL_LEN> {
    let (number, depth) = (slot.number(), place.depth);
    let is_drawn = diagram::is_drawn(field.offset, field.bits);
    let label = RowText::new(|out| {
        indent(if is_drawn { 0 } else { depth }, out);
        place.push_label(field.name, out);
        out.push_str(": ");
    });
    let write = move |raw, scope: &Scope, out: &mut Buffer| {
        if is_drawn {
            indent(depth, out);
            diagram::push_field(number, field.offset, raw, out);
        }
        label.push_to(out);
        push_value(number, raw, scope, out);
        out.push('\n');
    };
    Piece::Written(slot.window(), Box::new(write))
}

/// The flags of a number that has a row for each.
#[inline]
pub(super) fn listed_flags(number: &Number) -> Option<&'static [Name]> {
    let Meaning::Flags(names) = number.meaning else { return None };
    (number.bits >= MIN_LISTED_FLAG_BITS).then_some(names)
}

/// Appends a number and what it means.
#[inline(always)]
pub(super) fn push_value(number: &Number, raw: u64, scope: &Scope, out: &mut Buffer) {
    push_number(out, number, raw);
    if !matches!(number.meaning, Meaning::None) {
        push_meaning(number, raw, scope, out);
    }
}

#[inline(never)]
fn push_meaning(number: &Number, raw: u64, scope: &Scope, out: &mut Buffer) {
    let bare = out.len();
    out.push_str(" (");
    if listed_flags(number).is_none() {
        explain(number, raw, scope, out);
    }
    if out.len() > bare + " (".len() { out.push(')') } else { out.truncate(bare) }
}
