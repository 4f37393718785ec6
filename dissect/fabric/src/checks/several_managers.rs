//! To be written.

use super::*;

#[derive(Default)]
pub struct SeveralManagers;

impl Check for SeveralManagers {
    const KIND: Kind = Kind {
        name: "several_managers",
        severity: "",
        description: "",
        examines: "MAD",
        needs: "",
    };

    fn examined(&self, _: &Context) -> u64 {
        0
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        Vec::new()
    }
}
