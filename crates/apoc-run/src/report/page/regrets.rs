//! Regret per instance, in the data's order.

use datasets::Fold;
use maud::{Markup, html};

use super::chart::{Axis, bar, line, plot};
use super::head;
use super::words::{count, decision, number, whole};
use crate::baselines::L2;
use crate::record::{Regrets, Subject};

/// The regrets of `who`, beside l2's if there are any.
pub(super) fn section(subject: &Subject, regrets: &Regrets, who: &str) -> Markup {
    let Regrets { decisions, l2, .. } = regrets;
    let tested = regrets.part == Fold::Test;
    let noun = if tested { "test decision" } else { "validation decision" };
    let foot = || {
        html! {
            span { (decision(subject, &regrets.first)) }
            @if *decisions > 1 { span { (decision(subject, &regrets.last)) } }
        }
    };
    let legend = &[("ours", who), ("plain", L2)][..if l2.is_some() { 2 } else { 1 }];
    html! {
        section #regret {
            h2 { "Regret per " @if regrets.first.trip.is_some() { "trip" } @else { "instance" } }
            p {
                "Of " (count(*decisions, noun)) ", " (who) " made " (whole(regrets.perfect))
                " without regret. "
                @if let Some(l2) = l2 {
                    @let same = decisions.saturating_sub(l2.better).saturating_sub(l2.worse);
                    "It did better than l2 in " (whole(l2.better)) ", worse in " (whole(l2.worse))
                    " and the same in " (whole(same)) ". "
                }
                @if !tested { "This data helped to choose the model, so expect more on new data." }
            }
            (each(regrets, legend, foot()))
            @if let Some(l2) = l2 { (running(regrets, &l2.points, foot())) }
            @if !regrets.worst.is_empty() {
                table {
                    (head(&["Largest regrets", who, L2][..=legend.len()]))
                    tbody { @for worst in &regrets.worst { tr {
                        th scope="row" { (decision(subject, &worst.name)) }
                        td { (number(worst.regret)) }
                        @if let Some(l2) = worst.l2 { td { (number(l2)) } }
                    } } }
                }
            }
        }
    }
}

/// Each method's class and points, l2 first so that it lies behind.
fn series(regrets: &Regrets) -> impl Iterator<Item = (&str, &[f64])> {
    let l2 = regrets.l2.iter().map(|l2| ("plain", l2.points.as_slice()));
    l2.chain([("ours", regrets.points.as_slice())])
}

fn each(regrets: &Regrets, legend: &[(&str, &str)], foot: Markup) -> Markup {
    let axis = Axis::over(series(regrets).flat_map(|(_, points)| points).copied());
    let marks = html! { @for (class, points) in series(regrets) {
        g.narrow[class == "ours" && regrets.l2.is_some()] {
            @for (slot, &regret) in points.iter().enumerate().filter(|point| *point.1 > 0.0) {
                (bar(class, &axis, (slot, points.len()), regret, None))
            }
        }
    } };
    let title = html! {
        @if regrets.span > 1 { "Mean regret of each " (whole(regrets.span)) " decisions in a row" }
        @else { "Regret of each decision" }
    };
    plot(title, legend, &axis, marks, foot)
}

/// Shows whether a saving built up steadily or came from a few decisions.
fn running(regrets: &Regrets, l2: &[f64], foot: Markup) -> Markup {
    let savings: Vec<f64> = l2.iter().zip(&regrets.points).map(|(l2, model)| l2 - model).collect();
    let totals = totals(&savings, regrets.span, regrets.decisions);
    let axis = Axis::over(totals.iter().map(|point| point.1));
    let marks = line("ours", &axis, totals.into_iter());
    plot(html! { "Running total saved against l2" }, &[], &axis, marks, foot)
}

/// The share of the `decisions` made so far and their total, from means of `span` each.
fn totals(means: &[f64], span: usize, decisions: usize) -> Vec<(f64, f64)> {
    let (mut made, mut total) = (0, 0.0);
    let add = |mean: &f64| {
        let more = span.min(decisions - made);
        (made, total) = (made + more, total + mean * more as f64);
        (made as f64 / decisions as f64, total)
    };
    [(0.0, 0.0)].into_iter().chain(means.iter().map(add)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_short_last_run_counts_for_less() {
        assert_eq!(super::totals(&[1.0, 10.0], 3, 4), [(0.0, 0.0), (0.75, 3.0), (1.0, 13.0)]);
    }
}
