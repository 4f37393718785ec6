//! Rebuilds an InfiniBand or Omni-Path fabric from its Management Datagrams (MADs), and says what
//! went wrong.
//!
//! An [`Analysis`] takes the packets of a [`mad_dissect`] pipeline and feeds them to the [`model`]s
//! and the checks. It ends as a [`Diagnosis`], with a [`Finding`] for each thing that went wrong.
//! A [`Fabric`](model::Fabric) can also take the packets alone, for the topology and its history.
//! The [`documents`] print both.

mod analysis;
mod checks;
pub mod documents;
mod finding;
pub mod model;
pub mod words;

pub use analysis::{Analysis, Diagnosis, Question};
pub use checks::{KINDS, Kind};
pub use finding::{Finding, Place, Who};
