//! Reads, filters and prints the Management Datagrams (MADs) in InfiniBand, RoCE and Omni-Path
//! captures. This is the library behind `maddump`.
//!
//! Three types do the work:
//!
//! - A [`Source`] gives [`Frame`]s. [`source::open`] returns one for a file of any known kind.
//! - An [`Output`] takes [`Packet`]s, which are frames with their headers read and their place in a
//!   transaction known. A [`Printer`](output::Printer) writes them as text, JSON or columns, and a
//!   [`Writer`](output::Writer) as a capture.
//! - The [`Pipeline`] takes the one to the other. It tracks requests and responses, applies a
//!   [`Filter`], and shares the work among threads.
//!
//! A [`Schema`] says which attributes and fields they know.
//!
//! ```
//! use mad_codec::ib::smp::{NodeInfo, PortInfo};
//! use mad_codec::{Lid, Mad};
//! use mad_dissect::output::{Printer, Text, Writer};
//! use mad_dissect::{Filter, Pipeline, Schema, Timestamp, source};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("sm.pcapng");
//!
//! // A capture of two MADs.
//! let mut writer = Writer::new(std::fs::File::create(&path)?);
//! for mad in [Mad::get::<NodeInfo>(), Mad::get::<PortInfo>()] {
//!     writer.write_mad(Timestamp::now(), Lid(1), Lid(7), &mad.encode()?)?;
//! }
//! writer.finish()?;
//!
//! // Any capture is read, filtered and printed like this.
//! let schema = Schema::default();
//! let mut capture = source::open(&schema, path)?;
//! let mut printer = Printer::new(Text::default(), Vec::new());
//! let mut pipeline = Pipeline::new(&schema);
//! pipeline.filter = Some(Filter::compile(&schema, "mad.attr_id == PortInfo")?);
//! pipeline.run(&mut *capture, &mut [&mut printer])?.intact()?;
//! let listing = String::from_utf8(printer.finish()?)?;
//! assert!(listing.contains("1 → 7") && listing.contains("SubnGet(PortInfo)"));
//! assert!(!listing.contains("NodeInfo"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod buffer;
mod evidence;
pub mod fields;
pub mod filter;
mod frame;
pub mod link;
pub mod logged;
pub mod mark;
pub mod output;
pub mod pipeline;
mod plan;
pub mod probed;
pub mod scrub;
mod severity;
pub mod source;
mod spelling;
pub mod track;

pub use buffer::Buffer;
pub use evidence::{Aspect, Evidence, Vantage};
pub use fields::{Packet, Schema};
pub use filter::Filter;
pub use frame::{Frame, LinkType, MAX_FRAME_LEN, Timestamp};
pub use output::Output;
pub use pipeline::Pipeline;
pub use severity::Severity;
pub use source::Source;
pub use spelling::nearest_name;
