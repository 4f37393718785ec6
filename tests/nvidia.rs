//! NVIDIA's attributes, as the program shows, encodes and judges them.

mod ports;
mod registers;
mod routing;
mod stored;
pub mod traps;
mod virtual_ports;
