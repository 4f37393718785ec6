//! The files that a command reads as one capture.

use std::path::{Path, PathBuf};

use mad_dissect::Source;
use mad_dissect::source::{Error, Merge, Origins};

use crate::console::Usage;
use crate::{SCHEMA, input};

pub enum Files {
    One(Box<dyn Source>),
    Several(Box<Merge<'static>>),
}

impl Files {
    /// One of several that cannot be opened counts as damage, so that the others are still read.
    pub fn open(paths: &[PathBuf]) -> Result<Self, Error> {
        Ok(match paths {
            [only] => Self::One(input::open(only)?),
            several => Self::Several(Box::new(Merge::open(&SCHEMA, several))),
        })
    }

    pub fn source(&mut self) -> &mut dyn Source {
        match self {
            Self::One(source) => &mut **source,
            Self::Several(merge) => &mut **merge,
        }
    }

    pub fn origins(&self) -> Origins {
        match self {
            Self::One(_) => Origins::default(),
            Self::Several(merge) => merge.origins(),
        }
    }

    /// The damage in files that had ended before reading was stopped at this frame.
    pub fn damage_before(&mut self, frame: u64) -> Option<Error> {
        if let Self::Several(merge) = self { merge.take_damage(frame) } else { None }
    }

    /// The name of the one file that a person means, who may leave out its folders.
    pub fn find(&self, wanted: &str) -> Result<String, Usage> {
        let names = match self {
            Self::One(source) => vec![source.name().into()],
            Self::Several(merge) => merge.origins().files().to_vec(),
        };
        let exact = names.iter().find(|&name| name == wanted);
        let ending = Vec::from_iter(names.iter().filter(|name| Path::new(name).ends_with(wanted)));
        match (exact, &ending[..]) {
            (Some(name), _) | (None, &[name]) => Ok(name.clone()),
            (None, []) => Err(Usage::new(format_args!("--at: `{wanted}` is none of the files"))),
            _ => Err(Usage::new(format_args!("--at: `{wanted}` can mean several of the files"))),
        }
    }
}
