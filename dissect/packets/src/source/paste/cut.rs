//! Finds where one packet of a dump ends and the next begins.
//!
//! No one sign is proof. Mail adds blank lines, a message can be longer than a packet, and a NodeInfo
//! looks like the start of an SMP. So a dump is cut only where two of three agree: the packet so far
//! has its full length, the text sets it apart, and what follows starts like a packet.

use mad_codec::link::{ICRC_LEN, VCRC_LEN};
use mad_codec::{Layout, MadHeader, MadView, Protocol};

use super::Start;
use super::dump::Seam;

/// The bytes of a dump that are not yet in a packet.
pub(super) struct Rest<'a> {
    pub bytes: &'a [u8],
    pub line: u64,
    /// How many bytes were before them.
    taken: usize,
    seams: &'a [Seam],
    is_double_spaced: bool,
}

impl<'a> Rest<'a> {
    pub fn new(bytes: &'a [u8], line: u64, seams: &'a [Seam]) -> Self {
        let is_double_spaced = seams.len() > 1 && seams.iter().all(|seam| seam.after_blank);
        Self { bytes, line, taken: 0, seams, is_double_spaced }
    }

    /// Takes the first packet, which starts as `start` says if that is known.
    pub fn take(
        &mut self,
        start: Option<Start>,
        starts_packet: impl Fn(&[u8]) -> bool,
    ) -> &'a [u8] {
        let len = self.first_len(start, starts_packet).unwrap_or(self.bytes.len());
        let packet;
        (packet, self.bytes) = self.bytes.split_at(len);
        self.taken += len;
        let passed;
        (passed, self.seams) =
            self.seams.split_at(self.seams.partition_point(|seam| seam.at <= self.taken));
        self.line = passed.last().map_or(self.line, |seam| seam.line);
        packet
    }

    fn first_len(
        &self,
        start: Option<Start>,
        starts_packet: impl Fn(&[u8]) -> bool,
    ) -> Option<usize> {
        let mut seams = self
            .seams
            .iter()
            .map(|seam| (seam.at - self.taken, seam.after_blank && !self.is_double_spaced));
        if let Some(Start::Attribute(lone)) = start {
            let least = lone.layout().map_or(1, |table| table.min_len.max(1));
            return seams.find(|&(at, after_blank)| after_blank && at >= least).map(|(at, _)| at);
        }
        let (mad, stated_len) =
            start.and_then(|start| start.mad_extent(self.bytes)).unwrap_or((0, None));
        let full = match stated_len {
            Some(len) => vec![mad + len + ICRC_LEN + VCRC_LEN, mad + len + ICRC_LEN],
            None if matches!(start, Some(Start::Mad | Start::Umad)) => {
                let version = MadView::lenient(self.bytes.get(mad..)?).base_version();
                vec![mad + MadHeader::max_mad_len(version)]
            }
            None => Vec::new(),
        };
        let smp_data = (self.bytes.get(mad..).map(MadView::lenient))
            .filter(|smp| smp.protocol() == Protocol::Subn)
            .map(|smp| mad + smp.data_offset());
        let follows = |at: usize| self.bytes.get(at..).is_some_and(&starts_packet);
        let back_to_back = full.iter().copied().find(|&at| follows(at));
        let set_apart = seams
            .enumerate()
            .take_while(|&(_, (at, _))| back_to_back.is_none_or(|end| at < end))
            .filter(|&(row, (at, after_blank))| after_blank || (row == 0 && Some(at) != smp_data))
            .map(|(_, (at, _))| at)
            .find(|&at| at >= mad + MadHeader::LEN && (full.contains(&at) || follows(at)));
        set_apart.or(back_to_back)
    }
}
