use super::framing::{Framing, decode_header, encode_header};
use super::records::decode_each;
use super::{ClassHeader, MAD_LEN, MadView};
use crate::header::DirectedControl;
use crate::layout::{Layout, View};
use crate::{
    DecodeError, EncodeError, MadHeader, MgmtClass, Protocol, RmppHeader, Status, StatusError,
};
use alloc::{vec, vec::Vec};

/// Room for any headers that a `Mad` can be given. A directed-route SMP's alone fill a packet.
const MAX_HEADERS_LEN: usize = MAD_LEN + RmppHeader::LEN;

/// A MAD with typed headers. Whatever decodes, encodes to the same bytes.
///
/// The fields are written as they stand, so a header that does not suit the class makes a MAD that
/// reads back differently. The constructors keep them in step. A step of a chain that cannot be
/// taken, such as a key for a class that has none, makes [`encode`](Self::encode) fail.
#[derive(Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Mad {
    /// The base header.
    pub header: MadHeader,
    /// The RMPP header, in a class that has one, active or not.
    pub rmpp: Option<RmppHeader>,
    /// The header of the class.
    pub class_header: ClassHeader,
    /// The class's data area: the attribute and any padding.
    pub data: Vec<u8>,
    /// What an InfiniBand SMP has after its data and paths.
    pub trailing: Vec<u8>,
    /// The first step of its building that could not be taken.
    pub(super) mistake: Option<EncodeError>,
}

impl Mad {
    /// Decodes the headers, and keeps the rest as bytes.
    ///
    /// # Errors
    /// If `bytes` ends within a header.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let header = decode_header(MadHeader::view(bytes))?;
        let view = MadView::lenient(bytes);
        let framing = view.framing();
        let rmpp = framing
            .has_rmpp
            .then(|| decode_header(View::at(RmppHeader::TABLE, bytes, MadHeader::LEN)))
            .transpose()?;
        let class_header =
            view.class_header().map_or(Ok(ClassHeader::None), ClassHeader::decode)?;
        let data_end = framing.data_limit.map_or(bytes.len(), |limit| limit.min(bytes.len()));
        let data = bytes[framing.data_start..data_end].into();
        let trailing = bytes[data_end.max(framing.headers_end())..].into();
        Ok(Self { header, rmpp, class_header, data, trailing, mistake: None })
    }

    /// The wire form.
    ///
    /// # Errors
    /// If a value is too wide for its field, an SMP has too much data, or the MAD was given a key,
    /// route or OUI that its class has no place for.
    pub fn encode(&self) -> Result<Vec<u8>, EncodeError> {
        let (_, trailing_start) = self.data_and_trailing_starts()?;
        let mut bytes = vec![0; trailing_start + self.trailing.len()];
        self.encode_into(&mut bytes)?;
        Ok(bytes)
    }

    /// Writes the wire form to the start of `buffer`, and returns its length. It does not allocate.
    ///
    /// # Errors
    /// As for [`encode`](Self::encode), or if `buffer` is too short.
    pub fn encode_into(&self, buffer: &mut [u8]) -> Result<usize, EncodeError> {
        let (data_start, trailing_start) = self.data_and_trailing_starts()?;
        let (needed, available) = (trailing_start + self.trailing.len(), buffer.len());
        let buffer =
            buffer.get_mut(..needed).ok_or(EncodeError::BufferTooSmall { needed, available })?;
        buffer.fill(0);
        self.encode_headers(buffer)?;
        buffer[data_start..][..self.data.len()].copy_from_slice(&self.data);
        buffer[trailing_start..].copy_from_slice(&self.trailing);
        Ok(needed)
    }

    /// Its set of headers and attributes.
    pub fn protocol(&self) -> Protocol {
        let oui = match &self.class_header {
            ClassHeader::Vendor(vendor) => vendor.oui,
            _ => crate::Oui(0),
        };
        Protocol::of(self.header.base_version, self.header.mgmt_class, oui)
    }

    /// The status, without the direction bit of a directed-route SMP.
    pub fn status(&self) -> Status {
        match self.header.mgmt_class {
            MgmtClass::SubnDirected => DirectedControl::of(&self.header).status,
            _ => self.header.status,
        }
    }

    /// Checks the status of a response. A failed response mostly repeats the request's data, which
    /// still reads as an [`attribute`](Self::attribute).
    ///
    /// # Errors
    /// If any bit of the status is set, busy and redirect included.
    pub fn check_status(&self) -> Result<(), StatusError> {
        StatusError::check(self.status(), self.protocol())
    }

    /// Whether its RMPP header is active. Such a message is for the kernel's RMPP or a
    /// [`Sender`](crate::rmpp::Sender), however short it is. Any other goes as one packet.
    pub fn uses_rmpp(&self) -> bool {
        self.rmpp.as_ref().is_some_and(|rmpp| rmpp.active)
    }

    /// The attribute, or the first of several, as its type, whatever the status.
    ///
    /// # Errors
    /// If the MAD holds something else or too little, or does not encode.
    pub fn attribute<L: Layout>(&self) -> Result<L, DecodeError> {
        self.view_headers(&mut [0; MAX_HEADERS_LEN])?.attribute_in(&self.data)
    }

    /// Each record or block, as its type. A table query that failed has none.
    ///
    /// # Errors
    /// If the MAD holds something else, does not encode, or is cut short.
    /// [`each_record`](Self::each_record) then still gives those that are whole.
    pub fn records<L: Layout>(&self) -> Result<Vec<L>, DecodeError> {
        self.each_record().collect()
    }

    /// The whole records, and then an error if there is one, as [`MadView::each_record`] gives them.
    pub fn each_record<L: Layout>(&self) -> impl Iterator<Item = Result<L, DecodeError>> {
        let mut buffer = [0; MAX_HEADERS_LEN];
        let headers = self.view_headers(&mut buffer);
        decode_each(headers.and_then(|headers| headers.records_in::<L>(&self.data)))
    }

    /// A view of the headers alone, which say how the data is to be read.
    fn view_headers<'a>(
        &self,
        buffer: &'a mut [u8; MAX_HEADERS_LEN],
    ) -> Result<MadView<'a>, DecodeError> {
        // These bytes never go on the wire, and deku would take far longer than the reading itself.
        let mut encode = || {
            self.data_and_trailing_starts()?;
            self.header.encode_into(buffer)?;
            if let Some(rmpp) = &self.rmpp {
                rmpp.encode_into(&mut buffer[MadHeader::LEN..])?;
            }
            self.class_header.encode_directly(&mut buffer[self.class_header_start()..])
        };
        encode().map_err(DecodeError::Unencodable)?;
        Ok(MadView::lenient(buffer))
    }

    fn encode_headers(&self, buffer: &mut [u8]) -> Result<(), EncodeError> {
        encode_header(&self.header, buffer)?;
        if let Some(rmpp) = &self.rmpp {
            encode_header(rmpp, &mut buffer[MadHeader::LEN..])?;
        }
        let rest = &mut buffer[self.class_header_start()..];
        match self.class_header {
            // deku writes its gap for the data bit by bit, which takes longer than all else together.
            ClassHeader::DirectedSmp(_) => self.class_header.encode_directly(rest),
            _ => self.class_header.encode_into(rest),
        }
    }

    fn class_header_start(&self) -> usize {
        if self.rmpp.is_some() { RmppHeader::PAYLOAD_OFFSET } else { MadHeader::LEN }
    }

    /// Mostly the data follows the headers, and the trailing bytes the data. An InfiniBand SMP has
    /// its data at a fixed place, which on a directed route lies within the class header.
    fn data_and_trailing_starts(&self) -> Result<(usize, usize), EncodeError> {
        self.mistake.map_or(Ok(()), Err)?;
        let headers_end = self.class_header_start() + self.class_header.encoded_len();
        let len = self.data.len();
        let &Framing { data_start: start, data_limit: Some(limit), .. } = self.framing() else {
            return Ok((headers_end, headers_end + len));
        };
        if start + len > limit {
            return Err(EncodeError::DataTooLong { len, max: limit - start });
        }
        let data_end = if self.trailing.is_empty() { start + len } else { limit };
        Ok((start, data_end.max(headers_end)))
    }

    pub(super) fn framing(&self) -> &'static Framing {
        Framing::of(self.protocol(), self.header.mgmt_class, self.header.attr_id)
    }
}
