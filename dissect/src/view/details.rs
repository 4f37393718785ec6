//! The selected packet: the open rows of its tree, and which one is selected.

use super::clause;
use super::folds::{self, Folds, Key};
use super::scroll::{self, Scroll};
use super::spool::Kept;
use mad_dissect::fields::{Origin, Packet, hidden};
use mad_dissect::output::tree::{Row, Tree};
use std::ops::Range;

/// The most rows that are open at once. The largest message has tens of millions.
const MAX_ROWS: usize = 1 << 20;
/// The most characters that a row keeps. Only raw payloads are longer, and the hex pane has those.
const MAX_ROW_LEN: usize = 4096;

/// A row that is not folded away.
pub struct Field {
    key: Key,
    pub depth: usize,
    pub text: String,
    pub name: String,
    pub bytes: Option<(Origin, Range<usize>)>,
    pub is_failure: bool,
    pub has_children: bool,
    pub is_open: bool,
}

#[derive(Default)]
pub struct Details {
    tree: Tree,
    kept: Option<Kept>,
    folds: Folds,
    /// The row that was last chosen. It is selected in each packet that has it.
    chosen: Option<Key>,
    pub fields: Vec<Field>,
    /// How many open rows are over [`MAX_ROWS`].
    pub left_out: usize,
    pub selected: usize,
    /// The bytes that the hex pane hides.
    pub secrets: Vec<(Origin, Range<usize>)>,
    pub scroll: Scroll,
    pub hex_scroll: Scroll,
    /// Whether the hex pane has been scrolled away from the selected field.
    pub is_hex_detached: bool,
}

impl Details {
    pub fn new(show_keys: bool) -> Self {
        Self { tree: Tree { show_keys, short_names: true, ..Tree::default() }, ..Self::default() }
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn packet(&self) -> Option<Packet<'_>> {
        self.kept.as_ref().map(Kept::packet)
    }

    pub fn field(&self) -> Option<&Field> {
        self.fields.get(self.selected)
    }

    pub fn show(&mut self, kept: Option<Kept>) {
        self.kept = kept;
        self.rebuild();
    }

    pub fn move_by(&mut self, rows: isize) {
        self.choose(scroll::moved(self.selected, rows, self.fields.len()));
    }

    /// Opens the selected row or, if it is open, enters it.
    pub fn open(&mut self) {
        match self.field().filter(|field| field.has_children) {
            Some(field) if field.is_open => self.move_by(1),
            _ => self.toggle(),
        }
    }

    /// Closes the selected row or, if it is not open, goes to its parent.
    pub fn close(&mut self) {
        let Some(field) = self.field() else { return };
        if field.has_children && field.is_open {
            self.toggle();
        } else if let Some(parent) =
            self.fields[..self.selected].iter().rposition(|other| other.depth < field.depth)
        {
            self.choose(parent);
        }
    }

    pub fn toggle(&mut self) {
        if let Some(&Field { key, is_open, has_children: true, .. }) = self.field() {
            self.folds.set(key, !is_open);
            self.chosen = Some(key);
            self.rebuild();
            if !is_open {
                self.show_children();
            }
        }
    }

    pub fn set_all_open(&mut self, is_open: bool) {
        let above = self.fields.iter().take(self.selected + 1);
        self.chosen = above.rev().find(|field| is_open || field.depth == 0).map(|field| field.key);
        self.folds.set_all(is_open);
        self.rebuild();
    }

    /// Unfolds and selects the first row that is wanted, if there is one.
    pub fn reveal_first(&mut self, is_wanted: impl Fn(&Row) -> bool) -> bool {
        self.reveal(None, true, is_wanted)
    }

    /// Likewise for the next or previous one from the selected row, going round at the end.
    pub fn reveal_next(&mut self, is_forward: bool, is_wanted: impl Fn(&Row) -> bool) -> bool {
        self.reveal(self.field().map(|field| field.key), is_forward, is_wanted)
    }

    /// A filter for the packets that have the selected field's value, or why there is none.
    pub fn clause(&self) -> Result<String, &'static str> {
        let mut clause = Err("no field is selected");
        if let Some((packet, field)) = self.packet().zip(self.field()) {
            folds::for_each_row(&self.tree, &packet, |row, key, _| {
                if key == field.key {
                    clause = if row.is_hidden {
                        Err("a filter would show this value, which needs -K")
                    } else {
                        Ok(clause::like(&packet, row.name, row.value))
                    };
                }
            });
        }
        clause
    }

    fn reveal(
        &mut self,
        from: Option<Key>,
        is_forward: bool,
        is_wanted: impl Fn(&Row) -> bool,
    ) -> bool {
        let Some(packet) = self.packet() else { return false };
        let (mut before, mut own, mut after, mut is_past) = (None, None, None, false);
        folds::for_each_row(&self.tree, &packet, |row, key, enclosing| {
            let is_own = Some(key) == from;
            is_past |= is_own;
            let side = match (is_own, is_past) {
                (true, _) => &mut own,
                (_, true) => &mut after,
                _ => &mut before,
            };
            if (side.is_none() || !is_forward) && is_wanted(&row) {
                *side = Some((key, enclosing.to_vec()));
            }
        });
        let found = if is_forward { after.or(before) } else { before.or(after) };
        let Some((key, enclosing)) = found.or(own) else { return false };
        enclosing.into_iter().for_each(|key| self.folds.set(key, true));
        self.chosen = Some(key);
        self.rebuild();
        true
    }

    fn choose(&mut self, row: usize) {
        if let Some(field) = self.fields.get(row) {
            (self.chosen, self.selected, self.is_hex_detached) = (Some(field.key), row, false);
        }
    }

    /// Scrolls down until the selected row's children are in view, or it is at the top.
    fn show_children(&mut self) {
        let Some((parent, below)) = self.fields[self.selected..].split_first() else { return };
        let end = self.selected + 1 + below.iter().take_while(|it| it.depth > parent.depth).count();
        let top = end.saturating_sub(self.scroll.height).min(self.selected);
        self.scroll.top = self.scroll.top.max(top);
    }

    fn rebuild(&mut self) {
        self.fields.clear();
        self.secrets.clear();
        (self.selected, self.left_out, self.is_hex_detached) = (0, 0, false);
        let Some(packet) = self.kept.as_ref().map(Kept::packet) else { return };
        if !self.tree.show_keys {
            let in_frame = hidden::in_frame(&packet).into_iter();
            self.secrets.extend(in_frame.map(|range| (Origin::Frame(0), range)));
            let in_message =
                packet.reassembled().into_iter().flat_map(|it| hidden::in_message(&it));
            self.secrets.extend(in_message.map(|range| (Origin::Message, range)));
        }
        let attribute = packet.attribute().filter(|item| item.views().next().is_some());
        let is_table = attribute.is_some_and(|item| item.views().nth(1).is_some());
        let subject = attribute.map_or("mad", |item| item.name);
        let mut closed_at = None;
        folds::for_each_row(&self.tree, &packet, |row, key, _| {
            if let Some(last) = self.fields.last_mut().filter(|_| self.left_out == 0) {
                last.has_children |= row.depth > last.depth;
            }
            if closed_at.is_some_and(|depth| row.depth > depth) {
                return;
            }
            let by_default = row.depth > 0 || row.is_failure || (row.name == subject && !is_table);
            let is_open = self.folds.is_open(key, by_default);
            closed_at = (!is_open).then_some(row.depth);
            if self.fields.len() == MAX_ROWS {
                self.left_out += 1;
                return;
            }
            let text = match row.text.char_indices().nth(MAX_ROW_LEN) {
                Some((end, _)) => format!("{}…", &row.text[..end]),
                None => row.text.into(),
            };
            let Row { depth, name, bytes, is_failure, .. } = row;
            let (name, has_children) = (name.into(), false);
            let field = Field { key, depth, text, name, bytes, is_failure, has_children, is_open };
            self.fields.push(field);
        });
        match self.fields.iter().position(|field| Some(field.key) == self.chosen) {
            Some(row) => self.selected = row,
            None => {
                self.selected = self.fields.iter().position(|it| it.name == subject).unwrap_or(0);
                self.scroll.top = self.selected;
            }
        }
    }
}
