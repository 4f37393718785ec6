//! `maddump check`.

use crate::console::{Color, Outcome, Stdout};
use crate::naming::Naming;
use crate::reading::Files;
use crate::{SCHEMA, input};
use mad_dissect::Pipeline;
use mad_dissect::output::check::{Check, Form};
use std::path::PathBuf;
use std::process::ExitCode;

const FAULTS_FOUND: u8 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The capture, or - for standard input. Several are read as one, in time order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORM", default_value = "text")]
    format: Format,

    #[command(flatten)]
    color: Color,

    #[command(flatten)]
    naming: Naming,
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
        Format::Text if args.color.is_on() => Form::ColoredText,
        Format::Text => Form::Text,
        Format::Json => Form::Json,
    };
    let mut check = Check::new(form, Stdout);
    let mut pipeline = Pipeline::new(&SCHEMA);
    args.naming.apply(&mut pipeline, &[])?;
    let read = input::scan(Files::open(&args.files)?.source(), &mut pipeline, vec![&mut check]);
    match read.and_then(|summary| Ok(check.finish().map(|()| summary)?)) {
        // A reader that stops early, as `head` does, must not turn faults into a pass.
        Err(_) if check.has_faults() => {}
        summary => summary?.intact()?,
    }
    Ok(if check.has_faults() { ExitCode::from(FAULTS_FOUND) } else { ExitCode::SUCCESS })
}
