//! To be written.

use super::*;

#[derive(Default)]
pub struct BadKey;

impl Check for BadKey {
    const KIND: Kind =
        Kind { name: "bad_key", severity: "", description: "", examines: "MAD", needs: "" };

    fn examined(&self, _: &Context) -> u64 {
        0
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        Vec::new()
    }
}
