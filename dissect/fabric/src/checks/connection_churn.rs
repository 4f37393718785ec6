//! To be written.

use super::*;

#[derive(Default)]
pub struct ConnectionChurn;

impl Check for ConnectionChurn {
    const KIND: Kind = Kind {
        name: "connection_churn",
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
