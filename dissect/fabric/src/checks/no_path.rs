//! To be written.

use super::*;

#[derive(Default)]
pub struct NoPath;

impl Check for NoPath {
    const KIND: Kind =
        Kind { name: "no_path", severity: "", description: "", examines: "MAD", needs: "" };

    fn examined(&self, _: &Context) -> u64 {
        0
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        Vec::new()
    }
}
