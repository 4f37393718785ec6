//! Sends a scan's requests, a few at a time, and stops asking those who do not answer.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use indicatif::{ProgressBar, ProgressStyle};
use mad_codec::ib::common::ClassPortInfo;
use mad_codec::{Attribute, Layout, Mad, Method, MgmtClass, Protocol, Query, SaStatus};
use mad_umad::{Address, Client, Error, Port, Target};

use super::frames::Framer;
use crate::live::file::CaptureFile;

/// An agent is no longer asked for an attribute after it has failed so often in a row. Each silence
/// costs seconds, and a switch has thousands of blocks.
pub const MAX_FAILURES: u8 = 3;

/// How often the frames are passed on and the progress is shown.
const TICK: Duration = Duration::from_millis(100);

/// A Get, with what its asker needs to know again when the answer comes.
pub struct Question<T = ()> {
    target: Target,
    get: Mad,
    tag: T,
}

impl Question {
    pub fn get<A: Attribute>(target: impl Into<Target>, modifier: u32) -> Self {
        Self { target: target.into(), get: Mad::get::<A>().with_modifier(modifier), tag: () }
    }

    /// Every class has this attribute.
    pub fn get_class_port_info(protocol: Protocol, target: impl Into<Target>) -> Self {
        let get = Mad::new(protocol, Method::Get, ClassPortInfo::ID);
        Self { target: target.into(), get, tag: () }
    }

    /// `None` if the modifier has no room for its values, and so the block cannot be asked for.
    pub fn get_block<A: Attribute>(target: impl Into<Target>, at: &impl Layout) -> Option<Self> {
        let get = Mad::get::<A>().with_modifier_fields(at).ok()?;
        Some(Self { target: target.into(), get, tag: () })
    }

    /// For an attribute that selects a port by one of its own fields.
    pub fn get_selected<A: Attribute>(target: impl Into<Target>, selection: &A) -> Option<Self> {
        Some(Self {
            target: target.into(),
            get: Mad::get::<A>().with_body(selection).ok()?,
            tag: (),
        })
    }

    pub fn get_record<R: Attribute>(sa: Address, query: Query<R>) -> Option<Self> {
        Some(Self { target: sa.into(), get: query.request(Method::Get).ok()?, tag: () })
    }

    pub fn tagged<T>(self, tag: T) -> Question<T> {
        Question { target: self.target, get: self.get, tag }
    }
}

/// Whom a question asks, and for which attribute.
type Subject = (Target, MgmtClass, u16);

#[derive(Default, Clone, Copy)]
pub struct Tally {
    pub asked: u64,
    pub unanswered: u64,
}

pub struct Interview<'a> {
    client: &'a mut Client,
    framer: RefCell<Framer<'a>>,
    failures: HashMap<Subject, u8>,
    tally: Tally,
    bar: ProgressBar,
}

impl<'a> Interview<'a> {
    pub fn new(client: &'a mut Client, file: &'a mut CaptureFile) -> Self {
        let framer = RefCell::new(Framer::new(file, client.port().lid));
        let style = ProgressStyle::with_template("{spinner} {prefix}{msg}");
        let bar = ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        Self { client, framer, failures: HashMap::default(), tally: Tally::default(), bar }
    }

    pub fn port(&self) -> &Port {
        self.client.port()
    }

    /// Asks the questions about each of `subjects`. Only the capture gets the answers.
    pub fn ask_all<S>(
        &mut self,
        stage: &str,
        subjects: &[S],
        questions: impl Fn(&S) -> Vec<Question>,
    ) -> anyhow::Result<()> {
        let bar = self.bar.clone();
        let each = subjects.iter().enumerate().flat_map(|(done, subject)| {
            bar.set_prefix(format!("{stage}, {}%", 100 * done / subjects.len()));
            questions(subject)
        });
        self.ask(stage, each, |(), _| Ok(Vec::new()))
    }

    /// Asks `questions`, and those that `follow_up` makes of each answer with a status of 0.
    pub fn ask<T>(
        &mut self,
        stage: &str,
        questions: impl IntoIterator<Item = Question<T>>,
        mut follow_up: impl FnMut(T, Mad) -> anyhow::Result<Vec<Question<T>>>,
    ) -> anyhow::Result<()> {
        let Self { client, framer, failures, tally, bar } = self;
        bar.set_prefix(stage.to_owned());
        let mut batch = client
            .batch()
            .watched_by(|traffic, peer, mad| framer.borrow_mut().add(traffic, peer, mad));
        let (mut given, mut further) = (questions.into_iter(), VecDeque::new());
        let mut last_tick = Instant::now();
        loop {
            while batch.has_room()
                && let Some(Question { target, get, tag }) =
                    further.pop_front().or_else(|| given.next())
            {
                let subject = (target, get.header.mgmt_class, get.header.attr_id);
                if failures.get(&subject).is_none_or(|&failed| failed < MAX_FAILURES) {
                    batch.push(target, get, (subject, tag));
                    tally.asked += 1;
                }
            }
            let Some(((subject, tag), answer)) = batch.next_answer() else { break };
            match answer {
                Ok(response) => {
                    failures.remove(&subject);
                    further.extend(follow_up(tag, response)?);
                }
                Err(Error::Status(error)) if error.status == SaStatus::NoRecords.into() => {}
                Err(failure @ (Error::Timeout { .. } | Error::Status(_) | Error::Decode(_))) => {
                    tally.unanswered += u64::from(matches!(failure, Error::Timeout { .. }));
                    let failed = failures.entry(subject).or_default();
                    *failed = failed.saturating_add(1);
                }
                Err(error) => return Err(error.into()),
            }
            if last_tick.elapsed() >= TICK {
                last_tick = Instant::now();
                framer.borrow_mut().flush()?;
                bar.set_message(format!(
                    ": {} requests, {} unanswered",
                    tally.asked, tally.unanswered
                ));
            }
        }
        framer.borrow_mut().flush()
    }

    /// Marks the capture as whole.
    pub fn end(self) -> anyhow::Result<Tally> {
        self.framer.into_inner().end()?;
        Ok(self.tally)
    }
}
