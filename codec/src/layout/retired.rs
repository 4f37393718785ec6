//! Reserved fields of earlier releases, whose bits have since been given a meaning.

/// A reserved field that a layout no longer has. Stored JSON may still name it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Retired {
    /// Such as `reserved_16`.
    pub name: &'static str,
    /// Bits from the start of the layout.
    pub offset: usize,
    /// Width in bits.
    pub bits: usize,
    /// Whether it was a string of bytes, and not a number.
    pub is_bytes: bool,
}

impl Retired {
    #[doc(hidden)]
    pub const fn new(name: &'static str, offset: usize, bits: usize, is_bytes: bool) -> Self {
        Self { name, offset, bits, is_bytes }
    }
}
