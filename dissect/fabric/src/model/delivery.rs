//! What decides whether data gets from one host to another: routes, paths and lanes.

mod cycle;
mod gaps;
mod lanes;
mod path_records;
mod port_settings;
mod routes;
mod subnets;

pub use cycle::find_cycle;
pub use gaps::{Gap, Scope};
pub use lanes::{Lanes, OnLanes};
pub use path_records::{End, PathQuery, answered_records, is_path_answer};
pub use routes::Routes;
