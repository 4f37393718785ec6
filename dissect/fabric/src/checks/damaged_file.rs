//! The input ends in damage.

use mad_dissect::source::Cause;

use super::*;

#[derive(Default)]
pub struct DamagedFile;

impl Check for DamagedFile {
    const KIND: Kind = Kind {
        name: "damaged_file",
        severity: "error; note if it only ends within a packet, which rules out a healthy verdict",
        description: "The file could not be read to its end.",
        examines: "MAD",
        needs: "any MAD",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.selected
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let Some(damage) = context.damage else { return Vec::new() };
        let mut finding = if matches!(damage.cause(), Cause::CutRecord(_)) {
            let meaning =
                "It is still being written, or was cut. The report covers what comes before.";
            Finding::new(Note, "the file ends within a packet".into(), [])
                .explain([meaning])
                .leaving_doubt()
        } else {
            let title = "the file is damaged, and the report covers only what comes before";
            Finding::new(Error, title.into(), [])
        };
        finding.frames.count = 1;
        vec![finding.explain([damage.to_string()])]
    }
}
