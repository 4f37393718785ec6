//! Sends and serves Management Datagrams through Linux's umad devices, with no libibumad. The MADs
//! are [`mad_codec`]'s.
//!
//! | To | Use |
//! |---|---|
//! | List the local ports, or choose one | [`Port`] |
//! | Ask, and wait for the answer | [`Client`] |
//! | Have many requests in flight | [`Batch`] |
//! | Answer requests | [`Server`] |
//! | Register agents of your own, as for user RMPP | [`Device`] |
//!
//! ```no_run
//! use mad_codec::ib::sa::PathRecord;
//! use mad_codec::ib::smp::{NodeInfo, PortInfo};
//! use mad_codec::{Lid, Query, Route};
//! use mad_umad::{Client, Port};
//!
//! let mut client = Client::open(Port::find(None, None)?)?;
//!
//! let node: NodeInfo = client.get("0,1".parse::<Route<64>>()?, 0)?;
//! let port: PortInfo = client.get(Lid(3), 1)?;
//! let paths = client.table(Query::new().with(PathRecord::DLID, port.lid))?;
//! println!("{} has {} ports, and {} paths lead to LID 3", node.node_guid, node.num_ports, paths.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The devices are mostly root's alone. With no fabric, start ibsim and run the program under
//! `ibsim-run`. The crate's only `unsafe` code is its system calls.

#![cfg(unix)]

mod address;
mod batch;
mod client;
mod device;
mod error;
mod port;
mod server;
mod sys;
mod sysfs;

pub use address::{Address, GlobalRoute, Target};
pub use batch::{Batch, Traffic};
pub use client::{Client, Options};
pub use device::{Agent, Device, Message, Patience};
pub use error::Error;
pub use port::{LinkLayer, ManagerClaim, Port};
pub use server::{Request, Server};
