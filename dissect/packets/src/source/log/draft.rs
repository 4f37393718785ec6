//! An event that is being put together from the lines of a log.

use compact_str::CompactString;
use mad_codec::layout::{Accessor, Given};
use mad_codec::{
    DirectedControl, DirectedSmpHeader, Guid, Layout, Lid, MAD_LEN, MadHeader, MadView, Method,
    MgmtClass, Protocol, RmppHeader, SaHeader,
};

use super::clock::Stamp;
use super::scan;
use crate::logged::{Entry, Event};

/// Where a value lies, in bits.
#[derive(Clone, Copy)]
pub(super) struct Place {
    offset: usize,
    bits: usize,
}

/// The place of a field, or of several that follow each other, in a layout that starts at a byte.
macro_rules! place {
    ($first:expr $(=> $last:expr)?) => { place!(0, $first $(=> $last)?) };
    ($start:expr, $field:expr) => { place!($start, $field => $field) };
    ($start:expr, $first:expr => $last:expr) => {
        $crate::source::log::draft::Place::new(
            8 * ($start) + $first.offset(),
            $last.offset() + $last.bits() - $first.offset(),
        )
    };
}
pub(super) use place;

pub(super) const CLASS: Place = place!(MadHeader::MGMT_CLASS);
pub(super) const METHOD: Place = place!(MadHeader::METHOD);
pub(super) const STATUS: Place = place!(MadHeader::STATUS);
pub(super) const TID: Place = place!(MadHeader::TID);
pub(super) const ATTR_ID: Place = place!(MadHeader::ATTR_ID);
pub(super) const ADDITIONAL_STATUS: Place = place!(MadHeader::ADDITIONAL_STATUS);
pub(super) const ATTR_MOD: Place = place!(MadHeader::ATTR_MOD);
pub(super) const DIRECTION: Place = place!(DirectedControl::START, DirectedControl::DIRECTION);
pub(super) const DIRECTED_STATUS: Place = place!(DirectedControl::START, DirectedControl::STATUS);
pub(super) const HOP_POINTER: Place = place!(DirectedControl::START, DirectedControl::HOP_POINTER);
pub(super) const HOP_COUNT: Place = place!(DirectedControl::START, DirectedControl::HOP_COUNT);
pub(super) const DR_SLID: Place = place!(MadHeader::LEN, DirectedSmpHeader::DR_SLID);
pub(super) const DR_DLID: Place = place!(MadHeader::LEN, DirectedSmpHeader::DR_DLID);
pub(super) const INITIAL_PATH: Place = place!(MadHeader::LEN, DirectedSmpHeader::INITIAL_PATH);
pub(super) const RETURN_PATH: Place = place!(MadHeader::LEN, DirectedSmpHeader::RETURN_PATH);
pub(super) const COMPONENT_MASK: Place =
    place!(RmppHeader::PAYLOAD_OFFSET, SaHeader::COMPONENT_MASK);

impl Place {
    pub const fn new(offset: usize, bits: usize) -> Self {
        Self { offset, bits }
    }

    /// The same field of a layout that starts at this byte.
    pub const fn from(self, start: usize) -> Self {
        Self { offset: 8 * start + self.offset, ..self }
    }

    pub fn start(self) -> usize {
        self.offset / 8
    }

    /// Writes the low bits of `value`. A place of up to 120 bits may start at any bit.
    fn write(self, bytes: &mut [u8; MAD_LEN], value: u128) {
        let end = self.offset + self.bits;
        let shift = end.wrapping_neg() % 8;
        let (mut value, mut mask) = (value << shift, u128::MAX >> (128 - self.bits) << shift);
        for byte in bytes[self.start()..end.div_ceil(8)].iter_mut().rev() {
            *byte = *byte & !(mask as u8) | (value & mask) as u8;
            (value, mask) = (value >> 8, mask >> 8);
        }
    }
}

/// As much of a MAD as a log has given. The other bits are zero, or a guess that helps to read it.
#[derive(Clone)]
pub(super) struct Partial {
    pub bytes: [u8; MAD_LEN],
    pub mask: [u8; MAD_LEN],
    pub source: Option<Lid>,
    pub destination: Option<Lid>,
}

impl Partial {
    /// A MAD of which nothing is given. It is read as one of this protocol and method.
    pub fn like(protocol: Protocol, method: Method) -> Self {
        let mut mad =
            Self { bytes: [0; MAD_LEN], mask: [0; MAD_LEN], source: None, destination: None };
        mad.assume(CLASS, u8::from(protocol.class()));
        mad.assume(METHOD, u8::from(method));
        mad
    }

    /// A MAD of which only this is given.
    pub fn of(protocol: Protocol, method: Method, attr_id: u16) -> Self {
        let mut mad = Self::like(protocol, method);
        mad.set(CLASS, u8::from(protocol.class()));
        mad.set(METHOD, u8::from(method));
        mad.set(ATTR_ID, attr_id);
        mad
    }

    pub fn view(&self) -> MadView<'_> {
        MadView::lenient(&self.bytes).with_given(Given::only(&self.mask))
    }

    /// Gives a field, unless the value is too wide for it.
    pub fn set(&mut self, place: Place, value: impl Into<u128>) {
        let value = value.into();
        if value.checked_shr(place.bits as u32).is_none_or(|excess| excess == 0) {
            place.write(&mut self.bytes, value);
            place.write(&mut self.mask, u128::MAX);
        }
    }

    /// Gives each field whose key is followed by a number in `text`.
    pub fn scan(&mut self, text: &str, start: usize, fields: &[(&str, Place)]) {
        for &(key, place) in fields {
            scan::number_after(text, key).inspect(|&value| self.set(place.from(start), value));
        }
    }

    pub fn set_gid(&mut self, place: Place, text: Option<&str>) {
        text.and_then(scan::gid).inspect(|gid| self.set(place, u128::from_be_bytes(gid.0)));
    }

    /// Gives one byte, unless it lies past the end.
    pub fn set_byte(&mut self, index: usize, value: u8) {
        if index < MAD_LEN {
            (self.bytes[index], self.mask[index]) = (value, u8::MAX);
        }
    }

    /// Gives a path of a directed route, and with it the class and the hop count.
    pub fn set_path(&mut self, place: Place, ports: &[u8]) {
        let len = place.bits / 8;
        if let Some(hops) = ports.len().checked_sub(1).filter(|&hops| hops < len) {
            self.set(CLASS, u8::from(MgmtClass::SubnDirected));
            self.set(HOP_COUNT, hops as u8);
            for index in 0..len {
                self.set_byte(place.start() + index, ports.get(index).copied().unwrap_or(0));
            }
        }
    }

    /// Takes back all that was given of a place.
    pub fn forget(&mut self, place: Place) {
        place.write(&mut self.bytes, 0);
        place.write(&mut self.mask, 0);
    }

    /// Puts a guess in a place, without giving it.
    pub fn assume(&mut self, place: Place, value: impl Into<u128>) {
        if !self.has(place) {
            place.write(&mut self.bytes, value.into());
        }
    }

    /// Whether its first bit is given.
    pub fn has(&self, place: Place) -> bool {
        self.mask[place.start()] & (0x80 >> (place.offset % 8)) != 0
    }

    /// A field of the base header, if it is given.
    pub fn get<T: mad_codec::layout::Wire>(&self, field: Accessor<MadHeader, T>) -> Option<T> {
        Given::only(&self.mask).has(field).then(|| field.read(&self.bytes))?
    }

    /// The half of the TID that the kernel leaves alone. One failure is logged with and without the other.
    pub fn own_tid(&self) -> Option<u32> {
        self.get(MadHeader::TID).map(|tid| tid as u32)
    }

    /// Whether two accounts could be of the same MAD.
    pub fn may_be(&self, other: &Self) -> bool {
        fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.zip(other).is_none_or(|(one, other)| one == other)
        }
        agree(self.own_tid(), other.own_tid())
            && agree(self.get(MadHeader::METHOD), other.get(MadHeader::METHOD))
            && agree(self.get(MadHeader::ATTR_ID), other.get(MadHeader::ATTR_ID))
    }

    /// Adds what only `other` gives.
    pub fn add(&mut self, other: &Self) {
        for index in 0..MAD_LEN {
            let new = other.mask[index] & !self.mask[index];
            self.bytes[index] = self.bytes[index] & !new | other.bytes[index] & new;
            self.mask[index] |= new;
        }
        self.source = self.source.or(other.source);
        self.destination = self.destination.or(other.destination);
    }

    /// What a response repeats of this request, which is its headers.
    pub fn response(&self) -> Self {
        let method = self.view().method().response().unwrap_or(Method::GetResp);
        let mut response = Self { source: self.destination, destination: self.source, ..*self };
        response.bytes[self.view().data_range()].fill(0);
        response.mask[self.view().data_range()].fill(0);
        let is_given = self.has(METHOD);
        response.forget(METHOD);
        (if is_given { Self::set } else { Self::assume })(&mut response, METHOD, u8::from(method));
        response
    }

    /// Fills what was not given with values that break no rule.
    pub fn complete(&mut self) {
        self.assume(place!(MadHeader::BASE_VERSION), MadHeader::IB_VERSION);
        let version = self.view().protocol().class_version();
        self.assume(place!(MadHeader::CLASS_VERSION), version);
        if self.view().class() == MgmtClass::SubnDirected {
            self.assume(DIRECTION, self.view().is_response());
            self.assume(DR_SLID, Lid::PERMISSIVE.0);
            self.assume(DR_DLID, Lid::PERMISSIVE.0);
        }
    }
}

/// An event, with the part of a MAD that it gives.
#[derive(Clone, Default)]
pub(super) struct Draft {
    pub stamp: Stamp,
    pub event: Event,
    pub mad: Option<Box<Partial>>,
    pub tries: u8,
    pub port_guid: Option<Guid>,
    pub code: CompactString,
    pub node: String,
    pub text: String,
}

impl Draft {
    pub fn new(stamp: &Stamp, event: Event) -> Self {
        Self { stamp: stamp.clone(), event, ..Self::default() }
    }

    pub fn of_mad(stamp: &Stamp, event: Event, mad: Partial) -> Self {
        Self { mad: Some(Box::new(mad)), ..Self::new(stamp, event) }
    }

    /// A failure that gives no MAD, in the log's own words.
    pub fn error(stamp: &Stamp, text: &str) -> Self {
        Self { text: scan::without_keys(text), ..Self::new(stamp, Event::Error) }
    }

    /// Adds what only `other` gives.
    pub fn add(&mut self, other: Self) {
        if let Some((mad, other)) = self.mad.as_mut().zip(other.mad) {
            mad.add(&other);
        }
        self.port_guid = self.port_guid.or(other.port_guid);
        if self.code.is_empty() {
            self.code = other.code;
        }
        for (own, other) in [(&mut self.node, other.node), (&mut self.text, other.text)] {
            if own.is_empty() {
                *own = other;
            }
        }
    }

    pub fn entry(&self) -> Entry<'_> {
        let Self { stamp, event, tries, port_guid, code, node, text, .. } = self;
        let (line, time) = (stamp.line, &stamp.text);
        Entry { event: *event, line, tries: *tries, port_guid: *port_guid, time, code, node, text }
    }
}
