//! A file that is being written in the directory of the one that it will become.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

/// With four bytes to a character, a draft's name still fits in 255.
const MAX_STEM_CHARS: usize = 56;

pub struct Draft {
    pub file: File,
    /// The absolute path of the finished file.
    pub path: PathBuf,
    name: Option<TempPath>,
}

impl Draft {
    pub fn unnamed(path: PathBuf) -> io::Result<Self> {
        let file = tempfile::tempfile_in(directory(&path))?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))
            // FAT has no modes, and refuses them.
            .or_else(|error| match error.kind() {
                io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported => Ok(()),
                _ => Err(error),
            })?;
        Ok(Self { file, path, name: None })
    }

    pub fn named(path: PathBuf) -> io::Result<Self> {
        let (file, name) = beside(&path, create_private)?.into_parts();
        Ok(Self { file, path, name: Some(name) })
    }

    pub fn commit(self) -> io::Result<()> {
        let (draft, path) = self.into_named()?;
        if path.exists() {
            // NFS reports a full disk only now, and a crash must not take both files.
            draft.as_file().sync_data()?;
        }
        draft.into_temp_path().persist(path).map_err(|mut failure| {
            failure.path.disable_cleanup(true);
            let message = format!("{}; it is written as {}", failure.error, failure.path.display());
            io::Error::new(failure.error.kind(), message)
        })
    }

    /// Keeps the first `len` bytes. Returns their name, if the file's own is taken.
    pub fn salvage(self, len: u64) -> io::Result<Option<PathBuf>> {
        self.file.set_len(len)?;
        let (draft, path) = self.into_named()?;
        match draft.into_temp_path().persist_noclobber(path) {
            Ok(()) => Ok(None),
            Err(failure) => Ok(Some(failure.path.keep()?)),
        }
    }

    fn into_named(self) -> io::Result<(NamedTempFile, PathBuf)> {
        let Self { mut file, path, name } = self;
        #[cfg(target_os = "linux")]
        let name = name.or_else(|| link(&file, &path).ok());
        if let Some(name) = name {
            return Ok((NamedTempFile::from_parts(file, name), path));
        }
        // Not every file system can give a name to a file that has none. NFS cannot.
        let mut copy = beside(&path, create_private)?;
        file.rewind()?;
        io::copy(&mut file, copy.as_file_mut())?;
        Ok((copy, path))
    }
}

/// Names a file that was opened with `O_TMPFILE`, as open(2) describes.
#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<TempPath> {
    use rustix::fs::{AtFlags, CWD, linkat};
    use std::os::fd::AsRawFd;

    let open = format!("/proc/self/fd/{}", file.as_raw_fd());
    beside(path, |name| Ok(linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW)?))
        .map(NamedTempFile::into_temp_path)
}

/// Has `make` create a file with a free name that starts like `path`.
fn beside<F>(
    path: &Path,
    make: impl FnMut(&Path) -> io::Result<F>,
) -> io::Result<NamedTempFile<F>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem: String = name.chars().take(MAX_STEM_CHARS).collect();
    tempfile::Builder::new().prefix(&format!("{stem}.partial-")).make_in(directory(path), make)
}

fn create_private(name: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(name)
}

fn directory(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_draft_that_cannot_be_linked_is_copied() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        // This is what tempfile makes where there is no `O_TMPFILE`.
        let mut file = NamedTempFile::new_in(&folder).unwrap().into_file();
        file.write_all(b"new").unwrap();
        Draft { file, path: path.clone(), name: None }.commit().unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"new");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
    }
}
