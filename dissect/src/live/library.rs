//! Keeps the preloaded library in a file whose name no other user can take over.
//!
//! A process may outlive the recorder, and its children then load whatever `LD_PRELOAD` names. A name
//! in `/proc` passes to the next owner of the PID, and anyone can create a name in `/tmp` once it has
//! been removed. So the file stays, and only this user and root can change the folders that lead to it.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hasher};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, bail, ensure};
use rustix::fs::{StatVfsMountFlags, statvfs};
use rustix::process::geteuid;
use tempfile::NamedTempFile;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libmaddump_preload.so"));

/// The loader splits `LD_PRELOAD` at the first two and expands names after the third. It has no escapes.
const SPECIAL_TO_THE_LOADER: [char; 3] = [' ', ':', '$'];

const WRITABLE_BY_OTHERS: u32 = 0o022;

/// Returns the library's path, in the first folder that is fit for it.
pub fn install() -> anyhow::Result<PathBuf> {
    let (home, variable) = (env::home_dir(), |name| env::var_os(name).map(PathBuf::from));
    let folders = [
        variable("XDG_CACHE_HOME").map(|cache| cache.join("maddump")),
        home.as_ref().map(|home| home.join(".cache/maddump")),
        // `~/.cache` often leads to a shared scratch disk.
        home.map(|home| home.join(".maddump")),
        variable("XDG_RUNTIME_DIR").map(|runtime| runtime.join("maddump")),
        // For root, to whom sudo may have left another user's variables.
        Some("/var/cache/maddump".into()),
    ];
    let mut refusals = String::new();
    for folder in folders.into_iter().flatten().filter(|folder| folder.is_absolute()) {
        match install_in(&folder) {
            Ok(path) => return Ok(path),
            Err(error) => refusals += &format!("\n  {}: {error:#}", folder.display()),
        }
    }
    bail!(
        "no folder is fit for the library that record preloads; \
         set XDG_CACHE_HOME to one whose path only you and root can change{refusals}"
    )
}

fn install_in(folder: &Path) -> anyhow::Result<PathBuf> {
    folder.parent().map(create_folder).transpose()?;
    let folder = create_folder(folder)?;
    // Each build has a name of its own, since a recording by another may be running.
    let mut hasher = DefaultHasher::new();
    hasher.write(LIBRARY);
    let path = folder.join(format!("preload-{:016x}.so", hasher.finish()));
    let is_intact =
        || check_writers(&path).is_ok() && fs::read(&path).is_ok_and(|is| is == LIBRARY);
    if !is_intact() {
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(LIBRARY)?;
        // Another host may just have put it in a shared home, and NFS would take it from under its users.
        if let Err(refused) = file.persist_noclobber(&path)
            && !is_intact()
        {
            refused.file.persist(&path)?;
        }
    }
    Ok(path)
}

/// Creates a folder if it is missing, but never in one that is unfit. Returns its path without links.
fn create_folder(folder: &Path) -> anyhow::Result<PathBuf> {
    if let Some(parent) = folder.parent().filter(|_| !folder.exists()) {
        check_folder(parent)?;
        match DirBuilder::new().mode(0o700).create(folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
            _ => {}
        }
    }
    check_folder(folder)
}

fn check_folder(folder: &Path) -> anyhow::Result<PathBuf> {
    let folder = folder.canonicalize()?;
    ensure!(
        !folder.to_string_lossy().contains(SPECIAL_TO_THE_LOADER),
        "LD_PRELOAD cannot hold a path with a space, a colon or a dollar sign"
    );
    // From the top, so that nobody can swap what has been checked.
    folder.ancestors().collect::<Vec<_>>().into_iter().rev().try_for_each(check_writers)?;
    let mount = statvfs(&folder).map_err(io::Error::from)?;
    ensure!(!mount.f_flag.contains(StatVfsMountFlags::NOEXEC), "it is mounted noexec");
    Ok(folder)
}

fn check_writers(path: &Path) -> anyhow::Result<()> {
    let name = path.display();
    let metadata = path.symlink_metadata().with_context(|| name.to_string())?;
    // In a user namespace, the host's root has another number.
    let trusted = [geteuid().as_raw(), 0, fs::metadata("/")?.uid()];
    ensure!(trusted.contains(&metadata.uid()), "{name} belongs to another user");
    ensure!(metadata.mode() & WRITABLE_BY_OTHERS == 0, "others can write to {name}");
    Ok(())
}
