//! `maddump scan [-w OUT]`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use mad_codec::Key;
use mad_dissect::source::Input;
use mad_umad::{Client, Patience, Port};

use crate::console::{Color, Outcome, Usage};
use crate::live::scan::{self, Part};

const AFTER_HELP: &str = "\
Examples:
  sudo maddump scan                           say what is wrong with the fabric
  sudo maddump scan -w fabric.pcap            keep it, for report, show, topology and trace
  sudo maddump scan -w - | maddump report -T json -
  sudo maddump scan --skip lanes -C mlx5_1    much less traffic, from another adapter

It sends only Gets, so it changes nothing and clears no counter.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Write the exchange to a capture that only you can read, and no report; - is standard output
    #[arg(short = 'w', long = "write", value_name = "OUT")]
    write: Option<PathBuf>,

    /// The local adapter [default: the first with an active port]
    #[arg(short = 'C', long, alias = "Ca", value_name = "DEVICE")]
    ca: Option<String>,

    /// Its port [default: the first that is active]
    #[arg(short = 'P', long, alias = "Port", value_name = "NUMBER")]
    port: Option<u8>,

    /// The fabric's M_Key, which other users can then see in ps
    #[arg(short = 'y', long, alias = "m_key", value_name = "KEY")]
    m_key: Option<String>,

    /// A file that holds the M_Key
    #[arg(long, value_name = "FILE", conflicts_with = "m_key")]
    m_key_file: Option<PathBuf>,

    /// Ask for these parts alone
    #[arg(long, value_name = "PARTS", value_delimiter = ',', conflicts_with = "skip")]
    only: Vec<Part>,

    /// Ask for all parts but these
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    skip: Vec<Part>,

    /// Wait this long for each answer, and try four times
    #[arg(short = 't', long, value_name = "MS", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

    /// Have at most this many requests in flight
    #[arg(short = 'o', long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    outstanding: u8,

    #[command(flatten)]
    color: Color,
}

pub fn run(args: Args) -> Outcome {
    let parts = args.parts()?;
    let mut client = args.client()?;
    match &args.write {
        Some(out) => scan::to_file(&mut client, &parts, out),
        None => super::report::of(scan::to_source(&mut client, &parts)?, args.color),
    }
}

impl Args {
    fn parts(&self) -> Result<Vec<Part>, Usage> {
        if self.skip.contains(&Part::Topology) {
            return Err(Usage::new("--skip: the topology leads to every other part"));
        }
        let wanted = if self.only.is_empty() { Part::value_variants() } else { &self.only };
        Ok(wanted.iter().copied().filter(|part| !self.skip.contains(part)).collect())
    }

    fn client(&self) -> anyhow::Result<Client> {
        let from_file = self.m_key_file.as_deref().map(read_key).transpose()?;
        let given = self.m_key.as_deref().map(|text| parse_key("--m-key", text)).transpose()?;
        let mut client = Client::open(Port::find(self.ca.as_deref(), self.port)?)?;
        client.options.m_key = given.or(from_file);
        client.options.max_in_flight = self.outstanding.into();
        client.options.patience =
            Patience { timeout: Duration::from_millis(self.timeout.into()), ..Patience::default() };
        Ok(client)
    }
}

fn read_key(path: &Path) -> anyhow::Result<Key> {
    let text = Input::open(path)?.into_text()?;
    Ok(parse_key(&path.display().to_string(), text.trim())?)
}

/// The message does not repeat the text, which may be all but a digit of the key.
fn parse_key(origin: &str, text: &str) -> Result<Key, Usage> {
    text.parse().map_err(|_| {
        Usage::new(format_args!(
            "{origin}: expected one key of 64 bits, in hex with 0x or in decimal"
        ))
    })
}
