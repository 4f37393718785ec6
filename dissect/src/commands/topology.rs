//! `maddump topology`

use std::path::PathBuf;

use crate::console::{self, Outcome, Usage};
use crate::naming::Naming;
use crate::reading::At;
use crate::replay::Replay;
use mad_fabric::documents::{self as render, Marks};
use mad_fabric::model::{Fabric, Model, PortId, Recalled};

const EXAMPLES: &str = "\
Examples:
  maddump topology sm.pcap > fabric.net           for ibsim -s fabric.net
  maddump topology sm.pcap --at 400               as it was at frame 400
  maddump topology sm.pcap --at 13:05:02          or at a time from a log
  maddump topology sm.pcap --node 0,1,31          the node at the end of a route
  maddump topology sm.pcap -T svg > fabric.svg    a picture, with trouble marked";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The capture, or - for standard input. Several are read as one, in time order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    at: At,

    /// Print only this node: a LID, GUID, name or directed route
    #[arg(long, value_name = "NODE")]
    node: Option<String>,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "text")]
    format: Format,

    #[command(flatten)]
    naming: Naming,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// As ibnetdiscover prints it and ibsim loads it
    Text,
    /// A graph for Graphviz
    Dot,
    /// One object, with nodes and links
    Json,
    /// A picture, with trouble marked
    Svg,
}

pub fn run(args: Args) -> Outcome {
    if args.node.is_some() && matches!(args.format, Format::Dot | Format::Svg) {
        return Err(Usage::new("--node goes with -T text or -T json").into());
    }
    // The picture marks the ports that fell, and the nodes that refused a Set.
    let is_picture = matches!(args.format, Format::Svg);
    let models: &[_] = if is_picture { &[Model::Links, Model::Refusals] } else { &[] };
    let fabric = Fabric::new(models).with_background(args.naming.background()?);
    let replay = Replay::of(&args.files, &args.at, fabric)?;
    let (fabric, frame) = (&replay.fabric, replay.reading.last_frame());
    let (topology, findings) = (fabric.topology(), fabric.contradictions());
    replay.warn_of_contradictions();
    let elsewhere = args.node.as_deref().filter(|text| topology.find(text).is_err());
    if let Some(Recalled { topology: earlier, port }) =
        elsewhere.and_then(|it| topology.recall_text(it))
    {
        let source = topology.background().source().unwrap_or_default();
        replay.reading.note(&format!("does not show that node; this is how {source} has it"));
        console::print(match args.format {
            Format::Json => render::topology_json(earlier, &[], frame, Some(port.node)),
            _ => render::netdiscover(earlier, frame, Some(port.node)),
        })?;
        return replay.conclude();
    }
    // A script gets a document either way.
    if !replay.has_nodes() && (!matches!(args.format, Format::Json) || args.node.is_some()) {
        return replay.conclude();
    }
    let only =
        args.node.map(|text| topology.find(&text).map_err(|error| replay.reading.not_found(error)));
    let only = only.transpose()?.map(|(PortId { node, .. }, _)| node);
    console::print(match args.format {
        Format::Text => render::netdiscover(topology, frame, only),
        Format::Dot => render::dot(topology),
        Format::Json => render::topology_json(topology, findings, frame, only),
        Format::Svg => {
            render::picture(fabric, &Marks::trouble(fabric)).unwrap_or_default().0 + "\n"
        }
    })?;
    replay.conclude()
}
