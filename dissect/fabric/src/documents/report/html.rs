//! The report as one page, with no script and nothing to load.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::statistics::Table;
use super::{Report, charts, more};
use crate::Finding;
use mad_dissect::fields::text::printable;

/// Even a mistake in escaping could then run or fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

impl Report {
    /// One page with charts, which loads nothing.
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "maddump report: " (printable(&self.file)) }
                    link rel="icon" href="data:,";
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                // The markup has no control characters of its own, so any come from the wire.
                body { (PreEscaped(printable(&self.body().0))) }
            }
        };
        page.into_string() + "\n"
    }

    fn body(&self) -> Markup {
        let statistics = &self.statistics;
        html! {
            header {
                h1 { (self.file) }
                p.quiet { (self.extent()) }
                p.verdict.healthy[self.healthy] { (self.summary) }
                @for line in &self.coverage { p.quiet { (line) } }
            }
            @if !self.findings.is_empty() {
                section #findings {
                    h2 { "Findings" }
                    @for it in &self.findings { (finding(it)) }
                    (left_out(self.findings_left_out))
                }
            }
            @if let Some(picture) = &self.picture {
                section #fabric { h2 { "The fabric" } .scrolls { (picture) } }
            }
            @if statistics.all.requests > 0 {
                section #time {
                    h2 { "Where the time went" }
                    @for line in statistics.summary() { p { (line) } }
                    (charts::traffic(&statistics.timeline))
                    (charts::latency(&statistics.timeline).unwrap_or_default())
                    @for it in statistics.tables() { (table(&it)) }
                }
            }
            footer.quiet { @for note in &self.notes { p { (note) } } }
        }
    }
}

fn finding(finding: &Finding) -> Markup {
    let severity = finding.severity.name();
    html! {
        article.(severity) {
            h3 { span.severity { (severity) } " " (finding.title) }
            ul { @for place in &finding.targets { li { (place) } } }
            (left_out(finding.targets_left_out))
            @for line in &finding.details { p { (line) } }
        }
    }
}

fn table(table: &Table) -> Markup {
    html! {
        .scrolls {
            table {
                thead { tr { @for cell in &table.heading { th scope="col" { (cell) } } } }
                tbody { @for row in &table.rows { tr { @for cell in row { td { (cell) } } } } }
            }
        }
        (left_out(table.left_out))
    }
}

fn left_out(count: usize) -> Markup {
    html! { @if let Some(line) = more(count) { p.quiet { (line) } } }
}
