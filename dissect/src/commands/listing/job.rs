//! What a listing does to each packet, on whichever thread has it.

use super::outlet::Outlet;
use crate::commands::SCHEMA;
use crate::commands::source::Batch;
use mad_dissect::fields::Packet;
use mad_dissect::filter::Filter;
use mad_dissect::link::{Content, Link};
use mad_dissect::output::Printer;
use mad_dissect::source::capture::Frame;
use mad_dissect::track::Tracked;

pub struct Job {
    /// Whether to list frames that are not MADs.
    pub all: bool,
    pub filter: Option<Filter>,
    pub printer: Printer,
    /// The capture's name, when several are listed together.
    pub file: Option<String>,
}

impl Job {
    /// Says whether the packet is selected, and if so appends it to `text`.
    #[inline]
    pub fn run(&self, frame: Frame, link: &Link, tracked: &Tracked, text: &mut String) -> bool {
        // A frame too damaged to tell may have been a MAD.
        if !(self.all || matches!(link.content, Content::Mad | Content::Damaged)) {
            return false;
        }
        let mut packet = Packet::new(SCHEMA.registry(), frame, link, tracked);
        packet.file = self.file.as_deref();
        let selected = self.filter.as_ref().is_none_or(|filter| filter.matches(&packet));
        if selected {
            self.printer.packet(&packet, text);
        }
        selected
    }
}

/// What a job made of a batch.
#[derive(Clone, Default)]
pub struct Selection {
    text: String,
    /// The index of each selected packet, and where its text ends.
    packets: Vec<(usize, usize)>,
}

impl Selection {
    pub fn make(&mut self, job: &Job, batch: &Batch) {
        self.text.clear();
        self.packets.clear();
        for (index, (frame, link, tracked)) in batch.packets().enumerate() {
            if job.run(frame, link, tracked, &mut self.text) {
                self.packets.push((index, self.text.len()));
            }
        }
    }

    /// Writes as many of the packets as `-c` allows.
    pub fn deliver(&self, batch: &Batch, outlet: &mut Outlet) -> anyhow::Result<()> {
        let allowed = &self.packets[..outlet.remaining.min(self.packets.len() as u64) as usize];
        // The capture comes first, since the listing may wait for its reader.
        outlet.save(allowed.iter().map(|&(index, _)| batch.frame(index)))?;
        outlet.print(&self.text[..allowed.last().map_or(0, |&(_, end)| end)])
    }
}
