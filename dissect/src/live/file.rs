//! The capture that `-w` writes of live traffic. If it fails it is given up, with a note.

use std::fs::{self, File, Permissions};
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;
use rustix::process::geteuid;
use tempfile::{NamedTempFile, TempPath};

use super::rotation::Rotation;
use crate::console::{self, Usage};
use crate::watching::Target;
use mad_dissect::output::Recording;
use mad_dissect::{Frame, LinkType, Timestamp};

const OWNER_ONLY: u32 = 0o600;

/// The file, if one is asked for, checked and opened, with any earlier capture still as it was.
pub struct Prepared {
    file: Option<File>,
    /// None for standard output.
    path: Option<PathBuf>,
    is_new: bool,
    replacement: Option<Replacement>,
    rotation: Option<Rotation>,
}

impl Prepared {
    /// As [`new`](Self::new), or with limits the first of a series of new files.
    pub fn at(out: Option<Target>) -> anyhow::Result<Self> {
        let Some(Target { path, limits: Some(limits) }) = out else {
            return Self::new(out.map(|out| out.path));
        };
        let mut rotation = Rotation::new(path, limits);
        let path = rotation.next_path(Timestamp::now());
        let file = Some(create(&path).with_context(|| path.display().to_string())?);
        let (path, rotation) = (Some(path), Some(rotation));
        Ok(Self { file, path, is_new: true, replacement: None, rotation })
    }

    pub fn new(out: Option<&Path>) -> anyhow::Result<Self> {
        let path = out.filter(|&out| out != Path::new("-"));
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
        Ok(Self { file, path: path.map(Path::to_owned), is_new, replacement, rotation: None })
    }

    /// A file that has no name, and so no other reader.
    pub fn temporary(file: File) -> Self {
        let path = Some("a temporary file".into());
        Self { file: Some(file), path, is_new: false, replacement: None, rotation: None }
    }

    /// Leaves no file behind for a program that never started.
    pub fn abandon(&self) {
        _ = self.path.as_ref().filter(|_| self.is_new).map(fs::remove_file);
    }

    pub fn start(self) -> CaptureFile {
        let name =
            self.path.as_ref().map_or("standard output".into(), |path| path.display().to_string());
        let is_named = self.path.is_some();
        let holds_data = |path| fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0);
        let unused = self.file.map(|file| Unused { file, is_named, replacement: self.replacement });
        let mut file = CaptureFile {
            name,
            unused,
            recording: None,
            rotation: self.rotation,
            is_given_up: false,
            has_failed: false,
        };
        if !self.path.is_some_and(holds_data) {
            file.start_recording();
        }
        file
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

/// A name that someone else has prepared, as with a link, is refused.
fn create(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(OWNER_ONLY).open(path)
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

pub struct CaptureFile {
    name: String,
    unused: Option<Unused>,
    recording: Option<Recording>,
    rotation: Option<Rotation>,
    /// Whether it takes no more frames, and whether that is for another cause than a reader's leaving.
    pub is_given_up: bool,
    pub has_failed: bool,
}

impl CaptureFile {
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
        self.record_in(file);
    }

    /// The header is written at once, since an empty file is no capture.
    fn record_in(&mut self, file: File) {
        self.recording = Some(Recording::new(file, LinkType::ERF));
        self.flush();
    }

    pub fn write(&mut self, frame: &Frame) {
        self.start_recording();
        if let (Some(rotation), Some(recording)) = (&self.rotation, &self.recording)
            && rotation.is_due(frame, recording.file_len())
        {
            self.rotate(frame.time);
        }
        self.recording.iter_mut().for_each(|recording| recording.write(frame));
    }

    pub fn is_series(&self) -> bool {
        self.rotation.is_some()
    }

    /// Starts no new file before this time, so that a gap and its mark are in one.
    pub fn hold_until(&mut self, time: Timestamp) {
        self.rotation.iter_mut().for_each(|it| it.held_until = it.held_until.max(time));
    }

    fn rotate(&mut self, time: Timestamp) {
        self.flush();
        let Some(rotation) = self.rotation.as_mut().filter(|_| !self.is_given_up) else { return };
        let path = rotation.next_path(time);
        self.name = path.display().to_string();
        match create(&path) {
            Ok(file) => {
                rotation.prune();
                self.record_in(file);
            }
            Err(error) => self.give_up("", &error),
        }
    }

    pub fn flush(&mut self) {
        if let Some(recording) = &mut self.recording
            && let Err(error) = recording.flush()
        {
            let when = format!(" after {} packets", recording.frames_written());
            self.give_up(&when, &error);
        }
    }

    fn give_up(&mut self, when: &str, error: &io::Error) {
        // A reader that has left needs no remark.
        self.has_failed = error.kind() != io::ErrorKind::BrokenPipe;
        if self.has_failed {
            console::note(format_args!("the recording stops{when}: {}: {error}", self.name));
        }
        (self.recording, self.is_given_up) = (None, true);
    }

    pub fn finish(self) {
        if self.unused.is_some() {
            let name = self.name;
            console::note(format_args!(
                "{name}: no packet was recorded, so the older file was kept"
            ));
        }
    }
}
