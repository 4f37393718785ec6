//! The command line. Each command is a file, with its arguments and the call that carries it out.

mod changes;
mod check;
mod decode;
mod encode;
mod explain;
mod fields;
mod list;
mod manual;
#[cfg(target_os = "linux")]
mod record;
mod report;
#[cfg(recorder)]
mod scan;
mod scrub;
mod show;
mod topology;
mod trace;
pub mod view;

use crate::{arguments, console};
use clap::{ArgAction, CommandFactory, Parser, Subcommand};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  maddump capture.pcap                                one line per MAD
  maddump -V -Y 'mad.status != 0' capture.pcap        the failures, field by field
  maddump -T fields -e lrh.slid -e info capture.pcap  chosen fields
  ibdump -w - | maddump -                             live
  maddump report capture.pcap                         what went wrong
  maddump show links capture.pcap                     the state and rate of each link
  sudo maddump scan                                   what is wrong with the live fabric
  maddump record -w out.pcap -- ibnetdiscover         a program's MADs
  maddump scrub capture.pcap -w shared.pcapng         a copy for a bug report
  maddump explain mad.status 0x1c                     a number from a log

A command's name wins over a file's: `./report` or `-r report` reads the file.

Exit status: 0 the input was read, 1 `check` found faults, 2 usage or a bad filter,
3 the input is unreadable or damaged, or the output could not be written.";

/// Dissects the Management Datagrams (MADs) of InfiniBand, RoCE and Omni-Path fabrics
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 100)]
#[command(
    args_conflicts_with_subcommands = true,
    arg_required_else_help = true,
    disable_version_flag = true
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    list: list::Args,

    /// Print the version
    #[arg(long, action = ArgAction::Version)]
    version: (),
}

#[derive(Subcommand)]
enum Command {
    /// Say what went wrong, then where the time went
    Report(report::Args),
    /// Print the links, managers, counters, routes, partitions or multicast groups
    Show(show::Args),
    /// Print the fabric that a capture reveals
    Topology(topology::Args),
    /// Say what changed in the fabric, and when
    Changes(changes::Args),
    /// Follow the captured forwarding tables between two ports
    Trace(trace::Args),
    /// Verify CRCs, protocol rules and the byte-exact round trip
    Check(check::Args),
    /// Browse a capture in the terminal
    View(view::Args),
    /// Dissect pasted hex or a debug log
    Decode(decode::Args),
    /// Turn JSON back into a capture
    Encode(encode::Args),
    /// Copy a capture without its keys, names and addresses, to share it
    Scrub(scrub::Args),
    /// Put one number, such as a status or a mask, in words
    Explain(explain::Args),
    /// List the fields that filters, -e and JSON have
    Fields(fields::Args),
    /// Capture a program's MADs, with no sniffer hardware
    #[cfg(target_os = "linux")]
    Record(record::Args),
    /// Ask the live fabric for its links, managers, counters and tables
    #[cfg(recorder)]
    Scan(scan::Args),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the manual page
    Man(manual::Man),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse_from(arguments::reordered(&Cli::command(), std::env::args_os().collect()));
    console::conclude(match cli.command {
        None => list::run(cli.list),
        Some(Command::Report(args)) => report::run(args),
        Some(Command::Show(args)) => show::run(args),
        Some(Command::Topology(args)) => topology::run(args),
        Some(Command::Changes(args)) => changes::run(args),
        Some(Command::Trace(args)) => trace::run(args),
        Some(Command::Check(args)) => check::run(args),
        Some(Command::View(args)) => view::run(args),
        Some(Command::Decode(args)) => decode::run(args),
        Some(Command::Encode(args)) => encode::run(args),
        Some(Command::Scrub(args)) => scrub::run(args),
        Some(Command::Explain(args)) => explain::run(args),
        Some(Command::Fields(args)) => fields::run(args),
        #[cfg(target_os = "linux")]
        Some(Command::Record(args)) => record::run(args),
        #[cfg(recorder)]
        Some(Command::Scan(args)) => scan::run(args),
        Some(Command::Completions(args)) => manual::completions(args, Cli::command()),
        Some(Command::Man(args)) => manual::man(args, Cli::command()),
    })
}
