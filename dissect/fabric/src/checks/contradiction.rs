//! Answers that the model of the fabric ignored.

use super::*;
use crate::model::Contradiction::*;

#[derive(Default)]
pub struct Contradiction;

impl Check for Contradiction {
    const KIND: Kind = Kind {
        name: "contradiction",
        severity: "warning; note for a record cut short",
        description: "The fabric model ignored an answer that cannot be true.",
        examines: "node",
        needs: "a sweep or a discovery",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.nodes()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        // Duplicate addresses and wrong CRCs have checks of their own.
        let impossible = context.contradictions(|it| {
            matches!(
                it,
                TwoNeighbors { .. }
                    | NoSuchPort { .. }
                    | ImpossibleNode
                    | ImpossibleLink(_)
                    | ImpossibleLid { .. }
            )
        });
        let incomplete = context.contradictions(|it| matches!(it, CutShort(_)));
        [(Warning, "impossible answer", impossible), (Note, "incomplete answer", incomplete)]
            .into_iter()
            .filter(|(.., answers)| !answers.is_empty())
            .map(|(severity, noun, answers)| {
                let title = count(answers.len(), noun);
                let places = answers.into_iter().map(|(it, words)| {
                    Place { frames: Frames::at(it.at), ..Place::default() }.noting(words)
                });
                Finding::new(severity, title, places)
            })
            .collect()
    }
}
