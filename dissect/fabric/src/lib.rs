//! What the packets of a capture add up to.

mod analysis;
mod checks;
pub mod documents;
mod finding;
pub mod model;
pub mod words;

pub use analysis::{Analysis, Diagnosis, Question};
pub use checks::{KINDS, Kind};
pub use finding::{Finding, Place, Who};
