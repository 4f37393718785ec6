//! A capture that is valid all the while that it grows.

use std::fs::File;
use std::io::{self, Seek, Write};

use crate::link::erf;
use crate::{Evidence, Frame, LinkType, MAX_FRAME_LEN};

/// The magic number of a pcap file with times in nanoseconds, and version 2.4 as one word.
const MAGIC: u32 = 0xa1b2_3c4d;
const VERSION: u32 = 4 << 16 | 2;

/// Frames are written once this many bytes of them are waiting.
const BATCH_LEN: usize = 64 * 1024;

/// Writes classic pcap, as ibdump does, and only ever whole records. That format has no place
/// for a frame's evidence, so a recorded frame gains an ERF extension header.
///
/// When a write fails, the file is cut back to its last whole record.
pub struct Recording {
    file: File,
    batch: Vec<u8>,
    /// Where each record in the batch ends.
    ends: Vec<usize>,
    /// The file header is among them.
    records_written: u64,
    bytes_written: u64,
    failure: Option<io::Error>,
}

impl Recording {
    /// Starts a capture of frames that all have `link_type`.
    pub fn new(file: File, link_type: LinkType) -> Self {
        let header = [MAGIC, VERSION, 0, 0, MAX_FRAME_LEN as u32, link_type.0];
        let batch = header.map(u32::to_le_bytes).concat();
        Self {
            file,
            ends: vec![batch.len()],
            batch,
            records_written: 0,
            bytes_written: 0,
            failure: None,
        }
    }

    /// Adds a frame, which may wait for [`flush`](Self::flush).
    pub fn write(&mut self, frame: &Frame) {
        let is_recorded = frame.link_type == LinkType::ERF && frame.evidence == Evidence::RECORDED;
        let recorded = is_recorded.then(|| erf::as_recorded(frame.data)).flatten();
        let (headers, rest) = match &recorded {
            Some((headers, rest)) => (&headers[..], *rest),
            None => (&[][..], frame.data),
        };
        let (time, len) = (frame.time.to_duration(), (headers.len() + rest.len()) as u32);
        let original_len = frame.original_len.saturating_add(len - frame.data.len() as u32);
        let header = [time.as_secs() as u32, time.subsec_nanos(), len, original_len];
        self.batch.extend(header.map(u32::to_le_bytes).as_flattened());
        self.batch.extend_from_slice(headers);
        self.batch.extend_from_slice(rest);
        self.ends.push(self.batch.len());
        if self.batch.len() >= BATCH_LEN {
            self.write_batch();
        }
    }

    /// Writes the frames that are waiting. After an error, here or in an earlier write, the file is complete.
    pub fn flush(&mut self) -> io::Result<()> {
        self.write_batch();
        self.failure.take().map_or(Ok(()), Err)
    }

    fn write_batch(&mut self) {
        let mut written = 0;
        while written < self.batch.len() && self.failure.is_none() {
            match self.file.write(&self.batch[written..]) {
                Ok(0) => self.failure = Some(io::ErrorKind::WriteZero.into()),
                Ok(len) => written += len,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.failure = Some(error),
            }
        }
        let whole = &self.ends[..self.ends.partition_point(|&end| end <= written)];
        self.records_written += whole.len() as u64;
        self.bytes_written += *whole.last().unwrap_or(&0) as u64;
        let partial = (written - whole.last().unwrap_or(&0)) as u64;
        if partial > 0 {
            // A pipe cannot be cut back, but then its reader has gone.
            _ = self
                .file
                .stream_position()
                .and_then(|end| self.file.set_len(end.saturating_sub(partial)));
        }
        self.batch.clear();
        self.ends.clear();
    }

    /// How long the file is, once it is flushed.
    pub fn file_len(&self) -> u64 {
        self.bytes_written + self.batch.len() as u64
    }

    /// How many frames are in the file.
    pub fn frames_written(&self) -> u64 {
        self.records_written.saturating_sub(1)
    }
}
