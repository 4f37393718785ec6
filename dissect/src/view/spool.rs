//! Tracked packets in a temporary file, so that any of them can be described again at once.
//!
//! A record is a [`Header`] and then the frame's bytes. Memory holds an [`Entry`] for each.

use crate::SCHEMA;
use foldhash::HashMap;
use mad_dissect::fields::Packet;
use mad_dissect::link::{self, Link};
use mad_dissect::track::Names;
use mad_dissect::track::Tracked;
use mad_dissect::track::offers::Offer;
use mad_dissect::track::reassembly::{Reassembly, Routine};
use mad_dissect::track::transactions::Txn;
use mad_dissect::{Frame, LinkType, Timestamp};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::mem;
use std::ops::Range;

/// Reads are whole blocks, which serves a scan in either direction.
const BLOCK_LEN: u64 = 32 * 1024;

#[derive(Serialize, Deserialize)]
struct Header<'a> {
    time: i64,
    first_time: i64,
    previous_time: i64,
    link_type: u32,
    original_len: u32,
    evidence: mad_dissect::Evidence,
    txn: Option<Txn>,
    offer: Offer,
    #[serde(borrow)]
    reassembly: Option<Routine<'a>>,
    source: Option<&'a str>,
    destination: Option<&'a str>,
}

#[derive(Clone, Copy)]
struct Entry {
    frame_number: u64,
    /// Where the record ends in the file.
    end: u64,
}

/// What a [`Spool`] must know of the records that a [`Spooler`] has written.
#[derive(Default)]
pub struct Written {
    entries: Vec<Entry>,
    /// The RMPP steps that went wrong, by frame. They are rare, and have no stored form.
    findings: Vec<(u64, Reassembly)>,
}

/// The two ends of a new file. It has no name, so it goes when the program does.
pub fn create() -> io::Result<(Spooler, Spool)> {
    let named = tempfile::NamedTempFile::with_prefix("maddump-")?;
    let spool = Spool {
        file: named.reopen()?,
        entries: Vec::new(),
        findings: HashMap::default(),
        cached: 0..0,
        cache: Vec::new(),
    };
    Ok((Spooler { file: named.into_file(), len: 0, buffer: Vec::new() }, spool))
}

/// The writing end.
pub struct Spooler {
    file: File,
    len: u64,
    buffer: Vec<u8>,
}

impl Spooler {
    pub fn write<'a>(&mut self, packets: impl Iterator<Item = Packet<'a>>) -> io::Result<Written> {
        let mut written = Written::default();
        self.buffer.clear();
        for packet in packets {
            self.push(&packet, &mut written)?;
        }
        self.file.write_all(&self.buffer)?;
        self.len += self.buffer.len() as u64;
        Ok(written)
    }

    fn push(&mut self, packet: &Packet, written: &mut Written) -> io::Result<()> {
        let (frame, Tracked { first_time, previous_time, reassembly, txn, names, offer }) =
            (packet.frame, packet.tracked);
        let header = Header {
            time: frame.time.0,
            first_time: first_time.0,
            previous_time: previous_time.0,
            link_type: frame.link_type.0,
            original_len: frame.original_len,
            evidence: frame.evidence,
            txn: *txn,
            offer: *offer,
            reassembly: reassembly.as_ref().and_then(Reassembly::routine),
            source: names.source.as_deref(),
            destination: names.destination.as_deref(),
        };
        self.buffer =
            postcard::to_extend(&header, mem::take(&mut self.buffer)).map_err(io::Error::other)?;
        self.buffer.extend_from_slice(frame.data);
        if header.reassembly.is_none() {
            written.findings.extend(reassembly.clone().map(|findings| (frame.number, findings)));
        }
        let end = self.len + self.buffer.len() as u64;
        written.entries.push(Entry { frame_number: frame.number, end });
        Ok(())
    }
}

/// The reading end. A packet's position counts from 0, and leaves out the frames that are not listed.
pub struct Spool {
    file: File,
    entries: Vec<Entry>,
    findings: HashMap<u64, Reassembly>,
    /// The bytes of the file that `cache` holds.
    cached: Range<u64>,
    cache: Vec<u8>,
}

impl Spool {
    pub fn extend(&mut self, written: Written) {
        self.entries.extend(written.entries);
        self.findings.extend(written.findings);
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn frame_number(&self, position: usize) -> u64 {
        self.entries[position].frame_number
    }

    /// The position of this frame or else of the next, which may be [`len`](Self::len).
    pub fn position_from(&self, frame_number: u64) -> usize {
        self.entries.partition_point(|entry| entry.frame_number < frame_number)
    }

    pub fn with_packet<T>(
        &mut self,
        position: usize,
        visit: impl FnOnce(&Packet) -> T,
    ) -> io::Result<T> {
        let Entry { frame_number: number, end } = self.entries[position];
        let start = position.checked_sub(1).map_or(0, |before| self.entries[before].end);
        let record = self.load(start..end)?;
        let (header, data): (Header, _) =
            postcard::take_from_bytes(&self.cache[record]).map_err(io::Error::other)?;
        let frame = Frame {
            number,
            time: Timestamp(header.time),
            link_type: LinkType(header.link_type),
            original_len: header.original_len,
            evidence: header.evidence,
            data,
        };
        let tracked = Tracked {
            first_time: Timestamp(header.first_time),
            previous_time: Timestamp(header.previous_time),
            reassembly: (header.reassembly.map(Reassembly::from))
                .or_else(|| self.findings.get(&number).cloned()),
            txn: header.txn,
            offer: header.offer,
            names: Names {
                source: header.source.map(Into::into),
                destination: header.destination.map(Into::into),
            },
        };
        Ok(visit(&Packet::new(SCHEMA.registry(), frame, &link::parse(&frame), &tracked)))
    }

    /// Gets these bytes of the file into the cache, and says where they are in it.
    fn load(&mut self, bytes: Range<u64>) -> io::Result<Range<usize>> {
        if bytes.start < self.cached.start || bytes.end > self.cached.end {
            let file_len = self.entries.last().map_or(0, |last| last.end);
            let start = bytes.start - bytes.start % BLOCK_LEN;
            let end = bytes.end.next_multiple_of(BLOCK_LEN).min(file_len);
            self.cached = 0..0;
            self.cache.resize((end - start) as usize, 0);
            self.file.seek(SeekFrom::Start(start))?;
            self.file.read_exact(&mut self.cache)?;
            self.cached = start..end;
        }
        Ok((bytes.start - self.cached.start) as usize..(bytes.end - self.cached.start) as usize)
    }
}

/// A packet that outlives the spool's cache.
pub struct Kept {
    /// The frame without its bytes.
    frame: Frame<'static>,
    data: Vec<u8>,
    link: Link,
    tracked: Tracked,
}

impl Kept {
    pub fn new(packet: &Packet) -> Self {
        Self {
            frame: Frame { data: &[], ..packet.frame },
            data: packet.frame.data.into(),
            link: *packet.link,
            tracked: packet.tracked.clone(),
        }
    }

    pub fn packet(&self) -> Packet<'_> {
        Packet::new(
            SCHEMA.registry(),
            Frame { data: &self.data, ..self.frame },
            &self.link,
            &self.tracked,
        )
    }
}
