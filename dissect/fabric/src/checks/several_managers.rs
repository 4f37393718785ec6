//! Two masters at the same time.

use hashlink::LinkedHashMap;

use super::support::managers;
use super::*;
use crate::model::managers::Overlap;

/// Masters that meet, as when two subnets are joined, need a sweep and a few polls to settle it.
const SETTLING_NANOS: i64 = 60_000_000_000;

const MAX_NAMES: usize = 4;

#[derive(Default)]
pub struct SeveralManagers;

impl Check for SeveralManagers {
    const KIND: Kind = Kind {
        name: "several_managers",
        severity: "error; warning if one gave way in the end",
        description: "Two subnet managers were master of one subnet at the same time. It does not count if one gave way within a minute.",
        examines: "manager",
        needs: managers::NEEDS,
    };

    fn examined(&self, context: &Context) -> u64 {
        managers::examined(context)
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let window = context.fabric.window();
        let counts = |it: &&Overlap| {
            let is_brief = it.last.since(it.first) <= SETTLING_NANOS;
            // The sign that one gave way may be among those left out.
            let may_be_resolved = it.is_resolved || context.managers.has_gap;
            !(is_brief && may_be_resolved)
                && (window.covers(it.first.frame) || window.covers(it.last.frame))
        };
        let (resolved, lasting): (Vec<&Overlap>, Vec<&Overlap>) =
            context.managers.overlaps.iter().filter(counts).partition(|it| it.is_resolved);
        [lasting, resolved].iter().filter_map(|overlaps| finding(overlaps, context)).collect()
    }
}

fn finding(overlaps: &[&Overlap], context: &Context) -> Option<Finding> {
    let first = overlaps.first()?;
    let (mut frames, mut masters) = (Frames::default(), LinkedHashMap::new());
    for overlap in overlaps {
        frames.add(overlap.first);
        for id in overlap.managers {
            masters.entry(id).or_insert_with(Frames::default).add(overlap.first);
        }
    }
    let all = &context.managers.all;
    let names = masters.keys().map(|&id| managers::who(&all[id], context).to_string());
    let mut title = format!(
        "{} were master at the same time: {}",
        count(masters.len(), "subnet manager"),
        words::list(names, MAX_NAMES)
    );
    if first.is_resolved {
        let lasted = words::duration(first.last.since(first.first));
        title += &format!("; one gave way after at least {lasted}");
    }
    let places =
        masters.into_iter().map(|(id, frames)| managers::place(&all[id], None, frames, context));
    let severity = if first.is_resolved { Warning } else { Error };
    Some(Finding::new(severity, title, places).happened(frames).explain([
        "Each may overwrite the LIDs and routes of the other. The one with the lower priority should hand over.",
        "Check that they have the same SM_Key, and that neither is set to ignore other managers.",
    ]))
}
