//! Which file each frame of a merge is from, and its number there.

use std::fmt;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use crate::Timestamp;

/// Files that overlap in time can take turns at every frame. So runs go to a temporary file, this
/// many at a time.
const RUNS_IN_MEMORY: usize = 1 << 16;

/// A frame as its own file has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Origin<'a> {
    /// The file's name, as it was given. It is not escaped.
    pub file: &'a str,
    /// The frame's position in that file, from 1.
    pub frame: u64,
}

/// As in `17 of sm.pcap2`.
impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.frame, self.file)
    }
}

/// The [`Origin`] of each frame that a [`Merge`](super::Merge) has given. Clones share what they know.
///
/// The default is that of a single file, whose frames need no more than their numbers.
#[derive(Debug, Clone, Default)]
pub struct Origins(Option<Arc<Shared>>);

#[derive(Debug)]
struct Shared {
    files: Vec<String>,
    ledger: Mutex<Ledger>,
}

#[derive(Debug, Default)]
struct Ledger {
    /// The earlier runs, and how many they are.
    spool: Option<std::fs::File>,
    spooled: u64,
    recent: Vec<Run>,
    /// The last frame that the runs cover. If the spool fails, that stays as it is.
    last_frame: u64,
    /// Of each file.
    ends: Vec<Option<End>>,
}

/// Frames that follow each other both in the merge and in one file.
#[derive(Debug, Clone, Copy)]
struct Run {
    first: u64,
    file: usize,
    first_in_file: u64,
}

#[derive(Debug, Clone, Copy)]
struct End {
    frame: u64,
    stop: Option<Timestamp>,
}

impl Origins {
    pub(super) fn new(files: Vec<String>) -> Self {
        let ledger = Mutex::new(Ledger { ends: vec![None; files.len()], ..Ledger::default() });
        Self(Some(Arc::new(Shared { files, ledger })))
    }

    /// The names of the files, in the order in which they start. There are none unless they are merged.
    pub fn files(&self) -> &[String] {
        self.0.as_ref().map_or(&[], |shared| &shared.files)
    }

    /// Where the frame with this number in the merge is from.
    pub fn of(&self, frame: u64) -> Option<Origin<'_>> {
        let run = self.ledger()?.run_of(frame)?;
        let frame = run.first_in_file + (frame - run.first);
        Some(Origin { file: self.files().get(run.file)?, frame })
    }

    /// What a sentence says after the word `frame`: `17`, or in a merge `17 of sm.pcap2`.
    pub fn cite(&self, frame: u64) -> String {
        self.cite_all(&[frame], "")
    }

    /// The same for several, with `separator` between them, as in `4, 9 of a.pcap, 17 of b.pcap`.
    pub fn cite_all(&self, frames: &[u64], separator: &str) -> String {
        let origins = Vec::from_iter(frames.iter().map(|&frame| self.of(frame)));
        let file = |index: usize| origins.get(index).copied().flatten().map(|it| it.file);
        let cited = frames.iter().zip(&origins).enumerate().map(|(index, pair)| match pair {
            (_, Some(origin)) if file(index + 1) == Some(origin.file) => origin.frame.to_string(),
            (_, Some(origin)) => origin.to_string(),
            (frame, None) if self.0.is_some() => format!("{frame} of all the files"),
            (frame, None) => frame.to_string(),
        });
        Vec::from_iter(cited).join(separator)
    }

    /// Whether the file that has `frame` goes on after the frame `later`, which has been read.
    pub fn goes_on(&self, frame: u64, later: u64) -> bool {
        let Some(mut ledger) = self.ledger() else { return false };
        ledger.run_of(frame).is_some_and(|run| ledger.end(run).is_none_or(|end| end.frame > later))
    }

    /// When the capture that has `frame` was stopped, if other files go on. Those need not show
    /// what it would have. There is no such time for a file that the next one may continue.
    pub fn stop(&self, frame: u64) -> Option<Timestamp> {
        let mut ledger = self.ledger()?;
        let run = ledger.run_of(frame)?;
        ledger.end(run)?.stop
    }

    /// Notes the next frame. After an error, the frames from this one on have no origin.
    pub(super) fn add(&self, frame: u64, file: usize, number: u64) -> io::Result<()> {
        let Some(mut ledger) = self.ledger().filter(|it| it.last_frame + 1 == frame) else {
            return Ok(());
        };
        let continues =
            |run: &Run| run.file == file && run.first_in_file + (frame - run.first) == number;
        if !ledger.recent.last().is_some_and(continues) {
            if ledger.recent.len() == RUNS_IN_MEMORY {
                ledger.spill()?;
            }
            ledger.recent.push(Run { first: frame, file, first_in_file: number });
        }
        ledger.last_frame = frame;
        Ok(())
    }

    pub(super) fn end(&self, file: usize, frame: u64, stop: Option<Timestamp>) {
        if let Some(mut ledger) = self.ledger() {
            ledger.ends[file] = Some(End { frame, stop });
        }
    }

    fn ledger(&self) -> Option<MutexGuard<'_, Ledger>> {
        Some(self.0.as_ref()?.ledger.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Ledger {
    fn end(&self, run: Run) -> Option<End> {
        *self.ends.get(run.file)?
    }

    fn run_of(&mut self, frame: u64) -> Option<Run> {
        if !(1..=self.last_frame).contains(&frame) {
            return None;
        }
        if let begun @ 1.. = self.recent.partition_point(|run| run.first <= frame) {
            return Some(self.recent[begun - 1]);
        }
        let (mut low, mut high) = (0, self.spooled);
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if self.spooled_run(middle)?.first <= frame { &mut low } else { &mut high }) = middle;
        }
        self.spooled_run(low)
    }

    fn spooled_run(&mut self, index: u64) -> Option<Run> {
        let (spool, mut record) = (self.spool.as_mut()?, Record::default());
        spool.seek(SeekFrom::Start(index * size_of::<Record>() as u64)).ok()?;
        spool.read_exact(record.as_flattened_mut()).ok()?;
        let [first, file, first_in_file] = record.map(u64::from_ne_bytes);
        Some(Run { first, file: file as usize, first_in_file })
    }

    fn spill(&mut self) -> io::Result<()> {
        let record =
            |run: &Run| [run.first, run.file as u64, run.first_in_file].map(u64::to_ne_bytes);
        let records: Vec<Record> = self.recent.iter().map(record).collect();
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(tempfile::tempfile()?),
        };
        spool.seek(SeekFrom::End(0))?;
        spool.write_all(records.as_flattened().as_flattened())?;
        self.spooled += records.len() as u64;
        self.recent.clear();
        Ok(())
    }
}

/// A [`Run`] in the spool.
type Record = [[u8; 8]; 3];

/// The origins of one block's frames, which any thread can read with no lock.
#[derive(Default)]
pub(in crate::source) struct BlockOrigins {
    all: Origins,
    first: u64,
    /// A file and a number for each frame from that one on.
    places: Vec<(usize, u64)>,
}

impl BlockOrigins {
    pub fn clear(&mut self) {
        self.all = Origins::default();
        self.places.clear();
    }

    pub(super) fn start(&mut self, all: &Origins, first: u64) {
        (self.all, self.first) = (all.clone(), first);
    }

    pub(super) fn is_merged(&self) -> bool {
        self.all.0.is_some()
    }

    pub(super) fn push(&mut self, file: usize, number: u64) {
        self.places.push((file, number));
    }

    #[inline]
    pub fn of(&self, frame: u64) -> Option<Origin<'_>> {
        let &(file, frame) = self.places.get(frame.wrapping_sub(self.first) as usize)?;
        Some(Origin { file: &self.all.files()[file], frame })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_found_after_they_have_left_memory() {
        let origins = Origins::new(vec!["a".into(), "b".into()]);
        // Two frames of one file, and then one of the other.
        let place = |frame: u64| match frame % 3 {
            0 => (1, frame / 3),
            _ => (0, frame - frame / 3),
        };
        let last = 4 * RUNS_IN_MEMORY as u64;
        for frame in 1..=last {
            origins.add(frame, place(frame).0, place(frame).1).unwrap();
        }
        assert_eq!(origins.ledger().unwrap().spooled, 2 * RUNS_IN_MEMORY as u64);
        let edges = [1, 2].into_iter().flat_map(|spills| {
            let frame = spills * RUNS_IN_MEMORY as u64 * 3 / 2;
            frame - 3..frame + 4
        });
        for frame in (1..=last).step_by(1009).chain(edges).chain([last]) {
            let (file, number) = place(frame);
            assert_eq!(origins.of(frame), Some(Origin { file: ["a", "b"][file], frame: number }));
        }
        assert_eq!((origins.of(0), origins.of(last + 1)), (None, None));
        assert_eq!(origins.cite_all(&[1, 2, 3, 4], ", "), "1, 2 of a, 1 of b, 3 of a");
    }
}
