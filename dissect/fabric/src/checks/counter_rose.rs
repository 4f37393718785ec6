//! Error counters that rose between two readings.

use super::*;

#[derive(Default)]
pub struct CounterRose(Cases<&'static str, Rise>);

impl Check for CounterRose {
    const KIND: Kind = Kind {
        name: "counter_rose",
        severity: "warning",
        description: "An error counter was higher than at its last reading. One reading alone is no finding.",
    };

    fn rise(&mut self, rise: Rise, answer: &Answer) {
        let target = answer.responder();
        let key = Key { port: rise.port, ..Key::new(rise.field.name, None, target) };
        if let Some(case) = self.0.add(key, answer.seen.frame.number, || rise) {
            case.grow(rise.to - rise.from, 0);
            case.evidence.to = rise.to;
        }
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        self.0.findings(|name, group| {
            let title =
                format!("the error counter {name} rose on {}", count(group.0.len(), "port"));
            group.noted_finding(Warning, title, context, |share| {
                let Rise { from, to, .. } = share.first.evidence;
                Some(match to.checked_sub(from) == Some(share.amount) {
                    true => format!("{from} → {to}"),
                    false => format!("by {} in all, and was cleared in between", share.amount),
                })
            })
        })
    }
}
