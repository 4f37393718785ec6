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
        let findings = context.damage.map(damaged).into_iter().chain(dropped(context));
        findings.map(|it| it.happened(Frames { count: 1, ..Frames::default() })).collect()
    }
}

fn damaged(damage: &source::Error) -> Finding {
    let finding = if matches!(damage.cause(), Cause::CutRecord(_)) {
        Finding::new(Note, "the file ends within a packet".into(), [])
            .explain([
                "It is still being written, or was cut. The report covers what comes before.",
            ])
            .leaving_doubt()
    } else {
        let title = "the file is damaged, and the report covers only what comes before";
        Finding::new(Error, title.into(), [])
    };
    finding.explain([damage.to_string()])
}

fn dropped(context: &Context) -> Option<Finding> {
    let dropped = Some(context.requests.told.dropped).filter(|&dropped| dropped > 0)?;
    let title = format!("the recording lacks {}", count(dropped, "message"));
    let meaning = "The recorder could not keep up. A request counts as lost only if it timed out or was resent.";
    Some(Finding::new(Note, title, []).explain([meaning]).leaving_doubt())
}
