//! The headers of a MAD: the base header, RMPP's, and one for each class.

mod base;
mod class;
mod rmpp;
mod smp;
mod status;

pub use base::{MadHeader, Method, MgmtClass};
pub use class::{
    BmHeader, CcHeader, CcLogHeader, DmHeader, MellanoxHeader, NodeToNodeHeader, NvLinkHeader, Oui,
    PmHeader, SaHeader, SharpHeader, SnmpHeader, VendorHeader,
};
pub use rmpp::{RmppHeader, RmppStatus, RmppType};
pub use smp::{DirectedControl, DirectedSmpHeader, OpaDirectedSmpHeader, OpaSmpHeader, SmpHeader};
pub use status::{ClassStatus, DmStatus, OpaPaStatus, OpaPmStatus, SaStatus, Status, StatusCode};

pub(crate) use rmpp::ACK_TABLE;
pub(crate) use smp::DIRECTED_BASE_TABLE;
