//! `maddump record [-w OUT] -- COMMAND...`

#[cfg(recorder)]
mod library;
#[cfg(recorder)]
mod outlets;
#[cfg(recorder)]
mod packets;
#[cfg(recorder)]
mod program;
#[cfg(recorder)]
#[path = "../../preload/ring.rs"]
mod ring;
#[cfg(recorder)]
mod session;
#[cfg(recorder)]
mod tap;

use std::ffi::OsString;
use std::path::PathBuf;

use super::listing::Options;
#[cfg(recorder)]
pub use session::run;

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

    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,

    #[command(flatten, next_help_heading = "Showing the traffic")]
    options: Options,
}

#[cfg(not(recorder))]
pub fn run(_: Args) -> super::Outcome {
    let message =
        "this static build cannot record: the program that it would run uses another C library";
    Err(super::console::Usage::new(message).into())
}
