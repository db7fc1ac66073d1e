//! What a battery or a machine is to do, and when.

use maud::{Markup, html};

use super::super::series::{Curve, curves, slots_foot};
use super::super::words::{brief, name};
use super::super::{head, operations};
use super::{MOST_LINES, expected, more, reasons};
use crate::Explanation;
use crate::plan::{Line, Part, Plan};

/// A level is at an edge of its band within this share of the highest ceiling.
const NEAR: f64 = 0.02;

fn read(line: &Line, name: &str) -> Option<f64> {
    line.details.get(name)?.as_f64()
}

/// What a site's inverter is made to do in a slot, within the `widest` band of its plan.
fn banded(line: &Line, widest: [f64; 2]) -> Option<&'static str> {
    let (floor, ceiling, level) =
        (read(line, "floor")?, read(line, "ceiling")?, read(line, "level")?);
    let near = NEAR * widest[1];
    let (is_raised, is_lowered) = (
        floor > widest[0] && level <= floor + near,
        ceiling < widest[1] && level >= ceiling - near,
    );
    Some(match line.decision {
        sold if is_raised && sold < -near => "Charge",
        sold if is_lowered && sold > near => "Discharge",
        sold if (is_raised || is_lowered) && sold.abs() <= near => "Hold",
        _ => "Follow the meter",
    })
}

/// None if it is idle.
fn action(plan: &Plan, line: &Line, widest: [f64; 2]) -> Option<&'static str> {
    banded(line, widest).or(match line.decision {
        0.0 => None,
        _ if plan.kind != "storage" => Some("Run"),
        ..0.0 => Some("Charge"),
        _ => Some("Discharge"),
    })
}

/// A line for each stretch of time in which the plan does the same.
pub(super) fn spells(plan: &Plan, lines: &[Line]) -> Markup {
    let all = |name| lines.iter().filter_map(move |line| read(line, name));
    let widest = [all("floor").fold(f64::MAX, f64::min), all("ceiling").fold(0.0, f64::max)];
    let acted: Vec<_> = lines.iter().map(|line| (action(plan, line, widest), line)).collect();
    let spells = acted.chunk_by(|a, b| a.0 == b.0 && a.1.end == b.1.start);
    let spells: Vec<_> = spells.filter(|spell| spell[0].0.is_some()).collect();
    let date = |line: Option<&Line>| Some(line?.start.as_ref()?.get(..10)?.to_owned());
    // Within one date, `2026-03-01T14:00:00` is `14:00`.
    let first_shown = if date(lines.first()) == date(lines.last()) { 11 } else { 0 };
    let clock = |time: &str| time.get(first_shown..16).unwrap_or(time).replace('T', " ");
    let level = all("level").next().map(|_| "Level after");
    let titles: Vec<&str> =
        ["When", "Do"].into_iter().chain(level).chain([&*plan.target]).collect();
    html! {
        @if spells.is_empty() { p { "Stay idle." } } @else {
            table.fluid.actions {
                (head(&titles))
                tbody {
                    @for spell in spells.iter().take(MOST_LINES) {
                        @let (first, last) = (spell[0].1, spell[spell.len() - 1].1);
                        @let explanations = spell.iter().filter_map(|slot| slot.1.explanation);
                        tr {
                            th scope="row" {
                                @if let Some((start, end)) = first.start.as_ref().zip(last.end.as_ref()) {
                                    (clock(start)) " to " (clock(end))
                                } @else {
                                    (name(first.item)) @if spell.len() > 1 { " to " (name(last.item)) }
                                }
                                (reasons(explanations.clone()))
                            }
                            td {
                                strong { (spell[0].0.unwrap_or_default()) }
                                @if plan.kind == "storage" { " " (brief(spell.iter().map(|slot| slot.1.decision.abs()).sum())) }
                            }
                            @if level.is_some() { td { (read(last, "level").map(brief).unwrap_or_default()) } }
                            td { (expected(explanations)) }
                        }
                    }
                }
            }
            (more(spells.len()))
        }
    }
}

/// The decisions against the forecast and its range, and then a battery's level.
pub(super) fn charts(plan: &Plan, Part { planned, .. }: &Part) -> Markup {
    let slots: Vec<String> = planned.items().iter().map(ToString::to_string).collect();
    let mut taken = vec![0.0; slots.len()];
    planned.decisions.iter().for_each(|decision| decision.add_to(&mut taken, 1.0));
    let [negative, positive] =
        [-1.0, 1.0].map(|sign| taken.iter().map(|amount| sign * amount > 0.0).collect::<Vec<_>>());
    let mut drawn = match plan.kind {
        "storage" => vec![
            Curve::Spans("buys", "charge", &negative),
            Curve::Spans("sells", "discharge", &positive),
        ],
        "site" | "order" => Vec::new(),
        _ => vec![Curve::Spans("sells", "chosen", &positive)],
    };
    let series = |pick: fn(&Explanation) -> Option<f64>| -> Vec<f64> {
        planned.expectation.explanations.iter().filter_map(pick).collect()
    };
    let (forecast, low, high) =
        (series(|item| item.forecast), series(|item| item.low), series(|item| item.high));
    drawn.extend((low != high).then_some(Curve::Band("ours", "80% range", [&low, &high])));
    drawn.push(Curve::Steps("ours", if low == high { "known" } else { "forecast" }, &forecast));
    html! {
        @if !forecast.is_empty() { (curves(html! { bdi { (plan.target) } }, &drawn, slots_foot(&slots))) }
        (operations::day(&slots, |column| planned.column(column)))
    }
}
