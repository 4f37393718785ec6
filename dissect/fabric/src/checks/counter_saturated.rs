//! Error counters that can count no more.

use super::counter_rose::shared::{SUM_ADVICE, is_stuck, names, place_with_values, ports};
use super::*;

#[derive(Default)]
pub struct CounterSaturated;

impl Check for CounterSaturated {
    const KIND: Kind = Kind {
        name: "counter_saturated",
        severity: "warning",
        description: "An error counter is stuck at its maximum, so new errors do not show.",
        examines: "counter reading",
        needs: "a reading of a port's counters, as by perfquery or ibqueryerrors",
    };

    fn examined(&self, context: &Context) -> u64 {
        ports(context).iter().map(|port| port.readings).sum()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let (stuck, places): (Vec<_>, Vec<_>) = (ports(context).iter())
            .filter_map(|port| Some((port, place_with_values(port, is_stuck, context)?)))
            .unzip();
        let counters = stuck.iter().flat_map(|port| &port.errors).filter(|it| is_stuck(it));
        let subject = match Vec::from_iter(counters)[..] {
            [] => return Vec::new(),
            [only] => format!("{} is at its", only.field.name),
            _ => "error counters are at their".into(),
        };
        let has_sum = stuck.iter().any(|port| port.number.is_none());
        let title = format!("{subject} maximum on {}", names(stuck, context));
        let advice = "Such a counter has stopped, and does not say when the errors happened. Clear it with perfquery -R, and read it again to see whether they go on.";
        vec![
            Finding::new(Warning, title, places)
                .explain([advice])
                .explain(has_sum.then_some(SUM_ADVICE)),
        ]
    }
}
