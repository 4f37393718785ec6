//! Reads the folders and values of sysfs.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::Error;
use crate::sys::Fd;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self(self.0.join(name))
    }

    /// The names in it, in order. A folder that is not there has none.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let entries = match self.0.read_dir() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>),
        };
        let entries = entries.map_err(|source| Error::file(&self.0, source))?;
        let mut names: Vec<_> =
            entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        Ok(names)
    }

    pub fn text(&self, name: &str) -> Result<String, Error> {
        let (path, mut text) = (self.0.join(name), String::new());
        Fd::open_to_read(&path)
            .and_then(|file| (&file).read_to_string(&mut text))
            .map_err(|source| Error::file(&path, source))?;
        Ok(text.trim().into())
    }

    pub fn parsed<T>(&self, name: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, Error> {
        let text = self.text(name)?;
        parse(&text).ok_or_else(|| {
            let source = io::Error::new(io::ErrorKind::InvalidData, format!("it reads {text:?}"));
            Error::file(&self.0.join(name), source)
        })
    }

    /// A number such as `0x1f`, or the one that starts `4: ACTIVE`.
    pub fn number<T: TryFrom<u32>>(&self, name: &str) -> Result<T, Error> {
        self.parsed(name, |text| {
            let digits = text.split(':').next()?;
            let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |hex| (hex, 16));
            u32::from_str_radix(digits, radix).ok()?.try_into().ok()
        })
    }
}
