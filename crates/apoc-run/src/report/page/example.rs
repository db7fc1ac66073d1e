//! One decision beside the best possible.

use datasets::Fold;
use maud::{Markup, html};
use pto_solvers::Sense;

use super::chart::{Axis, bar, plot};
use super::words::{brief, count, decision, name, number, whole};
use crate::report::record::{Bar, Example, Side, Subject};

pub(super) fn section(subject: &Subject, example: &Example, part: Fold) -> Markup {
    let Example { model, best, .. } = example;
    let best_title = if example.proven { "The best possible" } else { "The best known" };
    html! {
        section #example {
            h2 { "One decision beside the best possible" }
            p {
                "This is " (decision(subject, &example.name))
                @if let Some([from, to]) = &example.ends { " from " (name(from)) " to " (name(to)) }
                ", with " (count(example.items, if example.route { "arc" } else { "item" })) ". "
                @if part == Fold::Test { "Of the test decisions, its regret is nearest the mean: " }
                @else { "It is validation data, which the saved model may have learned from. Its regret is " }
                strong { (number(example.regret)) } ". "
                @if model.differing + best.differing == 0 { "The model made the best decision." }
                @else { "The shaded rows are where the two differ." }
                @if !example.proven { " The solver could not prove that no decision is better." }
            }
            @if !example.bars.is_empty() { (bars(subject, example)) }
            div.sides {
                (side(subject, example, model, "ours", "The model’s decision"))
                (side(subject, example, best, "best", best_title))
            }
            @if !example.forecasts {
                p.quiet { "The model’s scores lead to decisions; they are not forecasts of " (name(&subject.target)) "." }
            }
        }
    }
}

fn bars(subject: &Subject, example: &Example) -> Markup {
    let mut bars: Vec<&Bar> = example.bars.iter().collect();
    if !example.ordered {
        let cost = |item: &Bar| subject.sense.sign() * item.actual;
        bars.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    }
    let axis = Axis::over(bars.iter().map(|item| item.actual));
    let marks = html! { @for (slot, item) in bars.iter().enumerate() {
        @let class = match (item.model, item.best) {
            (true, true) => "both",
            (true, false) => "ours",
            (false, true) => "best",
            (false, false) => "neither",
        };
        @let tip = format!("{}: {}", item.item, number(item.actual));
        (bar(class, &axis, (slot, bars.len()), item.actual, Some(tip)))
    } };
    let label = subject.item.as_deref().unwrap_or("item");
    let foot = html! { @for end in bars.first().into_iter().chain(bars.last()) {
        span { bdi { (label) } " " (name(&end.item)) }
    } };
    let title = html! {
        "Actual " bdi { (subject.target) } " of each item" @if !example.ordered { ", best first" }
    };
    let legend = [
        ("both", "in both"),
        ("ours", "model only"),
        ("best", "best only"),
        ("neither", "neither"),
    ];
    plot(title, &legend, &axis, marks, foot)
}

fn side(subject: &Subject, example: &Example, side: &Side, class: &str, title: &str) -> Markup {
    let mut all = example.model.picks.iter().chain(&example.best.picks);
    let amounts = all.any(|pick| pick.amount != 1.0);
    let noun = if example.route { "step" } else { "item" };
    let unlisted = side.taken.saturating_sub(side.picks.len());
    let listed_differences = side.picks.iter().filter(|pick| pick.differs).count();
    html! {
        div class={ "side for-" (class) } {
            h3 { (title) }
            p.quiet {
                @match subject.sense { Sense::Min => "Cost ", Sense::Max => "Value " }
                strong { (number(side.objective)) } ", in " (count(side.taken, noun))
            }
            @if !side.picks.is_empty() { table {
                thead { tr {
                    th { bdi { (subject.item.as_deref().unwrap_or("item")) } }
                    @if amounts { th { "amount" } }
                    th { @if example.forecasts { "forecast" } @else { "score" } }
                    th { "actual" }
                } }
                tbody { @for pick in &side.picks { tr.differs[pick.differs] {
                    th scope="row" {
                        @if example.route { span.step { (pick.step) "." } }
                        bdi { (pick.item) }
                        @if pick.differs { span.unseen { " (differs)" } }
                    }
                    @if amounts { td { (brief(pick.amount)) } }
                    td { (number(pick.predicted)) }
                    td { (number(pick.actual)) }
                } } }
            } }
            @if unlisted > 0 {
                p.quiet {
                    "Not listed: " (count(unlisted, noun)) ", with "
                    (whole(side.differing.saturating_sub(listed_differences))) " more of the differences."
                }
            }
        }
    }
}
