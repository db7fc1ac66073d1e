//! A schedule's runs, or a battery's level, against the prices.

use maud::{Markup, html};

use super::chart::{Axis, bar, line, percent, plot};
use super::head;
use super::series::LABELS;
use super::words::{brief, count, name, number, whole};
use crate::record::{Slot, Subject, Timeline, Trajectory};

const MOST_SPELLS: usize = 20;

/// Slots in a row, with their amounts, in which a plan does the same: it runs, buys or sells.
type Spell<'a> = Vec<(&'a Slot, f64)>;

fn spells<'a>(timeline: &'a Timeline, plan: &Trajectory) -> Vec<Spell<'a>> {
    let slots = timeline.slots.iter().zip(plan.amounts.iter().copied());
    let active: Spell = slots.filter(|&(_, amount)| amount != 0.0).collect();
    let goes_on = |a: &(&Slot, f64), b: &(&Slot, f64)| {
        b.0.position.checked_sub(a.0.position) == Some(1) && (a.1 > 0.0) == (b.1 > 0.0)
    };
    active.chunk_by(goes_on).map(<[_]>::to_vec).collect()
}

/// The time from the first slot to the end of the last.
struct Span {
    first: usize,
    length: usize,
}

impl Span {
    fn of(slots: &[Slot]) -> Self {
        let first = slots.first().map_or(0, |slot| slot.position);
        let last = slots.last().map_or(0, |slot| slot.position);
        Self { first, length: last.saturating_sub(first).saturating_add(1) }
    }

    fn place(&self, slot: &Slot) -> usize {
        slot.position.saturating_sub(self.first)
    }

    /// Where `slot` begins and ends, as shares of the width.
    fn ends(&self, slot: &Slot) -> [f64; 2] {
        [0.0, 1.0].map(|end| (self.place(slot) as f64 + end) / self.length as f64)
    }

    /// A few slots' names, each from where its slot begins.
    fn foot(&self, slots: &[Slot]) -> Markup {
        let named: Vec<&Slot> = slots.iter().step_by(slots.len().div_ceil(LABELS).max(1)).collect();
        let untils = named.iter().skip(1).map(|next| self.ends(next)[0]).chain([1.0]);
        html! { @for (slot, until) in named.iter().zip(untils) {
            span.from style={ "width:" (percent(until - self.ends(slot)[0])) } { bdi { (slot.item) } }
        } }
    }
}

/// The charts of an instance of this many `items`.
pub(super) fn charts(subject: &Subject, timeline: &Timeline, items: usize) -> Markup {
    let span = &Span::of(&timeline.slots);
    html! {
        (prices(subject, timeline, span))
        @if timeline.is_storage() { (levels(timeline, span)) } @else { (lanes(timeline, span)) }
        @if items > timeline.slots.len() {
            p.quiet { "Only the first " (count(timeline.slots.len(), "slot")) " are shown." }
        }
    }
}

fn prices(subject: &Subject, timeline: &Timeline, span: &Span) -> Markup {
    let legend: &[_] = match timeline.is_storage() {
        true => &[("buys", "the model buys"), ("sells", "sells"), ("neither", "is idle")],
        false => &[("ours", "the model runs"), ("neither", "is idle")],
    };
    let axis = Axis::over(timeline.slots.iter().map(|slot| slot.actual));
    let marks = html! { @for (slot, &amount) in timeline.slots.iter().zip(&timeline.model.amounts) {
        @let class = match amount {
            0.0 => "neither",
            _ if !timeline.is_storage() => "ours",
            ..0.0 => "buys",
            _ => "sells",
        };
        @let tip = format!("{}: {}", slot.item, number(slot.actual));
        (bar(class, &axis, (span.place(slot), span.length), slot.actual, Some(tip)))
    } };
    let title = html! { "Actual " bdi { (subject.target) } " of each slot" };
    plot(title, legend, &axis, marks, span.foot(&timeline.slots))
}

fn levels(timeline: &Timeline, span: &Span) -> Markup {
    let Timeline { slots, model, best } = timeline;
    let axis = Axis::over(model.levels.iter().chain(&best.levels).copied());
    let level = |class: &str, plan: &Trajectory| {
        let steps = slots.iter().zip(plan.levels.windows(2));
        let points = steps.flat_map(|(slot, levels)| span.ends(slot).into_iter().zip(levels));
        line(class, &axis, points.map(|(x, &level)| (x, level)))
    };
    let marks = html! { (level("best beneath", best)) (level("ours", model)) };
    let legend = [("ours", "model"), ("best", "best")];
    plot(html! { "Level of the store" }, &legend, &axis, marks, span.foot(slots))
}

/// Each plan's runs, in a row under the prices.
fn lanes(timeline: &Timeline, span: &Span) -> Markup {
    let plans = [("ours", "model", &timeline.model), ("best", "best", &timeline.best)];
    html! { div.lanes { @for (class, label, plan) in plans {
        svg aria-hidden="true" {
            text x="-8" y="50%" dy=".35em" text-anchor="end" { (label) }
            line.grid x1="0" x2="100%" y1="50%" y2="50%" {}
            @for run in spells(timeline, plan) {
                @let (from, to) = (span.ends(run[0].0)[0], span.ends(run[run.len() - 1].0)[1]);
                rect class=(class) x=(percent(from)) width=(percent(to - from)) height="100%" rx="3" {}
            }
        }
    } } }
}

/// What follows a plan's objective: its fixed cost, if it has one.
pub(super) fn fixed_cost(timeline: &Timeline, plan: &Trajectory) -> Markup {
    html! { @if plan.fixed_cost != 0.0 {
        ", counting " (number(plan.fixed_cost))
        @if timeline.is_storage() { " for wear" } @else { " for starts" }
    } }
}

/// A table of the plan's spells, in time order.
pub(super) fn table(timeline: &Timeline, plan: &Trajectory, forecasts: bool) -> Markup {
    let (spells, is_storage) = (spells(timeline, plan), timeline.is_storage());
    let predicted = if forecasts { "forecast" } else { "score" };
    html! {
        @if spells.is_empty() { p.quiet { "It stays idle." } } @else { table {
            (head(&["slots", if is_storage { "trade" } else { "length" }, predicted, "actual"]))
            tbody { @for spell in spells.iter().take(MOST_SPELLS) { tr {
                @let total: f64 = spell.iter().map(|(_, amount)| amount).sum();
                @let mean = |of: fn(&Slot) -> f64| {
                    spell.iter().map(|&(slot, amount)| of(slot) * (amount / total)).sum::<f64>()
                };
                th scope="row" {
                    (name(&spell[0].0.item))
                    @if let [_, .., (last, _)] = &spell[..] { " to " (name(&last.item)) }
                }
                td {
                    @if is_storage { @if total < 0.0 { "buys " } @else { "sells " } }
                    (brief(total.abs()))
                }
                td { (number(mean(|slot| slot.predicted))) }
                td { (number(mean(|slot| slot.actual))) }
            } } }
        } }
        @if spells.len() > MOST_SPELLS {
            p.quiet { "And " (whole(spells.len() - MOST_SPELLS)) " more, later on." }
        }
    }
}
