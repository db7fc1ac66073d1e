//! Orders against demand, what a battery did, and each depth of a list.

use maud::{Markup, html};
use pto_sim::{Period, Trend, Usage};

use super::chart::percent;
use super::evidence::label;
use super::forest::{Row, forest};
use super::head;
use super::series::{Curve, curves, slots_foot};
use super::words::{count, message, name, number, whole};
use crate::record::{BatteryUse, Depth, Operations, Orders};
use crate::{Evidence, MethodKind};

/// Without `draws_day`, the page has drawn one elsewhere.
pub(super) fn section(
    evidence: &Evidence,
    trend: Option<&Trend>,
    operations: Option<&Operations>,
    draws_day: bool,
) -> Markup {
    match operations {
        None => html! {},
        Some(Operations::List(depths)) => list(depths),
        Some(Operations::Orders(orders)) => html! {
            section #orders { h2 { "Orders and demand" } (usage(evidence)) (over_time(orders)) (costliest(orders)) }
        },
        Some(Operations::Battery(battery)) => html! {
            section #battery {
                h2 { "The battery" }
                (usage(evidence))
                (worst(evidence, trend, battery))
                @if draws_day {
                    h3 { "A typical day: " (name(&battery.typical)) }
                    (day(&battery.slots, |column| battery.columns.get(column).map(Vec::as_slice)))
                }
            }
        },
    }
}

fn list(depths: &[Depth]) -> Markup {
    let row = |depth: &Depth| Row {
        name: format!("Best {}%", depth.percent),
        mean: depth.gain.mean,
        interval: depth.gain.interval,
        class: if depth.gain.interval[0] > 0.0 { "gain" } else { "unclear" },
    };
    html! {
        section #depth {
            h2 { "How far down the list to go" }
            p { "The rows are ranked by the model, which had not learned from them. The intervals are over rows." }
            (forest("Gain over as many rows at random", &depths.iter().map(row).collect::<Vec<_>>()))
            table {
                (head(&["Depth", "Rows", "Their total", "Per row"]))
                tbody {
                    @for depth in depths {
                        tr {
                            th scope="row" { (depth.percent) "%" }
                            td { (whole(depth.rows)) }
                            td { (number(depth.total)) }
                            td { (number(depth.total / depth.rows as f64)) }
                        }
                    }
                }
            }
        }
    }
}

fn usage(evidence: &Evidence) -> Markup {
    let titles =
        evidence.methods.first().map(|model| model.usage.in_words(number)).unwrap_or_default();
    let titles: Vec<&str> =
        ["Decided by"].into_iter().chain(titles.iter().map(|figure| figure.0)).collect();
    html! {
        table {
            (head(&titles))
            tbody {
                @for method in evidence.methods.iter().filter(|method| method.usage != Usage::default()) {
                    tr.own[method.kind == MethodKind::Model] {
                        th scope="row" { bdi { (label(method)) } }
                        @for (_, figure) in method.usage.in_words(number) { td { (figure) } }
                    }
                }
            }
        }
    }
}

fn over_time(orders: &Orders) -> Markup {
    let lines = [
        Curve::Line("best", "demand", &orders.demand),
        Curve::Line("ours", "ordered", &orders.ordered),
    ];
    let title = html! { "All items together" @if orders.span > 1 { ", as means of " (count(orders.span, "instance")) } };
    curves(title, &lines, html! { @for end in &orders.ends { span { bdi { (end) } } } })
}

fn costliest(orders: &Orders) -> Markup {
    html! {
        h3 { "The items that cost most" }
        p.quiet {
            "An item’s cost is that of the demand that it lost and of what it left over."
            @if orders.items > orders.costliest.len() { " These are " (orders.costliest.len()) " of " (count(orders.items, "item")) "." }
        }
        table {
            (head(&["Item", "Cost", "Demand met", "Mean left"]))
            tbody {
                @for item in &orders.costliest {
                    tr {
                        th scope="row" { (name(&item.item)) }
                        td { (number(item.cost)) }
                        td { (percent(if item.lost > 0.0 { item.sold / (item.sold + item.lost) } else { 1.0 })) }
                        td { (number(item.left)) }
                    }
                }
            }
        }
    }
}

fn worst(evidence: &Evidence, trend: Option<&Trend>, battery: &BatteryUse) -> Markup {
    let main =
        evidence.methods.iter().position(|method| Some(&method.name) == evidence.against.as_ref());
    let totals = |period: &Period| {
        [Some(0), main].map(|at| at.and_then(|at| period.totals.get(at)).copied().unwrap_or(0.0))
    };
    let saving = |[ours, theirs]: [f64; 2]| evidence.sense.sign() * (theirs - ours);
    let periods = trend.iter().flat_map(|trend| {
        trend.periods.iter().map(|period| (&*trend.unit, &period.name, totals(period)))
    });
    let period = periods.min_by(|a, b| saving(a.2).total_cmp(&saving(b.2)));
    html! {
        @for (unit, when, [ours, theirs]) in [("day", &battery.worst, battery.objectives)].into_iter().chain(period) {
            p {
                "The worst " (unit) " was " (name(when)) ", when the model " (evidence.verb()) " " (number(ours))
                @if let Some(baseline) = evidence.baseline() { ", and " (message(&baseline.title())) " " (number(theirs)) } "."
            }
        }
    }
}

/// The charts of a battery's `slots`, from those of its columns that there are.
pub(super) fn day<'a>(slots: &[String], column: impl Fn(&str) -> Option<&'a [f64]>) -> Markup {
    let steps = |class, label, name| Some(Curve::Steps(class, label, column(name)?));
    let band = || Some(Curve::Band("ours", "band", [column("floor")?, column("ceiling")?]));
    let charts = [
        (
            "Energy in each slot",
            vec![steps("both", "load", "load"), steps("best", "generation", "generation")],
        ),
        (
            "Prices",
            vec![
                steps("buys", "to buy", "buy_price"),
                steps("sells", "to sell", "sell_price"),
                steps("both", "price", "price"),
            ],
        ),
        ("Level at the end of each slot", vec![band(), steps("ours", "level", "level")]),
    ];
    html! {
        @for (title, drawn) in charts {
            @let drawn: Vec<Curve> = drawn.into_iter().flatten().collect();
            @if !drawn.is_empty() { (curves(html! { (title) }, &drawn, slots_foot(slots))) }
        }
    }
}
