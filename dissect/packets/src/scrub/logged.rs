//! What is kept of a log's entry: the kind of event and its numbers. Its words may name anything.

use mad_codec::{Guid, MAD_LEN};

use super::stand_ins::StandIns;
use crate::link::Link;
use crate::logged::Entry;
use crate::{Frame, Packet, mark, source};

pub(super) struct Trailer {
    entry: Entry<'static>,
    mask: [u8; MAD_LEN],
    time: String,
    code: String,
}

impl Trailer {
    pub fn of(frame: &Frame, link: &Link, stand_ins: &StandIns) -> Option<Self> {
        let Entry { event, line, tries, port_guid, time, code, .. } = Entry::of(frame, link)?;
        let port_guid = port_guid.map(|guid| Guid(stand_ins.guid(guid.0)));
        Some(Self {
            entry: Entry { event, line, tries, port_guid, ..Entry::default() },
            mask: *link.given(frame.data).mask()?,
            time: time.into(),
            code: code.into(),
        })
    }

    pub fn attach(&self, frame: &Frame, record: &mut Vec<u8>) {
        Entry { time: &self.time, code: &self.code, ..self.entry }
            .attach(&self.mask, frame, record);
    }

    /// Builds anew the frame of an event that has no MAD.
    pub fn event(&self, packet: &Packet) -> source::Packet {
        let (Frame { time, link_type, evidence, .. }, mut data) = (packet.frame, Vec::new());
        match packet.mark() {
            Some(mark) => mark.frame(time, &mut data),
            None => mark::logged_event(time, &mut data),
        };
        self.attach(&packet.frame, &mut data);
        source::Packet { time, link_type, data, evidence }
    }
}
