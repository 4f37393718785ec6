//! To be written.

use super::*;

#[derive(Default)]
pub struct Congestion;

impl Check for Congestion {
    const KIND: Kind =
        Kind { name: "congestion", severity: "", description: "", examines: "MAD", needs: "" };

    fn examined(&self, _: &Context) -> u64 {
        0
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        Vec::new()
    }
}
