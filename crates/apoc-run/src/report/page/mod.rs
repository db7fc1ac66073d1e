//! Records as HTML. maud escapes all that is spliced in; only the style sheet bypasses it.

mod backtest;
mod chart;
mod comparison;
mod evaluation;
mod evidence;
mod example;
mod forest;
mod headline;
mod loss;
mod operations;
mod plan;
mod progress;
mod regrets;
mod run;
mod series;
mod timeline;
mod trend;
mod words;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use pto_solvers::Sense;

pub(super) use backtest::backtest;
pub(super) use comparison::comparison;
pub(super) use evaluation::evaluation;
pub(super) use plan::plan;
pub(super) use run::run;

use crate::record::{Header, Subject};
use crate::stamp::Command;
use headline::Headline;
use words::{message, name, whole};

/// Should an escape ever be missed, the page still cannot run or fetch anything.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// The page around `sections`: the verdict first, and the settings last.
fn frame(header: &Header, job: &str, verdict: &Headline, sections: Markup) -> Markup {
    let subject = &header.subject;
    let [train, validation, test] = subject.decisions.map(whole);
    let settings = crate::stamp::flatten(&header.stamp.config);
    let content = html! {
        header class=(verdict.tone) {
            h1 { (verdict.sentence) }
            @if !verdict.remarks.is_empty() { p { (message(&verdict.remarks.join(" "))) } }
            p.quiet {
                "Report on the " (job) " for " (name(&subject.name)) ". "
                @if verdict.is_in_money && subject.is_priced {
                    "Amounts are in the currency of the problem’s prices and costs."
                } @else if verdict.is_in_money {
                    "Amounts are " (name(&subject.target)) " times the quantities that were chosen, "
                    "with any costs that the problem adds."
                } @else { (glossary(subject)) }
            }
        }
        @if !header.warnings.is_empty() { section #warnings {
            h2 { "Warnings about the data" }
            @for warning in &header.warnings { p.notice { (message(warning)) } }
        } }
        (sections)
        footer {
            p.quiet {
                @if !matches!(header.stamp.command, Command::Backtest | Command::Evaluate) {
                    "Decisions: " (train) " for training, " (validation) " for validation and "
                    (test) " for testing. "
                }
                "Made by apoc " (header.stamp.apoc)
                @if header.stamp.command != Command::Evaluate { " with seed " (header.stamp.seed) } "."
            }
            @if !settings.is_empty() { details {
                summary { "Settings" }
                table.settings { @for (key, value) in &settings {
                    tr { th scope="row" { bdi { (key) } } td.text { bdi { (value) } } }
                } }
            } }
        }
    };
    document(&format!("{} · apoc {job}", subject.name), content)
}

fn document(title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { main { (content) } }
        }
    }
}

/// What regret and l2 are.
fn glossary(subject: &Subject) -> Markup {
    html! {
        strong { "Regret" } " is how much "
        @match subject.sense {
            Sense::Min => "more a decision cost",
            Sense::Max => "less a decision earned",
        }
        " than the best one in hindsight"
        @if !subject.is_priced { ", in the units of " (name(&subject.target)) } "; lower is better."
        // Nothing is trained in an evaluation.
        @if subject.decisions[0] > 0 {
            " " strong { "l2" } " is the usual way: a model that is trained only to forecast "
            (name(&subject.target)) " closely."
        }
    }
}

fn head(columns: &[&str]) -> Markup {
    html! { thead { tr { @for column in columns { th scope="col" { bdi { (column) } } } } } }
}

/// One headline figure.
fn tile(label: &str, value: &str, note: &str) -> Markup {
    html! { div.tile { div.quiet { (label) } div.figure { (value) } div.quiet { (note) } } }
}
