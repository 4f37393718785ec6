//! `maddump report`.

use super::Outcome;
use super::console::{self, Color};
use super::source::{self, Relay};
use crate::describe::{Datum, Packet, Selector, summary};
use crate::filter::Filter;
use crate::render::report::{Document, Options};
use crate::track::Tracker;
use crate::track::fabric::{Detail, Fabric};
use crate::track::keys::HIDDEN;
use crate::track::report::{Analysis, Choice};
use mad_codec::layout::Meaning;
use std::ops::ControlFlow;
use std::path::PathBuf;

/// A longer value of `--by` is cut, since thousands are kept.
const MAX_GROUP_LEN: usize = 200;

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
    let filter = args.filter.as_deref().map(Filter::compile).transpose()?;
    let by = args.by.as_deref().map(Selector::new).transpose()?;
    let mut analysis = Analysis::new(filter.is_some());
    // Only the tracker's own fabric names each packet's ends, which a field may ask for.
    let reads_fields = filter.is_some() || by.is_some();
    let mut tracker =
        if reads_fields { Tracker::with_fabric(Detail::Falls) } else { Tracker::default() };
    let mut fabric = Fabric::new(Detail::Falls);
    let (tracking, modelling) = (Relay::new(&mut tracker), Relay::new(&mut fabric));
    let analysing = Relay::new(&mut analysis);
    let read = source::scan(&args.file, |batch| {
        batch.prepare_icrcs(|_| true);
        let events =
            batch.track_then(&tracking, |tracker| tracker.fabric.as_mut().map(Fabric::take_events));
        let events = events.unwrap_or_else(|| batch.model(&modelling, Fabric::take_events));
        analysing.in_turn(batch.turn, |analysis| {
            let mut text = String::new();
            for (frame, link, tracked) in batch.packets() {
                let packet = || Packet::new(frame, link, tracked);
                let selected = filter.as_ref().is_none_or(|filter| filter.matches(&packet()));
                let group =
                    by.as_ref().and_then(|by| value_of(by, &packet(), args.show_keys, &mut text));
                analysis.observe(&frame, link, tracked, Choice { selected, group });
            }
            analysis.count_falls(&events);
        });
        ControlFlow::Continue(())
    })?;

    tracker.fabric.get_or_insert(fabric);
    let report = analysis.finish(&mut tracker);
    let options = Options {
        file: args.file.display().to_string(),
        filter: args.filter,
        by: args.by,
        limit: args.limit.unwrap_or(match args.format {
            Format::Text => 8,
            Format::Html => 20,
            Format::Json => 1000,
        }),
        show_keys: args.show_keys,
        damage: read.as_ref().err().map(ToString::to_string),
    };
    let document = Document::new(&report, &tracker.fabric.unwrap_or_default(), options);
    console::print(match args.format {
        Format::Text => document.text(args.color.is_on()),
        Format::Json => crate::render::json::printable(serde_json::to_string(&document)? + "\n"),
        Format::Html => document.html(),
    })?;
    read?;
    Ok(std::process::ExitCode::SUCCESS)
}

/// The first value of a field, with its meaning.
fn value_of<'a>(
    field: &Selector,
    packet: &Packet,
    show_keys: bool,
    text: &'a mut String,
) -> Option<&'a str> {
    let mad = packet.mad?;
    let mut found = false;
    text.clear();
    field.for_each(packet, &mut |value| {
        // A request has room for a status, but only its response has one.
        let is_blank = matches!(value, Datum::Number(number, _) if matches!(number.meaning, Meaning::Status)) && !mad.is_response();
        if is_blank || std::mem::replace(&mut found, true) {
            return;
        }
        if !show_keys && field.is_hidden(packet, &value) {
            return text.push_str(HIDDEN);
        }
        value.push_for_people(text);
        if let Datum::Number(number, raw) = value {
            summary::part(text, 0, " ", |text| _ = number.explain(raw, &mad.scope(), text));
        }
    });
    let end = text.char_indices().nth(MAX_GROUP_LEN).map_or(text.len(), |(index, _)| index);
    found.then(|| &text[..end])
}
