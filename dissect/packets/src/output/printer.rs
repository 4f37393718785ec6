//! Prints the selected packets in a text format.

use std::io::{self, Write};
use std::mem;
use std::sync::Arc;

use super::{Batch, Output, Renderer};
use crate::Packet;

/// A way to write packets as text. Many threads use it at once.
pub trait Format: Send + Sync + 'static {
    /// What comes before the first packet.
    fn heading(&self) -> String {
        String::new()
    }

    /// Whether it is for people, who will not take a timeout for one more MAD.
    fn can_show_timeouts(&self) -> bool {
        false
    }

    /// Appends a packet, with the end of its last line.
    fn push(&self, packet: &Packet, out: &mut String);
}

/// Writes the selected packets in a [`Format`], and flushes after each batch.
pub struct Printer<W> {
    format: Arc<dyn Format>,
    /// Empty once it has been written.
    heading: String,
    shows_timeouts: bool,
    out: W,
}

impl<W: Write> Printer<W> {
    /// Nothing is written before the first packet.
    pub fn new(format: impl Format, out: W) -> Self {
        Self { heading: format.heading(), format: Arc::new(format), shows_timeouts: false, out }
    }

    /// Also prints a recording's timeouts, which are no MADs, if the format can show them.
    pub fn show_timeouts(&mut self) {
        self.shows_timeouts = self.format.can_show_timeouts();
    }

    /// Writes the heading if no packet has brought it out, and returns the destination.
    pub fn finish(mut self) -> io::Result<W> {
        self.write("")?;
        Ok(self.out)
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(mem::take(&mut self.heading).as_bytes())?;
        self.out.write_all(text.as_bytes())?;
        self.out.flush()
    }
}

impl<W: Write + Send> Output for Printer<W> {
    fn renderer(&self) -> Option<Renderer> {
        let (format, shows_timeouts) = (Arc::clone(&self.format), self.shows_timeouts);
        Some(Box::new(move |batch, text| {
            let print = |packet: Packet| format.push(&packet, text);
            match shows_timeouts {
                true => batch.selected_and_timeouts().for_each(print),
                false => batch.selected().for_each(print),
            }
        }))
    }

    fn take(&mut self, _: &Batch, text: &str) -> io::Result<()> {
        if text.is_empty() { Ok(()) } else { self.write(text) }
    }
}
