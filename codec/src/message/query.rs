use super::{ClassHeader, Mad};
use crate::layout::{Accessor, Wire};
use crate::{Attribute, EncodeError, Method};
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

    /// Gives one field.
    pub fn with<T: Wire>(mut self, field: Accessor<R, T>, mut value: T) -> Self {
        let mut name = "";
        R::TABLE.for_each_component(&mut |component| {
            if component.overlaps(field.offset()..field.offset() + field.bits()) {
                self.mask |= component.mask;
                name = component.field.name;
            }
        });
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
