use super::wire::{Place, Wire};
use super::{Choice, Format, Meaning, Number, Radix, Sensitivity, Table};

/// One row of a [`Table`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Field {
    /// The field's name within its layer.
    pub name: &'static str,
    /// What it holds.
    pub doc: &'static str,
    /// Bits from the start of the layout.
    pub offset: usize,
    /// Width in bits of the value or, for a table, of one entry.
    pub bits: usize,
    /// The type of the value or entry.
    pub kind: Kind,
    /// How many values it has.
    pub count: Count,
    /// Whether the specification gives these bits no meaning.
    pub reserved: bool,
    /// What its value gives away, if anything.
    pub sensitivity: Option<Sensitivity>,
    /// Whether it counts faults.
    pub error_counter: bool,
    /// How it appears in a one-line summary, if it does.
    pub summary: Option<Summary>,
    /// What a table's entries are numbered by.
    pub index: Option<Index>,
    /// The value of a table entry that is not in use.
    pub unused: Option<u64>,
    /// The layouts that these bytes can start with.
    pub choice: Option<Choice>,
    pub(super) bytes_name: &'static str,
    pub(super) block: bool,
    pub(super) first_component: Option<u32>,
    pub(super) component_count: Option<u32>,
}

/// The type of a field's value.
#[derive(Debug, Clone, Copy)]
pub enum Kind {
    /// An unsigned integer.
    Number(Number),
    /// A string of bytes.
    Bytes(Format),
    /// An embedded layout.
    Struct(&'static Table),
}

/// How many values a field has.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Count {
    /// One.
    One,
    /// A table of this many entries.
    Fixed(usize),
    /// A table whose length earlier fields give.
    Entries(Rule),
    /// One string of bytes whose length earlier fields give.
    Bytes(Rule),
}

/// A deku expression, evaluated on a layout's bytes and context.
type Expression = fn(&[u8], usize) -> usize;

/// Works out a count.
#[derive(Debug, Clone, Copy)]
pub struct Rule {
    count: Expression,
    context: Expression,
}

/// How a field appears in a one-line summary.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Summary {
    /// The word before the value. It may be empty.
    pub label: &'static str,
    /// Whether to leave out a zero.
    pub nonzero: bool,
    /// Whether to give the number as well as its name.
    pub numbered: bool,
}

/// What the entries of a table are numbered by.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Index {
    /// Such as `LID`.
    pub label: &'static str,
    /// The number of the first entry of block 0.
    pub first: u32,
}

impl Count {
    /// Whether the field is a table.
    pub const fn is_list(&self) -> bool {
        matches!(self, Self::Fixed(_) | Self::Entries(_))
    }

    /// The count, and the context of each entry.
    #[inline]
    pub(super) fn evaluate(&self, bytes: &[u8], context: usize) -> (usize, usize) {
        match self {
            Self::One => (1, 0),
            Self::Fixed(count) => (*count, 0),
            Self::Entries(rule) | Self::Bytes(rule) => {
                ((rule.count)(bytes, context), (rule.context)(bytes, context))
            }
        }
    }
}

impl Field {
    /// The bytes between the end of an attribute and the end of the room that it has.
    pub const PADDING: &'static Field = &Field::new::<crate::Bytes<0>>(
        "padding",
        "",
        "Bytes that no field holds, at the end of the attribute's space.",
        Place::START,
    )
    .as_reserved();

    /// Stands for the field of an item that is a whole attribute.
    pub(super) const ATTRIBUTE: &'static Field =
        &Field::new::<crate::Bytes<0>>("data", "", "The attribute.", Place::START);

    /// For a text or a route, the name under which a view also gives all its bytes, when the
    /// readable form leaves some out.
    #[inline]
    pub fn bytes_name(&self) -> Option<&'static str> {
        let lossy = matches!(self.kind, Kind::Bytes(Format::Text | Format::Route));
        (lossy && !self.count.is_list()).then_some(self.bytes_name)
    }

    /// Whether it says which ports or counters are meant, and so has a meaning in a Get too.
    pub fn selects(&self) -> bool {
        self.name.ends_with("_select") || self.name.ends_with("_select_mask")
    }
}

// The derive builds each row with these.
#[doc(hidden)]
impl Field {
    pub const fn new<T: Wire>(
        name: &'static str,
        bytes_name: &'static str,
        doc: &'static str,
        place: Place,
    ) -> Self {
        let mut kind = T::KIND;
        if let Kind::Number(number) = &mut kind {
            number.bits = place.bits;
            number.lsb_first = place.lsb_first;
        }
        Self {
            name,
            doc,
            offset: place.offset,
            bits: place.bits,
            kind,
            count: T::COUNT,
            reserved: false,
            sensitivity: kind.sensitivity(),
            error_counter: false,
            summary: None,
            index: None,
            unused: None,
            choice: None,
            bytes_name,
            block: false,
            first_component: None,
            component_count: None,
        }
    }

    pub(crate) const fn moved(self, bits: usize) -> Self {
        Self { offset: self.offset + bits, ..self }
    }

    pub(crate) const fn renamed(self, name: &'static str, doc: &'static str) -> Self {
        Self { name, doc, ..self }
    }

    pub const fn as_reserved(self) -> Self {
        Self { reserved: true, sensitivity: Some(Sensitivity::Opaque), ..self.in_hex() }
    }

    pub const fn sensitive(mut self, sensitivity: Option<Sensitivity>) -> Self {
        if let Kind::Number(number) = &mut self.kind {
            number.sensitivity = sensitivity;
        }
        Self { sensitivity, ..self }
    }

    pub const fn in_hex(mut self) -> Self {
        if let Kind::Number(number) = &mut self.kind {
            number.radix = Radix::Hex;
        }
        self
    }

    pub const fn meaning(mut self, meaning: Meaning) -> Self {
        let Kind::Number(number) = &mut self.kind else {
            panic!("only a number has a meaning");
        };
        number.meaning = meaning;
        self
    }

    pub const fn as_error_counter(self) -> Self {
        Self { error_counter: true, ..self.summarised(self.name, true, false) }
    }

    pub const fn summarised(self, label: &'static str, nonzero: bool, numbered: bool) -> Self {
        let nonzero = nonzero || self.error_counter;
        Self { summary: Some(Summary { label, nonzero, numbered }), ..self }
    }

    pub const fn indexed(self, label: &'static str, first: u32) -> Self {
        Self { index: Some(Index { label, first }), ..self }
    }

    pub const fn as_block(self) -> Self {
        Self { block: true, ..self }
    }

    pub const fn unused_when(self, value: u64) -> Self {
        Self { unused: Some(value), ..self }
    }

    pub const fn first_component(self, bit: u32) -> Self {
        Self { first_component: Some(bit), ..self }
    }

    pub const fn component_count(self, count: u32) -> Self {
        Self { component_count: Some(count), ..self }
    }

    pub const fn holding(self, choice: Choice) -> Self {
        Self { choice: Some(choice), ..self }
    }

    pub const fn counted_by(self, count: Expression, context: Expression) -> Self {
        Self { count: Count::Entries(Rule { count, context }), ..self }
    }

    pub const fn sized_by(self, count: Expression) -> Self {
        let count = Count::Bytes(Rule { count, context: |_, _| 0 });
        let kind = Kind::Bytes(Format::Hex);
        Self { kind, count, sensitivity: kind.sensitivity(), ..self }
    }
}
