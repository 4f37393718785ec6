//! Text that is small enough to be read whole, such as a list of names.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Cause, Error, Input};

/// Several times the topology of the largest subnet.
const MAX_TEXT_MIB: u64 = 128;

/// Enough to get past what a person may have pasted before a tool's output.
const PREVIEW_LEN: u64 = 64 * 1024;

impl Input {
    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.label.name
    }

    /// All of it, from UTF-8 or whatever a byte order mark names, with LF at the end of each line.
    pub fn into_text(self) -> Result<String, Error> {
        let name = self.label.name.clone();
        let limit = MAX_TEXT_MIB << 20;
        let mut limited = self.take(limit + 1);
        let is_too_long = limited.get_ref().label.progress().total > Some(limit);
        let text = if is_too_long { Ok(String::new()) } else { decoded(&mut limited) };
        if is_too_long || limited.limit() == 0 {
            let text = format!("is over the limit of {MAX_TEXT_MIB} MiB");
            return Err(Error::new(&name, Cause::Malformed(text)));
        }
        text.map_err(|error| Error::new(&name, error))
    }

    /// Its start as text, and itself with that start still to be read.
    pub fn preview(self) -> Result<(String, Self), Error> {
        let mut text = String::new();
        let input = self.through(|mut input| {
            let mut start = Vec::new();

            input.by_ref().take(PREVIEW_LEN).read_to_end(&mut start)?;
            text = decoded(&start[..])?;
            Ok(Cursor::new(start).chain(input))
        })?;
        Ok((text, input))
    }
}

fn decoded(bytes: impl Read) -> io::Result<String> {
    let mut text = Vec::new();
    DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes).read_to_end(&mut text)?;
    Ok(String::from_utf8_lossy(&text).replace("\r\n", "\n").replace('\r', "\n"))
}
