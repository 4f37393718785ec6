//! Prints the selected packets in a text format.

use std::io::{self, Write};
use std::mem;
use std::sync::Arc;

use super::{Batch, Output, Renderer};
use crate::{Packet, Timestamp};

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

    /// Whether it reads [`Packet::previous_shown`]. One thread at a time then uses it.
    fn reads_previous_shown(&self) -> bool {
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
    /// The time of the latest packet, if the format reads that.
    previous_shown: Option<Timestamp>,
    out: W,
}

impl<W: Write> Printer<W> {
    /// Nothing is written before the first packet.
    pub fn new(format: impl Format, out: W) -> Self {
        let (heading, format) = (format.heading(), Arc::new(format));
        Self { heading, format, shows_timeouts: false, previous_shown: None, out }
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
        if self.format.reads_previous_shown() {
            return None;
        }
        let (format, shows_timeouts) = (Arc::clone(&self.format), self.shows_timeouts);
        Some(Box::new(move |batch, text| {
            for_each_shown(batch, shows_timeouts, |packet| format.push(&packet, text));
        }))
    }

    fn take(&mut self, batch: &Batch, text: &str) -> io::Result<()> {
        let mut in_order = String::new();
        if self.format.reads_previous_shown() {
            for_each_shown(batch, self.shows_timeouts, |mut packet| {
                let time = packet.frame.observed_time();
                packet.previous_shown = self.previous_shown.or(time);
                self.previous_shown = time.or(self.previous_shown);
                self.format.push(&packet, &mut in_order);
            });
        }
        let text = if in_order.is_empty() { text } else { &in_order };
        if text.is_empty() { Ok(()) } else { self.write(text) }
    }
}

#[inline]
fn for_each_shown(batch: &Batch, shows_timeouts: bool, visit: impl FnMut(Packet)) {
    match shows_timeouts {
        true => batch.selected_and_timeouts().for_each(visit),
        false => batch.selected().for_each(visit),
    }
}
