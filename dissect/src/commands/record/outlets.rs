//! Where recorded packets go. An outlet that fails is given up, and the program carries on.

use std::fs::{self, File, Permissions};
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;
use rustix::process::geteuid;
use tempfile::{NamedTempFile, TempPath};

use crate::commands::console::{self, Usage};
use crate::commands::listing::{Listing, Options};
use mad_dissect::source::capture::{Frame, LinkType, Recording};

const OWNER_ONLY: u32 = 0o600;

/// Outlets that have been checked and opened, with any earlier capture still as it was.
pub struct Prepared {
    file: Option<File>,
    /// None for standard output.
    path: Option<PathBuf>,
    is_new: bool,
    replacement: Option<Replacement>,
    listing: Option<Listing>,
}

impl Prepared {
    pub fn new(out: Option<&Path>, options: &Options) -> anyhow::Result<Self> {
        let path = out.filter(|&out| out != Path::new("-"));
        let lists = out.is_none() || options.asks_for_output();
        if lists && out != path {
            return Err(Usage::new("-w - leaves no room on standard output for a listing").into());
        }
        let listing = lists.then(|| Listing::new(options)).transpose()?;
        let is_new = path.is_some_and(|path| path.symlink_metadata().is_err());
        let mut file =
            out.map(|out| open(path).with_context(|| out.display().to_string())).transpose()?;
        if file.as_ref().is_some_and(File::is_terminal) {
            return Err(Usage::new(
                "a capture is not written to a terminal; leave out -w to see the traffic",
            )
            .into());
        }
        let mut replacement = None;
        if let Some((path, file)) = path.zip(file.as_mut())
            && !is_new
            && is_open_to_others(file)?
        {
            let (private, made) = Replacement::new(path).with_context(|| {
                format!("{}: others can read it, and it cannot be replaced", path.display())
            })?;
            (*file, replacement) = (private, Some(made));
        }
        Ok(Self { file, path: path.map(Path::to_owned), is_new, replacement, listing })
    }

    pub fn uses_standard_output(&self) -> bool {
        self.path.is_none() || self.listing.is_some()
    }

    /// Leaves no file behind for a program that never started.
    pub fn abandon(self) {
        _ = self.path.filter(|_| self.is_new).map(fs::remove_file);
    }

    pub fn start(self) -> Outlets {
        let name =
            self.path.as_ref().map_or("standard output".into(), |path| path.display().to_string());
        let is_named = self.path.is_some();
        let holds_data = |path| fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0);
        let unused = self.file.map(|file| Unused { file, is_named, replacement: self.replacement });
        let mut outlets =
            Outlets { name, unused, recording: None, listing: self.listing, frames: 0 };
        if !self.path.is_some_and(holds_data) {
            outlets.start_recording();
        }
        outlets.list(|listing| listing.start_capture(None));
        outlets
    }
}

/// The output before anything is written to it. Dropping it leaves an older file as it was.
struct Unused {
    file: File,
    /// False for standard output.
    is_named: bool,
    replacement: Option<Replacement>,
}

fn open(path: Option<&Path>) -> io::Result<File> {
    match path {
        Some(path) => {
            File::options().write(true).create(true).truncate(false).mode(OWNER_ONLY).open(path)
        }
        None => io::stdout().as_fd().try_clone_to_owned().map(File::from),
    }
}

fn is_open_to_others(file: &File) -> io::Result<bool> {
    let metadata = file.metadata()?;
    Ok(metadata.is_file() && (metadata.mode() & 0o077 != 0 || metadata.uid() != geteuid().as_raw()))
}

/// A new file for the name of one that others can read. A change of mode would shut out neither
/// its owner nor anyone who has it open.
struct Replacement {
    temporary: TempPath,
    target: PathBuf,
}

impl Replacement {
    fn new(path: &Path) -> io::Result<(File, Self)> {
        let target = path.canonicalize()?;
        let folder = target.parent().unwrap_or(&target);
        let (file, temporary) = NamedTempFile::with_prefix_in("maddump-", folder)?.into_parts();
        Ok((file, Self { temporary, target }))
    }

    /// The program is running by now, so a failure costs only the name.
    fn take_place(self) {
        if let Err(mut failure) = self.temporary.persist(&self.target) {
            failure.path.disable_cleanup(true);
            let (target, kept) = (self.target.display(), failure.path.display());
            console::note(format_args!("{target}: {}; writing to {kept} instead", failure.error));
        }
    }
}

pub struct Outlets {
    name: String,
    unused: Option<Unused>,
    recording: Option<Recording>,
    listing: Option<Listing>,
    frames: u64,
}

impl Outlets {
    /// Gives up any older file. Only the first call does anything.
    fn start_recording(&mut self) {
        let Some(Unused { file, is_named, replacement }) = self.unused.take() else { return };
        _ = replacement.map(Replacement::take_place);
        if file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            if let Err(error) = file.set_permissions(Permissions::from_mode(OWNER_ONLY)) {
                let name = &self.name;
                console::note(format_args!("{name}: others may be able to read its keys: {error}"));
            }
            if is_named {
                // If this fails, so does the first write.
                _ = file.set_len(0);
            }
        }
        self.recording = Some(Recording::new(file, LinkType::ERF));
    }

    pub fn push(&mut self, frame: &Frame) {
        self.start_recording();
        self.frames += 1;
        let frame = Frame { number: self.frames, ..*frame };
        if let Some(recording) = &mut self.recording {
            recording.write(&frame);
        }
        self.list(
            |listing| if listing.is_full() { Ok(()) } else { listing.push(&frame).map(drop) },
        );
    }

    pub fn flush(&mut self) {
        if let Some(recording) = &mut self.recording
            && let Err(error) = recording.flush()
        {
            let (name, kept) = (&self.name, recording.frames_written());
            report(
                anyhow::Error::new(error)
                    .context(format!("the recording stops after {kept} packets: {name}")),
            );
            self.recording = None;
        }
        self.list(Listing::flush);
    }

    /// Returns how many frames there were.
    pub fn finish(mut self) -> u64 {
        self.list(|listing| listing.end_capture("the recording"));
        _ = self.listing.map(|listing| listing.finish().map_err(report));
        if self.unused.is_some() {
            console::note(format_args!(
                "{}: no packet was recorded, so the older file was kept",
                self.name
            ));
        }
        self.frames
    }

    fn list(&mut self, step: impl FnOnce(&mut Listing) -> anyhow::Result<()>) {
        if let Some(Err(error)) = self.listing.as_mut().map(step) {
            report(error);
            self.listing = None;
        }
    }
}

/// A reader that has left needs no remark.
fn report(error: anyhow::Error) {
    if error
        .root_cause()
        .downcast_ref::<io::Error>()
        .is_none_or(|cause| cause.kind() != io::ErrorKind::BrokenPipe)
    {
        console::note(format_args!("{error:#}"));
    }
}
