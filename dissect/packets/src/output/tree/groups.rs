//! Makes the rows of computed fields.

use super::Tree;
use super::plan::{Heading, Place, RowText, heading, push_value};
use super::rows::{Rows, indent};
use super::walk::{At, Walk};
use crate::Buffer;
use crate::buffer::Literal;
use crate::fields::{Datum, Group, Packet, Sink, Spec, hidden, problems};
use crate::plan::Plans;
use mad_codec::layout::Scope;
use std::ops::Range;

/// Each of these has plans with full names, and then plans with short ones.
static GROUPS: [Plans<Heading>; 2] = [const { Plans::new() }; 2];
static SPECS: [Plans<(Place, RowText)>; 2] = [const { Plans::new() }; 2];

/// Makes rows of a group's fields, with a heading before the first of each entry.
pub(super) struct GroupRows<'a, R> {
    pub walk: &'a mut Walk<R>,
    pub tree: &'a Tree,
    pub packet: &'a Packet<'a>,
    pub group: &'static Group,
    pub needs_heading: bool,
    pub is_open: bool,
}

impl<'b, R: Rows<'b>> Sink for GroupRows<'_, R> {
    fn next_entry(&mut self) {
        self.needs_heading = true;
    }

    /// Leaves out `info`, the one field with no name, since it is the line above the tree.
    fn wants(&self, spec: &'static Spec) -> bool {
        !spec.name.is_empty()
    }

    fn field(&mut self, spec: &'static Spec, value: Datum<'_>, bytes: Option<Range<usize>>) {
        if self.needs_heading {
            self.heading();
        }
        let (group, &Tree { short_names, show_keys, .. }) = (self.group, self.tree);
        let (place, start) = SPECS[usize::from(short_names)].get(spec, || {
            let place = Place::top(short_names).inside(group.name, 0);
            let start = Literal::new(|out| {
                indent(place.depth, out);
                place.push_label(spec.name, out);
                out.push_str(": ");
            });
            (place, start)
        });
        let is_hidden = !show_keys && hidden::is_hidden(self.packet, group, spec, &value);
        if R::IS_TEXT && self.is_open && !is_hidden && !self.is_failure() {
            let out = self.walk.rows.text();
            start.push_to(out);
            push_datum(&value, out);
            out.push('\n');
        } else if self.is_open {
            self.row(place, spec, value, bytes, is_hidden);
        }
    }
}

impl<'b, R: Rows<'b>> GroupRows<'_, R> {
    fn is_failure(&self) -> bool {
        std::ptr::eq(self.group, &problems::PROBLEMS)
    }

    #[inline(never)]
    fn heading(&mut self) {
        let (group, is_failure) = (self.group, self.is_failure());
        let plans = &GROUPS[usize::from(self.tree.short_names)];
        self.needs_heading = false;
        self.walk.rows.begin(0, is_failure);
        plans.get(group, || heading(group.name, group.doc)).push_to(self.walk.rows.text());
        self.walk.end(At::layer(group.name), Datum::Layer, || None, is_failure);
    }

    /// A row that is more than mere text.
    #[inline(never)]
    fn row(
        &mut self,
        place: &Place,
        spec: &'static Spec,
        value: Datum,
        bytes: Option<Range<usize>>,
        is_hidden: bool,
    ) {
        let (at, is_failure) =
            (At { parent: &place.parent, name: spec.name, depth: place.depth }, self.is_failure());
        self.walk.rows.begin(at.depth, is_failure);
        let out = self.walk.rows.text();
        place.push_label(spec.name, out);
        if is_hidden {
            return self.walk.hidden(at, value, bytes);
        }
        out.push_str(": ");
        push_datum(&value, out);
        self.walk.end(at, value, || bytes, is_failure);
    }
}

#[inline(always)]
fn push_datum(value: &Datum, out: &mut Buffer) {
    match *value {
        Datum::Number(number, raw) => push_value(number, raw, &Scope::default(), out),
        _ => value.push_for_people(out),
    }
}
