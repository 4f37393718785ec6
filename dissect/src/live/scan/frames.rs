//! Turns a scan's MADs into the frames that a recording of it would have.

use mad_codec::Lid;
use mad_dissect::link::build::{self, Envelope};
use mad_dissect::mark::{Mark, Timeout};
use mad_dissect::{Evidence, Frame, Timestamp, link};
use mad_umad::{Address, Traffic};

use crate::live::file::CaptureFile;

pub struct Framer<'a> {
    file: &'a mut CaptureFile,
    local: Lid,
    buffer: Vec<u8>,
    /// MADs that no packet has room for.
    dropped: u64,
}

impl<'a> Framer<'a> {
    pub fn new(file: &'a mut CaptureFile, local: Lid) -> Self {
        Self { file, local, buffer: Vec::new(), dropped: 0 }
    }

    pub fn add(&mut self, traffic: Traffic, peer: &Address, mad: &[u8]) {
        let (from, to) = match traffic {
            Traffic::Received => (peer.lid, self.local),
            Traffic::Sent | Traffic::TimedOut => (self.local, peer.lid),
        };
        let envelope = Envelope { sl: peer.sl, ..Envelope::for_mad(mad).between(from, to) };
        let frame = match (traffic, envelope.source) {
            (Traffic::TimedOut, link::Address::Lid(source)) => Timeout::new(source, mad)
                .map(|timeout| Mark::Timeout(timeout).frame(Timestamp::now(), &mut self.buffer)),
            _ => build::frame(&envelope, Timestamp::now(), mad, &mut self.buffer).ok(),
        };
        match frame {
            Some(frame) => self.file.write(&Frame { evidence: Evidence::RECORDED, ..frame }),
            None => self.dropped += 1,
        }
    }

    pub fn flush(&mut self) -> anyhow::Result<()> {
        self.file.flush();
        anyhow::ensure!(!self.file.is_given_up, "the scan was given up");
        Ok(())
    }

    pub fn end(mut self) -> anyhow::Result<()> {
        let end = Mark::End { dropped: self.dropped };
        self.file.write(&end.frame(Timestamp::now(), &mut self.buffer));
        self.flush()
    }
}
