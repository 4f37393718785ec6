//! `maddump trace`

use std::path::{Path, PathBuf};

use crate::console::{self, Outcome, Usage};
use crate::naming::Naming;
use crate::reading::At;
use crate::replay::Replay;
use mad_fabric::documents::trace;
use mad_fabric::model::{Fabric, LookupError, Topology};

const EXAMPLES: &str = "\
Examples:
  maddump trace sm.pcap 1 14
  maddump trace sm.pcap node0000 0x0000000000100011 --at 400
  maddump trace sm.pcap 1 14 --at 'Dec 29 13:05:02'

The exit status is 0 whether or not the path arrives.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "maddump trace [OPTIONS] <FILE>... <FROM> <TO>")]
pub struct Args {
    /// The capture, or - for standard input; several are read as one, in time order. Then the
    /// sender and the destination, each a LID, GUID, node name or directed route
    #[arg(value_name = "FILE... FROM TO", required = true)]
    operands: Vec<PathBuf>,

    #[command(flatten)]
    at: At,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "text")]
    format: Format,

    #[command(flatten)]
    naming: Naming,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// As ibtracert prints it
    Text,
    /// One object, with the hops and how the path ends
    Json,
}

pub fn run(args: Args) -> Outcome {
    let Some((files @ [_, ..], ends)) = args.operands.split_last_chunk::<2>() else {
        return Err(Usage::new("trace takes a capture, a sender and a destination").into());
    };
    let [from, to] = ends.each_ref().map(|end| end.to_string_lossy());
    let fabric = Fabric::default().with_background(args.naming.background()?);
    let replay = Replay::of(files, &args.at, fabric)?;
    replay.warn_of_contradictions();
    if !replay.has_nodes() {
        return replay.conclude();
    }
    let topology = replay.fabric.topology();
    let (from, _) = topology.find(&from).map_err(|error| replay.reading.not_found(error))?;
    let lid = destination(topology, &to).or_else(|error| {
        later_destination(files, &to, &replay)
            .or_else(|| former_destination(&to, &replay))
            .ok_or_else(|| replay.reading.not_found(error))
    })?;
    let path = topology.trace(from, lid);
    console::print(match args.format {
        Format::Text => trace::text(topology, &path),
        Format::Json => trace::json(topology, &path, replay.reading.last_frame()),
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
fn later_destination(files: &[PathBuf], to: &str, replay: &Replay) -> Option<u32> {
    let is_pipe = |path: &PathBuf| path == Path::new("-") || !path.is_file();
    if !replay.reading.summary.stopped_early || files.iter().any(is_pipe) {
        return None;
    }
    let fabric = Fabric::default().with_background(replay.fabric.topology().background().clone());
    let whole = Replay::of(files, &At::default(), fabric).ok()?;
    let lid = destination(whole.fabric.topology(), to).ok()?;
    replay.reading.note(&format!("`{to}` is not known yet; later it has LID {lid}"));
    Some(lid)
}

/// The LID that `--fabric` gives to a node of which the input shows none.
fn former_destination(to: &str, replay: &Replay) -> Option<u32> {
    let topology = replay.fabric.topology();
    let (lid, source) = (topology.former_lid(to)?, topology.background().source()?);
    replay.reading.note(&format!("shows no LID of `{to}`; in {source} it has LID {lid}"));
    Some(lid)
}
