//! Reads an input once ahead of its listing, for `-2`.

use crate::{SCHEMA, input};
use mad_dissect::pipeline::Outcomes;
use mad_dissect::source::{self, Block, Error, Input, Progress};
use mad_dissect::{Pipeline, Source};
use mad_fabric::FirstPass;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

/// Makes the first pass. Returns what that found, and the input from its start again.
///
/// It says nothing of any damage, which the second pass will meet too.
pub fn first(path: &Path) -> Result<(Outcomes, Box<dyn Source>), Error> {
    let (mut source, copy) = open(path)?;
    let name = source.name().to_owned();
    let failed = |error: io::Error| Error::new(&name, error);
    let mut pass = FirstPass::default();
    let summary = Pipeline::new(&SCHEMA).run(&mut *source, &mut [&mut pass]).map_err(failed)?;
    let frames = summary.frames();
    let (source, failure) = match copy {
        None => (input::open(path)?, None),
        Some(mut copy) => {
            copy.rewind().map_err(failed)?;
            // The copy just ends where the pipe, or the writing of the copy, failed.
            let failure = summary.damage.filter(|it| matches!(it.cause(), source::Cause::Io(_)));
            (source::read(&SCHEMA, &name, copy)?, failure)
        }
    };
    Ok((pass.finish().map_err(failed)?, Box::new(Again { source, frames, failure })))
}

/// What cannot be opened twice, such as a pipe, is copied to a temporary file as it is read.
fn open(path: &Path) -> Result<(Box<dyn Source>, Option<File>), Error> {
    if path != Path::new("-") && path.is_file() {
        return Ok((input::open(path)?, None));
    }
    let mut kept = None;
    let copied = Input::open(path)?.through(|input| {
        let copy = tempfile::tempfile().map_err(cannot_copy)?;
        kept = Some(copy.try_clone()?);
        Ok(Copied { input, copy })
    })?;
    Ok((source::identify(&SCHEMA, copied.decompressed()?)?, kept))
}

fn cannot_copy(error: io::Error) -> io::Error {
    io::Error::other(format!("-2 cannot copy it to a temporary file: {error}"))
}

struct Copied {
    input: Input,
    copy: File,
}

impl Read for Copied {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        self.copy.write_all(&buffer[..len]).map_err(cannot_copy)?;
        Ok(len)
    }
}

/// Ends where the first pass did. A file that has grown since may hold answers that it did not see.
struct Again {
    source: Box<dyn Source>,
    frames: u64,
    failure: Option<Error>,
}

impl Source for Again {
    fn name(&self) -> &str {
        self.source.name()
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, Error> {
        let mut read = self.source.read(block);
        if block.frames().next_back().is_some_and(|frame| frame.number > self.frames) {
            block.retain(|frame| frame.number <= self.frames);
            read = Ok(false);
        }
        self.failure.take_if(|_| !matches!(read, Ok(true))).map_or(read, Err)
    }

    fn progress(&self) -> Progress {
        self.source.progress()
    }
}
