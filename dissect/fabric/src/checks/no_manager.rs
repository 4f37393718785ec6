//! To be written.

use super::*;

#[derive(Default)]
pub struct NoManager;

impl Check for NoManager {
    const KIND: Kind =
        Kind { name: "no_manager", severity: "", description: "", examines: "MAD", needs: "" };

    fn examined(&self, _: &Context) -> u64 {
        0
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        Vec::new()
    }
}
