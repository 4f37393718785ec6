//! `maddump topology`, and the replay of a fabric that `changes` and `trace` share.

use crate::commands::SCHEMA;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use mad_codec::{MadHeader, Method};

use super::Outcome;
use super::console::{self, Usage};
use super::source::{self, Relay};
use mad_dissect::Packet;
use mad_dissect::fields::text::printable;
use mad_dissect::source::capture::{self, Timestamp};
use mad_dissect::track::Tracker;
use mad_fabric::documents::{self as render, Marks};
use mad_fabric::model::{Fabric, Model, PortId};
use mad_fabric::words;

/// Contradictions that a command repeats on standard error.
const MAX_WARNINGS: usize = 5;

const EXAMPLES: &str = "\
Examples:
  maddump topology sm.pcap > fabric.net           for ibsim -s fabric.net
  maddump topology sm.pcap --at 400               as it was at frame 400
  maddump topology sm.pcap --node 0,1,31          the node at the end of a route
  maddump topology sm.pcap -T svg > fabric.svg    a picture, with trouble in red";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The capture, or - for standard input
    file: PathBuf,

    #[command(flatten)]
    at: At,

    /// Print only this node: a LID, GUID, name or directed route
    #[arg(long, value_name = "NODE")]
    node: Option<String>,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "text")]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// As ibnetdiscover prints it and ibsim loads it
    Text,
    /// A graph for Graphviz
    Dot,
    /// One object, with nodes and links
    Json,
    /// A picture, with trouble in red
    Svg,
}

/// The `--at` option.
#[derive(clap::Args, Clone, Copy, Default)]
pub(super) struct At {
    /// Use the frames up to and including this one [default: all]
    #[arg(long, value_name = "FRAME", value_parser = clap::value_parser!(u64).range(1..))]
    at: Option<u64>,
}

pub fn run(args: Args) -> Outcome {
    if args.node.is_some() && matches!(args.format, Format::Dot | Format::Svg) {
        return Err(Usage::new("--node goes with -T text or -T json").into());
    }
    // The picture marks the ports that fell, and the nodes that refused a Set.
    let is_picture = matches!(args.format, Format::Svg);
    let models: &[_] = if is_picture { &[Model::Falls, Model::Refusals] } else { &[] };
    let replay = Replay::of(&args.file, args.at, models)?;
    let (fabric, frame) = (&replay.fabric, replay.last_frame);
    let (topology, findings) = (fabric.topology(), fabric.contradictions());
    replay.warn_of_contradictions();
    // A script gets a document either way.
    if !replay.has_nodes() && (!matches!(args.format, Format::Json) || args.node.is_some()) {
        return replay.conclude();
    }
    let only = args.node.map(|text| topology.find(&text).map_err(|error| replay.not_found(error)));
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

/// A fabric, as a capture leaves it.
pub(super) struct Replay {
    pub fabric: Fabric,
    pub first_time: Timestamp,
    pub last_frame: u64,
    pub stopped_early: bool,
    name: String,
    damage: Option<capture::Error>,
}

impl Replay {
    pub fn of(path: &Path, At { at }: At, models: &[Model]) -> Result<Self, capture::Error> {
        let mut fabric = Fabric::new(models);
        let (mut tracker, mut first_time, mut last_frame) =
            (Tracker::new(SCHEMA.registry()), Timestamp(0), 0);
        let (tracking, modelling) = (Relay::new(&mut tracker), Relay::new(&mut fabric));
        let span = Relay::new((&mut first_time, &mut last_frame));
        let scanned = source::scan(path, |batch| {
            let is_last = at.is_some_and(|at| batch.end_at(at));
            // The model believes only responses.
            batch.prepare_icrcs(|mad| MadHeader::METHOD.read(mad).is_some_and(Method::is_response));
            batch.track(&tracking);
            modelling.in_turn(batch.turn, |fabric| {
                batch.packets().for_each(|(frame, link, tracked)| {
                    fabric.observe(&Packet::new(SCHEMA.registry(), frame, link, tracked))
                })
            });
            span.in_turn(batch.turn, |(first_time, last_frame)| {
                if let Some((frame, _, tracked)) = batch.packets().next_back() {
                    (**first_time, **last_frame) = (tracked.first_time, frame.number);
                }
            });
            if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        fabric.finish();
        let name = if path == Path::new("-") {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        if at > Some(last_frame) {
            console::note(format_args!("{name}: the last frame is {last_frame}"));
        }
        let stopped_early = at == Some(last_frame);
        Ok(Self { fabric, first_time, last_frame, name, stopped_early, damage: scanned.err() })
    }

    /// Whether there is subnet management. If not, says so.
    pub fn has_management(&self) -> bool {
        if !self.fabric.saw_management() {
            self.note("no subnet management: no SMP, and no SA record of nodes, ports or links");
        }
        self.fabric.saw_management()
    }

    /// Whether any node is known. If not, says why.
    pub fn has_nodes(&self) -> bool {
        let has_nodes = self.fabric.topology().nodes().len() > 0;
        if self.has_management() && !has_nodes {
            self.note("no node is known, since no NodeInfo or NodeRecord was answered");
        }
        has_nodes
    }

    pub fn warn_of_contradictions(&self) {
        let findings = self.fabric.contradictions();
        for finding in findings.iter().take(MAX_WARNINGS) {
            let text = words::contradiction(self.fabric.topology(), &finding.contradiction);
            let text = printable(&text);
            console::note(format_args!("{}: frame {}: {text}", self.name, finding.at.frame));
        }
        if let more @ 1.. = findings.len().saturating_sub(MAX_WARNINGS) {
            let more = words::count(more, "more contradiction");
            console::note(format_args!("{}: and {more}, which `maddump changes` lists", self.name));
        }
    }

    /// The error for something that the frames which were read do not show.
    pub fn not_found(&self, error: impl std::fmt::Display) -> anyhow::Error {
        if let Some(damage) = &self.damage {
            console::note(damage);
        }
        Usage::new(format_args!("{}: {}", self.place(), printable(&error.to_string()))).into()
    }

    /// Reports what was left out, and any damage to the file.
    pub fn conclude(self) -> Outcome {
        if let count @ 1.. = self.fabric.left_out() {
            self.note(&format!("left out {} past the model's limits", words::count(count, "item")));
        }
        self.damage.map_or(Ok(ExitCode::SUCCESS), |damage| Err(damage.into()))
    }

    pub fn note(&self, message: &str) {
        console::note(format_args!("{}: {message}", self.place()));
    }

    fn place(&self) -> String {
        let Self { name, last_frame, .. } = self;
        if self.stopped_early { format!("{name}, up to frame {last_frame}") } else { name.clone() }
    }
}
