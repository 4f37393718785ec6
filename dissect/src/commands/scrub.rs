//! `maddump scrub`.

use crate::console::{self, Outcome, Usage};
use crate::saving::{Format, Saving, Unfinished};
use crate::{SCHEMA, input};
use mad_dissect::Pipeline;
use mad_dissect::fields::text::count;
use mad_dissect::output::Scrubbed;
use mad_dissect::scrub::{Scrubber, Totals};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const DETAILS: &str = "\
Keys, GUIDs, GIDs, names, and IP and MAC addresses get stand-ins, which differ from run to run.
Private data, stale and opaque bytes, comments and frames that are no MADs go.
Times, LIDs, routes, P_Keys, Q_Keys, counters and the shape of the fabric stay.

Example:
  maddump scrub sm.pcap -w shared.pcapng";

#[derive(clap::Args)]
#[command(after_help = DETAILS)]
pub struct Args {
    /// The capture, or - for standard input
    file: PathBuf,

    /// Where to write the scrubbed capture, as pcapng; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT")]
    write: PathBuf,
}

pub fn run(args: Args) -> Outcome {
    if args.write == Path::new("-") && io::stdout().is_terminal() {
        return Err(Usage::new("the output is binary: give -w a file").into());
    }
    let inputs = [args.file];
    let saving = Saving::start(&args.write, &inputs, Format::Capture, Unfinished::Replace)?;
    let mut source = input::open(&inputs[0])?;
    let scrubber = Scrubber::new(SCHEMA.registry())?;
    let mut scrubbed = Scrubbed::new(scrubber, |block| saving.write(block.frames()));
    let summary = input::run(&mut *source, &mut Pipeline::new(&SCHEMA), vec![&mut scrubbed])?;
    let totals = scrubbed.finish()?;
    if totals.scrubbed == 0 {
        summary.intact()?;
        anyhow::bail!("{}: has no MADs, so there is nothing to scrub", source.name());
    }
    match summary.damage {
        // A damaged capture is worth sharing up to the damage.
        Some(_) => saving.cut_short(Unfinished::KeepBoth)?,
        None => saving.finish()?,
    }
    say(totals);
    summary.intact()?;
    Ok(ExitCode::SUCCESS)
}

fn say(Totals { scrubbed, left_out, emptied }: Totals) {
    console::note(format_args!(
        "scrubbed {}: keys, GUIDs, names and addresses have stand-ins, and private, stale and \
         opaque bytes are zero",
        count(scrubbed, "MAD")
    ));
    if left_out > 0 {
        let frames = count(left_out, "frame");
        console::note(format_args!("left out {frames} with no MAD, so frame numbers have shifted"));
    }
    if emptied > 0 {
        let segments = count(emptied, "RMPP segment");
        console::note(format_args!("emptied {segments} of messages that were not whole"));
    }
}
