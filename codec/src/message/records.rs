//! The attribute of a MAD, or its records, as typed values.

use super::MadView;
use crate::DecodeError;
use crate::header::{RmppHeader, RmppType};
use crate::layout::{Given, Item, Layout, Table, View};
use alloc::vec::Vec;

impl<'a> MadView<'a> {
    /// The attribute, or the first of several, as its type.
    ///
    /// # Errors
    /// If the MAD holds something else, or too little.
    pub fn attribute<L: Layout>(&self) -> Result<L, DecodeError> {
        self.attribute_in(self.after_headers()?)
    }

    /// Each record or block, as its type. A table query that failed has none.
    ///
    /// # Errors
    /// If the MAD holds something else, or is cut short. [`each_record`](Self::each_record) then
    /// still gives those that are whole.
    pub fn records<L: Layout>(&self) -> Result<Vec<L>, DecodeError> {
        self.each_record().collect()
    }

    /// The [`records`](Self::records), one at a time. Of a table that is cut short, or of which this is
    /// the first segment, it gives the whole records and then one error.
    ///
    /// ```
    /// # use mad_codec::{Mad, MadView, Method, Query, ib::sa::PathRecord};
    /// # let request = Query::<PathRecord>::new().request(Method::GetTable)?;
    /// # let table = request.response().with_records(&[PathRecord::default(); 5])?.encode()?;
    /// let cut = MadView::new(&table[..256])?;
    /// assert!(cut.records::<PathRecord>().is_err());
    /// assert_eq!(cut.each_record::<PathRecord>().map_while(Result::ok).count(), 3);
    /// # Ok::<(), Box<dyn core::error::Error>>(())
    /// ```
    pub fn each_record<L: Layout>(
        &self,
    ) -> impl Iterator<Item = Result<L, DecodeError>> + use<'a, L> {
        decode_each(self.after_headers().and_then(|data| self.records_in::<L>(data)))
    }

    fn after_headers(&self) -> Result<&'a [u8], DecodeError> {
        self.check_headers()?;
        Ok(&self.bytes()[self.data_offset()..])
    }

    /// [`attribute`](Self::attribute), for `data` that may be kept apart from these headers.
    pub(super) fn attribute_in<L: Layout>(&self, data: &[u8]) -> Result<L, DecodeError> {
        if self.is_segment_with_len(self.data_offset() + data.len()) {
            return Err(part_of_a_transfer(L::TABLE));
        }
        // A list with no entries is reported as an attribute with no bytes.
        let placed = self.knowing(L::OWN_DEFINITION).place_as(L::TABLE, data)?;
        let first = placed.views().next().unwrap_or(L::view(&[]));
        first.decode().map_err(|error| moved(error, self.data_offset()))
    }

    /// Finds the records in `data`, which may be kept apart from these headers.
    pub(super) fn records_in<'d, L: Layout>(
        &self,
        data: &'d [u8],
    ) -> Result<Records<'d>, DecodeError> {
        // Only a registry can say that an attribute of another class comes in blocks.
        self.knowing(L::OWN_DEFINITION.filter(|own| own.is_record())).find_records(L::TABLE, data)
    }

    fn find_records<'d>(
        &self,
        wanted: &'static Table,
        data: &'d [u8],
    ) -> Result<Records<'d>, DecodeError> {
        let start = self.data_offset();
        let is_segment = self.is_segment_with_len(start + data.len());
        if is_segment && !self.rmpp().is_some_and(|rmpp| rmpp.first) {
            return Err(part_of_a_transfer(wanted));
        }
        let item = self.place_as(wanted, data)?;
        if self.is_table() && !self.status().is_success() {
            return Ok(Records::default());
        }
        let end = if is_segment {
            Some(part_of_a_transfer(wanted))
        } else {
            self.missing_end(wanted, &item, start + data.len())
        };
        Ok(Records { item: Some(item), start, end })
    }

    /// The error for a MAD of `len` bytes whose headers promise more records or blocks than `item` has.
    fn missing_end(&self, wanted: &Table, item: &Item<'_>, len: usize) -> Option<DecodeError> {
        let is_short = match self.rmpp() {
            Some(rmpp) if rmpp.r#type == RmppType::Data && rmpp.first && rmpp.last => {
                self.is_table() && len - RmppHeader::PAYLOAD_OFFSET < rmpp.payload_length as usize
            }
            _ => item.views().count() < self.definition()?.block_count(self.attr_mod())?,
        };
        let (layer, needed) = (wanted.name, wanted.len);
        is_short.then_some(DecodeError::Short { layer, offset: len, needed, available: 0 })
    }

    fn place_as<'d>(
        &self,
        wanted: &'static Table,
        data: &'d [u8],
    ) -> Result<Item<'d>, DecodeError> {
        if self.is_rmpp_control() {
            return Err(part_of_a_transfer(wanted));
        }
        let len = self.data_range_with_len(self.data_offset() + data.len()).len();
        let found = match self.place(&data[..len], 0, Given::ALL) {
            Some(item) if item.name == wanted.name => return Ok(item),
            Some(item) => item.name,
            None => "an attribute with no known layout",
        };
        Err(DecodeError::OtherLayout { wanted: wanted.name, found })
    }
}

/// The records that a MAD has, not yet decoded.
#[derive(Default)]
pub(super) struct Records<'a> {
    item: Option<Item<'a>>,
    /// The byte of the MAD at which they start.
    start: usize,
    /// Why they are not all of them.
    end: Option<DecodeError>,
}

/// Ends after the first error.
pub(super) fn decode_each<L: Layout>(
    records: Result<Records<'_>, DecodeError>,
) -> impl Iterator<Item = Result<L, DecodeError>> {
    let Records { item, start, end } =
        records.unwrap_or_else(|error| Records { end: Some(error), ..Records::default() });
    let decode = move |view: View<'_>| view.decode().map_err(|error| moved(error, start));
    let all = item.into_iter().flat_map(|item| item.views()).map(decode).chain(end.map(Err));
    all.scan(true, |was_whole, record| {
        core::mem::replace(was_whole, record.is_ok()).then_some(record)
    })
}

fn part_of_a_transfer(wanted: &Table) -> DecodeError {
    DecodeError::OtherLayout { wanted: wanted.name, found: "part of an RMPP transfer" }
}

/// Counts an error's position from the start of the MAD, whose data starts at `start`.
fn moved(mut error: DecodeError, start: usize) -> DecodeError {
    if let DecodeError::Short { offset, .. } = &mut error {
        *offset += start;
    }
    error
}
