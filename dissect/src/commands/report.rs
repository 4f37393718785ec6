//! `maddump report`.

use crate::SCHEMA;
use crate::console::{self, Color, Outcome};
use crate::naming::{self, Naming};
use crate::options::Time;
use crate::reading::{At, Files, Reading};
use crate::watching::Counted;
use mad_dissect::fields::Selector;
use mad_dissect::{Filter, Pipeline};
use mad_fabric::documents::report::{Options, Report};
use mad_fabric::{Analysis, Question};
use std::path::PathBuf;

#[derive(clap::Args, Default)]
pub struct Args {
    /// A capture or a log, or - for standard input. Several are read as one, in time order
    #[arg(value_name = "FILE", group = "inputs", required_unless_present = "interface")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    watching: Counted,

    #[command(flatten)]
    at: At,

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

    /// The time of each finding, in text and HTML
    #[arg(short = 't', long, value_name = "FORM", default_value = "ad")]
    time: Time,

    /// Show keys and raw bytes that may hold one, which the report otherwise hides
    #[arg(short = 'K', long)]
    show_keys: bool,

    #[command(flatten)]
    color: Color,

    #[command(flatten)]
    naming: Naming,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Format {
    #[default]
    Text,
    /// One object
    Json,
    /// One page with charts, which loads nothing
    Html,
}

pub fn run(args: Args) -> Outcome {
    report(args, |args| match args.watching.open()? {
        Some(capture) => Ok(Files::One(capture)),
        None => Ok(Files::open(&args.files)?),
    })
}

/// The report on a source that another command has made, with the default options.
#[cfg(recorder)]
pub fn of(source: Box<dyn mad_dissect::Source>, color: Color) -> Outcome {
    report(Args { time: Time::Ad, color, ..Args::default() }, |_| Ok(Files::One(source)))
}

/// The input is opened last, once the options are known to be right.
fn report(args: Args, open: impl FnOnce(&Args) -> anyhow::Result<Files>) -> Outcome {
    let filter = args.filter.as_deref().map(|text| Filter::compile(&SCHEMA, text)).transpose()?;
    let by = args.by.as_deref().map(|text| Selector::new(&SCHEMA, text)).transpose()?;
    let mut pipeline = Pipeline::new(&SCHEMA);
    let analysis =
        Analysis::new(Question { is_filtered: filter.is_some(), by, show_keys: args.show_keys });
    let analysis = analysis.with_background(args.naming.background()?);
    pipeline.filter = filter;
    // The findings get their names without this, which takes a second model.
    if naming::reads_names(&pipeline, args.by.as_slice()) {
        args.naming.apply(&mut pipeline, args.by.as_slice())?;
    }
    let (reading, diagnosis) = Reading::diagnose(open(&args)?, &args.at, pipeline, analysis)?;
    let options = Options {
        file: match &args.files[..] {
            [only] => only.display().to_string(),
            _ => reading.name.clone(),
        },
        up_to: reading.up_to(),
        filter: args.filter,
        by: args.by,
        clock: args.time.clock(),
        start: reading.summary.first_time,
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
    reading.conclude()
}
