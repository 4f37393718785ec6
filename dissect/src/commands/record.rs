//! `maddump record [-w OUT] -- COMMAND...`

use std::ffi::OsString;
use std::path::PathBuf;

use crate::console::Outcome;
use crate::options::Options;
use crate::watching::Ring;

const AFTER_HELP: &str = "\
Examples:
  maddump record -- smpquery portinfo 3 1                   show the traffic as it happens
  maddump record -w sm.pcap -- opensm                       write it to a file
  maddump record -w - -- ibnetdiscover | wireshark -k -i -  pipe it

Any program that uses libibumad can be recorded, with all that it starts. Put sudo before maddump.
When the traffic goes to standard output, the program's own output goes to standard error.
The exit status is the program's.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
#[cfg_attr(not(recorder), expect(dead_code))]
pub struct Args {
    /// Write every packet to a capture that only you can read; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT", conflicts_with_all = ["filter", "count"])]
    write: Option<PathBuf>,

    #[command(flatten)]
    ring: Ring,

    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,

    #[command(flatten, next_help_heading = "Showing the traffic")]
    options: Options,
}

#[cfg(recorder)]
pub fn run(args: Args) -> Outcome {
    let out = args.write.as_deref();
    let listing = crate::listing::Listing::beside(&args.options, out)?;
    crate::live::record(&args.command, args.ring.target(out)?, listing)
}

#[cfg(not(recorder))]
pub fn run(_: Args) -> Outcome {
    let message =
        "this static build cannot record: the program that it would run uses another C library";
    Err(crate::console::Usage::new(message).into())
}
