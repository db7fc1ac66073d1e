//! A plan, for the person who must act on it.

mod items;
mod slots;

use std::collections::BTreeMap;

use datasets::Layout;
use maud::{Markup, html};
use pto_solvers::Sense;

use super::document;
use super::words::{brief, count, message, name, number, whole};
use crate::Explanation;
use crate::plan::{Line, Part, Plan};

const MOST_INSTANCES: usize = 31;
const MOST_LINES: usize = 300;

pub(crate) fn plan(plan: &Plan) -> Markup {
    let shown = &plan.instances[plan.instances.len().saturating_sub(MOST_INSTANCES)..];
    let subject = match shown {
        [] => "nothing".into(),
        [one] if one.instance == "all" => plan.table.into(),
        [one] => one.instance.into(),
        [first, .., last] => format!("{} to {}", first.instance, last.instance),
    };
    let content = html! {
        header {
            h1 { "Plan for " em { bdi { (subject) } } }
            p.quiet {
                "Made at " time datetime=(plan.made) { (plan.made.replace('T', " ").replace('Z', " UTC")) }
                " from " (name(plan.table)) "."
                @if plan.instances.len() > shown.len() {
                    " These are the last " (shown.len()) " of " (count(plan.instances.len(), "instance")) "."
                }
            }
        }
        @for warning in &plan.warnings { p.notice { (message(warning)) } }
        @for part in shown {
            section {
                @if shown.len() > 1 { h2 { bdi { (part.instance) } } }
                (instance(plan, part, &plan.rows[part.lines.clone()]))
            }
        }
    };
    document(&format!("Plan for {subject} · apoc"), content)
}

fn instance(plan: &Plan, part: &Part, lines: &[Line]) -> Markup {
    let is_in_time =
        plan.layout == Layout::Timeline || lines.iter().any(|line| line.start.is_some());
    let table = match plan.layout {
        Layout::Amounts => items::table(plan, lines.iter().collect()),
        Layout::Items | Layout::Timeline if is_in_time => slots::spells(plan, lines),
        _ if !part.routes.is_empty() => items::routes(part),
        _ => items::table(plan, items::chosen(lines, part.sense)),
    };
    html! {
        @if let Some(expected) = part.expected {
            p {
                "It should " @if part.sense == Sense::Max { "earn " } @else { "cost " } strong { (number(expected)) }
                @if plan.layout == Layout::Amounts { " if demand is just as forecast" } "."
            }
        }
        (table)
        @if is_in_time { (slots::charts(plan, part)) }
    }
}

fn more(lines: usize) -> Markup {
    html! { @if lines > MOST_LINES { p.quiet { "And " (whole(lines - MOST_LINES)) " more, which the plan’s CSV lists." } } }
}

/// The mean forecast of some items, with its range.
fn expected<'a>(items: impl Iterator<Item = &'a Explanation>) -> Markup {
    let all: Vec<[f64; 3]> =
        items.filter_map(|item| Some([item.forecast?, item.low?, item.high?])).collect();
    let [forecast, low, high] =
        [0, 1, 2].map(|at| all.iter().map(|item| item[at]).sum::<f64>() / all.len() as f64);
    html! {
        @if !all.is_empty() { (brief(forecast)) }
        @if low < high { div.quiet { (brief(low)) " to " (brief(high)) } }
    }
}

/// The columns that most moved some items.
fn reasons<'a>(items: impl Iterator<Item = &'a Explanation>) -> Markup {
    let mut effects = BTreeMap::<&str, f64>::new();
    for reason in items.flat_map(|item| &item.reasons) {
        *effects.entry(&reason.column).or_default() += reason.effect;
    }
    let mut effects = Vec::from_iter(effects);
    effects.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    html! {
        @if !effects.is_empty() {
            div.quiet {
                @for (at, (column, effect)) in effects.iter().take(2).enumerate() {
                    @if at > 0 { ", " }
                    @if *effect > 0.0 { "raised by " } @else { "lowered by " } (name(column))
                }
            }
        }
    }
}
