//! The reliable multi-packet protocol, for programs that register with the kernel's own RMPP
//! turned off.
//!
//! A *message* is one long MAD: the headers once, then all the data. [`Mad::with_data`] and
//! [`Mad::with_records`] build one, and [`Mad::decode`] and [`MadView`] read one.
//!
//! | To | Use |
//! |---|---|
//! | Send a message, with windows and resends | [`Sender`] |
//! | Receive one, with ACKs | [`Receiver`] |
//! | Only split a message | [`segments`] |
//! | Only join segments, as an onlooker does | [`Assembly`] |
//!
//! A sender or receiver serves one transfer with one peer, and has no I/O and no clock. Give it
//! each packet from the peer with `handle`. Then, and whenever its `deadline` passes, send what
//! `transmit` returns until that is `None`. Times count from any moment of your choice.
//!
//! ```
//! use core::time::Duration;
//! use mad_codec::rmpp::{Receiver, Sender};
//! use mad_codec::{Mad, Method, Protocol};
//!
//! let mad = Mad::new(Protocol::OpenIbSysstat, Method::Send, 0x11).with_data([7; 1000])?;
//! let (mut sender, mut receiver) = (Sender::new(mad.encode()?)?, Receiver::new());
//!
//! let now = Duration::ZERO;
//! while sender.outcome().is_none() {
//!     while let Some(segment) = sender.transmit(now) {
//!         receiver.handle(&segment);
//!     }
//!     while let Some(ack) = receiver.transmit(now) {
//!         sender.handle(&ack);
//!     }
//! }
//! assert_eq!(sender.outcome(), Some(Ok(())));
//! assert_eq!(Mad::decode(receiver.message().unwrap())?, mad);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! Segments, ACKs and the default window and times are those of Linux. Unlike Linux, a sender that
//! runs out of retries says so with an ABORT, and a receiver checks the PayloadLength.
//!
//! [`Mad::with_data`]: crate::Mad::with_data
//! [`Mad::with_records`]: crate::Mad::with_records
//! [`Mad::decode`]: crate::Mad::decode
//! [`MadView`]: crate::MadView

mod assembly;
mod error;
mod packet;
mod receiver;
mod sender;
mod split;

pub use assembly::{Arrival, Assembly};
pub use error::{Failure, SegmentError, SplitError};
pub use packet::violation;
pub use receiver::Receiver;
pub use sender::Sender;
pub use split::{Segments, segments};
