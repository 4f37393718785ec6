//! The file that `-w` names, and what becomes of it however the run ends.
//!
//! | The run | The packets so far |
//! |---|---|
//! | Is complete | Are the file |
//! | Fails | Are the file if there is no older one, and are kept beside it if there is |
//! | Gets a signal, with a live input | Are the file |
//! | Gets a signal, with regular files | Are dropped, since the files can be read again |
//!
//! Only a complete run writes a file with no packets.

use crate::{console, signals};
use anyhow::Context;
use mad_dissect::output::{Batch, Kept, Needs, OutputFile, Writer};
use mad_dissect::{Frame, Output, link};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// An output's errors name its path.
const CANNOT_WRITE: &str = "cannot write the capture";

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Format {
    /// Whole frames, as pcapng
    Capture,
    /// The bytes of each MAD, one after another
    Raw,
    /// A line of hex for each MAD
    Hex,
}

/// What is done with the packets of a run that is not complete.
#[derive(Clone, Copy, PartialEq)]
pub enum Unfinished {
    /// They take the place of an older file.
    Replace,
    /// They are kept, and so is an older file.
    KeepBoth,
    Discard,
}

/// A file that is being written. Dropped before it has ended, it leaves nothing behind.
pub struct Saving {
    /// Shared with the thread that waits for a signal. Whichever ends the file takes it out.
    file: Arc<Mutex<Option<OpenFile>>>,
    is_live: bool,
    at_signal: Unfinished,
    kept: Kept,
}

impl Saving {
    /// Starts the file. `at_signal` holds if any of the inputs is live.
    pub fn start(
        path: &Path,
        inputs: &[PathBuf],
        format: Format,
        at_signal: Unfinished,
    ) -> anyhow::Result<Self> {
        let is_live = inputs.iter().any(|input| is_live(input));
        let (grace, at_signal) = match is_live {
            true => (signals::GRACE, at_signal),
            false => (Duration::ZERO, Unfinished::Discard),
        };
        let file = Arc::new(Mutex::new(None));
        // A write in place may hold the lock for ever, and leaves nothing to put in order.
        let watched = (!OutputFile::is_in_place(path)).then(|| Arc::clone(&file));
        let mut slot = lock(&file);
        signals::catch(grace, move || {
            let Some(watched) = watched else { return };
            let mut slot = lock(&watched);
            if let Some(Err(error)) = slot.take().map(|file| file.cut_short(at_signal)) {
                console::note(format_args!("{CANNOT_WRITE}: {error}"));
            }
            // With the lock still held, so that no other thread finds the file gone.
            signals::obey();
        })
        .context("cannot catch signals")?;
        let create = if is_live { OutputFile::create_live } else { OutputFile::create };
        *slot = Some(OpenFile::new(create(path, inputs).context(CANNOT_WRITE)?, path, format));
        drop(slot);
        if format == Format::Capture && OutputFile::is_standard_output(path) {
            // The file is the shell's, and may not be ours to change.
            _ = make_standard_output_private();
        }
        Ok(Self { file, is_live, at_signal, kept: Kept::default() })
    }

    /// Whether an input is a pipe or the like, whose packets cannot be read again.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    pub fn would_replace(&self) -> bool {
        lock(&self.file).as_ref().is_some_and(|file| file.output().would_replace())
    }

    /// Adds frames. Those of a live input are flushed, and are kept even if the disk then fills.
    pub fn write<'a>(&self, mut frames: impl Iterator<Item = Frame<'a>>) -> io::Result<()> {
        let mut slot = lock(&self.file);
        let Some(file) = slot.as_mut() else { return Ok(()) };
        let written = frames
            .try_for_each(|frame| file.write(&frame))
            .and_then(|()| if self.is_live { file.flush() } else { Ok(()) });
        if let Some(file) = slot.take_if(|_| written.is_err() && self.is_live) {
            // The first error is the one to report.
            _ = file.cut_short(Unfinished::KeepBoth);
        }
        written.map_err(|error| io::Error::new(error.kind(), format!("{CANNOT_WRITE}: {error}")))
    }

    /// Ends a run that has read all of its input.
    pub fn finish(self) -> anyhow::Result<()> {
        self.end(OpenFile::finish)
    }

    /// Ends a run that has failed.
    pub fn cut_short(self, packets: Unfinished) -> anyhow::Result<()> {
        self.end(|file| file.cut_short(packets))
    }

    fn end(self, end: impl FnOnce(OpenFile) -> io::Result<()>) -> anyhow::Result<()> {
        let mut slot = lock(&self.file);
        let Some(file) = slot.take() else { return Ok(()) };
        // The source may have died of the same signal, so the way that its data ended means nothing.
        let ended = if signals::is_caught() { file.cut_short(self.at_signal) } else { end(file) };
        ended.context(CANNOT_WRITE)
    }
}

impl Output for Saving {
    fn needs(&self) -> Needs {
        Needs::FRAMES
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        let frames: Vec<_> = self.kept.frames(batch).collect();
        self.write(frames.into_iter())
    }
}

impl Drop for Saving {
    fn drop(&mut self) {
        *lock(&self.file) = None;
    }
}

fn lock(file: &Mutex<Option<OpenFile>>) -> MutexGuard<'_, Option<OpenFile>> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}

/// After `-w - > FILE`, the file has the capture's keys and the shell's mode.
fn make_standard_output_private() -> io::Result<()> {
    #[cfg(unix)]
    {
        let stdout = same_file::Handle::stdout()?;
        if stdout.as_file().metadata()?.is_file() {
            stdout
                .as_file()
                .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
    }
    Ok(())
}

fn is_live(input: &Path) -> bool {
    let metadata = match input == Path::new("-") {
        true => same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata()),
        false => input.metadata(),
    };
    metadata.is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

struct OpenFile {
    sink: Sink,
    path: PathBuf,
    has_packets: bool,
}

enum Sink {
    Capture(Box<Writer<OutputFile>>),
    Raw(OutputFile),
    Hex(OutputFile),
}

impl OpenFile {
    fn new(output: OutputFile, path: &Path, format: Format) -> Self {
        let sink = match format {
            Format::Capture => Sink::Capture(Box::new(Writer::new(output))),
            Format::Raw => Sink::Raw(output),
            Format::Hex => Sink::Hex(output),
        };
        Self { sink, path: path.into(), has_packets: false }
    }

    fn output(&self) -> &OutputFile {
        match &self.sink {
            Sink::Capture(writer) => writer.get_ref(),
            Sink::Raw(output) | Sink::Hex(output) => output,
        }
    }

    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        self.has_packets = true;
        let mad = || link::parse(frame).mad(frame.data).unwrap_or_default();
        match &mut self.sink {
            Sink::Capture(writer) => writer.write(frame),
            Sink::Raw(output) => output.write_all(mad()),
            Sink::Hex(output) => writeln!(output, "{}", faster_hex::hex_string(mad())),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Capture(writer) => writer.flush(),
            Sink::Raw(output) | Sink::Hex(output) => output.flush(),
        }
    }

    fn finish(self) -> io::Result<()> {
        match self.sink {
            Sink::Capture(writer) => writer.finish()?.commit(),
            Sink::Raw(output) | Sink::Hex(output) => output.commit(),
        }
    }

    fn cut_short(self, packets: Unfinished) -> io::Result<()> {
        let output = match self.sink {
            Sink::Capture(writer) => writer.into_inner(),
            Sink::Raw(output) | Sink::Hex(output) => output,
        };
        match packets {
            Unfinished::Replace if self.has_packets => output.commit()?,
            Unfinished::KeepBoth => {
                if let Some(other) = output.salvage()? {
                    let (path, other) = (self.path.display(), other.display());
                    console::note(format_args!(
                        "{path} is left as it was; the packets so far are in {other}"
                    ));
                }
            }
            _ => {}
        }
        Ok(())
    }
}
