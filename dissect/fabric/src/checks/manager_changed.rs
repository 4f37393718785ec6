//! To be written.

use super::*;

#[derive(Default)]
pub struct ManagerChanged;

impl Check for ManagerChanged {
    const KIND: Kind =
        Kind { name: "manager_changed", severity: "", description: "", examines: "MAD", needs: "" };

    fn examined(&self, _: &Context) -> u64 {
        0
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        Vec::new()
    }
}
