//! `maddump report`.

use super::Outcome;
use super::console::{self, Color};
use super::source::{self, Relay};
use crate::commands::SCHEMA;
use mad_dissect::Packet;
use mad_dissect::fields::Selector;
use mad_dissect::filter::Filter;
use mad_dissect::track::Tracker;
use mad_fabric::documents::report::{Options, Report};
use mad_fabric::model::Fabric;
use mad_fabric::{Analysis, Question};
use std::ops::ControlFlow;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The capture, or - for standard input
    file: PathBuf,

    /// The form of the report
    #[arg(short = 'T', long, value_name = "FORM", default_value = "text")]
    format: Format,

    /// Report only the transactions whose request or response matches a display filter
    #[arg(short = 'Y', long = "display-filter", value_name = "FILTER")]
    filter: Option<String>,

    /// Also give counts and latencies for each value of a field
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,

    /// Show N rows of each list [default: 8 in text, 20 in HTML, 1000 in JSON]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// Show keys and raw bytes that may hold one, which the report otherwise hides
    #[arg(short = 'K', long)]
    show_keys: bool,

    #[command(flatten)]
    color: Color,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    Text,
    /// One object
    Json,
    /// One page with charts, which loads nothing
    Html,
}

pub fn run(args: Args) -> Outcome {
    let filter = args.filter.as_deref().map(|text| Filter::compile(&SCHEMA, text)).transpose()?;
    let by = args.by.as_deref().map(|text| Selector::new(&SCHEMA, text)).transpose()?;
    let reads_fields = filter.is_some() || by.is_some();
    let mut analysis =
        Analysis::new(Question { is_filtered: filter.is_some(), by, show_keys: args.show_keys });
    let mut tracker = if reads_fields {
        Tracker::new(SCHEMA.registry()).with_namer(Fabric::default())
    } else {
        Tracker::new(SCHEMA.registry())
    };
    let (tracking, analysing) = (Relay::new(&mut tracker), Relay::new(&mut analysis));
    let read = source::scan(&args.file, |batch| {
        batch.prepare_icrcs(|_| true);
        batch.track(&tracking);
        analysing.in_turn(batch.turn, |analysis| {
            for (frame, link, tracked) in batch.packets() {
                let mut packet = Packet::new(SCHEMA.registry(), frame, link, tracked);
                packet.is_selected = filter.as_ref().is_none_or(|filter| filter.matches(&packet));
                analysis.observe(&packet);
            }
        });
        ControlFlow::Continue(())
    })?;
    let damage = read.as_ref().err().map(ToString::to_string);
    let diagnosis = analysis.conclude(&tracker.reassembler.finish(), damage.as_deref());
    let options = Options {
        file: args.file.display().to_string(),
        filter: args.filter,
        by: args.by,
        limit: args.limit.unwrap_or(match args.format {
            Format::Text => 8,
            Format::Html => 20,
            Format::Json => 1000,
        }),
    };
    let document = Report::new(diagnosis, options);
    console::print(match args.format {
        Format::Text => document.text(args.color.is_on()),
        Format::Json => document.json(),
        Format::Html => document.html(),
    })?;
    read?;
    Ok(std::process::ExitCode::SUCCESS)
}
