//! Two ports claim one address.

use super::*;
use crate::model::Contradiction::{DuplicateGuid, DuplicateLid, DuplicatePortGuid};

#[derive(Default)]
pub struct DuplicateAddress;

impl Check for DuplicateAddress {
    const KIND: Kind = Kind {
        name: "duplicate_address",
        severity: "error",
        description: "Two ports have one LID or GUID.",
    };

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let guids = context
            .contradictions(|it| matches!(it, DuplicateGuid { .. } | DuplicatePortGuid { .. }));
        let lids = context.contradictions(|it| matches!(it, DuplicateLid { .. }));
        [("duplicate GUID", guids), ("duplicate LID", lids)]
            .into_iter()
            .filter(|(_, places)| !places.is_empty())
            .map(|(noun, places)| Finding::new(Error, count(places.len(), noun), places))
            .collect()
    }
}
