//! Reads and writes C structures of whole bytes, in which every value is valid.

use crate::DecodeError;
use deku::{DekuContainerRead, DekuContainerWrite};

/// Reads a `T` of `N` bytes from the first `len` of `bytes`. Any bytes after those read as zero.
pub(super) fn read<T: for<'a> DekuContainerRead<'a>, const N: usize>(
    layer: &'static str,
    len: usize,
    bytes: &[u8],
) -> Result<T, DecodeError> {
    let short = DecodeError::Short { layer, offset: 0, needed: len, available: bytes.len() };
    let mut whole = [0; N];
    whole[..len].copy_from_slice(bytes.get(..len).ok_or(short)?);
    T::from_bytes((&whole, 0)).map(|(_, value)| value).map_err(|_| short)
}

pub(super) fn write<const N: usize>(value: &impl DekuContainerWrite) -> [u8; N] {
    let bytes = value.to_bytes().ok().and_then(|bytes| bytes.try_into().ok());
    bytes.expect("the structure has N bytes, and no field can be too wide")
}
