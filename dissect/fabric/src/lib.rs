//! Rebuilds an InfiniBand or Omni-Path fabric from its Management Datagrams (MADs), and says what
//! went wrong.
//!
//! An [`Analysis`] takes the packets of a [`mad_dissect`] pipeline and feeds them to the [`model`]s
//! and the checks. It ends as a [`Diagnosis`], with a [`Finding`] for each thing that went wrong.
//! A [`Fabric`](model::Fabric) can also take the packets alone, for the topology and its history.
//! The [`documents`] print both.
//!
//! ```
//! use mad_dissect::{Pipeline, Schema, source};
//! use mad_fabric::{Analysis, Question};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let path = "../../corpus/opensm/faults.pcap";
//! let schema = Schema::default();
//! let mut analysis = Analysis::new(Question::default());
//! let mut capture = source::open(&schema, path)?;
//! let mut summary = Pipeline::new(&schema).run(&mut *capture, &mut analysis.outputs())?;
//! let transfers = summary.tracker.reassembler.finish();
//! let verdict = analysis.conclude(&transfers, summary.damage.as_ref()).verdict;
//! assert_eq!(verdict.findings[0].kind, "link_down");
//! # Ok(())
//! # }
//! ```

mod analysis;
mod checks;
pub mod documents;
mod finding;
pub mod model;
mod verdict;
pub mod words;

pub use analysis::{Analysis, Diagnosis, FirstPass, Question};
pub use checks::{KINDS, Kind};
pub use finding::{Finding, Place, Who};
pub use verdict::{CheckResult, Outcome, Verdict};
