//! The types that fields have.

mod ids;
pub(crate) mod macros;
mod strings;
mod timeout;

pub use ids::{Guid, Key, Lid, OpaLid, PKey, QKey, Qpn};
pub use macros::Unassigned;
pub use strings::{Bytes, Gid, IpAddress, PortMask, Route, ServiceKey, Text, ports_of_mask};
pub use timeout::{Timeout, write_duration};
