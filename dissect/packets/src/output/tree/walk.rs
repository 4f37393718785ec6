//! Runs the plan of a layout, and makes a row of each field.

use super::plan::{ENTRY, Place, Plan, Step, listed_flags, push_value};
use super::rows::Rows;
use super::{Row, diagram};
use crate::fields::keys::{HIDDEN, Hiding};
use crate::fields::summary::{self, part};
use crate::fields::text::push_decimal;
use crate::fields::{Datum, Origin};
use crate::{Buffer, Evidence};
use mad_codec::layout::{Item, List, Meaning, Number, Scope, Value, View};
use std::ops::Range;

/// The bytes that a field lies in, if it was read from the packet.
type Bytes = Option<Range<usize>>;

/// The rows so far, and what holds for the current layer.
pub(super) struct Walk<R> {
    pub rows: R,
    pub origin: Origin,
    pub hiding: Hiding,
    /// In a query, the bits of the MAD that its ComponentMask selects.
    pub selected: Option<Vec<Range<usize>>>,
    /// The frame's, in a link header, of which some fields may be made up.
    pub evidence: Evidence,
    /// The packet is a response that reports a failure.
    failed: bool,
}

/// Which row is being made. The full name of its field is `parent` and then `name`.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub parent: &'a str,
    pub name: &'static str,
    pub depth: usize,
}

/// A field of a layout, or one entry of it if it is a table.
#[derive(Clone, Copy)]
struct Member<'a> {
    step: &'a Step,
    place: &'a Place,
    scope: &'a Scope,
    /// The entry's label and number.
    entry: Option<(&'a str, u64)>,
}

impl At<'_> {
    pub fn layer(name: &'static str) -> Self {
        Self { parent: "", name, depth: 0 }
    }
}

impl<'a> Member<'a> {
    #[inline(always)]
    fn at(&self, item: &Item) -> At<'a> {
        let depth = self.place.depth + usize::from(self.entry.is_some());
        At { parent: &self.place.parent, name: item.name, depth }
    }

    #[inline(always)]
    fn push_label(&self, item: &Item, out: &mut Buffer) {
        let Some((label, number)) = self.entry else {
            return self.place.push_label(item.name, out);
        };
        out.extend([label, " "]);
        push_decimal(out, number);
    }
}

impl<'b, R: Rows<'b>> Walk<R> {
    pub fn new(rows: R, failed: bool) -> Self {
        let (origin, hiding, evidence) = (Origin::Frame(0), Hiding::Keys, Evidence::CAPTURED);
        Self { rows, origin, hiding, selected: None, evidence, failed }
    }

    pub fn members(&mut self, view: &View, Plan { place, template, steps }: &Plan) {
        let Some((padding, steps)) = steps.split_last() else { return };
        let mut index = 0;
        loop {
            if self.can_use_templates() {
                index = template.run(index, view, self.rows.text());
            }
            let Some(step) = steps.get(index) else { break };
            self.field(view, step, place);
            index += 1;
        }
        if let Some(item) = &view.padding() {
            self.item_if_shown(
                item,
                Member { step: padding, place, scope: view.scope(), entry: None },
            );
        }
    }

    /// A template has every row of its layout, with no colour and as mere text.
    #[inline(always)]
    fn can_use_templates(&self) -> bool {
        R::IS_TEXT
            && !self.failed
            && self.hiding != Hiding::Attributes
            && self.selected.is_none()
            && self.evidence.observed_all_link_fields()
    }

    #[inline(never)]
    pub fn field(&mut self, view: &View, step: &Step, place: &Place) {
        let member = Member { step, place, scope: view.scope(), entry: None };
        view.for_each_item_of(step.field, |item| self.item_if_shown(item, member));
    }

    #[inline(always)]
    fn item_if_shown(&mut self, item: &Item, member: Member) {
        if self.is_selected(item) && self.evidence.observed_link_field(item.name) {
            self.item(item, member);
        }
    }

    #[inline(always)]
    fn is_selected(&self, item: &Item) -> bool {
        let overlaps =
            |bits: &Range<usize>| bits.start < item.offset + item.bits && item.offset < bits.end;
        self.selected.as_ref().is_none_or(|selected| selected.iter().any(overlaps))
    }

    #[inline(always)]
    fn item(&mut self, item: &Item, member: Member) {
        match item.value {
            Value::Number(number, raw) if !self.hiding.hides(item) => {
                self.number(item, number, raw, member)
            }
            _ => self.compound(item, member),
        }
    }

    #[inline(never)]
    fn number(&mut self, item: &Item, number: &'static Number, raw: u64, member: Member) {
        let (at, value) = (member.at(item), Datum::Number(number, raw));
        let is_failure = self.failed && matches!(number.meaning, Meaning::Status);
        self.rows.begin(at.depth, is_failure);
        let out = self.rows.text();
        if member.entry.is_none() && diagram::is_drawn(item.offset, item.bits) {
            diagram::push_field(number, item.offset, raw, out);
        }
        member.push_label(item, out);
        out.push_str(": ");
        push_value(number, raw, member.scope, out);
        self.end(at, value, || Some(item.range()), is_failure);
        for flag in listed_flags(number).unwrap_or_default().iter().filter(|it| raw & it.value != 0)
        {
            let at = At { depth: at.depth + 1, ..at };
            self.rows.begin(at.depth, false);
            diagram::push_bits(number.bits, flag.value, raw, self.rows.text());
            self.rows.text().push_str(flag.text);
            self.end(at, value, || Some(item.range()), false);
        }
    }

    #[inline(never)]
    fn compound(&mut self, item: &Item, member: Member) {
        let (at, hiding, bytes) = (member.at(item), self.hiding, || Some(item.range()));
        self.rows.begin(at.depth, false);
        let out = self.rows.text();
        member.push_label(item, out);
        match &item.value {
            _ if hiding.hides(item) => self.hidden(at, item.value.into(), bytes()),
            Value::Struct(view) => {
                let is_held = item.name != item.field.name;
                if (member.entry.is_some() || is_held)
                    && item.value.is_zero()
                    && view.padding().is_none()
                {
                    out.push_str(" (all zero)");
                    return self.end(at, Datum::Layer, bytes, false);
                }
                part(out, 0, ": ", |out| summary::push_layout(view, hiding, out));
                self.end(at, Datum::Layer, bytes, false);
                let plan = || Plan::new(view.table(), member.place.inside(at.name, at.depth));
                let plans = &member.step.inner[usize::from(member.entry.is_some())];
                self.members(view, plans.get(view.table(), plan));
            }
            Value::List(list) => self.list(item, list, member),
            value => {
                out.push_str(": ");
                Datum::from(*value).push_for_people(out);
                self.end(at, (*value).into(), bytes, false);
            }
        }
    }

    #[inline(never)]
    fn list(&mut self, item: &Item, list: &List, member: Member) {
        let (label, mut number) = list.numbering().unwrap_or((ENTRY, 0));
        let (mut count, mut unused) = (0, 0);
        match list.numbers().filter(|_| item.field.unused.is_none()) {
            Some((_, values)) => count = values.len() as u64,
            None => list.for_each(|entry| {
                (count, unused) = (count + 1, unused + u64::from(entry.is_unused()))
            }),
        }
        let out = self.rows.text();
        out.push_str(": ");
        push_decimal(out, count);
        out.push_str(if count == 1 { " entry" } else { " entries" });
        if unused > 0 {
            out.push_str(", ");
            push_decimal(out, unused);
            out.push_str(" unused");
        }
        self.end(member.at(item), Datum::Layer, || Some(item.range()), false);
        if let (Some(rows), Some((format, values))) = (&member.step.entries, list.numbers())
            && self.can_use_templates()
        {
            let out = self.rows.text();
            for (index, raw) in (0..).zip(values).filter(|&(_, raw)| Some(raw) != item.field.unused)
            {
                rows.push(number.saturating_add(index), format, raw, member.scope, out);
                out.pass_on();
            }
            return;
        }
        list.for_each(|entry| {
            if !entry.is_unused() && self.is_selected(entry) {
                self.item(entry, Member { entry: Some((label, number)), ..member });
                self.rows.text().pass_on();
            }
            number = number.saturating_add(1);
        });
    }

    /// Ends a row without its value.
    #[inline(never)]
    pub fn hidden(&mut self, at: At, value: Datum, bytes: Bytes) {
        self.rows.text().extend([": ", HIDDEN]);
        let row = Row { is_hidden: true, ..self.row(at, value, || bytes) };
        self.rows.end(at.parent, row);
    }

    #[inline(always)]
    pub fn end(&mut self, at: At, value: Datum, bytes: impl FnOnce() -> Bytes, is_failure: bool) {
        let row = Row { is_failure, ..self.row(at, value, bytes) };
        self.rows.end(at.parent, row);
    }

    #[inline(always)]
    fn row<'v>(&self, at: At, value: Datum<'v>, bytes: impl FnOnce() -> Bytes) -> Row<'v> {
        let bytes = (!R::IS_TEXT).then(bytes).flatten().map(|range| match self.origin {
            Origin::Frame(start) => (Origin::Frame(0), start + range.start..start + range.end),
            Origin::Message => (Origin::Message, range),
        });
        let At { name, depth, .. } = at;
        Row { depth, text: "", name, value, bytes, is_failure: false, is_hidden: false }
    }
}
