//! Ports that stopped passing data.

use hashlink::LinkedHashMap;

use super::*;

#[derive(Default)]
pub struct PortFell;

impl Check for PortFell {
    const KIND: Kind = Kind {
        name: "port_fell",
        severity: "error; warning if a Set asked for it",
        description: "Ports left the Active state. It is mostly the effect of another finding.",
        examines: "link",
        needs: "a sweep or a discovery",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.links()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut groups = LinkedHashMap::<_, Vec<_>>::new();
        for (&port, fall) in context.fabric.links().iter().flat_map(|links| &links.falls) {
            let cause = context.causes.of(Effect::PortTrouble(port), fall.first_break.at.frame);
            let place = Place::at_port(context.fabric, port, fall.frames.clone());
            let places = groups.entry((cause, fall.first_break.is_reset)).or_insert_with(Vec::new);
            places.push(place.noting(format!("to {}", fall.to)));
        }
        let findings = groups.into_iter().map(|((cause, is_reset), places)| {
            let (severity, why) =
                if is_reset { (Warning, " because a Set reset the link") } else { (Error, "") };
            let title = format!("{} fell from Active{why}", count(places.len(), "port"));
            let meaning = "A manager resets a link that leads to a node which it has lost.";
            (Finding::new(severity, title, places).caused_by(cause))
                .explain((is_reset && cause.is_some()).then_some(meaning))
        });
        findings.collect()
    }
}
