//! `maddump FILE...`

use crate::console::{Outcome, Usage};
use crate::input;
use crate::listing::Listing;
use crate::options::Options;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "list")]
pub struct Args {
    /// Captures in pcap, pcapng or ERF, or logs of OpenSM, the diagnostic tools or the kernel; plain or in gzip, zstd, xz, bzip2 or lz4; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// A capture, as tshark takes it
    #[arg(short = 'r', long = "read-file", value_name = "FILE")]
    read: Vec<PathBuf>,

    /// Write the selected frames unchanged to a capture that only you can read; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT")]
    write: Option<PathBuf>,

    /// Read each capture twice, to say what became of a request in txn.response_frame and
    /// txn.unanswered
    #[arg(short = '2', long)]
    two_passes: bool,

    #[command(flatten)]
    options: Options,
}

pub fn run(mut args: Args) -> Outcome {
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
