//! The state of the viewer, and the work that it does between keys.

mod actions;
mod answers;

use super::details::Details;
use super::index::{Index, State};
use super::list::{List, Query};
use super::prompt::Prompt;
use super::spool::Kept;
use super::summary::Summaries;
use super::task::{Seek, Step, Target, Task};
use crate::input;
use crate::naming::Naming;
use crate::watching::Counted;
use anyhow::Context;
use mad_dissect::Pipeline;
use mad_dissect::fields::text::printable;
use mad_dissect::output::line::Line;
use mad_fabric::model::Fabric;
use regex::Regex;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long [`App::work`] runs before the keyboard is looked at again.
const SLICE: Duration = Duration::from_millis(4);

pub(super) const SPOOL_FAILURE: &str = "cannot read back the temporary file";

/// What to show, and how.
pub struct Options {
    /// Empty if there is a device to watch.
    pub file: PathBuf,
    pub watching: Counted,
    pub filter: Option<String>,
    /// Says which frames are listed, and names their ends.
    pub pipeline: Pipeline,
    pub naming: Naming,
    pub line: Line,
    pub has_color: bool,
}

pub struct App {
    has_names: bool,
    pub(super) index: Index,
    pub(super) list: List,
    pub(super) summaries: Summaries,
    pub(super) details: Details,
    pub(super) line: Line,
    pub(super) has_color: bool,
    pub(super) focus: Pane,
    pub(super) is_zoomed: bool,
    /// Whether the list has its time column.
    pub(super) shows_time: bool,
    /// Whether the user has toggled the time column. If not, the terminal's width decides.
    pub(super) has_chosen_time: bool,
    pub(super) shows_help: bool,
    pub(super) prompt: Option<Prompt>,
    pub(super) task: Option<Task>,
    /// Stays in the status line until the next key.
    pub(super) message: Option<Message>,
    /// Whether the screen is out of date.
    pub(super) has_changed: bool,
    path: PathBuf,
    earlier_queries: Vec<Query>,
    search: Option<Regex>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pane {
    List,
    Tree,
    Hex,
}

pub(super) struct Message {
    pub text: String,
    pub is_failure: bool,
}

/// What is left after a slice of work.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Activity {
    /// More work is ready.
    Busy,
    /// No work until more of the capture has been read.
    Waiting,
    /// No work until the next key.
    Idle,
}

/// What a key asks of the terminal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Request {
    Redraw,
    Suspend,
    Quit,
}

impl App {
    /// Starts to read the capture.
    pub fn open(options: Options) -> anyhow::Result<Self> {
        let Options { file, watching, filter, mut pipeline, naming, line, has_color } = options;
        let query = Query::new(filter.as_deref().unwrap_or_default())?;
        if query.reads_names() {
            pipeline.name_nodes::<Fabric>();
        }
        naming.apply(&mut pipeline, &[])?;
        let background = naming.background()?;
        let source = watching.open()?.map_or_else(|| input::open(&file), Ok)?;
        Ok(Self {
            has_names: pipeline.names_nodes(),
            index: Index::open(source, pipeline, background, line.show_keys)?,
            list: List::new(query),
            summaries: Summaries::default(),
            details: Details::new(line.show_keys),
            line,
            has_color,
            focus: Pane::List,
            is_zoomed: false,
            shows_time: false,
            has_chosen_time: false,
            shows_help: false,
            prompt: None,
            task: None,
            message: None,
            has_changed: true,
            path: file,
            earlier_queries: Vec::new(),
            search: None,
        })
    }

    /// Why the capture could not be read to its end.
    pub fn damage(&self) -> Option<&str> {
        if let State::Damaged(reason) = &self.index.state { Some(reason) } else { None }
    }

    /// What the report finds at the selected packet.
    pub(super) fn finding(&self) -> Option<String> {
        let frame = self.index.spool.frame_number(self.list.cursor()?);
        self.index.findings.describe(frame).map(|text| printable(&text))
    }

    /// Does a slice of the filtering, searching and saving, and brings the panes up to date.
    pub fn work(&mut self) -> anyhow::Result<Activity> {
        self.has_changed |= self.index.receive()?;
        if self.index.has_ended() && !self.index.notes.is_empty() {
            let notes = std::mem::take(&mut self.index.notes);
            self.say(notes.join("; "));
        }
        let (deadline, mut is_busy) = (Instant::now() + SLICE, true);
        while is_busy && Instant::now() < deadline {
            is_busy = self.list.step(&mut self.index.spool).context(SPOOL_FAILURE)?;
            is_busy |= self.step_task()?;
            self.has_changed |= is_busy;
        }
        self.list.settle(self.index.spool.len());
        self.load_selected()?;
        Ok(match (is_busy, self.index.has_ended()) {
            (true, _) => Activity::Busy,
            (false, false) => Activity::Waiting,
            (false, true) => Activity::Idle,
        })
    }

    fn load_selected(&mut self) -> anyhow::Result<()> {
        let (cursor, spool) = (self.list.cursor(), &mut self.index.spool);
        let shown = self.details.packet().map(|packet| packet.frame.number);
        if shown != cursor.map(|position| spool.frame_number(position)) {
            let kept = cursor.map(|position| spool.with_packet(position, Kept::new));
            self.details.show(kept.transpose().context(SPOOL_FAILURE)?);
        }
        Ok(())
    }

    /// Says whether there was anything to do.
    fn step_task(&mut self) -> anyhow::Result<bool> {
        let Some(task) = &mut self.task else { return Ok(false) };
        let found = match task.step(&mut self.index) {
            Ok(Step::Worked) => return Ok(true),
            Ok(Step::Waiting) => return Ok(false),
            Ok(Step::Found(position)) => Some(position),
            Ok(Step::Exhausted) => None,
            Err(error) => {
                self.task = None;
                self.complain(error);
                return Ok(true);
            }
        };
        if let Some(position) = found {
            self.list.select(position);
            self.load_selected()?;
        }
        match self.task.take() {
            Some(Task::GoTo(frame)) => self.end_go_to(frame, found),
            Some(Task::Seek(seek)) if found.is_some() => self.arrive(seek),
            Some(Task::Seek(seek)) => self.give_up(seek),
            Some(Task::Save(save)) => match save.finish() {
                Ok(saved) => self.say(saved),
                Err(error) => self.complain(error),
            },
            None => {}
        }
        Ok(true)
    }

    fn end_go_to(&mut self, frame: u64, found: Option<usize>) {
        match found.map(|position| self.index.spool.frame_number(position)) {
            Some(next) if next == frame => {}
            Some(_) => self.say(format!("frame {frame} is not a MAD; --all lists it")),
            None => self.complain(format!("the packets end before frame {frame}")),
        }
    }

    fn arrive(&mut self, seek: Seek) {
        match &seek.target {
            Target::Problem => _ = self.details.reveal_first(|row| row.is_failure && row.depth > 0),
            Target::Text(text, ..) => _ = self.details.reveal_first(|row| text.is_match(row.text)),
            Target::Response(_) => {}
        }
        let wrap = if seek.is_forward { "went on from the start" } else { "went on from the end" };
        let finding = self.finding().filter(|_| matches!(seek.target, Target::Problem));
        match (seek.has_wrapped, finding) {
            (true, Some(finding)) => self.say(format!("{wrap}. {finding}")),
            (true, None) => self.say(wrap),
            (false, Some(finding)) => self.say(finding),
            (false, None) => {}
        }
    }

    fn give_up(&mut self, seek: Seek) {
        match seek.target {
            Target::Problem if !self.index.has_ended() => {
                self.say("no problem so far; findings come when the input ends")
            }
            Target::Problem => self.say("no listed packet has a problem"),
            Target::Text(..) => self.complain("no listed packet has this text"),
            Target::Response(_) => self.complain("the capture has no response to this request"),
        }
    }

    fn apply(&mut self, query: Query) {
        if query.reads_names() && !self.has_names {
            self.complain("the nodes have no names unless the viewer is started with --names");
        } else if query.text != self.list.query.text {
            self.task.take_if(|task| matches!(task, Task::Seek(_)));
            self.earlier_queries.push(self.list.replace_query(query));
        }
    }

    /// In the list a search goes from packet to packet, and elsewhere from field to field.
    fn search(&mut self, is_forward: bool) {
        let Some(text) = self.search.clone() else {
            return self.complain("nothing has been searched for; / starts a search");
        };
        if self.focus == Pane::List {
            self.seek(
                Target::Text(text, self.line.clone(), self.details.tree().clone()),
                is_forward,
            );
        } else if !self.details.reveal_next(is_forward, |row| text.is_match(row.text)) {
            self.complain("no field of this packet has this text");
        }
    }

    fn seek(&mut self, target: Target, is_forward: bool) {
        let Some(cursor) = self.list.cursor() else {
            return self.complain("no packet is selected");
        };
        self.start(Task::Seek(Seek::new(target, self.list.query.clone(), cursor, is_forward)));
    }

    fn start(&mut self, task: Task) {
        if !self.refuses_while_saving() {
            self.task = Some(task);
        }
    }

    fn refuses_while_saving(&mut self) -> bool {
        let is_saving = matches!(self.task, Some(Task::Save(_)));
        if is_saving {
            self.complain("still saving; Esc cancels");
        }
        is_saving
    }

    fn say(&mut self, text: impl ToString) {
        self.message = Some(Message { text: printable(&text.to_string()), is_failure: false });
    }

    fn complain(&mut self, text: impl ToString) {
        self.message = Some(Message { text: printable(&text.to_string()), is_failure: true });
    }
}
