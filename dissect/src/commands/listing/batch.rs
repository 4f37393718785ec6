//! Packets that are filtered and rendered together.

use crate::capture::Frame;
use crate::describe::Packet;
use crate::filter::Filter;
use crate::link::Link;
use crate::render::Printer;
use crate::track::Tracked;
use std::ops::Range;
use std::sync::Arc;

/// A batch this heavy stays in the processor's cache, and its tree takes about a megabyte.
const FULL_WEIGHT: usize = 128 * 1024;

/// What is done to each packet.
pub struct Job {
    pub filter: Option<Filter>,
    pub printer: Printer,
}

#[derive(Default)]
pub struct Batch {
    pub file: Option<Arc<str>>,
    entries: Vec<Entry>,
    /// The bytes of all the frames.
    data: Vec<u8>,
    /// The bytes that the batch holds or keeps alive.
    weight: usize,
    text: String,
}

struct Entry {
    /// The frame without its bytes.
    frame: Frame<'static>,
    data: Range<usize>,
    link: Link,
    tracked: Tracked,
    selected: bool,
}

impl Entry {
    fn frame<'a>(&self, data: &'a [u8]) -> Frame<'a> {
        Frame { data: &data[self.data.clone()], ..self.frame }
    }
}

impl Batch {
    #[inline]
    pub fn push(&mut self, frame: &Frame, link: Link, tracked: Tracked) {
        let message = tracked.reassembly.as_ref().and_then(|reassembly| reassembly.message());
        self.weight += size_of::<Entry>() + frame.data.len() + message.map_or(0, <[u8]>::len);
        let start = self.data.len();
        self.data.extend_from_slice(frame.data);
        let frame = Frame { data: &[], ..*frame };
        self.entries.push(Entry {
            frame,
            data: start..self.data.len(),
            link,
            tracked,
            selected: false,
        });
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_full(&self) -> bool {
        self.weight >= FULL_WEIGHT
    }

    pub fn run(&mut self, job: &Job) {
        for entry in &mut self.entries {
            let mut packet = Packet::new(entry.frame(&self.data), &entry.link, &entry.tracked);
            packet.file = self.file.as_deref();
            entry.selected = job.filter.as_ref().is_none_or(|filter| filter.matches(&packet));
            if entry.selected {
                job.printer.packet(&packet, &mut self.text);
            }
        }
    }

    /// What [`run`](Self::run) rendered.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The frames that [`run`](Self::run) selected.
    pub fn selected(&self) -> impl Iterator<Item = Frame<'_>> {
        self.entries.iter().filter(|entry| entry.selected).map(|entry| entry.frame(&self.data))
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.data.clear();
        self.text.clear();
        self.weight = 0;
    }
}
