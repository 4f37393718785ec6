//! What decides whether data gets from one host to another: paths, lanes and partitions.

mod dependencies;
mod lanes;
mod path_records;
mod port_settings;

pub use dependencies::Dependencies;
pub use lanes::{Lanes, OnLanes};
pub use path_records::{End, PathQuery, answered_records, is_path_answer};
