//! Carries out what the keys ask for.

use super::{App, Pane, Request};
use crate::view::clause;
use crate::view::keys::{self, Action};
use crate::view::list::Query;
use crate::view::prompt::{Prompt, Question};
use crate::view::task::{Seek, Target, Task};
use mad_dissect::track::transactions::Role;
use ratatui::crossterm::event::Event;

const PANES: [Pane; 3] = [Pane::List, Pane::Tree, Pane::Hex];

impl App {
    /// Takes a key, pasted text or a change of size. [`work`](Self::work) must follow.
    pub fn handle(&mut self, event: &Event) -> Option<Request> {
        self.has_changed = true;
        let key = event.as_key_press_event();
        let action = key.and_then(keys::action);
        match action {
            Some(Action::Interrupt) => return Some(Request::Quit),
            Some(Action::Suspend) => return Some(Request::Suspend),
            Some(Action::Redraw) => return Some(Request::Redraw),
            _ if key.is_none() && !event.is_paste() => return None,
            _ => self.message = None,
        }
        match self.prompt.take() {
            Some(prompt) => self.answer(prompt, event),
            None if self.shows_help => self.shows_help = false,
            None if action == Some(Action::Quit) && !self.refuses_while_saving() => {
                return Some(Request::Quit);
            }
            None => self.act(action?),
        }
        None
    }

    fn act(&mut self, action: Action) {
        match (action, self.focus) {
            (Action::Rows(rows), _) => self.move_by(rows),
            (Action::HalfPages(halves), pane) => {
                let height = match pane {
                    Pane::List => self.list.scroll.height,
                    Pane::Tree => self.details.scroll.height,
                    Pane::Hex => self.details.hex_scroll.height,
                };
                self.move_by(height.max(2) as isize * halves / 2);
            }
            (Action::First, _) => self.move_by(isize::MIN),
            (Action::Last, Pane::List) => self.list.stay_at_end(),
            (Action::Last, _) => self.move_by(isize::MAX),
            (Action::Packets(rows), _) => self.list.move_by(rows),
            (Action::Panes(steps), pane) => {
                self.focus =
                    PANES[(pane as isize + steps).rem_euclid(PANES.len() as isize) as usize];
            }
            (Action::Open, Pane::Tree) => self.details.open(),
            (Action::Close, Pane::Tree) => self.details.close(),
            (Action::Toggle, Pane::Tree) => self.details.toggle(),
            (Action::Open, _) => self.act(Action::Sideways(1)),
            (Action::Close, _) => self.act(Action::Sideways(-1)),
            (Action::Toggle, _) => self.focus = Pane::Tree,
            (Action::Sideways(steps), Pane::List) => self.list.scroll.shift_by(steps),
            (Action::Sideways(steps), Pane::Tree) => self.details.scroll.shift_by(steps),
            (Action::Sideways(steps), Pane::Hex) => self.details.hex_scroll.shift_by(steps),
            (Action::AllOpen(is_open), _) => self.details.set_all_open(is_open),
            (Action::Zoom, _) => self.is_zoomed ^= true,
            (Action::Time, _) => (self.shows_time, self.has_chosen_time) = (!self.shows_time, true),
            (Action::Filter, _) => {
                self.prompt = Some(Prompt::new(Question::Filter, &self.list.query.text));
            }
            (Action::FilterOnField, _) => self.filter_on_field(false),
            (Action::NarrowToField, _) => self.filter_on_field(true),
            (Action::Follow, _) => self.follow(),
            (Action::Back, _) => self.back(),
            (Action::Counterpart, _) => self.go_to_counterpart(),
            (Action::Problem { is_forward }, _) => self.seek(Target::Problem, is_forward),
            (Action::GoTo, _) => self.prompt = Some(Prompt::new(Question::Frame, "")),
            (Action::Search, _) => self.prompt = Some(Prompt::new(Question::Search, "")),
            (Action::SearchAgain { is_forward }, _) => self.search(is_forward),
            (Action::Save, _) => self.prompt = Some(Prompt::new(Question::Save, "")),
            (Action::Help, _) => self.shows_help = true,
            (Action::Redraw | Action::Suspend | Action::Quit | Action::Interrupt, _) => {}
        }
    }

    fn move_by(&mut self, rows: isize) {
        match self.focus {
            Pane::List => self.list.move_by(rows),
            Pane::Tree => self.details.move_by(rows),
            Pane::Hex => {
                let scroll = &mut self.details.hex_scroll;
                scroll.top = scroll.top.saturating_add_signed(rows);
                self.details.is_hex_detached = true;
            }
        }
    }

    fn filter_on_field(&mut self, narrows: bool) {
        let current = &self.list.query.text;
        match self.details.clause() {
            Ok(clause) if narrows && !current.is_empty() => {
                self.apply_text(&format!("({current}) && {clause}"))
            }
            Ok(clause) => self.apply_text(&clause),
            Err(reason) => self.complain(reason),
        }
    }

    fn follow(&mut self) {
        match self.details.packet().as_ref().and_then(clause::conversation) {
            Some(filter) => self.apply_text(&filter),
            None => self.complain("this packet is in no transaction"),
        }
    }

    fn apply_text(&mut self, text: &str) {
        match Query::new(text) {
            Ok(query) => self.apply(query),
            Err(error) => self.complain(error.message),
        }
    }

    fn back(&mut self) {
        if self.task.take().is_some() {
            self.say("cancelled");
        } else if !(self.earlier_queries.is_empty() && self.list.query.text.is_empty()) {
            self.list.replace_query(self.earlier_queries.pop().unwrap_or_default());
        }
    }

    fn go_to_counterpart(&mut self) {
        let Some(txn) = self.details.packet().and_then(|packet| packet.tracked.txn) else {
            return self.complain("this packet is in no transaction");
        };
        let first = self.index.spool.position_from(txn.first_frame());
        match (txn.request_frame(), txn.role()) {
            (Some(request), _) => self.start(Task::GoTo(request)),
            (None, Role::Request) => {
                let target = Target::Response(txn.first_frame());
                self.start(Task::Seek(Seek::new(target, Query::default(), first, true)));
            }
            (None, Role::Message) => self.say("this message needs no response"),
            (None, Role::Control) if Some(first) != self.list.cursor() => {
                self.start(Task::GoTo(txn.first_frame()))
            }
            (None, _) => self.complain("the capture has no request for this packet"),
        }
    }
}
