use super::{ClassHeader, Mad, MadView};
use crate::layout::{Accessor, Wire};
use crate::{Attribute, DecodeError, EncodeError, Method};
use alloc::{vec, vec::Vec};
use core::marker::PhantomData;

/// A request to the SA that gives some fields of record `R`. Its ComponentMask follows from them.
/// The [crate's page](crate) has an example.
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

    /// Whether `record` has the given value in every field that is given. Fields that the SA reads
    /// in other ways, such as a PathRecord's selectors and NumbPath, are left to the caller, who
    /// can take them out with [`without`](Self::without).
    pub fn matches(&self, record: &R) -> bool {
        let Ok(record) = record.encode() else { return false };
        let mut matches = true;
        R::TABLE.for_each_component(&mut |component| {
            matches &=
                component.mask & self.mask == 0 || component.is_equal_in(&record, &self.record);
        });
        matches
    }

    /// The value of one field, if it is given.
    pub fn get<T: Wire>(&self, field: Accessor<R, T>) -> Option<T> {
        field.read(&self.record).filter(|_| self.mask & Self::component(field).0 != 0)
    }

    /// The same query, in which one field is not given.
    pub fn without<T: Wire>(self, field: Accessor<R, T>) -> Self {
        Self { mask: self.mask & !Self::component(field).0, ..self }
    }

    /// The bits of a field in the mask, and its name.
    fn component<T: Wire>(field: Accessor<R, T>) -> (u64, &'static str) {
        let (mut mask, mut name) = (0, "");
        R::TABLE.for_each_component(&mut |component| {
            if component.overlaps(field.offset()..field.offset() + field.bits()) {
                mask |= component.mask;
                name = component.field.name;
            }
        });
        (mask, name)
    }

    /// Gives one field.
    pub fn with<T: Wire>(mut self, field: Accessor<R, T>, mut value: T) -> Self {
        let (mask, name) = Self::component(field);
        self.mask |= mask;
        if !field.write(&mut self.record, &value) {
            let mut widest = 0;
            value.visit(field.bits(), &mut |_, number| {
                widest = widest.max(number);
                number
            });
            let bits = field.bits() / T::ENTRIES;
            self.error.get_or_insert(EncodeError::TooWide {
                layer: R::TABLE.name,
                field: name,
                value: widest,
                bits,
            });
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
}

impl<R: Attribute> Default for Query<R> {
    fn default() -> Self {
        Self::new()
    }
}
