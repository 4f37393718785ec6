//! Error counters that rose between two readings.

use mad_dissect::Severity;

use super::support::cases::{Cases, Key};
use super::support::{Check, Context, Kind};
use crate::Finding;
use crate::model::counters::Rise;
use crate::model::parties::Parties;
use crate::model::requests::Answer;
use crate::words::count;

#[derive(Default)]
pub struct CounterRose(Cases<&'static str, Rise>);

impl Check for CounterRose {
    const KIND: Kind = Kind {
        name: "counter_rose",
        severity: "warning",
        description: "An error counter was higher than at its last reading. One reading alone is no finding.",
    };

    fn rise(&mut self, rise: Rise, answer: &Answer, parties: &Parties) {
        let target = parties.party(answer.responder).copied();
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
            group.noted_finding(Severity::Warning, title, context, |share| {
                let Rise { from, to, .. } = share.first.evidence;
                Some(match to.checked_sub(from) == Some(share.amount) {
                    true => format!("{from} → {to}"),
                    false => format!("by {} in all, and was cleared in between", share.amount),
                })
            })
        })
    }
}
