//! Reads several files as one capture, in time order.

mod member;
mod origins;

pub(super) use origins::BlockOrigins;
pub use origins::{Origin, Origins};

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::path::{Path, PathBuf};

use super::{Block, Cause, Error, Progress, Remark, Source};
use crate::mark::Mark;
use crate::spelling::count;
use crate::{Frame, Schema, Timestamp, link};
use member::{Member, NO_TIME};

/// Half of the files that a process may usually have open.
const MAX_OPEN_FILES: usize = 500;

/// How many bytes of frames are read ahead in each open file.
const READ_AHEAD: usize = 32 * 1024;

/// More files than this are not all named in a message.
const MAX_NAMED_FILES: usize = 3;

/// The frames of several inputs of any kinds, in time order and numbered from 1 in that order.
///
/// Each file's frames keep their order, and the order of the paths does not matter. At equal times,
/// the file that starts first comes first. A frame with no date and time stays behind the frame
/// before it, and a file that has none comes after all others.
///
/// A file is open only from its first frame to its last. If one is damaged the others are still
/// read, and the error comes at the end.
pub struct Merge<'a> {
    schema: &'a Schema,
    name: String,
    members: Vec<Member>,
    /// The members that have not ended. Each turn is right, or else is corrected before it is taken.
    turns: BinaryHeap<Reverse<Turn>>,
    scratch: Block,
    origins: Origins,
    frames: u64,
    open_files: usize,
    /// How many files have given a frame, and have more.
    running: usize,
    notes: Vec<Remark>,
    /// Each with the number of frames that came before it.
    damage: Vec<(u64, Error)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    time: Timestamp,
    start: Timestamp,
    member: usize,
}

impl<'a> Merge<'a> {
    /// Looks at the start of each file. `-` is standard input, and a file that is given twice is
    /// read once.
    pub fn open(schema: &'a Schema, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut paths = Vec::from_iter(paths.into_iter().map(|it| it.as_ref().to_owned()));
        // So `sm.pcap2` comes before `sm.pcap10`, if their times do not tell.
        paths.sort_by_cached_key(|path| (path.as_os_str().len(), path.clone()));
        let mut seen = HashSet::<PathBuf>::new();
        paths.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));

        let mut scratch = Block::new(READ_AHEAD);
        let members = paths.into_iter().map(|path| Member::new(schema, path, &mut scratch));
        let mut members = Vec::from_iter(members);
        members.sort_by_key(Member::start);
        let names = Vec::from_iter(members.iter().map(|member| member.name.clone()));
        let turns = members.iter().map(Member::start).enumerate();
        Self {
            schema,
            name: match &names[..] {
                few if few.len() <= MAX_NAMED_FILES => few.join(", "),
                many => format!("{} and {}", many[0], count(many.len() - 1, "more file")),
            },
            turns: turns
                .map(|(member, start)| Reverse(Turn { time: start, start, member }))
                .collect(),
            members,
            scratch,
            origins: Origins::new(names),
            frames: 0,
            open_files: 0,
            running: 0,
            notes: Vec::new(),
            damage: Vec::new(),
        }
    }

    /// Where each frame is from. It learns of the frames as they are read.
    pub fn origins(&self) -> Origins {
        self.origins.clone()
    }

    /// The damage that was met before this frame, for a caller that stops reading there.
    pub fn take_damage(&mut self, frame: u64) -> Option<Error> {
        let met = std::mem::take(&mut self.damage).into_iter().filter(|&(at, _)| at < frame);
        let mut errors = Vec::from_iter(met.map(|(_, error)| error));
        match errors.len() {
            0 | 1 => errors.pop(),
            _ => Some(Error::new(&self.name, Cause::Several(errors))),
        }
    }

    /// Reads from the member whose turn it is, corrects its turn, or moves one frame to `block`.
    fn step(&mut self, turn: Turn, block: &mut Block) {
        let member = &mut self.members[turn.member];
        if member.is_hungry() {
            self.open_files -= usize::from(member.is_open());
            if self.open_files == MAX_OPEN_FILES {
                member.refuse(Cause::TooManyAtOnce(MAX_OPEN_FILES));
            } else {
                member.read(self.schema, &mut self.scratch, block);
            }
            self.open_files += usize::from(member.is_open());
            return;
        }
        let Some(time) = member.next_time() else { return self.retire(turn.member) };
        let due = Turn { time, start: member.start(), ..turn };
        if due != turn {
            self.turns.pop();
            return self.turns.push(Reverse(due));
        }
        let is_first = !member.has_begun();
        let Some(held) = member.take() else { return };
        let (own_number, has_ended) = (held.frame().number, member.has_ended());
        if is_first && member.start() == NO_TIME {
            let text = "has no dates and times, so its frames come after those that have";
            self.notes.push(Remark::new(0, format_args!("{}: {text}", member.name)));
        }
        self.frames += 1;
        let frame = Frame { number: self.frames, ..held.frame() };
        block.push(&frame);
        block.origins.push(turn.member, own_number);
        if let Err(error) = self.origins.add(frame.number, turn.member, own_number) {
            let folder = tempfile::env::temp_dir();
            let text = format!(
                "cannot note in {} (TMPDIR chooses the folder) which file each frame is from: {error}",
                folder.display()
            );
            self.notes.push(Remark::new(0, text));
        }
        self.running += usize::from(is_first);
        if has_ended {
            self.running -= 1;
            // Otherwise the next file may carry on where this one stops.
            let is_over = self.running > 0 || ends_a_recording(&frame);
            let stop = (is_over && self.turns.len() > 1).then_some(frame.time);
            self.origins.end(turn.member, frame.number, stop);
            self.retire(turn.member);
        }
    }

    fn retire(&mut self, member: usize) {
        self.turns.pop();
        match self.members[member].take_damage() {
            // A log or a capture that has just been rotated.
            Some(error) if matches!(error.cause(), Cause::Empty) => {
                self.notes.push(Remark::new(0, error));
            }
            damage => self.damage.extend(damage.map(|error| (self.frames, error))),
        }
    }
}

impl Source for Merge<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    /// Each remark starts with the name of its file.
    fn read(&mut self, block: &mut Block) -> Result<bool, Error> {
        block.clear();
        block.origins.start(&self.origins, self.frames + 1);
        if self.turns.is_empty() {
            return self.take_damage(u64::MAX).map_or(Ok(false), Err);
        }
        while let Some(&Reverse(turn)) = self.turns.peek()
            && !block.is_full()
            && block.notes.is_empty()
            && block.faults.is_empty()
        {
            self.step(turn, block);
        }
        block.notes.append(&mut self.notes);
        Ok(true)
    }

    fn progress(&self) -> Progress {
        let all = || self.members.iter().map(|member| member.progress);
        Progress { read: all().map(|it| it.read).sum(), total: all().map(|it| it.total).sum() }
    }
}

impl Block {
    /// Whether it is from a [`Merge`].
    pub fn is_merged(&self) -> bool {
        self.origins.is_merged()
    }

    /// Where the frame with this number is from, if the block is from a [`Merge`].
    #[inline]
    pub fn origin(&self, frame: u64) -> Option<Origin<'_>> {
        self.origins.of(frame)
    }
}

fn ends_a_recording(frame: &Frame) -> bool {
    matches!(Mark::of(frame, &link::parse(frame)), Some(Mark::End { .. }))
}
