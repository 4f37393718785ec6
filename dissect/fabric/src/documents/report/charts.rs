//! The traffic timeline and the latency plot, as SVG. Both have the same time axis.

use maud::{Markup, html};

use super::statistics::{Figures, Slices};
use crate::words::{Nanos, count};

const WIDTH: f64 = 1000.0;
const HEIGHT: f64 = 190.0;
const LEFT: f64 = 60.0;
const RIGHT: f64 = WIDTH - 30.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 24.0;
const MAX_BAR_WIDTH: f64 = 24.0;
/// One failure among thousands must still show.
const MIN_TROUBLE_HEIGHT: f64 = 4.0;

pub(super) fn traffic(timeline: &Slices) -> Markup {
    let most = timeline.slices.iter().map(|slice| slice.requests).max().unwrap_or(0).max(1);
    let step = round_step(most, 4);
    let top = most.next_multiple_of(step);
    let ticks =
        (0..=top / step).map(|tick| ((tick * step) as f64 / top as f64, (tick * step).to_string()));
    let legend = ["answered", "failed", "unanswered"];
    chart(
        &format!("Requests in each {}", timeline.width),
        &legend,
        timeline,
        ticks,
        |slice, x, width| {
            let parts = [
                (slice.requests - slice.failed - slice.unanswered, 1.0),
                (slice.failed, MIN_TROUBLE_HEIGHT),
                (slice.unanswered, MIN_TROUBLE_HEIGHT),
            ];
            let mut y = BOTTOM;
            let bars = legend.into_iter().zip(parts).filter(|(_, (number, _))| *number > 0).map(
                |(class, (number, least))| {
                    let height = ((BOTTOM - TOP) * number as f64 / top as f64).max(least);
                    y -= height;
                    bar(class, x, width, y, height)
                },
            );
            html! { @for bar in bars { (bar) } }
        },
    )
}

/// On a logarithmic scale. There is none if nothing was answered.
pub(super) fn latency(timeline: &Slices) -> Option<Markup> {
    let low = timeline.slices.iter().filter_map(|slice| slice.mean).min()?.0.max(1).ilog10();
    let high = timeline.slices.iter().filter_map(|slice| slice.max).max()?.0.max(1).ilog10() + 1;
    let share = |decades: f64| (decades - f64::from(low)) / f64::from(high - low);
    let ticks =
        (low..=high).map(|decade| (share(decade.into()), round_time(10u64.saturating_pow(decade))));
    let y = |time: Nanos| y_of(share((time.0.max(1) as f64).log10()));
    Some(chart("Latency", &["mean", "slowest"], timeline, ticks, |slice, x, width| {
        html! {
            @if let Some((mean, max)) = slice.mean.zip(slice.max) {
                (bar("slowest", x, width, y(max), y(mean) - y(max)))
                circle.mean cx=(px(x)) cy=(px(y(mean))) r="3" {}
            }
        }
    }))
}

/// `ticks` are shares of the height with their labels. `mark` draws a slice, given its middle and width.
fn chart(
    title: &str,
    legend: &[&str],
    timeline: &Slices,
    ticks: impl Iterator<Item = (f64, String)>,
    mark: impl Fn(&Figures, f64, f64) -> Markup,
) -> Markup {
    let slices = timeline.slices.len().max(1) as u64;
    let (width, span) = ((RIGHT - LEFT) / slices as f64, timeline.width.0.saturating_mul(slices));
    let step = round_step(span, 8);
    html! {
        figure {
            figcaption { b { (title) } @for name in legend { span.(name) { (name) } } }
            .scrolls {
                svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(title) {
                    @for (share, label) in ticks {
                        line.grid x1=(LEFT) x2=(RIGHT) y1=(px(y_of(share))) y2=(px(y_of(share))) {}
                        text x=(LEFT - 6.0) y=(px(y_of(share) + 4.0)) text-anchor="end" { (label) }
                    }
                    @for time in (0..=span / step).map(|tick| tick * step) {
                        @let x = px(LEFT + (RIGHT - LEFT) * time as f64 / span as f64);
                        line.grid x1=(x) x2=(x) y1=(TOP) y2=(BOTTOM + 4.0) {}
                        text x=(x) y=(HEIGHT - 6.0) text-anchor="middle" { (round_time(time)) }
                    }
                    @for (index, slice) in (0..).zip(&timeline.slices).filter(|(_, slice)| slice.requests > 0) {
                        @let left = LEFT + width * index as f64;
                        g {
                            title { (timeline.span(index)) ": " (tooltip(slice)) }
                            rect x=(px(left)) y=(TOP) width=(px(width)) height=(BOTTOM - TOP) {}
                            (mark(slice, left + width / 2.0, (0.8 * width).min(MAX_BAR_WIDTH)))
                        }
                    }
                }
            }
        }
    }
}

fn tooltip(slice: &Figures) -> String {
    let latency =
        slice.mean.zip(slice.max).map(|(mean, max)| format!("; mean {mean}, slowest {max}"));
    let requests = count(slice.requests, "request");
    format!(
        "{requests}, {} failed, {} unanswered{}",
        slice.failed,
        slice.unanswered,
        latency.unwrap_or_default()
    )
}

fn bar(class: &str, middle: f64, width: f64, y: f64, height: f64) -> Markup {
    html! { rect.(class) x=(px(middle - width / 2.0)) y=(px(y)) width=(px(width)) height=(px(height)) {} }
}

fn y_of(share: f64) -> f64 {
    BOTTOM - share * (BOTTOM - TOP)
}

fn px(length: f64) -> String {
    format!("{length:.1}")
}

/// The least of 1, 2, 5, 10, 20… that covers `range` in `steps`.
fn round_step(range: u64, steps: u64) -> u64 {
    let least = range.div_ceil(steps).max(1);
    let decade = 10u64.pow(least.ilog10());
    [1, 2, 5]
        .map(|digit| digit * decade)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(decade.saturating_mul(10))
}

/// A time with no needless zeros, as in `1.5s`.
fn round_time(nanos: u64) -> String {
    if nanos == 0 { "0".into() } else { format!("{:?}", std::time::Duration::from_nanos(nanos)) }
}
