//! Standard output, standard error and the exit status.

use crate::signals;
use clap::ColorChoice;
use mad_dissect::fields::text::printable;
use std::io::{self, Write};
use std::process::ExitCode;

const BAD_USAGE: u8 = 2;
const BAD_INPUT: u8 = 3;

/// What a command ends with. An error is exit status 3, or 2 if it is a [`Usage`].
pub type Outcome = anyhow::Result<ExitCode>;

/// A mistake on the command line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(String);

impl Usage {
    pub fn new(message: impl ToString) -> Self {
        Self(message.to_string())
    }
}

/// The `--color` option.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Color {
    /// When to use colour; auto is on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl Color {
    /// Whether standard output gets colour.
    pub fn is_on(self) -> bool {
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
        }
    }
}

/// Standard output, with errors that name it.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write_all(bytes).map_err(cannot_print).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().map_err(cannot_print)
    }
}

fn cannot_print(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
}

/// Writes a result to standard output.
pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    Stdout.write_all(text.as_ref()).and_then(|()| Stdout.flush())
}

/// Says something on standard error. If that fails, there is nowhere to say so.
pub fn note(message: impl std::fmt::Display) {
    let lines: Vec<_> = message.to_string().lines().map(printable).collect();
    _ = writeln!(io::stderr(), "maddump: {}", lines.join("\n"));
}

/// Whether a write failed because the reader of a pipe has left.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Reports how a command ended.
pub fn conclude(outcome: Outcome) -> ExitCode {
    let status = outcome.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        note(format_args!("{error:#}"));
        let is_usage = error.is::<Usage>()
            || error.is::<mad_dissect::filter::Error>()
            || error.is::<mad_dissect::fields::UnknownField>();
        ExitCode::from(if is_usage { BAD_USAGE } else { BAD_INPUT })
    });
    signals::obey();
    status
}

/// The exit status after damage that has already been reported.
pub fn damaged() -> ExitCode {
    ExitCode::from(BAD_INPUT)
}
