//! The report of a back-test.

use maud::{Markup, html};

use super::chart::percent;
use super::headline::Headline;
use super::words::{count, name};
use super::{evidence, frame, glossary, operations, trend};
use crate::record::BacktestFile;
use crate::{Backtest, RegretSummary};

pub(crate) fn backtest(file: &BacktestFile) -> Markup {
    let (subject, Backtest { evidence: tested, tested_on, .. }) =
        (&file.header.subject, &file.summary);
    let summary = &file.summary;
    let sections = html! {
        (evidence::tiles(tested))
        @if summary.filled > 0.0 { p.notice { "The figures count filled targets as true: " (percent(summary.filled)) " of them." } }
        @if let Some(note) = RegretSummary::footnote(tested.methods.iter().map(|method| method.test)) { p.notice { (note) } }
        (evidence::section(tested))
        (operations::section(tested, file.trend.as_ref(), file.operations.as_ref(), true))
        (trend::section(subject, tested, file.trend.as_ref()))
        (evidence::importance(&summary.importance))
        section #regret {
            h2 { "Regret per decision" }
            p { (glossary(subject)) }
            (evidence::regrets(tested))
        }
        section #method {
            h2 { "How the back-test ran" }
            p {
                "It went through " (count(tested_on.instances, "instance")) " in order, from "
                (name(&tested_on.first)) " to " (name(&tested_on.last)) ", and fitted the model "
                (count(summary.refits, "time")) ". Each fit saw only the targets that were known by then. "
                @if summary.searches > 1 { (summary.searches) " of the fits searched for the model, and any others kept what the last search had found." }
                @else { "The first fit searched for the model, and any others kept what it found." }
            }
            @if let Some(note) = summary.shortening() { p { (note) } }
            @if let Some(coverage) = summary.coverage {
                p { "The forecasts’ 80% intervals held " (format!("{:.0}%", 100.0 * coverage)) " of the targets." }
            }
            @if !summary.parts.is_empty() {
                p { "The last search chose this blend:" }
                ul { @for part in &summary.parts { li { (format!("{:.0}%: ", 100.0 * part.share)) (part.predictor) } } }
            }
        }
    };
    frame(&file.header, "back-test", &Headline::of(tested, "this model", "past decision"), sections)
}
