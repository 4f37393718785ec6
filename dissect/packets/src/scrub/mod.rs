//! Rewrites frames so that they are safe to share. `docs/scrub.md` says what changes.
//!
//! Each frame is rebuilt in zeros, and only what is understood is copied in. So anything that this
//! code does not know is erased.

mod fields;
mod logged;
mod mad;
mod network;
mod packet;
mod permutation;
mod segments;
mod stand_ins;
mod tunnel;

use std::io;

use mad_codec::Registry;

use crate::link::{self, Content};
use crate::track::Seen;
use crate::track::connections::Connections;
use crate::{Frame, source};
use mad::Sets;
use segments::Segments;
use stand_ins::StandIns;

/// The most bytes of frames that wait for the rest of an RMPP message.
const MAX_WAITING: usize = 128 << 20;

/// What a [`Scrubber`] has done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Totals {
    /// Frames with a MAD, which were scrubbed.
    pub scrubbed: u64,
    /// Frames with no MAD, which were left out.
    pub left_out: u64,
    /// RMPP segments that lost all their data, since the segments before them were missing.
    pub emptied: u64,
}

/// Scrubs one capture. It must see every frame, in order.
///
/// It keeps the fields of the attributes in its registry, and erases the data of all others.
pub struct Scrubber {
    registry: &'static Registry,
    stand_ins: StandIns,
    sets: Sets,
    connections: Connections,
    segments: Segments,
    totals: Totals,
}

impl Scrubber {
    /// A scrubber whose stand-ins come from a random secret, which is never written anywhere.
    pub fn new(registry: &'static Registry) -> io::Result<Self> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(io::Error::other)?;
        Ok(Self::with_secret(registry, secret))
    }

    /// A scrubber whose stand-ins can be repeated, and reversed, by whoever knows `secret`.
    pub fn with_secret(registry: &'static Registry, secret: [u8; 16]) -> Self {
        Self {
            registry,
            stand_ins: StandIns::new(secret),
            sets: Sets::default(),
            connections: Connections::default(),
            segments: Segments::new(registry, MAX_WAITING),
            totals: Totals::default(),
        }
    }

    /// The same, with another limit on the bytes that wait for the rest of an RMPP message.
    #[must_use]
    pub fn waiting_at_most(self, bytes: usize) -> Self {
        Self { segments: Segments::new(self.registry, bytes), ..self }
    }

    /// Takes the next frame, and gives `write` those that are ready, in their order.
    pub fn push(
        &mut self,
        frame: &Frame,
        write: impl FnMut(&Frame) -> io::Result<()>,
    ) -> io::Result<()> {
        let link = link::parse(frame);
        if link.content != Content::Mad {
            self.totals.left_out += 1;
            return Ok(());
        }
        self.totals.scrubbed += 1;
        let mut packet =
            packet::Packet::new(self.registry, frame, &link, &mut self.sets, &self.stand_ins);
        if let Some(seen) = Seen::new(self.registry, frame, &link)
            && let Some(connection) = self.connections.follow(&seen)
        {
            let out = packet.mad_mut(0..seen.mad.bytes().len());
            mad::keep_nvme(&seen.mad, connection.is_nvme, out);
        }
        self.segments.push(frame, &link, packet, &self.stand_ins);
        self.write_ready(write)
    }

    /// A log's event that has no MAD, without its words. None if the frame is something else.
    pub(crate) fn event(&self, packet: &crate::Packet) -> Option<source::Packet> {
        let trailer = logged::Trailer::of(&packet.frame, packet.link, &self.stand_ins)?;
        packet.mad.is_none().then(|| trailer.event(packet))
    }

    /// Ends the capture, and gives `write` the frames that still wait.
    pub fn finish(mut self, write: impl FnMut(&Frame) -> io::Result<()>) -> io::Result<Totals> {
        self.segments.stop_waiting();
        self.write_ready(write)?;
        Ok(Totals { emptied: self.segments.emptied, ..self.totals })
    }

    fn write_ready(&mut self, mut write: impl FnMut(&Frame) -> io::Result<()>) -> io::Result<()> {
        while let Some(mut packet) = self.segments.next_ready(&self.stand_ins) {
            write(&packet.seal())?;
        }
        Ok(())
    }
}
