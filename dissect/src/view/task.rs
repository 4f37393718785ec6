//! Long jobs: going to a frame, searching and saving. Each advances a packet at a time, so that the
//! viewer can answer keys in between.

use super::findings::Findings;
use super::index::Index;
use super::list::Query;
use super::summary::has_problem;
use mad_dissect::fields::text::count;
use mad_dissect::output::line::Line;
use mad_dissect::output::tree::Tree;
use mad_dissect::output::{OutputFile, Writer};
use mad_dissect::track::transactions::Role;
use mad_dissect::{Buffer, Packet};
use regex::Regex;
use std::io;
use std::path::{Path, PathBuf};

pub enum Task {
    /// Waits until this frame has been read.
    GoTo(u64),
    Seek(Seek),
    Save(Box<Save>),
}

#[derive(PartialEq)]
pub enum Step {
    Worked,
    /// It needs packets that are yet to be read.
    Waiting,
    /// It has ended at this position.
    Found(usize),
    /// It has been through all the packets.
    Exhausted,
}

impl Task {
    pub fn step(&mut self, index: &mut Index) -> io::Result<Step> {
        let step = match self {
            Self::GoTo(frame) => match index.spool.position_from(*frame) {
                position if position < index.spool.len() => Step::Found(position),
                _ => Step::Exhausted,
            },
            Self::Seek(seek) => return seek.step(index),
            Self::Save(save) => save.step(index)?,
        };
        Ok(if step == Step::Exhausted && index.is_pending() { Step::Waiting } else { step })
    }

    pub fn seeks_problem(&self) -> bool {
        matches!(self, Self::Seek(Seek { target: Target::Problem, .. }))
    }

    /// What it is doing, and how many packets it has been through.
    pub fn progress(&self) -> Option<(&'static str, usize)> {
        match self {
            Self::GoTo(_) => None,
            Self::Seek(seek) => Some(("searching", seek.tried)),
            Self::Save(save) => Some(("saving", save.tried)),
        }
    }
}

pub enum Target {
    Problem,
    /// This pattern, in the summary line or the tree.
    Text(Regex, Line, Tree),
    /// The response in the transaction that starts at this frame.
    Response(u64),
}

impl Target {
    fn is(&self, packet: &Packet, findings: &Findings) -> bool {
        match self {
            Self::Problem => findings.point_to(packet.frame.number) || has_problem(packet),
            Self::Text(pattern, line, tree) => {
                let text = Buffer::string(|out| line.push(packet, false, out));
                let mut is_found = pattern.is_match(&text);
                if !is_found {
                    tree.for_each_row(packet, &mut |row| is_found |= pattern.is_match(row.text));
                }
                is_found
            }
            Self::Response(first_frame) => (packet.tracked.txn.as_ref()).is_some_and(|txn| {
                txn.first_frame() == *first_frame && txn.role() == Role::Response
            }),
        }
    }
}

/// Looks for the nearest packet of a kind. It wraps around at the end, except for a response.
pub struct Seek {
    pub target: Target,
    pub has_wrapped: bool,
    pub is_forward: bool,
    query: Query,
    start: usize,
    at: usize,
    tried: usize,
}

impl Seek {
    pub fn new(target: Target, query: Query, start: usize, is_forward: bool) -> Self {
        Self { target, has_wrapped: false, is_forward, query, start, at: start, tried: 0 }
    }

    fn step(&mut self, index: &mut Index) -> io::Result<Step> {
        // Any packet may turn out to be a finding's.
        if matches!(self.target, Target::Problem) && index.is_pending() {
            return Ok(Step::Waiting);
        }
        let len = index.spool.len();
        let next = self.at.checked_add_signed(if self.is_forward { 1 } else { -1 });
        self.at = match next.filter(|&next| next < len) {
            _ if self.has_wrapped && self.at == self.start => return Ok(Step::Exhausted),
            Some(next) => next,
            None if index.is_pending() => return Ok(Step::Waiting),
            None if matches!(self.target, Target::Response(_)) => return Ok(Step::Exhausted),
            None => {
                self.has_wrapped = true;
                if self.is_forward { 0 } else { len - 1 }
            }
        };
        self.tried += 1;
        let is_found = index.spool.with_packet(self.at, |packet| {
            self.query.matches(packet) && self.target.is(packet, &index.findings)
        })?;
        Ok(if is_found { Step::Found(self.at) } else { Step::Worked })
    }
}

/// Writes the packets that match a filter to a capture, which appears only if it is finished.
pub struct Save {
    writer: Writer<OutputFile>,
    path: PathBuf,
    query: Query,
    tried: usize,
    saved: usize,
}

impl Save {
    pub fn new(path: PathBuf, input: &Path, query: Query) -> io::Result<Self> {
        // Standard output is the screen, and a FIFO would keep keys waiting.
        if path == Path::new("-") || (path.exists() && !path.is_file()) {
            return Err(io::Error::other(format!("{}: is not a regular file", path.display())));
        }
        let writer = Writer::new(OutputFile::create(&path, &[input.into()])?);
        Ok(Self { writer, path, query, tried: 0, saved: 0 })
    }

    /// Makes the file appear, and says what it holds.
    pub fn finish(self) -> io::Result<String> {
        self.writer.finish()?.commit()?;
        Ok(format!("saved {} to {}", count(self.saved, "packet"), self.path.display()))
    }

    fn step(&mut self, index: &mut Index) -> io::Result<Step> {
        if self.tried == index.spool.len() {
            return Ok(Step::Exhausted);
        }
        let written = index.spool.with_packet(self.tried, |packet| {
            self.query.matches(packet).then(|| self.writer.write(&packet.frame)).transpose()
        })??;
        self.saved += usize::from(written.is_some());
        self.tried += 1;
        Ok(Step::Worked)
    }
}
