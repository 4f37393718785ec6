//! To be written.

use super::*;

#[derive(Default)]
pub struct CounterSaturated;

impl Check for CounterSaturated {
    const KIND: Kind = Kind {
        name: "counter_saturated",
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
