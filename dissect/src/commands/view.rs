//! `maddump view`: the packet list, the field tree and the bytes, in a terminal.
//!
//! One thread reads and tracks the capture into a spool file. All else runs on the main thread, which
//! filters, searches and saves in slices short enough to answer keys in between.

mod app;
mod clause;
mod completion;
mod details;
mod draw;
mod folds;
mod index;
mod keys;
mod list;
mod prompt;
mod scroll;
mod spool;
mod task;
mod terminal;
mod trouble;

pub use app::{Activity, App};
pub use terminal::Screen;

use super::Outcome;
use super::console::{self, Usage};
use super::listing::Display;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A capture: pcap, pcapng or ERF, plain or in gzip, zstd, xz, bzip2 or lz4; - is standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,

    /// Start with this display filter
    #[arg(short = 'Y', long = "display-filter", value_name = "FILTER")]
    filter: Option<String>,

    /// Show the frames that are not MADs too
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    display: Display,
}

pub fn run(args: Args) -> Outcome {
    if !io::stdout().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        let listing = "`maddump FILE` prints the plain listing, and -V adds the fields";
        return Err(Usage::new(format!("view needs a terminal; {listing}")).into());
    }
    if args.file == Path::new("-") && io::stdin().is_terminal() {
        return Err(Usage::new("standard input is the terminal; pipe a capture into it").into());
    }
    let app = terminal::run(App::open(args)?)?;
    Ok(app.damage().map_or(ExitCode::SUCCESS, |damage| {
        console::note(damage);
        console::damaged()
    }))
}
