//! The input ends in damage, or says that it is not whole.

use mad_dissect::source::{self, Cause};

use super::*;

#[derive(Default)]
pub struct DamagedFile;

impl Check for DamagedFile {
    const KIND: Kind = Kind {
        name: "damaged_file",
        severity: "error; note if it only ends within a packet or lacks messages, which rules out a healthy verdict",
        description: "The file could not be read to its end, or its recorder could not keep up.",
        examines: "MAD",
        needs: "any MAD",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.selected
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let is_merged = !context.fabric.origins().files().is_empty();
        let damage = context.damage.into_iter().flat_map(source::Error::each);
        let findings = damage.map(|it| damaged(it, is_merged)).chain(dropped(context));
        findings.map(|it| it.happened(Frames { count: 1, ..Frames::default() })).collect()
    }
}

fn damaged(damage: &source::Error, is_merged: bool) -> Finding {
    let finding = if matches!(damage.cause(), Cause::CutRecord(_)) {
        let article = if is_merged { "a" } else { "the" };
        Finding::new(Note, format!("{article} file ends within a packet"), [])
            .explain([
                "It is still being written, or was cut. The report covers what comes before.",
            ])
            .leaving_doubt()
    } else if is_merged {
        let title = "a file could not be read whole, and the report covers the rest";
        Finding::new(Error, title.into(), [])
    } else {
        let title = "the file is damaged, and the report covers only what comes before";
        Finding::new(Error, title.into(), [])
    };
    finding.explain([damage.to_string()])
}

fn dropped(context: &Context) -> impl Iterator<Item = Finding> {
    let (messages, events) = (context.requests.told.dropped, context.requests.told.dropped_events);
    let titles = [
        (messages > 0).then(|| format!("the recording lacks {}", count(messages, "message"))),
        (events > 0).then(|| format!("the capture lost {} in the kernel", count(events, "event"))),
    ];
    let meaning = "The recorder could not keep up. A request counts as lost only if it timed out or was resent.";
    let finding = move |title| Finding::new(Note, title, []).explain([meaning]).leaving_doubt();
    titles.into_iter().flatten().map(finding)
}
