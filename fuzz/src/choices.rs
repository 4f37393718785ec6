//! Reads a fuzzer's input as a series of decisions.

/// Once the bytes run out, every number is 0.
pub struct Choices<'a>(pub &'a [u8]);

impl<'a> Choices<'a> {
    /// Up to `len` bytes.
    pub fn bytes(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(..len.min(self.0.len())).unwrap_or_default()
    }

    /// A big-endian number of `len` bytes.
    pub fn number(&mut self, len: usize) -> u64 {
        self.bytes(len).iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    pub fn byte(&mut self) -> u8 {
        self.number(1) as u8
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.number(if limit > 256 { 2 } else { 1 }) as usize % limit
    }

    pub fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }
}
