//! `maddump fields`

use crate::SCHEMA;
use crate::console::{self, Outcome};
use mad_dissect::fields::tshark_names;
use mad_dissect::output as render;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  maddump fields port_info\n  maddump fields '*.dlid'\n  maddump fields infiniband.portinfo\n  maddump fields -T json"
)]
pub struct Args {
    /// Part of a name, or a whole name with * and ? as wildcards. If it matches none of
    /// maddump's names, tshark's are searched
    pattern: Option<String>,

    /// The form of the output
    #[arg(short = 'T', long, value_name = "FORMAT", default_value = "text")]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// A line per field, with its position as BYTE.BIT:WIDTH in its layer
    Text,
    /// An object per line, with the names of the values too
    Json,
}

pub fn run(args: Args) -> Outcome {
    let pattern = args.pattern.unwrap_or_default();
    let wildcards = regex::escape(&pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let anchored = if pattern.contains(['*', '?']) {
        format!("(?i)^{wildcards}$")
    } else {
        format!("(?i){wildcards}")
    };
    let matcher =
        regex::Regex::new(&anchored).map_err(|_| console::Usage::new("the pattern is too long"))?;
    let mut entries = SCHEMA.distinct();
    entries.retain(|entry| matcher.is_match(&entry.name));
    let mut theirs: Vec<_> = tshark_names().filter(|name| matcher.is_match(name)).collect();
    theirs.sort_unstable();
    if entries.is_empty() && theirs.is_empty() {
        console::note(format_args!("no field's name matches `{pattern}`"));
    }
    console::print(match args.format {
        Format::Text if entries.is_empty() => render::fields::tshark_text(&SCHEMA, &theirs),
        Format::Json if entries.is_empty() => render::fields::tshark_json(&SCHEMA, &theirs),
        Format::Text => render::fields::text(&entries),
        Format::Json => render::fields::json(&entries),
    })?;
    Ok(ExitCode::SUCCESS)
}
