//! `maddump encode`.

use super::Outcome;
use super::console::{self, Usage};
use super::saving::{Format, Saving, Unfinished};
use super::signals::Interruptible;
use crate::commands::SCHEMA;
use anyhow::{bail, ensure};
use mad_dissect::source::{self as input, Event, json};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const EXAMPLES: &str = r#"Examples:
  maddump -T json in.pcap | jq -c '.bth.p_key = "0x8001"' | maddump encode -w out.pcap
  echo '{"smp":{"initial_path":"0,1,5"},"node_info":{}}' | maddump encode -T hex"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// JSON objects, one for each MAD; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    file: PathBuf,

    /// Write to a file that only you can read; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT")]
    write: Option<PathBuf>,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "capture")]
    format: Format,
}

pub fn run(args: Args) -> Outcome {
    if args.write.is_none() && args.format != Format::Hex && io::stdout().is_terminal() {
        return Err(Usage::new("the output is binary: give -w OUT, or -T hex").into());
    }
    let (name, file) = input::open(&args.file)?;
    let out = args.write.as_deref().unwrap_or(Path::new("-"));
    // The JSON often comes from the very capture that it will replace, so a part of it must not.
    let saving = Saving::start(out, &[args.file], args.format, Unfinished::KeepBoth)?;
    let encoded = encode(&name, Interruptible::new(file)?, &saving);
    match encoded {
        Ok(()) => saving.finish()?,
        Err(_) => saving.cut_short(Unfinished::Discard)?,
    }
    encoded.map(|()| ExitCode::SUCCESS)
}

fn encode(name: &str, input: impl Read, saving: &Saving) -> anyhow::Result<()> {
    let mut has_packets = false;
    for event in json::read(SCHEMA.registry(), input) {
        match event {
            Event::Packet(packet) => {
                saving.write(std::iter::once(packet.frame(0)))?;
                has_packets = true;
            }
            Event::Note(remark) => console::note(format_args!("{name}: {remark}")),
            Event::Fault(remark) => bail!("{name}: {remark}"),
        }
    }
    ensure!(has_packets, "{name}: gives no packet, so nothing is written");
    Ok(())
}
