//! Decides whether the nodes are named, and reads the files that name them.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Context;
use mad_dissect::fields::Selector;
use mad_dissect::source::Input;
use mad_dissect::{Filter, Pipeline};
use mad_fabric::model::{Background, Fabric};

use crate::SCHEMA;
use crate::console::{self, Usage};
use crate::replay::Replay;

/// The options that bring names from outside the input.
#[derive(clap::Args, Clone, Default)]
pub struct Naming {
    /// Name the nodes by their GUIDs, from a node name map as infiniband-diags takes it
    #[arg(long, value_name = "FILE")]
    node_name_map: Option<PathBuf>,

    /// Name what the input does not, from an earlier capture or ibnetdiscover's text
    #[arg(long, value_name = "FILE")]
    fabric: Option<PathBuf>,

    /// The node of --fabric at which directed routes start, if the input does not show that
    /// [default: where --fabric was taken]
    #[arg(long, value_name = "NODE", requires = "fabric")]
    route_start: Option<String>,

    /// A pipe can be read only once.
    #[arg(skip)]
    background: OnceLock<Background>,
}

impl Naming {
    /// Has the pipeline name the nodes if these options ask for that, or its filter or one of
    /// `fields` reads a name.
    pub fn apply(&self, pipeline: &mut Pipeline, fields: &[String]) -> anyhow::Result<()> {
        let background = self.background()?;
        if !background.is_empty() || reads_names(pipeline, fields) {
            pipeline.name_nodes_with(move || Fabric::default().with_background(background.clone()));
        }
        Ok(())
    }

    /// What the files say.
    pub fn background(&self) -> anyhow::Result<Background> {
        if let Some(background) = self.background.get() {
            return Ok(background.clone());
        }
        let mut background = Background::default();
        if let Some(path) = &self.node_name_map {
            let input = Input::open(path)?.decompressed()?;
            let name = input.name().to_owned();
            background = Background::of_names(input.into_text()?.parse().context(name)?);
        }
        if let Some(path) = &self.fabric {
            background = self.add_fabric(background, path)?;
        }
        Ok(self.background.get_or_init(|| background).clone())
    }

    fn add_fabric(&self, names: Background, path: &Path) -> anyhow::Result<Background> {
        let Replay { fabric, reading } = Replay::of_capture_or_text(path, Fabric::default())?;
        let name = reading.name;
        // What comes before the damage still names nodes.
        reading.summary.damage.inspect(|damage| console::note(damage));
        anyhow::ensure!(
            fabric.topology().nodes().len() > 0,
            "{name}: shows no node, so it is of no use to --fabric"
        );
        let background = names.with_fabric(fabric, &name, self.route_start.as_deref());
        Ok(background
            .map_err(|error| Usage::new(format_args!("--route-start: {name}: {error}")))?)
    }
}

/// Whether the pipeline's filter or one of `fields` reads the name of a node.
pub fn reads_names(pipeline: &Pipeline, fields: &[String]) -> bool {
    let is_name = |field: &String| Selector::new(&SCHEMA, field).is_ok_and(|it| it.reads_names());
    pipeline.filter.iter().any(Filter::reads_names) || fields.iter().any(is_name)
}
