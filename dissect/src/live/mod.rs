//! Sources that need the system. The recorder runs a program with a library preloaded, which copies
//! each MAD at libibumad into shared memory. [`kernel`] sees those of the whole host, and [`scan`] asks
//! the fabric itself.

mod file;
mod kernel;
mod library;
mod lids;
mod packets;
mod program;
mod recorder;
#[path = "../../preload/ring.rs"]
mod ring;
mod rotation;
pub mod scan;
mod tap;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::Context;
use mad_dissect::Source;

use crate::console::{self, Outcome};
use crate::listing::Listing;
use crate::watching::Target;
use file::Prepared;
use kernel::Capture;
use program::{Program, Signals};
use recorder::Recorder;
use tap::Tap;

/// A shell's exit codes for a command that it cannot run.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Runs a program, and sends its MADs to a capture, a listing or both. One that fails is given up,
/// and the program carries on.
pub fn record(words: &[OsString], out: Option<Target>, listing: Option<Listing>) -> Outcome {
    let name = words[0].to_string_lossy().into_owned();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    if listing.is_some() || out.is_some_and(|out| out.path == Path::new("-")) {
        command.stdout(io::stderr());
    }
    let file = Prepared::at(out)?;
    let (signals, tap) = set_up(&mut command).inspect_err(|_| file.abandon())?;
    let mut recorder = match Program::start(&mut command, signals) {
        Ok(program) => Recorder::new(name, program, tap, file.start()),
        Err(error) => {
            file.abandon();
            console::note(format_args!("cannot run {name}: {error}"));
            let is_missing = error.kind() == io::ErrorKind::NotFound;
            return Ok(ExitCode::from(if is_missing { NOT_FOUND } else { NOT_EXECUTABLE }));
        }
    };
    if let Some(Err(error)) = listing.map(|listing| list(&mut recorder, listing))
        && !console::is_closed_pipe(&error)
    {
        console::note(error);
    }
    Ok(program::end_as(recorder.finish()))
}

fn set_up(command: &mut Command) -> anyhow::Result<(Signals, Tap)> {
    let failure = "cannot set up the recorder, which needs /proc and memory files";
    let signals = Signals::catch().context(failure)?;
    Ok((signals, Tap::attach(command, library::install()?).context(failure)?))
}

fn list(source: &mut dyn Source, mut listing: Listing) -> anyhow::Result<()> {
    listing.read(source)?.intact()?;
    listing.end(true)
}

/// Starts to capture on a device of this host, or on all.
pub fn capture(
    device: &str,
    duration: Option<Duration>,
    count: Option<u64>,
    out: Option<Target>,
) -> anyhow::Result<Capture> {
    Capture::start(device, duration, count, Prepared::at(out)?)
}

/// Sends a device's MADs to a capture, a listing or both. A capture outlasts a listing that fails.
pub fn watch(
    device: &str,
    duration: Option<Duration>,
    count: Option<u64>,
    out: Option<Target>,
    listing: Option<Listing>,
) -> Outcome {
    let mut capture = capture(device, duration, count, out)?;
    let listed = listing.map_or(Ok(()), |listing| list(&mut capture, listing));
    if out.is_some() {
        capture.write_rest().context(device.to_owned())?;
    }
    let is_written = capture.finish();
    listed?;
    Ok(if is_written { ExitCode::SUCCESS } else { console::damaged() })
}

pub fn list_devices() -> Outcome {
    match kernel::devices() {
        none if none.is_empty() => console::note(kernel::NO_DEVICE),
        devices => console::print(devices)?,
    }
    Ok(ExitCode::SUCCESS)
}
