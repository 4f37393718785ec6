//! `maddump encode`.

use crate::console::{self, Outcome, Usage};
use crate::saving::{Format, Saving, Unfinished};
use crate::signals::Interruptible;
use crate::{SCHEMA, input};
use mad_dissect::Pipeline;
use mad_dissect::source::{Input, json};
use std::io::{self, IsTerminal};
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
    let text = Input::open(&args.file)?;
    let out = args.write.as_deref().unwrap_or(Path::new("-"));
    // The JSON often comes from the very capture that it will replace, so a part of it must not.
    let mut saving = Saving::start(out, &[args.file], args.format, Unfinished::KeepBoth)?;
    let mut source = json::open(&SCHEMA, text.through(Interruptible::new)?);
    let mut pipeline = Pipeline::new(&SCHEMA);
    pipeline.all_frames = true;
    let Some(damage) = input::run(&mut *source, &mut pipeline, vec![&mut saving])?.damage else {
        return saving.finish().map(|()| ExitCode::SUCCESS);
    };
    saving.cut_short(Unfinished::Discard)?;
    anyhow::ensure!(input::is_noted(&damage), "{damage}, so nothing is written");
    Ok(console::damaged())
}
