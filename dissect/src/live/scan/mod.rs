//! Asks a live fabric for all that the checks need, with Gets only.

mod counters;
mod discovery;
mod frames;
mod interview;
mod managers;
mod members;
mod tables;

use std::io::Seek;
use std::path::Path;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use mad_dissect::fields::text::count;
use mad_dissect::{Source, source};
use mad_umad::Client;

use super::file::{CaptureFile, Prepared};
use crate::SCHEMA;
use crate::console::{self, Outcome};
use discovery::Agent;
use interview::{Interview, Question};

/// A shorter wait between two readings of the counters would take a burst for lasting congestion.
const COUNTER_INTERVAL: Duration = Duration::from_secs(1);

/// What a scan can ask for.
#[derive(clap::ValueEnum, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Nodes, ports and links, which every scan needs
    Topology,
    /// The subnet managers
    Managers,
    /// Each port's counters, twice
    Counters,
    /// The unicast forwarding tables
    Routes,
    /// The multicast forwarding tables, and who has joined the largest groups
    Multicast,
    /// The P_Key tables
    Partitions,
    /// The SL-to-VL tables, which take the most requests
    Lanes,
}

/// The requests that read one kind of table from an agent.
type Table = fn(&Agent) -> Vec<Question>;

const TABLES: [(Part, &str, Table); 4] = [
    (Part::Routes, "routes", tables::routes),
    (Part::Multicast, "multicast", tables::later_multicast),
    (Part::Partitions, "partitions", tables::partitions),
    (Part::Lanes, "lanes", tables::lanes),
];

/// Writes a scan to a capture. `-` is standard output.
pub fn to_file(client: &mut Client, parts: &[Part], out: &Path) -> Outcome {
    let file = Prepared::new(Some(out))?;
    discovery::greet(client).inspect_err(|_| file.abandon())?;
    let mut file = file.start();
    match scan(client, parts, &mut file) {
        // The file has said why.
        Err(_) if file.has_failed => Ok(console::damaged()),
        Err(error) if !file.is_given_up => Err(error),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Scans into a file with no name, and opens that.
pub fn to_source(client: &mut Client, parts: &[Part]) -> anyhow::Result<Box<dyn Source>> {
    discovery::greet(client)?;
    let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
    scan(client, parts, &mut Prepared::temporary(file.try_clone()?).start())?;
    file.rewind()?;
    Ok(source::read(&SCHEMA, &format!("the scan from {}", client.port()), file)?)
}

fn scan(client: &mut Client, parts: &[Part], file: &mut CaptureFile) -> anyhow::Result<()> {
    let mut interview = Interview::new(client, file);
    let agents = discovery::discover(&mut interview)?;
    if parts.contains(&Part::Managers) {
        managers::poll(&mut interview, &agents)?;
    }
    let counted = match parts.contains(&Part::Counters) {
        true => counters::find(&mut interview, &agents)?,
        false => Vec::new(),
    };
    counters::read(&mut interview, &counted)?;
    let first_reading = Instant::now();
    if parts.contains(&Part::Multicast) {
        members::probe(&mut interview, &agents)?;
    }
    for (_, name, table) in TABLES.iter().filter(|(part, ..)| parts.contains(part)) {
        interview.ask_all(name, &agents, table)?;
    }
    if !counted.is_empty() {
        thread::sleep(COUNTER_INTERVAL.saturating_sub(first_reading.elapsed()));
        counters::read(&mut interview, &counted)?;
    }
    let tally = interview.end()?;
    let switches = agents.iter().filter(|agent| agent.is_switch()).count();
    console::note(format_args!(
        "scanned {switches} {} and {} with {}, of which {} got no answer",
        if switches == 1 { "switch" } else { "switches" },
        count(agents.len() - switches, "host port"),
        count(tally.asked, "request"),
        tally.unanswered
    ));
    Ok(())
}
