//! `maddump decode`.

use super::console::{self, Usage};
use super::listing::{Listing, Options};
use super::signals::{self, Interruptible};
use super::source::Census;
use super::{Outcome, SCHEMA};
use mad_codec::{MAD_LEN, MadView};
use mad_dissect::link;
use mad_dissect::source::paste::{self, Start};
use mad_dissect::source::{self as input, Event};
use std::ffi::OsString;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// After this many, the text is not what it was taken for.
const MAX_REPORTED_FAULTS: u64 = 20;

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

struct Decoder {
    listing: Listing,
    is_raw: bool,
    start: Option<Start>,
    lists_all: bool,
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
    let listing = Listing::new(&args.options)?;
    let mut decoder = Decoder { listing, is_raw, start, lists_all: args.options.all };

    let hex = typed_hex(&args.inputs).filter(|_| !is_raw);
    let paths: Vec<PathBuf> = match &args.inputs[..] {
        _ if hex.is_some() => Vec::new(),
        [] => vec!["-".into()],
        inputs => inputs.iter().map(PathBuf::from).collect(),
    };
    if let Some(out) = &args.write {
        decoder.listing.save_to(out, &paths)?;
    }
    let mut is_sound =
        hex.map_or(Ok(true), |hex| decoder.decode("arguments", Cursor::new(hex), false))?;
    for path in &paths {
        is_sound &= match input::open(path) {
            Ok((name, file)) => {
                decoder.decode(&name, Interruptible::new(file)?, paths.len() > 1)?
            }
            Err(error) => {
                console::note(error);
                false
            }
        };
    }
    decoder.listing.end(is_sound)?;
    Ok(if is_sound { ExitCode::SUCCESS } else { console::damaged() })
}

/// The arguments as text, unless the first is a file or is named like one.
fn typed_hex(inputs: &[OsString]) -> Option<String> {
    let first = inputs.first()?.to_str()?;
    let is_hex = first.contains('\n')
        || (!first.contains(['.', '/']) && first.contains(|digit: char| digit.is_ascii_hexdigit()));
    let words: Vec<_> = inputs.iter().map(|word| word.to_string_lossy()).collect();
    (is_hex && !Path::new(first).exists()).then(|| words.join(" "))
}

/// Whether a dump stops before its MAD does, as when a signal ends the tool that was printing it.
fn is_cut(packet: &input::Packet) -> bool {
    let frame = packet.frame(0);
    let link = link::parse(&frame);
    // Omni-Path's MADs have no fixed length.
    let is_short = |mad: &[u8]| mad.len() < MAD_LEN && MadView::lenient(mad).base_version() == 1;
    link.content == link::Content::Damaged || link.mad(frame.data).is_some_and(is_short)
}

impl Decoder {
    /// Lists the packets of one input, and says whether all of it could be read.
    fn decode(
        &mut self,
        name: &str,
        input: impl Read,
        one_of_several: bool,
    ) -> anyhow::Result<bool> {
        let mut events: Box<dyn Iterator<Item = Event>> = match self.is_raw {
            true => Box::new(paste::read_raw(input, self.start)),
            false => Box::new(paste::read(input, self.start)),
        };
        self.listing.start_capture(one_of_several.then_some(name))?;
        let (mut census, mut frames, mut faults) = (Census::default(), 0, 0);
        while !self.listing.is_full()
            && let Some(event) = events.next()
        {
            faults += u64::from(matches!(event, Event::Fault(_)));
            match event {
                Event::Packet(packet) if signals::is_caught() && is_cut(&packet) => {}
                Event::Packet(packet) => {
                    frames += 1;
                    census.count(self.listing.push(&packet.frame(frames))?);
                    // The tool that writes to the pipe may be waiting for a response.
                    self.listing.flush()?;
                }
                Event::Fault(_) if faults > MAX_REPORTED_FAULTS => {}
                Event::Note(remark) | Event::Fault(remark) => {
                    console::note(format_args!("{name}: {remark}"))
                }
            }
        }
        self.listing.end_capture(name)?;
        if faults > MAX_REPORTED_FAULTS {
            console::note(format_args!(
                "{name}: and {} more that could not be read",
                faults - MAX_REPORTED_FAULTS
            ));
        }
        match (frames, faults) {
            _ if self.listing.is_full() => return Ok(faults == 0),
            (0, 0) if name == "arguments" => {
                console::note("the arguments are neither a file nor hex")
            }
            (0, 0) => console::note(format_args!(
                "{name}: found no {}",
                if self.is_raw { "bytes" } else { "hex dump" }
            )),
            (1.., _) if !self.lists_all => census.note_if_no_mads(name),
            _ => {}
        }
        Ok(frames > 0 && faults == 0)
    }
}
