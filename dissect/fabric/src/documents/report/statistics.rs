//! Where the time went, as figures and as the tables that show them.

use std::cmp::Reverse;

use hashlink::LinkedHashMap;
use serde::Serialize;

use super::{LONG_LIST, Options, cap, who};
use crate::model::timing::{Spread, Tally, Timeline};
use crate::words::{Nanos, count};
use crate::{Diagnosis, Who};

/// Rows of the table that shows latency over time.
const PERIODS: usize = 8;
/// Fewer are not worth that table, or percentiles in the summary.
const MANY_REQUESTS: u64 = 50;

#[derive(Serialize)]
pub(super) struct Statistics {
    #[serde(flatten)]
    pub all: Figures,
    resends: u64,
    in_flight_at_end: u64,
    most_in_flight: usize,
    busy_time: Nanos,
    idle_time: Nanos,
    operations: List,
    requesters: List,
    targets: List,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<Grouping>,
    pub timeline: Slices,
    #[serde(skip)]
    periods: Slices,
}

#[derive(Serialize, Clone, Copy)]
pub(super) struct Figures {
    pub requests: u64,
    pub failed: u64,
    pub unanswered: u64,
    /// The sum of the latencies.
    total_time: Nanos,
    pub mean: Option<Nanos>,
    #[serde(flatten)]
    percentiles: Option<Percentiles>,
    pub max: Option<Nanos>,
}

#[derive(Serialize, Clone, Copy)]
struct Percentiles {
    p50: Nanos,
    p90: Nanos,
    p99: Nanos,
}

impl From<&Tally> for Figures {
    fn from(tally: &Tally) -> Self {
        Self {
            requests: tally.requests,
            failed: tally.errors,
            unanswered: tally.unanswered,
            total_time: Nanos(tally.total),
            mean: tally.mean().map(Nanos),
            percentiles: None,
            max: tally.mean().map(|_| Nanos(tally.max)),
        }
    }
}

impl From<&Spread> for Figures {
    fn from(spread: &Spread) -> Self {
        let at = |percent| spread.percentile(percent).map(Nanos);
        let percentiles = || Some(Percentiles { p50: at(50)?, p90: at(90)?, p99: at(99)? });
        Self { percentiles: percentiles(), ..Self::from(&spread.tally) }
    }
}

#[derive(Serialize)]
struct Row {
    name: String,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize)]
struct List {
    rows: Vec<Row>,
    left_out: usize,
}

impl List {
    /// The rows with the highest `rank`.
    fn top<R: Ord>(
        rows: impl Iterator<Item = (String, Figures)>,
        limit: usize,
        rank: impl Fn(&Figures) -> R,
    ) -> Self {
        let mut rows: Vec<_> = rows
            .filter(|(_, it)| it.requests > 0)
            .map(|(name, figures)| Row { name, figures })
            .collect();
        rows.sort_by_key(|row| Reverse((rank(&row.figures), row.figures.requests)));
        Self { left_out: cap(&mut rows, limit), rows }
    }
}

#[derive(Serialize)]
struct Grouping {
    field: String,
    #[serde(flatten)]
    list: List,
}

#[derive(Serialize)]
pub(super) struct Slices {
    pub width: Nanos,
    pub slices: Vec<Figures>,
}

impl From<&Timeline> for Slices {
    fn from(timeline: &Timeline) -> Self {
        Self {
            width: Nanos(timeline.width),
            slices: timeline.slices.iter().map(Figures::from).collect(),
        }
    }
}

/// A list in cells. The first is a name, and the others are figures.
pub(super) struct Table {
    pub heading: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub left_out: usize,
}

impl Statistics {
    pub fn new(diagnosis: &Diagnosis, options: &Options) -> Self {
        let (counts, limit) = (&diagnosis.statistics, options.limit);
        let operations =
            counts.operations.rows.iter().map(|(it, spread)| (it.to_string(), spread.into()));
        let by = options.by.clone().zip(diagnosis.requests.grouping.as_ref()).map(
            |(field, grouping)| {
                let is_full = grouping.values.overflowed() > 0;
                let rest = if is_full { "(no value, or another)" } else { "(no value)" };
                let groups = grouping
                    .values
                    .rows
                    .iter()
                    .cloned()
                    .zip(counts.groups.iter().map(Figures::from));
                let groups =
                    groups.chain(counts.ungrouped.as_ref().map(|it| (rest.into(), it.into())));
                Grouping {
                    field,
                    list: List::top(groups, limit.saturating_mul(LONG_LIST), |it| it.total_time),
                }
            },
        );
        Self {
            all: (&counts.all).into(),
            resends: counts.resends,
            in_flight_at_end: counts.in_flight,
            most_in_flight: counts.overlap.peak(),
            busy_time: Nanos(counts.overlap.busy()),
            idle_time: Nanos(
                diagnosis.requests.clock.elapsed().saturating_sub(counts.overlap.busy()),
            ),
            operations: List::top(operations, limit, |it| it.total_time),
            requesters: List::top(by_node(diagnosis, &counts.sent), limit, |it| it.requests),
            targets: List::top(by_node(diagnosis, &counts.received), limit, |it| it.mean),
            by,
            timeline: (&counts.timeline).into(),
            periods: (&counts
                .timeline
                .widened(counts.timeline.slices.len().div_ceil(PERIODS).max(1)))
                .into(),
        }
    }

    /// The gist, a sentence to a line.
    pub fn summary(&self) -> Vec<String> {
        let all = &self.all;
        let troubles =
            [(all.failed, "failed"), (all.unanswered, "unanswered"), (self.resends, "sent again")];
        let troubles = troubles
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, what)| format!(", {number} {what}"));
        let mut lines =
            vec![format!("{}{}.", count(all.requests, "request"), troubles.collect::<String>())];
        let Some((Percentiles { p50, p99, .. }, max)) = all.percentiles.zip(all.max) else {
            return lines;
        };
        lines[0] += &if all.requests >= MANY_REQUESTS {
            format!(" Half were answered within {p50}, 99% within {p99}, the slowest in {max}.")
        } else {
            format!(" The slowest answer took {max}.")
        };
        let (busy, idle) = (self.busy_time, self.idle_time);
        lines.push(format!(
            "Answers were awaited for {busy}, with up to {} in flight; idle for {idle} ({}).",
            count(self.most_in_flight, "request"),
            percent(idle.0, busy.0.saturating_add(idle.0)),
        ));
        if let [Row { name, figures }, _, ..] = &self.operations.rows[..] {
            let share = if figures.total_time.0 > all.total_time.0 / 2 {
                "Most"
            } else {
                "The largest part"
            };
            lines.push(format!(
                "{share} of the waiting ({}) went to {}.",
                percent(figures.total_time.0, all.total_time.0),
                count(figures.requests, &format!("{name} request")),
            ));
        }
        lines
    }

    pub fn tables(&self) -> Vec<Table> {
        let lists = [
            ("Operation", &self.operations),
            ("Busiest requesters", &self.requesters),
            ("Slowest targets", &self.targets),
        ];
        let by = self.by.iter().map(|by| (by.field.as_str(), &by.list));
        let mut tables: Vec<_> =
            by.chain(lists).map(|(title, list)| self.table(title, list)).collect();
        if self.all.requests >= MANY_REQUESTS && self.periods.slices.len() > 1 {
            let periods =
                (0..).zip(&self.periods.slices).filter(|(_, figures)| figures.requests > 0);
            let row = |(index, &figures): (u64, _)| Row { name: self.periods.span(index), figures };
            tables.push(
                self.table("Over time", &List { rows: periods.map(row).collect(), left_out: 0 }),
            );
        }
        tables.retain(|table| !table.rows.is_empty());
        tables
    }

    /// Leaves out the columns that would be empty.
    fn table(&self, title: &str, list: &List) -> Table {
        let text = |time: Option<Nanos>| time.map(|time| time.to_string());
        let cells = |it: &Figures| {
            [
                ("requests", Some(it.requests.to_string())),
                ("failed", (it.failed > 0).then(|| it.failed.to_string())),
                ("unanswered", (it.unanswered > 0).then(|| it.unanswered.to_string())),
                ("total", text(it.mean.map(|_| it.total_time))),
                ("share", it.mean.map(|_| percent(it.total_time.0, self.all.total_time.0))),
                ("mean", text(it.mean.filter(|_| it.percentiles.is_none()))),
                ("p50", text(it.percentiles.map(|it| it.p50))),
                ("p90", text(it.percentiles.map(|it| it.p90))),
                ("p99", text(it.percentiles.map(|it| it.p99))),
                ("max", text(it.max)),
            ]
        };
        let grid: Vec<_> = list.rows.iter().map(|row| cells(&row.figures)).collect();
        let mut table = Table {
            heading: vec![title.into()],
            rows: list.rows.iter().map(|row| vec![row.name.clone()]).collect(),
            left_out: list.left_out,
        };
        for (column, (name, _)) in cells(&self.all).into_iter().enumerate() {
            if grid.iter().any(|cells| cells[column].1.is_some()) {
                table.heading.push(name.into());
                for (row, cells) in table.rows.iter_mut().zip(&grid) {
                    row.push(cells[column].1.clone().unwrap_or_else(|| "-".into()));
                }
            }
        }
        table
    }
}

impl Slices {
    /// As in `1.04s to 1.56s`.
    pub fn span(&self, index: u64) -> String {
        format!("{} to {}", self.start(index), self.start(index + 1))
    }

    pub fn start(&self, index: u64) -> String {
        match self.width.0.saturating_mul(index) {
            0 => "0".into(),
            nanos => Nanos(nanos).to_string(),
        }
    }
}

/// Adds up the addresses of each node. The busiest of them stands for all.
fn by_node(diagnosis: &Diagnosis, tallies: &[Tally]) -> impl Iterator<Item = (String, Figures)> {
    let parties = (0..).zip(&diagnosis.requests.parties.rows).zip(tallies);
    let mut parties: Vec<_> = parties.filter(|(_, tally)| tally.requests > 0).collect();
    parties.sort_by_key(|(_, tally)| Reverse(tally.requests));
    let mut nodes: LinkedHashMap<_, (Who, Tally)> = LinkedHashMap::new();
    for ((id, row), tally) in parties {
        let who = who(diagnosis, Some(id), row.frame).unwrap_or_default();
        nodes.entry(who.node.ok_or(id)).or_insert((who, Tally::default())).1.merge(tally);
    }
    nodes.into_iter().map(|(_, (who, tally))| (who.to_string(), (&tally).into()))
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}
