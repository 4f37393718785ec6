//! How a field's type is read, written and visited. The derive composes these, and `cross_check`
//! compares the result with deku's.

use super::{Count, Field, Kind, Number, bits};
use alloc::vec::Vec;

/// Where a value lies within its layout.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    /// Bits from the start of the layout.
    pub offset: usize,
    /// Width of the value or, for a table, of one entry.
    pub bits: usize,
    pub(crate) lsb_first: bool,
    /// The `ctx` value that the enclosing layout hands to this one.
    pub context: usize,
}

impl Place {
    /// The start of the bytes.
    pub const START: Self = Self { offset: 0, bits: 0, lsb_first: false, context: 0 };

    /// The place of a `T`, which is checked at compile time.
    pub const fn new<T: Wire>(offset: usize, bits: usize, lsb_first: bool) -> Self {
        if let Kind::Number(_) = T::KIND {
            assert!(bits <= T::BITS, "the field is wider than its type");
            assert!(offset % 8 + bits <= 64, "the field spans nine bytes");
        } else {
            assert!(
                offset.is_multiple_of(8) && bits == T::BITS,
                "only a number can lie within a byte"
            );
        }
        Self { offset, bits, lsb_first, context: 0 }
    }

    /// The first bit after a `T` that lies here.
    pub const fn end<T: Wire>(self) -> usize {
        self.offset + self.bits * T::ENTRIES
    }

    #[inline]
    pub(crate) const fn moved(self, bits: usize) -> Self {
        Self { offset: self.offset + bits, ..self }
    }

    /// The bytes from here on.
    #[inline]
    pub fn start_of(self, bytes: &[u8]) -> &[u8] {
        bytes.get(self.offset / 8..).unwrap_or_default()
    }

    /// The bytes from here on, to write to.
    #[inline]
    pub fn start_of_mut(self, bytes: &mut [u8]) -> &mut [u8] {
        bytes.get_mut(self.offset / 8..).unwrap_or_default()
    }
}

/// Takes the width and value of each number or byte in wire order, and returns its new value.
pub type Visitor<'a> = dyn FnMut(usize, u64) -> u64 + 'a;

/// A type that can be a field of a layout. The [`Layout`](macro@super::Layout) derive implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a layout",
    note = "a field is `bool`, `u8` to `u64`, a type of mad-codec's such as `Guid` or `Text<N>`, another layout, or an array of these",
    note = "declare an enum with `mad_codec::codes!`, and named bits with `mad_codec::flags!`",
    note = "a `Vec` comes last, with `#[deku(count = \"...\")]` or `#[deku(read_all)]`"
)]
pub trait Wire: Sized {
    #[doc(hidden)]
    const KIND: Kind;
    #[doc(hidden)]
    const BITS: usize;
    #[doc(hidden)]
    const COUNT: Count = Count::One;
    #[doc(hidden)]
    const ENTRIES: usize = 1;

    /// Fields past the end read as zero.
    #[doc(hidden)]
    fn read(bytes: &[u8], at: Place) -> Self;

    /// Says whether the value fitted.
    #[doc(hidden)]
    fn write(&self, bytes: &mut [u8], at: Place) -> bool;

    #[doc(hidden)]
    fn visit(&mut self, bits: usize, visit: &mut Visitor<'_>);

    /// Size of a final `Vec`.
    #[doc(hidden)]
    #[inline]
    fn tail_bits(&self) -> usize {
        0
    }
}

/// A field type that is one unsigned integer on the wire.
#[doc(hidden)]
pub trait Numeric: Copy {
    const NUMBER: Number;

    fn from_raw(raw: u64) -> Self;

    fn to_raw(self) -> u64;
}

#[diagnostic::do_not_recommend]
impl<T: Numeric> Wire for T {
    const KIND: Kind = Kind::Number(T::NUMBER);
    const BITS: usize = T::NUMBER.bits;

    #[inline(always)]
    fn read(bytes: &[u8], at: Place) -> Self {
        T::from_raw(bits::read_fixed(bytes, at.offset, at.bits, at.lsb_first))
    }

    #[inline(always)]
    fn write(&self, bytes: &mut [u8], at: Place) -> bool {
        bits::write_fixed(bytes, at.offset, at.bits, at.lsb_first, self.to_raw())
    }

    fn visit(&mut self, bits: usize, visit: &mut Visitor<'_>) {
        *self = T::from_raw(visit(bits, self.to_raw()));
    }
}

/// A value that a deku `count` or `ctx` expression can have.
pub trait Size {
    /// The value, or `usize::MAX` if it is larger.
    fn size(self) -> usize;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Numeric for $integer {
            const NUMBER: Number = Number::decimal(Self::BITS as usize);

            #[inline]
            fn from_raw(raw: u64) -> Self {
                raw as Self
            }

            #[inline]
            fn to_raw(self) -> u64 {
                self.into()
            }
        }

        impl Size for $integer {
            fn size(self) -> usize {
                self.try_into().unwrap_or(usize::MAX)
            }
        }
    )*};
}
integers!(u8, u16, u32, u64);

impl Size for usize {
    fn size(self) -> usize {
        self
    }
}

impl<T: Size + Copy> Size for &T {
    fn size(self) -> usize {
        (*self).size()
    }
}

impl Numeric for bool {
    // Without `bits = 1` deku gives a bool a whole byte. Counting 8 bits here too makes the derive's
    // check of the layout's size catch that mistake.
    const NUMBER: Number = Number::decimal(8);

    #[inline]
    fn from_raw(raw: u64) -> Self {
        raw != 0
    }

    #[inline]
    fn to_raw(self) -> u64 {
        self.into()
    }
}

impl<T: Wire, const N: usize> Wire for [T; N] {
    const KIND: Kind = T::KIND;
    const BITS: usize = T::BITS;
    const COUNT: Count = Count::Fixed(N);
    const ENTRIES: usize = {
        assert!(T::ENTRIES == 1, "a table of tables needs a layout for its rows");
        N
    };

    #[inline]
    fn read(bytes: &[u8], at: Place) -> Self {
        core::array::from_fn(|index| T::read(bytes, at.moved(index * at.bits)))
    }

    #[inline]
    fn write(&self, bytes: &mut [u8], at: Place) -> bool {
        write_tail(self, bytes, at)
    }

    fn visit(&mut self, bits: usize, visit: &mut Visitor<'_>) {
        visit_all(self, bits, visit);
    }
}

/// Reads the `Vec` that ends a layout. It stops with the bytes, whatever the count claims.
pub fn read_tail<T: Wire>(bytes: &[u8], mut at: Place, field: &Field, context: usize) -> Vec<T> {
    let count;
    (count, at.context) = field.count.evaluate(bytes, context);
    let mut entries = Vec::new();
    while entries.len() < count && at.offset < 8 * bytes.len() {
        let entry = T::read(bytes, at);
        at = at.moved(at.bits + entry.tail_bits());
        entries.push(entry);
    }
    entries
}

/// Writes entries one after another, and says whether all fitted.
#[inline]
pub fn write_tail<T: Wire>(entries: &[T], bytes: &mut [u8], mut at: Place) -> bool {
    let mut fitted = true;
    for entry in entries {
        fitted &= entry.write(bytes, at);
        at = at.moved(at.bits + entry.tail_bits());
    }
    fitted
}

/// Writes the `Vec` that ends a layout, and says whether it fitted and is as long as the fields
/// before it say. Those are written already.
pub fn write_counted<T: Wire>(
    entries: &[T],
    bytes: &mut [u8],
    mut at: Place,
    field: &Field,
    context: usize,
) -> bool {
    let count;
    (count, at.context) = field.count.evaluate(bytes, context);
    write_tail(entries, bytes, at) && entries.len() == count
}

/// Bits that the entries take.
pub fn tail_bits<T: Wire>(entries: &[T], at: Place) -> usize {
    entries.iter().map(|entry| at.bits + entry.tail_bits()).sum()
}

/// Visits each entry in turn.
pub fn visit_all<T: Wire>(entries: &mut [T], bits: usize, visit: &mut Visitor<'_>) {
    entries.iter_mut().for_each(|entry| entry.visit(bits, visit));
}
