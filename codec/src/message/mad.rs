use super::framing::{Framing, decode_header, encode_header};
use super::{ClassHeader, MadView};
use crate::header::DirectedControl;
use crate::layout::{Layout, Mismatch, View};
use crate::{
    DecodeError, EncodeError, MadHeader, MgmtClass, Protocol, RmppHeader, Status, StatusError,
};
use alloc::vec::Vec;

/// A MAD with typed headers. Whatever decodes, encodes to the same bytes.
///
/// The fields are written as they stand, so a header that does not suit the class makes a MAD that
/// reads back differently. The constructors keep them in step.
#[derive(Clone, PartialEq, Eq)]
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
        Ok(Self { header, rmpp, class_header, data, trailing })
    }

    /// The wire form.
    ///
    /// # Errors
    /// If a value is too wide for its field, or an SMP has too much data.
    pub fn encode(&self) -> Result<Vec<u8>, EncodeError> {
        let mut bytes = encode_header(&self.header)?;
        if let Some(rmpp) = &self.rmpp {
            bytes.extend(encode_header(rmpp)?);
        }
        bytes.extend(self.class_header.encode()?);
        let framing = self.framing();
        if let Some(limit) = framing.data_limit {
            let (start, len) = (framing.data_start, self.data.len());
            if start + len > limit {
                return Err(EncodeError::DataTooLong { len, max: limit - start });
            }
            let end = if self.trailing.is_empty() { start + len } else { limit };
            bytes.resize(bytes.len().max(end), 0);
            bytes[start..start + len].copy_from_slice(&self.data);
        } else {
            bytes.extend(&self.data);
        }
        bytes.extend(&self.trailing);
        Ok(bytes)
    }

    /// Writes the wire form to the start of `buffer`, and returns its length.
    ///
    /// # Errors
    /// As for [`encode`](Self::encode), or if `buffer` is too short.
    pub fn encode_into(&self, buffer: &mut [u8]) -> Result<usize, EncodeError> {
        let bytes = self.encode()?;
        let (needed, available) = (bytes.len(), buffer.len());
        let buffer =
            buffer.get_mut(..needed).ok_or(EncodeError::BufferTooSmall { needed, available })?;
        buffer.copy_from_slice(&bytes);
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

    /// Checks the status of a response. One that failed mostly has the request's data, which still
    /// reads as an [`attribute`](Self::attribute).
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
        MadView::new(&self.encode().map_err(DecodeError::Unencodable)?)?.attribute()
    }

    /// Each record or block, as its type. A table query that failed has none.
    ///
    /// # Errors
    /// If the MAD holds something else or does not encode, or a record is cut short.
    pub fn records<L: Layout>(&self) -> Result<Vec<L>, DecodeError> {
        MadView::new(&self.encode().map_err(DecodeError::Unencodable)?)?.records()
    }

    /// Checks that `bytes` survive decoding and encoding, and that deku, the direct code and the
    /// field tables agree on every header and attribute in them. Bytes that do not decode pass.
    ///
    /// # Errors
    /// If anything differs, which is a fault in this crate.
    pub fn verify_round_trip(bytes: &[u8]) -> Result<(), Mismatch> {
        let Ok(mad) = Self::decode(bytes) else { return Ok(()) };
        if mad.encode().as_deref() != Ok(bytes) {
            return Err(Mismatch { layer: MadHeader::TABLE.name, what: "the bytes changed" });
        }
        let view = MadView::lenient(bytes);
        let attributes = view.placed_attribute().into_iter().flat_map(|item| item.views());
        view.headers()
            .chain(view.modifier())
            .chain(attributes)
            .try_for_each(|layout| layout.verify())
    }

    pub(super) fn framing(&self) -> &'static Framing {
        Framing::of(self.protocol(), self.header.mgmt_class, self.header.attr_id)
    }
}

impl MadView<'_> {
    /// Checks the status of a response, as [`Mad::check_status`] does.
    ///
    /// # Errors
    /// If any bit of the status is set, busy and redirect included.
    pub fn check_status(&self) -> Result<(), StatusError> {
        StatusError::check(self.status(), self.protocol())
    }
}
