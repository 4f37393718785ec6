//! What a line of a log means: the findings that `report` has for it, or else what it tells.

use std::fmt::Write;
use std::io::{self, Cursor};

use mad_dissect::fields::summary::{self, part};
use mad_dissect::fields::text::printable;
use mad_dissect::output::Batch;
use mad_dissect::source::{Input, log};
use mad_dissect::{Buffer, Output, Pipeline};
use mad_fabric::{Analysis, Question};

use crate::SCHEMA;

/// `None` if the text is no line of a known log.
pub fn explain(text: &str) -> io::Result<Option<String>> {
    let mut source = log::open(&SCHEMA, Input::new("the line", Cursor::new(text.to_owned())));
    let (mut events, mut analysis) = (Events::default(), Analysis::new(Question::default()));
    let mut outputs = Vec::from(analysis.outputs());
    outputs.push(&mut events);
    if Pipeline::new(&SCHEMA).run(&mut *source, &mut outputs)?.intact().is_err() {
        return Ok(None);
    }
    let mut out = String::new();
    let findings = analysis.conclude(&[], None).verdict.findings;
    for finding in findings.iter().filter(|finding| finding.kind != "only_failures") {
        let targets = finding.targets.iter().map(|place| place.who.to_string());
        let targets = targets.filter(|who| !who.is_empty()).map(|who| format!("At {who}."));
        _ = writeln!(out, "{}: {}", finding.severity.name(), printable(&finding.title));
        for detail in targets.chain(finding.details.iter().cloned()) {
            _ = writeln!(out, "  {}", printable(&detail));
        }
    }
    let routine = "This is a routine line of the log. It tells of no MAD and of no fault.\n".into();
    Ok([out, events.0, routine].into_iter().find(|it| !it.is_empty()))
}

/// Each event as the listing has it, with what such an event means.
#[derive(Default)]
struct Events(String);

impl Output for Events {
    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        for packet in batch.packets() {
            self.0 += &Buffer::string(|out| {
                summary::push_ends(&packet, out);
                part(out, 0, "  ", |out| summary::push_operation(&packet, out));
                part(out, 0, "  ", |out| summary::push_details(&packet, false, out));
                out.push('\n');
            });
            if let Some(entry) = packet.logged().filter(|_| packet.mad.is_none()) {
                _ = writeln!(self.0, "  {}", entry.event.meaning());
            }
        }
        Ok(())
    }
}
