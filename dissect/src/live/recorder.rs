//! A running program as a source of frames.

use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use mad_dissect::mark::Mark;
use mad_dissect::source::{self, Block};
use mad_dissect::{Frame, Source, Timestamp};

use super::file::CaptureFile;
use super::packets::Packetizer;
use super::program::Program;
use super::tap::Tap;
use crate::console::note;

/// The library never wakes the recorder, since that would cost the program a system call.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A thread of the program that wakes on the recorder's core waits for at most this many messages.
const MESSAGES_PER_YIELD: u64 = 16;

/// The recorder then runs mostly while a core is idle. On a machine with none it gets a seventh of
/// a thread's share, and it needs a ninth of OpenSM's processor time.
const NICENESS: i32 = 9;

/// How long processes may outlive the program before the wait for them is explained.
const QUIET_WAIT: Duration = Duration::from_secs(1);

/// The MADs of a program, from its start until it has ended, and so has any user of libibumad that it
/// left running. Each goes to the capture file, if there is one, before it is passed on.
pub struct Recorder {
    name: String,
    program: Arc<Program>,
    tap: Tap,
    packetizer: Packetizer,
    file: CaptureFile,
    frames: u64,
    /// How many of the messages that were missed a mark has told of.
    marked: u64,
    /// Whether the last look at the ring took all that was there.
    is_idle: bool,
    is_broken: bool,
    /// Since when the recorder has waited for what the program left running.
    outlived_since: Option<Instant>,
    has_explained_wait: bool,
    /// The program's, once the recording is over.
    status: Option<ExitStatus>,
}

impl Source for Recorder {
    fn name(&self) -> &str {
        "the recording"
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, source::Error> {
        block.clear();
        while block.frames().len() == 0 && self.status.is_none() {
            self.poll(Some(block));
        }
        Ok(self.status.is_none() || block.frames().len() > 0)
    }
}

impl Recorder {
    /// Follows a program that has just started.
    pub fn new(name: String, program: Arc<Program>, tap: Tap, file: CaptureFile) -> Self {
        // Not earlier, since the program would inherit it.
        _ = rustix::process::nice(NICENESS);
        Self {
            name,
            program,
            tap,
            packetizer: Packetizer::default(),
            file,
            frames: 0,
            marked: 0,
            is_idle: false,
            is_broken: false,
            outlived_since: None,
            has_explained_wait: false,
            status: None,
        }
    }

    /// Records the rest, with no copy and no dissection, and says what was missed.
    pub fn finish(mut self) -> ExitStatus {
        loop {
            if let Some(status) = self.status {
                self.say_what_was_missed();
                return status;
            }
            self.poll(None);
        }
    }

    /// Takes what is in the ring, or as much of it as fills `block`.
    fn poll(&mut self, mut block: Option<&mut Block>) {
        if self.is_idle {
            self.explain_wait();
            thread::park_timeout(POLL_INTERVAL);
        }
        let is_over = |_: &_| self.program.is_interrupted() || !self.tap.has_writers();
        let status = self.program.status().filter(is_over);
        if !self.is_broken
            && let Err(error) = self.drain(status.is_some(), block.as_deref_mut())
        {
            note(format_args!("the recording stops: {error}"));
            self.is_broken = true;
        }
        self.is_idle = block.as_ref().is_none_or(|block| !block.is_full());
        self.status = status.filter(|_| self.is_idle);
        let count = (self.tap.dropped() + self.packetizer.unframed).saturating_sub(self.marked);
        // A mark alone must not replace an older capture.
        if self.status.is_some() && self.frames > 0 && !self.is_broken {
            self.mark(Mark::End { dropped: count }, block);
        } else if count > 0 && self.is_idle && !self.is_broken && self.file.is_series() {
            // Only the last file has the end.
            self.marked += count;
            self.mark(Mark::Dropped { count }, block);
        }
        self.file.flush();
    }

    fn mark(&mut self, mark: Mark, block: Option<&mut Block>) {
        self.frames += 1;
        let mut buffer = Vec::new();
        let frame = Frame { number: self.frames, ..mark.frame(Timestamp::now(), &mut buffer) };
        self.file.write(&frame);
        block.into_iter().for_each(|block| block.push(&frame));
    }

    fn drain(&mut self, last: bool, mut block: Option<&mut Block>) -> io::Result<()> {
        let (start, mut count) = (Instant::now(), 0);
        self.tap.drain(last, |message| {
            self.packetizer.frames(&message, |frame| {
                self.frames += 1;
                self.file.write(frame);
                block.iter_mut().for_each(|it| it.push(&Frame { number: self.frames, ..*frame }));
            });
            count += 1;
            // On a busy machine a yield may last long, and the recorder must not fall behind.
            if count % MESSAGES_PER_YIELD == 0 && start.elapsed() < POLL_INTERVAL {
                thread::yield_now();
            }
            block.as_ref().is_none_or(|block| !block.is_full())
        })
    }

    fn explain_wait(&mut self) {
        if self.program.status().is_some()
            && self.outlived_since.get_or_insert_with(Instant::now).elapsed() > QUIET_WAIT
            && !mem::replace(&mut self.has_explained_wait, true)
        {
            let name = &self.name;
            note(format_args!(
                "{name} has ended; recording what it left running, until that ends or Ctrl-C"
            ));
        }
    }

    fn say_what_was_missed(self) {
        let (name, dropped, unframed) = (self.name, self.tap.dropped(), self.packetizer.unframed);
        self.file.finish();
        if dropped > 0 {
            let limit = self.tap.capacity() / 1024;
            note(format_args!(
                "{dropped} messages were not recorded: over {limit} KiB were waiting to be written"
            ));
        }
        if unframed > 0 {
            note(format_args!(
                "{unframed} messages were not recorded: no packet has room for their length or address"
            ));
        }
        if self.frames + dropped + unframed > 0 {
            return;
        }
        if self.tap.was_attached() {
            note(format_args!("{name} loaded libibumad, but sent and received no MAD through it"));
        } else {
            note(format_args!(
                "{name} made no libibumad call, so nothing was recorded\n\
                 (a static or setuid program cannot be recorded, and sudo goes before maddump)"
            ));
        }
    }
}
