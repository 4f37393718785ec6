//! `maddump decode`.

use crate::console::{Outcome, Usage};
use crate::listing::Listing;
use crate::options::Options;
use crate::{SCHEMA, input};
use mad_dissect::source::log::{self, Holds};
use mad_dissect::source::paste::{self, Start};
use mad_dissect::source::{self, Input, Source};
use std::ffi::OsString;
use std::io::Cursor;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  smpquery -dd nodeinfo 3 2>&1 | maddump decode -V
  maddump decode mail.txt
  smpdump 3 0x15 1 | maddump decode --as port_info
  maddump decode --as raw mad.bin";

#[derive(clap::Args)]
#[group(id = "decode")]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files with hex dumps or debug logs, or the hex itself; - or none is standard input
    #[arg(value_name = "FILE|HEX")]
    inputs: Vec<OsString>,

    /// Where the bytes start: mad, umad, lrh, ip, ethernet, sll, sll2, erf, opa-snoop, netlink, or
    /// an attribute such as port_info. raw reads a binary file, and can go with one of those
    #[arg(long = "as", value_name = "WHAT", value_delimiter = ',', value_parser = reading)]
    readings: Vec<Reading>,

    /// Write the selected packets to a capture that only you can read; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT")]
    write: Option<PathBuf>,

    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy)]
enum Reading {
    Raw,
    From(Start),
}

fn reading(text: &str) -> Result<Reading, String> {
    if text.eq_ignore_ascii_case("raw") {
        Ok(Reading::Raw)
    } else {
        Start::named(SCHEMA.registry(), text).map(Reading::From)
    }
}

pub fn run(mut args: Args) -> Outcome {
    let starts = args.readings.iter().filter_map(|reading| match reading {
        Reading::From(start) => Some(*start),
        Reading::Raw => None,
    });
    let starts: Vec<_> = starts.collect();
    if let [first, second, ..] = starts[..] {
        return Err(Usage::new(format!("--as cannot name both {first} and {second}")).into());
    }
    let (is_raw, start) = (starts.len() < args.readings.len(), starts.first().copied());
    args.options.all |= matches!(start, Some(Start::Netlink));
    let (options, out) = (&args.options, args.write.as_deref());
    if let Some(hex) = typed_hex(&args.inputs).filter(|_| !is_raw) {
        let listing = Listing::new(options, out, &[])?;
        let is_hex = paste::read(hex.as_bytes(), start).next().is_some();
        anyhow::ensure!(is_hex, "the arguments are neither a file nor hex");
        let source = paste::open(Input::new("arguments", Cursor::new(hex)), start);
        return listing.run([Ok(source)].into_iter());
    }
    let paths: Vec<PathBuf> = match &args.inputs[..] {
        [] => vec!["-".into()],
        inputs => inputs.iter().map(PathBuf::from).collect(),
    };
    let read = |it| if is_raw { Ok(paste::open_raw(it, start)) } else { open_text(it, start) };
    let open = |path: &PathBuf| input::until_signal(Input::open(path)?, read);
    Listing::new(options, out, &paths)?.run(paths.iter().map(open))
}

/// A log has the headers that `--as` would make up. Only a tool's dump of bare data may need it.
fn open_text(mut text: Input, start: Option<Start>) -> Result<Box<dyn Source>, source::Error> {
    Ok(match (log::holds(&SCHEMA, &mut text)?, start) {
        (Holds::Log, _) | (Holds::ToolLog, None) => log::open(&SCHEMA, text),
        _ => paste::open(text, start),
    })
}

/// The arguments as text, unless the first is a file or is named like one.
fn typed_hex(inputs: &[OsString]) -> Option<String> {
    let first = inputs.first()?.to_str()?;
    let is_hex = first.contains('\n')
        || (!first.contains(['.', '/']) && first.contains(|digit: char| digit.is_ascii_hexdigit()));
    let words: Vec<_> = inputs.iter().map(|word| word.to_string_lossy()).collect();
    (is_hex && !Path::new(first).exists()).then(|| words.join(" "))
}
