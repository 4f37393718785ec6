use super::framing::Framing;
use crate::header::*;
use crate::layout::{Given, Layout, Scope, Table, View};
use crate::{DecodeError, Definition, Protocol, Registry, StatusError};

/// A MAD in borrowed bytes, read on demand and without allocating.
///
/// A message that the kernel has put together from RMPP segments is a MAD too, only longer.
#[derive(Clone, Copy)]
pub struct MadView<'a> {
    bytes: &'a [u8],
    protocol: Protocol,
    /// Nearly every reader asks for these four, many times.
    class: MgmtClass,
    method: Method,
    status: Status,
    is_response: bool,
    registry: &'static Registry,
    framing: &'static Framing,
    definition: Option<&'static Definition>,
    given: Given<'a>,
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
        Registry::STANDARD.view(bytes)
    }

    #[inline(always)]
    pub(crate) fn with_registry(bytes: &'a [u8], registry: &'static Registry) -> Self {
        let class = MadHeader::MGMT_CLASS.read_or_zero(bytes);
        let id = MadHeader::ATTR_ID.read_or_zero(bytes);
        let oui = VendorHeader::OUI
            .read_or_zero(bytes.get(RmppHeader::PAYLOAD_OFFSET..).unwrap_or_default());
        let protocol = Protocol::of(MadHeader::BASE_VERSION.read_or_zero(bytes), class, oui);
        let method = MadHeader::METHOD.read_or_zero(bytes);
        let is_response = method.is_response()
            || (protocol == Protocol::Baseboard
                && method == Method::Send
                && MadHeader::ATTR_MOD.read_or_zero(bytes) & 1 != 0);
        let status = match class {
            MgmtClass::SubnDirected => DirectedControl::STATUS
                .read_or_zero(bytes.get(DirectedControl::START..).unwrap_or_default()),
            _ => MadHeader::STATUS.read_or_zero(bytes),
        };
        Self {
            bytes,
            protocol,
            class,
            method,
            status,
            is_response,
            registry,
            framing: Framing::of(protocol, class, id),
            definition: registry.attribute(protocol, id),
            given: Given::ALL,
        }
    }

    /// The same MAD, of which only some bits are known. Its headers, route and body then lack the
    /// other fields. What returns a plain value, such as [`tid`](Self::tid), still reads the bytes.
    #[inline]
    #[must_use]
    pub fn with_given(self, given: Given<'a>) -> Self {
        Self { given, ..self }
    }

    /// Which of its bits are known.
    #[inline]
    pub fn given(&self) -> Given<'a> {
        self.given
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

    /// The attributes that it is read with.
    #[inline]
    pub fn registry(&self) -> &'static Registry {
        self.registry
    }

    /// The attribute that its ID names, if the registry has it.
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
        self.class
    }

    /// The class version.
    #[inline]
    pub fn class_version(&self) -> u8 {
        MadHeader::CLASS_VERSION.read_or_zero(self.bytes)
    }

    /// The method.
    #[inline]
    pub fn method(&self) -> Method {
        self.method
    }

    /// The status, without the direction bit of a directed-route SMP.
    #[inline]
    pub fn status(&self) -> Status {
        self.status
    }

    /// Checks the status of a response, as [`Mad::check_status`](crate::Mad::check_status) does.
    ///
    /// # Errors
    /// If any bit of the status is set, busy and redirect included.
    pub fn check_status(&self) -> Result<(), StatusError> {
        StatusError::check(self.status(), self.protocol())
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
        self.is_response
    }

    /// Whether a directed-route SMP is on its way back.
    #[inline]
    pub fn is_returning(&self) -> Option<bool> {
        DirectedControl::DIRECTION.read(self.directed()?)
    }

    /// The hop pointer of a directed-route SMP.
    #[inline]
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
        let start = MadHeader::LEN + offset / 8;
        let route = start..start + (hops + 1).min(bits / 8);
        self.bytes.get(route.clone()).filter(|_| self.given.has_bytes(route))
    }

    /// Whether its class has an RMPP header, active or not.
    #[inline]
    pub fn has_rmpp_header(&self) -> bool {
        self.framing.has_rmpp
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

    /// The header of the class, if it has one.
    #[inline]
    pub fn class_header(&self) -> Option<View<'a>> {
        let table = self.framing.class_header?;
        Some(self.view_at(table, self.framing.class_header_start()))
    }

    /// The base header, RMPP's and the class's, as far as the bytes go.
    #[inline]
    pub fn headers(&self) -> impl Iterator<Item = View<'a>> + use<'a> {
        let (bytes, scope, given) = (self.bytes, self.scope(), self.given);
        self.header_places().map(move |(table, start)| {
            View::at(table, bytes, start).within(scope).with_given(given)
        })
    }

    /// Lends each of the [`headers`](Self::headers) to `visit`, which is faster than iterating.
    #[inline(always)]
    pub fn for_each_header(&self, mut visit: impl FnMut(&View<'a>)) {
        let scope = self.scope();
        self.header_places().for_each(|(table, start)| {
            visit(&View::at(table, self.bytes, start).within(scope).with_given(self.given));
        });
    }

    /// The header that `table` describes, if the MAD has it.
    #[inline(always)]
    pub fn header(&self, table: &Table) -> Option<View<'a>> {
        let (table, start) = self.header_places().find(|&(own, _)| own == table)?;
        Some(self.view_at(table, start))
    }

    #[inline(always)]
    fn view_at(&self, table: &'static Table, start: usize) -> View<'a> {
        View::at(table, self.bytes, start).within(self.scope()).with_given(self.given)
    }

    #[inline(always)]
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
        self.given.has(MadHeader::ATTR_MOD).then_some(())?;
        Some(View::at(self.definition?.modifier?, bytes, MadHeader::ATTR_MOD.offset() / 8))
    }

    /// The ComponentMask, in a class that has one.
    #[inline]
    pub fn component_mask(&self) -> Option<u64> {
        self.protocol.has_records().then(|| self.class_header()?.get(SaHeader::COMPONENT_MASK))?
    }

    /// What the headers say about the fields of the MAD.
    #[inline(always)]
    pub fn scope(&self) -> Scope {
        let scope = match self.definition {
            Some(definition) => definition.scope(self.registry, self.protocol, self.attr_mod()),
            None => Scope {
                registry: self.registry,
                protocol: Some(self.protocol),
                modifier: self.attr_mod(),
                ..Scope::default()
            },
        };
        Scope { hop_count: self.hop_count().unwrap_or(0), ..scope }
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

    #[inline]
    fn directed(&self) -> Option<&'a [u8]> {
        self.bytes.get(DirectedControl::START..).filter(|_| self.class() == MgmtClass::SubnDirected)
    }

    /// The same MAD, read as the attribute `own` if it has that ID and the registry lacks its layout.
    pub(super) fn knowing(self, own: Option<&'static Definition>) -> Self {
        let is_lacking = |own: &&Definition| {
            let mut known = self.definition.into_iter().flat_map(Definition::layouts);
            (own.protocol, own.id) == (Some(self.protocol), self.attr_id())
                && known.all(|table| Some(table) != own.response_layout())
        };
        Self { definition: own.filter(is_lacking).or(self.definition), ..self }
    }

    #[inline]
    pub(super) fn framing(&self) -> &'static Framing {
        self.framing
    }
}
