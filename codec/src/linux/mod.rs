//! Linux's interfaces, for a program that does its own I/O. The crate `mad-umad` does it for you.
//!
//! To use `/dev/infiniband/umad*`, pass [`Registration::encode_request`] to the
//! [`REGISTER_AGENT2`] ioctl. Each `read` or `write` is then a [`UmadHeader`] and a MAD. ibsim takes
//! only [`REGISTER_AGENT`], after which the header has its [original size](UmadHeaderSize::Original).
//!
//! ```
//! use mad_codec::linux::{Registration, UmadHeader, UmadHeaderSize};
//! use mad_codec::{Lid, Mad, Method, Protocol};
//!
//! let request = Registration::new(Protocol::Perf).encode_request();
//! // ioctl(fd, REGISTER_AGENT2, &mut request) fills in the agent's number.
//! let (agent, _) = Registration::decode_request(&request)?;
//!
//! let mad = Mad::new(Protocol::Perf, Method::Get, 0x0001);
//! let header = UmadHeader { timeout_ms: 100, ..UmadHeader::to(agent, Lid(5), mad.header.mgmt_class) };
//! let written = header.encode(UmadHeaderSize::WithPKeyIndex, &mad.encode()?);
//!
//! let (read, bytes) = UmadHeader::decode(UmadHeaderSize::WithPKeyIndex, &written)?;
//! assert_eq!((read.lid, Mad::decode(bytes)?), (Lid(5), mad));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! These structures never leave the machine, so most of their fields have its byte order.

mod capabilities;
mod driver;
mod host;
#[cfg(feature = "netlink")]
pub mod netlink;
mod registration;
mod umad;

pub use capabilities::{CoreCapabilities, VerbsPortCapabilities};
pub use driver::DriverId;
pub use registration::{
    Delivery, ENABLE_PKEY, MethodMask, REGISTER_AGENT, REGISTER_AGENT2, Registration,
    RegistrationFlags, UNREGISTER_AGENT,
};
pub use umad::{UmadHeader, UmadHeaderSize};
