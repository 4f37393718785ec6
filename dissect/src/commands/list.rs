//! `maddump FILE...`

use super::Outcome;
use super::console::{self, Usage};
use super::listing::{Listing, Options};
use mad_dissect::source::capture::{self, Reader};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[group(id = "list")]
pub struct Args {
    /// Captures: pcap, pcapng or ERF, plain or in gzip, zstd, xz, bzip2 or lz4; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// A capture, as tshark takes it
    #[arg(short = 'r', long = "read-file", value_name = "FILE")]
    read: Vec<PathBuf>,

    /// Write the selected frames unchanged to a capture that only you can read; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT")]
    write: Option<PathBuf>,

    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Outcome {
    let paths = [args.read, args.files].concat();
    if paths.is_empty() {
        return Err(Usage::new("no capture to read; give a file, or - for standard input").into());
    }
    let mut listing = Listing::new(&args.options)?;
    if let Some(out) = &args.write {
        listing.save_to(out, &paths)?;
    }
    let mut is_sound = true;
    for path in &paths {
        if listing.is_full() {
            break;
        }
        if let Err(damage) = list(path, paths.len() > 1, &mut listing)? {
            console::note(damage);
            is_sound = false;
        }
    }
    listing.end(is_sound)?;
    Ok(if is_sound { ExitCode::SUCCESS } else { console::damaged() })
}

/// The outer error is the output's, and ends the run. The inner one is this capture's.
fn list(
    path: &Path,
    one_of_several: bool,
    listing: &mut Listing,
) -> anyhow::Result<Result<(), capture::Error>> {
    let mut reader = match Reader::open(path) {
        Ok(reader) => reader,
        Err(error) => return Ok(Err(error)),
    };
    listing.start_capture(one_of_several.then(|| reader.name()))?;
    listing.read(&mut reader)
}
