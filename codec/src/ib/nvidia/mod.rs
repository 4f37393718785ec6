//! The attributes of NVIDIA's devices, formerly Mellanox's.
//!
//! Any vendor may use IDs from 0xff00, and a MAD does not say whose it is. They are read as NVIDIA's.
//! `docs/coverage-nvidia.md` gives the source of each layout.

pub(super) mod congestion;
pub(super) mod management;
pub(super) mod notices;
pub(super) mod ports;
mod registers;
pub(super) mod routing;

pub use congestion::*;
pub use management::*;
pub use notices::*;
pub use ports::*;
pub use registers::*;
pub use routing::*;
