use super::{ClassHeader, Mad, MadView};
use crate::ib::sa::Selector;
use crate::layout::{Accessor, Component, Kind, Meaning, Number, Wire};
use crate::{Attribute, DecodeError, EncodeError, Method};
use alloc::{vec, vec::Vec};
use core::marker::PhantomData;

/// A request to the SA that gives some fields of record `R`. Its ComponentMask follows from them.
/// The [crate's page](crate) has an example.
///
/// Only the records of the SA have a mask:
///
/// ```compile_fail,E0080
/// let query = mad_codec::Query::<mad_codec::ib::smp::NodeInfo>::new();
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Query<R> {
    record: Vec<u8>,
    mask: u64,
    error: Option<EncodeError>,
    kind: PhantomData<R>,
}

impl<R: Attribute> Query<R> {
    /// A query that gives no field, and so matches every record.
    pub fn new() -> Self {
        const {
            let is_record = matches!(R::PROTOCOL, Some(protocol) if protocol.has_records());
            assert!(is_record, "this attribute is no record of the SA");
        }
        Self { record: vec![0; R::LEN], mask: 0, error: None, kind: PhantomData }
    }

    /// The query that a request makes, for the side that answers it.
    ///
    /// # Errors
    /// If the request is not for records of type `R`, or is cut short.
    pub fn from_request(request: &MadView<'_>) -> Result<Self, DecodeError> {
        request.attribute::<R>()?;
        let mask = request.component_mask().unwrap_or(0);
        Ok(Self { record: request.data().into(), mask, ..Self::new() })
    }

    /// Whether `record` has the given value in every field that is given, except that:
    ///
    /// - An MTU, rate or packet lifetime whose [`Selector`] is given too is compared as that says.
    ///   `Best` matches any.
    /// - `numb_path` matches any record. The caller limits their number.
    /// - A `reversible` of `false` matches any path.
    ///
    /// To compare a field in another way, [`get`](Self::get) it and take it out with
    /// [`without`](Self::without).
    pub fn matches(&self, record: &R) -> bool {
        let Ok(record) = record.encode() else { return false };
        let (mut matches, mut next_selector) = (true, None);
        R::TABLE.for_each_component(&mut |component| {
            // A selector comes just before the field that it is for.
            let selector = next_selector.take();
            if component.mask & self.mask == 0 {
                return;
            }
            matches &= match (component.field.name, selector) {
                ("mtu_selector" | "rate_selector" | "packet_life_time_selector", _) => {
                    next_selector = Some(Selector::from(raw(&component, &self.record) as u8));
                    true
                }
                ("numb_path", _) | (_, Some(Selector::Best)) => true,
                ("reversible", _) => raw(&component, &record) >= raw(&component, &self.record),
                (_, Some(Selector::GreaterThan)) => is_less(&component, &self.record, &record),
                (_, Some(Selector::LessThan)) => is_less(&component, &record, &self.record),
                _ => component.is_equal_in(&record, &self.record),
            };
        });
        matches
    }

    /// The value of one field, if it is given.
    pub fn get<T: Wire>(&self, field: Accessor<R, T>) -> Option<T> {
        field.read(&self.record).filter(|_| self.mask & Self::mask_of(field) != 0)
    }

    /// The same query, in which one field is not given.
    pub fn without<T: Wire>(self, field: Accessor<R, T>) -> Self {
        Self { mask: self.mask & !Self::mask_of(field), ..self }
    }

    /// Gives one field. An SA may ignore an MTU, rate or packet lifetime whose [`Selector`] is not
    /// given too. A value that is too wide makes [`request`](Self::request) fail.
    pub fn with<T: Wire>(mut self, field: Accessor<R, T>, value: T) -> Self {
        self.mask |= Self::mask_of(field);
        if !field.write(&mut self.record, &value) {
            self.error = self.error.or_else(|| Self::too_wide(field, value));
        }
        self
    }

    /// The mask of the fields given so far.
    pub fn component_mask(&self) -> u64 {
        self.mask
    }

    /// The request: a Get or GetTable to look records up, a Set or Delete to change them.
    ///
    /// # Errors
    /// If a value was too wide for its field.
    pub fn request(self, method: Method) -> Result<Mad, EncodeError> {
        self.error.map_or(Ok(()), Err)?;
        let mut mad = Mad::get::<R>().with_data(self.record)?;
        mad.header.method = method;
        if let ClassHeader::Sa(sa) = &mut mad.class_header {
            sa.component_mask = self.mask;
        }
        Ok(mad)
    }

    fn mask_of<T: Wire>(field: Accessor<R, T>) -> u64 {
        let mut mask = 0;
        R::TABLE.for_each_component(&mut |component| {
            if component.overlaps(field.offset()..field.offset() + field.bits()) {
                mask |= component.mask;
            }
        });
        mask
    }

    /// The first number in `value` that does not fit its place.
    fn too_wide<T: Wire>(field: Accessor<R, T>, mut value: T) -> Option<EncodeError> {
        let (mut offset, mut wide) = (field.offset(), None);
        value.visit(field.bits() / T::ENTRIES, &mut |bits, number| {
            if number > Number::decimal(bits).max() {
                wide.get_or_insert((offset, bits, number));
            }
            offset += bits;
            number
        });
        let ((offset, bits, value), mut field) = (wide?, "");
        R::TABLE.for_each_component(&mut |component| {
            if component.overlaps(offset..offset + bits) {
                field = component.field.name;
            }
        });
        Some(EncodeError::TooWide { layer: R::TABLE.name, field, value, bits })
    }
}

impl<R: Attribute> Default for Query<R> {
    fn default() -> Self {
        Self::new()
    }
}

fn raw(component: &Component, record: &[u8]) -> u64 {
    Number::decimal(component.bits).read(record, component.offset)
}

/// Whether `component` is less in record `one` than in `other`. The codes of rates are not in order,
/// so a code is ranked by the number that its name starts with, such as `2.5 Gb/s`. A code with no
/// name is neither less nor greater.
fn is_less(component: &Component, one: &[u8], other: &[u8]) -> bool {
    let (one, other) = (raw(component, one), raw(component, other));
    let Kind::Number(codes @ Number { meaning: Meaning::Names(_), .. }) = component.field.kind
    else {
        return one < other;
    };
    let size = |code| codes.name(code)?.split(' ').next()?.parse::<f32>().ok();
    size(one).zip(size(other)).is_some_and(|(one, other)| one < other)
}
