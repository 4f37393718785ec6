//! A MAD that is kept for a finding to show.

use mad_codec::layout::Given;
use mad_codec::{Guid, MAD_LEN, MadView};
use mad_dissect::Buffer;
use mad_dissect::logged::{Entry, Event};
use mad_dissect::track::Seen;

use super::Moment;

/// This holds the headers and the first block of any attribute.
const MAX_LEN: usize = 448;

/// Most requests end in zeros, which are dropped in pieces of this size.
const ZEROS: [u8; 32] = [0; 32];

#[derive(Debug, Clone)]
pub(crate) struct Kept {
    pub at: Moment,
    len: usize,
    before_zeros: Box<[u8]>,
    pub logged: Option<Box<Logged>>,
}

/// What a log says of it.
#[derive(Debug, Clone)]
pub(crate) struct Logged {
    mask: [u8; MAD_LEN],
    pub event: Event,
    pub line: u64,
    pub time: String,
    pub tries: u8,
    pub port_guid: Option<Guid>,
    pub node: String,
    /// As the listing has it.
    pub summary: String,
}

impl Logged {
    #[cold]
    fn of(entry: Entry, given: Given) -> Box<Self> {
        let Entry { event, line, tries, port_guid, time, node, .. } = entry;
        let summary = Buffer::string(|out| entry.summarise(out));
        let (mask, time, node) = (*given.mask().unwrap_or(&[0; MAD_LEN]), time.into(), node.into());
        Box::new(Self { mask, event, line, time, tries, port_guid, node, summary })
    }
}

impl Kept {
    #[inline]
    pub fn of(seen: &Seen) -> Self {
        let len = seen.mad.bytes().len().min(MAX_LEN);
        let mut bytes = &seen.mad.bytes()[..len];
        while let Some(rest) = bytes.strip_suffix(&ZEROS) {
            bytes = rest;
        }
        let logged = Entry::of(&seen.frame, seen.link).map(|it| Logged::of(it, seen.mad.given()));
        Self { at: Moment::of(&seen.frame), len, before_zeros: bytes.into(), logged }
    }

    /// Lends the MAD to `read`.
    pub fn read<T>(&self, read: impl FnOnce(&MadView) -> T) -> T {
        read(&self.view(&mut Vec::new()))
    }

    /// The MAD, with its bytes in `buffer`.
    pub fn view<'a>(&'a self, buffer: &'a mut Vec<u8>) -> MadView<'a> {
        self.before_zeros.as_ref().clone_into(buffer);
        buffer.resize(self.len, 0);
        let given = self.logged.as_ref().map_or(Given::ALL, |it| Given::only(&it.mask));
        MadView::lenient(buffer).with_given(given)
    }

    #[inline]
    pub fn event(&self) -> Option<Event> {
        self.logged.as_ref().map(|it| it.event)
    }
}
