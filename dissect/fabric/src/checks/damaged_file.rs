//! The input ends in damage.

use super::*;

#[derive(Default)]
pub struct DamagedFile;

impl Check for DamagedFile {
    const KIND: Kind = Kind {
        name: "damaged_file",
        severity: "error",
        description: "The file could not be read to its end.",
    };

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let Some(damage) = context.damage else { return Vec::new() };
        let title = "the file is damaged, and the report covers only what comes before";
        let mut finding = Finding::new(Error, title.into(), []).explain([damage]);
        finding.frames.count = 1;
        vec![finding]
    }
}
