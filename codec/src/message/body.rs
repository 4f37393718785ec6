//! Where the data of a MAD lies, and what it holds.

use super::MadView;
use crate::header::*;
use crate::ib::common::ClassPortInfo;
use crate::layout::{Given, Item, Table, View, is_zero};
use crate::{Attribute, DecodeError, Definition};
use core::ops::Range;

/// What follows the headers of a MAD.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Body<'a> {
    /// Nothing that has a meaning, as in an ACK or a Get of all zeros.
    Empty,
    /// An attribute, or a list of records or blocks.
    Attribute(Item<'a>),
    /// These bytes of the MAD, which have no known layout.
    Opaque(Range<usize>),
    /// These bytes of the MAD, which are part of a longer RMPP message.
    Segment(Range<usize>),
}

impl<'a> MadView<'a> {
    /// Whether this is one of several segments of an RMPP message.
    #[inline]
    pub fn is_segment(&self) -> bool {
        self.is_segment_with_len(self.bytes().len())
    }

    #[inline]
    pub(super) fn is_segment_with_len(&self, len: usize) -> bool {
        self.rmpp().is_some_and(|rmpp| rmpp.r#type == RmppType::Data && !(rmpp.first && rmpp.last))
            && !self.is_oversized(len)
    }

    /// The byte at which this class's data starts, whether or not the MAD is that long.
    #[inline]
    pub fn data_offset(&self) -> usize {
        self.framing().data_start
    }

    /// Where the data lies. RMPP's last segment has as much as its PayloadLength says.
    #[inline]
    pub fn data_range(&self) -> Range<usize> {
        self.data_range_with_len(self.bytes().len())
    }

    #[inline]
    pub(super) fn data_range_with_len(&self, len: usize) -> Range<usize> {
        let end = match self.rmpp() {
            Some(_) if self.is_rmpp_control() => 0,
            Some(rmpp)
                if rmpp.r#type == RmppType::Data
                    && rmpp.last
                    && (rmpp.first || !self.is_oversized(len)) =>
            {
                RmppHeader::PAYLOAD_OFFSET.saturating_add(rmpp.payload_length as usize)
            }
            _ => self.framing().data_limit.unwrap_or(usize::MAX),
        };
        let start = self.data_offset().min(len);
        start..end.clamp(start, len)
    }

    /// The bytes in [`data_range`](Self::data_range).
    #[inline]
    pub fn data(&self) -> &'a [u8] {
        &self.bytes()[self.data_range()]
    }

    /// The layout that the attribute has in this direction, if it is known. A redirect holds another.
    #[inline]
    pub fn layout(&self) -> Option<&'static Table> {
        self.layout_of(self.definition()?)
    }

    #[inline]
    fn layout_of(&self, attribute: &Definition) -> Option<&'static Table> {
        attribute.variant_layout(self.attr_mod()).or(if self.is_response() {
            attribute.response_layout()
        } else {
            attribute.request_layout()
        })
    }

    /// The attribute's layout laid over the data, whatever the data holds: a struct, or a list of
    /// records or blocks. A segment has none.
    #[inline(never)]
    pub fn placed_attribute(&self) -> Option<Item<'a>> {
        self.place_in_data()
    }

    /// Within [`body`](Self::body), this shares its tests and makes the item in place.
    #[inline(always)]
    fn place_in_data(&self) -> Option<Item<'a>> {
        if self.is_segment() || self.is_rmpp_control() || self.bytes().len() < self.data_offset() {
            return None;
        }
        let data = self.data_range();
        self.given().has_any_of(data.clone()).then_some(())?;
        self.place(&self.bytes()[..data.end], data.start, self.given())
    }

    /// Lays the attribute that the headers call for over `bytes`, from `start` on.
    #[inline(always)]
    pub(super) fn place<'d>(
        &self,
        bytes: &'d [u8],
        start: usize,
        given: Given<'d>,
    ) -> Option<Item<'d>> {
        // A redirect carries a ClassPortInfo, whatever was asked for.
        let definition = if self.is_response() && self.status().is_redirect() {
            self.registry().attribute(self.protocol(), ClassPortInfo::ID)?
        } else {
            self.definition()?
        };
        let first = View::at(self.layout_of(definition)?, bytes, start)
            .within(self.scope())
            .with_given(given);
        if !(definition.is_record() && self.is_table()) {
            return Some(definition.place(first));
        }
        self.place_table(first)
    }

    #[inline(never)]
    fn place_table<'d>(&self, first: View<'d>) -> Option<Item<'d>> {
        let stride = match self.class_header()?.get(SaHeader::ATTR_OFFSET)? {
            0 => None,
            words => Some(8 * usize::from(words)),
        };
        // Without RMPP nothing says where a table ends, so its padding is not taken for records.
        let used = if self.rmpp().is_some() {
            first.room().len()
        } else {
            first.room().iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)
        };
        Some(Item::attributes(
            first,
            used.div_ceil(stride.unwrap_or(first.table().len.next_multiple_of(8))),
            stride,
        ))
    }

    /// What follows the headers.
    #[inline(never)]
    pub fn body(&self) -> Body<'a> {
        let data = self.data_range();
        if self.is_segment() && self.bytes().len() >= self.data_offset() {
            return Body::Segment(data);
        }
        let failed = self.is_response() && !self.status().is_success();
        if failed && self.is_table() && !self.status().is_redirect() {
            return Body::Empty;
        }
        let is_bare_query = matches!(self.method(), Method::Get | Method::GetTable)
            && self.component_mask().unwrap_or(0) == 0;
        if (is_bare_query || failed) && is_zero(self.data()) {
            return Body::Empty;
        }
        match self.place_in_data() {
            Some(attribute) => Body::Attribute(attribute),
            None if data.is_empty() || (self.rmpp().is_none() && is_zero(self.data())) => {
                Body::Empty
            }
            None if !self.given().has_bytes(data.clone()) => Body::Empty,
            None => Body::Opaque(data),
        }
    }

    /// The bytes at the end that neither the headers nor `body` account for.
    pub fn trailing(&self, body: &Body<'_>) -> Range<usize> {
        let body_end = match body {
            Body::Empty => 0,
            Body::Attribute(item) => item.range().end,
            Body::Opaque(range) | Body::Segment(range) => range.end,
        };
        let headers_end = match self.framing().headers_end() {
            end if end <= self.bytes().len() => end,
            _ => self.headers().map(|header| header.readable_end()).fold(0, usize::max),
        };
        headers_end.max(body_end)..self.bytes().len()
    }

    /// Checks that the attribute in the [`body`](Self::body), or each record or block, is whole.
    ///
    /// # Errors
    /// For the first that is cut short.
    #[inline]
    pub fn check_body(&self) -> Result<(), DecodeError> {
        // Most attributes have a fixed size, which is quicker to compare than to place them.
        let fits = |attribute: &Definition| {
            !attribute.repeats()
                && self.layout().is_none_or(|table| {
                    table.tail.is_none() && table.min_len <= self.data_range().len()
                })
        };
        if self.definition().is_none_or(fits) && !self.status().is_redirect() {
            return Ok(());
        }
        match self.body() {
            Body::Attribute(item) => item.views().try_for_each(|view| view.check_len()),
            _ => Ok(()),
        }
    }

    /// Whether this is an answer whose data is any number of records.
    #[inline]
    pub fn is_table(&self) -> bool {
        self.protocol().has_records()
            && matches!(self.method(), Method::GetTableResp | Method::GetMultiResp)
    }

    /// Only a message that was put together from segments is longer than a packet.
    #[inline]
    fn is_oversized(&self, len: usize) -> bool {
        len > MadHeader::max_mad_len(self.base_version())
    }
}
