//! The report for a terminal.

use std::fmt::Display;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::findings::{Entry, Family};
use super::statistics::Table;
use super::{Report, more};
use crate::words::count;
use mad_dissect::Severity;
use mad_dissect::fields::text::printable;
use mad_dissect::output::{FAILURE, HEADING, WARNING, in_style};

const HEALTHY: Style = AnsiColor::Green.on_default().bold();
/// The width of `warning`, and two spaces.
const INDENT: usize = 9;
const EFFECT_INDENT: usize = INDENT + 2;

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
        self.findings.families().iter().for_each(|family| page.family(family));
        page.paragraph(None, more(self.findings.others_left_out()));
        if self.gaps().next().is_some() {
            page.paragraph(Some(HEADING), ["What could not be checked"]);
            for (needs, kinds) in self.gaps() {
                page.line(None, format_args!("Without {needs}: {kinds}."));
            }
        }
        if self.statistics.all.requests > 0 {
            page.paragraph(Some(HEADING), [self.requests_heading()]);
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
        self.out += &in_style(style.filter(|_| self.color), &printable(&text.to_string()));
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

    fn indented(&mut self, indent: usize, lines: impl IntoIterator<Item: Display>) {
        for line in lines {
            self.line(None, format_args!("{:indent$}{line}", ""));
        }
    }

    fn family(&mut self, Family { cause, effects, effects_left_out }: &Family) {
        let Entry { finding, wording } = *cause;
        self.out.push('\n');
        self.headline(*cause, Some(HEADING));
        let targets = wording.targets.iter().cloned().chain(more(wording.targets_left_out));
        self.indented(INDENT, targets.map(|line| format!("- {line}")));
        self.indented(INDENT, &finding.details);
        if let number @ 1.. = effects.len() + effects_left_out {
            self.indented(INDENT, [format!("It had {}:", count(number, "effect"))]);
        }
        for &effect in effects {
            self.push(None, format_args!("{:EFFECT_INDENT$}", ""));
            self.headline(effect, None);
            self.indented(EFFECT_INDENT + INDENT, &effect.wording.brief);
        }
        self.indented(EFFECT_INDENT, more(*effects_left_out));
    }

    fn headline(&mut self, Entry { finding, wording }: Entry, title_style: Option<Style>) {
        let style = match finding.severity {
            Severity::Error => FAILURE,
            Severity::Warning => WARNING,
            Severity::Note => HEADING,
        };
        self.push(Some(style), format_args!("{:INDENT$}", finding.severity.name()));
        self.push(title_style, &finding.title);
        let time = wording.time.as_ref().map(|time| format!("  [{time}]"));
        self.line(None, time.unwrap_or_default());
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
