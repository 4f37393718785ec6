use super::Layout;
use super::wire::{Place, Wire};
use core::fmt;
use core::marker::PhantomData;

/// One field of layout `L`, of type `T`. Each layout has a constant for each of its fields.
///
/// ```
/// use mad_codec::{MadHeader, Method};
///
/// assert_eq!(MadHeader::METHOD.read(&[1, 0x81, 1, 0x81]), Some(Method::GetResp));
/// assert_eq!(MadHeader::TID.read(&[1, 0x81, 1, 0x81]), None);
/// ```
pub struct Accessor<L, T> {
    place: Place,
    types: PhantomData<fn(L) -> T>,
}

impl<L, T: Wire> Accessor<L, T> {
    #[doc(hidden)]
    pub const fn new(place: Place) -> Self {
        Self { place, types: PhantomData }
    }

    /// Bits from the start of the layout.
    pub const fn offset(self) -> usize {
        self.place.offset
    }

    /// Width in bits.
    pub const fn bits(self) -> usize {
        self.place.bits * T::ENTRIES
    }

    /// The field's value in `bytes`, which start with an `L`, or `None` if they end too soon.
    #[inline(always)]
    pub fn read(self, bytes: &[u8]) -> Option<T> {
        // A closure here is not always inlined, and the place would then not be a constant.
        if self.place.end::<T>().div_ceil(8) > bytes.len() {
            return None;
        }
        Some(self.read_or_zero(bytes))
    }

    #[inline(always)]
    pub(crate) fn read_or_zero(self, bytes: &[u8]) -> T {
        T::read(bytes, self.place)
    }

    /// Sets the field in `bytes`, which start with an `L`. Returns `false` if they end too soon or
    /// the value is too wide, and the field is then unspecified.
    #[inline]
    #[must_use]
    pub fn write(self, bytes: &mut [u8], value: &T) -> bool {
        value.write(bytes, self.place)
    }

    /// A field of the layout that this field embeds.
    pub const fn then<U: Wire>(self, inner: Accessor<T, U>) -> Accessor<L, U>
    where
        T: Layout,
    {
        Accessor::new(inner.place.moved(self.place.offset))
    }
}

impl<L, T> Clone for Accessor<L, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L, T> Copy for Accessor<L, T> {}

impl<L, T> fmt::Debug for Accessor<L, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Accessor").field(&self.place).finish()
    }
}
