//! Prints the selected packets in a text format.

use std::io::{self, Write};
use std::mem;
use std::sync::Arc;

use super::{Batch, Needs, Output, Renderer};
use crate::buffer::Streamer;
use crate::{Buffer, Packet, Timestamp};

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

    /// Whether it reads what only [tracking](crate::track) gives.
    fn reads_tracked(&self) -> bool {
        true
    }

    /// Appends a packet, with the end of its last line.
    fn push(&self, packet: &Packet, out: &mut Buffer);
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
        self.write(&[])?;
        Ok(self.out)
    }

    fn write(&mut self, text: &[u8]) -> io::Result<()> {
        self.out.write_all(mem::take(&mut self.heading).as_bytes())?;
        self.out.write_all(text)?;
        self.out.flush()
    }
}

impl<W: Write + Send> Output for Printer<W> {
    fn needs(&self) -> Needs {
        if self.format.reads_tracked() { Needs::PACKETS } else { Needs::FRAMES }
    }

    fn renderer(&self) -> Option<Renderer> {
        if self.format.reads_previous_shown() {
            return None;
        }
        let (format, shows_timeouts) = (Arc::clone(&self.format), self.shows_timeouts);
        Some(Box::new(move |batch, text| {
            batch.for_each_shown(shows_timeouts, |packet| {
                format.push(packet, text);
                text.pass_on();
            });
        }))
    }

    fn take_text(&mut self, text: &[u8]) -> io::Result<()> {
        if text.is_empty() { Ok(()) } else { self.write(text) }
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        if !self.format.reads_previous_shown() {
            return Ok(());
        }
        let (format, shows_timeouts) = (Arc::clone(&self.format), self.shows_timeouts);
        let (mut previous, mut streamer, mut written) =
            (self.previous_shown, Streamer::default(), Ok(()));
        let take = &mut |piece: &[u8]| {
            if written.is_ok() {
                written = self.write(piece);
            }
        };
        streamer.stream(take, |text| {
            batch.for_each_shown(shows_timeouts, |packet| {
                let time = packet.frame.observed_time();
                (packet.previous_shown, previous) = (previous.or(time), time.or(previous));
                format.push(packet, text);
                text.pass_on();
            });
        });
        self.previous_shown = previous;
        written.and_then(|()| self.take_text(streamer.rest()))
    }
}
