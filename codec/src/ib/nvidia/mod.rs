//! The attributes of NVIDIA's devices, formerly Mellanox's.
//!
//! Any vendor may use IDs from 0xff00, and a MAD does not say whose it is. They are read as NVIDIA's.
//! `docs/coverage-nvidia.md` gives the source of each layout.

mod congestion;
mod management;
pub(super) mod notices;
mod ports;
mod registers;
mod routing;

pub use super::smp::MaskedSlToVlMappingTable;
pub use congestion::*;
pub use management::*;
pub use notices::*;
pub use ports::*;
pub use registers::*;
pub use routing::*;

pub(crate) static DEFINITIONS: &[&[crate::Definition]] = &[
    routing::DEFINITIONS,
    routing::arbiter_records::DEFINITIONS,
    ports::DEFINITIONS,
    management::DEFINITIONS,
    management::vendor_class::DEFINITIONS,
    management::node_to_node::DEFINITIONS,
    management::nvlink::DEFINITIONS,
    management::sharp::DEFINITIONS,
    congestion::DEFINITIONS,
];
