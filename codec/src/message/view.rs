use super::framing::Framing;
use crate::header::*;
use crate::layout::{Item, Layout, Scope, Table, View, is_zero};
use crate::{DecodeError, Definition, Protocol};
use alloc::vec::Vec;
use core::ops::Range;

/// The attribute that a redirect carries, whatever was asked for.
const CLASS_PORT_INFO: u16 = 0x0001;

/// A MAD in borrowed bytes, read on demand and without allocating.
///
/// A message that the kernel has put together from RMPP segments is a MAD too, only longer.
#[derive(Clone, Copy)]
pub struct MadView<'a> {
    bytes: &'a [u8],
    protocol: Protocol,
    framing: &'static Framing,
    definition: Option<&'static Definition>,
}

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
    /// A view of a MAD that has at least its base header.
    ///
    /// # Errors
    /// If `bytes` is shorter than that.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        if bytes.len() < MadHeader::LEN {
            MadHeader::view(bytes).check_len()?;
        }
        Ok(Self::lenient(bytes))
    }

    /// A view of any bytes. Fields of the base header that are missing read as zero.
    #[inline]
    pub fn lenient(bytes: &'a [u8]) -> Self {
        let class = MadHeader::MGMT_CLASS.read_or_zero(bytes);
        let id = MadHeader::ATTR_ID.read_or_zero(bytes);
        let oui = VendorHeader::OUI
            .read_or_zero(bytes.get(RmppHeader::PAYLOAD_OFFSET..).unwrap_or_default());
        let protocol = Protocol::of(MadHeader::BASE_VERSION.read_or_zero(bytes), class, oui);
        Self {
            bytes,
            protocol,
            framing: Framing::of(protocol, class, id),
            definition: protocol.attribute(id),
        }
    }

    /// The whole MAD.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Its set of headers and attributes.
    #[inline]
    pub fn protocol(&self) -> Protocol {
        self.protocol
    }

    /// The attribute that its ID names, if this crate knows it.
    #[inline]
    pub fn definition(&self) -> Option<&'static Definition> {
        self.definition
    }

    /// The base version.
    #[inline]
    pub fn base_version(&self) -> u8 {
        MadHeader::BASE_VERSION.read_or_zero(self.bytes)
    }

    /// The management class.
    #[inline]
    pub fn class(&self) -> MgmtClass {
        MadHeader::MGMT_CLASS.read_or_zero(self.bytes)
    }

    /// The class version.
    #[inline]
    pub fn class_version(&self) -> u8 {
        MadHeader::CLASS_VERSION.read_or_zero(self.bytes)
    }

    /// The method.
    #[inline]
    pub fn method(&self) -> Method {
        MadHeader::METHOD.read_or_zero(self.bytes)
    }

    /// The status, without the direction bit of a directed-route SMP.
    #[inline]
    pub fn status(&self) -> Status {
        match self.directed() {
            Some(control) => DirectedControl::STATUS.read_or_zero(control),
            None => MadHeader::STATUS.read_or_zero(self.bytes),
        }
    }

    /// The transaction ID.
    #[inline]
    pub fn tid(&self) -> u64 {
        MadHeader::TID.read_or_zero(self.bytes)
    }

    /// The attribute ID.
    #[inline]
    pub fn attr_id(&self) -> u16 {
        MadHeader::ATTR_ID.read_or_zero(self.bytes)
    }

    /// The attribute modifier.
    #[inline]
    pub fn attr_mod(&self) -> u32 {
        MadHeader::ATTR_MOD.read_or_zero(self.bytes)
    }

    /// Whether the method makes this a response. Baseboard management says so in the modifier of a
    /// Send. An RMPP ACK, STOP or ABORT is neither request nor response, whatever this says.
    #[inline]
    pub fn is_response(&self) -> bool {
        let method = self.method();
        method.is_response()
            || (self.protocol == Protocol::Baseboard
                && method == Method::Send
                && self.attr_mod() & 1 != 0)
    }

    /// Whether a directed-route SMP is on its way back.
    pub fn is_returning(&self) -> Option<bool> {
        DirectedControl::DIRECTION.read(self.directed()?)
    }

    /// The hop pointer of a directed-route SMP.
    pub fn hop_pointer(&self) -> Option<u8> {
        DirectedControl::HOP_POINTER.read(self.directed()?)
    }

    /// The hop count of a directed-route SMP.
    #[inline]
    pub fn hop_count(&self) -> Option<u8> {
        DirectedControl::HOP_COUNT.read(self.directed()?)
    }

    /// The part of a directed-route SMP's initial path that is in use, with the unused entry 0.
    #[inline]
    pub fn route(&self) -> Option<&'a [u8]> {
        let hops = usize::from(self.hop_count()?);
        let (offset, bits) = if self.protocol.is_omni_path() {
            (OpaDirectedSmpHeader::INITIAL_PATH.offset(), OpaDirectedSmpHeader::INITIAL_PATH.bits())
        } else {
            (DirectedSmpHeader::INITIAL_PATH.offset(), DirectedSmpHeader::INITIAL_PATH.bits())
        };
        self.bytes.get(MadHeader::LEN + offset / 8..)?.get(..(hops + 1).min(bits / 8))
    }

    /// The RMPP header, if the class has one and its Active flag is set.
    #[inline(always)]
    pub fn rmpp(&self) -> Option<RmppHeader> {
        if self.framing.has_rmpp { self.active_rmpp() } else { None }
    }

    fn active_rmpp(&self) -> Option<RmppHeader> {
        RmppHeader::decode(self.bytes.get(MadHeader::LEN..)?).ok().filter(|header| header.active)
    }

    /// Whether this is an RMPP packet that steers a transfer and has no data: an ACK, STOP or
    /// ABORT, or one of an unknown type.
    #[inline]
    pub fn is_rmpp_control(&self) -> bool {
        self.rmpp().is_some_and(|rmpp| !matches!(rmpp.r#type, RmppType::Data | RmppType::None))
    }

    /// Whether this is one of several segments of an RMPP message.
    #[inline]
    pub fn is_segment(&self) -> bool {
        self.rmpp().is_some_and(|rmpp| rmpp.r#type == RmppType::Data && !(rmpp.first && rmpp.last))
            && !self.is_oversized()
    }

    /// The header of the class, if it has one.
    #[inline]
    pub fn class_header(&self) -> Option<View<'a>> {
        let table = self.framing.class_header?;
        Some(View::at(table, self.bytes, self.framing.class_header_start()).within(self.scope()))
    }

    /// The base header, RMPP's and the class's, as far as the bytes go.
    #[inline]
    pub fn headers(&self) -> impl Iterator<Item = View<'a>> + use<'a> {
        let (bytes, scope) = (self.bytes, self.scope());
        self.header_places().map(move |(table, start)| View::at(table, bytes, start).within(scope))
    }

    /// The header that `table` describes, if the MAD has it.
    #[inline]
    pub fn header(&self, table: &Table) -> Option<View<'a>> {
        let (table, start) = self.header_places().find(|&(own, _)| own == table)?;
        Some(View::at(table, self.bytes, start).within(self.scope()))
    }

    #[inline]
    fn header_places(&self) -> impl Iterator<Item = (&'static Table, usize)> + use<> {
        let base = if self.directed().is_some() { &DIRECTED_BASE_TABLE } else { MadHeader::TABLE };
        let is_ack = self.rmpp().is_some_and(|rmpp| rmpp.r#type == RmppType::Ack);
        let rmpp =
            self.framing.has_rmpp.then_some(if is_ack { &ACK_TABLE } else { RmppHeader::TABLE });
        let len = self.bytes.len();
        [
            (Some(base), 0),
            (rmpp, MadHeader::LEN),
            (self.framing.class_header, self.framing.class_header_start()),
        ]
        .into_iter()
        .filter_map(move |(table, start)| Some((table.filter(|_| start <= len)?, start)))
    }

    /// The modifier's fields, if the attribute gives it any.
    #[inline]
    pub fn modifier(&self) -> Option<View<'a>> {
        let bytes = self.bytes.get(..MadHeader::LEN)?;
        Some(View::at(self.definition?.modifier?, bytes, MadHeader::ATTR_MOD.offset() / 8))
    }

    /// The ComponentMask, in a class that has one.
    #[inline]
    pub fn component_mask(&self) -> Option<u64> {
        self.protocol.has_records().then(|| self.class_header()?.get(SaHeader::COMPONENT_MASK))?
    }

    /// What the headers say about the fields of the MAD.
    #[inline]
    pub fn scope(&self) -> Scope {
        let scope = match self.definition {
            Some(definition) => definition.scope(self.protocol, self.attr_mod()),
            None => Scope {
                protocol: Some(self.protocol),
                modifier: self.attr_mod(),
                ..Scope::default()
            },
        };
        Scope { hop_count: self.hop_count().unwrap_or(0), ..scope }
    }

    /// The byte at which this class's data starts, whether or not the MAD is that long.
    #[inline]
    pub fn data_offset(&self) -> usize {
        self.framing.data_start
    }

    /// Where the data lies. RMPP's last segment has as much as its PayloadLength says.
    #[inline]
    pub fn data_range(&self) -> Range<usize> {
        let end = match self.rmpp() {
            Some(_) if self.is_rmpp_control() => 0,
            Some(rmpp)
                if rmpp.r#type == RmppType::Data
                    && rmpp.last
                    && (rmpp.first || !self.is_oversized()) =>
            {
                RmppHeader::PAYLOAD_OFFSET.saturating_add(rmpp.payload_length as usize)
            }
            _ => self.framing.data_limit.unwrap_or(usize::MAX),
        };
        let start = self.framing.data_start.min(self.bytes.len());
        start..end.clamp(start, self.bytes.len())
    }

    /// The bytes in [`data_range`](Self::data_range).
    #[inline]
    pub fn data(&self) -> &'a [u8] {
        &self.bytes[self.data_range()]
    }

    /// The attribute's layout laid over the data, whatever the data holds: a struct, or a list of
    /// records or blocks. A segment has none.
    #[inline]
    pub fn placed_attribute(&self) -> Option<Item<'a>> {
        if self.is_segment() || self.is_rmpp_control() || self.bytes.len() < self.framing.data_start
        {
            return None;
        }
        let (response, data) = (self.is_response(), self.data_range());
        let redirected = response && self.status().is_redirect();
        let definition =
            if redirected { self.protocol.attribute(CLASS_PORT_INFO) } else { self.definition }?;
        let first = View::at(definition.layout(response)?, &self.bytes[..data.end], data.start)
            .within(self.scope());
        if !(definition.is_record() && self.is_table()) {
            return Some(definition.place(first));
        }
        let stride = match self.class_header()?.get(SaHeader::ATTR_OFFSET)? {
            0 => None,
            words => Some(8 * usize::from(words)),
        };
        // Without RMPP nothing says where a table ends, so its padding is not taken for records.
        let used = if self.rmpp().is_some() {
            data.len()
        } else {
            self.data().iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)
        };
        Some(Item::attributes(
            first,
            used.div_ceil(stride.unwrap_or(first.table().len.next_multiple_of(8))),
            stride,
        ))
    }

    /// What follows the headers.
    #[inline]
    pub fn body(&self) -> Body<'a> {
        let data = self.data_range();
        if self.is_segment() && self.bytes.len() >= self.framing.data_start {
            return Body::Segment(data);
        }
        let failed = self.is_response() && !self.status().is_success();
        if failed && self.is_table() && !self.status().is_redirect() {
            return Body::Empty;
        }
        let asks = matches!(self.method(), Method::Get | Method::GetTable)
            && self.component_mask().unwrap_or(0) == 0;
        if (asks || failed) && is_zero(self.data()) {
            return Body::Empty;
        }
        match self.placed_attribute() {
            Some(attribute) => Body::Attribute(attribute),
            None if data.is_empty() || (self.rmpp().is_none() && is_zero(self.data())) => {
                Body::Empty
            }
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
        let headers_end = match self.framing.headers_end() {
            end if end <= self.bytes.len() => end,
            _ => self.headers().map(|header| header.readable_end()).fold(0, usize::max),
        };
        headers_end.max(body_end)..self.bytes.len()
    }

    /// Checks that the headers are whole.
    ///
    /// # Errors
    /// For the first that is cut short.
    #[inline]
    pub fn check_headers(&self) -> Result<(), DecodeError> {
        if self.bytes.len() >= self.framing.headers_end() {
            return Ok(());
        }
        self.headers().try_for_each(|header| header.check_len())
    }

    /// Checks that the attribute in the [`body`](Self::body), or each record or block, is whole.
    ///
    /// # Errors
    /// For the first that is cut short.
    #[inline]
    pub fn check_body(&self) -> Result<(), DecodeError> {
        let fits = |attribute: &Definition| {
            let table = attribute.layout(self.is_response());
            !attribute.repeats()
                && table.is_none_or(|table| {
                    table.tail.is_none() && table.min_len <= self.data_range().len()
                })
        };
        if self.definition.is_none_or(fits) && !self.status().is_redirect() {
            return Ok(());
        }
        match self.body() {
            Body::Attribute(item) => item.views().try_for_each(|view| view.check_len()),
            _ => Ok(()),
        }
    }

    /// The attribute, or the first of several, as its type.
    ///
    /// # Errors
    /// If the MAD holds something else, or too little.
    pub fn attribute<L: Layout>(&self) -> Result<L, DecodeError> {
        let item = self.attribute_of::<L>()?;
        item.views()
            .next()
            .unwrap_or(View::at(L::TABLE, &self.bytes[..item.range().end], item.range().start))
            .decode()
    }

    /// Each record or block, as its type. A table query that failed has none.
    ///
    /// # Errors
    /// If the MAD holds something else, or a record is cut short.
    pub fn records<L: Layout>(&self) -> Result<Vec<L>, DecodeError> {
        let item = self.attribute_of::<L>()?;
        item.views()
            .take_while(|_| !self.is_table() || self.status().is_success())
            .map(|view| view.decode())
            .collect()
    }

    fn attribute_of<L: Layout>(&self) -> Result<Item<'a>, DecodeError> {
        self.check_headers()?;
        let found = match self.placed_attribute() {
            Some(item) if item.name == L::TABLE.name => return Ok(item),
            Some(item) => item.name,
            None if self.is_segment() || self.is_rmpp_control() => "part of an RMPP transfer",
            None => "an attribute with no known layout",
        };
        Err(DecodeError::OtherLayout { wanted: L::TABLE.name, found })
    }

    /// Whether this is an answer whose data is any number of records.
    #[inline]
    pub fn is_table(&self) -> bool {
        self.protocol.has_records()
            && matches!(self.method(), Method::GetTableResp | Method::GetMultiResp)
    }

    /// Only a message that was put together from segments is longer than a packet.
    #[inline]
    fn is_oversized(&self) -> bool {
        self.bytes.len() > MadHeader::max_mad_len(self.base_version())
    }

    #[inline]
    fn directed(&self) -> Option<&'a [u8]> {
        self.bytes.get(DirectedControl::START..).filter(|_| self.class() == MgmtClass::SubnDirected)
    }

    pub(super) fn framing(&self) -> &'static Framing {
        self.framing
    }
}
