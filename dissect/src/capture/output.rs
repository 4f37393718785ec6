//! A destination that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

const BUFFER_LEN: usize = 128 * 1024;

/// Where a command writes a file.
///
/// A regular file is written under another name and takes its own at [`commit`](Self::commit); dropped
/// before that, it leaves nothing behind. Standard output (`-`), devices and FIFOs are written in place.
/// Errors name the path.
pub struct Output {
    name: String,
    out: BufWriter<Box<dyn Write + Send>>,
    rename: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Prepares to write `path`, unless it is one of `inputs` by any name.
    pub fn create(path: &Path, inputs: &[PathBuf]) -> io::Result<Self> {
        let name =
            if is_standard(path) { "standard output".into() } else { path.display().to_string() };
        match open(path, inputs) {
            Ok((out, rename)) => {
                Ok(Self { name, out: BufWriter::with_capacity(BUFFER_LEN, out), rename })
            }
            Err(error) => Err(named(&name, error)),
        }
    }

    /// Makes the file appear.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        let Some((temporary, path)) = self.rename else { return Ok(()) };
        drop(self.out);
        temporary.persist(path).map_err(|failure| named(&self.name, failure.error))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| named(&self.name, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| named(&self.name, error))
    }
}

type Opened = (Box<dyn Write + Send>, Option<(TempPath, PathBuf)>);

fn open(path: &Path, inputs: &[PathBuf]) -> io::Result<Opened> {
    let existing = regular_file(path, Handle::stdout);
    if existing.is_some()
        && inputs.iter().any(|input| regular_file(input, Handle::stdin) == existing)
    {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "is also an input, and is left as it is",
        ));
    }
    // `/dev/stdout` leads to a regular file when the shell has redirected it.
    if is_standard(path) || existing.is_some() && existing == Handle::stdout().ok() {
        return Ok((Box::new(io::stdout()), None));
    }
    let metadata = fs::metadata(path).ok();
    if let Some(metadata) = &metadata {
        // A rename would also replace a file that may not be written.
        let file = File::options().write(true).open(path)?;
        if !metadata.is_file() {
            return Ok((Box::new(file), None));
        }
    }
    // Through a symbolic link, the file to replace is the one that it names.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let directory = path.parent().unwrap_or(&path);
    let (file, temporary) = tempfile::Builder::new()
        .prefix(".maddump-")
        .make_in(directory, |name| File::create_new(name))?
        .into_parts();
    if let Some(metadata) = metadata {
        file.set_permissions(metadata.permissions())?;
    }
    Ok((Box::new(file), Some((temporary, path))))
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
