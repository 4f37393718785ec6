//! Builds requests and responses.

use super::framing::Framing;
use super::{ClassHeader, MAD_LEN, Mad};
use crate::header::*;
use crate::ib::common::ClassPortInfo;
use crate::layout::{Layout, Table, View, is_zero};
use crate::{Attribute, Definition, EncodeError, Key, Lid, OpaLid, Protocol, Registry, Route};
use alloc::{vec, vec::Vec};

/// The shortest Omni-Path MAD that Intel's own library sends.
const OPA_MIN_LEN: usize = 40;

impl Mad {
    /// A MAD with the usual versions and headers of `protocol`, and all else zero. Only the classes
    /// from 0x30 to 0x4f have an OUI: with another, a [`Protocol::Vendor`] does not encode.
    pub fn new(protocol: Protocol, method: Method, attr_id: u16) -> Self {
        // `Other(0x03)` means the SA too, so the protocol is looked up again by its class.
        let (class, oui) = (protocol.class(), protocol.oui().unwrap_or_default());
        let mistake = (protocol.oui().is_some() && !class.is_vendor_with_oui())
            .then_some(EncodeError::NotInClass { class, what: "OUI" });
        let protocol = Protocol::of(protocol.base_version(), class, oui);
        let framing = Framing::of(protocol, class, attr_id);
        let blank = |table| ClassHeader::decode(View::at(table, &[0; MAD_LEN], 0)).ok();
        let class_header = match protocol.oui() {
            Some(oui) => ClassHeader::Vendor(VendorHeader { oui, ..VendorHeader::default() }),
            None => framing.class_header.and_then(blank).unwrap_or(ClassHeader::None),
        };
        let header = MadHeader {
            base_version: protocol.base_version(),
            mgmt_class: class,
            class_version: protocol.class_version(),
            method,
            attr_id,
            ..MadHeader::default()
        };
        let rmpp = framing.has_rmpp.then(RmppHeader::default);
        let (data, trailing) = (Vec::new(), Vec::new());
        let mut mad = Self { header, rmpp, class_header, data, trailing, mistake };
        mad.pad();
        mad
    }

    /// A Get with an empty body. An attribute of every class, such as ClassPortInfo, does not say
    /// which is meant and does not compile here: use [`new`](Self::new).
    ///
    /// Where the request has a layout of its own, as in Omni-Path's PM and PA, go on to
    /// [`with_body`](Self::with_body).
    pub fn get<A: Attribute>() -> Self {
        let mut mad = Self::new(protocol_of::<A>(), Method::Get, A::ID);
        mad.data.resize(mad.data.len().max(A::LEN), 0);
        mad.pad();
        mad
    }

    /// A Set of `attribute`. For a record of the SA, use a [`Query`](crate::Query).
    ///
    /// # Errors
    /// As for [`with_body`](Self::with_body).
    pub fn set<A: Attribute>(attribute: &A) -> Result<Self, EncodeError> {
        Self::request(Method::Set, attribute)
    }

    /// A MAD with any method that carries `attribute`, such as a CM message or a Get of one port's
    /// counters. For a record of the SA, use a [`Query`](crate::Query).
    ///
    /// # Errors
    /// As for [`with_body`](Self::with_body).
    pub fn request<A: Attribute>(method: Method, attribute: &A) -> Result<Self, EncodeError> {
        Self::new(protocol_of::<A>(), method, A::ID).with_body(attribute)
    }

    /// The successful response to this request, with as much of its data as one packet holds. A
    /// directed-route SMP is turned round, and keeps its hop pointer. An SA's response has no SM_Key.
    /// A method that nothing answers, such as Send, stays as it is.
    #[must_use]
    pub fn response(&self) -> Self {
        let mut response = self.clone();
        let method = self.header.method;
        response.header.method = method.response().unwrap_or(method);
        // Baseboard management answers a Send with a Send, and marks it in the modifier.
        if self.protocol() == Protocol::Baseboard && method == Method::Send {
            response.header.attr_mod |= 1;
        }
        response.rmpp = self.rmpp.as_ref().map(|_| RmppHeader::default());
        if self.uses_rmpp() {
            response.data.truncate(response.room());
            response.pad();
        }
        if let ClassHeader::Sa(sa) = &mut response.class_header {
            sa.sm_key = Key::default();
        }
        if self.header.mgmt_class == MgmtClass::SubnDirected {
            DirectedControl { direction: true, ..DirectedControl::of(&self.header) }
                .store_in(&mut response.header);
        }
        response.with_status(Status::SUCCESS)
    }

    /// Sets the transaction ID.
    #[must_use]
    pub fn with_tid(mut self, tid: u64) -> Self {
        self.header.tid = tid;
        self
    }

    /// Sets the status. In a directed-route SMP the top bit is the direction, and stays as it is.
    #[must_use]
    pub fn with_status(mut self, status: impl Into<Status>) -> Self {
        let status = status.into();
        match self.header.mgmt_class {
            MgmtClass::SubnDirected => {
                DirectedControl { status, ..DirectedControl::of(&self.header) }
                    .store_in(&mut self.header)
            }
            _ => self.header.status = status,
        }
        self
    }

    /// Sets the attribute modifier.
    #[must_use]
    pub fn with_modifier(mut self, modifier: u32) -> Self {
        self.header.attr_mod = modifier;
        self
    }

    /// Sets the attribute modifier from its layout.
    ///
    /// # Errors
    /// If a value is too wide for its field.
    pub fn with_modifier_fields<L: Layout>(self, modifier: &L) -> Result<Self, EncodeError> {
        let mut word = [0; size_of::<u32>()];
        const { assert!(L::LEN == size_of::<u32>(), "this layout is no modifier") };
        modifier.encode_into(&mut word)?;
        Ok(self.with_modifier(u32::from_be_bytes(word)))
    }

    /// Sets the key of the class: the M_Key, SM_Key, B_Key, CC_Key or vendor's key. In a class that
    /// has none, a key other than 0 makes [`encode`](Self::encode) fail.
    #[must_use]
    pub fn with_key(mut self, key: Key) -> Self {
        match self.key_mut() {
            Some(own) => *own = key,
            None if key == Key::default() => {}
            None => return self.lacking("key"),
        }
        self
    }

    /// Makes an SMP follow a directed route from the sender.
    ///
    /// [`encode`](Self::encode) then fails if this is no SMP, or if its data no longer fits:
    /// Omni-Path's routes take 144 bytes of the room.
    #[must_use]
    pub fn along(mut self, route: Route<64>) -> Self {
        let m_key = self.key_mut().copied().unwrap_or_default();
        self.class_header = match self.protocol() {
            Protocol::Subn => ClassHeader::DirectedSmp(DirectedSmpHeader {
                m_key,
                dr_slid: Lid::PERMISSIVE,
                dr_dlid: Lid::PERMISSIVE,
                initial_path: route,
                ..DirectedSmpHeader::default()
            }),
            Protocol::OpaSubn => ClassHeader::OpaDirectedSmp(OpaDirectedSmpHeader {
                m_key,
                dr_slid: OpaLid::PERMISSIVE,
                dr_dlid: OpaLid::PERMISSIVE,
                initial_path: route,
                ..OpaDirectedSmpHeader::default()
            }),
            _ => return self.lacking("directed route"),
        };
        let (direction, status) = (self.header.method.is_response(), self.status());
        DirectedControl { direction, status, hop_pointer: 0, hop_count: route.ports().len() as u8 }
            .store_in(&mut self.header);
        self.header.mgmt_class = MgmtClass::SubnDirected;
        let (len, max) = (self.data.len(), self.room());
        if len > max {
            self.mistake.get_or_insert(EncodeError::DataTooLong { len, max });
        }
        self.pad();
        self
    }

    /// Makes `body` the data. The attribute ID stays.
    ///
    /// # Errors
    /// - If the body does not [encode](Layout::encode), or does not fit a class without RMPP. An
    ///   optional end that is all zeros, such as a Notice's GID in an SMP, need not fit.
    /// - If it is one of this crate's layouts, and the attribute has another in this direction.
    /// - If it is a record with values, in a request to the SA whose ComponentMask is 0.
    pub fn with_body<L: Layout>(self, body: &L) -> Result<Self, EncodeError> {
        let mut data = body.encode()?;
        self.check_body(L::TABLE, &data)?;
        // An SMP has no room for the optional end of a Notice.
        let room = self.room().max(L::TABLE.min_len);
        if L::TABLE.min_len < L::LEN && data.get(room..).is_some_and(is_zero) {
            data.truncate(room);
        }
        self.with_data(data)
    }

    /// Makes `data` the data, and pads it. In a class with RMPP, data that does not fit one packet
    /// makes a whole message, for the kernel or a [`rmpp`](crate::rmpp) sender to split.
    ///
    /// # Errors
    /// If it does not fit a class without RMPP.
    pub fn with_data(mut self, data: impl Into<Vec<u8>>) -> Result<Self, EncodeError> {
        self.mistake.map_or(Ok(()), Err)?;
        self.data = data.into();
        if self.data.len() > self.room() {
            return self.into_rmpp_message();
        }
        self.rmpp = self.rmpp.map(|_| RmppHeader::default());
        self.pad();
        Ok(self)
    }

    /// Makes `records` the data, each padded to 8 bytes. For the SA and the PA that is a table,
    /// and a whole RMPP message however short. Omni-Path's blocks are laid out the same way, and
    /// the modifier must count them already.
    ///
    /// # Errors
    /// As for [`with_body`](Self::with_body), or if the modifier counts more or fewer blocks.
    pub fn with_records<L: Layout>(mut self, records: &[L]) -> Result<Self, EncodeError> {
        let longest =
            records.iter().map(L::encoded_len).max().unwrap_or(L::LEN).next_multiple_of(8);
        let is_table = matches!(self.class_header, ClassHeader::Sa(_));
        let mut data = Vec::new();
        for record in records {
            let start = data.len();
            data.resize(
                start + if is_table { longest } else { record.encoded_len().next_multiple_of(8) },
                0,
            );
            record.encode_into(&mut data[start..])?;
        }
        self.check_body(L::TABLE, &data)?;
        let counted = self.definition().and_then(|it| it.block_count(self.header.attr_mod));
        // A refusal may have no blocks at all.
        if let Some(counted) = counted.filter(|&it| it != records.len() && !records.is_empty()) {
            return Err(EncodeError::BlockCount { given: records.len(), counted });
        }
        let ClassHeader::Sa(sa) = &mut self.class_header else {
            return self.with_data(data);
        };
        let max = 8 * usize::from(u16::MAX);
        sa.attr_offset =
            (longest / 8).try_into().map_err(|_| EncodeError::DataTooLong { len: longest, max })?;
        Self { data, ..self }.into_rmpp_message()
    }

    /// Checks that the receiver will read `data` as the `body` that it was encoded from.
    fn check_body(&self, body: &'static Table, data: &[u8]) -> Result<(), EncodeError> {
        self.mistake.map_or(Ok(()), Err)?;
        let Some(attribute) = self.definition() else { return Ok(()) };
        let (protocol, is_response) = (self.protocol(), self.header.method.is_response());
        let usual =
            if is_response { attribute.response_layout() } else { attribute.request_layout() };
        let redirect = protocol.attribute(ClassPortInfo::ID).filter(|_| is_response);
        let fitting = [
            usual,
            attribute.variant_layout(self.header.attr_mod),
            redirect.and_then(Definition::response_layout),
        ];
        // A layout from elsewhere may stand for any attribute, in a registry that is not known here.
        if !fitting
            .iter()
            .flatten()
            .any(|table| table.name == body.name && table.min_len <= body.len)
            && Registry::STANDARD.tables().contains(&body)
        {
            let wanted = usual.map_or(attribute.name, |table| table.title);
            return Err(EncodeError::OtherLayout { wanted, found: body.title });
        }
        // The PA has the SA's header, and no use for its mask.
        let needs_mask = attribute.is_record() && !is_response && protocol != Protocol::OpaPerfAdm;
        match self.class_header {
            ClassHeader::Sa(sa) if needs_mask && sa.component_mask == 0 && !is_zero(data) => {
                Err(EncodeError::NoComponentMask { layer: body.name })
            }
            _ => Ok(()),
        }
    }

    fn definition(&self) -> Option<&'static Definition> {
        self.protocol().attribute(self.header.attr_id)
    }

    fn lacking(mut self, what: &'static str) -> Self {
        self.mistake.get_or_insert(EncodeError::NotInClass { class: self.header.mgmt_class, what });
        self
    }

    /// Marks the data as all of an RMPP message.
    fn into_rmpp_message(mut self) -> Result<Self, EncodeError> {
        let len = self.data.len();
        let too_long = EncodeError::DataTooLong { len, max: self.room() };
        let payload = (self.framing().data_start + len).saturating_sub(RmppHeader::PAYLOAD_OFFSET);
        *self.rmpp.as_mut().ok_or(too_long)? = RmppHeader {
            version: RmppHeader::CURRENT_VERSION,
            r#type: RmppType::Data,
            resp_time: RmppHeader::NO_RESP_TIME,
            last: true,
            first: true,
            active: true,
            status: RmppStatus::Normal,
            segment_number: 1,
            payload_length: payload.try_into().map_err(|_| too_long)?,
        };
        Ok(self)
    }

    /// Bytes of data that one packet holds.
    fn room(&self) -> usize {
        let framing = self.framing();
        framing.data_limit.unwrap_or(MadHeader::max_mad_len(self.header.base_version))
            - framing.data_start
    }

    /// Pads an Omni-Path MAD to a multiple of 8 bytes, and any other to a whole packet.
    fn pad(&mut self) {
        let (framing, len) = (self.framing(), self.data.len());
        if self.header.base_version == MadHeader::OPA_VERSION {
            let total = (framing.data_start + len).next_multiple_of(8).max(OPA_MIN_LEN);
            self.data.resize(total - framing.data_start, 0);
        } else {
            self.data.resize(len.max(self.room()), 0);
            let end = (framing.data_start + self.data.len()).max(framing.headers_end());
            self.trailing = vec![0; MAD_LEN.saturating_sub(end)];
        }
    }

    fn key_mut(&mut self) -> Option<&mut Key> {
        match &mut self.class_header {
            ClassHeader::Smp(header) => Some(&mut header.m_key),
            ClassHeader::DirectedSmp(header) => Some(&mut header.m_key),
            ClassHeader::OpaSmp(header) => Some(&mut header.m_key),
            ClassHeader::OpaDirectedSmp(header) => Some(&mut header.m_key),
            ClassHeader::Sa(header) => Some(&mut header.sm_key),
            ClassHeader::Bm(header) => Some(&mut header.b_key),
            ClassHeader::Cc(header) => Some(&mut header.cc_key),
            ClassHeader::CcLog(header) => Some(&mut header.cc_key),
            ClassHeader::Mellanox(header) => Some(&mut header.vs_key),
            ClassHeader::NodeToNode(header) => Some(&mut header.manager_key),
            _ => None,
        }
    }
}

fn protocol_of<A: Attribute>() -> Protocol {
    const { A::PROTOCOL.expect("every class has this attribute: name one with Mad::new") }
}
