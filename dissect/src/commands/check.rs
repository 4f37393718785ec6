//! `maddump check`.

use super::Outcome;
use super::console::{self, Color};
use super::source::{self, Relay};
use crate::commands::SCHEMA;
use mad_codec::Mad;
use mad_dissect::Severity;
use mad_dissect::fields::Packet;
use mad_dissect::fields::problems::{self, Checksum, Problem};
use mad_dissect::output::problems::{Form, Totals};
use mad_dissect::track::Tracker;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

const FAULTS_FOUND: u8 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The capture, or - for standard input
    file: PathBuf,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORM", default_value = "text")]
    format: Format,

    #[command(flatten)]
    color: Color,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// A line for each problem, then the totals
    Text,
    /// An object for each problem
    Json,
}

pub fn run(args: Args) -> Outcome {
    let form = match args.format {
        Format::Text => Form::Text { color: args.color.is_on() },
        Format::Json => Form::Json,
    };
    let (mut tracker, mut totals) = (Tracker::new(SCHEMA.registry()), Totals::default());
    let mut printed = Ok(());
    let (tracking, printing) = (Relay::new(&mut tracker), Relay::new((&mut totals, &mut printed)));
    let read = source::scan(&args.file, |batch| {
        batch.track(&tracking);
        let (mut found, mut out) = (Totals::default(), String::new());
        for (frame, link, tracked) in batch.packets() {
            check(
                &Packet::new(SCHEMA.registry(), frame, link, tracked),
                &form,
                &mut found,
                &mut out,
            );
        }
        printing.in_turn(batch.turn, |(totals, printed)| {
            totals.merge(&found);
            if printed.is_ok() && !out.is_empty() {
                **printed = console::print(out);
            }
            if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    })?;
    let mut out = String::new();
    form.push_totals(&totals, &mut out);
    match printed.and_then(|()| console::print(out)) {
        // A reader that stops early, as `head` does, must not turn faults into a pass.
        Err(_) if totals.has_faults() => {}
        printed => printed?,
    }
    read?;
    Ok(if totals.has_faults() { ExitCode::from(FAULTS_FOUND) } else { ExitCode::SUCCESS })
}

/// Counts a packet, and words its problems.
fn check(packet: &Packet, form: &Form, totals: &mut Totals, out: &mut String) {
    let checksums = Checksum::all(packet);
    totals.count_packet(packet, &checksums);
    let mut found = |problem: Problem| {
        totals.count_problem(problem.severity);
        form.push_problem(packet.frame.number, problem, out);
    };
    problems::for_each(packet, &checksums, &mut found);
    round_trip(packet, &mut found);
}

/// This tests the codec and not the packet, and is too slow for a listing.
fn round_trip(packet: &Packet, found: &mut dyn FnMut(Problem)) {
    let mut messages = packet.mad.into_iter().chain(packet.reassembled());
    if let Some(mismatch) = messages.find_map(|mad| Mad::verify_round_trip(mad.bytes()).err()) {
        found(Problem {
            severity: Severity::Error,
            rule: "round_trip",
            reason: format_args!(
                "maddump does not encode this MAD as it read it, which is a bug in maddump: {mismatch}"
            ),
        });
    }
}
