//! What the decisions earned or cost beside each baseline, and the columns that they depend on.

use maud::{Markup, html};

use super::forest::{Row, forest};
use super::headline::class;
use super::words::{count, interval, name, number};
use super::{head, tile};
use crate::{Evidence, Importance, MethodKind, Outcome, Verdict};

const MOST_COLUMNS: usize = 12;

/// A method's short name, which may be the user's outcome text.
pub(super) fn label(method: &Outcome) -> &str {
    match method.kind {
        MethodKind::Model => "This model",
        MethodKind::Rule => "Simple rule",
        _ => &method.name,
    }
}

pub(super) fn tiles(evidence: &Evidence) -> Markup {
    let (verb, decisions) = (evidence.verb(), evidence.decisions as f64);
    let total = |who: &str, mean: f64| {
        tile(
            &format!("{who} {verb}"),
            &number(mean * decisions),
            &format!("{} per decision", number(mean)),
        )
    };
    html! {
        div.tiles {
            @for method in evidence.methods.first().into_iter().chain(evidence.baseline()) {
                (total(label(method), method.objective))
            }
            @if let Some(baseline) = evidence.baseline().filter(|outcome| matches!(outcome.verdict, Some(Verdict::Gain | Verdict::Loss | Verdict::Unclear))) {
                (tile("Saving in all", &number(baseline.saving.mean * decisions), &format!("95% interval: {}", interval(baseline.saving.interval.map(|end| end * decisions)))))
            }
            (total("Perfect hindsight", evidence.hindsight))
        }
    }
}

pub(super) fn section(evidence: &Evidence) -> Markup {
    let decisions = evidence.decisions as f64;
    let bound = |title: &str, mean: f64| html! { tr.quiet { th scope="row" { (title) } td { (number(mean)) } td { (number(mean * decisions)) } } };
    let row = |outcome: &Outcome| Row {
        name: label(outcome).into(),
        mean: outcome.saving.mean,
        interval: outcome.saving.interval,
        class: class(outcome.verdict),
    };
    let baselines = evidence
        .methods
        .iter()
        .filter(|outcome| outcome.verdict.is_some_and(|verdict| verdict != Verdict::TooFew));
    let savings: Vec<Row> = baselines.map(row).collect();
    html! {
        section #money {
            h2 { "What the decisions " (evidence.verb()) }
            p { "Each method faced the same " (count(evidence.decisions, "decision")) " under the same rules, without knowing the outcome." }
            table {
                (head(&["Decided by", "Per decision", "In total"]))
                tbody {
                    @for method in &evidence.methods { tr.own[method.kind == MethodKind::Model] {
                        th scope="row" { @if matches!(method.kind, MethodKind::Forecast | MethodKind::Decisions) { (name(&method.name)) } @else { (label(method)) } }
                        td { (number(method.objective)) }
                        td { (number(method.total)) }
                    } }
                    (bound("Perfect hindsight", evidence.hindsight))
                    @if let Some(chance) = evidence.chance.filter(|_| evidence.rows.is_none()) { (bound("Chance", chance)) }
                }
            }
            @if !savings.is_empty() { (forest("The model’s saving per decision against each", &savings)) }
        }
    }
}

/// Each method's regret.
pub(super) fn regrets(evidence: &Evidence) -> Markup {
    html! {
        table {
            (head(&["Decided by", "Mean regret", "Of optimum"]))
            tbody { @for method in &evidence.methods { tr {
                th scope="row" { bdi { (method.test.qualify(label(method).into())) } }
                td { (number(method.test.mean)) }
                td { @if let Some(share) = method.test.normalized { (super::chart::percent(share)) } }
            } } }
        }
    }
}

pub(super) fn importance(columns: &[Importance]) -> Markup {
    let row = |importance: &Importance| {
        let class = if importance.added.interval[0] > 0.0 { "ours" } else { "unclear" };
        Row {
            name: importance.column.clone(),
            mean: importance.added.mean,
            interval: importance.added.interval,
            class,
        }
    };
    let rows: Vec<Row> = columns.iter().take(MOST_COLUMNS).map(row).collect();
    html! {
        @if !rows.is_empty() { section #importance {
            h2 { "What the decisions depend on" }
            p {
                "Each column in turn was shuffled in data that the model had not learned from. The more "
                "the decisions then lose, the more they depend on it. Columns that say the same thing "
                "share the credit."
                @if columns.len() > rows.len() { " These are the first " (rows.len()) " of " (columns.len()) "." }
            }
            (forest("Lost per decision when shuffled", &rows))
        } }
    }
}
