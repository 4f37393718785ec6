//! Runs the recorded program so that it, and whoever started it, can tell no difference.

use std::ffi::c_int;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::{io, thread};

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit};
use signal_hook::consts::signal::*;
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::low_level::emulate_default_handler;

use crate::signals::heeded;

/// Sent to the recorder, these are meant for the program. OpenSM sweeps on SIGHUP, for example.
const PASSED_ON: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];

/// The signals that the recorder catches. A thread of its own reads them, since the output may block.
pub struct Signals(SignalsInfo<WithRawSiginfo>);

impl Signals {
    /// Catches all but those that are ignored, as under `nohup`, which the program must inherit so.
    pub fn catch() -> io::Result<Self> {
        // With SIGXFSZ caught, a file that reaches its limit gives an error.
        let heeded = heeded(PASSED_ON.into_iter().chain([SIGXFSZ]))?;
        SignalsInfo::new(heeded.into_iter().chain([SIGCHLD])).map(Self)
    }
}

#[derive(Default)]
pub struct Program {
    status: OnceLock<ExitStatus>,
    interrupted: AtomicBool,
}

impl Program {
    /// Starts `command`. The calling thread is unparked when it ends.
    pub fn start(command: &mut Command, Signals(mut signals): Signals) -> io::Result<Arc<Self>> {
        let mut child = command.spawn()?;
        for signal in PASSED_ON {
            signals.add_signal(signal)?;
        }
        let (program, recorder) = (Arc::new(Self::default()), thread::current());
        let shared = Arc::clone(&program);
        thread::spawn(move || {
            for info in &mut signals {
                // The kernel marks what it sends with a positive code.
                shared.handle(&mut child, info.si_signo, info.si_code > 0);
                recorder.unpark();
            }
        });
        Ok(program)
    }

    fn handle(&self, child: &mut Child, signal: c_int, from_kernel: bool) {
        if let Ok(Some(status)) = child.try_wait() {
            _ = self.status.set(status);
        }
        if !PASSED_ON.contains(&signal) {
            return;
        }
        let ends = matches!(signal, SIGINT | SIGQUIT | SIGTERM);
        if self.status.get().is_some() {
            // The second time, the output must be stuck.
            if self.interrupted.swap(true, Ordering::Relaxed) && ends {
                _ = emulate_default_handler(signal);
            }
            return;
        }
        self.interrupted.fetch_or(ends, Ordering::Relaxed);
        // The terminal has sent Ctrl-C and Ctrl-\ to the program too.
        let has_it = from_kernel && matches!(signal, SIGINT | SIGQUIT);
        if let Some(signal) = Signal::from_named_raw(signal).filter(|_| !has_it) {
            _ = kill_process(Pid::from_child(child), signal);
        }
    }

    /// How the program ended, once it has.
    pub fn status(&self) -> Option<ExitStatus> {
        self.status.get().copied()
    }

    /// Whether someone has asked for the recording to end.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

/// Dies of the signal that killed the program, or else returns its exit code.
pub fn end_as(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(0) as u8);
    };
    // A core of the recorder would overwrite the program's.
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    _ = emulate_default_handler(signal);
    ExitCode::from(128 + signal as u8)
}
