//! Decides whether the nodes are named, and from what.

use mad_dissect::fields::Selector;
use mad_dissect::{Filter, Pipeline};
use mad_fabric::model::Fabric;

use crate::SCHEMA;

/// The options that bring names from outside the input.
#[derive(clap::Args, Clone, Default)]
pub struct Naming {}

impl Naming {
    /// Has the pipeline name the nodes if its filter or one of `fields` reads a name.
    pub fn apply(&self, pipeline: &mut Pipeline, fields: &[String]) -> anyhow::Result<()> {
        let is_name =
            |field: &String| Selector::new(&SCHEMA, field).is_ok_and(|it| it.reads_names());
        if pipeline.filter.iter().any(Filter::reads_names) || fields.iter().any(is_name) {
            pipeline.name_nodes::<Fabric>();
        }
        Ok(())
    }
}
