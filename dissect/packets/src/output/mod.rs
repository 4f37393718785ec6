//! Where packets go: text in any format, a capture, or anything else that implements [`Output`].
//!
//! A text format is one file that implements [`Format`], and a [`Printer`] makes an output of it.
//! A format does not walk a field table for each packet. It makes a plan of the table once, with
//! the labels written out and the numbers located, and runs that.

mod batch;
mod capture;
pub mod check;
pub mod columns;
pub mod fields;
mod file;
pub mod hex;
pub mod json;
mod kept;
pub mod line;
mod printer;
mod recording;
mod scrubbed;
mod text;
pub mod tree;

pub use batch::Batch;
pub use capture::Writer;
pub use file::OutputFile;
pub use kept::Kept;
pub use printer::{Format, Printer};
pub use recording::Recording;
pub use scrubbed::Scrubbed;
pub use text::Text;

use crate::Buffer;
use anstyle::{AnsiColor, Style};
use std::fmt::Write;
use std::io;

/// Takes the packets of a [`Pipeline`](crate::Pipeline).
///
/// Each output is a stage of its own: while it takes one batch, the next output can take the batch
/// before on another thread.
pub trait Output: Send {
    /// What must be worked out before a batch gets here.
    fn needs(&self) -> Needs {
        Needs::PACKETS
    }

    /// The part of the work that does not depend on order, and so can run on all threads at once.
    fn renderer(&self) -> Option<Renderer> {
        None
    }

    /// Takes the next piece of the renderer's text. An error ends the run.
    fn take_text(&mut self, _text: &[u8]) -> io::Result<()> {
        Ok(())
    }

    /// Takes the next batch, after all of its text. An error ends the run.
    fn take(&mut self, _batch: &Batch) -> io::Result<()> {
        Ok(())
    }
}

/// Appends the text of a batch.
pub type Renderer = Box<dyn Fn(&Batch, &mut Buffer) + Send + Sync>;

/// What an [`Output`] needs besides frames and their link headers.
#[derive(Debug, Clone, Copy)]
pub struct Needs {
    /// Whether it reads [`Packet::tracked`](crate::Packet::tracked), as most fields do.
    pub tracking: bool,
    /// The MADs whose ICRCs it verifies in [`Output::take`]. All threads compute those ahead of time.
    pub icrcs: Icrcs,
}

/// A choice of MADs. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Icrcs {
    /// No MAD.
    None,
    /// The responses.
    Responses,
    /// Every MAD.
    All,
}

impl Needs {
    /// Nothing more.
    pub const FRAMES: Self = Self { tracking: false, icrcs: Icrcs::None };
    /// Times, transactions and reassembled messages.
    pub const PACKETS: Self = Self { tracking: true, ..Self::FRAMES };
}

/// How anything that went wrong is shown.
pub const FAILURE: Style = AnsiColor::Red.on_default().bold();
/// How a warning is shown.
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
/// How a heading is shown.
pub const HEADING: Style = Style::new().bold();

/// `text`, in `style` if there is one.
pub fn in_style(style: Option<Style>, text: &str) -> String {
    Buffer::string(|out| styled(out, style, |out| out.push_str(text)))
}

/// Lets `write` append text, in `style` if there is one.
#[inline(always)]
pub(crate) fn styled(out: &mut Buffer, style: Option<Style>, write: impl FnOnce(&mut Buffer)) {
    let Some(style) = style else { return write(out) };
    _ = write!(out, "{style}");
    write(out);
    _ = write!(out, "{style:#}");
}
