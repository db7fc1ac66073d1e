//! One decision beside the best possible.

use datasets::Fold;
use maud::{Markup, html};
use pto_solvers::Sense;

use super::chart::{Axis, bar, plot};
use super::words::{brief, count, decision, name, number, whole};
use super::{head, timeline};
use crate::record::{Bar, ExampleDecision, Pick, Side, Subject, Timeline};

pub(super) fn section(subject: &Subject, example: &ExampleDecision, part: Fold) -> Markup {
    let ExampleDecision { model, best, .. } = example;
    let best_title = if example.proven { "The best possible" } else { "The best known" };
    let sides = [(model, "ours", "The model’s decision"), (best, "best", best_title)];
    let noun = match example.timeline {
        Some(_) => "slot",
        None if example.route => "arc",
        None => "item",
    };
    html! {
        section #example {
            h2 { "One decision beside the best possible" }
            p {
                "This is " (decision(subject, &example.name))
                @if let Some([from, to]) = &example.ends { " from " (name(from)) " to " (name(to)) }
                ", with " (count(example.items, noun)) ". "
                "Its regret is " strong { (number(example.regret)) }
                @if part == Fold::Test { ", the nearest to the mean of all the test decisions. " }
                @else { ", though the saved model may have learned from it. " }
                @if model.differing + best.differing == 0 { "The model made the best decision." }
                @else if example.timeline.is_none() { "The shaded rows are where the two differ." }
                @if !example.proven { " The solver could not prove that no decision is better." }
            }
            @if let Some(slots) = &example.timeline { (in_time(subject, example, slots, sides)) }
            @else { (by_item(subject, example, sides)) }
            @if !example.forecasts {
                p.quiet {
                    "The model’s scores lead to decisions; they are not forecasts of "
                    (name(&subject.target)) "."
                }
            }
        }
    }
}

/// The model's decision and the best, each with its class and its title.
type Sides<'a> = [(&'a Side, &'a str, &'a str); 2];

fn in_time(subject: &Subject, example: &ExampleDecision, slots: &Timeline, sides: Sides) -> Markup {
    html! {
        (timeline::charts(subject, slots, example.items))
        div.sides { @for ((side, class, title), plan) in sides.into_iter().zip([&slots.model, &slots.best]) {
            div class={ "side for-" (class) } {
                h3 { (title) }
                p.quiet { (objective(subject, side)) (timeline::fixed_cost(slots, plan)) }
                (timeline::table(slots, plan, example.forecasts))
            }
        } }
        p.quiet { "A row names its first and its last slot, and gives the means over them." }
    }
}

fn by_item(subject: &Subject, example: &ExampleDecision, sides: Sides) -> Markup {
    let ExampleDecision { model, best, .. } = example;
    // A path is listed whole, and a selection only by its differences.
    let shared: Vec<&Pick> = model.picks.iter().filter(|pick| !pick.differs).collect();
    let in_both = model.taken.saturating_sub(model.differing);
    html! {
        @if !example.bars.is_empty() { (bars(subject, example)) }
        div.sides { @for (picks, class, title) in sides { (side(subject, example, picks, class, title)) } }
        @if !example.route && !shared.is_empty() {
            details open[model.differing + best.differing == 0] {
                summary { (count(in_both, "item")) " in both decisions" }
                (picks(subject, example, &shared, in_both))
            }
        }
    }
}

fn objective(subject: &Subject, side: &Side) -> Markup {
    html! {
        @match subject.sense { Sense::Min => "Cost ", Sense::Max => "Value " }
        strong { (number(side.objective)) }
    }
}

fn bars(subject: &Subject, example: &ExampleDecision) -> Markup {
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

fn side(
    subject: &Subject,
    example: &ExampleDecision,
    side: &Side,
    class: &str,
    title: &str,
) -> Markup {
    let listed: Vec<&Pick> =
        side.picks.iter().filter(|pick| example.route || pick.differs).collect();
    html! {
        div class={ "side for-" (class) } {
            h3 { (title) }
            p.quiet {
                (objective(subject, side)) ", from "
                (count(side.taken, if example.route { "step" } else { "item" }))
                @if side.differing > 0 { ", differing in " (whole(side.differing)) }
            }
            (picks(subject, example, &listed, if example.route { side.taken } else { side.differing }))
        }
    }
}

/// A table of the `listed` picks, out of `all`.
fn picks(subject: &Subject, example: &ExampleDecision, listed: &[&Pick], all: usize) -> Markup {
    let mut both = example.model.picks.iter().chain(&example.best.picks);
    let amounts = both.any(|pick| pick.amount != 1.0);
    let mut columns = vec![subject.item.as_deref().unwrap_or("item")];
    columns.extend(amounts.then_some("amount"));
    columns.extend([if example.forecasts { "forecast" } else { "score" }, "actual"]);
    html! {
        @if !listed.is_empty() { table {
            (head(&columns))
            tbody { @for pick in listed { tr.differs[pick.differs] {
                th scope="row" {
                    @if example.route { span.step { (pick.step) "." } }
                    bdi { (pick.item) }
                    @if example.route && pick.differs { span.unseen { " (differs)" } }
                }
                @if amounts { td { (brief(pick.amount)) } }
                td { (number(pick.predicted)) }
                td { (number(pick.actual)) }
            } } }
        } }
        @if all > listed.len() {
            p.quiet { "And " (whole(all - listed.len())) " more, which matter less here." }
        }
    }
}
