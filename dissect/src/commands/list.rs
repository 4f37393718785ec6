//! `maddump FILE...`

use crate::console::{Outcome, Usage};
use crate::input;
use crate::listing::Listing;
use crate::options::Options;
use crate::watching::{self, Ring, Watching};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "list")]
#[command(group = clap::ArgGroup::new("inputs").multiple(true).args(["files", "read", "two_passes"]))]
pub struct Args {
    /// Captures in pcap, pcapng or ERF, or logs of OpenSM, the diagnostic tools or the kernel; plain or in gzip, zstd, xz, bzip2 or lz4; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// A capture, as tshark takes it
    #[arg(short = 'r', long = "read-file", value_name = "FILE")]
    read: Vec<PathBuf>,

    #[command(flatten)]
    watching: Watching,

    /// List the devices that -i can capture on
    #[arg(short = 'D', long, exclusive = true)]
    list_interfaces: bool,

    /// Write the selected frames unchanged to a capture that only you can read; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT")]
    write: Option<PathBuf>,

    #[command(flatten)]
    ring: Ring,

    /// Read each capture twice, to say what became of a request in txn.response_frame and
    /// txn.unanswered
    #[arg(short = '2', long)]
    two_passes: bool,

    #[command(flatten)]
    options: Options,
}

pub fn run(mut args: Args) -> Outcome {
    if args.list_interfaces {
        return watching::list_devices();
    } else if let Some(device) = &args.watching.interface {
        return watch(device, &args);
    } else if args.ring.is_given() {
        return Err(Usage::new("-b goes only with -i or `record`").into());
    }
    let paths = [args.read, args.files].concat();
    if paths.is_empty() {
        return Err(Usage::new("no capture to read; give a file, or - for standard input").into());
    }
    args.options.is_second_pass = args.two_passes;
    let listing = Listing::new(&args.options, args.write.as_deref(), &paths)?;
    if args.two_passes {
        return listing.run_twice(&paths);
    }
    listing.run(paths.iter().map(|path| input::open(path)))
}

fn watch(device: &str, Args { watching, write, ring, options, .. }: &Args) -> Outcome {
    let (out, is_filtered) = (write.as_deref(), options.filter.is_some());
    if out.is_some() && is_filtered {
        return Err(Usage::new("with -i, -w takes every packet; filter the file afterwards").into());
    }
    // Only the listing knows which packets a filter lets it count.
    let count = options.count.filter(|_| !is_filtered);
    watching.run(device, count, ring.target(out)?, Listing::beside(options, out)?)
}
