//! `maddump changes`

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use crate::console::{self, Color, Outcome, Stdout, Usage};
use crate::naming::Naming;
use crate::options::Time;
use crate::reading::At;
use crate::replay::Replay;
use mad_fabric::documents::changes::{self, Options};
use mad_fabric::documents::comparison;
use mad_fabric::model::{Background, Comparison, Fabric, Keys, Model};

const EXAMPLES: &str = "\
Examples:
  maddump changes sm.pcap                    sweeps, outages and what Sets altered
  maddump changes -t ad sm.pcap              with local times, to lay beside syslog
  maddump changes -V sm.pcap | grep leaf02   all that happened to one node
  maddump changes before.pcap after.pcap     how two fabrics differ
  maddump changes yesterday.txt today.pcap   the same, from ibnetdiscover's text";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The capture, or - for standard input
    file: PathBuf,

    /// A later capture: show how its fabric differs from the first one's. Either may then be
    /// ibnetdiscover's text
    later: Option<PathBuf>,

    /// Name every node and link, and list each Set
    #[arg(short = 'V', short_alias = 'v', long)]
    detail: bool,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "text")]
    format: Format,

    /// The time of each event, in text
    #[arg(short = 't', long, value_name = "FORM", default_value = "r")]
    time: Time,

    /// Show management keys, which are otherwise hidden
    #[arg(short = 'K', long)]
    show_keys: bool,

    #[command(flatten)]
    color: Color,

    #[command(flatten)]
    naming: Naming,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Format {
    /// Grouped, for a person
    Text,
    /// An object for each event, in full detail
    Json,
}

pub fn run(args: Args) -> Outcome {
    let keys = if args.show_keys { Keys::Shown } else { Keys::Hidden };
    let (color, clock) = (args.color.is_on(), args.time.clock());
    let options = Options { detail: args.detail, keys, color, clock, ..Options::default() };
    let background = args.naming.background()?;
    match &args.later {
        Some(later) => compare([&args.file, later], args.format, &options, background),
        None => list(args.file, args.format, options, background),
    }
}

fn list(file: PathBuf, format: Format, options: Options, background: Background) -> Outcome {
    let lists_sets = options.detail || format == Format::Json;
    let mut models = vec![Model::Settings, Model::Refusals, Model::Events, Model::Sweeps];
    models.extend(lists_sets.then_some(Model::Sets));
    let fabric = Fabric::new(&models).with_background(background);
    let replay = Replay::of(&[file], &At::default(), fabric)?;
    let options = Options { epoch: replay.reading.summary.first_time, ..options };
    // Congestion control has Sets too, so there can be a timeline without subnet management.
    replay.has_management();
    match format {
        Format::Text => console::print(changes::text(&replay.fabric, &options))?,
        Format::Json => changes::json(&replay.fabric, &options, &mut BufWriter::new(Stdout))?,
    }
    replay.conclude()
}

fn compare(
    files: [&Path; 2],
    format: Format,
    options: &Options,
    background: Background,
) -> Outcome {
    if files == [Path::new("-"); 2] {
        return Err(Usage::new("only one of the captures can be standard input").into());
    }
    let fabric = || Fabric::new(&[Model::Settings]).with_background(background.clone());
    let earlier = Replay::of_capture_or_text(files[0], fabric())?;
    let later = Replay::of_capture_or_text(files[1], fabric())?;
    let has_nodes = [&earlier, &later].map(|replay| {
        replay.warn_of_contradictions();
        replay.has_nodes()
    });
    if has_nodes == [true; 2] {
        let differences = Comparison::of(&earlier.fabric, &later.fabric, options.keys);
        let topologies = [earlier.fabric.topology(), later.fabric.topology()];
        console::print(match format {
            Format::Text => comparison::text(&differences, topologies, options),
            Format::Json => comparison::json(&differences, topologies),
        })?;
    }
    match (earlier.conclude(), later.conclude()) {
        (Err(first), Err(second)) => {
            console::note(first);
            Err(second)
        }
        (first, second) => first.and(second),
    }
}
