//! NVIDIA's attributes, as the program shows, encodes and judges them.

mod registers;
mod stored;
pub mod traps;
