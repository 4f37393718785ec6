//! One recording, from starting the program to saying what was missed.

use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use anyhow::Context;

use super::outlets::{Outlets, Prepared};
use super::packets::Packetizer;
use super::program::{self, Program, Signals};
use super::tap::Tap;
use super::{Args, library};
use crate::commands::Outcome;
use crate::commands::console::note;

/// The library never wakes the recorder, since that would cost the program a system call.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A thread of the program that wakes on the recorder's core waits for at most this many messages.
const MESSAGES_PER_YIELD: u64 = 16;

/// The recorder then runs mostly while a core is idle. On a machine with none it gets a seventh of
/// a thread's share, and it needs a ninth of OpenSM's processor time.
const NICENESS: i32 = 9;

/// How long processes may outlive the program before the wait for them is explained.
const QUIET_WAIT: Duration = Duration::from_secs(1);

/// A shell's exit codes for a command that it cannot run.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

pub fn run(args: Args) -> Outcome {
    let name = args.command[0].to_string_lossy().into_owned();
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]);
    let outlets = Prepared::new(args.write.as_deref(), &args.options)?;
    if outlets.uses_standard_output() {
        command.stdout(io::stderr());
    }
    let (program, tap) = match set_up(&mut command)
        .map(|(signals, tap)| (Program::start(&mut command, signals), tap))
    {
        Ok((Ok(program), tap)) => (program, tap),
        Ok((Err(error), _)) => {
            outlets.abandon();
            note(format_args!("cannot run {name}: {error}"));
            return Ok(ExitCode::from(if error.kind() == io::ErrorKind::NotFound {
                NOT_FOUND
            } else {
                NOT_EXECUTABLE
            }));
        }
        Err(error) => {
            outlets.abandon();
            return Err(error);
        }
    };
    let mut session =
        Session { name, tap, packetizer: Packetizer::default(), outlets: outlets.start() };
    // Not earlier, since the program would inherit it.
    _ = rustix::process::nice(NICENESS);
    let status = session.follow(&program);
    session.finish();
    Ok(program::end_as(status))
}

fn set_up(command: &mut Command) -> anyhow::Result<(Signals, Tap)> {
    let failure = "cannot set up the recorder, which needs /proc and memory files";
    let signals = Signals::catch().context(failure)?;
    Ok((signals, Tap::attach(command, library::install()?).context(failure)?))
}

struct Session {
    name: String,
    tap: Tap,
    packetizer: Packetizer,
    outlets: Outlets,
}

impl Session {
    /// Records until the program has ended, and so has any user of libibumad that it left running.
    fn follow(&mut self, program: &Program) -> ExitStatus {
        let (mut ended, mut explained, mut broken) = (None, false, false);
        loop {
            let status =
                program.status().filter(|_| program.is_interrupted() || !self.tap.has_writers());
            if !broken && let Err(error) = self.drain(status.is_some()) {
                note(format_args!("the recording stops: {error}"));
                broken = true;
            }
            self.outlets.flush();
            if let Some(status) = status {
                return status;
            }
            if program.status().is_some()
                && ended.get_or_insert_with(Instant::now).elapsed() > QUIET_WAIT
                && !mem::replace(&mut explained, true)
            {
                note(format_args!(
                    "{} has ended; recording what it left running, until that ends or Ctrl-C",
                    self.name
                ));
            }
            thread::park_timeout(POLL_INTERVAL);
        }
    }

    fn drain(&mut self, last: bool) -> io::Result<()> {
        let (start, mut count) = (Instant::now(), 0);
        self.tap.drain(last, |message| {
            self.packetizer.frames(&message, |frame| self.outlets.push(frame));
            count += 1;
            // On a busy machine a yield may last long, and the recorder must not fall behind.
            if count % MESSAGES_PER_YIELD == 0 && start.elapsed() < POLL_INTERVAL {
                thread::yield_now();
            }
        })
    }

    fn finish(self) {
        let (name, dropped, unframed) = (self.name, self.tap.dropped(), self.packetizer.unframed);
        let frames = self.outlets.finish();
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
        if frames + dropped + unframed > 0 {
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
