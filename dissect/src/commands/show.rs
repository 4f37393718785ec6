//! `maddump show`

use std::path::PathBuf;

use crate::SCHEMA;
use crate::console::{self, Outcome};
use crate::naming::Naming;
use crate::reading::{At, Files, Reading};
use mad_dissect::Pipeline;
use mad_fabric::documents::tables::{Subject, Table};
use mad_fabric::model::{NodeId, Topology};
use mad_fabric::{Analysis, Question};

const EXAMPLES: &str = "\
Examples:
  maddump show links sm.pcap --at 13:05:02      every link, at a time from a log
  maddump show counters errors.pcap -T csv      the worst ports first
  maddump show routes sm.pcap --node leaf02     that switch's table, as ibroute prints it
  maddump show partitions sm.pcap --node 14     the partitions of the node with LID 14";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to show
    table: Name,

    /// The capture, or - for standard input. Several are read as one, in time order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    at: At,

    /// Print only what is about this node: a LID, GUID, name or directed route
    #[arg(long, value_name = "NODE")]
    node: Option<String>,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "text")]
    format: Format,

    #[command(flatten)]
    naming: Naming,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Name {
    /// Both ends, the state, the rate and what that could be
    Links,
    /// The priority and state of each subnet manager, and who is master
    Managers,
    /// Error and wait counters with their rises, the worst ports first
    Counters,
    /// The destinations of each port or, with --node, a switch's table
    Routes,
    /// The full and limited members of each partition
    Partitions,
    /// The MGID, MLID and members of each multicast group
    Groups,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// Aligned columns
    Text,
    /// One object, with a list of rows
    Json,
    /// For a spreadsheet
    Csv,
}

pub fn run(args: Args) -> Outcome {
    let subject = match args.table {
        Name::Links => Subject::Links,
        Name::Managers => Subject::Managers,
        Name::Counters => Subject::Counters,
        Name::Routes => Subject::Routes,
        Name::Partitions => Subject::Partitions,
        Name::Groups => Subject::Groups,
    };
    let (pipeline, analysis) = (Pipeline::new(&SCHEMA), Analysis::new(Question::default()));
    let analysis = analysis.with_background(args.naming.background()?);
    let (reading, diagnosis) =
        Reading::diagnose(Files::open(&args.files)?, &args.at, pipeline, analysis)?;
    let only = args.node.map(|text| find(diagnosis.fabric.topology(), &text, subject));
    let table =
        Table::new(subject, &diagnosis, only.transpose().map_err(|it| reading.not_found(it))?);
    console::print(match args.format {
        Format::Text => table.text(),
        Format::Json => table.json(reading.summary.frames()),
        Format::Csv => table.csv(),
    })?;
    if !matches!(args.format, Format::Json) {
        table.notes().for_each(|note| reading.note(&note));
    }
    reading.note_left_out(diagnosis.left_out);
    reading.conclude()
}

fn find(topology: &Topology, text: &str, subject: Subject) -> anyhow::Result<NodeId> {
    let node = topology.find(text)?.0.node;
    let can_have_it = subject != Subject::Routes || topology[node].is_switch();
    anyhow::ensure!(can_have_it, "{} is no switch, so it has no routes", topology.label(node));
    Ok(node)
}
