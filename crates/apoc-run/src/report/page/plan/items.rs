//! An order list, a line-up or a route.

use datasets::Layout;
use maud::{Markup, html};
use pto_solvers::Sense;
use serde_json::Value;

use super::super::head;
use super::super::words::{brief, name};
use super::{MOST_LINES, expected, more, reasons};
use crate::Cells;
use crate::plan::{Line, Part, Plan};

/// The lines that are not 0: a route in its order, and anything else with the best first.
pub(super) fn chosen<'a>(lines: &'a [Line<'a>], sense: Sense) -> Vec<&'a Line<'a>> {
    let rank = |line: &Line| {
        let cost =
            line.explanation.and_then(|item| item.forecast).map(|forecast| sense.sign() * forecast);
        line.details.get("step").and_then(Value::as_f64).or(cost).unwrap_or(f64::INFINITY)
    };
    let mut chosen: Vec<&Line> = lines.iter().filter(|line| line.decision != 0.0).collect();
    chosen.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    chosen
}

pub(super) fn table(plan: &Plan, lines: Vec<&Line>) -> Markup {
    let amount = match plan.layout {
        Layout::Amounts => Some("Order"),
        _ => lines.iter().any(|line| line.decision != 1.0).then_some("Amount"),
    };
    let has = |(key, _): &(&str, &str)| lines.iter().any(|line| line.details.contains_key(*key));
    let (key, title) = [("step", "Step"), ("role", "Role")].into_iter().find(has).unzip();
    let titles: Vec<&str> =
        ["Item"].into_iter().chain(title).chain(amount).chain([&*plan.target]).collect();
    html! {
        @if lines.is_empty() { p { "Choose nothing." } } @else {
            table.fluid.actions {
                (head(&titles))
                tbody {
                    @for line in lines.iter().take(MOST_LINES) {
                        tr {
                            th scope="row" { (name(line.item)) (reasons(line.explanation.into_iter())) }
                            @if let Some(key) = key {
                                td { bdi { (Cells::Verbatim.value(line.details.get(key).unwrap_or(&Value::Null))) } }
                            }
                            @if amount.is_some() { td { strong { (Cells::Verbatim.value(&tidy(line.decision))) } } }
                            td { (expected(line.explanation.into_iter())) }
                        }
                    }
                }
            }
            (more(lines.len()))
        }
    }
}

/// A whole amount keeps all its digits.
fn tidy(amount: f64) -> Value {
    if amount.fract() == 0.0 { amount.into() } else { brief(amount).into() }
}

pub(super) fn routes(part: &Part) -> Markup {
    html! {
        @for route in part.routes.iter().take(MOST_LINES) {
            p {
                strong { "Trip " (name(route.trip)) ": " }
                @for (step, item) in route.items.iter().enumerate() { @if step > 0 { ", then " } (name(item)) }
            }
        }
        (more(part.routes.len()))
    }
}
