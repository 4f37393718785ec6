//! To be written.

use super::*;

#[derive(Default)]
pub struct CreditLoop;

impl Check for CreditLoop {
    const KIND: Kind =
        Kind { name: "credit_loop", severity: "", description: "", examines: "MAD", needs: "" };

    fn examined(&self, _: &Context) -> u64 {
        0
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        Vec::new()
    }
}
