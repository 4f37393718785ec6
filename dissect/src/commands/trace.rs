//! `maddump trace`

use std::path::{Path, PathBuf};

use crate::console::{self, Outcome};
use crate::reading::At;
use crate::replay::Replay;
use mad_fabric::documents::trace;
use mad_fabric::model::{LookupError, Topology};

const EXAMPLES: &str = "\
Examples:
  maddump trace sm.pcap 1 14
  maddump trace sm.pcap node0000 0x0000000000100011 --at 400
  maddump trace sm.pcap 1 14 --at 'Dec 29 13:05:02'

The exit status is 0 whether or not the path arrives.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The capture, or - for standard input
    file: PathBuf,

    /// The sender: a LID, GUID, node name or directed route
    from: String,

    /// The destination, likewise
    to: String,

    #[command(flatten)]
    at: At,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "text")]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// As ibtracert prints it
    Text,
    /// One object, with the hops and how the path ends
    Json,
}

pub fn run(args: Args) -> Outcome {
    let replay = Replay::of(&args.file, args.at, &[])?;
    replay.warn_of_contradictions();
    if !replay.has_nodes() {
        return replay.conclude();
    }
    let topology = replay.fabric.topology();
    let (from, _) = topology.find(&args.from).map_err(|error| replay.reading.not_found(error))?;
    let lid = destination(topology, &args.to).or_else(|error| {
        later_destination(&args, &replay).ok_or_else(|| replay.reading.not_found(error))
    })?;
    let path = topology.trace(from, lid);
    console::print(match args.format {
        Format::Text => trace::text(topology, &path),
        Format::Json => trace::json(topology, &path, replay.reading.summary.frames()),
    })?;
    replay.conclude()
}

fn destination(topology: &Topology, text: &str) -> Result<u32, String> {
    match topology.find(text) {
        // The tables are followed for a LID, whoever has it.
        Ok((_, Some(lid)))
        | Err(LookupError::UnknownLid(lid) | LookupError::DuplicateLid(lid, _)) => Ok(lid),
        Ok((port, None)) => {
            let lid = topology[port].lids.map(|lids| lids.base).filter(|&lid| lid != 0);
            lid.ok_or_else(|| format!("the capture shows no LID of {}", topology.label(port.node)))
        }
        Err(error) => Err(error.to_string()),
    }
}

/// A node that is unreachable may not give its name until it is back. A pipe cannot be read twice.
fn later_destination(args: &Args, replay: &Replay) -> Option<u32> {
    if !replay.reading.summary.stopped_early || args.file == Path::new("-") || !args.file.is_file()
    {
        return None;
    }
    let whole = Replay::of(&args.file, At::default(), &[]).ok()?;
    let lid = destination(whole.fabric.topology(), &args.to).ok()?;
    replay.reading.note(&format!("`{}` is not known yet; later it has LID {lid}", args.to));
    Some(lid)
}
