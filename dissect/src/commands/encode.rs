//! `maddump encode`.

use super::Outcome;
use super::console::{self, Usage};
use crate::capture::{Frame, Output, Writer};
use crate::input::{self, Event, json};
use crate::link;
use anyhow::bail;
use std::io::{self, IsTerminal, Write};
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

    /// Where to write; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT")]
    write: Option<PathBuf>,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "capture")]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Format {
    /// Whole frames, as pcapng
    Capture,
    /// The bytes of each MAD, one after another
    Raw,
    /// A line of hex for each MAD
    Hex,
}

pub fn run(args: Args) -> Outcome {
    if args.write.is_none() && args.format != Format::Hex && io::stdout().is_terminal() {
        return Err(Usage::new("the output is binary: give -w OUT, or -T hex").into());
    }
    let (name, file) = input::open(&args.file)?;
    let mut out = Output::create(args.write.as_deref().unwrap_or(Path::new("-")), &[args.file])?;
    let each_frame = |write: &mut dyn FnMut(&Frame) -> io::Result<()>| {
        for event in json::read(file) {
            match event {
                Event::Packet(packet) => write(&packet.frame(0))?,
                Event::Note(remark) => console::note(format_args!("{name}: {remark}")),
                Event::Fault(remark) => bail!("{name}: {remark}"),
            }
        }
        Ok(())
    };
    if args.format == Format::Capture {
        let mut writer = Writer::new(&mut out);
        each_frame(&mut |frame| writer.write(frame))?;
        writer.finish()?;
    } else {
        each_frame(&mut |frame| {
            let mad = link::parse(frame).mad(frame.data).unwrap_or_default();
            match args.format {
                Format::Hex => writeln!(out, "{}", faster_hex::hex_string(mad)),
                _ => out.write_all(mad),
            }
        })?;
    }
    out.commit()?;
    Ok(ExitCode::SUCCESS)
}
