use super::{Count, Declared, Field, Kind, Retired};

/// The fields of one layout. Two tables are equal only if they are the same table.
#[derive(Debug)]
#[non_exhaustive]
pub struct Table {
    /// The layer's name, such as `port_info`. Forms of one header share it.
    pub name: &'static str,
    /// The Rust type's name.
    pub title: &'static str,
    /// What the layout is for.
    pub doc: &'static str,
    /// Size in bytes, before any final field of variable length.
    pub len: usize,
    /// Size of the shortest valid form.
    pub min_len: usize,
    /// The fields, in wire order.
    pub fields: &'static [Field],
    /// The fields that have a [`summary`](Field::summary), or hold a layout that may.
    pub summarised: &'static [&'static Field],
    /// The reserved fields that it had in earlier releases, and has no more.
    pub retired: &'static [Retired],
    /// The final field, if its length varies.
    pub(crate) tail: Option<&'static Field>,
    /// The field that numbers a block of a longer table.
    block: Option<&'static Field>,
    #[cfg(feature = "cross-check")]
    pub(super) model: Option<super::cross_check::Model>,
}

impl Table {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        title: &'static str,
        doc: &'static str,
        len: usize,
        min_len: usize,
        fields: &'static [Field],
        summarised: &'static [&'static Field],
    ) -> Self {
        let (mut tail, mut block, mut rest) = (None, None, fields);
        while let [field, later @ ..] = rest {
            if field.block {
                block = Some(field);
            }
            if matches!(field.count, Count::Entries(_) | Count::Bytes(_)) {
                tail = Some(field);
            }
            rest = later;
        }
        Self {
            name,
            title,
            doc,
            len,
            min_len,
            fields,
            summarised,
            retired: &[],
            tail,
            block,
            #[cfg(feature = "cross-check")]
            model: None,
        }
    }

    #[doc(hidden)]
    pub const fn retiring(self, retired: &'static [Retired]) -> Self {
        Self { retired, ..self }
    }

    /// Links the table to its type's deku code. Without the feature this does nothing, so that no
    /// program carries that code for every attribute.
    #[doc(hidden)]
    pub const fn declared_by<L: Declared>(self) -> Self {
        Self {
            #[cfg(feature = "cross-check")]
            model: Some(super::cross_check::Model::of::<L>()),
            ..self
        }
    }

    /// The same layout, with some of its bits read as other fields.
    pub(crate) const fn with_fields(&self, fields: &'static [Field]) -> Self {
        Self {
            fields,
            #[cfg(feature = "cross-check")]
            model: None,
            ..*self
        }
    }

    /// The block number in `bytes`, if the layout has one.
    #[inline]
    pub(crate) fn block_in(&self, bytes: &[u8]) -> Option<u32> {
        let field = self.block?;
        let Kind::Number(number) = &field.kind else { return None };
        Some(number.read(bytes, field.offset) as u32)
    }

    /// Whether this has the same fields in the same places, apart from an optional rest. The forms
    /// of Omni-Path's ClassPortInfo differ only in what they call the capabilities, and an SMP's
    /// SL-to-VL table may go on with masks.
    #[cold]
    pub(super) fn is_laid_out_as(&self, other: &Self) -> bool {
        let place = |field: &Field| (field.name, field.offset, field.bits);
        let is_shared = |field: &&Field| self.len == other.len || field.offset < 8 * self.min_len;
        self.name == other.name
            && (self.len == other.len || (self.min_len == other.len && self.tail.is_none()))
            && self.fields.iter().filter(is_shared).map(place).eq(other.fields.iter().map(place))
    }

    /// The field with this name.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl PartialEq for Table {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self, other)
    }
}

impl Eq for Table {}
