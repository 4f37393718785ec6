//! The packet list: the packets that match the filter, and which one is selected.

use super::scroll::{self, Scroll};
use super::spool::Spool;
use crate::SCHEMA;
use mad_dissect::fields::Packet;
use mad_dissect::filter::{self, Filter};
use std::io;
use std::rc::Rc;

/// A filter, with the text that it was made from.
#[derive(Clone, Default)]
pub struct Query {
    pub text: String,
    /// `None` selects everything.
    pub filter: Option<Rc<Filter>>,
}

impl Query {
    pub fn new(text: &str) -> Result<Self, filter::Error> {
        let filter =
            (!text.trim().is_empty()).then(|| Filter::compile(&SCHEMA, text)).transpose()?;
        Ok(Self { text: text.trim().into(), filter: filter.map(Rc::new) })
    }

    pub fn reads_names(&self) -> bool {
        self.filter.as_ref().is_some_and(|filter| filter.reads_names())
    }

    pub fn matches(&self, packet: &Packet) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.matches(packet))
    }
}

/// Where the cursor goes as packets arrive.
#[derive(Clone, Copy)]
enum Goal {
    /// The first match from this position on, or else the last before it.
    Near(usize),
    /// The last match, whichever that is by then.
    End,
}

pub struct List {
    pub query: Query,
    pub scroll: Scroll,
    /// How many packets the filter has been tried on.
    scanned: usize,
    /// The positions that match. Without a filter all do, and none is stored.
    matches: Vec<usize>,
    /// The selected position. It has a row even if it does not match, so that a jump can go anywhere.
    cursor: Option<usize>,
    goal: Option<Goal>,
}

impl List {
    pub fn new(query: Query) -> Self {
        let goal = Some(Goal::Near(0));
        Self {
            query,
            scroll: Scroll::default(),
            scanned: 0,
            matches: Vec::new(),
            cursor: None,
            goal,
        }
    }

    /// Starts on another filter, from about the same place, and gives back the old one.
    pub fn replace_query(&mut self, query: Query) -> Query {
        let goal = self.goal.or(self.cursor.map(Goal::Near));
        std::mem::replace(self, Self { goal, ..Self::new(query) }).query
    }

    /// Tries the filter on one more packet, if there is one.
    pub fn step(&mut self, spool: &mut Spool) -> io::Result<bool> {
        match &self.query.filter {
            _ if self.scanned == spool.len() => return Ok(false),
            None => self.scanned = spool.len(),
            Some(filter) => {
                if spool.with_packet(self.scanned, |packet| filter.matches(packet))? {
                    self.matches.push(self.scanned);
                }
                self.scanned += 1;
            }
        }
        Ok(true)
    }

    /// Moves the cursor to its goal, if enough has been scanned of the `total` packets.
    pub fn settle(&mut self, total: usize) {
        let Some(last) = self.match_count().checked_sub(1) else { return };
        match self.goal {
            Some(Goal::End) => self.cursor = Some(self.nth_match(last)),
            Some(Goal::Near(position)) => {
                let rank = self.matches_before(position);
                if rank <= last || self.scanned == total {
                    self.select(self.nth_match(rank.min(last)));
                }
            }
            None => {}
        }
    }

    pub fn scanned(&self) -> usize {
        self.scanned
    }

    pub fn match_count(&self) -> usize {
        if self.query.filter.is_some() { self.matches.len() } else { self.scanned }
    }

    pub fn cursor(&self) -> Option<usize> {
        self.cursor
    }

    pub fn select(&mut self, position: usize) {
        (self.cursor, self.goal) = (Some(position), None);
    }

    pub fn move_by(&mut self, rows: isize) {
        if self.row_count() > 0 {
            let row = self.cursor_row().unwrap_or(0);
            self.select(self.position_of(scroll::moved(row, rows, self.row_count())));
        }
    }

    pub fn stay_at_end(&mut self) {
        self.goal = Some(Goal::End);
    }

    pub fn row_count(&self) -> usize {
        self.match_count() + usize::from(self.guest_row().is_some())
    }

    pub fn cursor_row(&self) -> Option<usize> {
        self.cursor.map(|cursor| self.matches_before(cursor))
    }

    pub fn position_of(&self, row: usize) -> usize {
        match self.guest_row().zip(self.cursor) {
            Some((guest, cursor)) if row == guest => cursor,
            Some((guest, _)) if row > guest => self.nth_match(row - 1),
            _ => self.nth_match(row),
        }
    }

    /// Whether the selected packet is known not to match.
    pub fn is_outside_filter(&self) -> bool {
        self.guest_row().is_some() && self.cursor < Some(self.scanned)
    }

    /// The extra row that the selected packet has when it does not match the filter.
    fn guest_row(&self) -> Option<usize> {
        let is_match = |row| row < self.match_count() && Some(self.nth_match(row)) == self.cursor;
        self.cursor_row().filter(|&row| !is_match(row))
    }

    fn nth_match(&self, rank: usize) -> usize {
        if self.query.filter.is_some() { self.matches[rank] } else { rank }
    }

    fn matches_before(&self, position: usize) -> usize {
        match self.query.filter {
            Some(_) => self.matches.partition_point(|&other| other < position),
            None => position.min(self.scanned),
        }
    }
}
