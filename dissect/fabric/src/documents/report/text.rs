//! The report for a terminal.

use std::fmt::Display;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::statistics::Table;
use super::{Report, more};
use crate::Finding;
use mad_dissect::Severity;
use mad_dissect::fields::text::escaped;
use mad_dissect::output::{FAILURE, HEADING, WARNING, styled};

const HEALTHY: Style = AnsiColor::Green.on_default().bold();
/// The width of `warning`, and two spaces.
const INDENT: usize = 9;

struct Page {
    out: String,
    color: bool,
}

impl Report {
    /// For a terminal.
    pub fn text(&self, color: bool) -> String {
        let mut page = Page { out: String::new(), color };
        page.line(None, format_args!("{}: {}", self.file, self.extent()));
        page.line(Some(if self.healthy { HEALTHY } else { HEADING }), &self.summary);
        self.coverage.iter().for_each(|line| page.line(None, line));
        self.findings.iter().for_each(|finding| page.finding(finding));
        page.paragraph(None, more(self.findings_left_out));
        if self.statistics.all.requests > 0 {
            page.paragraph(Some(HEADING), ["Where the time went"]);
            self.statistics.summary().iter().for_each(|line| page.line(None, line));
            self.statistics.tables().iter().for_each(|table| page.table(table));
        }
        page.paragraph(None, &self.notes);
        page.out
    }
}

impl Page {
    /// Text from the wire stays text.
    fn push(&mut self, style: Option<Style>, text: impl Display) {
        styled(&mut self.out, style.filter(|_| self.color), |out| {
            escaped(out, |out| _ = write!(out, "{text}"))
        });
    }

    fn line(&mut self, style: Option<Style>, text: impl Display) {
        self.push(style, text);
        self.out.push('\n');
    }

    fn paragraph(&mut self, style: Option<Style>, lines: impl IntoIterator<Item: Display>) {
        for (index, line) in lines.into_iter().enumerate() {
            self.out.extend((index == 0).then_some('\n'));
            self.line(style, line);
        }
    }

    fn finding(&mut self, finding: &Finding) {
        let style = match finding.severity {
            Severity::Error => FAILURE,
            Severity::Warning => WARNING,
            Severity::Note => HEADING,
        };
        self.out.push('\n');
        self.push(Some(style), format_args!("{:INDENT$}", finding.severity.name()));
        self.line(Some(HEADING), &finding.title);
        for line in finding
            .targets
            .iter()
            .map(|place| place.to_string())
            .chain(more(finding.targets_left_out))
        {
            self.line(None, format_args!("{:INDENT$}- {line}", ""));
        }
        finding
            .details
            .iter()
            .for_each(|line| self.line(None, format_args!("{:INDENT$}{line}", "")));
    }

    fn table(&mut self, table: &Table) {
        let rows = || std::iter::once(&table.heading).chain(&table.rows);
        let width =
            |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..table.heading.len()).map(width).collect();
        self.out.push('\n');
        for (index, row) in rows().enumerate() {
            let mut line = format!("{:1$}", row[0], widths[0]);
            row.iter()
                .zip(&widths)
                .skip(1)
                .for_each(|(cell, width)| _ = write!(line, "  {cell:>width$}"));
            self.line((index == 0).then_some(HEADING), line);
        }
        more(table.left_out).into_iter().for_each(|line| self.line(None, line));
    }
}
