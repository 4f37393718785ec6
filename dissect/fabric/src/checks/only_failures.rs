//! The input is a log that does not tell of what went well.

use super::*;

#[derive(Default)]
pub struct OnlyFailures;

impl Check for OnlyFailures {
    const KIND: Kind = Kind {
        name: "only_failures",
        severity: "note, which rules out a healthy verdict",
        description: "The input is a log without dumps of the SMPs. It shows what failed for its writer, and nothing of the links, routes and counters.",
        examines: "MAD",
        needs: "any MAD",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.selected
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let finding = || {
            Finding::new(Note, "a log shows only what failed for the program that wrote it".into(), [])
                .explain(["To judge the fabric, record a sweep or a discovery, or have OpenSM dump its SMPs with -D 0x23."])
                .happened(Frames { count: 1, ..Frames::default() })
                .leaving_doubt()
        };
        Vec::from_iter(context.requests.shows_only_failures().then(finding))
    }
}
