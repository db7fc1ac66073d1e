//! The savings over time: the running total, each month, and the worst stretch.

use maud::{Markup, html};
use pto_sim::{Period, Trend};

use super::chart::{Axis, bar, line, plot};
use super::evidence::label;
use super::head;
use super::words::{count, decision, message, number, whole};
use crate::Evidence;
use crate::record::Subject;

/// The colours of the baselines other than the main one.
const OTHERS: [&str; 4] = ["plain", "best", "buys", "sells"];
/// A longer table of periods starts folded.
const OPEN_ROWS: usize = 13;

pub(super) fn section(subject: &Subject, evidence: &Evidence, trend: Option<&Trend>) -> Markup {
    let main =
        evidence.methods.iter().position(|method| Some(&method.name) == evidence.against.as_ref());
    let Some((trend, main)) = trend.zip(main).filter(|_| evidence.decisions > 1) else {
        return html! {};
    };
    html! {
        section #course {
            h2 { "Over time" }
            @if let Some(setback) = evidence.setback(number) { p { (message(&setback)) } }
            (running(subject, evidence, trend, main))
            @if trend.periods.len() > 1 { (periods(evidence, trend, main)) }
        }
    }
}

/// Shows whether a saving built up steadily or came from a few decisions.
fn running(subject: &Subject, evidence: &Evidence, trend: &Trend, main: usize) -> Markup {
    let mut others = OTHERS.into_iter().cycle();
    let colours =
        (1..).map(|at| if at == main { Some("ours") } else { others.next() }.unwrap_or_default());
    let legend: Vec<(&str, &str)> =
        colours.zip(evidence.methods.iter().skip(1).map(label)).collect();
    let axis = Axis::over(trend.running.iter().flatten().copied());
    let marks = html! { @for ((class, _), totals) in legend.iter().zip(&trend.running) {
        (line(class, &axis, totals.iter().enumerate().map(|(at, &total)| (at as f64 / (totals.len() - 1) as f64, total))))
    } };
    let foot = html! { span { (decision(subject, &trend.first)) } span { (decision(subject, &trend.last)) } };
    plot(html! { "Running total saved against" }, &legend, &axis, marks, foot)
}

fn periods(evidence: &Evidence, trend: &Trend, main: usize) -> Markup {
    let Trend { unit, periods, .. } = trend;
    let total = |period: &Period, at: usize| period.totals.get(at).copied().unwrap_or(0.0);
    let saving =
        |period: &Period| evidence.sense.sign() * (total(period, main) - total(period, 0)) + 0.0;
    let (axis, baseline) = (Axis::over(periods.iter().map(saving)), &evidence.methods[main]);
    let marks = html! { @for (at, period) in periods.iter().enumerate() {
        @let tip = format!("{}: {}", period.name, number(saving(period)));
        (bar(if saving(period) < 0.0 { "behind" } else { "ahead" }, &axis, (at, periods.len()), saving(period), Some(tip)))
    } };
    let foot = html! { @for period in [periods.first(), periods.last()].into_iter().flatten() { span { bdi { (period.name) } } } };
    let ahead = periods.iter().filter(|period| saving(period) > 0.0).count();
    html! {
        (plot(html! { "Saved in each " (unit) " against " (message(&baseline.title())) }, &[], &axis, marks, foot))
        p { "The model was ahead in " (whole(ahead)) " of " (count(periods.len(), unit)) "." }
        details open[periods.len() <= OPEN_ROWS] {
            summary { "Each " (unit) " in figures" }
            table.fluid {
                (head(&["", "This model", label(baseline), "Saving"]))
                tbody { @for period in periods { tr {
                    th scope="row" { bdi { (period.name) } }
                    td { (number(total(period, 0))) }
                    td { (number(total(period, main))) }
                    td.behind[saving(period) < 0.0] { (number(saving(period))) }
                } } }
            }
        }
    }
}
