//! The terminal viewer: the packet list, the field tree and the bytes.
//!
//! One thread reads, tracks and analyses the capture, into a spool file. All else runs on the main
//! thread, which filters, searches and saves in slices short enough to answer keys in between.

mod app;
pub mod clause;
mod completion;
mod details;
mod draw;
mod findings;
mod folds;
mod index;
mod keys;
mod list;
mod prompt;
mod scroll;
mod spool;
mod summary;
mod task;
mod terminal;

pub use app::{Activity, App, Options};
pub use terminal::{Screen, run};
