//! Joins segments into a message.

use super::SegmentError;
use super::packet::{Shape, stamp};
use crate::{MadView, RmppHeader, RmppType};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

/// What a segment added to an [`Assembly`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// It had not arrived before.
    New,
    /// It had, with the same data.
    Duplicate,
    /// It had, with other data. The earlier data stays.
    Conflict,
}

/// The segments of one message, in any order and any number of times.
///
/// It holds only the data that has arrived, whatever length is claimed. Which segments belong
/// together, and how much may be held, is for the caller to say.
///
/// ```
/// use mad_codec::rmpp::{self, Assembly};
/// use mad_codec::{Mad, MadView, Method, Protocol};
///
/// let mad = Mad::new(Protocol::SubnAdm, Method::GetTableResp, 0x35).with_data([7; 640])?;
/// let segments: Vec<_> = rmpp::segments(&mad.encode()?)?.collect();
///
/// let mut assembly = Assembly::default();
/// assembly.insert(&MadView::new(&segments[3])?)?;
/// assembly.insert(&MadView::new(&segments[0])?)?;
/// assert!(assembly.missing().eq([2..=3]));
///
/// assembly.insert(&MadView::new(&segments[2])?)?;
/// assembly.insert(&MadView::new(&segments[1])?)?;
/// assert_eq!(assembly.into_message(), Some(mad.encode()?));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Assembly {
    shape: Option<Shape>,
    /// The headers of segment 1, and the data up to the first gap.
    message: Vec<u8>,
    in_order: u32,
    beyond_gap: BTreeMap<u32, Vec<u8>>,
    data_len: usize,
    /// The PayloadLength of segment 1, which may be 0 for "not known".
    claimed: u32,
    last: Option<u32>,
    last_length_is_wrong: bool,
}

impl Assembly {
    /// Adds a segment.
    ///
    /// # Errors
    /// If it cannot be part of this message, which then stays as it was.
    pub fn insert(&mut self, segment: &MadView<'_>) -> Result<Arrival, SegmentError> {
        let header = segment
            .rmpp()
            .filter(|header| header.r#type == RmppType::Data && header.segment_number != 0)
            .ok_or(SegmentError::NotData)?;
        let (number, shape, bytes) = (header.segment_number, Shape::of(segment), segment.bytes());
        if self.shape.is_some_and(|own| own != shape) {
            return Err(SegmentError::OtherClass);
        }
        // Like Linux, take a last segment with an impossible length for a full one.
        let stated = RmppHeader::PAYLOAD_OFFSET.saturating_add(header.payload_length as usize);
        let is_possible = (shape.headers..=shape.packet).contains(&stated);
        let end = if header.last && is_possible { stated } else { shape.packet };
        if !(end..=shape.packet).contains(&bytes.len()) {
            return Err(SegmentError::WrongSize);
        }
        let data = &bytes[shape.headers..end];
        if let Some(earlier) = self.data_of(number) {
            let is_same = earlier == data && header.last == (self.last == Some(number));
            return Ok(if is_same { Arrival::Duplicate } else { Arrival::Conflict });
        }
        if self.last.is_some_and(|last| number > last) || (header.last && number < self.highest()) {
            return Err(SegmentError::PastLast);
        }

        self.shape = Some(shape);
        self.data_len += data.len();
        if header.last {
            (self.last, self.last_length_is_wrong) = (Some(number), !is_possible);
        }
        if number == 1 {
            self.claimed = header.payload_length;
            self.message.extend(&bytes[..shape.headers]);
        }
        self.place(number, data);
        Ok(Arrival::New)
    }

    /// How many segments have arrived before the first that is missing.
    pub fn in_order(&self) -> u32 {
        self.in_order
    }

    /// How many different segments have arrived.
    pub fn received(&self) -> u32 {
        self.in_order + self.beyond_gap.len() as u32
    }

    /// How many segments the message has, going by the last or else by the first's claim.
    pub fn expected(&self) -> Option<u32> {
        let claimed = self.shape?.segments_claimed(self.claimed);
        self.last.or((claimed > self.highest()).then_some(claimed))
    }

    /// The segments that are known to be missing. Without [`expected`](Self::expected), any number
    /// may follow them.
    pub fn missing(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        let present = self.beyond_gap.keys().copied();
        let gap_ends = present.clone().map(|next| next - 1).chain(self.expected());
        let gaps = core::iter::once(self.in_order).chain(present).zip(gap_ends);
        gaps.filter(|(before, end)| before < end).map(|(before, end)| before + 1..=end)
    }

    /// Bytes of data that have arrived, without headers.
    pub fn data_len(&self) -> usize {
        self.data_len
    }

    /// Bytes of data that the first segment claims the message has, if it says.
    pub fn claimed_len(&self) -> Option<usize> {
        let shape = self.shape.filter(|_| self.claimed != 0)?;
        let headers = shape.payload_length(shape.segments_claimed(self.claimed) as usize, 0)?;
        Some(self.claimed.saturating_sub(headers) as usize)
    }

    /// Whether the PayloadLength of the first or the last segment is wrong for what has arrived.
    pub fn has_wrong_length(&self) -> bool {
        let Some(shape) = self.shape.filter(|_| self.claimed != 0) else {
            return self.last_length_is_wrong;
        };
        let claimed = shape.segments_claimed(self.claimed);
        let total = shape.payload_length(self.in_order as usize, self.data_len);
        self.last_length_is_wrong
            || self.last.map_or(self.highest() >= claimed, |last| last != claimed)
            || (self.is_complete() && total != Some(self.claimed))
    }

    /// Whether every segment has arrived.
    pub fn is_complete(&self) -> bool {
        self.last == Some(self.in_order)
    }

    /// The message, if it is complete. Its RMPP header is that of a lone segment with all the data.
    pub fn message(&self) -> Option<&[u8]> {
        self.is_complete().then_some(&self.message)
    }

    /// The [`message`](Self::message), without a copy.
    pub fn into_message(self) -> Option<Vec<u8>> {
        self.is_complete().then_some(self.message)
    }

    fn highest(&self) -> u32 {
        self.beyond_gap.last_key_value().map_or(self.in_order, |(&number, _)| number)
    }

    fn data_of(&self, number: u32) -> Option<&[u8]> {
        if number > self.in_order {
            return self.beyond_gap.get(&number).map(Vec::as_slice);
        }
        let shape = self.shape?;
        let mut segments = self.message[shape.headers..].chunks(shape.room());
        Some(segments.nth(number as usize - 1).unwrap_or_default())
    }

    fn place(&mut self, number: u32, data: &[u8]) {
        if number - 1 != self.in_order {
            self.beyond_gap.insert(number, data.into());
            return;
        }
        self.message.extend(data);
        self.in_order = number;
        while let Some(next) = self.beyond_gap.remove(&(self.in_order + 1)) {
            self.message.extend(next);
            self.in_order += 1;
        }
        if self.is_complete() {
            let payload = self.message.len() - RmppHeader::PAYLOAD_OFFSET;
            let whole = RmppHeader {
                r#type: RmppType::Data,
                first: true,
                last: true,
                segment_number: 1,
                payload_length: payload.try_into().unwrap_or(u32::MAX),
                ..RmppHeader::default()
            };
            stamp(&mut self.message, whole);
        }
    }
}
