//! `maddump scrub`.

use super::Outcome;
use super::console::{self, Usage};
use crate::commands::SCHEMA;
use mad_dissect::scrub::{Scrubber, Totals};
use mad_dissect::source::capture::{Output, Reader, Writer};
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
    let mut reader = Reader::open(&args.file)?;
    let mut out = Output::create(&args.write, &[args.file])?;
    let (mut writer, mut scrubber) = (Writer::new(&mut out), Scrubber::new(SCHEMA.registry())?);
    let damage = loop {
        match reader.next_frame() {
            Ok(Some(frame)) => scrubber.push(&frame, |frame| writer.write(frame))?,
            Ok(None) => break None,
            Err(error) => break Some(error),
        }
    };
    let totals = scrubber.finish(|frame| writer.write(frame))?;
    writer.finish()?;
    // A damaged capture is worth sharing up to the damage, but nothing must not replace a file.
    if totals.scrubbed == 0 {
        return Err(damage.map_or_else(
            || anyhow::anyhow!("{}: has no MADs, so there is nothing to scrub", reader.name()),
            Into::into,
        ));
    }
    out.commit()?;
    say(totals);
    Ok(damage.map_or(ExitCode::SUCCESS, |error| {
        console::note(error);
        console::damaged()
    }))
}

fn say(Totals { scrubbed, left_out, emptied }: Totals) {
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    console::note(format_args!(
        "scrubbed {}: keys, GUIDs, names and addresses have stand-ins, and private, stale and \
         opaque bytes are zero",
        counted(scrubbed, "MAD")
    ));
    if left_out > 0 {
        let frames = counted(left_out, "frame");
        console::note(format_args!("left out {frames} with no MAD, so frame numbers have shifted"));
    }
    if emptied > 0 {
        let segments = counted(emptied, "RMPP segment");
        console::note(format_args!("emptied {segments} of messages that were not whole"));
    }
}
