//! `maddump view`.

use crate::console::{self, Outcome, Usage};
use crate::naming::Naming;
use crate::options::Display;
use crate::view::{self, Options};
use crate::watching::Counted;
use mad_dissect::output::line::Clock;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A capture: pcap, pcapng or ERF, plain or in gzip, zstd, xz, bzip2 or lz4; - is standard input
    #[arg(value_name = "FILE", group = "inputs", required_unless_present = "interface")]
    file: Option<PathBuf>,

    #[command(flatten)]
    watching: Counted,

    /// Start with this display filter
    #[arg(short = 'Y', long = "display-filter", value_name = "FILTER")]
    filter: Option<String>,

    /// Show the frames that are not MADs too
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    display: Display,

    #[command(flatten)]
    naming: Naming,
}

impl From<Args> for Options {
    fn from(Args { file, watching, filter, all, display, naming }: Args) -> Self {
        let (line, pipeline) = (display.line(), display.pipeline(all));
        let file = file.unwrap_or_default();
        Self { file, watching, filter, pipeline, naming, line, has_color: display.color.is_on() }
    }
}

pub fn run(args: Args) -> Outcome {
    if matches!(args.display.line().clock, Clock::SinceShown) {
        return Err(Usage::new("view has no -t dd; -t d counts from the frame before").into());
    }
    if !io::stdout().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        let listing = "`maddump FILE` prints the plain listing, and -V adds the fields";
        return Err(Usage::new(format!("view needs a terminal; {listing}")).into());
    }
    if args.file.as_deref() == Some(Path::new("-")) && io::stdin().is_terminal() {
        return Err(Usage::new("standard input is the terminal; pipe a capture into it").into());
    }
    Ok(view::run(args.into())?.map_or(ExitCode::SUCCESS, |damage| {
        console::note(damage);
        console::damaged()
    }))
}
