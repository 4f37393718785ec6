//! Splits a message into segments.

use super::SplitError;
use super::packet::{Shape, header_of, stamp};
use crate::{Layout, MAD_LEN, MadView, Protocol, RmppHeader, RmppType, VendorHeader};
use alloc::vec::Vec;
use core::iter::FusedIterator;
use core::ops::Range;

/// The segments of `message`, as Linux sends them.
///
/// The message is one that [`Mad`](crate::Mad) built, or one as a program writes it to the kernel
/// or reads it from there. Of its RMPP header only the response time is kept. A message in one
/// padded packet has as much data as its PayloadLength says.
///
/// ```
/// use mad_codec::{Mad, MadView, Method, Protocol, rmpp};
///
/// let mad = Mad::new(Protocol::SubnAdm, Method::GetTableResp, 0x11).with_data([7; 336])?;
/// let lengths: Vec<u32> = rmpp::segments(&mad.encode()?)?
///     .map(|segment| MadView::lenient(&segment).rmpp().unwrap().payload_length)
///     .collect();
/// assert_eq!(lengths, [376, 156]);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
///
/// # Errors
/// If `message` is not a message of a class that has RMPP.
pub fn segments(message: &[u8]) -> Result<Segments<'_>, SplitError> {
    let plan = Plan::of(message)?;
    Ok(Segments { message, plan, numbers: 1..plan.count + 1 })
}

/// The iterator that [`segments`] returns. Each item is one packet's MAD.
#[derive(Clone)]
pub struct Segments<'a> {
    message: &'a [u8],
    plan: Plan,
    numbers: Range<u32>,
}

impl Iterator for Segments<'_> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<Vec<u8>> {
        self.numbers.nth(n).map(|number| self.plan.segment(self.message, number))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }
}

impl ExactSizeIterator for Segments<'_> {}
impl FusedIterator for Segments<'_> {}

/// How one message divides.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    pub shape: Shape,
    pub count: u32,
    data_len: usize,
    payload_length: u32,
}

impl Plan {
    pub fn of(message: &[u8]) -> Result<Self, SplitError> {
        let mad = MadView::new(message).map_err(SplitError::Short)?;
        if !mad.headers().any(|header| header.table().name == RmppHeader::TABLE.name) {
            return Err(SplitError::NoRmpp);
        }
        mad.check_headers().map_err(SplitError::Short)?;
        if mad.is_rmpp_control() {
            return Err(SplitError::Control);
        }
        let header = header_of(message);
        let shape = joined_as_vendor_class(&mad, &header).unwrap_or(Shape::of(&mad));
        let stated = RmppHeader::PAYLOAD_OFFSET.saturating_add(header.payload_length as usize);
        let is_padded = header.active
            && header.last
            && message.len() <= shape.packet
            && (shape.headers..message.len()).contains(&stated);
        let data_len = if is_padded { stated } else { message.len() } - shape.headers;
        let count = shape.segments_for(data_len);
        let payload_length = shape.payload_length(count, data_len).ok_or(SplitError::TooLong)?;
        Ok(Self { shape, count: count as u32, data_len, payload_length })
    }

    /// Segment `number`, from 1 to `count`.
    pub fn segment(&self, message: &[u8], number: u32) -> Vec<u8> {
        let Shape { headers, packet } = self.shape;
        let start = (number as usize - 1) * self.shape.room();
        let len = self.shape.room().min(self.data_len - start);
        let mut segment = Vec::with_capacity(packet);
        segment.extend(&message[..headers]);
        segment.extend(&message[headers + start..][..len]);

        let (first, last) = (number == 1, number == self.count);
        let payload_length = match (first, last) {
            (true, _) => self.payload_length,
            (false, true) => (segment.len() - RmppHeader::PAYLOAD_OFFSET) as u32,
            (false, false) => 0,
        };
        let (r#type, segment_number) = (RmppType::Data, number);
        stamp(
            &mut segment,
            RmppHeader {
                r#type,
                first,
                last,
                segment_number,
                payload_length,
                ..Default::default()
            },
        );
        // Omni-Path sends a lone segment at its own size.
        if packet == MAD_LEN || self.count > 1 {
            segment.resize(packet, 0);
        }
        segment
    }
}

/// Linux takes Omni-Path's PA for a vendor class, and so leaves the end of each segment's SA header
/// in the data that it joins. The first segment's PayloadLength shows when that has happened.
fn joined_as_vendor_class(mad: &MadView<'_>, header: &RmppHeader) -> Option<Shape> {
    let shape = Shape { headers: RmppHeader::PAYLOAD_OFFSET + VendorHeader::LEN, ..Shape::of(mad) };
    let data_len = mad.bytes().len().checked_sub(shape.headers)?;
    let payload_length = shape.payload_length(shape.segments_for(data_len), data_len)?;
    let is_joined = mad.protocol() == Protocol::OpaPerfAdm && header.first && !header.last;
    (is_joined && header.payload_length == payload_length).then_some(shape)
}
