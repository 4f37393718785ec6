use super::matching::Candidate;
use super::{ClassHeader, Mad, MadView};
use crate::ib::sa::{PortInfoRecord, PortInfoRecordModifier};
use crate::layout::{Accessor, Layout, Number, Wire};
use crate::{Attribute, DecodeError, EncodeError, Method};
use alloc::{vec, vec::Vec};
use core::marker::PhantomData;

const MATCH_CAPABILITY_BITS: u32 =
    1 << (31 - PortInfoRecordModifier::MATCH_CAPABILITY_BITS.offset());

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
    modifier: u32,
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
        Self { record: vec![0; R::LEN], mask: 0, modifier: 0, error: None, kind: PhantomData }
    }

    /// A query that gives each field of `record` that is not zero. Add those that must be zero with
    /// [`with`](Self::with), such as the service level of a new group, or the selector `GreaterThan`.
    pub fn of(record: &R) -> Self {
        let record = match record.encode() {
            Ok(record) => record,
            Err(error) => return Self { error: Some(error), ..Self::new() },
        };
        let mut mask = 0;
        R::TABLE.for_each_component(&mut |component| {
            // A list at the end, such as a MultiPathRecord's, has no bit.
            let is_field = !component.field.reserved && component.offset < 8 * R::LEN;
            if is_field && component.is_set_in(&record) {
                mask |= component.mask;
            }
        });
        Self { record, mask, ..Self::new() }
    }

    /// The query that a request makes, for the side that answers it.
    ///
    /// # Errors
    /// If the request is not for records of type `R`, or is cut short.
    pub fn from_request(request: &MadView<'_>) -> Result<Self, DecodeError> {
        request.attribute::<R>()?;
        let mask = request.component_mask().unwrap_or(0);
        Ok(Self {
            record: request.data().into(),
            mask,
            modifier: request.attr_mod(),
            ..Self::new()
        })
    }

    /// Whether an SA that has `record` returns it. Each field that is given must be equal, except
    /// where OpenSM has another rule:
    ///
    /// | Field | Matches |
    /// |---|---|
    /// | MTU, rate, packet lifetime | As its [`Selector`](crate::ib::sa::Selector) says. With `Best`, or in InfiniBand's records with no selector, anything |
    /// | A path's service ID, QoS class, raw traffic, preference and `numb_path` | Anything. The caller limits the number of paths |
    /// | A path's flow label, hop limit and traffic class | Anything, unless the path leads to a group. Then its MTU, rate and lifetime match anything instead |
    /// | `reversible` | If `false`, anything |
    /// | The P_Key of a path or group | The same partition. For a group, one of the two must be a full member's |
    /// | The GID of a path's end or of a member | If link-local, the same GUID under any prefix |
    /// | A port's LID | Each of the LIDs that its LMC gives it |
    /// | Capability masks | With [`matching_capability_bits`](Self::matching_capability_bits), at least the given bits |
    /// | Text | Up to its NUL |
    /// | A group's lifetime, a port's `options`, a service's lease, reserved fields | Anything |
    ///
    /// Three things are left to an SA, since a record does not show them. It may lower a path's MTU,
    /// rate or lifetime to suit the query, before matching. It takes any of a port's LIDs in other
    /// records too. And after matching, it blanks keys and members for a requester with no SM_Key.
    ///
    /// To compare a field in another way, [`get`](Self::get) it and take it out with
    /// [`without`](Self::without).
    pub fn matches(&self, record: &R) -> bool {
        let by_capability_bits =
            R::TABLE == PortInfoRecord::TABLE && self.modifier & MATCH_CAPABILITY_BITS != 0;
        let (table, query, mask) = (R::TABLE, &self.record[..], self.mask);
        record.encode().is_ok_and(|record| {
            Candidate { table, query, mask, by_capability_bits, record: &record }.matches()
        })
    }

    /// The value of one field, if it is given.
    pub fn get<T: Wire>(&self, field: Accessor<R, T>) -> Option<T> {
        field.read(&self.record).filter(|_| self.mask & Self::mask_of(field) != 0)
    }

    /// The same query, in which one field is not given.
    pub fn without<T: Wire>(self, field: Accessor<R, T>) -> Self {
        Self { mask: self.mask & !Self::mask_of(field), ..self }
    }

    /// Gives one field. An SA may ignore an MTU, rate or packet lifetime whose selector is not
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
    /// If a value was too wide for its field, or a list disagreed with its count.
    pub fn request(self, method: Method) -> Result<Mad, EncodeError> {
        self.error.map_or(Ok(()), Err)?;
        let mut mad = Mad::get::<R>().with_modifier(self.modifier).with_data(self.record)?;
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

impl Query<PortInfoRecord> {
    /// Asks for the ports that have at least the given capabilities, instead of exactly those.
    pub fn matching_capability_bits(self) -> Self {
        Self { modifier: self.modifier | MATCH_CAPABILITY_BITS, ..self }
    }
}
