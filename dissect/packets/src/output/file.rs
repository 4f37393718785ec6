//! A file that takes its name only when it is finished, and that only its owner can read.

mod draft;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use draft::Draft;

const BUFFER_LEN: usize = 128 * 1024;

/// Where a command writes a file.
///
/// A regular file is written as a draft with mode 0600, since a capture holds the fabric's keys. The
/// draft takes the file's place at [`commit`](Self::commit), and is removed if it is dropped before that.
/// Standard output (`-`), devices and FIFOs are written in place. Errors name the path.
pub struct OutputFile {
    name: String,
    out: BufWriter<Box<dyn Write + Send>>,
    draft: Option<Draft>,
    len: u64,
    flushed_len: u64,
    has_failed: bool,
}

impl OutputFile {
    /// Prepares to write `path`, unless it is one of `inputs` by any name.
    ///
    /// The draft has no name, so even a process that is killed leaves nothing behind.
    pub fn create(path: &Path, inputs: &[PathBuf]) -> io::Result<Self> {
        Self::open(path, inputs, Draft::unnamed)
    }

    /// As [`create`](Self::create), for input that cannot be read again. The draft is named
    /// `PATH.partial-XXXXXX`, so a process that is killed leaves there all that it had flushed.
    pub fn create_live(path: &Path, inputs: &[PathBuf]) -> io::Result<Self> {
        Self::open(path, inputs, Draft::named)
    }

    /// Whether `path` is standard output, or the file to which that is redirected.
    pub fn is_standard_output(path: &Path) -> bool {
        let is_redirected = |file| Handle::stdout().is_ok_and(|stdout| stdout == file);
        is_standard(path) || regular_file(path, Handle::stdout).is_some_and(is_redirected)
    }

    /// Whether `path` is written without a draft. A write may then wait for a reader.
    pub fn is_in_place(path: &Path) -> bool {
        Self::is_standard_output(path) || (path.exists() && !path.is_file())
    }

    /// Whether [`commit`](Self::commit) would replace an older file.
    pub fn would_replace(&self) -> bool {
        self.draft.as_ref().is_some_and(|draft| draft.path.exists())
    }

    /// Makes the file appear.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        drop(self.out);
        self.draft.map_or(Ok(()), Draft::commit).map_err(|error| named(&self.name, error))
    }

    /// Keeps an unfinished file, but never in place of an older one: it then stays beside that, under
    /// the name that is returned. If a write has failed, the file ends at the last flush.
    pub fn salvage(mut self) -> io::Result<Option<PathBuf>> {
        let flushed = if self.has_failed { Ok(()) } else { self.flush() };
        drop(self.out.into_parts());
        match self.draft {
            Some(draft) if self.flushed_len > 0 => {
                draft.salvage(self.flushed_len).map_err(|error| named(&self.name, error))
            }
            _ => flushed.map(|()| None),
        }
    }

    fn open(
        path: &Path,
        inputs: &[PathBuf],
        start_draft: fn(PathBuf) -> io::Result<Draft>,
    ) -> io::Result<Self> {
        let name =
            if is_standard(path) { "standard output".into() } else { path.display().to_string() };
        let (out, draft) = refuse_inputs(path, inputs)
            .and_then(|()| destination(path, start_draft))
            .map_err(|error| named(&name, error))?;
        let out = BufWriter::with_capacity(BUFFER_LEN, out);
        Ok(Self { name, out, draft, len: 0, flushed_len: 0, has_failed: false })
    }

    fn failure(&mut self, error: io::Error) -> io::Error {
        self.has_failed |= error.kind() != io::ErrorKind::Interrupted;
        named(&self.name, error)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.out.write(bytes).map_err(|error| self.failure(error))?;
        self.len += len as u64;
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| self.failure(error))?;
        self.flushed_len = self.len;
        Ok(())
    }
}

fn refuse_inputs(path: &Path, inputs: &[PathBuf]) -> io::Result<()> {
    let existing = regular_file(path, Handle::stdout);
    if existing.is_some()
        && inputs.iter().any(|input| regular_file(input, Handle::stdin) == existing)
    {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "is also an input, and is left as it is",
        ));
    }
    Ok(())
}

fn destination(
    path: &Path,
    start_draft: fn(PathBuf) -> io::Result<Draft>,
) -> io::Result<(Box<dyn Write + Send>, Option<Draft>)> {
    if OutputFile::is_standard_output(path) {
        return Ok((Box::new(io::stdout()), None));
    }
    if path.try_exists()? {
        // A rename would also replace a file that may not be written.
        let file = File::options().write(true).open(path)?;
        if !path.is_file() {
            return Ok((Box::new(file), None));
        }
    }
    // Through a symbolic link, the file to replace is the one that it names.
    let draft = start_draft(fs::canonicalize(path).or_else(|_| std::path::absolute(path))?)?;
    Ok((Box::new(draft.file.try_clone()?), Some(draft)))
}

/// The identity of a regular file. Nothing else is opened, since opening a FIFO would wait.
fn regular_file(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    if is_standard(path) {
        standard()
            .ok()
            .filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
    } else {
        path.is_file().then(|| Handle::from_path(path).ok())?
    }
}

fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

fn named(name: &str, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{name}: {error}"))
}
