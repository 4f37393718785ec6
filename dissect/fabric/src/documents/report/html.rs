//! The report as one page, with no script and nothing to load.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::findings::{Entry, Family};
use super::statistics::Table;
use super::{Report, charts, more};
use crate::words::count;
use crate::{CheckResult, Outcome};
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
        let (statistics, families) = (&self.statistics, self.findings.families());
        html! {
            header {
                h1 { (self.file) }
                p.quiet { (self.extent()) }
                p.verdict.healthy[self.healthy] { (self.summary) }
                @for line in &self.coverage { p.quiet { (line) } }
                (checks(&self.checks))
            }
            @if !families.is_empty() || self.findings.others_left_out() > 0 {
                section #findings {
                    h2 { "Findings" }
                    @for it in &families { (family(it)) }
                    (left_out(self.findings.others_left_out()))
                }
            }
            @if let Some(picture) = &self.picture {
                section #fabric { h2 { "The fabric" } .scrolls { (picture) } }
            }
            @if statistics.all.requests > 0 {
                section #time {
                    h2 { (self.requests_heading()) }
                    @for line in statistics.summary() { p { (line) } }
                    @if self.duration.is_some() { (charts::traffic(&statistics.timeline)) }
                    (charts::latency(&statistics.timeline).unwrap_or_default())
                    @for it in statistics.tables() { (table(&it)) }
                }
            }
            footer.quiet { @for note in &self.notes { p { (note) } } }
        }
    }
}

fn checks(checks: &[CheckResult]) -> Markup {
    let outcomes = [
        (Outcome::Failed, "failed"),
        (Outcome::Passed, "passed"),
        (Outcome::NoData, "had no data"),
    ];
    let with = |outcome| checks.iter().filter(move |check| check.outcome == outcome);
    let counts = outcomes.map(|(outcome, word)| format!("{} {word}", with(outcome).count()));
    html! {
        details #checks {
            summary.quiet { "Of " (count(checks.len(), "check")) ", " (counts.join(", ")) "." }
            table {
                @for (outcome, word) in outcomes {
                    @for check in with(outcome) {
                        tr {
                            td { (check.kind) }
                            td { (word) }
                            td {
                                @if let Some(examined) = &check.examined { "examined " (examined) }
                                @if let Some(needs) = check.needs { "needs " (needs) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn family(Family { cause, effects, effects_left_out }: &Family) -> Markup {
    html! {
        article.(cause.finding.severity.name()) {
            h3 { (headline(*cause)) }
            (in_full(*cause))
            @if let number @ 1.. = effects.len() + effects_left_out {
                .effects {
                    h4 { "It had " (count(number, "effect")) }
                    @for &effect in effects {
                        details.(effect.finding.severity.name()) {
                            summary {
                                (headline(effect))
                                span.brief.quiet { (effect.wording.brief.as_deref().unwrap_or_default()) }
                            }
                            (in_full(effect))
                        }
                    }
                    (left_out(*effects_left_out))
                }
            }
        }
    }
}

fn headline(Entry { finding, wording }: Entry) -> Markup {
    html! {
        @if let Some(time) = &wording.time { span.time { (time) } " " }
        span.severity { (finding.severity.name()) } " " (finding.title)
    }
}

fn in_full(Entry { finding, wording }: Entry) -> Markup {
    html! {
        ul { @for line in &wording.targets { li { (line) } } }
        (left_out(wording.targets_left_out))
        @for line in &finding.details { p { (line) } }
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
